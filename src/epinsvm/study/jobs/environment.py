"""The Python that runs the jobs: this one, or under `--sdm conda` the environment's."""

import os
import sys
from pathlib import Path

from epinsvm.study.bundle import ROOT
from epinsvm.study.jobs.digests import digest_of
from epinsvm.study.jobs.store import file_digest

CONDA_FILE = ROOT / "workflow" / "envs" / "study.yaml"


def choose_python(conda: bool) -> str:
    """Set the jobs' variables. Returns a name for their libraries, if those are not ours."""
    os.environ["EPINSVM_PYTHON"] = "python" if conda else sys.executable
    # glibc would return each kernel matrix's pages to the system, and fault them in for the next.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 << 20))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(64 << 20))
    # Under conda, Snakemake withholds PYTHONPATH itself.
    os.environ["EPINSVM_PATH"] = os.environ.get("PYTHONPATH", "")
    if not conda:
        return ""
    # The environment holds only the dependencies. A link lends it this package and nothing else.
    package = Path(__file__).resolve().parents[2]
    lent = Path(".snakemake", f"epinsvm-{digest_of(package)}").resolve()
    if not (lent / "epinsvm").exists():
        lent.mkdir(parents=True, exist_ok=True)
        (lent / "epinsvm").symlink_to(package)
    os.environ["EPINSVM_PATH"] = str(lent)
    return file_digest(CONDA_FILE)
