"""What a job's result depends on besides its settings: code, data files and package versions."""

import ast
import hashlib
import importlib.metadata
import importlib.util
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from linkagelab.sources import PACKAGE, digest, source_files

COMPUTING = ("numba", "numpy", "pandas", "scikit-learn", "scipy")
DRAWING = ("jinja2", "markdown-it-py", "matplotlib", "networkx", "seaborn")
REPORT = PACKAGE / "report"


@dataclass(frozen=True)
class Needs:
    modules: tuple[str, ...]
    files: tuple[str, ...] = ()


def key_of(*values: Any) -> str:
    """A short hash of plain data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


@cache
def fingerprint(needs: Needs) -> str:
    """Changes with the contents of files, never with their times or the package's location."""
    return key_of(
        [_module_digest(module) for module in needs.modules],
        [_file_digest(Path(file)) for file in needs.files],
        versions(*COMPUTING),
    )


@cache
def versions(*packages: str) -> dict[str, str]:
    return {package: importlib.metadata.version(package) for package in packages}


def package_files(folder: Path = PACKAGE) -> list[Path]:
    """Source and templates, without bytecode, editors' leftovers or the copy of the workflow."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not {"__pycache__", "project"} & set(path.relative_to(folder).parts)
        and not (path.name.startswith(".") or path.name.endswith("~"))
    )


@cache
def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _module_digest(module: str) -> str:
    top = module.partition(".")[0]
    if top == PACKAGE.name:
        files = source_files(module)
        if any(path.is_relative_to(REPORT) for path in files):
            templates = [path for path in package_files(REPORT) if path.suffix != ".py"]
            return key_of(digest(files + templates), versions(*DRAWING))
        return digest(files)
    found = PathFinder.find_spec(top, [str(Path.cwd())])
    if found is None or found.origin is None:  # a folder without __init__.py comes last
        found = importlib.util.find_spec(top) or found
    if found is None or top == "sklearn":
        return ""
    root = Path(next(iter(found.submodule_search_locations or [str(found.origin)]))).parent
    if root.name in ("site-packages", "dist-packages"):
        return key_of(versions(*importlib.metadata.packages_distributions().get(top, [])))
    return digest(_users_files(root, module))


def _users_files(root: Path, module: str) -> list[Path]:
    """A user's module, what it imports from the same folder, and the learners if it uses ours."""
    files: dict[Path, None] = {}
    pending = [module]
    for name in pending:
        parts = name.split(".")
        if parts[0] == PACKAGE.name:
            ours = (path for path in package_files() if not path.is_relative_to(REPORT))
            files.update(dict.fromkeys(ours))
            continue
        for depth in range(1, len(parts) + 1):
            stem = root.joinpath(*parts[:depth])
            for path in (stem / "__init__.py", stem.with_suffix(".py")):
                if path.is_file() and path not in files:
                    files[path] = None
                    pending += _imports(path, ".".join(path.parent.relative_to(root).parts))
    return list(files)


def _imports(path: Path, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)
