"""The names, in the store, of everything that a config asks for."""

import re
from functools import cached_property
from pathlib import Path

from epinsvm import __version__
from epinsvm.study.bundle import ROOT
from epinsvm.study.config.settings import Config
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.data.source import Source
from epinsvm.study.data.summary import Summaries, Summary
from epinsvm.study.jobs import archive
from epinsvm.study.jobs.digests import Code, code_of, digest_of, version
from epinsvm.study.jobs.fits import FitJob, match_code, matches, named_fits
from epinsvm.study.jobs.reuse import Wanted, own_code, reusable
from epinsvm.study.jobs.sizes import in_jobs
from epinsvm.study.jobs.store import STORE, file_digest, fit_path
from epinsvm.study.reporting.provenance import LIBRARIES

DATA, CHECKS, JOBS, REPORTS = (STORE / name for name in ("data", "checks", "jobs", "reports"))


class Plan:
    """Names come in stages: `readings` needs the downloads, and `jobs` the checked data sets.

    `environment` stands for the libraries of the jobs, where they are not this process's own.
    """

    def __init__(self, config: Config, environment: str = "") -> None:
        self.config, self.environment = config, environment
        self.downloads = {s.files[0].stem: s for s in config.datasets if s.source == "uci"}

    @cached_property
    def data_files(self) -> dict[str, str]:
        """Their content counts, not their time: a copied file can be older than its results."""
        paths = {path for source in self.config.datasets for path in source.files}
        return {str(path): file_digest(path) for path in paths}

    def files_of(self, source: Source) -> dict[str, str]:
        return {str(path): self.data_files[str(path)] for path in source.files}

    @cached_property
    def readings(self) -> dict[str, Source]:
        code = code_of("epinsvm.study.data.get").digest, self.environment
        return {
            _named(
                each.name, each, CATALOGUE.get(each.name), [*self.files_of(each).values()], code
            ): each
            for each in self.config.datasets
        }

    @cached_property
    def check(self) -> str:
        code = code_of("epinsvm.study.data.check").digest
        return digest_of(list(self.readings), self.config.test_size, self.config.folds, code)

    @property
    def checked(self) -> Path:
        return CHECKS / f"{self.check}.json"

    @cached_property
    def datasets(self) -> list[Summary]:
        return Summaries.read(self.checked).datasets

    @cached_property
    def reused(self) -> list[Wanted]:
        return reusable(self.config, self.datasets)

    @cached_property
    def archive_files(self) -> dict[str, str]:
        return {str(archive.CONTEST): file_digest(archive.CONTEST)} if self.reused else {}

    @cached_property
    def jobs(self) -> dict[str, FitJob]:
        places = [each.place for each in self.reused]
        fits = list(named_fits(self.config, self.datasets, self.environment, places))
        return {
            _named(job.fits[0].cell.dataset, [fit.key for fit in job.fits]): job
            for job in in_jobs(fits, {data.name: data for data in self.datasets})
        }

    def readings_of(self, job: str) -> list[str]:
        keys = {source.name: key for key, source in self.readings.items()}
        return [keys[name] for name in self.jobs[job].data]

    @cached_property
    def fit_code(self) -> Code:
        return match_code(*matches(self.config))

    @cached_property
    def report(self) -> str:
        """One name covers all that follows the fits, so that none of it can be of another run."""
        study = Path(__file__).parents[1]
        modules = [
            ".".join(path.relative_to(study.parents[1]).with_suffix("").parts)
            for folder in ("analysis", "reporting")
            for path in sorted((study / folder).rglob("[!_]*.py"))
        ]
        rules = [file_digest(path) for path in sorted(ROOT.glob("workflow/rules/*.smk"))]
        code = code_of(*modules).digest, rules, __version__, [version(each) for each in LIBRARIES]
        borrowed = [*self.archive_files.values(), own_code()] if self.reused else []
        return digest_of(self.config, self.check, list(self.jobs), borrowed, code)

    @property
    def entries(self) -> list[Path]:
        """All that the config uses of the store."""
        return [
            *(DATA / key for key in self.readings),
            self.checked,
            *(JOBS / f"{key}.json" for key in self.jobs),
            *(fit_path(fit.key) for job in self.jobs.values() for fit in job.fits),
            REPORTS / self.report,
        ]


def _named(name: str, *parts: object) -> str:
    """A digest that people can place. Users' names never reach a path or a command unchanged."""
    return "-".join([*re.findall(r"[a-z0-9]+", name.lower()), digest_of(*parts)])
