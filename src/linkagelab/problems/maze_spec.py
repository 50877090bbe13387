"""A maze as the config declares it. Light enough for the Snakefile: no NumPy."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

SENSED_BITS = 16


class MazeSpec(BaseModel):
    """Each sensed bit is shown as the parity of `block_size` bits, beside `irrelevant` ones."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    maze: Literal["woods1", "woods14", "maze4", "maze5", "maze6"]
    irrelevant: Annotated[int, Field(ge=0, le=10_000)] = 0
    block_size: Annotated[int, Field(ge=1, le=64)] = 1
    max_steps: Annotated[int, Field(ge=1, le=100_000)] = 50

    @property
    def n_bits(self) -> int:
        return SENSED_BITS * self.block_size + self.irrelevant
