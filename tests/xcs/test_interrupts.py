"""Ctrl-C stops fits whose steps or models are slow."""

import signal
import subprocess
import sys
import time

import pytest

FIT = """
import numpy as np
from linkagelab import XCSClassifier
X = np.random.default_rng(0).integers(2, size=(2000, {columns}))
settings = dict({settings})
XCSClassifier(50, steps=300, model_interval=100, crossover="boa").fit(X[:, :5], X[:, 0])
print(flush=True)
try:
    XCSClassifier(steps=10**9, random_state=0, **settings).fit(X, X[:, 0])
except KeyboardInterrupt:
    print("stopped", flush=True)
"""


@pytest.mark.system
@pytest.mark.parametrize(
    ("columns", "settings"),
    [
        (2000, "crossover='uniform', population_size=500_000, dont_care_rate=0.5"),
        (3000, "crossover='boa', model_interval=3000, model_experience=0, model_error=1000"),
        (20, "crossover='boa', mcmc_steps=100_000"),
    ],
)
def test_ctrl_c_stops_a_fit_within_two_seconds(columns, settings):
    command = [sys.executable, "-c", FIT.format(columns=columns, settings=settings)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            time.sleep(3)
            process.send_signal(signal.SIGINT)
            sent = time.monotonic()
            assert process.stdout.readline() == "stopped\n"
            assert time.monotonic() - sent < 2
        finally:
            process.kill()
