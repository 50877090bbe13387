"""The decorators that compile kernels, with a disk cache that is never stale.

Numba checks only the file that defines a function, not the files of its callees. So each
module's cache folder is named after the source of everything it imports, and after the CPU.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import numpy as np
from filelock import FileLock
from numba.core import event
from platformdirs import user_cache_path

from linkagelab.sources import digest, source_files

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that may allocate arrays."""
    return _compile(function)


def routine(function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _compile(function, _nrt=False)


def inline(function: Function) -> Function:
    """Compile a `routine` that its callers absorb."""
    return _compile(function, _nrt=False, forceinline=True)


def _compile(function: Function, **options: Any) -> Function:
    config: Any = numba.config
    if config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)  # hashes wrap around on purpose
    options = {"_nrt": True, "no_cfunc_wrapper": True, **options}
    users_folder = config.CACHE_DIR
    folder = _cache_folder(function.__module__, users_folder)
    config.CACHE_DIR = str(folder)
    try:
        dispatcher: Any = numba.njit(
            function, cache=True, nogil=True, error_model="numpy", **options
        )
    finally:
        config.CACHE_DIR = users_folder
    dispatcher.compile = partial(_compile_alone, dispatcher.compile, folder)
    return cast(Function, dispatcher)


@cache
def _cache_folder(module: str, users_folder: str) -> Path:
    config: Any = numba.config
    target = (
        numba.__version__,
        config.CPU_NAME or llvmlite.binding.get_host_cpu_name(),
        config.CPU_FEATURES or llvmlite.binding.get_host_cpu_features().flatten(),
        config.BOUNDSCHECK,
    )
    machine = hashlib.sha256(repr(target).encode()).hexdigest()[:8]
    root = Path(users_folder) if users_folder else user_cache_path("linkagelab")
    return root / machine / f"{module}-{digest(source_files(module))}"


def _compile_alone(compile_or_load: Callable[[Any], Any], folder: Path, signature: Any) -> Any:
    """Of several processes, one compiles; the others wait and then load its result."""
    with (
        FileLock(folder / "lock", is_singleton=True),
        event.install_listener("numba:compile", _Notice()),
    ):
        return compile_or_load(signature)


class _Notice(event.Listener):
    """Explains the first wait, once a process."""

    given = False

    def on_start(self, _: event.Event) -> None:
        if not _Notice.given:
            _Notice.given = True
            print("linkagelab: compiling kernels; later runs reuse them", file=sys.stderr)

    def on_end(self, _: event.Event) -> None:
        pass
