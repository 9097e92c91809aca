"""The processor time of a fit, without the time that Numba takes to compile or load its code."""

import time

from numba.core import event

_COMPILING = "numba:compiler_lock"


class Stopwatch(event.Listener):
    """Adds up the `seconds` of its `with` blocks."""

    def __init__(self) -> None:
        self.seconds, self._depth = 0.0, 0  # Compiling one function compiles those that it calls.

    def __enter__(self) -> None:
        event.register(_COMPILING, self)
        self.seconds -= time.process_time()

    def __exit__(self, *error: object) -> None:
        self.seconds += time.process_time()
        event.unregister(_COMPILING, self)

    def on_start(self, _: object) -> None:
        if not self._depth:
            self.seconds += time.process_time()
        self._depth += 1

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if not self._depth:
            self.seconds -= time.process_time()
