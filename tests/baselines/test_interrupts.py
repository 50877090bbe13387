"""Ctrl-C ends fits that would otherwise run for minutes, and leaves nothing running."""

import signal
import threading
import time

import numpy as np
import pytest

from linkagelab.baselines.c45 import C45Classifier
from linkagelab.baselines.svm import PairwiseSVMClassifier
from linkagelab.gesmc.estimator import GESMCClassifier


@pytest.mark.parametrize(
    ("learner", "rows", "values", "classes"),
    [
        (C45Classifier(), 200_000, 1000, 200),
        (PairwiseSVMClassifier(C=1e6), 200_000, 1000, 2),
        (GESMCClassifier(annealing_steps=10**6), 20_000, 30, 200),
    ],
)
def test_ctrl_c_stops_a_long_fit(learner, rows, values, classes):
    rng = np.random.default_rng(0)
    X, y = rng.integers(values, size=(rows, 10)), rng.integers(classes, size=rows)
    type(learner)().fit(X[:100], y[:100] % 3)  # compiles
    threads, start = threading.active_count(), time.process_time()
    before = signal.signal(signal.SIGPROF, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_PROF, 0.7)  # CPU time, which a busy machine does not stretch
    try:
        with pytest.raises(KeyboardInterrupt):
            learner.fit(X, y)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
    while threading.active_count() > threads and time.process_time() - start < 10:
        time.sleep(0.01)
    assert time.process_time() - start < 5
