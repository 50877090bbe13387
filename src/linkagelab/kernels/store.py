"""A disk cache of compiled kernels that is never stale, and that no fit depends on.

Numba's own cache misses an edit to a callee in another file, and is lost with any edit to a
comment or a move of the package. Here a kernel's file is named after the syntax trees of all that
its module imports, the types of its arguments, the compiler and the CPU.
"""

import hashlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
from filelock import FileLock
from numba.core import serialize, sigutils
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from platformdirs import user_cache_dir

from linkagelab.sources import PACKAGE, digest, source_files

CHECKSUM_BYTES = hashlib.sha256().digest_size
LOCK_SECONDS = 120  # longer than any kernel compiles: the lock's holder must have been suspended


class KernelStore(NullCache):
    """One function's machine code, in a file for each signature that starts with its checksum.

    Only the package's own functions are kept, since only their imports are followed.
    """

    def __init__(self, function: Any) -> None:
        self.function = function
        self.code_key = ""
        source = Path(function.__code__.co_filename)
        if function.__module__.startswith(f"{PACKAGE.name}.") and source.is_file():
            self.code_key = _code_key(function.__module__, source.stat().st_mtime_ns)

    @contextmanager
    def lock(self, signature: Any) -> Iterator[None]:
        """Held while a missing file is made, if the file system allows."""
        with ExitStack() as held:
            with suppress(OSError, NotImplementedError):  # no folder, no locks or a timeout
                if self.code_key and not (path := self._path(signature)).exists():
                    path.parent.mkdir(parents=True, exist_ok=True)
                    held.enter_context(FileLock(f"{path}.lock", LOCK_SECONDS, is_singleton=True))
            yield

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if not self.code_key:
            return None
        target_context.refresh()
        with suppress(OSError):
            content = self._path(sig).read_bytes()
            checksum, payload = content[:CHECKSUM_BYTES], content[CHECKSUM_BYTES:]
            if hashlib.sha256(payload).digest() == checksum:
                return CompileResult._rebuild(target_context, *pickle.loads(payload))
        _tell("compiling kernels; later runs reuse them")
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not self.code_key or cres.library.has_dynamic_globals or " at 0x" in str(sig):
            return  # it holds an address, or takes a function, that only this process knows
        payload = serialize.dumps(cres._reduce())
        try:
            path = self._path(sig)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(hashlib.sha256(payload).digest() + payload)
        except OSError as error:
            _tell(
                f"cannot keep kernels ({error.strerror}); set NUMBA_CACHE_DIR to a writable folder"
            )

    def _path(self, signature: Any) -> Path:
        arguments, returned = sigutils.normalize_signature(signature)
        captured = [cell.cell_contents for cell in self.function.__closure__ or ()]
        variant = _short_hash(
            [_describe(type_) for type_ in (*arguments, returned)],
            captured and serialize.dumps(captured),
        )
        name = self.function.__qualname__.replace("<locals>.", "")
        return _root() / _compiler_key() / self.code_key / f"{name}-{variant}"


@cache
def _code_key(module: str, modified: int) -> str:
    """Taken on import, while the files are those that run. `modified` renews it on a reload."""
    return f"{module}-{digest(source_files(module))}"


@cache
def _compiler_key() -> str:
    config: Any = numba.config
    return _short_hash(
        sys.implementation.cache_tag,
        [library.__version__ for library in (numba, llvmlite)],
        cpu_target.target_context.codegen().magic_tuple(),
        config.BOUNDSCHECK,
        config.OPT,
    )


def _root() -> Path:
    config: Any = numba.config
    with suppress(RuntimeError):
        return Path(config.CACHE_DIR or user_cache_dir(PACKAGE.name)).expanduser()
    raise FileNotFoundError(0, "No home folder")


def _describe(type_: Any) -> Any:
    """A named tuple's type prints neither its module nor its fields."""
    members = [_describe(member) for member in getattr(type_, "types", ())]
    return str(type_), getattr(type_, "instance_class", None), getattr(type_, "fields", ()), members


def _short_hash(*values: Any) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


@cache
def _tell(news: str) -> None:
    """Once a process."""
    print(f"linkagelab: {news}", file=sys.stderr)
