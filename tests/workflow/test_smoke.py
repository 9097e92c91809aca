"""The smoke preset through the real Snakefile, and every other way to get the same tables."""

import json
import os
import shutil
import site
import sys
import venv

import html5lib
import pandas as pd
import pytest
from commands import EPINSVM, ROOT, SMOKE, call, fits, products, snakemake, tables
from in_process import cell
from samples import catalogue_set
from sklearn.svm import SVC

from epinsvm.study.analysis.published import compare
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.data.prepare import prepare

pytestmark = pytest.mark.xdist_group("smoke")


def smoke(folder, *arguments):
    return snakemake(*arguments, "--directory", folder, "--configfile", SMOKE)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smoke")
    printed = smoke(folder, "--cores", 2)
    finding = json.loads((folder / "results/verdict.json").read_text(encoding="utf-8"))["finding"]
    assert "\n".join(finding) in printed and str(folder / "results/report.html") in printed
    return folder


def test_the_numbers(study):
    runs = pd.read_csv(study / "results/runs.csv")
    assert len(runs) == 2 * 2 * 2 * 4 * 2 and set(runs.solver) == {"cvxpy"}
    assert runs.objective_difference.max() < 1e-7 and runs.dual_gap.abs().max() < 1e-5
    assert runs.accuracy.to_numpy() == pytest.approx(runs.search_accuracy)
    errors = runs.assign(errors=runs.fp + runs.fn).groupby(["selection", "model"]).errors.sum()
    assert errors["cv"].to_dict() == {"svm": 141, "pin": 141, "epin": 135, "epin-expm1": 141}
    assert (errors["test"] <= errors["cv"]).all()
    row = "| Haberman | 0% | 72.58 ± 2.28† | 72.58 ± 2.28† | 75.00 ± 1.14† | 72.58 ± 2.28† |"
    assert row in (study / "results/table3.md").read_text(encoding="utf-8")
    provenance = json.loads((study / "results/provenance.json").read_text(encoding="utf-8"))
    assert provenance["data"] == {"haberman": CATALOGUE["haberman"].digest}


def test_libsvm_gets_the_same_svm_rows(study):
    for run in pd.read_csv(study / "results/runs.csv").query("model == 'svm'").itertuples():
        split = prepare(
            catalogue_set("haberman"), cell(dataset="haberman", noise=run.noise, repeat=run.repeat)
        )
        model = SVC(C=run.C, kernel=run.kernel, gamma=2, tol=1e-5).fit(split.X_train, split.y_train)
        assert model.score(split.X_test, split.y_test) == pytest.approx(run.accuracy)


def test_the_report_is_one_valid_page(study):
    parser = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False)
    page = parser.parse((study / "results/report.html").read_text(encoding="utf-8"))
    images = [image.get("src") for image in page.iter("img")]
    assert (
        len(images) == len(list((study / "figures").glob("*.png"))) - 1 == 10
    )  # No ranks of one set.
    assert all(image.startswith("data:image/png;base64,iVBOR") for image in images)
    assert not [*page.iter("script"), *page.iter("link")]
    assert {link.get("href")[1:] for link in page.iter("a")} <= {
        each.get("id") for each in page.iter()
    }


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_loads_the_report(study, tmp_path):
    drawn = "[...document.images].filter(image => image.naturalWidth).length"
    probe = f"<script>onload = () => document.title = {drawn}</script>"
    page = tmp_path / "page.html"
    page.write_bytes((study / "results/report.html").read_bytes() + probe.encode())
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    assert "<title>10</title>" in call(
        "chromium", *flags, "--dump-dom", page.as_uri(), folder=tmp_path
    )


def test_a_second_run_fits_nothing_and_is_quiet(study):
    before = fits(study), products(study)
    printed = call(EPINSVM, "run", "--preset", "smoke", folder=study)
    assert (fits(study), products(study)) == before
    assert "Tuning on the test rows adds" in printed and len(printed.splitlines()) < 15
    assert "1 of 1 steps" in (study / "logs/run.log").read_text(encoding="utf-8")


def test_cvxpys_search_gives_the_same_tables(study, tmp_path):
    smoke(tmp_path, "tables", "--cores", 2, "--config", "search_solver=cvxpy")
    assert tables(tmp_path) == tables(study) != {}


def test_the_wheel_on_one_core_gives_the_same_tables(study, tmp_path):
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, folder=ROOT)
    place, empty = tmp_path / "environment", tmp_path / "empty"
    venv.create(place)
    empty.mkdir()
    install = ["pip", "install", "--offline", "--no-deps", "--python", place / "bin/python"]
    call(sys.executable, "-m", "uv", *install, *tmp_path.glob("*.whl"), folder=tmp_path)
    # This lends the dependencies, but not the checkout: a .pth file does not load further ones.
    (packages,) = place.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    call(place / "bin/epinsvm", "run", "tables", "--preset", "smoke", "--cores", 1, folder=empty)
    assert (
        tables(empty) == tables(study)
        and str(ROOT / "profiles") not in (empty / "logs/run.log").read_text()
    )
    assert (packages / "epinsvm/study/reporting/report.html.j2").exists()
    assert (packages / "epinsvm/_bundle/docs/published/runs.csv").stat().st_size


def test_compare_says_where_a_run_differs(study, tmp_path):
    assert compare(study / "results", study / "results")[0]
    shutil.copy(study / "results/provenance.json", tmp_path)
    runs = pd.read_csv(study / "results/runs.csv")
    runs.loc[runs.index[-1], "tp"] += 1
    runs.to_csv(tmp_path / "runs.csv", index=False)
    agrees, message = compare(tmp_path, study / "results")
    assert not agrees and "haberman 0.1 label rbf epin-expm1 test 1" in " ".join(message.split())
