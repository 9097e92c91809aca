import gc

import pytest
from uci_server import UciServer


def pytest_collection_modifyitems(items):
    """The longest test goes first, or one worker would run it alone at the end."""
    items.sort(key=lambda item: "test_any_history" not in item.name)


def pytest_collection_finish():
    """statsmodels collects garbage in every Holm correction, and would scan all the imports."""
    gc.freeze()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def uci(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with UciServer() as server:
        yield server
