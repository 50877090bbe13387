"""A page that is written once and comes out both as Markdown and as self-contained HTML."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import pandas as pd
from jinja2 import Environment, PackageLoader
from markdown_it import MarkdownIt
from markupsafe import Markup
from matplotlib.figure import Figure

from linkagelab.report import style, text

_TEMPLATES = Environment(
    loader=PackageLoader("linkagelab.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_PARSER = MarkdownIt("commonmark", {"html": False})
MARKDOWN_LINES, HTML_LINES = 12, 2000


class Document:
    """Every method takes plain text and escapes it, but for the `prose` of `paragraph`.

    With `export`, `files` collects each figure as PNG and PDF, by its path beside the page.
    """

    def __init__(self, title: str, export: bool = False) -> None:
        self.title = title
        self.export = export
        self.files: dict[str, bytes] = {}
        self._markdown = [f"# {text.markdown(title)}"]
        self._html: list[Markup] = []
        self._contents: list[tuple[int, str, str]] = []
        self._parts: Any = _TEMPLATES.get_template("parts.html").module

    def heading(self, title: str, level: int = 2) -> None:
        """Levels 2 and 3 appear in the page's table of contents."""
        anchor = f"section-{len(self._contents) + 1}"
        self._contents.append((level, anchor, title))
        self._add(
            f"{'#' * level} {text.markdown(title)}", self._parts.heading(level, anchor, title)
        )

    def paragraph(self, prose: str, *values: Any, **named: Any) -> None:
        """Markdown of our own, whose {} fields are filled with the values as plain text."""
        source = prose.format(
            *map(_escaped, values), **{key: _escaped(value) for key, value in named.items()}
        )
        self._add(source, Markup(_PARSER.render(source)))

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

    def table(self, table: pd.DataFrame, caption: str = "", fixed: Iterable[str] = ()) -> None:
        """The columns named in `fixed` get a fixed-width font. The index is not shown."""
        header, rows = [str(name) for name in table.columns], text.cells(table)
        right = text.right_aligned(table)
        lines = [
            map(text.markdown, header),
            ("--:" if flag else "---" for flag in right),
            *(map(text.markdown, row) for row in rows),
        ]
        source = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        html = self._parts.table(header, rows, right, list(fixed), caption)
        self._add(f"{text.markdown(caption)}\n\n{source}".lstrip(), html)

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """`name` is the file's stem under figures/: unique, and never a user's raw text."""
        image = style.png(figure)
        if self.export:
            self.files[f"figures/{name}.png"] = image
            self.files[f"figures/{name}.pdf"] = style.pdf(figure)
        summary = re.split(r"(?<=[a-z)])\. ", caption)[0]
        source = f"![{text.markdown(summary)}](figures/{quote(name)}.png)"
        share = round(100 * figure.get_figwidth() / style.WIDTH)
        html = self._parts.figure(b64encode(image).decode(), summary, caption, share)
        self._add(f"{source}\n\n{text.markdown(caption)}", html)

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
        length = len(self._markdown)
        yield
        del self._markdown[length:]

    def save_table(self, name: str, table: pd.DataFrame) -> None:
        """Add a table to `files`, as CSV and LaTeX."""
        self.files[f"tables/{name}.csv"] = text.csv(table).encode()
        self.files[f"tables/{name}.tex"] = text.tabular(table).encode()

    def markdown(self) -> str:
        return "\n\n".join(self._markdown) + "\n"

    def html(self) -> str:
        contents = [entry for entry in self._contents if entry[0] <= 3]
        page = _TEMPLATES.get_template("page.html")
        return page.render(title=self.title, contents=contents, parts=self._html)

    def _add(self, markdown: str, html: Markup) -> None:
        self._markdown.append(markdown)
        self._html.append(html)


def _escaped(value: Any) -> Any:
    """Numbers stay numbers, so that a field can give their format."""
    return value if pd.api.types.is_number(value) else text.markdown(value)


def _first_lines(listing: str, limit: int) -> str:
    lines = listing.rstrip().splitlines()
    if len(lines) > limit + 1:
        lines[limit:] = [f"... and {len(lines) - limit:,} more lines"]
    return "\n".join(lines)
