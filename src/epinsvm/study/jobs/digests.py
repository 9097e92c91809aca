"""Digests of the code and data behind a step. Snakemake alone would not notice them change."""

import ast
import hashlib
import sys
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

_PACKAGE_PARENT = Path(__file__).resolve().parents[3]
# What an import stands for, where that is not just the distribution of the same name.
_DISTRIBUTIONS = {
    "sklearn": ("scikit-learn",),
    "yaml": ("pyyaml",),
    "cvxpy": ("cvxpy", "clarabel", "piqp"),
}


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest(*modules: str) -> str:
    """Covers the modules, what they import from here or the working folder, and versions."""
    seen: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen[module], imports = _inspect(module)
            waiting += imports
    return hashlib.sha256(repr(sorted(set(seen.values()))).encode()).hexdigest()[:16]


@cache
def version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return ""


@cache
def _inspect(module: str) -> tuple[str, list[str]]:
    """A module's own digest, and the names that it imports."""
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names:
        return "", []
    if top != "epinsvm" and not (Path(top).is_dir() or Path(f"{top}.py").exists()):
        return _installed(top)
    stem = (_PACKAGE_PARENT if top == "epinsvm" else Path()).joinpath(*module.split("."))
    path = next(
        (file for file in (stem.with_suffix(".py"), stem / "__init__.py") if file.is_file()), None
    )
    if path is None:  # A name inside a module.
        return "", []
    source = path.read_bytes()
    templates = b"".join(file.read_bytes() for file in path.parent.glob(f"{path.stem}.*.j2"))
    return hashlib.sha256(module.encode() + source + templates).hexdigest(), _imports(
        source, module.split(".") + [""] * (path.name == "__init__.py")
    )


@cache
def _installed(top: str) -> tuple[str, list[str]]:
    """A library counts by its version; one without, or still being edited, by its files too."""
    versions = [version(name) for name in _DISTRIBUTIONS.get(top, (top,))]
    spec = find_spec(top)
    origin = Path(spec.origin) if spec and spec.origin else None
    if (
        origin
        and origin.is_file()
        and not (all(versions) and {"site-packages", "dist-packages"} & set(origin.parts))
    ):
        files = sorted(origin.parent.rglob("*.py")) if origin.name == "__init__.py" else [origin]
        versions += map(file_digest, files)
    return repr([top, versions]), []


def _imports(source: bytes, place: list[str]) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = ".".join(
                [*(place[: -node.level] if node.level else []), *filter(None, [node.module])]
            )
            names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return [name for name in names if name]
