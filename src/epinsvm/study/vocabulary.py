"""The names that a config can use, and how the outputs spell them."""

from typing import NamedTuple

from epinsvm.study.data.catalogue import CATALOGUE


class Model(NamedTuple):
    label: str
    estimator: str
    params: dict[str, object]
    axes: tuple[str, ...] = ()  # The grid's keys that it searches besides C and γ.


class Metric(NamedTuple):
    label: str
    percent: bool = True
    best: str | None = "max"


MODELS = {
    "svm": Model("SVM", "PinSVC", {"tau": 0.0}),
    "pin": Model("Pin-SVM", "PinSVC", {}, ("tau",)),
    "epin": Model("Epin-SVM (e^τ)", "EpinSVC", {"link": "exp"}, ("tau",)),
    "epin-expm1": Model("Epin-SVM (e^τ − 1)", "EpinSVC", {"link": "expm1"}, ("tau",)),
    "absolute": Model("Absolute", "AbsoluteSVC", {}),
    "huber": Model("Huberised pinball", "HuberPinSVC", {}, ("tau", "delta")),
    "squared": Model("LS-SVM", "SquaredSVC", {}),
    "insensitive": Model("ε-insensitive pinball", "InsensitivePinSVC", {}, ("tau", "epsilon")),
    "truncated": Model("Truncated pinball", "TruncatedPinSVC", {}, ("tau", "s")),
}
READINGS = ("epin", "epin-expm1")
CONTROL = "pin"
KERNELS = {"linear": "linear", "rbf": "Gaussian"}
TABLE_NUMBERS = {"linear": 3, "rbf": 4}
SELECTIONS = {"cv": "cross-validated", "test": "test-tuned"}
CONFUSION = ("tp", "fp", "fn", "tn")
METRICS = {
    "accuracy": Metric("Accuracy"),
    "balanced_accuracy": Metric("Balanced accuracy"),
    "precision": Metric("Precision"),
    "recall": Metric("Recall"),
    "f1": Metric("F1"),
    "fbeta": Metric("Fβ"),
    "mcc": Metric("MCC", percent=False),
    "roc_auc": Metric("ROC-AUC", percent=False),
    "pr_auc": Metric("PR-AUC", percent=False),
    "mae": Metric("MAE", False, "min"),
    "mse": Metric("MSE", False, "min"),
    "rmse": Metric("RMSE", False, "min"),
    "mape": Metric("MAPE", True, "min"),
    "smape": Metric("SMAPE", True, "min"),
    "r2": Metric("R²", percent=False),
    **{count: Metric(count.upper(), False, None) for count in CONFUSION},
}


def model_label(name: str) -> str:
    return MODELS[name].label if name in MODELS else name


def dataset_label(name: str) -> str:
    return CATALOGUE[name].title if name in CATALOGUE else name


def noise_label(level: float) -> str:
    return f"{100 * level:.10g}%"


def main_selection(protocol: str) -> str:
    """The choice of parameters that Tables 3-4 and the finding report."""
    return "cv" if protocol == "strict" else "test"
