"""A stand-in for UCI on loopback, built from the bundled data. It can be told to misbehave."""

import io
import json
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from samples import catalogue_set

from epinsvm.study.data.catalogue import CATALOGUE

OTHER_ID = 267


def shuffled_rows(name):
    """A bundled set as rows of text in another order: the features, then the label."""
    dataset = catalogue_set(name)
    rows = [
        [*(f"{value:.12g}" for value in row), CATALOGUE[name].classes[code]]
        for row, code in zip(dataset.X, dataset.y, strict=True)
    ]
    return [rows[n] for n in np.random.RandomState(0).permutation(len(rows))]


def original_files(name):
    """The set's files, laid out as UCI's are."""
    rows = shuffled_rows(name)
    if name.startswith("monks"):
        lines = [f" {row[-1]} {' '.join(row[:-1])} data_{n}" for n, row in enumerate(rows)]
    elif name == "wdbc":
        lines = [",".join([str(800 + n), row[-1], *row[:-1]]) for n, row in enumerate(rows)]
    else:
        lines = [",".join(row[-1:] + row[:-1] if name == "spect" else row) for row in rows]
    files = CATALOGUE[name].files
    return {file: "\n".join(lines[n :: len(files)]) + "\n" for n, file in enumerate(files)}


def _table(uci_id):
    if uci_id == OTHER_ID:
        return [[str(n % 7), "ab"[n % 2], "no" if n % 3 else "yes"] for n in range(60)]
    return shuffled_rows(next(key for key, entry in CATALOGUE.items() if entry.uci_id == uci_id))


class UciServer(ThreadingHTTPServer):
    """`faults` are used up in turn by the requests whose path contains `faulty_path`."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.address = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.faults, self.faulty_path, self.requests = [], "", []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def content(self, path, changed):
        if path.endswith(".zip"):
            archive = io.BytesIO()
            with zipfile.ZipFile(archive, "w") as files:
                for name in ("monks1", "monks2", "monks3"):
                    ((file, text),) = original_files(name).items()
                    files.writestr(file, text.replace(" 2 ", " 9 ", changed))
            return archive.getvalue()
        uci_id = int(path.rpartition("=")[2])
        rows = _table(uci_id)
        names = ["id", "target", *(f"column{n}" for n in range(1, len(rows[0])))]
        if path.startswith("/api/dataset"):
            roles = ["ID", *["Feature"] * (len(names) - 2), "Target"]
            data = {
                "uci_id": uci_id,
                "name": "A data set",
                # Absolute, as UCI's is, and of no use here: a client has to go to the mirror.
                "data_url": f"https://localhost:{self.server_port}/table?id={uci_id}",
                "variables": [{"name": n, "role": r} for n, r in zip(names, roles, strict=True)],
                "additional_info": None,
                "intro_paper": None,
            }
            return json.dumps({"status": 200, "data": data}).encode()
        rows[0][0] += "1" * changed
        lines = [names, *([str(n), *row] for n, row in enumerate(rows))]
        return "".join(",".join(line) + "\n" for line in lines).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        fault = server.faults.pop(0) if server.faults and server.faulty_path in self.path else None
        if fault == "502":
            self.send_error(502)
            return
        if fault == "stall":
            server.closing.wait()
            return
        body = server.content(self.path, fault == "changed")
        if fault == "html":
            body = b"<!doctype html>\n<html><body>Down for maintenance</body></html>"
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body[: len(body) // 2] if fault == "truncated" else body)

    def log_message(self, *parts):
        pass
