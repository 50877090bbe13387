import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from linkagelab.data.files import formats
from linkagelab.data.files.reading import read_table

CLEAN = pd.DataFrame(
    {
        "colour": ["red", "crème", "dark blue", "red", None, "None", "red", "crème"],
        "size": [3, 4, 1200, 2, 2, 7, 3, 4],
        "weight": [1.5, 2500.25, np.nan, -1.25, 0.75, 8.0, 2.5, 3.5],
        "Class": ["yes", "no", "yes", "no", "no", "yes", "yes", "no"],
    }
)
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)
EUROPEAN = CLEAN.to_csv(index=False, sep=";", decimal=",", lineterminator="\n")

SAVED = {
    "clean": CSV,
    "byte-order mark": CSV.encode("utf-8-sig"),
    "Windows-1252": CSV.encode("cp1252"),
    "UTF-16": CSV.encode("utf-16"),
    "decomposed accents": CSV.replace("è", "e\u0300", 1),
    "Windows line ends": CSV.replace("\n", "\r\n"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "no last line end": CSV.rstrip(),
    "tabs": CSV.replace(",", "\t"),
    "bars": CSV.replace(",", "|"),
    "spaces": CLEAN.to_csv(index=False, sep=" ", na_rep="?").replace("\n", "  \n   "),
    "spaces and decimal commas": CLEAN.to_csv(index=False, sep=" ", na_rep="NA", decimal=","),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("2500", "2.500").replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("2500", "2\xa0500"),
    "thousands commas": CSV.replace("2500.25", '"2,500.25"').replace("1200", '"1,200"'),
    "typographic minus": CSV.replace("-", "\u2212"),
    "trailing minus": CSV.replace("-1.25", "1.25-"),
    "currency": CSV.replace("1.5,", "$1.50,").replace("-1.25", "($1.25)"),
    "stray spaces": CSV.replace(",", " , "),
    "spaces before quotes": CSV.replace(",yes", ', "yes"'),
    "question marks": CLEAN.to_csv(index=False, na_rep="?"),
    "NA": CLEAN.to_csv(index=False, na_rep="NA"),
    "dash for a number": CSV.replace(",,", ",-,"),
    "letter case": CSV.replace("red", "RED", 1).replace(",no", ",No", 1),
    "title": "Results, spring 2024\n\n" + CSV,
    "padded title": "Results,,,\nExported by,me,,\n,,,\n" + CSV,
    "separator hint": "sep=;\n" + EUROPEAN,
    "comments": "# made by hand\n" + CSV.replace("\ndark", "\n# checked\ndark"),
    "group names": ",Measures,,Outcome\n" + CSV,
    "units": f"{HEADER}\n,cm,kg,\n{BODY}",
    "empty rows": CSV.replace("\ndark", "\n\n  \n,,,\ndark") + ",,,\n\n",
    "empty columns": "," + CSV.replace("\n", ",\n,") + ",,,,",
    "rows end in a separator": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "header again": CSV.replace("\ndark", f"\n{HEADER}\ndark"),
    "header again in capitals": CSV.replace("\ndark", f"\n{HEADER.upper()}\ndark"),
    "details as wide as the table": "Study,Trial 5,Year,2024\nLab,North,By,me\n\n" + CSV,
    "names in a comment": "# " + CLEAN.to_csv(index=False, sep=" ", na_rep="?"),
    "totals and a remark": CSV + "Total,1225,2515.25,\n\nSource: the lab\n",
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_users_save_it_equals_the_clean_one(read, way):
    assert_frame_equal(read(SAVED[way]), CLEAN)


def test_gzip_and_parquet(read):
    assert_frame_equal(read(gzip.compress(CSV.encode()), "TABLE.CSV.GZ"), CLEAN)
    assert_frame_equal(read(CLEAN.to_parquet(), "table.parquet"), CLEAN)


def test_a_workbook_with_a_page_of_notes_and_an_offset_table(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["made by hand"]}).to_excel(book, sheet_name="Notes", index=False)
        CLEAN.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    table = read_table(tmp_path / "book.xlsx")
    assert_frame_equal(table, CLEAN)
    assert "'Data'" in table.attrs["notes"][0]


def test_merged_cells_fill_their_rows_and_hidden_sheets_are_skipped(tmp_path):
    table = pd.DataFrame({"site": list("nnnsss"), "dose": [1, 2, 3] * 2, "count": [10**15] * 6})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        CLEAN.to_excel(book, sheet_name="Old", index=False)
        table.set_index(["site", "dose"]).to_excel(book, sheet_name="Data", startrow=1)
        book.sheets["Old"].sheet_state = "hidden"
        book.sheets["Data"]["A1"] = "Spring trial"
        book.sheets["Data"].merge_cells("A1:C1")
    assert_frame_equal(read_table(tmp_path / "book.xlsx"), table)


def test_arff_keeps_declared_categories(read):
    table = read(
        "% remark\n@RELATION r\n@attribute 'a b' { 1, 2}\n@attribute n integer\n"
        "@attribute place {NA,'x y'}\n@attribute day date 'yyyy-MM-dd'\n"
        "@data\n1, 5, NA, 2024-01-31\n2, ?, 'x y', ?\n",
        "table.arff",
    )
    assert table["a b"].tolist() == ["1", "2"]
    assert table["place"].tolist() == ["NA", "x y"]
    assert table["n"].isna().tolist() == table["day"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    "values",
    [
        ["AA", "Aa", "aa"],
        ["AABB", "AaBb", "aabb"],
        ["None", "1", "2"],
        ["00", "01", "10"],
        ["+", "-"],
        ["AB", "Ab", "aB", "ab", "--"],
        ["A", "a", "B", "b"],
    ],
)
def test_distinct_categories_stay_distinct(read, values):
    table = read("x,y\n" + "".join(f"{value},{i % 2}\n" for i, value in enumerate(values * 3)))
    assert table["x"].tolist() == values * 3


def test_letter_case_that_may_matter_is_reported(read):
    assert "letter case tells values apart" in read("a,b\nx,1\nX,2\n").attrs["notes"][0]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("US US us UK", "US US US UK"),
        ("T T t F", "T T T F"),
        ("TX TX \uff34\uff38 NY", "TX TX TX NY"),
        ("B " * 5 + "b C", "B " * 6 + "C"),
    ],
)
def test_short_codes_typed_in_another_case(read, typed, meant):
    table = read("x,y\n" + "".join(f"{word},1\n" for word in typed.split()))
    assert table["x"].tolist() == meant.split()


