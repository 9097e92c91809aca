"""Runs one workflow step: `python -m epinsvm.study.jobs.runner JOB --input ... --output ...`.

JOB is JSON with the step's module and settings. A step reads no config of its own, so Snakemake
sees everything that its result depends on.
"""

import argparse
import gc
import json
import sys
from importlib import import_module
from pathlib import Path

from epinsvm.study.errors import StudyError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=json.loads)
    parser.add_argument("--input", nargs="*", type=Path, default=[])
    parser.add_argument("--output", nargs="*", type=Path, default=[])
    arguments = parser.parse_args()
    gc.disable()  # Collecting during imports costs a fifth of the start-up, and frees nothing.
    module = import_module(f"epinsvm.study.{arguments.job['step']}")
    gc.freeze()
    gc.enable()
    try:
        module.run(arguments.input, arguments.output, **arguments.job["settings"])
    except StudyError as error:
        sys.exit(f"epinsvm: {error}")


if __name__ == "__main__":
    main()
