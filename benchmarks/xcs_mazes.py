"""The cost of a step in Maze6: compiled, through Gymnasium, and xcsf's in the same maze."""

from pathlib import Path

import gymnasium

from benchmarks.timing import Row, cpu_seconds
from benchmarks.xcs import make_xcsf
from linkagelab.problems.mazes import Maze
from linkagelab.xcs.agent import XCSAgent

EPISODES = 600
SETTINGS = {"population_size": 6_000, "dont_care_rate": 0.78, "ga_threshold": 200}


def ours(env: gymnasium.Env) -> float:
    agents = []

    def learn(episodes: int = EPISODES) -> None:
        agents.append(XCSAgent(random_state=0, **SETTINGS).learn(env, episodes))

    learn(2)
    return 1e6 * cpu_seconds(learn, 3) / agents[-1].n_steps_


def theirs(maze: Maze) -> float:
    """Microseconds a step, less those that the maze itself takes."""
    system = make_xcsf(maze.n_bits, 8, SETTINGS, gamma=0.71, e0=0.2, theta_del=200)
    trials = []

    def learn() -> None:
        for seed in range(EPISODES):
            observation, over = maze.reset(seed=seed)[0], False
            trials.append([])
            system.init_trial()
            while not over:
                system.init_step()
                trials[-1].append(system.decision(observation.astype(float), True))
                observation, reward, fed, truncated, _ = maze.step(trials[-1][-1])
                system.update(reward, fed)
                system.end_step()
                over = fed or truncated
            system.end_trial()

    def replay() -> None:
        for seed, actions in enumerate(trials):
            maze.reset(seed=seed)
            for action in actions:
                maze.step(action)

    return 1e6 * (cpu_seconds(learn) - cpu_seconds(replay)) / sum(map(len, trials))


def run(data: Path | None) -> list[Row]:
    maze = Maze("maze6")
    peer = theirs(maze)
    return [
        Row(f"Maze6, N = 6,000, {EPISODES} episodes", ours(maze), "µs/step", "xcsf", peer),
        Row("the same through Gymnasium", ours(gymnasium.Wrapper(maze)), "µs/step", "xcsf", peer),
    ]
