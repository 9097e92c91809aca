"""The `epinsvm` command. It imports nothing heavy, so that help and version answer at once."""

import argparse
import sys
from importlib import import_module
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
        elif arguments.command in ("fit", "predict"):
            options = vars(arguments)
            import_module(f"epinsvm.practice.{options.pop('command')}").run(**options)
        elif arguments.command == "clean":
            _clean()
        elif arguments.command == "init":
            _init()
        else:
            _compare(arguments.results)
    except (StudyError, OSError) as error:
        sys.exit(f"epinsvm: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="epinsvm",
        description="Reproduce and extend the Epin-SVM study, or fit to noisy labels.",
        suggest_on_error=True,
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
    _add_fit(
        commands.add_parser(
            "fit",
            help="fit a model to a table, and list its suspect labels",
            description="Fit a model to a table, say how well it does, and list suspect labels.",
            epilog="A COLUMN is a name, or a number from 1. Repeat an option for several.",
        )
    )
    _add_predict(
        commands.add_parser(
            "predict",
            help="give new rows a class, by a fitted model",
            description="Write a file's rows as CSV, each with a class and probabilities.",
        )
    )
    return parser


def _add_fit(fit: argparse.ArgumentParser) -> None:
    add = fit.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, Excel, ARFF, KEEL, LIBSVM or .mat")
    add("--target", metavar="COLUMN", help="the label column; also first or last")
    add("--group", metavar="COLUMN", help="such as the patient: no fold parts rows that share it")
    for option, meaning in [
        ("--drop", "leave this column out"),
        ("--keep", "it looks like an identifier, but is a feature"),
        ("--categorical", "its numbers are categories"),
    ]:
        add(option, metavar="COLUMN", action="append", help=meaning)
    add(
        "--positive",
        metavar="LABEL",
        action="append",
        help="the positive class, against all others",
    )
    add("--test-path", metavar="FILE", help="measure on these rows, in place of folds")
    add("--max-rows", metavar="N", help="fit to a stratified sample")
    add(
        "--scoring",
        metavar="METRIC",
        default="accuracy",
        help="what to aim for (default: accuracy)",
    )
    add("--seed", metavar="N", default=0, help="for the folds and the sample (default: 0)")
    add("--model", type=Path, metavar="PATH", help="default: NAME-model.npz, for NAME.csv")
    add("--suspects", type=Path, metavar="PATH", help="default: NAME-suspects.csv")
    _add_shared(fit)


def _add_predict(predict: argparse.ArgumentParser) -> None:
    add = predict.add_argument
    add("model", type=Path, metavar="MODEL", help="the file that fit saved")
    add("file", type=Path, metavar="FILE", help="the new rows; they need no label")
    add("--output", type=Path, metavar="PATH", help="default: NAME-predictions.csv, for NAME.csv")
    _add_shared(predict)


def _add_shared(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--force", action="store_true", help="replace outputs that exist, but never an input")
    add("--header", action=argparse.BooleanOptionalAction, help="whether FILE names its columns")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--decimal", metavar="MARK", help=". or , where FILE does not show which it uses")
    add("--encoding", metavar="NAME", help="for text that is not UTF-8, such as cp1252")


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