def test_na_among_words_is_reported_and_can_be_kept(read):
    content = "region,code\nEU,1\nNA,NA\nEU,2\n"
    table = read(content)
    assert table.iloc[1].isna().all()
    assert "NA is read as missing in 'region'." in table.attrs["notes"][0]
    table = read(content, types={"region": "nominal", "code": "nominal"})
    assert table.iloc[1].fillna("missing").tolist() == ["NA", "missing"]


def test_a_row_of_descriptions_above_words(read):
    table = read("q1,q2,q3\nSmokes?,Drinks?,Ill?\n" + "yes,no,no\nno,yes,yes\n" * 20)
    assert (list(table), len(table)) == (["q1", "q2", "q3"], 40)


def test_declared_types(read):
    table = read("a,b\n1,5\n2,few\n1,7\n", types={"A": "nominal", "b": "numeric"})
    assert table["a"].tolist() == ["1", "2", "1"]
    assert table["b"].fillna(0).tolist() == [5, 0, 7]
    assert "row 3 has 'few'" in table.attrs["notes"][0]


@pytest.mark.parametrize("first", ["x,o,pos", "x,,pos", "x,rare,pos"])
def test_a_file_without_a_header_keeps_its_first_row(read, first):
    table = read(first + "\n" + "x,b,neg\no,o,pos\no,b,pos\n" * 4)
    assert list(table) == ["column_1", "column_2", "column_3"]
    assert len(table) == 13


@pytest.mark.parametrize("header", ["0,1,2,Class", "400,410,420,Class", "y,n,z,Class", ",a,,Class"])
def test_a_header_may_look_like_data(read, header):
    rows = "y,n,y,no\nn,n,y,yes\ny,y,n,no\n" if "y," in header else "0,1,1,0\n1,0,1,1\n1,1,0,0\n"
    table = read(header + "\n" + rows * 4)
    assert (len(table), table.columns[-1]) == (12, "Class")


