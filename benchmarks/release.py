"""The first release, from the repository's history, as a peer."""

import io
import os
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RELEASE, _COMMIT = "epinsvm 0.1.0", "a7a1466"


@contextmanager
def first_release() -> Iterator[tuple[Path, dict[str, str]]]:
    """Its files, and the environment in which Python imports them."""
    archive = subprocess.check_output(["git", "archive", _COMMIT], cwd=Path(__file__).parents[1])
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        yield Path(folder), os.environ | {"PYTHONPATH": f"{folder}/src"}
