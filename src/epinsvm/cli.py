"""The `epinsvm` command. It imports nothing heavy, so that help and version answer at once."""

import argparse
import sys
from pathlib import Path

from epinsvm import __version__
from epinsvm.study.bundle import PRESETS, ROOT
from epinsvm.study.errors import StudyError
from epinsvm.study.jobs import store
from epinsvm.study.jobs.console import console


def main() -> None:
    parser = _parser()
    arguments, further = parser.parse_known_args()
    if further and arguments.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(further)}")
    try:
        if arguments.command == "run":
            _run(snakemake_arguments(further, arguments.preset, arguments.slurm))
        elif arguments.command == "clean":
            _clean()
        elif arguments.command == "init":
            _init()
        else:
            _compare(arguments.results)
    except (StudyError, OSError) as error:
        sys.exit(f"epinsvm: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="epinsvm", description="Reproduce and extend the Epin-SVM study."
    )
    parser.add_argument("--version", action="version", version=f"epinsvm {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser(
        "run",
        help="run the study in this folder",
        description="Run the study here on all cores, with config.yaml if there is one.",
        epilog="Further arguments go to Snakemake: epinsvm run --cores 2 --configfile mine.yaml",
        allow_abbrev=False,
    )
    run.add_argument(
        "--preset",
        choices=sorted(path.stem for path in PRESETS.glob("*.yaml")),
        help="a ready-made config",
    )
    run.add_argument("--slurm", action="store_true", help="submit the fits to SLURM")
    commands.add_parser("init", help="write a config.yaml to edit")
    commands.add_parser("clean", help="remove the stored results that the last run did not use")
    compare = commands.add_parser("compare", help="say whether a run agrees with the published one")
    compare.add_argument(
        "results", nargs="?", type=Path, default=Path("results"), help="the run's results folder"
    )
    return parser


def snakemake_arguments(further: list[str], preset: str | None, slurm: bool) -> list[str]:
    """Later arguments win, so the user's come last; an option before them keeps targets apart."""
    command = ["--cores", "all"]
    if slurm:
        command += ["--profile", str(ROOT / "workflow" / "profiles" / "slurm")]
    # A second --configfile would replace the first, so the preset joins the user's.
    words = [
        part
        for word in further
        for part in (word.split("=", 1) if word.startswith("--configfile") else [word])
    ]
    if preset:
        file = str(PRESETS / f"{preset}.yaml")
        lists = [
            place for place, word in enumerate(words) if word in ("--configfile", "--configfiles")
        ]
        if lists:
            words.insert(lists[-1] + 1, file)
        else:
            command += ["--configfile", file]
    return [*command, "--snakefile", str(ROOT / "Snakefile"), *words]


def _run(arguments: list[str]) -> None:
    """Snakemake runs in this process, so that killing the command cannot leave it running."""
    from snakemake.cli import main as snakemake  # noqa: PLC0415 (slow to import)

    with console.quiet():
        snakemake(arguments)


def _clean() -> None:
    entries, size = store.clean()
    print(f"Removed {entries:,} unused entries ({size / 2**20:,.1f} MB) from {store.STORE}.")


def _init() -> None:
    try:
        with Path("config.yaml").open("xb") as file:
            file.write((ROOT / "config.yaml").read_bytes())
    except FileExistsError:
        raise StudyError("config.yaml exists already, and was left as it is.") from None
    print("Wrote config.yaml. Edit it, then run: epinsvm run")


def _compare(results: Path) -> None:
    from epinsvm.study.analysis.published import compare  # noqa: PLC0415 (imports pandas)

    agrees, message = compare(results)
    print(message)
    sys.exit(0 if agrees else 1)
