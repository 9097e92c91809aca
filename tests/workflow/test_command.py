"""`epinsvm`, on other sources and bad input."""

import sys

import pytest
from commands import EPINSVM, ROOT, TINY, call, fits, run, snakemake, tables, write_config
from uci_server import original_files

from epinsvm import __version__


def test_help_and_version_import_nothing_heavy(folder):
    assert call(EPINSVM, "--version", folder=folder) == f"epinsvm {__version__}\n"
    printed = call(sys.executable, "-X", "importtime", EPINSVM, "--help", folder=folder)
    assert "compare" in printed and "numpy" not in printed and "snakemake" not in printed


def test_init_never_overwrites(folder):
    call(EPINSVM, "init", folder=folder)
    assert (folder / "config.yaml").read_bytes() == (ROOT / "config.yaml").read_bytes()
    (folder / "config.yaml").write_text("seed: 1")
    assert "exists already" in call(EPINSVM, "init", folder=folder, fails=True)
    assert (folder / "config.yaml").read_text() == "seed: 1"


def test_a_bad_config_stops_with_one_line(folder):
    printed = run(folder, "--config", "noise_levels=[5]", fails=True)
    (line,) = printed.splitlines()
    assert line.startswith("epinsvm: noise_levels: '5' is not valid")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,a\n" * 20 + "2,b\n" * 3, "the training rows of its classes are"),
        ("1,a\n2,b\n" * 20 + "4o,b\n", "row 42, column 'x': '4o'"),
    ],
    ids=["too few rows", "a typo"],
)
def test_bad_data_stop_the_run_before_any_fit_and_the_cause_comes_last(folder, rows, cause):
    (folder / "bad.csv").write_text("x,y\n" + rows)
    bad = {"name": "bad", "path": "bad.csv", "target": "y"}
    write_config(folder, TINY | {"datasets": ["haberman", bad]})
    if "row 42" in cause:
        printed = run(folder, "tables", fails=True)
        assert len(printed.splitlines()) < 8
    else:
        printed = snakemake("--cores", 2, "--directory", folder, fails=True)
    assert printed.splitlines()[-1].startswith(f"epinsvm: data set 'bad' (bad.csv): {cause}")
    assert "Traceback" not in printed and not fits(folder)


def test_all_sources_give_the_same_fits(folder, uci):
    for file, text in (original_files("haberman") | original_files("monks3")).items():
        (folder / file).write_text(text)
    uci.faults, found = ["502"], []
    for source in ("uci", ".", "bundled"):
        config = {"datasets": ["haberman", "monks3"], "uci_server": uci.address, "source": source}
        write_config(folder, TINY | config)
        run(folder, "tables")
        found.append((fits(folder), tables(folder)))
    assert found[0] == found[1] == found[2] and len(found[0][0]) == 4


def test_a_dry_run_is_shown_and_writes_nothing(folder):
    assert "Reading haberman" in run(folder, "--preset", "smoke", "--dry-run")
    assert [path.name for path in folder.iterdir()] == [".snakemake"]


def test_the_scheduler_runs_without_its_idle_timers(folder):
    """`drop_idle_rate_limit` would do nothing, in silence, if Snakemake renamed the attribute."""
    (folder / "Snakefile").write_text(
        f"include: {str(ROOT / 'Snakefile')!r}\n"
        "rule nothing:\n    shell: 'true'\n"
        "onsuccess:\n    print('limit:', workflow.scheduler.job_rate_limiter)\n"
    )
    write_config(folder, TINY)
    assert "limit: None" in snakemake("nothing", "--cores", 1, folder=folder)
