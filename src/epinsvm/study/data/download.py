"""The step that downloads a set from UCI, with time-outs and bounded retries."""

import io
import socket
import ssl
import urllib.request
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.error import HTTPError
from urllib.parse import urlsplit

import certifi
import ucimlrepo.fetch
from tenacity import Retrying, stop_after_attempt, wait_exponential

from epinsvm.study.data import originals
from epinsvm.study.data.catalogue import CATALOGUE
from epinsvm.study.data.readers.cells import plain
from epinsvm.study.data.source import Source
from epinsvm.study.errors import StudyError

_ATTEMPTS = 3
_PAUSES = wait_exponential(multiplier=0.5, exp_base=4)


def run(table: Path, source: Source, server: str, timeout: float) -> None:
    usual_timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(timeout)  # ucimlrepo has no time-out of its own.
    retrying = Retrying(stop=stop_after_attempt(_ATTEMPTS), wait=_PAUSES, reraise=True)
    try:
        with _requests_to(server):
            text = retrying(_fetch, source, server)
    except Exception as error:  # ucimlrepo lets a dozen kinds of error escape.
        way_out = "download the file yourself and list it with path and target"
        if source.name in CATALOGUE:
            files = " and ".join(CATALOGUE[source.name].files)
            way_out = f"set source to a folder that holds {files}"
        raise StudyError(
            f"data set {source.name!r}: the download from {server} failed {_ATTEMPTS} times: "
            f"{_cause(error, timeout)}. Try again later, set uci_server to a mirror, or {way_out}."
        ) from error
    finally:
        socket.setdefaulttimeout(usual_timeout)
    table.write_text(text, encoding="utf-8")


@contextmanager
def _requests_to(server: str) -> Iterator[None]:
    """Send every request to this server, with one set of trusted certificates.

    UCI's reply has the table's absolute address, which a mirror repeats. And ucimlrepo, which has
    no options, trusts certifi for its first request and the system for its second.
    """
    trusted, usual = ssl.create_default_context(), urllib.request.urlopen
    trusted.load_verify_locations(certifi.where())

    def urlopen(request: str | urllib.request.Request, **_: object) -> Any:
        address = request if isinstance(request, str) else request.full_url
        if not address.startswith(f"{server}/"):
            address = server + urlsplit(address)._replace(scheme="", netloc="").geturl()
        return usual(address, context=trusted)

    with patch.object(urllib.request, "urlopen", urlopen):
        yield


def _fetch(source: Source, server: str) -> str:
    """The set as CSV."""
    if source.uci_id:
        features, labels = _table(source.uci_id, server)
        features = features.rename(
            columns=lambda name: f"{name} (feature)" if plain(name) == "target" else name
        )
        return str(features.assign(target=labels).to_csv(index=False))
    key, entry = source.name, CATALOGUE[source.name]
    if entry.address is None:
        features, labels = _table(entry.uci_id, server)
        positive = labels.astype(str).str.strip() == entry.classes[1]
        return originals.to_copy(originals.verified(key, features.to_numpy(), positive))
    with urllib.request.urlopen(server + entry.address) as reply:
        body = reply.read()
    if body.lstrip().startswith(b"<"):
        raise StudyError(_WEB_PAGE)
    zipped = entry.address.endswith(".zip")
    read = zipfile.ZipFile(io.BytesIO(body)).read if zipped else lambda _: body
    return originals.to_copy(originals.from_originals(key, read))


def _table(uci_id: int, server: str) -> tuple[Any, Any]:
    """The features and the label column, by their roles."""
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
        if isinstance(link, ssl.SSLCertVerificationError):
            return f"the server's certificate is not trusted ({link.verify_message})"
        if isinstance(link, TimeoutError):
            return f"it timed out after {timeout:g} s of silence"
        if isinstance(link, HTTPException):
            return f"the reply was cut short ({type(link).__name__})"
        if isinstance(link, (KeyError, ValueError, zipfile.BadZipFile)):
            return f"{_WEB_PAGE} ({type(link).__name__})"
    return str(chain[-1]).rstrip(".")
