"""`epinsvm`, on other sources, bad input and a killed run."""

import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import psutil
from commands import EPINSVM, ROOT, TINY, call, jobs, tables, write_config
from uci_server import original_files

from epinsvm import __version__


def run(folder, *arguments, **options):
    return call(EPINSVM, "run", *arguments, folder=folder, **options)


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
    (line,) = (line for line in printed.splitlines() if "profile" not in line)
    assert line.startswith("epinsvm: noise_levels: '5' is not valid")


def test_too_few_rows_stop_the_run_before_any_fit(folder):
    (folder / "few.csv").write_text("x,y\n" + "1,a\n" * 20 + "2,b\n" * 3)
    write_config(
        folder, TINY | {"datasets": ["haberman", {"name": "few", "path": "few.csv", "target": "y"}]}
    )
    printed = run(folder, "tables", fails=True)
    assert "'few' (few.csv): its 3 positive and 20 negative rows" in printed
    assert "Traceback" not in printed and not jobs(printed)["Fitting"]


def test_all_sources_give_the_same_runs_and_a_killed_run_resumes_to_them(tmp_path, uci):
    config = TINY | {"datasets": ["haberman", "monks3"], "uci_server": uci.address}
    folders = {name: tmp_path / name for name in ("bundled", "uci", "files")}
    for name, folder in folders.items():
        folder.mkdir()
        write_config(folder, config | {"source": "." if name == "files" else name})
    for file, text in (original_files("haberman") | original_files("monks3")).items():
        (folders["files"] / file).write_text(text)
    uci.faults = ["502"]
    run(folders["uci"], "tables")
    run(folders["files"], "tables")

    killed = folders["bundled"]
    kill_after_the_first_fit(killed)
    run(killed, "--unlock")
    assert jobs(run(killed, "tables"))["Fitting"] == 1

    for folder in (folders["uci"], folders["files"]):
        assert pd.read_csv(folder / "results/runs.csv").equals(
            pd.read_csv(killed / "results/runs.csv")
        )
        assert tables(folder) == tables(killed) != {}


def kill_after_the_first_fit(folder):
    command = [EPINSVM, "run", "tables", "--cores", "1"]
    with psutil.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        started = 0
        while started < 2:
            started += "Fitting" in next(process.stderr)
        time.sleep(0.3)
        process.suspend()
        for each in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
