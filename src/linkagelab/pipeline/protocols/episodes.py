"""The multi-step protocol: an agent learns a maze, and walks it greedily at regular episodes."""

from functools import partial
from pathlib import Path
from typing import Any

from linkagelab.pipeline.origins.shapes import default_names
from linkagelab.pipeline.protocols.learners import construct
from linkagelab.pipeline.protocols.measures import Measure
from linkagelab.pipeline.protocols.runs import RunSchedule, Trainee, run_batch
from linkagelab.pipeline.records import DataInfo
from linkagelab.problems.mazes import FOOD_REWARD, Maze

NOISY_WALKS = 20  # from each start, where a cell's looks vary


def run(
    records: Path,
    timings: Path,
    problem: dict[str, Any],
    learner: dict[str, Any],
    seeds: list[tuple[int, int]],
    **schedule: Any,
) -> None:
    run_batch(records, timings, partial(_in_maze, problem, learner), seeds, RunSchedule(**schedule))


def _in_maze(problem: dict[str, Any], learner: dict[str, Any], seed: int) -> Trainee:
    maze = Maze(**problem)
    maze.reset(seed=seed)
    info = DataInfo(default_names(maze.n_bits), [], None, maze.blocks, [], optimum=maze.optimum)
    agent = construct(learner["agent"] or learner["class"], learner, seed, info)

    def test(episode: int) -> dict[str, float]:
        steps, reached = maze.walk(agent.predict, seed, NOISY_WALKS if maze.is_noisy else 1)
        return {
            "accuracy": float(reached.mean()),
            "steps_to_goal": float(steps.mean()),
            "efficiency": float(reached.mean() * maze.optimum / steps.mean()),
        }

    measures: dict[str, Measure] = {"system_error": _system_error}
    return Trainee(agent, info, partial(agent.learn, maze), test, lambda episode: measures)


def _system_error(agent: Any) -> float | None:
    """True payoffs are not known from single steps, so this is the agent's own moving average."""
    error = getattr(agent, "system_error_", None)
    return None if error is None else error / FOOD_REWARD
