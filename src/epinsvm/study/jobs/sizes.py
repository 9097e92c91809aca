"""Dividing the fits into jobs, each of which starts an interpreter and loads the solvers."""

from collections.abc import Iterator, Mapping

from epinsvm.study.data.summary import Summary
from epinsvm.study.fitting.records import Fit
from epinsvm.study.jobs.fits import FitJob
from epinsvm.study.jobs.resources import seconds

_SHARE = 1 / 6
# By the generous guess of `seconds`: about ten seconds and two minutes in fact.
_SHORTEST, _LONGEST = 120, 1500
_FEWEST_FITS = 40


def in_jobs(fits: list[Fit], datasets: Mapping[str, Summary]) -> Iterator[FitJob]:
    """Each job takes a share of what is left: so there are few, and the last ones are short.

    That holds for the number of fits too, since the time of a user's model is a wild guess.
    """
    costs = [seconds(fit, datasets[fit.cell.dataset]) for fit in fits]
    start, left = 0, sum(costs)
    while start < len(fits):
        budget = min(max(_SHARE * left, _SHORTEST), _LONGEST)
        last = min(start + max(_SHARE * (len(fits) - start), _FEWEST_FITS), len(fits))
        end, spent = start + 1, costs[start]
        while end < last and spent + costs[end] <= budget:
            end, spent = end + 1, spent + costs[end]
        own = fits[start:end]
        yield FitJob({fit.cell.dataset: datasets[fit.cell.dataset] for fit in own}, own)
        start, left = end, left - spent
