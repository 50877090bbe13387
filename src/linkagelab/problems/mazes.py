"""The usual mazes of the classifier system literature, as Gymnasium environments."""

from collections.abc import Callable
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from linkagelab.kernels.bits import ONE
from linkagelab.kernels.jit import inline, routine
from linkagelab.kernels.random import kernel_state, random_word
from linkagelab.problems.maze_spec import SENSED_BITS, MazeSpec

MAPS = {
    "woods1": (
        ".....",
        ".....",
        "OOF..",
        "OOO..",
        "OOO..",
    ),
    "woods14": (
        "OOOOOOOOOOOOO",
        "OO...OOOO.OO.",
        "O.OOO.OO.O.O.",
        "O.OOO.O.OOO.O",
        "OFOOO.OO.OOOO",
        "OOOOOO..OOOOO",
    ),
    "maze4": (
        "OOOOOOOO",
        "O..O..FO",
        "OO..O..O",
        "OO.O..OO",
        "O......O",
        "OO.O...O",
        "O....O.O",
        "OOOOOOOO",
    ),
    "maze5": (
        "OOOOOOOOO",
        "O......FO",
        "O..O.OO.O",
        "O.O.....O",
        "O...OO..O",
        "O.O.O..OO",
        "O.O..O..O",
        "O.....O.O",
        "OOOOOOOOO",
    ),
    "maze6": (
        "OOOOOOOOO",
        "O.....OFO",
        "O..O.OO.O",
        "O.O.....O",
        "O...OO..O",
        "O.O.O..OO",
        "O.O.....O",
        "O.....O.O",
        "OOOOOOOOO",
    ),
}
SYMBOL_BITS = {".": (0, 0), "O": (1, 0), "F": (1, 1)}
DIRECTIONS = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))  # north first
FOOD, FOOD_REWARD = -1, 1000.0


class MazeTables(NamedTuple):
    """A maze as kernels see it. The empty cells are numbered row by row."""

    moves: np.ndarray  # cell, action: the next cell, or FOOD
    senses: np.ndarray  # by cell, and last for the food: two bits for each neighbour
    block_size: int
    max_steps: int


class Maze(gymnasium.Env[np.ndarray, Any]):
    """An animat senses its eight neighbours, moves to one, and earns 1000 on reaching food.

    It starts on a random empty cell. Edges wrap around, and a move into an obstacle stays put.

    Parameters
    ----------
    maze : "woods1", "woods14", "maze4", "maze5" or "maze6", or a whole `MazeSpec`.
    irrelevant : how many random bits join each observation.
    block_size : each of the 16 sensed bits is shown as so many random bits with that parity.
    max_steps : where an episode is truncated.
    """

    def __init__(self, maze: str | MazeSpec, **settings: int) -> None:
        named = dict(maze) if isinstance(maze, MazeSpec) else {"maze": maze}
        self.settings = spec = MazeSpec.model_validate(named | settings)
        self.tables = MazeTables(*_read(MAPS[spec.maze]), spec.block_size, spec.max_steps)
        self.n_bits = spec.n_bits
        self.observation_space = gymnasium.spaces.MultiBinary(spec.n_bits)
        self.action_space = gymnasium.spaces.Discrete(len(DIRECTIONS))
        self._cell, self._moves = FOOD, 0

    @property
    def optimum(self) -> float:
        """The mean over all starts of the fewest steps to food."""
        distance = np.zeros(len(self.tables.senses))
        for _ in self.tables.moves:
            distance[:FOOD] = 1 + distance[self.tables.moves].min(axis=1)
        return float(distance[:FOOD].mean())

    @property
    def blocks(self) -> list[tuple[int, ...]]:
        """For each sensed bit, the observed bits whose parity it is."""
        end = SENSED_BITS * self.settings.block_size
        return [tuple(range(first, end, SENSED_BITS)) for first in range(SENSED_BITS)]

    @property
    def is_noisy(self) -> bool:
        """Whether a cell can look different from one visit to the next."""
        return self.n_bits > SENSED_BITS

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._rng = kernel_state(self.np_random)
        self._cell, self._moves = int(self.np_random.integers(len(self.tables.moves))), 0
        return self._observe(np.array([self._cell]), self._rng)[0], {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self._cell == FOOD:
            raise gymnasium.error.ResetNeeded("Call reset() to start an episode.")
        if not 0 <= action < len(DIRECTIONS):
            raise ValueError(f"A maze has the actions 0 to 7; got {action!r}.")
        self._cell, self._moves = int(self.tables.moves[self._cell, action]), self._moves + 1
        fed = self._cell == FOOD
        truncated = not fed and self._moves >= self.settings.max_steps
        observation = self._observe(np.array([self._cell]), self._rng)[0]
        return observation, FOOD_REWARD * fed, fed, truncated, {}

    def walk(
        self, policy: Callable[[np.ndarray], np.ndarray], rng: Any = None, repeats: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """From every start, the steps that a policy takes, and whether it reaches food.

        The policy maps rows of observations to actions. `rng` is a generator or a seed.
        """
        state = kernel_state(np.random.default_rng(rng))
        cells = np.tile(np.arange(len(self.tables.moves)), repeats)
        steps = np.zeros(len(cells), np.int64)
        for _ in range(self.settings.max_steps):
            if not len(hungry := np.flatnonzero(cells != FOOD)):
                break
            actions = policy(self._observe(cells[hungry], state))
            cells[hungry] = self.tables.moves[cells[hungry], actions]
            steps[hungry] += 1
        return steps, cells == FOOD

    def _observe(self, cells: np.ndarray, rng: np.ndarray) -> np.ndarray:
        observations = np.empty((len(cells), self.n_bits), np.int8)
        _sense_all(self.tables, cells, observations, rng)
        return observations


def _read(rows: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """A map's moves and senses."""
    grid = np.array([list(row) for row in rows])
    empty = grid == "."
    number = np.where(empty, np.cumsum(empty).reshape(grid.shape) - 1, FOOD)
    places = np.vstack([np.argwhere(empty), np.argwhere(grid == "F")])
    around = tuple(np.moveaxis((places[:, None] + DIRECTIONS) % grid.shape, -1, 0))
    moves = np.where(grid[around] == "O", np.arange(len(places))[:, None], number[around])
    senses = np.array([[SYMBOL_BITS[symbol] for symbol in row] for row in grid[around]], np.uint8)
    return np.ascontiguousarray(moves[:FOOD]), senses.reshape(len(places), SENSED_BITS)


@inline
def sense(maze: MazeTables, cell: int, bits: np.ndarray, rng: np.ndarray) -> None:
    """Fill `bits` with an observation: random, but for the parity of each block."""
    for i in range(SENSED_BITS):
        bits[i] = maze.senses[cell, i]
    for first in range(SENSED_BITS, len(bits), 64):
        noise = random_word(rng)
        for i in range(first, min(first + 64, len(bits))):
            bits[i] = noise & ONE
            noise >>= ONE
    for i in range(SENSED_BITS, SENSED_BITS * maze.block_size):
        bits[i % SENSED_BITS] ^= bits[i]


@routine
def _sense_all(maze: MazeTables, cells: np.ndarray, rows: np.ndarray, rng: np.ndarray) -> None:
    for i in range(len(cells)):
        sense(maze, cells[i], rows[i], rng)
