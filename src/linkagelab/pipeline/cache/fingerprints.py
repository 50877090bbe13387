"""What a job's result depends on besides its settings: code, data files and package versions."""

import hashlib
import importlib.metadata
import importlib.util
import json
import sys
from dataclasses import dataclass
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from linkagelab.pipeline.cache.digests import data_digests
from linkagelab.sources import PACKAGE, digest, syntax, walk_imports

COMPUTING = ("numba", "numpy", "pandas", "scikit-learn", "scipy")  # in every key
DRAWING = ("jinja2", "markdown-it-py", "matplotlib", "networkx", "seaborn")
# The other libraries that can change a result, by the name that imports them. They enter the keys
# of the jobs whose code does import them.
LIBRARIES = {
    "anyascii": ("anyascii",),
    "chardet": ("chardet",),
    "gymnasium": ("gymnasium",),
    "jinja2": ("jinja2",),
    "markdown_it": ("markdown-it-py",),
    "matplotlib": ("matplotlib",),
    "networkx": ("networkx",),
    "PIL": ("pillow",),
    "pyarrow": ("pyarrow",),
    "python_calamine": ("python-calamine",),
    "seaborn": ("seaborn",),
    **dict.fromkeys(("numba", "numpy", "pandas", "scipy", "sklearn"), ()),
}
REPORT = PACKAGE / "report"
STUDIES = PACKAGE / "studies"


@dataclass(frozen=True)
class Needs:
    modules: tuple[str, ...]
    files: tuple[str, ...] = ()  # or folders


def key_of(*values: Any) -> str:
    """A short hash of plain data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


@cache
def fingerprint(needs: Needs) -> str:
    """Changes with what code says and files hold, never with comments, times or locations."""
    return key_of(
        [_module_digest(module) for module in needs.modules],
        [_file_digests(Path(file)) for file in needs.files],
        versions(*COMPUTING),
    )


def versions(*packages: str) -> dict[str, str]:
    return {package: _version(package) for package in packages}


def package_files(folder: Path = PACKAGE) -> list[Path]:
    """Source and templates, without bytecode, editors' leftovers or the copy of the workflow."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not {"__pycache__", "project"} & set(path.relative_to(folder).parts)
        and not (path.name.startswith(".") or path.name.endswith("~"))
    )


_file_digests = cache(data_digests)
_version = cache(importlib.metadata.version)
_distributions = cache(importlib.metadata.packages_distributions)


@cache
def _module_digest(module: str) -> str:
    top = module.partition(".")[0]
    if top == PACKAGE.name:
        return _our_digest(module)
    found = PathFinder.find_spec(top, [str(Path.cwd())])
    if found is None or found.origin is None:  # a folder without __init__.py comes last
        found = importlib.util.find_spec(top) or found
    if found is None:
        return ""
    root = Path(next(iter(found.submodule_search_locations or [str(found.origin)]))).parent
    if root.name in ("site-packages", "dist-packages"):
        return key_of(_library_versions({top}))
    files, libraries = walk_imports(module, root)
    if PACKAGE.name in libraries:  # which may hand out any learner
        ours = [p for p in package_files() if p.suffix == ".py" and not p.is_relative_to(REPORT)]
        imported = {name.partition(".")[0] for path in ours for name in syntax(path).imports}
        files += ours
        libraries |= imported & LIBRARIES.keys()
    return key_of(digest(files), _library_versions(libraries - {PACKAGE.name}))


def _our_digest(module: str) -> str:
    files, libraries = walk_imports(module)
    # The report prints the docstrings of the claims' rules.
    criteria = [syntax(path).docstrings for path in files if path.is_relative_to(STUDIES)]
    if any(path.is_relative_to(REPORT) for path in files):
        files += [path for path in package_files(REPORT) if path.suffix != ".py"]
    return key_of(digest(files), criteria, _library_versions(libraries & LIBRARIES.keys()))


def _library_versions(imported: set[str]) -> dict[str, str]:
    """Asking which distribution holds a module is slow, so `LIBRARIES` answers where it can."""
    found: dict[str, str] = {}
    for name in imported - sys.stdlib_module_names:
        found |= versions(*LIBRARIES[name] if name in LIBRARIES else _distributions().get(name, ()))
    return found
