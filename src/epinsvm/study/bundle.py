"""Where the Snakefile, its rules, the default config and the bundled data are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
ROOT = (
    _PACKAGE / "_bundle" if (_PACKAGE / "_bundle" / "Snakefile").exists() else _PACKAGE.parents[1]
)
PRESETS = ROOT / "workflow" / "presets"
DATA = ROOT / "data" / "bundled"
