import csv
import gzip
import io
from unittest import mock

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from linkagelab.data import limits
from linkagelab.data.files.delimited import read_delimited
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
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "Stata's missing value": CSV.replace(",,", ",.a,"),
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
        ["DcE", "Dce", "dce", "DCe"],
        ["mW", "MW", "kW"],
        ["5 mM", "5 mm"],
        ["Co", "CO", "Fe"],
        ["A/A", "A/a", "a/a"],
        ["x²", "x2"],
        ["1.1", "1.10", "1.2"],
        ["1", "1.0", "more"],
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
        ("M M m F F f", "M M M F F F"),
        ("Yes Yes YES yes. No No no", "Yes Yes Yes Yes No No No"),
        ("McDonald McDonald MCDONALD Lee", "McDonald McDonald McDonald Lee"),
        ("CC " * 5 + "cc CT CT ct", "CC " * 6 + "CT CT CT"),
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
        ("a,b\n$3,x\n€3,y\n$4,x\n", "t.csv", "column 'a' mixes the currencies"),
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
        ("id,b,c\n1,5,2,x\n2,5,3,y\n3,6,2,x\n", "t.csv", "header in row 1 has 3 names"),
        ("a,b,c\n1.5,5,2,x\n2.5,5,3,y\n3.5,6,2,x\n", "t.csv", "header in row 1 has 3 names"),
        ("age,b,c\n71,5,2,x\n34,5,3,y\n50,6,2,x\n", "t.csv", "header in row 1 has 3 names"),
        ("a,b,c\nk1,5,2,\nk2,5,3,note\nk3,6,2,\n", "t.csv", "header in row 1 has 3 names"),
        ("##fileformat=VCFv4.2\n#CHROM\tPOS\n", "t.vcf", "VCF.*plink .*--vcf .*t.vcf --make-bed"),
        (gzip.compress(b"##fileformat=VCFv4.2\n"), "t.vcf.gz", "it is a VCF"),
        ("@attribute a {x,y}\n@data\nx\nz\n", "t.arff", "a has no 'z'"),
        ("@attribute a real\n@data\n1\n1,2\n", "t.arff", "line 4 does not hold 1 value"),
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
    monkeypatch.setattr(limits, limit, 3)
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


@pytest.mark.parametrize(
    "boxes", [["1,2", "1,10", "3"], ["2,1", "1,3", "2"], ["1,2,3", "2", "1,5"]]
)
def test_ticked_boxes_are_categories(read, boxes):
    table = pd.DataFrame({"boxes": boxes * 4, "cost": ["1,200", "3", "4"] * 4})
    assert read(table.to_csv(index=False)).to_dict("list") == {
        "boxes": boxes * 4,
        "cost": [1200, 3, 4] * 4,
    }


@pytest.mark.parametrize("separator", [",", ", ", "\t", " ", "  \t"])
def test_quoted_text_is_unchanged(read, separator):
    words = ['he said, "no"', "two  spaces", "a\ttab", 'a\t "b"', "line \n end"]
    quoted = ['"' + word.replace('"', '""') + '"' for word in words]
    lines = [("n", "remark"), *((str(i % 3), word) for i, word in enumerate(quoted * 3))]
    assert read("\n".join(map(separator.join, lines)))["remark"].tolist() == words * 3


@pytest.mark.parametrize("body", ["71,0,x,1\n58,1,y,2\n", "old,no,x,ill\nyoung,yes,y,well\n"])
@pytest.mark.parametrize(
    "more",
    [
        'age,Smokes?,Where?,Ill?\n"{""Id"":1}","{""Id"":2}","{""Id"":3}","{""Id"":4}"\n',
        "continuous,discrete,discrete,discrete\n,,,class\n",
        "c,d,d,d\n,,meta,class\n",
        "Age?,,,Ill?\n,,,class\n",
        "text,text,text,text\ntext,text,text,text\n",
    ],
)
def test_a_header_of_three_rows(read, more, body):
    header = "age,smoker,site,outcome\n"
    assert_frame_equal(read(header + more + body * 20), read(header + body * 20))


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "Москва Казань"),
        ("cp1252", "crème Tromsø"),
        ("cp1252", "°C µg"),
        ("cp932", "東京 大阪"),
        ("utf-16-le", "Łódź Plzeň"),
    ],
)
def test_code_pages(read, encoding, words):
    content = "city,dose\n" + "".join(f"{word},1.5\n" for word in words.split() * 20)
    assert read(content.encode(encoding))["city"].tolist() == words.split() * 20


