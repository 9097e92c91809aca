"""A model that `epinsvm fit` saved still opens, and predicts what it did.

`python tests/released/test_saved_model.py FOLDER` stores one, for a new version of the format.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from epinsvm import load_model
from epinsvm.practice import fit, model, predict

HERE = Path(__file__).parent


@pytest.mark.parametrize("version", range(1, model.FORMAT + 1))
def test_it_predicts_the_same(version):
    stored = HERE / f"model{version}"
    saved, expected = load_model(stored / "model.npz"), pd.read_csv(stored / "predictions.csv")
    assert list(saved.predict(stored / "predictions.csv")) == list(expected["predicted"])
    probabilities = expected[[f"probability_{name}" for name in saved.classes_]]
    np.testing.assert_allclose(saved.predict_proba(expected), probabilities, atol=2e-6)


def store(folder):
    random = np.random.RandomState(0)
    rows = pd.DataFrame(random.randn(120, 2).round(2), columns=["x", "z"])
    rows["site"] = random.choice(["north", "south", "007"], len(rows))
    score = rows["x"] + (rows["z"] > 0) + (rows["site"] == "north") + 0.3 * random.randn(len(rows))
    rows["level"] = pd.qcut(score, [0, 0.5, 0.8, 1], ["low", "middle", "high"])
    rows.loc[::11, "z"], rows.loc[119, "site"] = np.nan, "new"
    folder.mkdir(exist_ok=True)
    train, new, suspects = (folder / f"{name}.csv" for name in ("train", "new", "suspects"))
    rows[:100].to_csv(train, index=False)
    rows[100:].to_csv(new, index=False)
    fit.run(train, folder / "model.npz", suspects, True, "f1_macro", 0, target="level")
    predict.run(folder / "model.npz", new, folder / "predictions.csv", True)
    for path in (train, new, suspects):
        path.unlink()


if __name__ == "__main__":
    store(Path(sys.argv[1]))
