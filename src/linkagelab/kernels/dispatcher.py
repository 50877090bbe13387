"""Numba's compiled function, with our cache and a safe Ctrl-C."""

import _signal  # `signal` converts handlers to enums, which takes longer than many a kernel
import threading
import traceback
from signal import SIGINT
from types import FrameType
from typing import Any

from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from linkagelab.kernels.store import KernelStore


class Kernel(CPUDispatcher):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._cache = KernelStore(self.py_func)

    def compile(self, sig: Any) -> Any:
        """Of several processes, one compiles; the others wait and then load its result.

        Numba's lock comes first, because a caller holds it while its callees are compiled.
        """
        with global_compiler_lock, self._cache.lock(sig):
            return super().compile(sig)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Holds Ctrl-C back until the call has returned, unless it is compiling.

        Numba runs Python code to wrap a result and does not expect that to fail. An interrupt
        there ends in a `SystemError` or, for a named tuple, in a crash.
        """
        handler = _signal.getsignal(SIGINT)
        if not callable(handler) or threading.current_thread() is not threading.main_thread():
            return super().__call__(*arguments, **keywords)
        held = []

        def hold(number: int, frame: FrameType | None) -> None:
            if any(f.f_code is Kernel.compile.__code__ for f, _ in traceback.walk_stack(frame)):
                handler(number, frame)
            else:
                held.append(frame)

        try:
            _signal.signal(SIGINT, hold)
            return super().__call__(*arguments, **keywords)
        finally:
            _signal.signal(SIGINT, handler)
            if held:
                handler(SIGINT, held[0])
