"""The training table, of which a model knows only the columns that a first stage kept."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt, PositiveInt

from linkagelab.data.genotypes import VARIANT_COLUMNS, Genotypes
from linkagelab.interactions.inputs import Source


class WholeTable(NamedTuple):
    width: PositiveInt
    kept: list[NonNegativeInt]
    names: list[str] | None  # of a table's columns; a genotype file's are not stored
    variants: list[tuple[str, str, int, str, str]] | None  # the kept ones: name and VARIANT_COLUMNS

    @classmethod
    def of(cls, source: Source, kept: np.ndarray) -> Self:
        width, names = source.shape[1], source.names
        if isinstance(source, Genotypes):
            places = kept - source.others.shape[1]
            variants = source.variants.iloc[places[places >= 0]][VARIANT_COLUMNS]
            return cls(width, kept.tolist(), None, list(variants.itertuples(name=None)))
        named = all(isinstance(name, str) for name in names)
        return cls(width, kept.tolist(), list(map(str, names)) if named else None, None)

    def variant_table(self) -> pd.DataFrame | None:
        if self.variants is None:
            return None
        return pd.DataFrame(self.variants, columns=["name", *VARIANT_COLUMNS]).set_index("name")
