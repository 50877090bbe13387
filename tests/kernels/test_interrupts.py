"""Ctrl-C stops a kernel's caller, and any fit, as a KeyboardInterrupt."""

import subprocess
import sys

import pytest

INSIDE_A_KERNEL = """
import ctypes, signal
from collections import namedtuple
import numpy as np
from linkagelab.kernels.jit import kernel

send = ctypes.CDLL(None)["raise"]
send.argtypes = [ctypes.c_int]
SIGINT = int(signal.SIGINT)
Pair = namedtuple("Pair", "first second")
signal.signal(signal.SIGINT, signal.default_int_handler)
for wrap in (lambda a: a, lambda a: (a, a), lambda a: [a], lambda a: Pair(a, 1)):
    wrap = kernel(wrap)

    @kernel
    def interrupted(array):
        send(SIGINT)
        return wrap(array)

    try:
        interrupted(np.zeros(2))
    except KeyboardInterrupt:
        print("interrupted", signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""

LONG_FIT = """
import signal, sys, time
import numpy as np
from linkagelab import *
from linkagelab.baselines.svm import PairwiseSVMClassifier

rows, columns, levels, classes = {shape}
rng = np.random.default_rng(0)
X = rng.integers(levels, size=(rows, columns))
y = (X[:, 0] + X[:, 1] + (rng.random(rows) < 0.3) * rng.integers(classes, size=rows)) % classes
learner = {learner}
learner.fit(X[:1000], y[:1000])  # compiles
learner.set_params(**{settings})
moments = [time.process_time()]

def tick(*_):
    moments.append(time.process_time())
    if moments[-1] - moments[0] > {seconds}:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGPROF, tick)
signal.setitimer(signal.ITIMER_PROF, 0.05, 0.05)
try:
    while True:
        learner.fit(X, y)
except KeyboardInterrupt:
    print(np.diff([*moments, time.process_time()]).max())
"""
SECONDS = 5
FITS = {  # rows, columns, levels and classes; the learner; its settings for the long fit
    "C4.5": ((200_000, 20, 1000, 200), "C45Classifier()", {}),
    "XCS": ((20_000, 100, 2, 2), "XCSClassifier(steps=2000)", {"steps": 10**9}),
    "BOA": ((20_000, 100, 2, 2), "XCSClassifier(steps=2000, crossover='boa')", {"steps": 10**9}),
    "gESMC": ((100_000, 200, 2, 2), "GESMCClassifier()", {}),
    "search": ((100_000, 500, 3, 2), "LinkageClassifier()", {}),
    "SVM": ((30_000, 40, 2, 2), "PairwiseSVMClassifier()", {}),
}


def test_an_interrupt_inside_a_kernel_is_a_keyboard_interrupt_whatever_it_returns():
    """In a process of its own, since with a plain Numba function the last one crashes Python."""
    output = subprocess.check_output([sys.executable, "-c", INSIDE_A_KERNEL], text=True)
    assert output == "interrupted True\n" * 4


@pytest.mark.system
@pytest.mark.parametrize("name", FITS)
def test_ctrl_c_stops_a_long_fit_within_two_seconds(name):
    """A timer finds the longest that any signal waits, and then interrupts. The seconds are the
    process's own, so the machine's load does not count."""
    shape, learner, settings = FITS[name]
    script = LONG_FIT.format(shape=shape, learner=learner, settings=settings, seconds=SECONDS)
    longest_wait = float(subprocess.check_output([sys.executable, "-c", script], timeout=900))
    assert longest_wait < 2
