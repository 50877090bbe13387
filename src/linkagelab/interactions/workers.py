"""A fit's threads, and the progress that it shows."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NamedTuple

from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController
from tqdm import tqdm


class Workers(NamedTuple):
    map: Callable[..., Iterable[Any]] = map  # a task over a range, in order
    track: Callable[[range], Iterable[int]] = iter  # a loop, with the time that is left
    report: Callable[[str], object] = len  # the stage that starts


@contextmanager
def workers_for(n_jobs: int | None, verbose: bool) -> Iterator[Workers]:
    threads = effective_n_jobs(n_jobs)
    progress = partial(tqdm, disable=not verbose, leave=False)
    with (
        one_thread(),
        progress(bar_format="{desc} [{elapsed}]") as bar,
        ThreadPoolExecutor(threads) as pool,
    ):
        track = partial(progress, delay=1) if verbose else iter

        def run(task: Callable[[int], Any], items: range) -> Iterable[Any]:
            results = (pool.map if threads > 1 and len(items) > 1 else map)(task, items)
            return progress(results, total=len(items), delay=1) if verbose else results

        yield Workers(run, track, lambda stage: bar.set_description_str(f"Searching: {stage}"))


@contextmanager
def one_thread() -> Iterator[None]:
    """For linear algebra, whose rounding would otherwise depend on the number of cores."""
    with _controller().limit(limits=1, user_api="blas"):
        yield


_controller = cache(ThreadpoolController)
