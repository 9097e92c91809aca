"""Runs one step of the workflow: `python -m epinsvm.study.jobs.runner < call.json`.

A step is a module with a function `run`. It gets the rule's inputs, outputs and settings by name.
"""

import gc
import json
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import validate_call

from epinsvm.study.errors import StudyError
from epinsvm.study.jobs import store


def run_step(
    module: str, arguments: dict[str, Any], outputs: dict[str, Any], watched: dict[str, str]
) -> None:
    store.watched.update(watched)
    store.check_watched()
    # Collecting as often as Python does costs a fifth of the start-up, and frees next to nothing.
    gc.set_threshold(200_000, 100, 100)
    step = import_module(module)
    with ExitStack() as stack:

        def drafts(paths: str | list[str]) -> Any:
            if isinstance(paths, list):
                return [drafts(path) for path in paths]
            return stack.enter_context(store.written(Path(paths)))

        validate_call(step.run)(**arguments, **{key: drafts(each) for key, each in outputs.items()})


def main() -> None:
    call = json.load(sys.stdin)
    try:
        run_step(**call)
    except StudyError as error:
        sys.exit(f"epinsvm: {error}")
    except Exception as error:
        sys.exit(f"epinsvm: {StudyError.unexpected(call['module'], error)}")
    gc.freeze()  # Spares the interpreter a last collection of all that was imported.


if __name__ == "__main__":
    main()
