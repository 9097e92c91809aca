"""How the outputs spell kernels, selections, data sets and noise levels."""

from epinsvm.study.data.catalogue import CATALOGUE

KERNELS = {"linear": "linear", "rbf": "Gaussian"}
SELECTIONS = {"cv": "cross-validated", "test": "test-tuned"}


def dataset_label(name: str) -> str:
    return CATALOGUE[name].title if name in CATALOGUE else name


def noise_label(level: float) -> str:
    return f"{100 * level:.10g}%"


def separation(columns: list[str]) -> str:
    more = f" and {len(columns) - 3} more" if len(columns) > 3 else ""
    alone = "alone separates" if len(columns) == 1 else "each alone separate"
    return f"{', '.join(columns[:3])}{more} {alone} the classes"
