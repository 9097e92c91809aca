"""The step that draws the differences and the critical-difference diagram from the verdict."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from epinsvm.study.analysis.records import BETTER, WORSE, NoRanking, Ranking, Standing, Verdict
from epinsvm.study.labels import SELECTIONS
from epinsvm.study.reporting.figures import differences, style


def run(verdict: Path, files: list[Path]) -> None:
    record = Verdict.read(verdict)
    style.save(differences.draw(record), "differences", files)
    style.save(draw(record), "ranks", files)


def draw(record: Verdict) -> Figure:
    contests = record.reported
    rankings = [each.ranking for each in contests if isinstance(each.ranking, Ranking)]
    lines = max((len(each.ranks) + len(each.groups) / 2 for each in rankings), default=0)
    titles = [
        f"{style.kernel_title(contest.kernel, record.has_kernels)}, {SELECTIONS[record.selection]}"
        for contest in contests
    ]
    figure, axes = style.panels(
        titles,
        most_columns=1,
        height=(0.24 if lines < 15 else 0.15) * lines + (0.6 if lines else 0.1),
    )
    for panel, contest in zip(axes, contests, strict=True):
        if isinstance(contest.ranking, NoRanking):
            panel.text(0.5, 0.5, contest.ranking.why_not, ha="center", va="center")
            panel.set_axis_off()
        else:
            _diagram(panel, contest.ranking, contest, record)
    return figure


def _diagram(panel: Axes, ranking: Ranking, contest: Standing, record: Verdict) -> None:
    look = style.looks(record.featured)
    ranks, reach = ranking.ranks, ranking.critical_difference
    notes = {
        each.model: f" ({each.verdict})"
        for each in contest.comparisons
        if each.verdict in (BETTER, WORSE) and not record.entrants
    }
    notes |= dict.fromkeys(record.entrants, " (entrant)") or {contest.control: " (control)"}
    bottom = len(ranks) + len(ranking.groups) / 2
    panel.plot([1, 1 + reach], [-1, -1], color="black", marker="|", markersize=6)
    for row, (model, rank) in enumerate(ranks.items()):
        panel.plot([rank, rank], [row, bottom], color="#cccccc", linewidth=0.6)
        panel.plot(rank, row, markersize=6, **look[model])
    for row, group in enumerate(ranking.groups):
        ends = [ranks[group[0]] - 0.02, ranks[group[-1]] + 0.02]
        panel.plot(
            ends,
            [len(ranks) + row / 2 - 0.2] * 2,
            color="black",
            linewidth=3,
            solid_capstyle="butt",
        )
    names = [
        style.label(record.marked_labels[model], 70) + notes.get(model, "") + f"  {rank:.2f}"
        for model, rank in ranks.items()
    ]
    panel.set_yticks(
        range(-1, len(ranks)),
        [f"Critical difference  {reach:.2f}", *names],
        fontfamily=style.fonts(),
    )
    panel.set(
        ylim=(bottom, -1.6),
        xlim=(0.9, max(len(ranks), 1 + reach) + 0.1),
        xticks=range(1, len(ranks) + 1, 1 + len(ranks) // 16),
    )
    panel.set_xlabel(f"Mean rank (1 is best). Friedman's test: p = {ranking.p:.3g}")
