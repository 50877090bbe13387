"""What the runs of a learning-curve or multi-step experiment aim at, and how that is put."""

import math
from dataclasses import dataclass

from linkagelab import notation
from linkagelab.pipeline import aggregate
from linkagelab.pipeline.config.schema import LearningCurve, MultiStep
from linkagelab.pipeline.results import Results, Series
from linkagelab.wording import counted


@dataclass(frozen=True)
class Course:
    """`score` is the measure that is drawn, and `quality` one from 0 to 1 that goes with it."""

    unit: str
    budget: int
    runs: int
    race: bool  # a run stops once it is solved
    score: str
    quality: str
    goal: str  # in a heading, after "Steps to"
    solved_once: str
    asked: tuple[str, ...]  # the further measures

    @classmethod
    def of(cls, protocol: LearningCurve | MultiStep) -> "Course":
        shared = (protocol.length, protocol.runs, protocol.stop_when_solved)
        asked = tuple(protocol.all_measures)
        if isinstance(protocol, MultiStep):
            near = f"within {100 * protocol.tolerance:g}% of the optimum"
            solved = f"its greedy path to food, as a mean over all starts, is {near}"
            return cls("episodes", *shared, "steps_to_goal", "efficiency", "solve", solved, asked)
        score, goal = protocol.solved_by, f"{100 * protocol.solved_at:g}%"
        solved = f"its {score.replace('_', ' ')} on the test inputs reaches {goal}"
        return cls("steps", *shared, score, score, goal, solved, asked)

    @property
    def cost(self) -> str:
        """Such as "Steps to 99%"."""
        return f"{self.unit.capitalize()} to {self.goal}"

    @property
    def method(self) -> str:
        return (
            f"{counted(self.runs, 'run')} of {'up to ' * self.race}{notation.steps(self.budget)} "
            f"{self.unit} for each learner. A run is solved once {self.solved_once}."
        )

    def write(self, steps: float) -> str:
        """Of an unsolved run, all that is known is that it needs more than it was given."""
        return f"> {notation.steps(self.budget)}" if math.isinf(steps) else notation.steps(steps)

    def areas(self, series: Series) -> list[float]:
        """Each run's mean quality over the whole budget. A run that stopped keeps its last."""
        areas = []
        for curve in series.curves:
            starts = [0, *(point.step for point in curve.checkpoints[:-1])]
            ends = [*starts[1:], self.budget]
            values = (aggregate.measured(point, self.quality) or 0 for point in curve.checkpoints)
            spans = zip(values, starts, ends, strict=True)
            areas.append(sum(value * (end - start) for value, start, end in spans) / self.budget)
        return areas

    def followed(self, results: Results) -> list[str]:
        """The further measures that were taken at every test."""
        points = (curve.checkpoints[-1] for series in results.series for curve in series.curves)
        names = dict.fromkeys(name for point in points for name in point.measures)
        return [name for name in names if name not in (self.score, self.quality)]

    def further(self, results: Results) -> list[str]:
        """Those, and the measures that were taken once a run."""
        once = (name for s in results.series for curve in s.curves for name in curve.measures)
        return list(dict.fromkeys([*self.followed(results), *once]))
