"""Writes simulated genotypes as PLINK 1's .bed, .bim and .fam."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

_BITS = np.ones(256, np.uint8)  # 1 is a missing call
_BITS[:3] = 3, 2, 0
_BLOCK = 2_000  # variants packed at a time


def write_bed(
    stem: Path | str,
    dosages: np.ndarray,
    phenotype: Sequence[float] | np.ndarray | None,
    chromosomes: Sequence[Any] | np.ndarray | None = None,
    positions: Sequence[int] | np.ndarray | None = None,
) -> Path:
    """The path of the .bed, whose variants are s0, s1, ... and whose people are p0, p1, ...

    `dosages` are rows by variants: copies of allele A beside C, or 255 for a missing call. A
    phenotype of 0 and 1 is written as PLINK's 1 and 2, and NaN or None as -9. By default the
    variants lie on chromosome 1, a thousand bases apart.
    """
    rows, columns = dosages.shape
    bed = Path(f"{stem}.bed")
    with bed.open("wb") as file:
        file.write(b"\x6c\x1b\x01")
        for start in range(0, columns, _BLOCK):
            file.write(packed(dosages[:, start : start + _BLOCK]))
    chromosomes = [1] * columns if chromosomes is None else chromosomes
    positions = 1_000 * np.arange(1, columns + 1) if positions is None else positions
    loci = enumerate(zip(chromosomes, positions, strict=True))
    bed.with_suffix(".bim").write_text("".join(f"{c}\ts{j}\t0\t{p}\tA\tC\n" for j, (c, p) in loci))
    values = np.full(rows, np.nan) if phenotype is None else np.asarray(phenotype, float)
    values = np.nan_to_num(values + np.isin(values[~np.isnan(values)], (0, 1)).all(), nan=-9)
    people = (f"p{i} p{i} 0 0 {1 + i % 2} {value:.10g}\n" for i, value in enumerate(values))
    bed.with_suffix(".fam").write_text("".join(people))
    return bed


def packed(dosages: np.ndarray) -> bytes:
    """These variants' part of a .bed."""
    bits = np.pad(_BITS[dosages.T], ((0, 0), (0, -len(dosages) % 4)))
    return (bits[:, ::4] | bits[:, 1::4] << 2 | bits[:, 2::4] << 4 | bits[:, 3::4] << 6).tobytes()
