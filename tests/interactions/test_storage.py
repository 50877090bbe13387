import json
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linkagelab.interactions.estimator import LinkageClassifier

VERSION_1 = Path(__file__).with_name("model-version-1.json")


def reloaded(model):
    return LinkageClassifier.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))


@pytest.mark.parametrize("classes", [["no", "yes"], [3, 7], [False, True]])
def test_a_saved_model_is_the_same_model(classes):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "day": rng.choice([date(2020, 1, 1), date(2021, 2, 3)], 400),
            "dose": rng.choice([0.5, 2, np.inf, np.nan], 400),
            "flag": rng.random(400) < 0.5,
            "when": pd.to_datetime(rng.choice(["2020-01-01", "2020-06-01"], 400)),
        }
    )
    y = np.array(classes)[(X["flag"] ^ (X["day"] == X["day"][0]) ^ (rng.random(400) < 0.1)) * 1]
    model = LinkageClassifier(random_state=np.random.RandomState(0)).fit(X, y)
    copy = reloaded(model)
    assert copy.groups_ == [("day", "flag")]
    assert copy.encoder_ == model.encoder_
    assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))
    assert copy.predict(X).tolist() == model.predict(X).tolist()
    assert copy.describe() == model.describe()
    assert copy.summary().equals(model.summary())
    assert copy.to_dict() == model.to_dict()


def test_a_binned_column_is_saved():
    X = pd.DataFrame({"age": pd.cut(pd.Series(range(1, 201)), [0, 50, 120, 200])})
    y = X["age"].cat.codes == 1
    saved = json.dumps(LinkageClassifier(random_state=0).fit(X, y).to_dict())
    assert LinkageClassifier.from_dict(json.loads(saved)).score(X, y) == 1


def test_version_1_still_opens():
    model = LinkageClassifier.from_dict(json.loads(VERSION_1.read_text()))
    rows = pd.DataFrame({"ward": ["east", "east", "west", "west"], "dose": [1, 3, 1, 3]})
    assert model.predict(rows).tolist() == ["ill", "well", "well", "ill"]
    assert model.groups_ == [("ward", "dose")]
    assert model.group_table(("ward", "dose")).to_numpy().sum() == 200


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not a saved"),
        ({"version": 3}, "Upgrade"),
        ({"weights": [[0.0]]}, "damaged"),
        ({"columns": []}, "damaged"),
        ({"search": None}, "damaged"),
        ({"weights": [[None, 0.0]]}, "damaged"),
        ({"classes": [None, "well"]}, "damaged"),
    ],
)
def test_other_files_get_a_clear_error(change, message):
    with pytest.raises(ValueError, match=message):
        LinkageClassifier.from_dict(json.loads(VERSION_1.read_text()) | change)
