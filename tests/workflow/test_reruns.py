"""Whatever happened in a folder before, a finished run shows what a fresh folder would.

EPINSVM_LONG=seed makes the random history five times as long, and compares the figures too.
"""

import os
import random
import shutil
import time

import psutil
from commands import EPINSVM, ROOT, TINY, call, fits, products, run, snakemake, write_config

LONG = os.environ.get("EPINSVM_LONG")
OWN = {"name": "my set", "path": "my set.csv", "target": "positive"}
MINE = {"name": "Mine", "estimator": "mine.Mine"}
SOURCES = ("config.yaml", OWN["path"], "mine.py")
# A classifier that brings about the mishap named in its environment, in the middle of a fit.
MODULE = """
import os, pathlib, time, psutil
from sklearn.neighbors import KNeighborsClassifier

class Mine(KNeighborsClassifier):
    def fit(self, X, y):
        mishap, job = os.environ.pop("MISHAP", ""), psutil.Process()
        if mishap == "raises":
            raise OSError("No space left on device")
        if mishap:
            main = next(each for each in job.parents() if "--cores" in each.cmdline())
            everyone = [main, *(each for each in main.children(recursive=True) if each != job), job]
            pathlib.Path("orphan").write_text(str(job.pid))
            victims = {"job killed": [job], "all killed": everyone, "main killed": [main]}
            for each in victims[mishap]:
                each.kill()
            deadline = time.time() + 120
            while os.path.exists("orphan") and time.time() < deadline:
                time.sleep(0.05)
        self.n_neighbors = NEIGHBOURS
        return super().fit(X, y)
"""
MISHAPS = {
    "raises": "No space left",
    "job killed": "was killed",
    "all killed": "",
    "main killed": "",
}
SETTINGS = {
    "seed": [0, 1, 2],
    "folds": [2, 3],
    "repeats": [1, 2],
    "noise_levels": [[0], [0.1]],
    "kernels": [["linear"], ["rbf"]],
    "models": [[MINE], [MINE, "svm"], ["epin", MINE, "svm"]],
    "grid": [{"C": [C], "gamma": [0.5], "tau": [0]} for C in (0.1, 8)],
    "metrics": [["accuracy"], ["mcc"]],
}


class History:
    def __init__(self, folder, seed):
        self.folder, self.random = folder, random.Random(seed)
        self.config = {key: values[0] for key, values in SETTINGS.items()} | {"datasets": [OWN]}
        self.rows = (ROOT / "data/bundled/spect.csv").read_text().splitlines(keepends=True)
        self.neighbours = 1

    def edit_config(self):
        key = self.random.choice(list(SETTINGS))
        self.config[key] = self.random.choice([x for x in SETTINGS[key] if x != self.config[key]])

    def edit_data(self):
        del self.rows[self.random.randrange(1, len(self.rows))]

    def edit_code(self):
        self.neighbours += 1

    def pairs_of_mishaps(self, rounds):
        """A killed main process comes last in its pair, since it leaves a job running."""
        for _ in range(rounds):
            drawn = self.random.sample(list(MISHAPS), len(MISHAPS))
            for pair in (drawn[:2], drawn[2:]):
                yield sorted(pair, key="main killed".__eq__)

    def save(self):
        """The files keep one old time: only their content may count."""
        self.folder.mkdir(exist_ok=True)
        write_config(self.folder, self.config)
        (self.folder / OWN["path"]).write_text("".join(self.rows))
        (self.folder / "mine.py").write_text(MODULE.replace("NEIGHBOURS", str(self.neighbours)))
        for name in SOURCES:
            os.utime(self.folder / name, (1e9, 1e9))


def test_any_history_ends_like_a_fresh_folder(tmp_path):
    history = History(tmp_path / "used", int(LONG or 0))
    folder, arguments = history.folder, [*([] if LONG else ["tables"]), "--cores", 2]

    def finish(step):
        fresh = tmp_path / f"fresh{step}"
        fresh.mkdir()
        for name in SOURCES:
            shutil.copy(folder / name, fresh)
        run(folder, *arguments)
        run(fresh, *arguments)
        assert products(folder) == products(fresh) != {}, step
        return products(fresh)

    history.save()
    run(folder, *arguments)
    shown = products(folder)
    for step, mishaps in enumerate(history.pairs_of_mishaps(5 if LONG else 1)):
        history.edit_config()
        history.random.choice([history.edit_data, history.edit_code])()
        history.save()
        for mishap in mishaps:
            printed = run(folder, *arguments, fails=True, MISHAP=mishap)
            assert MISHAPS[mishap] in printed.splitlines()[-1] and products(folder) == shown
            if not MISHAPS[mishap]:
                run(folder, "--unlock")
        if mishap == "main killed":
            history.edit_config()
            history.save()
        shown = finish(step)
        if mishap == "main killed":
            let_the_orphan_end(folder / "orphan")
            run(folder, *arguments)
            assert products(folder) == shown


def let_the_orphan_end(marker):
    orphan = psutil.Process(int(marker.read_text()))
    marker.unlink()
    try:
        while orphan.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.05)
    except psutil.NoSuchProcess:
        pass


def test_results_come_and_go_and_the_others_stay(tmp_path):
    """With plain Snakemake, in a checkout whose path has a space and Chinese characters."""
    folder = tmp_path / "My Project 论文"
    for name in ("src", "workflow", "profiles", "data/bundled"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, folder)

    def rerun(target, **changes):
        write_config(tmp_path, TINY | changes)
        options = ["--cores", 2, "--configfile", tmp_path / "config.yaml"]
        snakemake(target, *options, folder=folder, PYTHONPATH=str(folder / "src"))
        return fits(folder)

    first, shown = rerun("tables"), products(folder)
    (folder / "results/my notes.txt").write_text("mine")
    both = rerun("results/table3.md", models=[*TINY["models"], "squared"])
    assert len(first) == 2 and len(both) == 4 and first < both
    assert b"LS-SVM" in products(folder)["table3.md"]
    assert rerun("results/table3.md") == both
    assert products(folder) == shown | {"my notes.txt": b"mine"}
    assert "unused entries" in call(EPINSVM, "clean", folder=folder)
    assert fits(folder) == first and len(list(folder.glob("results/store/reports/*"))) == 1


def test_clean_needs_a_finished_run(folder):
    assert "no run has finished" in call(EPINSVM, "clean", folder=folder, fails=True)
