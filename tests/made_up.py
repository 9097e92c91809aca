"""Made-up results, whose right report is known."""

from itertools import product

import numpy as np
import pandas as pd

from epinsvm.study.analysis.verdict import decide
from epinsvm.study.config.load import resolve

NAMES = ["monks3", "wdbc", "cloud", *"abcdefg"]
TREE = {"name": "Tree", "estimator": "sklearn.tree.DecisionTreeClassifier"}


def made_up_runs(leads, datasets=NAMES, luck=0.0, **settings):
    """Each model lies its lead above 80%, a little more on later sets, give or take `luck`."""
    config = resolve({"repeats": 3} | settings)
    fields = [(kernel, each.name) for kernel in config.kernels for each in config.models_in(kernel)]
    cells = product(datasets, config.noises, range(config.repeats), fields, ["cv", "test"])
    runs = pd.DataFrame(
        [(name, *noise, repeat, *field, choice) for name, noise, repeat, field, choice in cells],
        columns=["dataset", "noise_kind", "noise", "repeat", "kernel", "model", "selection"],
    )
    lead = runs.model.map(leads).fillna(0) * (1 + runs.dataset.map(datasets.index) / 100)
    lead += luck * np.random.default_rng(0).normal(size=len(runs))
    runs["accuracy"] = runs["score"] = runs["f1"] = runs["search_accuracy"] = (
        0.8 + lead + 0.01 * runs.repeat + 0.02 * (runs.selection == "test")
    )
    runs = runs.assign(
        classes=2,
        classes_predicted=2,
        solver="cvxpy",
        objective=1.0,
        dual_gap=np.where(runs.index == 5, -0.25, 1e-13),
        objective_difference=0.0,
    )
    return runs, config


def made_up(*arguments, **settings):
    """The same, with their verdict."""
    runs, config = made_up_runs(*arguments, **settings)
    curves = runs[runs.repeat == 0].merge(pd.DataFrame({"tau": [-1, 0, 1]}), how="cross")
    return runs, decide(runs, curves, config), config
