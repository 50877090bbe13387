"""`read_table` beside `pandas.read_csv`, which finds no separator, header or spellings."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.timing import Row, cpu_seconds
from linkagelab import read_table


def run(data: Path | None) -> list[Row]:
    rows = []
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table in _tables():
            options = pyarrow.csv.WriteOptions(quoting_style="none")
            pyarrow.csv.write_csv(pa.Table.from_pandas(table), path, options)
            ours, peer = (cpu_seconds(partial(read, path), 2) for read in (read_table, pd.read_csv))
            rows.append(Row(name, ours, "s", "pandas", peer))
    return rows


def _tables() -> Iterator[tuple[str, pd.DataFrame]]:
    rng = np.random.default_rng(0)
    tables = {
        "4,000 x 10,000 genotypes": rng.integers(0, 3, (4_000, 10_000), np.int8),
        "200,000 x 20 words": rng.choice(["low", "medium", "high"], (200_000, 20)),
        "200,000 x 20 measurements": rng.normal(100, 15, (200_000, 20)).round(1),
        "200,000 x 20 distinct numbers": rng.normal(size=(200_000, 20)),
    }
    for name, cells in tables.items():
        yield name, pd.DataFrame(cells).add_prefix("x")
