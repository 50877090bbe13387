"""Finds the runs whose set-up is a study's, whatever the config calls them."""

import inspect
import pkgutil
from collections.abc import Iterator
from typing import Any

from linkagelab.pipeline.aggregate import steps_to_solve
from linkagelab.pipeline.config.schema import LearnerSpec
from linkagelab.pipeline.results import Results, Series
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec

FIGURE_RUNS = 10  # of full length, as in the XCS study
SPEED_RUNS = 30  # in all, for a claim about learning speed
REPEATS = 5  # of a cross-validation


class NotRun(Exception):
    """No experiment has the set-up that a claim is about."""


class Evidence:
    """Looks up problems and learners by their names in published.yaml."""

    def __init__(self, published: dict[str, Any], experiments: list[Results]) -> None:
        self._published = published
        self._experiments = experiments

    def problem(self, name: str) -> Problem:
        return Problem(ProblemSpec(**self._published["problems"][name]))

    def label(self, name: str) -> str:
        """What a reader calls this problem or learner."""
        return self._published["labels"].get(name, name)

    def curves(self, problem: str, learner: str) -> Series:
        """The most runs of full length."""
        found = self._matching("learning-curve", problem, learner, stop_when_solved=False)
        best = max(found, key=lambda series: len(series.curves), default=None)
        if best is None or len(best.curves) < FIGURE_RUNS:
            raise NotRun
        return best

    def steps(self, problem: str, learner: str) -> list[float]:
        """Each run's steps to 99%, from all experiments. A run that several share counts once."""
        found = self._matching("learning-curve", problem, learner)
        runs = {curve.run: steps_to_solve(curve) for series in found for curve in series.curves}
        if len(runs) < SPEED_RUNS:
            raise NotRun
        return list(runs.values())

    def validations(self, problem: str, learner: str) -> Series:
        """The cross-validation with the most repeats."""
        found = self._matching("cross-validation", problem, learner)
        best = max(found, key=lambda series: len(series.validations), default=None)
        if best is None or len(best.validations) < REPEATS:
            raise NotRun
        return best

    def _matching(self, protocol: str, problem: str, learner: str, **more: Any) -> Iterator[Series]:
        required = {"protocol": protocol, **self._published["protocols"][protocol], **more}
        spec = ProblemSpec(**self._published["problems"][problem])
        parameters = dict(self._published["learners"][learner])
        wanted = LearnerSpec(type=parameters.pop("type"), parameters=parameters)
        for results in self._experiments:
            if all(getattr(results.experiment, key) == value for key, value in required.items()):
                for series in results.series:
                    if results.problems[series.problem].spec == spec and _same(
                        results.learners[series.learner].spec, wanted
                    ):
                        yield series


def _same(first: LearnerSpec, second: LearnerSpec) -> bool:
    """A parameter that is left out stands for its default."""
    if first.import_path != second.import_path:
        return False
    signature = inspect.signature(pkgutil.resolve_name(first.import_path))
    defaults = {name: parameter.default for name, parameter in signature.parameters.items()}
    return defaults | first.parameters == defaults | second.parameters
