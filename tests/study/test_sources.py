"""The catalogue from each source. The real ucimlrepo client talks to a loopback server."""

import re
import shutil
import ssl
import subprocess

import numpy as np
import pytest
from in_process import planned
from sklearn.datasets import load_breast_cancer
from tenacity import wait_none
from uci_server import OTHER_ID, UciServer, original_files

from epinsvm.study.bundle import ROOT
from epinsvm.study.data import download, get, originals
from epinsvm.study.data.catalogue import CATALOGUE, SUITES
from epinsvm.study.data.source import DOWNLOADS, Source
from epinsvm.study.data.summary import Summaries
from epinsvm.study.errors import StudyError

BUNDLED = sorted(path.stem for path in (ROOT / "data" / "bundled").glob("*.csv"))


@pytest.fixture(autouse=True)
def no_pauses(folder, monkeypatch):
    monkeypatch.setattr(download, "_PAUSES", wait_none())


def load(entry, server="", timeout=30):
    source = Source(**entry)
    if source.source == "uci" and not source.files[0].exists():
        DOWNLOADS.mkdir(parents=True, exist_ok=True)
        download.run(source.files[0], source, server, timeout)
    return get.load(source)


@pytest.mark.parametrize("name", BUNDLED)
def test_every_source_gives_the_same_values(name, folder, uci):
    for file, text in original_files(name).items():
        (folder / file).write_bytes(text.replace("\n", "\r\n").encode())
    for source in [{"source": "bundled"}, {"source": "folder", "folder": "."}, {"source": "uci"}]:
        dataset = load({"name": name} | source, uci.address)
        assert dataset.digest == CATALOGUE[name].digest


def test_the_suite_is_whole_small_credited_and_can_be_split():
    plan, bundled = planned({"datasets": "suite"}), ROOT / "data" / "bundled"
    sets = Summaries.read(plan.checked).datasets
    assert len({CATALOGUE[each.name].uci_id for each in sets}) >= 40
    assert len({CATALOGUE[name].uci_id for name in SUITES["suite-binary"]}) >= 24
    assert sum(path.stat().st_size for path in bundled.iterdir()) < 5e6
    credits = (bundled / "README.md").read_text(encoding="utf-8")
    for each in sets:
        entry = CATALOGUE[each.name]
        assert each.digest == entry.digest and not each.separating
        (line,) = re.findall(rf"`{each.name}` \| {each.rows:,} × .*", credits)
        assert f"| {entry.uci_id} | {entry.creators} |" in line and entry.doi in line
    assert [each.name for each in sets if each.group_counts] == ["musk"]


def test_bundled_data_match_their_definitions():
    rules = {
        "monks1": lambda a: (a[0] == a[1]) | (a[4] == 1),
        "monks2": lambda a: (a == 1).sum(axis=0) == 2,
        "monks3": lambda a: (a[4] == 3) & (a[3] == 1) | (a[4] != 4) & (a[1] != 3),
    }
    for name, rule in rules.items():
        dataset = load({"name": name, "source": "bundled"})
        assert len(np.unique(dataset.X, axis=0)) == 432
        assert np.array_equal(rule(dataset.X.T), dataset.positive)
    X, benign = load_breast_cancer(return_X_y=True)
    assert originals.verified("wdbc", X, benign == 0).digest == CATALOGUE["wdbc"].digest


def test_clouds_class_is_its_block(monkeypatch):
    monkeypatch.setattr(originals, "verified", lambda key, rows, positive: (len(rows), positive))
    row = "  1.0000 -2.5 " * 5
    text = f"From: a mail of exactly ten words that holds no data\n\n{row}\n{row}\n; next\n{row}\n"
    assert originals.from_originals("cloud", lambda _: text.encode()) == (3, [True, True, False])


@pytest.mark.parametrize(
    ("name", "path"), [("haberman", "/api"), ("haberman", "/table"), ("monks1", ".zip")]
)
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("502", "answered 502"),
        ("stall", "timed out"),
        ("truncated", "cut short"),
        ("html", "web page"),
    ],
)
def test_a_failure_is_retried_then_named(name, path, fault, cause, folder, uci):
    entry, timeout = {"name": name, "source": "uci"}, 0.2 if fault == "stall" else 30
    uci.faulty_path, uci.faults = path, [fault] * 4
    with pytest.raises(StudyError, match=f"failed 3 times: .*{cause}.*uci_server.*source"):
        load(entry, uci.address, timeout)
    assert not list(folder.rglob("*.*")) and uci.faults == [fault]
    assert load(entry, uci.address, 1).digest == CATALOGUE[name].digest


@pytest.mark.parametrize("name", ["haberman", "monks2"])
def test_changed_data_are_refused(name, folder, uci):
    uci.faults = ["changed"] * 9
    with pytest.raises(StudyError, match="values have changed"):
        load({"name": name, "source": "uci"}, uci.address)
    assert not list(folder.rglob("*.*"))


def test_the_cache_works_offline_and_is_checked(uci):
    entry = {"name": "haberman", "source": "uci"}
    load(entry, uci.address)
    uci.requests.clear()
    assert load(entry, uci.address).digest == CATALOGUE["haberman"].digest and not uci.requests
    cached = DOWNLOADS / "haberman.csv"
    cached.write_text(cached.read_text()[:500])
    with pytest.raises(StudyError, match="Delete it"):
        load(entry, uci.address)


def test_any_other_set_by_its_id(uci):
    dataset = load({"name": "other", "source": "uci", "uci_id": OTHER_ID}, uci.address)
    assert dataset.X.shape == (60, 2) and list(dataset.categorical) == [False, True]
    assert dataset.columns[0] == "target (feature)" and list(dataset.X[:3, 0]) == [0, 1, 2]
    assert (dataset.classes[1], dataset.positive.sum()) == ("yes", 20)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs OpenSSL")
@pytest.mark.parametrize("name", ["haberman", "monks1"])
def test_a_bad_certificate_is_named_and_one_that_the_system_trusts_works(name, monkeypatch):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=a"
    )
    command += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out own.pem"
    subprocess.run(command.split(), check=True, capture_output=True)
    tls, entry = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), {"name": name, "source": "uci"}
    tls.load_cert_chain("own.pem", "key.pem")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with UciServer(tls) as server:
        with pytest.raises(StudyError, match="certificate is not trusted"):
            load(entry, server.address)
        monkeypatch.setenv("SSL_CERT_FILE", "own.pem")
        assert load(entry, server.address).digest == CATALOGUE[name].digest
