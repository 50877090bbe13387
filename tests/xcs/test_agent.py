import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import TransformReward
from sklearn.exceptions import NotFittedError

from linkagelab.problems.mazes import Maze
from linkagelab.xcs.agent import XCSAgent
from linkagelab.xcs.parameters import CROSSOVERS


def excess(agent, maze):
    return maze.walk(agent.predict, 0, repeats=5)[0].mean() / maze.optimum - 1


def greedy_rewards(agent, env, limit=100):
    observation, rewards, over = env.reset(seed=0)[0], [], False
    while not over and len(rewards) < limit:
        observation, reward, terminated, truncated, _ = env.step(agent.act(observation))
        rewards.append(reward)
        over = terminated or truncated
    return rewards


@pytest.mark.parametrize(
    ("name", "optimum"),
    [("woods1", 1.6875), ("woods14", 9.5), ("maze4", 3.5), ("maze5", 4.611), ("maze6", 5.194)],
)
def test_a_maze_has_its_published_optimum(name, optimum):
    assert Maze(name).optimum == pytest.approx(optimum, abs=5e-4)


def test_a_maze_is_a_gymnasium_environment():
    check_env(Maze("maze4", irrelevant=3), skip_render_check=True)


def test_hidden_senses_are_the_parities_of_their_blocks():
    plain, hidden = Maze("maze5"), Maze("maze5", block_size=3, irrelevant=70)
    shown = np.array([hidden.reset(seed=seed)[0] for seed in range(300)])
    sensed = np.array([plain.reset(seed=seed)[0] for seed in range(300)])
    assert (shown[:, np.array(hidden.blocks)].sum(axis=2) % 2 == sensed).all()
    assert abs(shown.mean(axis=0) - 0.5).max() < 0.12


@pytest.mark.parametrize("crossover", CROSSOVERS)
def test_every_crossover_solves_woods1(crossover):
    maze = Maze("woods1")
    blocks = [[j, j + 1] for j in range(0, 16, 2)] if crossover == "informed" else None
    agent = XCSAgent(crossover=crossover, blocks=blocks, random_state=0).learn(maze, 4000)
    assert excess(agent, maze) == 0


@pytest.mark.parametrize(("name", "irrelevant"), [("woods14", 0), ("maze6", 30)])
def test_solves_the_hard_mazes(name, irrelevant):
    maze, agent = Maze(name, irrelevant=irrelevant), XCSAgent(random_state=0)
    assert any(excess(agent.learn(maze, 1000), maze) <= 0.03 for _ in range(20))


def test_predictions_are_the_discounted_rewards():
    maze = Maze("woods1")
    agent = XCSAgent(discount=0.5, random_state=0).learn(maze, 8000)
    best = agent.predict_payoff(maze.tables.senses[:-1]).max(axis=1)
    np.testing.assert_allclose(best, 1000 * 0.5 ** (maze.walk(agent.predict)[0] - 1), rtol=0.01)
    assert agent.system_error_ < 5
    assert set(agent.rules()["action"]) <= set(range(8)) and "then" in agent.describe()


def test_calls_pickling_and_acting_change_nothing():
    maze = Maze("maze4", irrelevant=2)
    whole = XCSAgent(1000, crossover="boa", random_state=0).learn(maze, 600)
    pieces = XCSAgent(1000, crossover="boa", random_state=0)
    for episodes in (1, 0, 299, 300):
        pieces.learn(maze, episodes).act(maze.reset()[0])
        pieces = pickle.loads(pickle.dumps(pieces))
    assert whole.rules(compact=False).equals(pieces.rules(compact=False))


def test_solves_frozen_lake_whatever_the_units_of_its_reward():
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    agent, scaled = (
        XCSAgent(random_state=0).learn(env, 1500)
        for env in (lake, TransformReward(lake, lambda reward: reward / 1024))
    )
    assert greedy_rewards(agent, lake) == [0, 0, 0, 0, 0, 1]
    assert agent.predict_payoff([14]).max() == pytest.approx(1, abs=0.01)
    np.testing.assert_allclose(1024 * scaled.predict_payoff([0]), agent.predict_payoff([0]))


class Corridor(gymnasium.Env):
    """Each step costs 1, and leaving by the wrong end 20. A flag says which end is right."""

    observation_space = spaces.Dict(
        place=spaces.Box(-np.inf, np.inf, (1,)), flag=spaces.Tuple([spaces.Discrete(2, start=5)])
    )
    action_space = spaces.Discrete(2, start=-1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.right = 0, int(self.np_random.integers(2))
        return self.seen(), {}

    def seen(self):
        return {"flag": (5 + self.right,), "place": np.array([self.place], "f4")}

    def step(self, action):
        self.place += 2 * action + 1
        out = abs(self.place) == 3
        return self.seen(), -20 if out and (self.place > 0) != self.right else -1, out, False, {}


def test_nested_unbounded_observations_and_negative_rewards():
    agent = XCSAgent(1000, max_bins=8, random_state=0).learn(Corridor(), 3000)
    starts = [{"place": [0], "flag": (flag,)} for flag in (5, 6)]
    assert agent.predict(starts).tolist() == [-1, 0]
    np.testing.assert_allclose(agent.predict_payoff(starts).max(1), -1 - 0.71 - 0.71**2, rtol=0.05)
    with pytest.raises(ValueError, match="does not lie in the agent's space"):
        agent.act({"place": [0], "flag": (7,)})


@pytest.mark.parametrize("compiled", [True, False])
def test_a_truncated_episode_is_not_taken_for_a_finished_one(compiled):
    maze = Maze("woods1", max_steps=1)
    agent = XCSAgent(1000, ga_threshold=50, random_state=0)
    agent.learn(maze if compiled else gymnasium.Wrapper(maze), 8000)
    assert agent.n_steps_ == 8000
    assert agent.predict_payoff(maze.tables.senses[:-1]).max(axis=1).min() > 200


def test_mistakes_are_named():
    with pytest.raises(NotFittedError):
        XCSAgent().act(0)
    with pytest.raises(ValueError, match="needs discrete actions"):
        XCSAgent().learn(gymnasium.make("Pendulum-v1"), 1)
    with pytest.raises(ValueError, match="'discount' parameter"):
        XCSAgent(discount=2).learn(Maze("woods1"), 1)
    with pytest.raises(ValueError, match="not those that the agent learned in"):
        XCSAgent().learn(Maze("woods1"), 1).learn(Maze("woods1", irrelevant=1), 1)
