"""The source files behind a module: the key of every cache that depends on code."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


def source_files(*modules: str) -> list[Path]:
    """The files of these linkagelab modules and of all they import from linkagelab."""
    found: set[Path] = set()
    pending = [path for module in modules if (path := _file_of(module))]
    while pending:
        path = pending.pop()
        if path not in found:
            found.add(path)
            pending += imported_files(path)
    return sorted(found)


def digest(files: Iterable[Path]) -> str:
    """A short hash of the files' contents, whatever their times and location."""
    total = hashlib.sha256()
    for path in files:
        total.update(hashlib.sha256(path.read_bytes()).digest())
    return total.hexdigest()[:16]


def _file_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    if package != PACKAGE.name or not parts:
        return None
    stem = PACKAGE.joinpath(*parts)
    return next((p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.is_file()), None)


@cache
def imported_files(path: Path) -> list[Path]:
    names = []
    statements = list(ast.parse(path.read_bytes()).body)
    for node in statements:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            statements += getattr(node, block, ())
    return [found for name in names if (found := _file_of(name))]