def test_every_guess_can_be_overruled(read):
    assert read("a,b\nŁódź,1\n".encode("cp1250"), encoding="cp1250")["a"][0] == "Łódź"
    assert read("a;b,c\n1;2,x\n", separator=",").to_dict("list") == {"a;b": ["1;2"], "c": ["x"]}
    assert list(read("a:b\n1:2\n", separator=":")) == list(read("a b\n1 2\n", separator="space"))
    assert read("400,410\n1,2\n3,4\n", header=1).to_dict("list") == {"400": [1, 3], "410": [2, 4]}
    assert read("a,b\n1,2\n", header=0)["column_1"].tolist() == ["a", "1"]
    assert read("x,y\na,b\n0,0\n1,2\n", header=[2, 3]).to_dict("list") == {"a": [1], "b": [2]}
    table = read("a,b\n-9.0,Refused\n1,x\n2,y\n", missing=[-9, "refused"])
    assert table.iloc[0].isna().all() and table["a"].sum() == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "utf-8"}, "cannot be decoded"),
        ({"encoding": "runes"}, "unknown encoding"),
        ({"separator": "::"}, "separator must be"),
        ({"header": -1}, "header must be"),
        ({"header": "top"}, "header must be"),
        ({"header": 99}, "no data rows"),
    ],
)
def test_wrong_options(read, options, message):
    with pytest.raises(ValueError, match=message):
        read(CSV.encode("cp1252"), **options)


ARFF = "@relation t\n@attribute age numeric\n@attribute 'the date' {a,b}\n@data\n0,a\n7,b\n"


@pytest.mark.parametrize(
    ("plain", "other"),
    [
        ("{a,b}", "{a,b} %{c, d}"),
        ("numeric", "integer [0,80]"),
        (" 'the date' ", '\t"the date"'),
        ("{a,b}", "{ 'a'\n  b }"),
        ("0,a\n7,b", "0 a % first\n\n7\t'b',"),
        ("0,a\n7,b", "0,a,{2}\n7,b {3}"),
        ("0,a\n7,b", "{}\n{0 7, 1 b}"),
    ],
)
def test_arff_as_weka_reads_it(read, plain, other):
    table = read(ARFF.replace(plain, other), "t.arff")
    assert table.to_dict("list") == {"age": [0, 7], "the date": ["a", "b"]}


def test_parquet_with_binary_columns_and_as_a_folder(tmp_path):
    table = CLEAN.assign(colour=CLEAN["colour"].str.encode("utf-8"), photo=b"\xff\xd8")
    table.to_parquet(tmp_path / "t.parquet")
    table.to_parquet(tmp_path / "parts", partition_cols=["Class"])
    (tmp_path / "parts" / "_SUCCESS").touch()
    by_class = CLEAN.sort_values("Class", kind="stable", ignore_index=True)
    for name, expected in [("t.parquet", CLEAN), ("parts", by_class)]:
        found = read_table(tmp_path / name)
        assert_frame_equal(found, expected)
        assert found.attrs["notes"] == ["Left out as binary or nested data: 'photo'."]


def test_parquet_is_measured_unpacked(tmp_path, monkeypatch):
    text = pa.DictionaryArray.from_arrays(np.zeros(5000, np.int32), ["x" * 1000])
    pq.write_table(pa.table({"text": text}), tmp_path / "t.parquet")
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    with pytest.raises(ValueError, match="over 1,000,000 bytes"):
        read_table(tmp_path / "t.parquet")


def test_a_stray_cell_is_named_but_stray_formatting_is_harmless(tmp_path):
    CLEAN.to_excel(path := tmp_path / "book.xlsx", index=False)
    book = openpyxl.load_workbook(path)
    book.active["AZ1048576"].number_format = "0.00"
    book.save(path)
    assert_frame_equal(read_table(path), CLEAN)
    book.active["AZ1048576"] = "oops"
    book.save(path)
    with pytest.raises(ValueError, match="reaches AZ1048576"):
        read_table(path)


def test_a_long_text_is_held_once(read):
    long = "a long remark " * 10 + "ends"
    column = read("remark,n\n" + f"{long},1\n,2\n" * 3)["remark"]
    assert column[0] == long and column[0] is column[2] and column.isna().sum() == 3


CELLS = st.sampled_from(["0", "1", "-2", "1e3", "100%", "007", "1.0", "", "NA", "-", "9" * 16])


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=4))
def test_columns_of_whole_numbers_are_read_as_any_others(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("table") / "table.csv"
    path.write_text("a,b,c,d\n" + "".join(",".join(row) + ",x\n" for row in rows))
    together = read_table(path, header=1)
    with mock.patch("linkagelab.data.files.values.whole_numbers", return_value=[]):
        singly = read_table(path, header=1)
    assert_frame_equal(together, singly)
    assert together.attrs == singly.attrs


@given(st.lists(st.tuples(*[st.text('ab,"\n é', max_size=5)] * 2), min_size=1), st.booleans())
def test_cells_are_split_as_the_csv_module_wrote_them(rows, last_line_ends):
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([("x", "y")] * 99 + rows)
    grid = read_delimited(text.getvalue()[: None if last_line_ends else -1], (), ",")
    assert len(grid.columns[0].codes) == 99 + len(rows) and not grid.ragged
    for i, row in enumerate(rows, 99):
        assert grid.words(i) == [cell.strip() for cell in row]


def test_more_words_than_the_tokeniser_remembers(read):
    numbers = np.random.default_rng(0).integers(200_000, size=(100_000, 2))
    table = pd.DataFrame(numbers, columns=["a", "b"])
    assert_frame_equal(read(table.to_csv(index=False)), table)
