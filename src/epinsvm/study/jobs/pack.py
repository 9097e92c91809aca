"""Packs a finished study as the published contest: `python -m epinsvm.study.jobs.pack FOLDER`."""

import argparse
import json
import sys
from pathlib import Path

from epinsvm.study.config.settings import Config
from epinsvm.study.data.summary import Summaries
from epinsvm.study.errors import StudyError
from epinsvm.study.fitting.records import Result, Results
from epinsvm.study.jobs import archive, store
from epinsvm.study.jobs.fits import Place
from epinsvm.study.jobs.plan import CHECKS, JOBS
from epinsvm.study.jobs.reuse import publishable


def pack(folder: Path, target: Path) -> int:
    """Returns the number of results. The code may have changed since the study ran."""
    provenance = json.loads((folder / "results" / "provenance.json").read_bytes())
    if provenance.get("reused"):
        raise StudyError("that study reused published runs. Run it with --config reuse=false.")
    used = store.in_use(folder)
    (checked,) = (path for path in used if path.parent == CHECKS)
    found = {
        Place(result.cell, result.kernel, model): _to_publish(result, model)
        for path in used
        if path.parent == JOBS
        for result in Results.read(folder / path).results
        for model in {run.model for run in result.runs}
    }
    config, datasets = Config(**provenance["config"]), Summaries.read(folder / checked).datasets
    results = {key: found[place] for key, place in publishable(config, datasets)}
    if len(results) < len(found):
        raise StudyError("that study has a model from a user's module, which others cannot refit.")
    target.parent.mkdir(exist_ok=True)
    archive.write(target, provenance, results)
    return len(results)


def _to_publish(result: Result, model: str) -> Result:
    """One model's part. Decision values would make the file twenty times as large."""
    own = {
        name: [each for each in getattr(result, name) if each.model == model]
        for name in Result.BY_MODEL
    }
    for place, run in enumerate(own["runs"]):
        brief = {"values": [], "seconds": round(run.outcome.seconds, 4)}
        own["runs"][place] = run.model_copy(
            update={"outcome": run.outcome.model_copy(update=brief)}
        )
    return result.model_copy(update=own | {"search_seconds": round(result.search_seconds, 4)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the study ran")
    try:
        count = pack(parser.parse_args().folder, archive.CONTEST)
    except (StudyError, OSError) as error:
        sys.exit(f"epinsvm: {error}")
    size = archive.CONTEST.stat().st_size / 2**20
    print(f"Packed {count:,} results into {archive.CONTEST} ({size:.1f} MB).")


if __name__ == "__main__":
    main()
