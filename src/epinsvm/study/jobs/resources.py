"""What a job of fits needs, as generous guesses from the times on the performance page."""

import math

from epinsvm.study.data.summary import Summary
from epinsvm.study.fitting.records import Fit
from epinsvm.study.jobs.fits import FitJob


def threads(job: FitJob) -> int:
    """Below 20,000 rows, two jobs finish sooner than one job with two threads."""
    return min(1 + max(data.rows for data in job.data.values()) // 20_000, 8)


def megabytes(job: FitJob) -> int:
    return max(map(_megabytes, job.data.values()))


def _megabytes(data: Summary) -> int:
    pairs = 400 if len(data.classes) > 2 else 0  # Their models fill the solver's cache.
    return math.ceil(600 + pairs + min(data.rows**2 / 5000, 900) + data.rows * data.features / 8000)


def minutes(job: FitJob) -> int:
    return math.ceil(10 + min(sum(costs(job).values()) / 60, 1430))


def costs(job: FitJob) -> dict[str, float]:
    """The seconds of each fit, by its key."""
    return {fit.key: seconds(fit, job.data[fit.cell.dataset].rows) for fit in job.fits}


def seconds(fit: Fit, rows: int) -> float:
    match, total = fit.match, 0.0
    for contestant in match.contestants:
        points = math.prod(map(len, (match.grid | contestant.grid).values()))
        if contestant.tunes_itself:
            total += 2
        elif match.solver != "auto":
            total += 0.3 * points
        else:
            total += points * (
                1e-4 if contestant.estimator.endswith((".PinSVC", ".EpinSVC")) else 1e-2
            )
    growth = max(rows / 400, 1) ** (1.5 if match.kernel == "linear" else 2.5)
    return float(total * (fit.cell.folds + 1) * growth)
