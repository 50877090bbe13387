import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from linkagelab.data import dataset
from linkagelab.data.dataset import load_dataset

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
        ("sample", [f"s{i % 38}" for i in range(ROWS)], "identifiers"),
        ("n", np.arange(ROWS)[::-1] + 100, "identifiers"),
        ("patientId", np.arange(ROWS) % 30 * 977, "identifiers"),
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
        (np.arange(ROWS) / 7, "continuous"),
        (np.arange(ROWS) * 3, "continuous"),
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
    ("limit", "word"), [("MAX_CATEGORIES", "categ"), ("MAX_CLASSES", "classes")]
)
def test_limits(save, monkeypatch, limit, word):
    monkeypatch.setattr(dataset, limit, 1)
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
        (TABLE.assign(Outcome=[0, 1] * (ROWS // 2)), "none of its labels"),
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
