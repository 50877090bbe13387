"""A page that is written once and comes out both as Markdown and as self-contained HTML."""

import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

import pandas as pd
from jinja2 import Environment, PackageLoader
from markdown_it import MarkdownIt
from markupsafe import Markup
from matplotlib.figure import Figure

from linkagelab import drawing
from linkagelab.report import latex, style, text

_TEMPLATES = Environment(
    loader=PackageLoader("linkagelab.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_PARSER = MarkdownIt("commonmark", {"html": False})
MARKDOWN_LINES, HTML_LINES = 12, 2000


@dataclass(frozen=True)
class ResultTable:
    """`data` is for programs and `shown` for readers. Of the columns shown, the first `keys` name
    a row, and those in `fixed` get a fixed-width font.
    """

    name: str
    data: pd.DataFrame
    shown: pd.DataFrame
    caption: str
    keys: int = 1
    fixed: tuple[str, ...] = ()


class _Passage(NamedTuple):
    markdown: str | None
    html: Markup
    heading: tuple[int, str] | None = None  # its level and title


class Document:
    """Every method takes plain text and escapes it, but for the `prose` of `paragraph`.

    With `export`, `files` collects each figure as PNG and PDF, by its path beside the page.
    """

    def __init__(self, title: str = "", export: bool = False) -> None:
        self.title = title
        self.export = export
        self.files: dict[str, bytes] = {}
        self._passages: list[_Passage] = []
        self._parts: Any = _TEMPLATES.get_template("parts.html").module

    def __bool__(self) -> bool:
        return bool(self._passages)

    def include(self, *others: "Document") -> None:
        """Append what the others hold, without their titles."""
        for other in others:
            self._passages += other._passages
            self.files |= other.files

    def heading(self, title: str, level: int = 2) -> None:
        """Levels 2 and 3 appear in the page's table of contents."""
        source = f"{'#' * level} {text.markdown(title)}"
        self._passages.append(_Passage(source, Markup(), (level, title)))

    def paragraph(self, prose: str, *values: Any, **named: Any) -> None:
        """Markdown of our own, whose {} fields are filled with the values as plain text.

        A link to NAME.md leads to that page's HTML from the HTML.
        """
        places, fields = list(map(_escaped, values)), {k: _escaped(v) for k, v in named.items()}
        linked = re.sub(r"\]\(([\w-]+)\.md\)", lambda link: f"]({html_name(link[1])})", prose)
        html = _PARSER.render(linked.format(*places, **fields))
        self._add(prose.format(*places, **fields), Markup(html))

    def bullets(self, items: Iterable[str]) -> None:
        if items := list(items):
            self.paragraph("\n".join(["- {}"] * len(items)), *items)

    def code(self, listing: str, whole: bool = False) -> None:
        """Unless `whole`, a long listing is cut short: sooner in Markdown, which cannot scroll."""
        brief, full = (
            listing.rstrip() if whole else _first_lines(listing, limit)
            for limit in (MARKDOWN_LINES, HTML_LINES)
        )
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", brief))])
        html = self._parts.code(full)
        self._add(f"{fence}text\n{brief}\n{fence}", html)

    def table(
        self, table: pd.DataFrame, caption: str = "", fixed: Collection[str] = (), saved: str = ""
    ) -> None:
        """The columns named in `fixed` get a fixed-width font. The index is not shown.

        `saved` is the stem of the table's files, if it has any.
        """
        header, rows = [str(name) for name in table.columns], text.cells(table)
        right = text.right_aligned(table, fixed)
        lines = [
            map(text.markdown, header),
            ("--:" if flag else "---" for flag in right),
            *(map(text.markdown, row) for row in rows),
        ]
        source = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        files = {"CSV": f"tables/{quote(saved)}.csv", "LaTeX": f"tables/{quote(saved)}.tex"}
        links = files if saved else {}
        html = self._parts.table(header, rows, right, list(fixed), caption, links)
        self._add(f"{_caption(caption, links)}\n\n{source}".lstrip(), html)

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """`name` is the file's stem under figures/: unique, and never a user's raw text."""
        image = style.png(figure)
        if self.export:
            self.files[f"figures/{name}.png"] = image
            self.files[f"figures/{name}.pdf"] = style.pdf(figure)
        summary = re.split(r"(?<=[a-z)])\. ", caption)[0]
        source = f"![{text.markdown(summary)}](figures/{quote(name)}.png)"
        share = round(100 * figure.get_figwidth() / drawing.WIDTH)
        links = {"PDF": f"figures/{quote(name)}.pdf"} if self.export else {}
        html = self._parts.figure(b64encode(image).decode(), summary, caption, share, links)
        self._add(f"{source}\n\n{_caption(caption, links)}", html)

    @contextmanager
    def folded(self, summary: str, opened: bool = False) -> Iterator[None]:
        """What is added within this block can be folded away, and is unless `opened`."""
        tags = Markup("<details{}><summary>{}</summary>")
        opening = tags.format(" open" if opened else "", text.one_line(summary))
        self._add(opening, opening)
        yield
        self._add("</details>", Markup("</details>"))

    @contextmanager
    def html_only(self) -> Iterator[None]:
        """For what varies between reruns, such as seconds, as the Markdown must not."""
        start = len(self._passages)
        yield
        self._passages[start:] = [p._replace(markdown=None) for p in self._passages[start:]]

    def save(self, table: ResultTable) -> None:
        """Add a table to `files`, as CSV and LaTeX."""
        source = latex.tabular(table.shown, table.caption, table.keys, table.fixed)
        self.files[f"tables/{table.name}.csv"] = text.csv(table.data).encode()
        self.files[f"tables/{table.name}.tex"] = source.encode()

    def show(self, table: ResultTable) -> None:
        """Save a table, and put it on the page."""
        self.save(table)
        self.table(table.shown, table.caption, table.fixed, table.name)

    def markdown(self) -> str:
        sources = [passage.markdown for passage in self._passages if passage.markdown]
        return "\n\n".join([f"# {text.markdown(self.title)}", *sources]) + "\n"

    def html(self) -> str:
        parts: list[Markup] = []
        headings: list[tuple[int, str, str]] = []
        for _, html, heading in self._passages:
            if heading:
                headings.append((heading[0], f"section-{len(headings) + 1}", heading[1]))
            parts.append(self._parts.heading(*headings[-1]) if heading else html)
        contents = [heading for heading in headings if heading[0] <= 3]
        page = _TEMPLATES.get_template("page.html")
        return page.render(title=self.title, contents=contents, parts=parts)

    def _add(self, markdown: str, html: Markup) -> None:
        self._passages.append(_Passage(markdown, html))


def html_name(page: str) -> str:
    """The file of HTML that stands beside `page`.md."""
    return "index.html" if page == "README" else f"{page}.html"


def _caption(words: str, links: dict[str, str]) -> str:
    files = ", ".join(f"[{form}]({path})" for form, path in links.items())
    return text.markdown(words) + (f" ({files})" if links else "")


def _escaped(value: Any) -> Any:
    """Numbers stay numbers, so that a field can give their format."""
    return value if pd.api.types.is_number(value) else text.markdown(value)


def _first_lines(listing: str, limit: int) -> str:
    lines = listing.rstrip().splitlines()
    if len(lines) > limit + 1:
        lines[limit:] = [f"... and {len(lines) - limit:,} more lines"]
    return "\n".join(lines)
