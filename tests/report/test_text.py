import csv
import html
import io
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from linkagelab.drawing import new_figure
from linkagelab.report import style, text
from linkagelab.report.document import Document

AWKWARD = "<b>a|b</b> $x^{2$ *c* [d](e) & `f` 50%_#"


@given(st.text("ab1 _*`[]()<>|#&~$!\\-+=:/.;\n", min_size=1).filter(str.strip))
def test_markdown_shows_any_text_as_it_is(name):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    rendered = page.render(f"| x |\n| - |\n| {text.markdown(name)} |")
    cell = re.search("<td>(.*)</td>", rendered)[1]
    assert "<" not in cell
    assert html.unescape(cell) == " ".join(name.split())


def test_csv_defuses_formulas_and_keeps_numbers():
    table = pd.DataFrame({"=name": ["=1+1", "@a", "-2+3", "-2.5", "+"], "n": [-1.5] * 5})
    rows = list(csv.reader(io.StringIO(text.csv(table))))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'@a", "'-2+3", "-2.5", "+"]
    assert rows[1][1] == "-1.5"


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_a_document_keeps_names_as_text(form):
    document = Document(AWKWARD, export=True)
    document.heading(AWKWARD)
    document.paragraph("**{}** has {:.1f}", AWKWARD, 0.25)
    document.bullets([AWKWARD])
    figure = new_figure(1, 3)
    figure.subplots().set_title(AWKWARD)
    document.figure("one", figure, AWKWARD)
    with document.folded(AWKWARD):
        document.table(pd.DataFrame({AWKWARD: [AWKWARD]}), AWKWARD)
        document.code(f"```\n{AWKWARD}")
    page = getattr(document, form)()
    if form == "markdown":
        page = MarkdownIt("commonmark").enable("table").render(page)
    assert "<b>" not in page and "<em>" not in page and 'href="e"' not in page
    assert html.unescape(page).count(AWKWARD) >= 10
    assert document.files["figures/one.pdf"].startswith(b"%PDF")


def test_learners_of_one_figure_differ_in_colour_and_all_in_look():
    figures = [["a", *(f"{letter}{i}" for i in range(7))] for letter in "xyz"]
    looks = style.looks(figures, {name: name for names in figures for name in names})
    assert len(set(looks.values())) == 22
    assert all(len({looks[name].color for name in figure}) == 8 for figure in figures)


def test_learners_of_one_method_share_a_colour_unless_they_meet():
    figures = [["a", "b"], ["big-b", "big-a"], ["b", "odd-b"]]
    looks = style.looks(figures, {name: name[-1] for names in figures for name in names})
    assert looks["big-b"].color == looks["b"].color != looks["odd-b"].color
    assert looks["big-a"].color == looks["a"].color
