"""What all figures share: print size, colours safe for colour-blind readers, and text."""

import math
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from epinsvm.study.analysis.records import PAPER_MODELS
from epinsvm.study.labels import KERNELS

WIDTH = 7.2  # Inches: a journal's full text width.
DASHES: dict[str, Any] = {"linear": (0, (4, 1.6)), "rbf": "-"}
# Okabe and Ito's palette, then some of Tol's. Markers repeat the distinction for print in grey.
_COLOURS = [
    *("#000000", "#009E73", "#0072B2", "#D55E00", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#882255", "#999933", "#332288", "#888888", "#44AA99"),
]
_MARKERS = "sDo^vPX<>*hp"
_OTHERS = {"color": "#b4b4b4", "marker": ".", "zorder": 1.5}
MOST_DATASETS = 12  # With more, a figure shows their mean, and no panel for each.

mpl.rcParams.update(
    {
        "font.size": 8,
        "axes.titlesize": 8.5,
        "figure.titlesize": 9,
        "figure.labelsize": 8.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "lines.linewidth": 1.1,
        "lines.markersize": 3,
        "legend.frameon": False,
        "text.parse_math": False,  # A user's $ is a dollar sign.
        "axes.formatter.useoffset": False,
        "pdf.fonttype": 42,
    }
)


def looks(models: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A colour and a marker for up to twelve models, and grey for any other.

    The paper's four keep theirs in every figure.
    """
    models = list(models)
    fixed = {model: n for n, model in enumerate(PAPER_MODELS) if model in models}
    free = [n for n in range(len(_COLOURS)) if n not in fixed.values()]
    numbers = fixed | dict(zip([each for each in models if each not in fixed], free, strict=False))
    own = {model: {"color": _COLOURS[n], "marker": _MARKERS[n]} for model, n in numbers.items()}
    return defaultdict(lambda: _OTHERS, own)


def kernel_title(kernel: str, in_use: bool) -> str:
    return f"{KERNELS[kernel].capitalize()} kernel" if in_use else "All models"


def panels(
    titles: Sequence[str], most_columns: int = 4, height: float = 1.75
) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(len(titles) / most_columns)
    columns = math.ceil(len(titles) / rows)
    figure = Figure(
        figsize=(WIDTH, rows * height * (1.5 if columns < 3 and most_columns > 2 else 1) + 0.9),
        layout="constrained",
    )
    axes = [figure.add_subplot(rows, columns, n + 1) for n in range(len(titles))]
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(label(title, 80 // columns), fontfamily=fonts())
    return figure, axes


def legend(
    figure: Figure,
    title: str,
    labels: Mapping[str, str],
    models: Iterable[str],
    kernels: Iterable[str] = (),
    plain: Collection[str] = (),
) -> None:
    """The figure's title, and below it the key to the models that are drawn.

    `labels` has the models with a look of their own. `plain` ones are drawn without markers.
    """
    drawn, kernels, look = list(models), list(kernels), looks(labels)
    models = [model for model in drawn if model in labels]
    others = [model for model in drawn if model not in labels][:1]
    handles = [
        Line2D(
            [],
            [],
            color=look[model]["color"],
            marker="" if model in plain else look[model]["marker"],
        )
        for model in models + others
    ]
    handles += [Line2D([], [], color="#777777", linestyle=DASHES[kernel]) for kernel in kernels]
    key(
        figure,
        title,
        handles,
        [
            *(labels[model] for model in models),
            *("other models" for _ in others),
            *(f"{KERNELS[kernel]} kernel" for kernel in kernels),
        ],
    )


def key(figure: Figure, title: str, handles: Sequence[Any], names: Sequence[str]) -> None:
    columns = len(names) if 0 < sum(len(name) + 9 for name in names) < 116 else 3
    figure.set_figheight(figure.get_figheight() + 0.16 * (math.ceil(len(names) / columns) - 1))
    figure.legend(
        handles,
        [label(name, 30) for name in names],
        loc="outside upper center",
        ncols=columns,
        title=title,
        title_fontsize=9,
    )


def save(figure: Figure, name: str, outputs: Iterable[Path]) -> None:
    for path in outputs:
        if path.stem == name:
            # Without a date, the same results give the same bytes.
            figure.savefig(
                path, dpi=200, metadata={"CreationDate": None} if path.suffix == ".pdf" else None
            )
            figure.set_layout_engine("none")  # Laying out is the slow part; once is enough.


def label(text: str, width: int) -> str:
    """Text wrapped to `width` narrow characters. What no font has is spelled as an escape."""
    text = "".join(
        char if _drawable(char) else char.encode("unicode_escape").decode() for char in text
    )
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return "\n".join(textwrap.wrap(text, max(width * len(text) // (len(text) + wide or 1), 1)))


def fonts() -> list[str]:
    """The font families, with those that `label` has added since the axes were made."""
    return list(mpl.rcParams["font.family"])


@cache
def _drawable(char: str) -> bool:
    """Whether a font has the character. If only one outside the list does, it joins the list."""
    families = fonts()
    if any(
        _has(font_manager.findfont(font_manager.FontProperties(family=[family])), char)
        for family in families
    ):
        return True
    for path in sorted(
        font_manager.findSystemFonts(),
        key=lambda path: ("Sans" not in path, "Regular" not in path, path),
    ):
        if _has(path, char):
            font_manager.fontManager.addfont(path)
            mpl.rcParams["font.family"] = [*families, font_manager.get_font(path).family_name]
            return True
    return False


def _has(path: str, char: str) -> bool:
    try:
        font = font_manager.get_font(path)
    except RuntimeError, OSError:  # Such as a bitmap font of emoji.
        return False
    return bool(font.scalable and font.get_char_index(ord(char)))
