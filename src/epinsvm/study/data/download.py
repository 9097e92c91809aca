"""Downloads from UCI, with time-outs and bounded retries, into a cache that works offline."""

import io
import socket
import time
import urllib.request
import zipfile
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError

from epinsvm.study.data import originals
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.errors import StudyError

CACHE = Path("data/downloads")
TARGET = "target"  # The label column's name in the cached table of a set outside the catalogue.
_PAUSES = (0.5, 2.0)  # Seconds before the second and the third attempt.


def catalogue_copy(key: str, server: str, timeout: float) -> Path:
    entry = CATALOGUE[key]

    def fetch() -> str:
        if entry.address is None:
            features, labels = _table(entry.uci_id, server)
            positive = labels.astype(str).str.strip() == entry.positive
            return originals.to_copy(originals.verified(key, features.to_numpy(), positive))
        with urllib.request.urlopen(server + entry.address) as reply:
            body = reply.read()
        if body.lstrip().startswith(b"<"):
            raise StudyError(_WEB_PAGE)
        read = (
            zipfile.ZipFile(io.BytesIO(body)).read
            if entry.address.endswith(".zip")
            else lambda _: body
        )
        return originals.to_copy(originals.from_originals(key, read))

    way_out = f"set source to a folder that holds {' and '.join(entry.files)}"
    return _cached(CACHE / f"{key}.csv", fetch, server, timeout, way_out)


def table_copy(uci_id: int, server: str, timeout: float) -> Path:
    def fetch() -> str:
        features, labels = _table(uci_id, server)
        return str(features.assign(**{TARGET: labels}).to_csv(index=False))

    way_out = "download the file yourself and list it with path and target"
    return _cached(CACHE / f"uci-{uci_id}.csv", fetch, server, timeout, way_out)


def _cached(
    path: Path, fetch: Callable[[], str], server: str, timeout: float, way_out: str
) -> Path:
    if path.exists():
        return path
    usual_timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(timeout)  # ucimlrepo has no time-out of its own.
    try:
        for pause in (*_PAUSES, None):
            try:
                text = fetch()
                break
            except Exception as error:  # ucimlrepo lets a dozen kinds of error escape.
                if pause is None:
                    raise StudyError(
                        f"the download from {server} failed {len(_PAUSES) + 1} times: "
                        f"{_cause(error, timeout)}. "
                        f"Try again later, set uci_server to a mirror, or {way_out}."
                    ) from error
                time.sleep(pause)
    finally:
        socket.setdefaulttimeout(usual_timeout)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_text(text, encoding="utf-8")
    return partial.replace(path)


def _table(uci_id: int, server: str) -> tuple[Any, Any]:
    """The features and the label column, by their roles."""
    import ucimlrepo.fetch  # noqa: PLC0415 (it imports pandas, which a cached run does not need)

    ucimlrepo.fetch.API_BASE_URL = f"{server}/api/dataset"
    data = ucimlrepo.fetch.fetch_ucirepo(id=uci_id).data
    targets = [] if data.targets is None else list(data.targets.columns)
    if len(targets) != 1 or data.features is None:
        raise StudyError(
            f"UCI set {uci_id} has the target columns {targets}, and the study needs one"
        )
    return data.features, data.targets.iloc[:, 0]


_WEB_PAGE = "the server sent a web page or other text in place of the data"


def _cause(error: BaseException, timeout: float) -> str:
    """What really went wrong. ucimlrepo hides it behind its own errors."""
    chain = [error]
    while not isinstance(chain[-1], StudyError) and (
        inner := chain[-1].__cause__ or chain[-1].__context__
    ):
        chain.append(inner)
    for link in chain:
        if isinstance(link, HTTPError):
            return f"the server answered {link.code} {link.reason}"
        if isinstance(link, TimeoutError):
            return f"it timed out after {timeout:g} s of silence"
        if isinstance(link, HTTPException):
            return f"the reply was cut short ({type(link).__name__})"
        if isinstance(link, (KeyError, ValueError, zipfile.BadZipFile)):
            return f"{_WEB_PAGE} ({type(link).__name__})"
    return str(chain[-1]).rstrip(".")
