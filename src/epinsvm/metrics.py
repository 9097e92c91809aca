"""Each metric once, with its label. All of them score many models in one call."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from epinsvm.arrays import Floats, Indices


class Confusion(NamedTuple):
    """Counts of each class against the rest, along the last axis."""

    tp: NDArray[Any]
    fp: NDArray[Any]
    fn: NDArray[Any]
    tn: NDArray[Any]

    @classmethod
    def of(cls, truth: Indices, predicted: Indices, n_classes: int) -> Confusion:
        """From class numbers. `predicted` is one model's, or has a row for each model."""
        shape = (*predicted.shape[:-1], n_classes, 2)
        cells = np.atleast_2d(2 * predicted + (predicted == truth))
        cells = cells + 2 * n_classes * np.arange(len(cells))[:, None]
        counts = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
        fp, tp = counts[..., 0], counts[..., 1]
        fn = np.bincount(truth, minlength=n_classes) - tp
        return cls(tp, fp, fn, len(truth) - tp - fp - fn)


class Metric(NamedTuple):
    """`of_counts` takes a `Confusion`; `of_values` takes labels ±1 and decision values.

    With more than two classes, a metric of one class is averaged over the classes, each against
    the rest. A `two_classes` metric has no such average, and is NaN.
    """

    label: str
    of_counts: Callable[[Confusion], Floats] | None = None
    of_values: Callable[[Floats, Floats], Floats] | None = None
    percent: bool = True
    best: Literal["max", "min"] | None = "max"
    two_classes: bool = False

    def score(self, truth: Indices, predicted: Indices, values: Floats, n_classes: int) -> Floats:
        if self.two_classes and n_classes > 2:
            return np.full(predicted.shape[:-1], np.nan)
        if self.of_counts:
            return self.of_counts(Confusion.of(truth, predicted, n_classes))
        assert self.of_values
        if values.ndim == predicted.ndim:
            return self.of_values(np.where(truth == 1, 1.0, -1.0), values)
        by_class = [
            self.of_values(np.where(truth == code, 1.0, -1.0), values[..., code])
            for code in np.unique(truth[truth < values.shape[-1]])
        ]
        return np.asarray(np.mean(by_class, axis=0))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(top / np.where(bottom == 0, 1, bottom))


def _mean(by_class: Floats, counted: NDArray[Any]) -> Floats:
    return np.asarray(by_class.mean(axis=-1, where=counted > 0))


def _macro(by_class: Floats, c: Confusion) -> Floats:
    """A class that is neither present nor predicted has no score."""
    return _mean(by_class, c.tp + c.fp + c.fn)


def _overall(by_class: Floats, c: Confusion) -> Floats:
    """Of two classes, the second one's score; of more, their mean."""
    return by_class[..., 1] if by_class.shape[-1] == 2 else _macro(by_class, c)


def _accuracy(c: Confusion) -> Floats:
    return np.asarray(c.tp.sum(axis=-1) / (c.tp + c.fn).sum(axis=-1))


def _recalls(c: Confusion) -> Floats:
    return _ratio(c.tp, c.tp + c.fn)


def _gmean(c: Confusion) -> Floats:
    present = c.tp + c.fn > 0
    return np.asarray(_recalls(c).prod(axis=-1, where=present) ** (1 / present.sum(axis=-1)))


def _f_scores(c: Confusion, beta: float = 1) -> Floats:
    return _ratio((1 + beta**2) * c.tp, beta**2 * (c.tp + c.fn) + c.tp + c.fp)


def _matthews(c: Confusion) -> Floats:
    true, predicted = 1.0 * (c.tp + c.fn), 1.0 * (c.tp + c.fp)
    rows = true.sum(axis=-1)
    spread = (rows**2 - (true**2).sum(axis=-1)) * (rows**2 - (predicted**2).sum(axis=-1))
    return _ratio(c.tp.sum(axis=-1) * rows - (true * predicted).sum(axis=-1), np.sqrt(spread))


def _roc_auc(y: Floats, values: Floats) -> Floats:
    from scipy.stats import rankdata  # noqa: PLC0415 (slow, and a config needs only the names)

    count = (y > 0).sum()
    wins = rankdata(values, axis=-1) @ (y > 0) - count * (count + 1) / 2
    return np.asarray(wins / (count * (len(y) - count)))


def _pr_auc(y: Floats, values: Floats) -> Floats:
    from sklearn.metrics import average_precision_score  # noqa: PLC0415 (likewise)

    return np.apply_along_axis(lambda each: average_precision_score(y, each), -1, values)


def _mse(y: Floats, values: Floats) -> Floats:
    return np.asarray(((values - y) ** 2).mean(axis=-1))


def _error(label: str, each: Callable[[Floats, Floats], Floats], percent: bool) -> Metric:
    return Metric(
        label, None, lambda y, f: each(y, f).mean(axis=-1), percent, "min", two_classes=True
    )


def fbeta(beta: float) -> Metric:
    return Metric(f"Fβ (β = {beta:g})", lambda c: _overall(_f_scores(c, beta), c))


def _count(name: str) -> Metric:
    return Metric(
        name.upper(), lambda c: getattr(c, name)[..., 1], None, False, None, two_classes=True
    )


METRICS = {
    "accuracy": Metric("Accuracy", _accuracy),
    "balanced_accuracy": Metric("Balanced accuracy", lambda c: _mean(_recalls(c), c.tp + c.fn)),
    "gmean": Metric("G-mean", _gmean),
    "precision": Metric("Precision", lambda c: _overall(_ratio(c.tp, c.tp + c.fp), c)),
    "recall": Metric("Recall", lambda c: _overall(_recalls(c), c)),
    "f1": Metric("F1", lambda c: _overall(_f_scores(c), c)),
    "f1_macro": Metric("Macro F1", lambda c: _macro(_f_scores(c), c)),
    "fbeta": fbeta(2),
    "mcc": Metric("MCC", _matthews, percent=False),
    "roc_auc": Metric("ROC-AUC", None, _roc_auc, percent=False),
    "pr_auc": Metric("PR-AUC", None, _pr_auc, percent=False),
    "mae": _error("MAE", lambda y, f: np.abs(f - y), percent=False),
    "mse": Metric("MSE", None, _mse, False, "min", two_classes=True),
    "rmse": Metric("RMSE", None, lambda y, f: np.sqrt(_mse(y, f)), False, "min", two_classes=True),
    "mape": _error("MAPE", lambda y, f: np.abs((f - y) / y), percent=True),
    "smape": _error("SMAPE", lambda y, f: 2 * np.abs(f - y) / (abs(f) + abs(y)), percent=True),
    "r2": Metric("R²", None, lambda y, f: 1 - _mse(y, f) / y.var(), False, two_classes=True),
    **{name: _count(name) for name in Confusion._fields},
}
# Those that can choose among models, of any number of classes.
SCORINGS = [name for name, each in METRICS.items() if each.best == "max" and not each.two_classes]


def metric_named(name: str, beta: float | None) -> Metric:
    """`beta` is that of `fbeta`."""
    return fbeta(beta) if name == "fbeta" and beta else METRICS[name]
