"""Simulated studies of two flags with known effects, to check `measure_interaction`'s intervals."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from linkagelab.interactions.measure import measure_interaction

SAMPLINGS = ("plain", "subjects", "counts", "sampling weights")
MAIN, JOINT = 0.5, 0.6  # the first flag's effect without the second, and what the second adds
ROWS, VISITS = 1200, 4


def covered(sampling: str, continuous: bool, seed: int) -> np.ndarray:
    """Whether the truth lies in each interval: the effect at either level, and their contrast."""
    rng = np.random.default_rng(seed)
    subjects = np.arange(ROWS) // VISITS
    table = pd.DataFrame(rng.integers(2, size=(ROWS, 2)), columns=["a", "b"])
    table["age"] = rng.integers(-2, 3, ROWS) if sampling == "counts" else rng.normal(size=ROWS)
    noise, options = rng.normal(size=ROWS), {}
    if sampling == "subjects":  # the noise stays standard normal, so the effects are marginal ones
        table[["a", "b"]] = table[["a", "b"]].to_numpy()[subjects * VISITS]
        noise = (noise + rng.normal(size=ROWS)[subjects]) / np.sqrt(2)
        options["subjects"] = subjects
    signal = table["a"] * (MAIN + JOINT * table["b"]) + 0.4 * (table["b"] + table["age"]) - 0.7
    table["y"] = signal + noise if continuous else (ndtr(noise) < expit(signal)).astype(int)
    if sampling == "counts":
        if continuous:  # dithered, so that rounding leaves the mean as it is
            table["y"] = np.floor(table["y"] + rng.random(ROWS))
        table = table.value_counts().reset_index()
        options["sample_weight"] = table.pop("count")
    elif sampling == "sampling weights":  # the chance depends on the target: the weights matter
        chance = np.where((table["y"] > 0.5) & (table["a"] == 1), 0.9, 0.4)
        chosen = rng.random(ROWS) < chance
        table, options["sample_weight"] = table[chosen], 1 / chance[chosen]
    target = table.pop("y")
    effects = measure_interaction(
        table, target, ("a", "b"), covariates=["age"], continuous=continuous, **options
    ).effects
    truth = np.array([MAIN, MAIN + JOINT, JOINT])
    truth = truth if continuous else np.exp(truth)
    low, high = (
        np.append(effects[end], effects[f"change_{end}"].iloc[1]) for end in ("low", "high")
    )
    return (low <= truth) & (truth <= high)
