"""Makes a learner from its entry in the config."""

import pkgutil
from typing import Any

import pandas as pd

from linkagelab.pipeline.records import Groups


def make_learner(spec: dict[str, Any], seed: int, true_blocks: Groups | None, rows: Any) -> Any:
    """The true blocks reach a learner only if its entry names a parameter for them."""
    parameters = dict(spec["parameters"])
    if parameter := spec.get("true_blocks"):
        parameters[parameter] = [list(block) for block in true_blocks or ()]
    learner = pkgutil.resolve_name(spec["class"])(**parameters)
    if "random_state" in learner.get_params() and "random_state" not in parameters:
        learner.set_params(random_state=seed)
    ours = any(base.__module__.startswith("linkagelab.") for base in type(learner).__mro__)
    return learner if ours or _all_numbers(rows) else _behind_encoder(learner)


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
    return make_pipeline(encoder, learner)


def _as_text(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.astype("str").fillna("(missing)")
