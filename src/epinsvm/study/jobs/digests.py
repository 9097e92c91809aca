"""Digests of the code behind a step. Comments, docstrings and layout do not count."""

import ast
import hashlib
import json
import sys
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

_PACKAGE_PARENT = Path(__file__).resolve().parents[3]
# What an import stands for, where that is not just the distribution of the same name.
_DISTRIBUTIONS = {
    "sklearn": ("scikit-learn",),
    "arff": ("liac-arff",),
    "yaml": ("pyyaml",),
    "cvxpy": ("cvxpy", "clarabel", "piqp"),
}


class Code(NamedTuple):
    digest: str
    files: dict[str, str]  # The files that it was made from, each with the digest of its bytes.
    imports: tuple[str, ...] = ()


_NO_CODE = Code("", {})


def digest_of(*parts: Any) -> str:
    """A name for anything that JSON can hold."""
    text = json.dumps(to_jsonable_python(parts), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


@cache
def code_of(*modules: str) -> Code:
    """Covers the modules, what they import from here or the working folder, and versions."""
    seen: dict[str, Code] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen[module] = _inspect(module)
            waiting += seen[module].imports
    files = {path: digest for code in seen.values() for path, digest in code.files.items()}
    return Code(digest_of(sorted({code.digest for code in seen.values()})), files)


@cache
def version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return ""


@cache
def _inspect(module: str) -> Code:
    top, parent = module.partition(".")[0], module.rpartition(".")[0]
    if top in sys.stdlib_module_names:
        return _NO_CODE
    if top != "epinsvm" and not (Path(top).is_dir() or Path(f"{top}.py").exists()):
        return _installed(top)
    stem = (_PACKAGE_PARENT if top == "epinsvm" else Path()).joinpath(*module.split("."))
    path = next((f for f in (stem.with_suffix(".py"), stem / "__init__.py") if f.is_file()), None)
    if path is None:  # A name inside a module, or a folder that only shares a library's name.
        return _NO_CODE if top == "epinsvm" or Path(f"{top}.py").exists() else _installed(top)
    contents = {file: file.read_bytes() for file in [path, *path.parent.glob(f"{path.stem}.*.j2")]}
    source, *templates = contents.values()
    tree = ast.parse(source, path)
    imports = _imports(tree, module.split(".") + [""] * (path.name == "__init__.py"))
    # Our packages' own files only pass names on, so a new estimator changes no other's digest.
    imports += [parent] if parent and top != "epinsvm" else []
    digest = digest_of(module, _without_docstrings(tree), repr(templates))
    return Code(digest, _digests(contents), tuple(imports))


@cache
def _installed(top: str) -> Code:
    """A library counts by its version; one without, or still being edited, by its files too."""
    versions = [version(name) for name in _DISTRIBUTIONS.get(top, (top,))]
    spec, files = find_spec(top), {}
    origin = Path(spec.origin if spec and spec.origin else "")
    released = all(versions) and {"site-packages", "dist-packages"} & set(origin.parts)
    if origin.is_file() and not released:
        paths = sorted(origin.parent.rglob("*.py")) if origin.name == "__init__.py" else [origin]
        files = _digests({path: path.read_bytes() for path in paths})
    return Code(digest_of(top, versions, list(files.values())), files)


def _digests(contents: dict[Path, bytes]) -> dict[str, str]:
    return {str(path): hashlib.sha256(content).hexdigest() for path, content in contents.items()}


def _statements(node: ast.AST) -> list[ast.AST]:
    """All statements below a node. Skipping the expressions makes planning much faster."""
    parts = ("body", "orelse", "finalbody", "handlers", "cases")
    children = [child for part in parts for child in getattr(node, part, [])]
    return [node, *(each for child in children for each in _statements(child))]


def _without_docstrings(tree: ast.Module) -> str:
    documented = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
    for node in _statements(tree):
        if isinstance(node, documented) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    return ast.dump(tree)


def _imports(tree: ast.Module, place: list[str]) -> list[str]:
    names = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = place[: -node.level] if node.level else []
            origin = ".".join([*package, *filter(None, [node.module])])
            names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return [name for name in names if name]
