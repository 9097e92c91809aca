import sys

from epinsvm.bundle import ROOT
from epinsvm.study.errors import StudyError
from epinsvm.study.plan import Plan

try:
    plan = Plan(config)
except StudyError as error:
    sys.exit(f"epinsvm: {error}")

PYTHON = sys.executable
ENVIRONMENT = str(ROOT / "environment.yml")
DOWNLOAD = plan.download_settings
# Every rule runs one module of epinsvm.study. `tee` shows a failure's cause on the console too.
STEP = "{PYTHON:q} -m epinsvm.study.step {params.job:q} --input {input:q} --output {output:q}"
LOGGED = " 2>&1 | tee {log:q}"


wildcard_constraints:
    dataset=r"[a-z0-9_-]+",
    noise=r"[0-9.e-]+",
    repeats=r"\d+-\d+",
    kernels=r"[a-z-]+",


def job(step, **settings):
    """A rule's one parameter: its settings and a digest of its code, as key-sorted JSON."""
    return lambda wildcards: plan.job(step, **settings)


def from_config(step, *keys):
    return job(step, **{key: plan.settings[key] for key in keys})


def in_report(figures):
    """The files of some figures, marked for `snakemake --report`."""
    files = plan.figure_files(*figures)
    return [report(file, category="Figures") if file.endswith("png") else file for file in files]


rule records:
    """Without its records in .snakemake, Snakemake cannot tell what is stale, so all is redone."""
    output:
        touch(".snakemake/epinsvm-records"),
    localrule: True
