"""The generated part of docs/performance.md, and its plot."""

import math
from pathlib import Path

import pandas as pd

from epinsvm.study.reporting.figures import style

DOCS = Path(__file__).resolve().parents[1] / "docs"
MEASURED = Path(__file__).with_name("measured.csv")
_MARK = "<!-- make benchmark rewrites everything below. -->\n"
_SECTIONS = {
    "The study": ["grid_point", "default_run", "growth", "larger_sets", "extended"],
    "Searching a grid": ["search", "liquid", "epin_grid", "coarse_grids"],
    "AutoSVC": ["auto_svc", "large_auto_svc"],
    "One Gaussian fit": ["gaussian"],
    "One linear fit": ["linear"],
    "Other shapes": ["sparse_text", "wide", "many_classes", "polynomial"],
    "Formulas and twin models": [
        "tuning_the_rescaled_hinge",
        "tuning_a_formula",
        "tuning_the_twin",
        "large_bounded_fit",
    ],
    "Reading files": ["reading"],
    "Predicting and starting up": ["predict", "start_up"],
}


def write_page() -> None:
    table = pd.read_csv(MEASURED)
    table["ratio"] = table.peer_seconds / table.seconds
    page = DOCS / "performance.md"
    text = page.read_text(encoding="utf-8").partition(_MARK)[0] + _MARK
    for title, names in _SECTIONS.items():
        text += f"\n## {title}\n\n{_markdown(table[table.benchmark.isin(names)])}"
    page.write_text(text, encoding="utf-8")
    _plot(table[table.benchmark.isin(["gaussian", "linear"])])


def _duration(seconds: float) -> str:
    unit, size = next(
        pair for pair in [("h", 3600), ("s", 1), ("ms", 1e-3), ("µs", 1e-6)] if seconds >= pair[1]
    )
    return f"{float(f'{seconds / size:.3g}'):,g} {unit}"


def _markdown(rows: pd.DataFrame) -> str:
    columns = {
        "work": ("Work", str),
        "data": ("Data", str),
        "rows": ("Rows", "{:,}".format),
        "C": ("C", "{:g}".format),
        "seconds": ("epinsvm", _duration),
        "peer": ("Peer", str),
        "peer_seconds": ("Its time", _duration),
        "ratio": (
            "Speed-up",
            lambda ratio: f"{float(f'{ratio:.3g}'):,g}×" + " (slower)" * (ratio < 1),
        ),
        "excess": ("Objective", "{:+.0e}".format),
        "lead": ("Accuracy", lambda lead: f"{100 * lead:+.1f}"),
        "megabytes": ("Peak MB", "{:,.0f}".format),
        "peer_megabytes": ("Its MB", "{:,.0f}".format),
    }
    columns = {
        key: value for key, value in columns.items() if key in rows.dropna(axis=1, how="all")
    }
    lines = [[title for title, _ in columns.values()], ["---"] * len(columns)]
    lines += [
        ["" if pd.isna(row[key]) else show(row[key]) for key, (_, show) in columns.items()]
        for _, row in rows.iterrows()
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _plot(fits: pd.DataFrame) -> None:
    if fits.empty:
        return
    groups = dict(list(fits.groupby("work", sort=False)))
    figure, axes = style.panels([work.replace(" fit", "") for work in groups], height=2.2)
    for panel, rows in zip(axes, groups.values(), strict=True):
        panel.vlines(rows["rows"], rows.seconds, rows.peer_seconds, color="#cccccc", linewidth=0.6)
        handles = panel.loglog(rows["rows"], rows.seconds, "o", color="#0072B2")
        handles += panel.loglog(rows["rows"], rows.peer_seconds, "^", color="#D55E00")
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_formatter(
                lambda value, _: f"{value / 1000:g}k" if value >= 1000 else f"{value:g}"
            )
            axis.set_minor_formatter("")
        panel.set_xlim(10 ** int(math.log10(rows["rows"].min()) - 0.1), 2 * rows["rows"].max())
    figure.supxlabel("Rows")
    figure.supylabel("Seconds")
    style.key(
        figure,
        "One fit on one core: every case in the tables",
        handles,
        ["epinsvm", "the fastest peer"],
    )
    style.save(figure, "scaling", [DOCS / "scaling.png"])
