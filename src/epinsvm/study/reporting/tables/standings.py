"""The step that writes the leaderboard and the table of comparisons."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from epinsvm.study.analysis.records import (
    NO_TEST,
    UNCLEAR,
    UNREACHABLE,
    Comparison,
    Ranking,
    Standing,
    Verdict,
)
from epinsvm.study.analysis.results import read_table
from epinsvm.study.config.settings import Config
from epinsvm.study.labels import SELECTIONS, count, dataset_label, in_prose, p_value, points, span
from epinsvm.study.reporting.tables.layout import Field, noise_heading
from epinsvm.study.reporting.tables.markup import write
from epinsvm.study.reporting.tables.table import Cell, Column, Table

_VERDICTS = {UNCLEAR: "not significant", UNREACHABLE: "too few sets"}  # Short enough for a column.
_MOST_LEVELS = 6  # More would crowd the leaderboard, and Tables 3-4 have them all.


def run(runs: Path, verdict: Path, files: list[Path], config: Config) -> None:
    record, table = Verdict.read(verdict), read_table(runs)
    write("leaderboard", [leaderboard(each, table, config) for each in record.reported], files)
    for name, selection in {
        "comparisons": record.selection,
        "comparisons_test_tuned": "test",
    }.items():
        compared = [each for each in record.contests if each.selection == selection]
        sibling = name.endswith("tuned")
        write(
            name,
            [comparisons(each, config, sibling) for each in compared if each.comparisons],
            files,
        )


def leaderboard(contest: Standing, runs: pd.DataFrame, config: Config) -> Table:
    field, ranks = Field(config, contest.kernel), pd.Series(contest.ranks)
    runs = runs[(runs.kernel == contest.kernel) & (runs.selection == contest.selection)]
    by_noise = runs.groupby(["noise_kind", "noise", "model"]).score.mean().round(12)
    means = {f"{config.tuned_by.label} (%)": pd.Series(contest.means)}
    if 1 < len(config.noises) <= _MOST_LEVELS:
        means |= {
            f"At {noise_heading(*each, config)} noise": by_noise[each] for each in config.noises
        }
    places = ranks.rank(method="min").astype(int)
    rows = [
        [
            Cell(f"{places[model]}. {field.labels[model]}", model in config.entrants),
            Cell(f"{rank:.2f}"),
        ]
        + [Cell(f"{100 * each[model]:.2f}") for each in means.values()]
        for model, rank in contest.ranks.items()
    ]
    columns = [Column("Model"), Column("Mean rank", kind="number")]
    columns += [Column(heading, kind="number") for heading in means]
    records = [
        {"kernel": contest.kernel, "place": places[model], "model": model, "mean_rank": rank}
        | {"mean": round(contest.means[model], 12)}
        | {f"mean_{kind}_{level:g}": by_noise[kind, level, model] for kind, level in config.noises}
        for model, rank in contest.ranks.items()
    ]
    notes = [*_leaderboard_notes(contest, config), *field.notes]
    return Table(f"Leaderboard{field.with_kernel}", notes, columns, rows, records)


def _leaderboard_notes(contest: Standing, config: Config) -> Iterator[str]:
    yield (
        f"Mean rank (1 is best) and mean test score over {count(len(config.datasets), 'data set')} "
        f"and {count(config.repeats, 'split')}, with {SELECTIONS[contest.selection]} parameters."
    )
    if config.entrants:
        yield "An entrant's name is in bold."
    if isinstance(ranking := contest.ranking, Ranking):
        yield (
            f"Friedman's test of equal ranks: χ² = {ranking.statistic:.2f}, "
            f"p {'' if ranking.p < 0.001 else '= '}{p_value(ranking.p)}. By Nemenyi's test, mean "
            f"ranks closer than {ranking.critical_difference:.2f} do not differ significantly."
        )
    else:
        yield "The order alone is no evidence that the models differ."


def comparisons(contest: Standing, config: Config, sibling: bool = False) -> Table:
    field, rows = Field(config, contest.kernel), contest.comparisons
    by_set, one_rival = rows[0].dataset is not None, len({row.rival for row in rows}) == 1
    one_model = not one_rival and len({row.model for row in rows}) == 1
    shown = {
        Column("Data set"): [dataset_label(row.dataset) for row in rows if row.dataset],
        Column("Model"): [field.labels[row.model] for row in rows if not one_model],
        Column("Rival"): [field.labels[row.rival] for row in rows if not one_rival],
        Column("Mean", kind="number"): [points(row.difference) for row in rows],
        Column("Typical", kind="number"): [points(row.estimate) for row in rows if not by_set],
        Column("Interval", kind="number"): [span(r.interval) if r.interval else "–" for r in rows],
        Column("Win/tie/loss", kind="number"): ["/".join(map(str, r.win_tie_loss)) for r in rows],
        Column("p", kind="number"): [p_value(row.p) for row in rows],
        Column("Verdict"): [_VERDICTS.get(row.verdict, row.verdict) for row in rows],
    }
    shown = {column: texts for column, texts in shown.items() if texts}
    who = field.labels[rows[0].model] if one_model else "Each model"
    if config.entrants[1:] and not one_model:
        who = "Each entrant"
    title = f"{who} against {field.labels[rows[0].rival] if one_rival else 'each rival'}"
    title += field.with_kernel + (", test-tuned" if sibling else "")
    return Table(
        title,
        [*_comparison_notes(contest, config), *field.notes],
        list(shown),
        [list(map(Cell, row)) for row in zip(*shown.values(), strict=True)],
        [_record(contest, row) for row in rows],
    )


def _comparison_notes(contest: Standing, config: Config) -> Iterator[str]:
    rows, measure = contest.comparisons, in_prose(config.tuned_by.label)
    yield f"Differences in points of {measure}, with {SELECTIONS[contest.selection]} parameters."
    if rows[0].dataset is None:
        yield (
            f"Each of {len(config.datasets)} data sets gives one difference. The typical one is "
            "the Hodges-Lehmann estimate over the sets where the two models differ, and the "
            "interval and p are those of Wilcoxon's signed-rank test."
        )
    else:
        yield (
            "Each split gives one difference. The interval and p are those of the t-test that "
            "Nadeau and Bengio corrected for splits that share rows."
        )
    if rows[1:]:
        yield f"Both are for the 5% level, with Holm's correction for {len(rows)} comparisons."
    else:
        yield "Both are for the 5% level."
    yield "A difference of less than half a point is a tie."
    if any(row.verdict == NO_TEST for row in rows):
        yield "One split, a given test file or a difference that never varies allows no test."


def _record(contest: Standing, row: Comparison) -> dict[str, object]:
    low, high = row.interval or (None, None)
    numbers = {"mean": row.difference, "estimate": row.estimate, "low": low, "high": high}
    return (
        {"kernel": contest.kernel, "dataset": row.dataset, "model": row.model, "rival": row.rival}
        | {name: value and round(value, 12) for name, value in numbers.items()}
        | dict(zip(["wins", "ties", "losses"], row.win_tie_loss, strict=True))
        | {"p": row.p, "verdict": row.verdict}
    )
