"""How the outputs spell kernels, selections, data sets and noise levels."""

import re

from epinsvm.study.data.catalogue import CATALOGUE

KERNELS = {"linear": "linear", "rbf": "Gaussian"}
SELECTIONS = {"cv": "cross-validated", "test": "test-tuned"}
_NOISES = {"class": "class-dependent"}


def dataset_label(name: str) -> str:
    return CATALOGUE[name].title if name in CATALOGUE else name


def noise_label(level: float) -> str:
    return f"{100 * level:.10g}%"


def kind_label(kind: str) -> str:
    return _NOISES.get(kind, kind)


def at_noise(kind: str, level: float) -> str:
    return f"at {noise_label(level)} {kind_label(kind)} noise" if level else "without noise"


def in_prose(metric_label: str) -> str:
    """Accuracy loses its capital inside a sentence, and F1 keeps it."""
    return re.sub(r"^[A-Z](?=[a-z])", lambda first: first[0].lower(), metric_label)


def separation(columns: list[str]) -> str:
    more = f" and {len(columns) - 3} more" if len(columns) > 3 else ""
    alone = "alone separates" if len(columns) == 1 else "each alone separate"
    return f"{', '.join(map(repr, columns[:3]))}{more} {alone} the classes"
