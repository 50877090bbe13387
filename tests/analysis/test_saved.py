import json
from pathlib import Path

import pytest

from linkagelab.pipeline.saved import SavedModel

VERSION_1 = Path(__file__).with_name("model-v1.json").read_text()


def refusal(tmp_path, text):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(ValueError, match=r"model\.json") as caught:
        SavedModel.load(tmp_path / "model.json")
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a model.json"),
        ("[1]", "not a model.json"),
        (VERSION_1[:500], "damaged"),
        (VERSION_1[:48] + '"schema": ' + "[" * 100_000, "damaged"),
        (VERSION_1.replace('"version": 1', '"version": 99, "new": 0', 1), "Upgrade"),
    ],
    ids=["empty", "other", "cut short", "deep", "newer"],
)
def test_a_file_that_is_no_usable_model(tmp_path, text, message):
    assert message in refusal(tmp_path, text)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["version"], 0),
        (["version"], "one"),
        (["identifiers"], None),
        (["identifiers", 0], []),
        (["schema"], {}),
        (["schema", "target"], "height"),
        (["schema", "columns"], []),
        (["schema", "coerced"], 5),
        (["schema", "decimal"], "x"),
        (["schema", "levels", "height"], ["tall"]),
        (["schema", "levels", "<b>gene</b>"], None),
        (["schema", "levels", "<b>gene</b>", 0], "7"),
        (["classifier"], None),
        (["classifier"], {}),
        (["classifier", "weights", 0, 0], None),
        (["classifier", "rules"], []),
    ],
    ids=str,
)
def test_damage_to_any_part_gets_one_line(tmp_path, path, value):
    part = content = json.loads(VERSION_1)
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    assert "is damaged" in refusal(tmp_path, json.dumps(content))


def test_a_model_that_an_editor_laid_out_anew_opens(tmp_path):
    (tmp_path / "model.json").write_text(
        json.dumps(json.loads(VERSION_1), indent=2, sort_keys=True)
    )
    assert SavedModel.load(tmp_path / "model.json").schema.target == "Outcome"
