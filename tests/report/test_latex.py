import re
import subprocess

import pandas as pd
import pytest

from linkagelab.report import latex

NAMES = [
    r"\input{a_b} 5% & $x^2$ ~#",
    "[first]",
    "*",
    '<a|b> "c" !`d` e--f',
    "μ = 0.01, ΔΩ ≤ β²",
    "Llorà, Dvořák, Łódź, Guðrún, Nguyễn, węże",
    "Возраст 年齢 עברית 🙂",
    "zero\u200bwidth\x00",
    "W" * 300,
    "many words " * 200,
]


def test_no_symbol_stays_live():
    assert latex.escape(r"\input{a_b} 5% & $") == r"$\backslash$input$\{$a\_b$\}$ 5\% \& \$"


def test_greek_letters_and_accents_need_no_package():
    assert latex.escape("βΩ é í") == r"$\beta$$\Omega$ \'{e} \'{\i}"


def test_a_key_is_not_repeated_and_numbers_get_a_minus_sign():
    table = pd.DataFrame({"P": list("aab"), "L": list("xyx"), "Gain": ["-1.0", "2.0", "3.0"]})
    source = latex.tabular(table, "A caption\n\\end{document}", keys=2)
    assert source.startswith("% A caption \\end{document}\n")
    assert "a & x & $-$1.0 \\\\\n & y & 2.0 \\\\\n\\addlinespace\nb & x & 3.0" in source
    assert "{@{}llr@{}}" in source


def test_what_is_too_wide_or_long_continues_and_loses_no_cell():
    cells = {f"Score {j}": [f"{j}.{i:03} ± 0.123" for i in range(100)] for j in range(12)}
    source = latex.tabular(pd.DataFrame({"Learner": range(100), **cells}))
    assert source.count(r"\begin{tabular}") == 3 * source.count("\n99 &") > 3
    assert len(set(re.findall(r"\d+\.\d{3}(?= \$\\pm)", source))) == 1200


def test_a_wide_table_puts_its_first_key_on_a_line_of_its_own():
    scores = {f"Score {j}": "12.34 ± 5.67" for j in range(5)}
    table = pd.DataFrame({"Problem": ["A long name"] * 2, "Learner": ["x", "y"], **scores})
    source = latex.tabular(table, keys=2)
    assert source.count(r"\multicolumn{6}") == source.count("A long name") == 1
    assert source.count(r"\begin{tabular}") == 1


def compile_tables(files, folder, options=""):
    """The log of pdflatex on an article that holds every table."""
    body = "".join(f"\\input{{{path}}}\n\n" for path in files)
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}"
    (folder / "all.tex").write_text(f"{preamble}\n\\begin{{document}}\n{body}\\end{{document}}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=300)
    log = (folder / "all.log").read_text("latin-1")
    assert done.returncode == 0, log[-2000:]
    return log


@pytest.mark.system
def test_every_table_of_a_report_fits_an_article(whole_report, tmp_path):
    tables = sorted(whole_report.glob("tables/*.tex"))
    assert len(tables) > 60
    assert not [path.name for path in tables if re.search(r"\b(inf|nan)\b", path.read_text())]
    log = compile_tables(tables, tmp_path)
    assert "Overfull" not in log and "Missing character" not in log


@pytest.mark.system
@pytest.mark.parametrize("options", ["10pt", "11pt,a4paper", "12pt"])
def test_any_names_compile_and_fit(options, tmp_path):
    tables = [
        pd.DataFrame({"Problem": NAMES, "Learner": NAMES[::-1], "Error": "1.00 ± 0.10"}),
        pd.DataFrame([["x"] + ["12.34 ± 5.67"] * len(NAMES)] * 90, columns=["Learner", *NAMES]),
        pd.DataFrame({"Condition": NAMES, "Action": 1}),
    ]
    for number, table in enumerate(tables):
        source = latex.tabular(table, NAMES[6], 2 if number == 0 else 1, fixed=["Condition"])
        (tmp_path / f"t{number}.tex").write_text(source, "utf-8")
    log = compile_tables([f"t{number}" for number in range(len(tables))], tmp_path, options)
    assert "Overfull" not in log and "Missing character" not in log
    text = subprocess.run(["pdftotext", "all.pdf", "-"], cwd=tmp_path, capture_output=True).stdout
    assert "Vozrast" in text.decode() and "β" in text.decode()
