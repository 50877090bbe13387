"""Finds the runs whose set-up is a study's, whatever the config calls them."""

from typing import Any, NamedTuple

from linkagelab.pipeline.config.schema import LearnerSpec
from linkagelab.pipeline.results import Results, Series
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec
from linkagelab.studies.details import Detail


class NotRun(Exception):
    """No experiment has the set-up that a claim is about."""


class Outcome(NamedTuple):
    published: str
    measured: str
    holds: bool
    detail: Detail | None = None


class Evidence:
    """Looks up problems and learners by their names in published.yaml."""

    def __init__(self, published: dict[str, Any], experiments: list[Results]) -> None:
        self._published = published
        self._experiments = [results for results in experiments if self._faithful(results)]

    def problem(self, name: str) -> Problem:
        return Problem(ProblemSpec(**self._published["problems"][name]))

    def runs(self, problem: str, learner: str) -> Series:
        spec = self.problem(problem).spec
        parameters = dict(self._published["learners"][learner])
        wanted = LearnerSpec(type=parameters.pop("type"), parameters=parameters)
        protocol = "learning-curve" if wanted.type == "xcs" else "cross-validation"
        for results in self._experiments:
            for series in results.series:
                if (
                    results.experiment.protocol == protocol
                    and results.problems[series.problem].spec == spec
                    and results.learners[series.learner].spec == wanted
                ):
                    return series
        raise NotRun

    def _faithful(self, results: Results) -> bool:
        """Whether the protocol is the study's. More runs than the study's do no harm."""
        required = self._published["protocols"].get(results.experiment.protocol, {})
        settings = results.experiment.model_dump()
        return all(
            settings[key] >= value if key == "runs" else settings[key] == value
            for key, value in required.items()
        )
