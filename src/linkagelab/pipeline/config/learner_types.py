"""The learners that the config knows by a short name."""

from typing import NamedTuple

from linkagelab.baselines.traits import C45Traits, SVMTraits
from linkagelab.gesmc.traits import GESMCTraits
from linkagelab.interactions.traits import LinkageTraits
from linkagelab.traits import Traits
from linkagelab.xcs.traits import XCSTraits


class LearnerType(NamedTuple):
    import_path: str
    traits: type[Traits] = Traits
    regressor: str | None = None  # stands in on a continuous target
    agent: str | None = None  # stands in on a maze


LEARNER_TYPES = {
    "xcs": LearnerType(
        "linkagelab.xcs.estimator.XCSClassifier", XCSTraits, agent="linkagelab.xcs.agent.XCSAgent"
    ),
    "gesmc": LearnerType("linkagelab.gesmc.estimator.GESMCClassifier", GESMCTraits),
    "linkage": LearnerType(
        "linkagelab.interactions.estimator.LinkageClassifier",
        LinkageTraits,
        regressor="linkagelab.interactions.estimator.LinkageRegressor",
    ),
    "c45": LearnerType("linkagelab.baselines.c45.C45Classifier", C45Traits),
    "svm": LearnerType("linkagelab.baselines.svm.PairwiseSVMClassifier", SVMTraits),
    "baseline": LearnerType(
        "sklearn.dummy.DummyClassifier", regressor="sklearn.dummy.DummyRegressor"
    ),
    "linear": LearnerType(
        "linkagelab.baselines.plain.linear_classifier",
        regressor="linkagelab.baselines.plain.linear_regressor",
    ),
    "tree": LearnerType(
        "linkagelab.baselines.plain.classification_tree",
        regressor="linkagelab.baselines.plain.regression_tree",
    ),
}


def learner_type(name: str) -> LearnerType:
    """By its short name or an import path, such as `linkagelab.XCSClassifier`."""
    path = name.replace(":", ".")
    for short, known in LEARNER_TYPES.items():
        public = f"linkagelab.{known.import_path.rpartition('.')[2]}"
        if path in (short, public) or path == known.import_path:
            return known
    return LearnerType(path)
