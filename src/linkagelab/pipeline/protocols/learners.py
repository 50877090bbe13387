"""Makes a learner from its entry in the config."""

import pkgutil
from typing import Any

import pandas as pd

from linkagelab.pipeline.records import DataInfo


def make_learner(spec: dict[str, Any], seed: int, info: DataInfo, rows: Any) -> Any:
    """The learner for a table or a stream with rows like these."""
    path = (info.continuous and spec.get("regressor")) or spec["class"]
    return for_rows(construct(path, spec, seed, info), rows)


def construct(path: str, spec: dict[str, Any], seed: int, info: DataInfo) -> Any:
    """The true blocks reach a learner only if its entry names a parameter for them."""
    parameters = dict(spec["parameters"])
    if parameter := spec.get("true_blocks"):
        parameters[parameter] = [list(block) for block in info.true_blocks or ()]
    learner = _seeded(pkgutil.resolve_name(path), parameters, seed)
    for name, columns in (("covariates", info.covariates), ("focus", info.focus)):
        if columns and name not in parameters and hasattr(learner, name):
            setattr(learner, name, columns)
    return learner


def for_rows(learner: Any, rows: Any) -> Any:
    """The learner, behind an encoder if it is foreign and the rows have text or gaps."""
    ours = any(base.__module__.startswith("linkagelab.") for base in type(learner).__mro__)
    return learner if ours or _all_numbers(rows) else _behind_encoder(learner)


def _seeded(make: Any, parameters: dict[str, Any], seed: int) -> Any:
    """The seed goes to the constructor, by name or in `**kwargs`, and to unseeded parts."""
    if "random_state" in parameters:
        return make(**parameters)
    try:
        learner = make(**parameters, random_state=seed)
    except TypeError:
        learner = make(**parameters)
    if hasattr(learner, "get_params"):
        settings = learner.get_params().items()
        unseeded = [k for k, v in settings if k.split("__")[-1] == "random_state" and v is None]
        if unseeded:
            learner.set_params(**dict.fromkeys(unseeded, seed))
    return learner


def _all_numbers(rows: Any) -> bool:
    frame = pd.DataFrame(rows)
    return frame.select_dtypes(exclude="number").shape[1] == 0 and bool(
        frame.notna().all(axis=None)
    )


def _behind_encoder(learner: Any) -> Any:
    """scikit-learn wants numbers: one-hot codes and medians, learned from the training rows."""
    from sklearn.compose import ColumnTransformer, make_column_selector
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

    as_text = FunctionTransformer(_as_text, feature_names_out="one-to-one")
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    medians = SimpleImputer(strategy="median", keep_empty_features=True)
    encoder = ColumnTransformer(
        [("numeric", medians, make_column_selector(dtype_include="number"))],
        remainder=make_pipeline(as_text, one_hot),
        verbose_feature_names_out=False,
    )
    return make_pipeline(encoder, *(learner if hasattr(learner, "named_steps") else [learner]))


def _as_text(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.astype("str").fillna("(missing)")
