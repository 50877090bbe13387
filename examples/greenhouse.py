"""A made-up greenhouse trial. `python examples/greenhouse.py` rewrites greenhouse.csv."""

from pathlib import Path

import numpy as np
import pandas as pd


def trial(n_rows: int, rng: np.random.Generator, noise: float = 0.05):
    """A plant thrives if its watering suits its soil, unless it is cold. Nothing else matters."""
    rows = pd.DataFrame(
        {
            "soil": rng.choice(["clay", "sand"], n_rows),
            "variety": rng.choice(["early", "main", "late"], n_rows),
            "watering": rng.choice(["daily", "weekly"], n_rows),
            "bench": rng.choice(["north", "south", "east", "west"], n_rows),
            "temperature": rng.uniform(8, 30, n_rows).round(1),
            "pot_litres": rng.choice([2, 5, 10], n_rows),
        }
    )
    suited = (rows["soil"] == "sand") == (rows["watering"] == "daily")
    thrives = (suited & (rows["temperature"] > 12)) ^ (rng.random(n_rows) < noise)
    return rows, np.where(thrives, "thrives", "wilts")


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    table, outcome = trial(600, generator)
    table["variety"] = table["variety"].mask(generator.random(len(table)) < 0.03)
    table.insert(0, "plant", [f"P{number:03}" for number in range(len(table))])
    table.assign(outcome=outcome).to_csv(Path(__file__).with_suffix(".csv"), index=False)
