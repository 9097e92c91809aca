"""Running the real command line."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SMOKE = ROOT / "workflow" / "presets" / "smoke.yaml"
EPINSVM = Path(sys.executable).with_name("epinsvm")
TINY = {
    "datasets": ["haberman"],
    "noise_levels": [0],
    "kernels": ["linear"],
    "models": ["svm", "epin"],
    "repeats": 2,
    "folds": 3,
    "grid": {"C": [1, 8], "tau": [0]},
}


def call(*command, folder, fails=False, **environment):
    """What the command printed."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=600,
    )
    assert bool(done.returncode) == fails, done.stdout
    return done.stdout


def snakemake(*arguments, folder=ROOT, **options):
    return call(sys.executable, "-m", "snakemake", *arguments, folder=folder, **options)


def write_config(folder, config):
    (folder / "config.yaml").write_text(json.dumps(config), encoding="utf-8")


def run(folder, *arguments, **options):
    return call(EPINSVM, "run", *arguments, folder=folder, **options)


def fits(folder):
    """The stored fits. One that was made again counts as another."""
    return {(path.name, path.stat().st_mtime_ns) for path in folder.glob("results/store/fits/*")}


def products(folder):
    paths = [*folder.glob("results/*.*"), *folder.glob("figures/*")]
    return {path.name: path.read_bytes() for path in paths if path.stem not in ("times", "timing")}


def tables(folder):
    return {path.name: path.read_bytes() for path in (folder / "results").glob("table[34]*")}


def code_blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
