"""Genotypes that stay in their file, and are unpacked a few variants at a time."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from linkagelab.kernels.jit import routine

NO_CALL = 255
HEADER_BYTES = 3
VARIANT_COLUMNS = ["chromosome", "position", "allele", "other_allele"]


@dataclass(frozen=True, eq=False)
class Genotypes:
    """A table with a row for each person: first some ordinary columns, then a column a variant.

    A variant's value is the number of copies of its `allele`.
    """

    bed: Path  # PLINK 1's format, variant by variant
    variants: pd.DataFrame  # all of the file's, by their distinct names, with VARIANT_COLUMNS
    people_in_file: int
    people: np.ndarray  # each row's place in the file
    others: pd.DataFrame  # covariates and exposures, with as many rows; it may have no column

    def __len__(self) -> int:
        return len(self.people)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.others.shape[1] + len(self.variants)

    @cached_property
    def names(self) -> list[str]:
        return [*self.others.columns, *self.variants.index.tolist()]

    def take(self, rows: np.ndarray) -> Self:
        others = self.others.iloc[rows].reset_index(drop=True)
        return replace(self, people=self.people[rows], others=others)

    def dosages(self, variants: np.ndarray) -> np.ndarray:
        """Bytes, rows by these variants' places in the file, with NO_CALL where one is missing."""
        shape = len(self.variants), -(-self.people_in_file // 4)
        packed = np.memmap(self.bed, np.uint8, "r", HEADER_BYTES, shape)[variants]
        dosages = np.empty((len(self), len(variants)), np.uint8)
        _unpack(np.array(packed.T, order="C"), self.people, dosages)
        return dosages

    def frame(self, columns: np.ndarray) -> pd.DataFrame:
        """These columns of the table, in its order, with NaN for a missing call."""
        first = self.others.shape[1]
        columns = np.sort(columns)
        variants = columns[columns >= first] - first
        dosages = self.dosages(variants)
        values = np.where(dosages == NO_CALL, np.float32("nan"), dosages)
        calls = pd.DataFrame(values, self.others.index, self.variants.index[variants])
        return pd.concat([self.others.iloc[:, columns[columns < first]], calls], axis=1)

    def matched(self, names: list[str], variants: pd.DataFrame) -> pd.DataFrame:
        """The columns with these names, counting the same alleles as another study's `variants`."""
        places = pd.Index(self.names).get_indexer(names)
        if (places < 0).any():
            raise ValueError(f"The genotypes lack {names[places.argmin()]!r}.")
        frame = self.frame(places)[names]
        for name in variants.index.intersection(names):
            ours, theirs = (
                v.loc[name, VARIANT_COLUMNS[2:]].tolist() for v in (self.variants, variants)
            )
            if ours == theirs[::-1]:
                frame[name] = 2 - frame[name]
            elif ours != theirs:
                raise ValueError(f"{name!r} has the alleles {ours}, but the model's are {theirs}.")
        return frame


@routine
def _unpack(packed: np.ndarray, people: np.ndarray, dosages: np.ndarray) -> None:
    """Two bits a call: 0 is two copies, 1 is missing, 2 is one copy and 3 is none."""
    for i in range(len(people)):
        source, target, shift = packed[people[i] >> 2], dosages[i], 2 * (people[i] & 3)
        low, high = np.uint8(1 << shift), np.uint8(2 << shift)
        for j in range(len(target)):
            odd, upper = source[j] & low != 0, source[j] & high != 0
            target[j] = (0 if odd else 1) if upper else (NO_CALL if odd else 2)
