"""What a job of fits needs, as generous guesses from the times on the performance page."""

import math

from epinsvm.study.fitting.records import Fit
from epinsvm.study.jobs.fits import FitJob


def threads(job: FitJob) -> int:
    """Below 20,000 rows, two jobs finish sooner than one job with two threads."""
    return min(1 + job.data.rows // 20_000, 8)


def megabytes(job: FitJob) -> int:
    rows, features = job.data.rows, job.data.features
    pairs = 400 if len(job.data.classes) > 2 else 0  # Their models fill the solver's cache.
    return math.ceil(600 + pairs + min(rows**2 / 5000, 900) + rows * features / 8000)


def minutes(job: FitJob) -> int:
    return math.ceil(10 + min(sum(seconds(fit, job.data.rows) for fit in job.fits) / 60, 1430))


def seconds(fit: Fit, rows: int) -> float:
    match, total = fit.match, 0.0
    for contestant in match.contestants:
        points = math.prod(map(len, (match.grid | contestant.grid).values()))
        if match.solver != "auto":
            total += 0.3 * points
        else:
            total += points * (
                1e-4 if contestant.estimator.endswith((".PinSVC", ".EpinSVC")) else 1e-2
            )
    growth = max(rows / 400, 1) ** (1.5 if match.kernel == "linear" else 2.5)
    return float(total * (fit.cell.folds + 1) * growth)
