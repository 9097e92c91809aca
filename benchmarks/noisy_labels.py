"""AutoSVC beside a tuned SVM and cleanlab on the suite. It rewrites docs/autosvc.md's tables."""

import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.classification import CleanLearning
from estimators import HINGE_GRID
from joblib import Parallel, delayed
from measure import Row
from scipy.stats import wilcoxon
from sklearn import svm
from sklearn.metrics import average_precision_score
from sklearn.model_selection import PredefinedSplit

from epinsvm import SVC, AutoSVC, PathSearchCV
from epinsvm.study.data.catalogue import SUITES
from epinsvm.study.data.get import load
from epinsvm.study.data.prepare import Cell, prepare
from epinsvm.study.data.source import Source

MEASURED = Path(__file__).with_suffix(".csv")
PAGE = Path(__file__).resolve().parents[1] / "docs" / "autosvc.md"
_MARK = "<!-- make noisy-labels rewrites everything below. -->\n"
# Fixed before any design was tried: every second set by name, of two classes and of more.
_DESIGN_SETS = SUITES["suite-binary"][::2] + SUITES["suite-multiclass"][::2]
_LEVELS, _SPLITS = (0, 0.15, 0.3), 5
_ACCURACIES = {"svm": "Tuned SVM", "clean_learning": "`CleanLearning`", "auto": "`AutoSVC`"}
_PRECISIONS = {"cleanlab_ap": "cleanlab", "auto_ap": "`label_quality_`"}


def measured(name: str, noise: float, repeat: int) -> Row:
    dataset = load(Source(name=name, source="bundled", max_rows=1000))
    shared = {"noise_kind": "label", "protocol": "strict", "test_size": 0.2, "folds": 5, "seed": 0}
    clean, split = (
        prepare(dataset, Cell(dataset=name, noise=level, repeat=repeat, **shared))
        for level in (0, noise)
    )
    X, y = split.X_train, split.codes(split.y_train)
    tuned = PathSearchCV(SVC(), HINGE_GRID, cv=PredefinedSplit(split.fold)).fit(X, y)
    auto = AutoSVC().fit(X, y)
    # On the design sets, libsvm's calibration served cleanlab better than CalibratedClassifierCV.
    calibrated = svm.SVC(probability=True, random_state=0, **tuned.best_params_)
    with warnings.catch_warnings(action="ignore"):  # Of rare classes, and of `probability`.
        cleaned = CleanLearning(calibrated, seed=0, find_label_issues_kwargs={"n_jobs": 1})
        cleaned.fit(X, y)
    row = {"dataset": name, "noise": noise}
    for key, model in zip(_ACCURACIES, (tuned, cleaned, auto), strict=True):
        row[key] = np.mean(model.predict(split.X_test) == split.codes(split.y_test))
    qualities = cleaned.label_issues_df.label_quality, auto.label_quality_
    for key, quality in zip(_PRECISIONS, qualities if noise else (), strict=False):
        row[key] = average_precision_score(split.y_train != clean.y_train, -quality)
    return row


def write_page() -> None:
    table = pd.read_csv(MEASURED)
    design = table.dataset.isin(_DESIGN_SETS)
    parts = {"Held out": table[~design], "Design": table[design], "All": table}
    text = PAGE.read_text(encoding="utf-8").partition(_MARK)[0] + _MARK
    text += f"\n### Test accuracy, %\n\n{_markdown(parts, _ACCURACIES)}"
    text += (
        f"\n### Finding the flipped labels: average precision, %\n\n{_markdown(parts, _PRECISIONS)}"
    )
    PAGE.write_text(text, encoding="utf-8")


def _markdown(parts: dict[str, pd.DataFrame], columns: dict[str, str]) -> str:
    """The gain is that of the last column over the first."""
    lines = [["Sets", "Flipped", *columns.values(), "Gain", "Ahead / behind on", "p"]]
    lines.append(["---"] * len(lines[0]))
    for part, rows in parts.items():
        rows = rows.dropna(subset=list(columns))
        levels = {f"{level:.0%}": each for level, each in rows.groupby("noise")}
        for level, each in ((levels if part != "All" else {}) | {"Mean": rows}).items():
            means = 100 * each.groupby("dataset")[list(columns)].mean()
            gains = (means.iloc[:, -1] - means.iloc[:, 0]).round(9)
            scores = [*map("{:.1f}".format, means.mean()), f"{gains.mean():+.2f}"]
            test = [f"{sum(gains > 0)} / {sum(gains < 0)}", f"{wilcoxon(gains).pvalue:.1g}"]
            lines.append([f"{part} ({len(means)})", level, *scores, *test])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


if __name__ == "__main__":
    cells = product(SUITES["suite"], _LEVELS, range(_SPLITS))
    runs = pd.DataFrame(Parallel(n_jobs=-1, verbose=1)(delayed(measured)(*cell) for cell in cells))
    runs.groupby(["dataset", "noise"]).mean().to_csv(MEASURED, float_format="%.6g")
    write_page()
