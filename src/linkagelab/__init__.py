"""Learn which attributes interact in a classification problem."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that the Snakefile and `linkagelab --help` import nothing heavy.
_HOMES = {
    "C45Classifier": "linkagelab.baselines.c45",
    "GESMCClassifier": "linkagelab.gesmc.estimator",
    "LinkageClassifier": "linkagelab.interactions.estimator",
    "LinkageRegressor": "linkagelab.interactions.estimator",
    "Maze": "linkagelab.problems.mazes",
    "XCSAgent": "linkagelab.xcs.agent",
    "XCSClassifier": "linkagelab.xcs.estimator",
    "measure_interaction": "linkagelab.interactions.measure",
    "read_bed": "linkagelab.data.files.plink",
    "read_table": "linkagelab.data.files.reading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'linkagelab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
