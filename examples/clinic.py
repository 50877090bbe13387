"""A made-up trial of a drug for migraine. `python examples/clinic.py` rewrites clinic.csv."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit


def trial(n_rows: int, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """The drug helps more, the higher the marker. Age and smoking lower the odds of relief.

    Systolic pressure plays no part in relief. It rises with age, and with salt intake, much more
    steeply in kidney disease.
    """
    age = rng.normal(52, 12, n_rows).clip(18, 90).round()
    salt = rng.normal(9, 2.2, n_rows).clip(2).round(1)
    marker = rng.normal(40, 10, n_rows).clip(5).round(1)
    treated, smoker, kidney = (rng.random(n_rows) < share for share in (0.5, 0.3, 0.25))
    pressure = 126 + 0.5 * (age - 52) + 6 * kidney + (0.6 + 3 * kidney) * (salt - 9)
    rows = pd.DataFrame(
        {
            "treatment": np.where(treated, "drug", "control"),
            "age": age.astype(int),
            "sex": rng.choice(["female", "male"], n_rows),
            "site": rng.choice(["north", "south", "east"], n_rows),
            "smoker": np.where(smoker, "yes", "no"),
            "kidney_disease": np.where(kidney, "yes", "no"),
            "bmi": (rng.normal(26, 4, n_rows) + 0.05 * (age - 52)).round(1),
            "salt": salt,
            "systolic": rng.normal(pressure, 9).round().astype(int),
            "marker": marker,
        }
    )
    log_odds = -0.5 + treated * (0.9 + 0.13 * (marker - 40)) - 0.05 * (age - 52) - 0.5 * smoker
    return rows, np.where(rng.random(n_rows) < expit(log_odds), "yes", "no")


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    table, relief = trial(600, generator)
    table["bmi"] = table["bmi"].mask(generator.random(len(table)) < 0.04)
    table.insert(0, "patient", [f"P{number:03}" for number in range(len(table))])
    table.assign(relief=relief).to_csv(Path(__file__).with_suffix(".csv"), index=False)
