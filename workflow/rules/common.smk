import json
import sys
import time
from pathlib import Path

from pydantic_core import to_jsonable_python
from snakemake.settings.types import DeploymentMethod

from epinsvm.study.config.load import resolve
from epinsvm.study.errors import StudyError
from epinsvm.study.jobs import archive, ending, products, resources as needs, reuse
from epinsvm.study.jobs.console import console
from epinsvm.study.jobs.digests import code_of
from epinsvm.study.jobs.environment import CONDA_FILE, choose_python
from epinsvm.study.jobs.plan import CHECKS, DATA, JOBS, REPORTS, Plan
from epinsvm.study.jobs.store import LOGS

STARTED = time.time()
try:
    settings = resolve(config)
    if settings.reuse:  # Now, since Snakemake would swallow the message after a checkpoint.
        archive.read_index()
except StudyError as error:
    sys.exit(f"epinsvm: {error}")
uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
plan = Plan(settings, choose_python(uses_conda))

ENVIRONMENT = str(CONDA_FILE)
REPORT = f"{REPORTS}/{{key}}"
# `tee` shows a failure's cause in Snakemake's own output too.
RUN = (
    '{{ PYTHONPATH="$EPINSVM_PATH" "$EPINSVM_PYTHON" -m epinsvm.study.jobs.runner '
    "<<< {params.call:q} || {{ status=$?; "
    '[ $status = 1 ] || echo "epinsvm: a job was killed (status $status), '
    'perhaps for lack of memory. Run the study again."; exit $status; }}; }} 2>&1 | tee {log:q}'
)


wildcard_constraints:
    key=r"[a-z0-9_-]+",


def call(module, watch=None, **arguments):
    """A rule's parameter: the module whose `run` gets the named inputs, outputs and arguments.

    An argument can be a function of the job's key. So can `watch`, which gives more files than
    the module's code that must not change while the job runs.
    """

    def named(files):
        return {
            name: str(each) if isinstance(each, str) else [*map(str, each)]
            for name, each in files.items()
        }

    def as_json(wildcards, input, output):
        given = {k: v(wildcards.key) if callable(v) else v for k, v in arguments.items()}
        return json.dumps(
            {
                "module": module,
                "arguments": named(input) | to_jsonable_python(given),
                "outputs": named(output),
                "watched": code_of(module).files | (watch(wildcards.key) if watch else {}),
            }
        )

    return as_json


def drop_idle_rate_limit(scheduler):
    """Under a limit, each finished job leaves a timer that wakes the scheduler every second.

    In a long run that takes a tenth of a core, and no run nears the default of 100 jobs a second.
    """
    limit = getattr(scheduler, "job_rate_limiter", None)
    if limit and limit.max_jobs >= 100 * limit.timespan:
        scheduler.job_rate_limiter = None


def planned():
    """The plan, once the data are there. A fit's name depends on the values that it is given."""
    for key in plan.downloads:
        checkpoints.download.get(key=key)
    checkpoints.check.get(key=plan.check)
    return plan


def summaries(wildcards):
    return expand(rules.get.output.summary, key=plan.readings)


def checked_data(wildcards):
    return str(planned().checked)


def fit_data(wildcards):
    """The job's name covers the data's content, so their time does not matter."""
    return ancient(expand(rules.get.output.arrays, key=plan.readings_of(wildcards.key)))


def fit_results(wildcards):
    jobs = planned().jobs
    costs = {key: cost for job in jobs.values() for key, cost in needs.costs(job).items()}
    console.expect(costs, reuse.notice(settings, plan.reused) if settings.reuse else "")
    return expand(rules.fit.output.results, key=jobs)


def fit_need(guess):
    """A further attempt asks for more."""
    return lambda wildcards, attempt: attempt * guess(plan.jobs[wildcards.key])


def table_files(*names):
    return expand(
        f"{REPORTS}/{{{{key}}}}/results/{{name}}.{{kind}}",
        name=names,
        kind=["csv", "md", "tex", "html"],
    )


def figure_files(*names):
    """The PNG files are marked for `snakemake --report`."""
    stems = [f"{REPORT}/figures/{name}" for name in names]
    return [
        file
        for stem in stems
        for file in (report(f"{stem}.png", category="Figures"), f"{stem}.pdf")
    ]


def ending_in(suffix, *outputs):
    return [file for output in outputs for file in output if file.endswith(suffix)]


def of_this_config(*outputs):
    """Some rules' outputs, in the report that the config asks for."""
    files = [str(file) for output in outputs for file in output]
    return lambda wildcards: expand(files, key=planned().report)


def stored_product(wildcards):
    """With a file that is newer than any product, so that a product is always copied afresh."""
    clock = Path(".snakemake/epinsvm-clock")
    clock.write_text(str(STARTED))
    return {"stored": str(REPORTS / planned().report / wildcards.product), "clock": str(clock)}
