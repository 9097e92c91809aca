"""A config of an earlier release gives the results that it gave then."""

import shutil
from pathlib import Path

import pandas as pd
from in_process import study_runs

from epinsvm.study.analysis.published import compare
from epinsvm.study.analysis.results import read_table
from epinsvm.study.config.load import resolve
from epinsvm.study.reporting.tables import scores

STORED = Path(__file__).parent / "format1"


def test_the_config_gives_the_same_runs_and_table(folder):
    for name in ("config.yaml", "trial.csv"):
        shutil.copy(STORED / name, folder)
    old, new = read_table(STORED / "results/runs.csv"), study_runs({})
    rounding = ["dual_gap", "objective_difference"]
    kept = old.columns.drop(rounding)
    pd.testing.assert_frame_equal(new[kept], old[kept], rtol=1e-7)
    scores.run(Path("runs.csv"), Path("decisions.npz"), [Path("table4.csv")], resolve({}))
    old, new = pd.read_csv(STORED / "results/table4.csv"), pd.read_csv("table4.csv")
    pd.testing.assert_frame_equal(new[old.columns], old, atol=1e-5)


def test_compare_reads_the_old_results():
    agrees, message = compare(STORED / "results")
    assert not agrees and "seed: 7 here, 0 published" in message
