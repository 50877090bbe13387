"""Ctrl-C stops a kernel's caller, and any fit, as a KeyboardInterrupt."""

import select
import signal
import subprocess
import sys
import time

import psutil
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
import signal
import numpy as np
import linkagelab
from linkagelab.baselines.svm import PairwiseSVMClassifier

signal.signal(signal.SIGINT, signal.default_int_handler)
rng = np.random.default_rng(0)
rows, columns, classes = {shape}
X = rng.integers({levels}, size=(rows, columns))
y = (X[:, 0] + X[:, 1] + (rng.random(rows) < 0.3) * rng.integers(classes, size=rows)) % classes
learner = {learner}
for _ in range(10_000):
    try:
        print("fitting", flush=True)
        while True:
            learner.fit(X, y)
    except KeyboardInterrupt:
        print("stopped", flush=True)
"""
FITS = {
    "C4.5": ("linkagelab.C45Classifier()", (200_000, 20, 200), 1000),
    "XCS": ("linkagelab.XCSClassifier(steps=10**9)", (20_000, 100, 2), 2),
    "XCS with BOA": ("linkagelab.XCSClassifier(steps=10**9, crossover='boa')", (20_000, 100, 2), 2),
    "gESMC": ("linkagelab.GESMCClassifier()", (100_000, 200, 2), 2),
    "the search": ("linkagelab.LinkageClassifier()", (100_000, 500, 2), 3),
    "the SVM": ("PairwiseSVMClassifier()", (30_000, 40, 2), 2),
}


def test_an_interrupt_inside_a_kernel_is_a_keyboard_interrupt_whatever_it_returns():
    """In a process of its own, since with a plain Numba function the last one crashes Python."""
    output = subprocess.check_output([sys.executable, "-c", INSIDE_A_KERNEL], text=True)
    assert output == "interrupted True\n" * 4


@pytest.mark.system
@pytest.mark.parametrize("name", FITS)
def test_ctrl_c_stops_a_long_fit_within_two_seconds(name):
    """At several moments of the fit. The seconds are the process's own, so load does not count."""
    learner, shape, levels = FITS[name]
    script = LONG_FIT.format(learner=learner, shape=shape, levels=levels)
    process = psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True)

    def seconds():
        return sum(process.cpu_times()[:2])

    def run_until(moment, done=lambda: False):
        while seconds() < moment and not done():
            assert process.poll() is None
            time.sleep(0.02)

    try:
        for delay in (0.5, 1.5, 4):
            assert process.stdout.readline() == "fitting\n"
            run_until(seconds() + delay)
            process.send_signal(signal.SIGINT)
            run_until(seconds() + 2, done=lambda: has_output(process))
            assert has_output(process), f"still running 2 s after Ctrl-C, {delay} s into the fit"
            assert process.stdout.readline() == "stopped\n"
    finally:
        process.kill()
        process.communicate()


def has_output(process):
    return bool(select.select([process.stdout], [], [], 0)[0])
