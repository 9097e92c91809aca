"""The step that illustrates the models: their losses, and their boundaries under label noise."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn.datasets import make_moons

from epinsvm.arrays import Floats
from epinsvm.estimators.batches import answers
from epinsvm.estimators.twin import BaseTwinSVC
from epinsvm.study.analysis.records import Verdict
from epinsvm.study.config.models import Model
from epinsvm.study.config.settings import Config
from epinsvm.study.fitting.contestants import base_estimator
from epinsvm.study.reporting.figures import style

_TAU, _FLIPPED = 0.5, 0.15
_OTHER_LOSSES: dict[str, Callable[[Floats], Floats]] = {
    "LogisticRegression": lambda margin: np.logaddexp(0, -margin),
    "AdaBoostClassifier": lambda margin: np.exp(-margin),
}
_CLASSES: list[dict[str, Any]] = [
    {"color": "#0072B2", "marker": "o"},
    {"color": "#E69F00", "marker": "^"},
]


def run(verdict: Path, files: list[Path], config: Config) -> None:
    featured = Verdict.read(verdict).featured
    models = [model for model in config.models if model.name in featured]
    style.save(_losses(models), "losses", files)
    style.save(_boundaries(models), "boundaries", files)


def _example(model: Model) -> Any:
    """The model at τ = 0.5, and in the middle of its grid otherwise."""
    defaults = {"kernel": "rbf", "C": 8.0, "gamma": 2.0} if model.margin else {}
    middle = {key: axis[len(axis) // 2] for key, axis in model.grid.items()}
    if model.margin and "tau" in middle:
        middle["tau"] = _TAU
    return base_estimator(model, random_state=0, **defaults).set_params(**middle)


def _losses(models: list[Model]) -> Figure:
    labels = {model.name: model.label for model in models}
    figure, (panel,) = style.panels([""])
    margin, look = np.linspace(-2, 4, 241), style.looks(labels)
    drawn: list[str] = []
    for model in models:
        name, estimator = model.name, _example(model)
        if isinstance(estimator, BaseTwinSVC):  # It has no loss of the margin.
            continue
        if model.margin:
            loss = estimator.loss()(1 - margin)
        elif type(estimator).__name__ in _OTHER_LOSSES:
            loss = _OTHER_LOSSES[type(estimator).__name__](margin)
        else:
            continue
        panel.plot(margin, loss, markevery=(7 * len(drawn) % 40, 40), markersize=4, **look[name])
        drawn.append(name)
    panel.set(xlabel="Margin y·f(x)", ylabel="Loss", ylim=(-0.15, 4))
    title = f"The losses, at τ = {_TAU} where they have one" if drawn else "No loss to draw"
    style.legend(figure, title, labels, drawn)
    return figure


def _boundaries(models: list[Model]) -> Figure:
    X, clean = make_moons(160, noise=0.18, random_state=0)
    # With the moons' own seed, the flips would all land in one place.
    flipped = np.random.RandomState(1).permutation(len(X)) < _FLIPPED * len(X)
    noisy = clean ^ flipped
    across, up = np.meshgrid(np.linspace(-1.6, 2.6, 90), np.linspace(-1.1, 1.6, 70))
    plane = np.column_stack([across.ravel(), up.ravel()])
    figure, axes = style.panels([model.label for model in models], height=1.6)
    for panel, estimator in zip(axes, map(_example, models), strict=True):
        for label, look in enumerate(_CLASSES):
            panel.plot(*X[noisy == label].T, linestyle="", markersize=2, **look)
        for labels, line in [(clean, "dashed"), (noisy, "solid")]:
            # Shifted, since some classifiers refuse negative values.
            origin = plane.min(axis=0)
            estimator.fit(X - origin, 2 * labels - 1)
            values = answers(estimator, plane - origin, np.array([-1, 1]))[1]
            panel.contour(
                across,
                up,
                values.reshape(up.shape),
                [0],
                colors="black",
                linestyles=line,
                linewidths=0.9,
            )
        panel.set(xticks=[], yticks=[])
    handles = [Line2D([], [], color="black", linestyle=line) for line in ("dashed", "solid")]
    style.key(
        figure,
        "Decision boundaries on two moons",
        handles,
        ["clean labels", f"{_FLIPPED:.0%} flipped, as shown"],
    )
    return figure
