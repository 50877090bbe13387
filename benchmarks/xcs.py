"""The cost of a learning step through `partial_fit`, beside xcsf's on the same examples."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xcsf

from benchmarks.timing import Row, cpu_seconds
from linkagelab import XCSClassifier
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec

PARITY_MUX = Problem(
    ProblemSpec(low="parity", block_size=3, high="multiplexer", blocks=6, coding="loose")
)
MUX20 = Problem(ProblemSpec(high="multiplexer", blocks=20))
STUDY = {"population_size": 20_000, "dont_care_rate": 0.6, "mutation_rate": 0.01}
SMALL = {"population_size": 2_000, "dont_care_rate": 0.5, "mutation_rate": 0.04}


def ours(X: Any, y: np.ndarray, repeats: int = 3, **settings: Any) -> float:
    """Microseconds a step, with construction, validation and encoding."""

    def learn(steps: int = len(y)) -> None:
        model = XCSClassifier(random_state=0, **{"crossover": "uniform", **settings})
        model.partial_fit(X[:steps], y[:steps])

    learn(11_000)
    return 1e6 * cpu_seconds(learn, repeats) / len(y)


def make_xcsf(n_bits: int, n_actions: int, settings: dict[str, Any], **others: Any) -> xcsf.XCS:
    """With our settings, as far as it has them."""
    return xcsf.XCS(
        x_dim=n_bits,
        y_dim=1,
        n_actions=n_actions,
        omp_num_threads=1,
        random_state=1,
        pop_init=False,
        pop_size=settings["population_size"],
        p_explore=1,
        alpha=1,
        nu=5,
        beta=0.2,
        m_probation=10**9,
        ea={
            "select_type": "tournament",
            "select_size": 0.4,
            "theta_ea": settings.get("ga_threshold", 25),
            "p_crossover": 1,
            "subsumption": True,
        },
        action={"type": "integer"},
        condition={
            "type": "ternary",
            "args": {"bits": 1, "p_dontcare": settings["dont_care_rate"]},
        },
        prediction={"type": "constant"},
        **others,
    )


def theirs(X: np.ndarray, y: np.ndarray, settings: dict[str, Any]) -> tuple[float, int]:
    """Microseconds a step, and the final number of rules."""
    system = make_xcsf(X.shape[1], 2, settings, e0=10)
    actions = np.random.default_rng(1).integers(2, size=len(y))
    trials = list(zip(X.astype(float), actions.tolist(), 1000.0 * (actions == y), strict=True))
    seconds = cpu_seconds(lambda: [system.fit(*trial) for trial in trials])
    return 1e6 * seconds / len(y), system.pset_size()


def run(data: Path | None) -> list[Row]:
    rng = np.random.default_rng(0)
    rows = []
    for case, problem, steps, settings in [
        ("3-parity/6-multiplexer, N = 20,000, 10k steps", PARITY_MUX, 10_000, STUDY),
        ("20-multiplexer, N = 2,000, 50k steps", MUX20, 50_000, SMALL),
    ]:
        X, y = problem.sample(steps, rng)
        peer, peer_rules = theirs(X, y, settings)
        rules = XCSClassifier(crossover="uniform", random_state=0, **settings).partial_fit(X, y)
        note = f"{rules.n_rules_:,} rules; xcsf, which merges no duplicates, {peer_rules:,}"
        rows.append(Row(case, ours(X, y, 9, **settings), "µs/step", "xcsf", peer, note))
    return rows + _variants(rng) + _own_operators(rng) + _scaling(rng)


def _variants(rng: np.random.Generator) -> list[Row]:
    X, y = PARITY_MUX.sample(1_500_000, rng)
    informed = ours(X, y, 2, crossover="informed", blocks=PARITY_MUX.blocks, **STUDY)
    rows = [Row("informed crossover, a whole run of 1.5M steps", informed, "µs/step")]
    for case, crossover in [("ECGA 10", "ecga"), ("BOA 10/0", "boa"), ("guided", "guided")]:
        cost = ours(X, y, 2, crossover=crossover, **STUDY)
        note = f"{cost / informed:.2f} times informed"
        rows.append(Row(f"{case}, the same run", cost, "µs/step", note=note))
    return rows


def _cross(first, second, rng):
    for j in range(len(first)):
        if rng.random() < 0.5:
            for end in range(2):
                first[j, end], second[j, end] = second[j, end], first[j, end]


def _toggle(condition, codes, sizes, rng):
    for j in range(len(condition)):
        if rng.random() < 0.01:
            if condition[j, 1] - condition[j, 0] < sizes[j] - 1:
                condition[j, 0], condition[j, 1] = 0, sizes[j] - 1
            else:
                condition[j, 0] = condition[j, 1] = codes[j]


def _roulette(rules, rng):
    point = 0.0
    for rule in rules:
        point += rule.fitness
    point *= rng.random()
    for i in range(len(rules)):
        point -= rules[i].fitness
        if point < 0:
            break
    return i


def _own_operators(rng: np.random.Generator) -> list[Row]:
    """Built-in operators, rewritten as a user would."""
    X, y = PARITY_MUX.sample(100_000, rng)
    rows = []
    for role, own, name in [
        ("crossover", _cross, "uniform"),
        ("mutation", _toggle, "niche"),
        ("selection", _roulette, "roulette"),
    ]:
        cost, built_in = (ours(X, y, **STUDY, **{role: each}) for each in (own, name))
        rows.append(Row(f"a user's {name} {role}", cost, "µs/step", "built in", built_in))
    return rows


def _scaling(rng: np.random.Generator) -> list[Row]:
    """Other kinds of input, and ten times the population, over 300k steps."""
    steps = 300_000
    bits, y = PARITY_MUX.sample(steps, rng)
    reals, nominal = rng.random((steps, 20)), rng.choice(list("ACGT"), (steps, 20))
    cases = {
        "18 bits": (bits, y, STUDY),
        "18 bits, N = 200,000": (bits, y, {**STUDY, "population_size": 200_000}),
        "135 bits": (*Problem(ProblemSpec(high="multiplexer", blocks=135)).sample(steps, rng), {}),
        "20 numeric columns": (reals, MUX20.label((reals > 0.5).astype(np.uint8)), {}),
        "20 columns of 4 letters": (pd.DataFrame(nominal), nominal[:, 0] == nominal[:, 1], {}),
        "the same, 20 classes": (pd.DataFrame(nominal), _twenty_classes(nominal), {}),
    }
    return [
        Row(f"uniform crossover, {case}", ours(X, labels, 1, **settings), "µs/step")
        for case, (X, labels, settings) in cases.items()
    ]


def _twenty_classes(letters: np.ndarray) -> np.ndarray:
    return np.searchsorted(list("ACGT"), letters[:, :3]) @ [16, 4, 1] % 20
