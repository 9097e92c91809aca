"""The files that users see in results/ and figures/: copies of one report in the store."""

import fcntl
import filecmp
import re
import shutil
from pathlib import Path

from epinsvm.study.config.models import READINGS
from epinsvm.study.config.settings import Config
from epinsvm.study.jobs.store import STORE, written

TABLE_NUMBERS = {"linear": 3, "rbf": 4}
# Whatever any config can produce. No other file in those folders is touched.
PRODUCT = (
    r"results/(?:(?:(?:table[134]|comparisons)(?:_test_tuned)?|leaderboard|parameters|timing)"
    r"\.(?:csv|md|tex|html)|(?:runs|curves|surfaces|sensitivity|times)\.csv"
    r"|decisions\.npz|(?:verdict|provenance)\.json|report\.html)"
    r"|figures/(?:figure1(?:_noise[0-9.e-]+(?:_[a-z]+)?)?"
    r"|differences|ranks|noise|sensitivity|roc|pr|surface|losses|boundaries)\.(?:png|pdf)"
)


def kernel_free(config: Config) -> list[str]:
    """The models that stand in a kernel's table without taking that kernel."""
    return [each.name for each in config.models if not (each.takes_kernel or each.tunes_itself)]


def distinct_kernels(config: Config) -> list[str]:
    """If no model takes a kernel, the kernels' tables are equal, and one will do."""
    fields = {kernel: {each.name for each in config.models_in(kernel)} for kernel in config.kernels}
    alike = all(field == set(kernel_free(config)) for field in fields.values())
    return config.kernels[:1] if alike else config.kernels


def score_tables(config: Config) -> dict[str, tuple[str, str]]:
    """Each table's name, with its kernel and selection."""
    return {
        f"table{number}{suffix}": (kernel, selection)
        for suffix, selection in {"": config.selection, "_test_tuned": "test"}.items()
        for kernel, number in TABLE_NUMBERS.items()
        if kernel in config.kernels
    }


def tau_figures(config: Config) -> dict[str, tuple[str, float]]:
    """Each Fig. 1's name, with its kind and level of noise."""
    if not set(READINGS) & set(config.labels):
        return {}
    figures = {"figure1": config.noises[0]}
    for kind, level in config.noises[1:]:
        suffix = f"_{kind}" if config.noise_kind[1:] else ""
        figures[f"figure1_noise{repr(level).removesuffix('.0')}{suffix}"] = kind, level
    return figures


def summary_figures(config: Config) -> list[str]:
    searches_tau = any("tau" in model.grid for model in config.models)
    return ["noise", "sensitivity", "roc", "pr", *(["surface"] if searches_tau else [])]


def show(report: Path) -> None:
    """Make the products those of this report, and remove those that it lacks."""
    wanted = {path.relative_to(report): path for path in report.glob("*/*")}
    with (STORE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # Removing comes first, so that not even a kill leaves two reports' files side by side.
        for path in [*Path("results").glob("*"), *Path("figures").glob("*")]:
            current = path in wanted and filecmp.cmp(path, wanted[path], shallow=False)
            if re.fullmatch(PRODUCT, path.as_posix()) and not current:
                path.unlink()
        for path, stored in wanted.items():
            if not path.exists():
                with written(path) as draft:
                    shutil.copyfile(stored, draft)
