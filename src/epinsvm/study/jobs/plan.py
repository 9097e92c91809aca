"""What the Snakefile needs: the jobs and files that a config asks for, and their settings."""

import hashlib
import json
import math
import platform
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from epinsvm import __version__
from epinsvm.study.config.load import data_files, resolve
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.jobs.digests import code_digest, file_digest, version
from epinsvm.study.vocabulary import READINGS, TABLE_NUMBERS, main_selection

_SMALL_ROWS = 1000  # Up to here a repeat costs less than starting a job, so jobs take ten.
_UNKNOWN_ROWS = 5000
_LIBRARIES = [
    *("numpy", "scipy", "numba", "scikit-learn", "cvxpy", "clarabel", "piqp"),
    *("pandas", "statsmodels", "matplotlib", "snakemake", "ucimlrepo"),
]
# Outputs that come and go with the config.
_OPTIONAL = re.compile(
    r"results/table[34](_test_tuned)?\.(csv|md|tex|html)"
    r"|figures/(figure1(_noise[0-9.e-]+)?|surface)\.(png|pdf)"
)


class Plan:
    """Methods that take `wildcards` are the rules' functions for params, threads and resources."""

    def __init__(self, overrides: Mapping[str, Any]) -> None:
        self.config = config = resolve(overrides)
        self.datasets = {_folder_name(entry["name"]): entry for entry in config["datasets"]}
        self._estimated_rows = {key: _estimate_rows(entry) for key, entry in self.datasets.items()}
        names = {key: [entry["name"] for entry in config[key]] for key in ("datasets", "models")}
        self.settings = config | names | {"tables": list(self.score_tables.values())}
        self.download_settings = json.dumps(
            {"server": config["uci_server"], "timeout": config["uci_timeout"]}
        )

    def job(self, step: str, depends_on: Any = None, **settings: Any) -> str:
        code = code_digest("epinsvm.study.jobs.runner", f"epinsvm.study.{step}")
        return json.dumps(
            {"step": step, "code": [code, depends_on], "settings": settings}, sort_keys=True
        )

    def get_job(self, wildcards: Any) -> str:
        # The content counts, not the time: a copied or unpacked file can be older than its results.
        dataset = self.datasets[wildcards.dataset]
        digests = [file_digest(path) for path in data_files(dataset)]
        shared = {key: self.config[key] for key in ("test_size", "folds")}
        return self.job("data.get", digests, dataset=dataset, **shared)

    def prepare_job(self, wildcards: Any) -> str:
        shared = {
            key: self.config[key]
            for key in ("noise_kind", "protocol", "test_size", "folds", "seed")
        }
        name = self.datasets[wildcards.dataset]["name"]
        return self.job(
            "data.prepare",
            name=name,
            noise=float(wildcards.noise),
            repeats=_repeats(wildcards),
            **shared,
        )

    def fit_job(self, wildcards: Any) -> str:
        kernels = wildcards.kernels.split("-")
        return self.job(
            "fitting.fit",
            self._models_digest,
            dataset=self.datasets[wildcards.dataset]["name"],
            noise=float(wildcards.noise),
            repeats=_repeats(wildcards),
            kernels=kernels,
            models=sorted(self.config["models"], key=lambda model: model["name"]),
            grid={key: self.config["grid"][key] for key in ["C"] + ["gamma"] * ("rbf" in kernels)},
            search_solver=self.config["search_solver"],
            seed=self.config["seed"],
        )

    def losses_job(self, wildcards: Any) -> str:
        return self.job(
            "reporting.figures.losses", self._models_digest, models=self.config["models"]
        )

    def provenance_job(self, wildcards: Any) -> str:
        versions = {"epinsvm": __version__, "python": platform.python_version()}
        versions |= {library: version(library) for library in _LIBRARIES}
        return self.job("reporting.provenance", config=self.config, versions=versions)

    @cached_property
    def _models_digest(self) -> str:
        return code_digest(
            *(model["estimator"].rpartition(".")[0] for model in self.config["models"])
        )

    @property
    def fit_wildcards(self) -> dict[str, list[str]]:
        """A small data set gets a job for ten repeats; a large one, for each repeat and kernel."""
        jobs = []
        total, kernels = self.config["repeats"], sorted(self.config["kernels"])
        for dataset, rows in self._estimated_rows.items():
            size, groups = (10, ["-".join(kernels)]) if rows <= _SMALL_ROWS else (1, kernels)
            jobs += [
                (dataset, _level_name(noise), f"{first}-{min(first + size, total) - 1}", group)
                for noise in self.config["noise_levels"]
                for first in range(0, total, size)
                for group in groups
            ]
        return {
            key: [job[n] for job in jobs]
            for n, key in enumerate(["dataset", "noise", "repeats", "kernels"])
        }

    def fit_threads(self, wildcards: Any) -> int:
        """Below 20,000 rows, two jobs finish sooner than one job with two threads."""
        return min(1 + self._estimated_rows[wildcards.dataset] // 20_000, 8)

    def fit_megabytes(self, wildcards: Any, attempt: int) -> int:
        rows, features = self._shape(wildcards.dataset)
        return attempt * math.ceil(600 + min(rows**2 / 5000, 900) + rows * features / 8000)

    def fit_minutes(self, wildcards: Any, attempt: int) -> int:
        """A generous guess, from the times on the performance page."""
        rows, grid, kernels = (
            self._shape(wildcards.dataset)[0],
            self.config["grid"],
            wildcards.kernels,
        )
        matrices = ("linear" in kernels) + ("rbf" in kernels) * len(grid["gamma"])
        seconds = 0.0
        for model in self.config["models"]:
            points = math.prod(map(len, model["grid"].values()))
            ours = model["estimator"].startswith("epinsvm")
            on_path = model["estimator"].endswith((".PinSVC", ".EpinSVC"))
            each = (
                0.3
                if not ours or self.config["search_solver"] == "cvxpy"
                else 1e-4
                if on_path
                else 1e-2
            )
            seconds += points * each * (len(grid["C"]) * matrices if ours else 1)
        fits = len(_repeats(wildcards)) * (self.config["folds"] + 1)
        growth = max(rows / 400, 1) ** (2.5 if "rbf" in kernels else 1.5)
        return attempt * math.ceil(10 + min(seconds * fits * growth / 60, 1430))

    def _shape(self, dataset: str) -> tuple[int, int]:
        summary = Path("data/prepared", dataset, "summary.json")
        facts = json.loads(summary.read_text(encoding="utf-8")) if summary.exists() else {}
        return facts.get("rows", self._estimated_rows[dataset]), facts.get("features", 50)

    @property
    def score_tables(self) -> dict[str, tuple[str, str]]:
        """Each table's file name, with its kernel and selection."""
        selections = {"": main_selection(self.config["protocol"]), "_test_tuned": "test"}
        return {
            f"table{number}{suffix}": (kernel, selection)
            for suffix, selection in selections.items()
            for kernel, number in TABLE_NUMBERS.items()
            if kernel in self.config["kernels"]
        }

    @property
    def tau_figures(self) -> list[str]:
        if not set(READINGS) & set(self.settings["models"]):
            return []
        return [
            "figure1",
            *(f"figure1_noise{_level_name(level)}" for level in self.config["noise_levels"][1:]),
        ]

    @property
    def summary_figures(self) -> list[str]:
        searches_tau = any("tau" in model["grid"] for model in self.config["models"])
        return ["noise", "roc", "pr"] + ["surface"] * searches_tau

    @staticmethod
    def table_files(*names: str) -> list[str]:
        return [
            f"results/{name}.{suffix}" for name in names for suffix in ("csv", "md", "tex", "html")
        ]

    @staticmethod
    def figure_files(*names: str) -> list[str]:
        return [f"figures/{name}.{suffix}" for name in names for suffix in ("png", "pdf")]

    @property
    def products(self) -> list[str]:
        figures = [*self.tau_figures, "ranks", *self.summary_figures, "losses", "boundaries"]
        return self.table_files("table1", *self.score_tables) + self.figure_files(*figures)

    @property
    def report_parts(self) -> list[str]:
        return [file for file in self.products if file.endswith((".html", ".png"))]

    def finish(self) -> None:
        """Remove the tables and figures that the config no longer has, and print the headline."""
        for path in [*Path("results").glob("*"), *Path("figures").glob("*")]:
            if _OPTIONAL.fullmatch(path.as_posix()) and path.as_posix() not in self.products:
                path.unlink()
        verdict, report = Path("results/verdict.json"), Path("results/report.html")
        results = [verdict, *Path("results/fits").rglob("*.json")]
        # After a run for some other target, there may be no verdict on today's fits.
        if (
            report.exists()
            and verdict.exists()
            and all(path.stat().st_mtime <= report.stat().st_mtime for path in results)
        ):
            print("", *json.loads(verdict.read_text(encoding="utf-8"))["finding"], sep="\n")
            print(f"\nReport:  {report.resolve()}\nTables:  {report.parent.resolve()}")
            print(f"Figures: {Path('figures').resolve()}\n")


def _repeats(wildcards: Any) -> list[int]:
    first, last = map(int, wildcards.repeats.split("-"))
    return list(range(first, last + 1))


def _level_name(level: float) -> str:
    """One name for each value, and no two values with one name."""
    return repr(level).removesuffix(".0")


def _folder_name(name: str) -> str:
    """Users' names never reach a path or a command unchanged, unless they are harmless."""
    if re.fullmatch(r"[a-z0-9]+", name):
        return name
    return "_".join(
        [*re.findall(r"[a-z0-9]+", name.lower()), hashlib.sha256(name.encode()).hexdigest()[:8]]
    )


def _estimate_rows(dataset: Mapping[str, Any]) -> int:
    if dataset["name"] in CATALOGUE:
        return CATALOGUE[dataset["name"]].rows
    if "path" not in dataset:
        return _UNKNOWN_ROWS
    content = Path(dataset["path"]).read_bytes()
    return len(content) // 60 if content.startswith(b"PK") else content.count(b"\n")
