"""Lets Ctrl-C end a kernel that cannot return to Python in between."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")
POLL_SECONDS = 0.1


def stoppable(work: Callable[[np.ndarray], Result], brief: bool) -> Result:
    """Calls `work(stop)`, which must return soon after `stop[0]` is set.

    Unless it is `brief`, it gets a thread of its own, so that this one can take the signal.
    """
    stop = np.zeros(1, bool)
    if brief:
        return work(stop)
    pool = ThreadPoolExecutor(1)
    try:
        future = pool.submit(work, stop)
        while wait([future], POLL_SECONDS).not_done:
            pass
        return future.result()
    finally:
        stop[0] = True
        pool.shutdown(wait=False)
