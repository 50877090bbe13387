"""A generated problem as the config declares it. Light enough for the Snakefile: no NumPy."""

import math
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

MAX_BITS = 100_000
MAX_CLASSES = 1_000
MAX_ENUMERATED_BITS = 20
REWARD = 1000

Low = Literal["bit", "parity", "position"]
High = Literal[
    "multiplexer", "decoder", "count-ones", "parity", "carry", "majority-on", "checkerboard"
]
BlockSize = Annotated[int, Field(ge=1, le=64)]


class ProblemSpec(BaseModel):
    """Two levels: `low` turns each block of bits into a value, `high` the values into a class.

    For mixed blocks, `low` and `block_size` take a list with one entry a block.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    low: Low | list[Low] = "bit"
    block_size: BlockSize | list[BlockSize] = 1
    high: High
    blocks: Annotated[int, Field(ge=1, le=MAX_BITS)]
    irrelevant: NonNegativeInt = 0
    coding: Literal["tight", "loose", "shuffled"] = "tight"
    shuffle_seed: NonNegativeInt = 0
    noise: Annotated[float, Field(ge=0, lt=1)] = 0.0
    real: bool = False
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    divisions: Annotated[int, Field(ge=2, le=1000)] = 2
    imbalance: Annotated[float, Field(ge=1, le=10_000)] = 1.0
    rewards: Literal["flat", "layered"] = "flat"
    reward_noise: Annotated[float, Field(ge=0, le=10 * REWARD)] = 0.0
    drift_at: PositiveInt | list[PositiveInt] = []
    drift: Literal["labels", "bit"] = "labels"

    @property
    def real_valued(self) -> bool:
        return self.real or self.high == "checkerboard"

    @property
    def drift_steps(self) -> list[int]:
        return sorted(set(self.drift_at)) if isinstance(self.drift_at, list) else [self.drift_at]

    @property
    def shapes_rewards(self) -> bool:
        return self.rewards != "flat" or self.reward_noise > 0

    @property
    def lows(self) -> list[Low]:
        return self.low if isinstance(self.low, list) else [self.low] * self.blocks

    @property
    def sizes(self) -> list[int]:
        size = self.block_size
        return size if isinstance(size, list) else [size] * self.blocks

    @property
    def bases(self) -> list[int]:
        """How many values each block can take."""
        pairs = zip(self.lows, self.sizes, strict=True)
        return [size + 1 if low == "position" else 2 for low, size in pairs]

    @property
    def address_blocks(self) -> int:
        """The k of a multiplexer with k + 2**k blocks."""
        return self.blocks.bit_length() - 1

    @property
    def n_bits(self) -> int:
        return sum(self.sizes) + self.irrelevant

    @property
    def n_classes(self) -> int:
        match self.high:
            case "multiplexer":
                return max(self.bases[self.address_blocks :])
            case "decoder":
                return math.prod(self.bases)
            case "count-ones":
                return self.blocks + 1
            case _:
                return 2

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, values in (("low", self.lows), ("block_size", self.sizes)):
            if len(values) != self.blocks:
                raise ValueError(f"{key} lists {len(values)} blocks, but blocks is {self.blocks}")
        if any(low == "bit" and size > 1 for low, size in zip(self.lows, self.sizes, strict=True)):
            raise ValueError("a block_size above 1 needs low: parity or low: position")
        k = self.address_blocks
        if self.high == "multiplexer" and (k == 0 or self.blocks != k + 2**k):
            raise ValueError(
                f"a multiplexer has 3, 6, 11, 20, 37, 70, 135... blocks, not {self.blocks}"
            )
        if self.high == "carry" and self.blocks % 2:
            raise ValueError("carry adds two numbers of equal length, so blocks must be even")
        if self.high in ("carry", "majority-on", "checkerboard") and "position" in self.lows:
            raise ValueError(f"{self.high} takes bits, so it needs low: bit or low: parity")
        if self.divisions != 2 and self.high != "checkerboard":
            raise ValueError("divisions needs high: checkerboard")
        if self.threshold != 0.5 and (not self.real or self.high == "checkerboard"):
            raise ValueError("threshold needs real: true, and a checkerboard has none")
        if self.drift != "labels" and not self.drift_steps:
            raise ValueError("drift needs drift_at: the steps after which the concept changes")
        if self.n_bits > MAX_BITS:
            raise ValueError(f"{self.n_bits:,} bits are more than the limit of {MAX_BITS:,}")
        if self.n_classes > MAX_CLASSES:
            raise ValueError(f"this {self.high} has more than {MAX_CLASSES:,} classes")
        return self
