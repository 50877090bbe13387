import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from linkagelab.data import roles, targets
from linkagelab.data.dataset import load_dataset
from linkagelab.data.files.schema import Schema

ROWS = 40
TABLE = pd.DataFrame(
    {
        "dose": np.arange(ROWS) % 7 / 2,
        "doors": ["2", "4", "more", "4"] * (ROWS // 4),
        "Outcome": ["ill", "well"] * (ROWS // 2),
    }
)


@pytest.fixture
def save(tmp_path):
    def save(table, name="train.csv", **options):
        table.to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return save


@pytest.mark.parametrize("target", ["Outcome", "outcome ", "last"])
def test_rows_and_labels(save, target):
    data = load_dataset(save(TABLE), target)
    assert_frame_equal(data.X.assign(Outcome=data.y), TABLE)
    assert data.notes == []


def test_a_wrong_name_lists_near_matches(save):
    with pytest.raises(ValueError, match=r"no column 'Outcme'\. Did you mean 'Outcome'"):
        load_dataset(save(TABLE), "Outcme")
    with pytest.raises(ValueError, match="Did you mean 'doors'"):
        load_dataset(save(TABLE), "Outcome", drop=["door"])


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("sample", [f"s{i}" for i in range(ROWS)], "identifiers"),
        ("n", np.arange(ROWS)[::-1] + 100, "identifiers"),
        ("patientId", np.arange(ROWS) * 977, "identifiers"),
        ("seen", pd.date_range("2024-01-01", periods=ROWS).strftime("%d/%m/%Y"), "dates"),
        ("MRN", np.arange(ROWS) * 977, "identifiers"),
        ("Unnamed: 0", np.arange(ROWS) * 977, "identifiers"),
        ("seen", pd.date_range("2024-01-01", periods=ROWS).strftime("%b %d, %Y"), "dates"),
        ("mass", [f"{i}.5 kg" for i in range(ROWS)], "numbers with units"),
        ("remarks", None, "empty"),
    ],
)
def test_useless_columns_are_left_out_and_reported(save, name, values, reason):
    path = save(TABLE.assign(**{name: values}))
    data = load_dataset(path, "Outcome")
    assert list(data.X) == ["dose", "doors"]
    assert data.notes == [f"Left out as {reason}: {name!r}."]
    assert name in load_dataset(path, "Outcome", types={name: "nominal"}).X


def test_distinct_measurements_are_no_identifiers(save):
    table = TABLE.assign(income=np.arange(ROWS) * 977, acid=np.arange(ROWS) + 0.5)
    table["copy_number"] = np.arange(ROWS) % 35 * 7
    assert {"income", "acid", "copy_number"} <= set(load_dataset(save(table), "Outcome").X)


def test_the_target_picks_the_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        TABLE.rename(columns={"Outcome": "site"}).to_excel(book, sheet_name="Sites", index=False)
        TABLE.to_excel(book, sheet_name="Results", index=False)
    assert load_dataset(tmp_path / "book.xlsx", "outcome").y.equals(TABLE["Outcome"])


@pytest.mark.parametrize("title", ["Trial 5, spring, north\n", "Outcome\n", ""])
def test_the_target_picks_the_header(tmp_path, title):
    parts = [TABLE[:6].to_csv(index=False), TABLE[6:].to_csv(index=False)]
    (tmp_path / "t.csv").write_text(title + "".join(parts[: 2 - bool(title)]))
    data = load_dataset(tmp_path / "t.csv", "Outcome")
    assert_frame_equal(data.X.assign(Outcome=data.y), TABLE[: 6 if title else ROWS])


