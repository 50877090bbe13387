"""Genotypes that stay in their file, and are unpacked a few variants at a time."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from linkagelab.data.alleles import match_variants
from linkagelab.data.wording import listed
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
    variants: pd.DataFrame  # by their distinct names, with VARIANT_COLUMNS
    people_in_file: int
    people: np.ndarray  # each row's place in the file
    others: pd.DataFrame  # covariates and exposures, with as many rows; it may have no column
    places: np.ndarray | None = None  # each variant's place in the file, if some are left out

    def __len__(self) -> int:
        return len(self.people)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.others.shape[1] + len(self.variants)

    @cached_property
    def names(self) -> list[str]:
        return [*self.others.columns, *self.variants.index.tolist()]

    @property
    def columns(self) -> list[str]:
        """The names, as a DataFrame gives them."""
        return self.names

    def take(self, rows: np.ndarray) -> Self:
        others = self.others.iloc[rows].reset_index(drop=True)
        return replace(self, people=self.people[rows], others=others)

    def keeping(self, variants: np.ndarray) -> Self:
        """With only the variants at these places in `self.variants`."""
        places = variants if self.places is None else self.places[variants]
        return replace(self, variants=self.variants.iloc[variants], places=places)

    def packed(self) -> np.ndarray:
        """The whole file, mapped: a row of bytes for each of its variants."""
        return np.memmap(self.bed, np.uint8, "r", HEADER_BYTES).reshape(
            -1, -(-self.people_in_file // 4)
        )

    def dosages(self, variants: np.ndarray) -> np.ndarray:
        """Bytes, rows by these places in `self.variants`, with NO_CALL where one is missing."""
        packed = self.packed()[variants if self.places is None else self.places[variants]]
        dosages = np.empty((len(self), len(variants)), np.uint8)
        _unpack(np.array(packed.T, order="C"), self.people, dosages)
        return dosages

    def frame(self, columns: np.ndarray) -> pd.DataFrame:
        """These columns of the table, in its order, with NaN for a missing call."""
        first = self.others.shape[1]
        columns = np.sort(columns)
        variants = columns[columns >= first] - first
        calls = pd.DataFrame(
            self._calls(variants), self.others.index, self.variants.index[variants]
        )
        return pd.concat([self.others.iloc[:, columns[columns < first]], calls], axis=1)

    def matched(self, names: list[str], variants: pd.DataFrame | None) -> pd.DataFrame:
        """The columns with these names, counting the same alleles as another study's `variants`."""
        variants = self.variants if variants is None else variants
        wanted = variants[variants.index.isin(names)]
        others = [name for name in names if name not in wanted.index]
        if absent := [name for name in others if name not in self.others]:
            raise ValueError(f"the genotypes lack {listed(absent)}.")
        match = match_variants(wanted, self.variants)
        calls = self._calls(match.places)
        calls = pd.DataFrame(
            np.where(match.swapped, 2 - calls, calls), self.others.index, wanted.index
        )
        frame = pd.concat([self.others[others], calls], axis=1)[names]
        frame.attrs["notes"] = match.notes
        return frame

    def _calls(self, variants: np.ndarray) -> np.ndarray:
        dosages = self.dosages(variants)
        return np.where(dosages == NO_CALL, np.float32("nan"), dosages)


@routine
def _unpack(packed: np.ndarray, people: np.ndarray, dosages: np.ndarray) -> None:
    """Two bits a call: 0 is two copies, 1 is missing, 2 is one copy and 3 is none."""
    for i in range(len(people)):
        source, target, shift = packed[people[i] >> 2], dosages[i], 2 * (people[i] & 3)
        low, high = np.uint8(1 << shift), np.uint8(2 << shift)
        for j in range(len(target)):
            odd, upper = source[j] & low != 0, source[j] & high != 0
            target[j] = (0 if odd else 1) if upper else (NO_CALL if odd else 2)
