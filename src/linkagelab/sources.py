"""The code behind a module: the key of every cache that depends on code."""

import ast
import hashlib
import importlib.util
import inspect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent


@dataclass(frozen=True)
class Syntax:
    """What is left of a source file without its comments and layout."""

    digest: str  # of the syntax tree, without docstrings
    docstrings: tuple[str, ...]
    imports: tuple[str, ...]  # `from .a import b` gives ".a.b", whether b is a module or not
    strings: tuple[str, ...]


def syntax(path: Path) -> Syntax:
    try:
        return _parse(path.read_bytes())
    except SyntaxError as error:
        error.filename = str(path)
        raise


def digest(files: Iterable[Path]) -> str:
    """A short hash of Python files' syntax trees and of other files' bytes, wherever they lie."""
    total = hashlib.sha256()
    for path in files:
        content = syntax(path).digest.encode() if path.suffix == ".py" else path.read_bytes()
        total.update(hashlib.sha256(content).digest())
    return total.hexdigest()[:16]


def source_files(*modules: str) -> list[Path]:
    """The files of these linkagelab modules and of all they import from linkagelab."""
    return sorted({path for module in modules for path in walk_imports(module)[0]})


def walk_imports(module: str, root: Path = PACKAGE.parent) -> tuple[list[Path], set[str]]:
    """The files in `root` that `module` reaches, and the other top-level modules they import.

    From a module of ours, the walk stays in our package. From any other, it stays out.
    """
    files: dict[Path, None] = {}
    outside = set()
    ours = module.partition(".")[0] == PACKAGE.name
    pending = [module]
    for name in pending:
        top = name.partition(".")[0]
        found = files_of(name, root) if (top == PACKAGE.name) == ours else ()
        if not found:
            outside.add(top)
        for path in found:
            if path not in files:
                files[path] = None
                pending += imports_of(path, root)
    return list(files), outside


def imports_of(path: Path, root: Path = PACKAGE.parent) -> Iterator[str]:
    for name in syntax(path).imports:
        if name.startswith("."):
            name = importlib.util.resolve_name(name, ".".join(path.parent.relative_to(root).parts))
        yield name


@cache
def files_of(name: str, root: Path = PACKAGE.parent) -> tuple[Path, ...]:
    """The packages on the way to a dotted name, and its module. Our own top one only forwards."""
    top, *rest = name.split(".")
    stems = [root.joinpath(top, *rest[:depth]) for depth in range(len(rest) + 1)]
    candidates = (
        path
        for stem in stems[top == PACKAGE.name :]
        for path in (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))
    )
    return tuple(filter(_is_file, candidates))


_is_file = cache(Path.is_file)


@cache
def _parse(source: bytes) -> Syntax:
    """One pass, breadth first. Empty fields are left out, since new Pythons add some."""
    tokens: list[Any] = []
    docstrings, imports, strings = [], [], []
    nodes: list[Any] = [ast.parse(source)]
    for node in nodes:
        kind = type(node)
        if kind is ast.Constant:
            tokens.append((node.value,))
            if type(node.value) is str:
                strings.append(node.value)
            continue
        if kind is ast.Name:
            tokens.append([node.id])
            continue
        if not isinstance(node, ast.AST):
            tokens.append((node,))
            continue
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = "." * node.level + (f"{node.module}." if node.module else "")
            imports += [base + alias.name for alias in node.names]
        tokens.append(kind.__name__)
        for field in node._fields:
            value = getattr(node, field)
            if type(value) is not list:
                value = [] if value is None else [value]
            elif field == "body":
                docstrings += [inspect.cleandoc(s.value.value) for s in value if _is_text(s)]
                value = [s for s in value if not _is_text(s) and type(s) is not ast.Pass]
            if value:
                tokens += field, len(value)
                nodes += value
    tree = hashlib.sha256(ascii(tokens).encode()).hexdigest()
    return Syntax(tree, tuple(docstrings), tuple(imports), tuple(strings))


def _is_text(statement: Any) -> bool:
    return (
        type(statement) is ast.Expr
        and type(statement.value) is ast.Constant
        and type(statement.value.value) is str
    )
