"""A quiet console: Snakemake writes to a log, and the user sees a progress bar."""

import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from epinsvm.study.jobs.store import stored_fits

LOG = Path("logs/run.log")
_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"


class Console:
    """Outside `quiet`, as under plain Snakemake, it leaves the output alone."""

    def __init__(self) -> None:
        self.explained = False  # Whether the workflow has said why it failed.
        self._screen: IO[str] | None = None
        self._buffer: IO[bytes] | None = None
        self._log: Path | None = None
        self._pending: dict[str, float] | None = None
        self._notice = ""
        self._done = threading.Event()
        self._bar = threading.Thread(target=self._show_progress, daemon=True)

    @contextmanager
    def quiet(self) -> Iterator[None]:
        """Output is held back until jobs start. If none do, as in a dry run, it is shown."""
        usual = os.dup(1), os.dup(2)
        failed = True
        with tempfile.TemporaryFile() as self._buffer, os.fdopen(os.dup(2), "w") as self._screen:
            _redirect(self._buffer.fileno(), self._buffer.fileno())
            try:
                yield
            except SystemExit as exit:
                failed = bool(exit.code)
                if isinstance(exit.code, str):  # It says all, and Python prints it.
                    self._buffer.truncate(0)
                raise
            finally:
                self._done.set()
                _redirect(*usual)
                if self._log:
                    self._bar.join()
                    self._sum_up(self._log, failed)
                else:
                    self._buffer.seek(0)
                    shutil.copyfileobj(self._buffer, sys.stdout.buffer)

    def start(self) -> None:
        """Jobs are about to run, in the working folder."""
        if self._buffer is None:
            return
        self._log = LOG.resolve()
        self._log.parent.mkdir(exist_ok=True)
        self._log.unlink(missing_ok=True)  # A job of a killed run may still write to the old one.
        with self._log.open("ab") as log:
            self._buffer.seek(0)
            shutil.copyfileobj(self._buffer, log)
            log.flush()
            _redirect(log.fileno(), log.fileno())
        self._bar.start()

    def expect(self, costs: Mapping[str, float], notice: str) -> None:
        """Progress is the share of these fits' costs that has been paid. `notice` comes first."""
        if self._pending is None:
            if notice:
                print(notice, file=sys.stderr)
            self._notice = notice
            self._pending = {key: costs[key] for key in costs.keys() - stored_fits()}

    def _show_progress(self) -> None:
        from tqdm import tqdm  # noqa: PLC0415 (`epinsvm --help` does without)

        assert self._screen
        on_screen = self._screen.isatty()
        options: dict[str, Any] = {"file": self._screen, "smoothing": 0, "miniters": 0}
        options |= {"mininterval": 0 if on_screen else 30, "ncols": None if on_screen else 70}
        with tqdm(desc="Reading the data", bar_format="{desc} {elapsed}", **options) as bar:
            stopping = False
            while not stopping:
                stopping = self._done.wait(0.5)
                if self._pending is not None and bar.total is None:
                    if self._notice:
                        bar.write(self._notice, self._screen)
                        self._screen.flush()
                    bar.desc, bar.bar_format = "Fitting", _BAR
                    bar.total = sum(self._pending.values())
                if self._pending:
                    made = self._pending.keys() & stored_fits()
                    bar.n = min(bar.n + sum(map(self._pending.pop, made)), bar.total)
                if self._pending == {}:
                    bar.desc, bar.bar_format = "Writing the results", "{desc} {elapsed}"
                bar.update(0)
        self._screen.flush()

    def _sum_up(self, log: Path, failed: bool) -> None:
        lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
        warnings = sum("Warning: " in line for line in lines)
        print(f"Log: {log}" + (f" (warnings: {warnings})" if warnings else ""), file=sys.stderr)
        if failed and not self.explained:
            print(*lines[-15:], sep="\n", file=sys.stderr)


def _redirect(out: int, errors: int) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os.dup2(out, 1)
    os.dup2(errors, 2)


console = Console()
