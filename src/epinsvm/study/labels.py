"""How the outputs spell kernels, selections, data sets, noise levels, numbers and lists."""

import re
from collections.abc import Iterable

from epinsvm.study.data.catalogue import CATALOGUE

KERNELS = {"linear": "linear", "rbf": "Gaussian"}
SELECTIONS = {"cv": "cross-validated", "test": "test-tuned"}
PARAMETERS = {
    "tau": "τ",
    "gamma": "γ",
    "delta": "δ",
    "epsilon": "ε",
    "eta": "η",
    "sigma": "σ",
    "lam": "λ",
    "nu": "ν",
}
ONE_CLASS, OWN_KERNEL = "†", "‡"
OWN_KERNEL_NOTE = f"{OWN_KERNEL} Does not take the kernel named here: it has its own, or none."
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


def parameter_label(name: str) -> str:
    return PARAMETERS.get(name, name)


def parameter_value(value: object) -> str:
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    return text.replace("-", "−") if isinstance(value, int | float) else text


def points(fraction: float) -> str:
    """A difference of scores, in percentage points and with its sign."""
    return f"{round(100 * fraction, 2) + 0.0:+.2f}".replace("-", "−")


def span(interval: tuple[float, float]) -> str:
    return " to ".join(map(points, interval))


def p_value(p: float | None) -> str:
    if p is None:
        return "–"
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def series(items: Iterable[str], most: int | None = None) -> str:
    """A list in prose. One of more than `most` items is cut short."""
    names = list(items)
    if most and len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