@pytest.mark.parametrize(
    "content",
    [
        "My study\n0\tClass\n" + "1\t0\n0\t1\n" * 20,
        "Date,2024\nBy,me\n\na,Class\n" + "x,p\ny,n\n" * 20,
        "0,1,Class\n" + "0,1,1\n1,0,0\n" * 20,
        "a,Class\n" + "low,p\nhigh,n\n" * 19 + "low,p\naverage,n\n",
    ],
    ids=["title as wide", "details as wide", "names like values", "a last value like a total"],
)
def test_narrow_tables(read, content):
    table = read(content)
    assert (len(table), table.columns[-1]) == (40, "Class")


def test_row_names_as_r_writes_them(read):
    table = read('"a" "b"\n"r1" 1.5 "x"\n"r2" 2.5 "y"\n"r3" 3.5 "x"\n', "table.txt")
    assert table["a"].tolist() == [1.5, 2.5, 3.5]


def test_repeated_names_are_numbered(read):
    assert list(read("a,a,b,a\n1,2,3,4\n")) == ["a", "a (2)", "b", "a (3)"]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "t.csv: the file is empty"),
        ("\ufeff\n,,\n", "t.csv", "empty"),
        ("a,b\n", "t.csv", "no data rows"),
        (CSV + "red,3\n" + BODY, "t.csv", "row 10 has 2 fields, but most rows have 4"),
        (CSV + "red,3,1,5,no\n", "t.csv", "row 10 has 5 fields"),
        (CSV + 'red,"3,1.5,no\n' + BODY, "t.csv", "row 10 .* open quote"),
        (CSV + 'red,3,1.5,"no\n' + BODY, "t.csv", "row 10 .* quote"),
        (CSV + "size,colour,weight,Class\n" + BODY, "t.csv", "row 10 .* in another order"),
        ("a\n" + "".join(f"{i}\nlost\n" for i in range(20)), "t.csv", "row 3 has 'lost'"),
        ("a,b,c\n" + "1,5,2,x\n" * 5, "t.csv", "header in row 1 has 3 names"),
        ("a\tb\n1,200\tx\n3\ty\n", "t.tsv", "row 2 has '1,200', and its comma could"),
        ("a;b\n1,5;x\n2.25;y\n", "t.csv", "mixes decimal marks"),
        ("a\n" + "\n".join(map(str, range(20))) + "\n<5\n", "t.csv", "row 22 has '<5'"),
        (CSV.encode() + bytes(range(128, 256)) + b",1,1,no\n", "t.csv", "Save it as UTF-8"),
        (CSV, "t.xlsx", "cannot be read as a .xlsx file"),
        (CSV, "t.parquet", "cannot be read as a .parquet file"),
        (CSV, "t.arff", "not valid ARFF"),
        (gzip.compress(CSV.encode())[:-20], "t.csv.gz", "cannot be unpacked"),
        (CLEAN.to_parquet(), "t.csv", "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_a_broken_or_ambiguous_file_names_the_cause(read, content, name, message):
    with pytest.raises(ValueError, match=message):
        read(content, name)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_BYTES"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(formats, limit, 3)
    with pytest.raises(ValueError, match="limit"):
        read(CSV)


WORDS = st.sampled_from(["red", "a, b", 'say "x"', "two\nlines", "x;y", "über", "None", "#1", "=1"])
NUMBERS = st.floats(allow_nan=False, allow_infinity=False, min_value=-1e15, max_value=1e15)


@given(
    st.lists(st.tuples(WORDS, NUMBERS, st.integers(-999, 999)), min_size=1), st.sampled_from(",;\t")
)
def test_what_pandas_writes_comes_back(tmp_path_factory, rows, separator):
    table = pd.DataFrame(rows, columns=["word", "number", "count"])
    path = tmp_path_factory.mktemp("table") / "table.csv"
    table.to_csv(path, sep=separator, index=False, decimal="," if separator == ";" else ".")
    assert_frame_equal(read_table(path), table, check_dtype=False, check_exact=True)