def test_na_as_a_class(save):
    path = save(TABLE.assign(Outcome=["NA", "EU", "AS", "EU"] * (ROWS // 4)))
    assert "If NA is a class" in load_dataset(path, "Outcome").notes[1]
    data = load_dataset(path, "Outcome", types={"Outcome": "nominal"}, test=path)
    assert (data.y == "NA").sum() == (data.y_test == "NA").sum() == ROWS // 4


def test_a_fractional_label_has_one_spelling(save):
    path = save(
        TABLE.assign(Outcome=["0,5", "0,50", "1,5", "1,5"] * (ROWS // 4)), sep=";", decimal=","
    )
    data = load_dataset(path, "Outcome", test=path)
    assert set(data.y) == set(data.y_test) == {"0.5", "1.5"}


def test_new_rows_with_bare_codes_and_an_average_grade(save):
    table = pd.DataFrame({"grade": ["good", "poor", "average"], "zip": ["007", "010", "007"]})
    table["Outcome"] = ["ill", "well", "ill"]
    test = save(table.assign(zip=[7, 10, 7]), "test.csv")
    data = load_dataset(save(pd.concat([table] * 5)), "Outcome", test=test)
    assert_frame_equal(data.X_test, table[["grade", "zip"]])


def test_unlabelled_rows_are_left_out_and_reported(save):
    table = TABLE.assign(Outcome=[None, "?", *[0, 1] * (ROWS // 2 - 1)])
    data = load_dataset(save(table), "Outcome")
    assert data.y.tolist() == [0, 1] * (ROWS // 2 - 1)
    assert data.X["dose"].tolist() == TABLE["dose"].tolist()[2:]
    assert data.notes == ["Left out 2 rows without a label: rows 2 and 3."]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("ill", "one class"),
        (None, "no values"),
        ([np.inf, *range(ROWS - 1)], "must be finite, but row 2 has 'inf'"),
        ([f"s{i}" for i in range(ROWS)], "identifier"),
    ],
)
def test_unfit_targets(save, labels, message):
    with pytest.raises(ValueError, match=message):
        load_dataset(save(TABLE.assign(Outcome=labels)), "Outcome")


def test_a_few_fractional_labels_are_classes(save):
    assert set(load_dataset(save(TABLE), "dose").y) == {str(half / 2) for half in range(7)}


def test_a_second_column_with_the_targets_name_is_refused(save):
    with pytest.raises(ValueError, match="several columns are named 'Outcome'"):
        load_dataset(save(pd.concat([TABLE, TABLE["Outcome"]], axis=1)), "Outcome")


@pytest.mark.parametrize(
    ("module", "limit", "word"),
    [(roles, "MAX_CATEGORIES", "categ"), (targets, "MAX_CLASSES", "classes")],
)
def test_limits(save, monkeypatch, module, limit, word):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(ValueError, match=f"{word}.*the limit is 1"):
        load_dataset(save(TABLE), "Outcome")


@pytest.mark.parametrize("rows", [1, 2])
@pytest.mark.parametrize(
    "resave",
    [
        lambda table: table.iloc[:, ::-1].rename(columns=str.upper).to_csv(index=False),
        lambda table: table.to_csv(index=False, header=False),
        lambda table: table.assign(more=1).to_csv(index=False, sep=";", decimal=","),
        lambda table: table.assign(doors=table["doors"].astype(float)).to_csv(index=False),
        lambda table: table.assign(Outcome=table["Outcome"].str.title() + ".").to_csv(index=False),
    ],
)
def test_a_test_file_is_read_as_the_training_file_was(save, tmp_path, resave, rows):
    (tmp_path / "test.csv").write_text(resave(TABLE.head(rows)))
    data = load_dataset(save(TABLE), "Outcome", test=tmp_path / "test.csv")
    assert_frame_equal(data.X_test.assign(Outcome=data.y_test), TABLE.head(rows), check_dtype=False)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (TABLE.drop(columns="dose"), "test.csv: it lacks 'dose'"),
        (TABLE.assign(dose="high"), "'dose' held numbers in training, but row 2 has 'high'"),
        (TABLE.assign(Outcome=[0, 1] * (ROWS // 2)), "are '0' and '1', but .* 'ill' and 'well'"),
    ],
)
def test_a_test_file_that_does_not_fit(save, test, message):
    with pytest.raises(ValueError, match=message):
        load_dataset(save(TABLE), "Outcome", test=save(test, "test.csv"))


def test_new_rows_of_one_column_with_decimal_commas(save, tmp_path):
    schema = load_dataset(save(TABLE), "Outcome").schema
    (tmp_path / "new.csv").write_text("dose\n0,5\n2,5\n")
    rows = schema.convert(schema.open(tmp_path / "new.csv", ["dose"]), ["dose"])
    assert rows["dose"].tolist() == [0.5, 2.5]


def outcomes(values, rows=200):
    return pd.DataFrame({"dose": np.arange(rows) % 7 / 2, "Outcome": np.resize(values, rows)})


@pytest.mark.parametrize(
    ("values", "kind", "continuous"),
    [
        (np.arange(40) / 7, None, True),
        (np.arange(20, 80), None, True),
        ([*range(30), *[0, 1] * 85], None, True),
        (range(1, 27), None, False),
        (range(3, 10), None, False),
        (range(3, 10), "numeric", True),
        (np.arange(20, 80), "nominal", False),
    ],
)
def test_continuous_targets_are_told_from_classes(save, values, kind, continuous):
    table = outcomes(values, 400)
    path = save(table)
    data = load_dataset(path, "Outcome", types=kind and {"Outcome": kind}, test=path)
    assert data.continuous == continuous
    for y in (data.y, data.y_test):
        assert y.astype(float).tolist() == table["Outcome"].tolist()
        assert (y.dtype == float) == continuous


@pytest.mark.parametrize("code", [".a", ".", ".Z", "UNK", "NASK", "-9", "-999", "-9.0", "\\N"])
def test_sure_codes_in_a_target_are_missing(save, code):
    path = save(outcomes(["1", "2", "1", "2", code]))
    data = load_dataset(path, "Outcome", test=path)
    assert data.y.tolist() == data.y_test.tolist() == [1, 2] * 80
    assert data.notes[0].startswith("Left out 40 rows") and repr(code) in data.notes[1]


@pytest.mark.parametrize(
    ("classes", "code"),
    [
        ([0, 1], 9),
        ([1, 2], 77),
        ([1, 2], -8),
        (range(1, 8), 99),
        (range(20, 80), 999),
        (np.arange(100, 300, 3.5), -9),
        (["0", "1"], "pending"),
        (["yes", "no"], "Don't know"),
        (["yes", "no"], ".a"),
        (["yes", "no"], "UNK"),
    ],
)
def test_a_doubtful_target_is_refused_until_the_user_decides(save, classes, code):
    table = outcomes([*classes, *classes, code])
    path, real = save(table), (table["Outcome"] != code).sum()
    with pytest.raises(ValueError, match=f"holds .{code}.*--missing"):
        load_dataset(path, "Outcome")
    data = load_dataset(path, "Outcome", missing=[code], test=path)
    assert len(data.y) == len(data.y_test) == real
    assert len(load_dataset(path, "Outcome", types={"Outcome": "nominal"}).y) == 200


@pytest.mark.parametrize(
    "classes", [[-1, 0, 1], [4, 6, 8], range(10), ["+", "-", "0"], ["1", "2", "2", "1", "3+"]]
)
def test_real_classes_are_no_codes(save, classes):
    assert len(load_dataset(save(outcomes(classes)), "Outcome").y) == 200


def test_plink_codes_no_phenotype_as_zero_too(save):
    table = outcomes([1, 2, 0, -9]).rename(columns={"Outcome": "PHENOTYPE"}).assign(IID=range(200))
    assert load_dataset(save(table, "a.raw", sep=" "), "phenotype").y.tolist() == [1, 2] * 50


def test_a_code_among_attributes_is_pointed_out_and_remembered(save):
    path = save(TABLE.assign(dose=[-99, 1, 2, 3] * 10))
    assert "may stand for a missing value in 'dose'" in load_dataset(path, "Outcome").notes[0]
    stored = json.dumps(asdict(load_dataset(path, "Outcome", missing=-99).schema))
    schema = Schema(**json.loads(stored))
    assert schema.convert(schema.open(path, ["dose"]), ["dose"])["dose"].isna().sum() == 10


@pytest.mark.parametrize("labels", [[0, 1], [0, *[1] * 99]])
def test_test_labels_that_half_match_are_refused(save, labels):
    with pytest.raises(ValueError, match="are 0 and 1, but those in training are 1 and 2"):
        load_dataset(save(outcomes([1, 2])), "Outcome", test=save(outcomes(labels), "test.csv"))


def test_a_version_1_schema_reads_spellings_as_it_was_trained(save):
    path = save(
        pd.DataFrame({"unit": ["mW", "kW"], "grade": [".a", "1"], "boxes": ["1,2", "1,10"]})
    )
    levels = {"unit": ["MW", "kW"], "grade": [".a", "1"], "boxes": None}
    for new, unit in [({}, "MW"), ({"keeps_case": True}, "mW")]:
        schema = Schema([*levels, "y"], "y", levels, ",", [], **new)
        rows = schema.convert(schema.open(path, levels), levels)
        assert rows.to_numpy().tolist() == [[unit, ".a", 1.2], ["kW", "1", 1.1]]


def test_predictors_whose_values_all_differ_stay(save):
    order = np.random.default_rng(0).permutation(ROWS) + 1
    table = TABLE.assign(draw=order, rank=np.arange(ROWS) + 1, cell_number=order * 7)
    assert list(load_dataset(save(table), "Outcome").X) == list(table.drop(columns="Outcome"))


WHO = np.arange(200) // 4


@pytest.mark.parametrize(
    ("name", "values", "is_subject"),
    [
        ("record_id", WHO, True),
        ("Subject", WHO // 5, True),
        ("mouse_id", WHO * 977, True),
        ("tag", [f"K{i}" for i in WHO], True),
        ("clinic_id", WHO // 2 % 13, False),
        ("subject", np.resize(list("abcdefg"), 200), False),
        ("day", WHO, False),
    ],
)
def test_an_identifier_that_repeats_is_the_subject(save, name, values, is_subject):
    path = save(outcomes([0, 1, 1]).assign(**{name: values}))
    data = load_dataset(path, "Outcome")
    assert (name in data.X, data.subjects is None) == (not is_subject, not is_subject)
    if is_subject:
        assert data.identifiers == [name] and "taken as the subject" in data.notes[0]
    for options in ({"subject": False}, {"covariates": [name.upper()]}):
        assert load_dataset(path, "Outcome", **options).subjects is None
    named = load_dataset(path, "Outcome", subject=name.upper())
    assert (named.subjects.tolist(), list(named.X)) == (list(map(str, values)), ["dose"])


@pytest.mark.parametrize("name", ["Freq", "people"])
def test_a_table_of_counts_needs_its_weight(save, name):
    table = pd.MultiIndex.from_product([[0, 1], list("abc"), ["ill", "well"]]).to_frame(index=False)
    path = save(
        table.set_axis(["gene", "site", "Outcome"], axis=1).assign(**{name: np.arange(12) * 3})
    )
    with pytest.raises(ValueError, match=f"look like counts.*--weight '{name}'"):
        load_dataset(path, "Outcome")
    data = load_dataset(path, "Outcome", weight=name.lower(), test=path)
    assert list(data.X) == ["gene", "site"] and len(data.y) == 11
    assert data.weights.tolist() == data.weights_test.tolist() == list(range(3, 36, 3))


@pytest.mark.parametrize("weight", [-1, None, "many"])
def test_unfit_weights_are_refused_by_row(save, weight):
    with pytest.raises(ValueError, match="weight in row 3"):
        load_dataset(save(TABLE.assign(w=[1, weight] * 20)), "Outcome", weight="w")


def test_a_column_has_one_role(save):
    with pytest.raises(ValueError, match="is the target, so it cannot be the weight"):
        load_dataset(save(TABLE), "Outcome", weight="outcome")


def test_arff_weights(tmp_path):
    (tmp_path / "t.arff").write_text(
        "@attribute x real\n@attribute y {a,b}\n@data\n1,a,{2}\n3,?,{9}\n{0 5, 1 b}, {0.5}\n2,b\n"
    )
    assert load_dataset(tmp_path / "t.arff", "y").weights.tolist() == [2, 0.5, 1]
