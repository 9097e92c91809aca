"""What a job of fits needs, as generous guesses from the times on the performance page."""

import math

from epinsvm.study.data.summary import Summary
from epinsvm.study.fitting.records import Contestant, Fit, Match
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
    return {fit.key: seconds(fit, job.data[fit.cell.dataset]) for fit in job.fits}


def seconds(fit: Fit, data: Summary) -> float:
    match = fit.match
    one_fold = sum(_on_400_rows(contestant, match) for contestant in match.contestants)
    growth = max(data.rows / 400, 1) ** (1.5 if match.kernel == "linear" else 2.5)
    # Many classes make many small problems, whose number counts for more than their rows.
    return float(one_fold * (fit.cell.folds + 1) * max(growth, 2 * len(data.classes) - 3))


def _on_400_rows(contestant: Contestant, match: Match) -> float:
    points = math.prod(map(len, (match.grid | contestant.grid).values()))
    if contestant.tunes_itself:
        return 0.5
    if match.solver != "auto":
        return 0.3 * points
    return points * (1e-4 if contestant.estimator.endswith((".PinSVC", ".EpinSVC")) else 4e-3)
