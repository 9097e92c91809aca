"""The two commands without a new process, which spares each call a second."""

import csv
import io
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

from epinsvm import cli


def epinsvm(*arguments):
    """What it printed. A refusal raises `SystemExit` with its message."""
    with (
        patch("sys.argv", ["epinsvm", *map(str, arguments)]),
        redirect_stdout(io.StringIO()) as out,
    ):
        cli.main()
    return out.getvalue()


def records(path, separator=","):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))
