import os
import sys

from epinsvm.study.bundle import ROOT
from epinsvm.study.errors import StudyError
from epinsvm.study.jobs.plan import Plan

try:
    plan = Plan(config)
except StudyError as error:
    sys.exit(f"epinsvm: {error}")

# These change no result. As params, they would rerun every job when they change.
os.environ.update(EPINSVM_PYTHON=sys.executable, EPINSVM_DOWNLOAD=plan.download_settings)

ENVIRONMENT = str(ROOT / "environment.yml")
# Every rule runs one module of epinsvm.study. `tee` shows a failure's cause on the console too.
STEP = (
    '"$EPINSVM_PYTHON" -m epinsvm.study.jobs.runner {params.job:q}'
    " --input {input:q} --output {output:q} 2>&1 | tee {log:q}"
)


def job(step, **settings):
    """A rule's one parameter: its settings and a digest of its code, as key-sorted JSON."""
    return lambda wildcards: plan.job(step, **settings)


def from_config(step, *keys):
    return job(step, **{key: plan.settings[key] for key in keys})


def in_report(figures):
    """The files of some figures, marked for `snakemake --report`."""
    files = plan.figure_files(*figures)
    return [report(file, category="Figures") if file.endswith("png") else file for file in files]
