"""Tables as LaTeX floats that fit a page of one or two columns, in as few parts as that takes."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import batched, groupby
from typing import NamedTuple

from epinsvm.study.reporting.tables.table import Cell, Column, Table

_PREAMBLE = "% Needs booktabs and graphicx; for Chinese names, XeLaTeX with xeCJK.\n"
# In characters and lines of \footnotesize, on the page of the class `article`.
_COLUMN_WIDTH, _PAGE_WIDTH, _PAGE_LINES, _CAPTION_LINE = 64, 100, 51, 60
_GAP, _HEADING, _PROSE = 2, 10, 26
_QUEUE = 8  # LaTeX fails if too many floats wait for a page.
_GREEK = {"τ": "tau", "γ": "gamma", "ε": "varepsilon", "β": "beta", "δ": "delta", "η": "eta"}
_GREEK |= {"σ": "sigma", "λ": "lambda", "ν": "nu", "χ": "chi"}
_SPELLING = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    **{letter: f"$\\{name}$" for letter, name in _GREEK.items()},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "--": "-{}-", "–": "--"},
    **{"e^τ − 1": r"$e^{\tau}-1$", "e^τ": r"$e^{\tau}$", "±": r"$\pm$", "²": "$^2$", "−": "$-$"},
    **{"†": r"$^\dagger$", "‡": r"$^\ddagger$", "§": r"\textsuperscript{\S}"},
}
_SPECIAL = re.compile("|".join(map(re.escape, sorted(_SPELLING, key=len, reverse=True))))


class _Part(NamedTuple):
    places: list[int]  # Of its columns.
    rows: list[list[Cell]]
    footer: list[list[Cell]]


def latex(name: str, tables: Sequence[Table]) -> str:
    """The first float is labelled tab:<name>, and the others tab:<name>-2 and so on."""
    floats: list[str] = []
    for table in tables:
        parts, labels = _parts(table), []
        for number, part in enumerate(parts, 1):
            labels.append(f"tab:{name.replace('_', '-')}{f'-{len(floats) + 1}' if floats else ''}")
            title = table.title
            if parts[1:]:
                title += f", part {number} of {len(parts)}{_contents(table, part)}"
            notes = _text(" ".join(table.notes))
            if number > 1:
                notes = rf"Notes as in Table~\ref{{{labels[0]}}}."
            floats.append(_float(table, part, f"{_text(title)}. {notes}".strip(), labels[-1]))
    batches = ["\n".join(batch) for batch in batched(floats, _QUEUE, strict=False)]
    return _PREAMBLE + "\\clearpage\n".join(batches)


def _parts(table: Table) -> list[_Part]:
    tallest = max(_lines(table, row) for row in [[], *table.rows])
    room = max(_PAGE_LINES - len(table.caption) // _CAPTION_LINE, 10)
    chunks = _shares(table.rows, math.ceil(len(table.rows) * tallest / room))
    return [
        _Part(places, rows, table.footer if rows is chunks[-1] else [])
        for places in _panels(table)
        for rows in chunks
    ]


def _panels(table: Table) -> Iterator[list[int]]:
    """All columns if they fit. Otherwise each group apart, in the fewest equal shares that do."""
    everything = list(range(len(table.columns)))
    keys = [n for n in everything if not table.columns[n].group]
    if keys == everything or _width(table, everything) <= _PAGE_WIDTH:
        yield everything
        return
    for group in dict.fromkeys(column.group for column in table.columns if column.group):
        own = [n for n in everything if table.columns[n].group == group]
        for number in range(1, len(own) + 1):
            panels = [sorted(keys + share) for share in _shares(own, number)]
            if all(_width(table, places) <= _PAGE_WIDTH for places in panels):
                break
        yield from panels


def _shares[Item](items: list[Item], number: int) -> list[list[Item]]:
    number = max(min(number, len(items)), 1)
    return [items[n * len(items) // number : (n + 1) * len(items) // number] for n in range(number)]


def _lines(table: Table, row: list[Cell]) -> int:
    prose = [
        cell for column, cell in zip(table.columns, row, strict=False) if column.kind == "prose"
    ]
    return max([1, *(len(_wrapped(cell.text, _PROSE)) for cell in prose)])


def _width(table: Table, places: list[int]) -> int:
    return sum(_column_width(table, place) + _GAP for place in places)


def _column_width(table: Table, place: int) -> int:
    widest = max((len(row[place].text) for row in [*table.rows, *table.footer]), default=0)
    if table.columns[place].kind == "prose":
        widest = min(widest, _PROSE)
    return max([widest, *map(len, _wrapped(table.columns[place].label, max(widest, _HEADING)))])


def _wrapped(text: str, width: int) -> list[str]:
    """A short bracket stays on one line."""
    joined = re.sub(r"\([^()]{1,20}\)", lambda found: found[0].replace(" ", "\0"), text)
    lines = textwrap.wrap(joined, width, break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def _contents(table: Table, part: _Part) -> str:
    groups = {table.columns[place].group for place in part.places} - {""}
    return f": {groups.pop()}" if len(groups) == 1 else ""


def _float(table: Table, part: _Part, caption: str, label: str) -> str:
    columns = [table.columns[place] for place in part.places]

    def line(row: list[Cell]) -> str:
        return " & ".join(_cell(table.columns[n], row[n]) for n in part.places) + r" \\"

    headings = [
        _stacked(column.label, max(_column_width(table, place), _HEADING), _side(column), "b")
        for place, column in zip(part.places, columns, strict=True)
    ]
    # The starred form spans two columns, and is the plain one in a document of one.
    kind = "table" if _width(table, part.places) <= _COLUMN_WIDTH else "table*"
    return "\n".join(
        [
            rf"\begin{{{kind}}}[tp]",
            r"\centering",
            rf"\caption{{{caption}}}",
            rf"\label{{{label}}}",
            r"\medskip\footnotesize\setlength{\tabcolsep}{4pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{@{{}}{''.join(map(_side, columns))}@{{}}}}",
            r"\toprule",
            *_group_headings(columns),
            " & ".join(headings) + r" \\",
            r"\midrule",
            *map(line, part.rows),
            *([r"\midrule", *map(line, part.footer)] if part.footer else []),
            r"\bottomrule",
            r"\end{tabular}}",
            f"\\end{{{kind}}}\n",
        ]
    )


def _group_headings(columns: list[Column]) -> list[str]:
    cells, rules, done = [], "", 0
    for group, same in groupby(column.group for column in columns):
        size = len(list(same))
        cells.append(rf"\multicolumn{{{size}}}{{c}}{{{_text(group)}}}")
        if group:
            rules += rf"\cmidrule(l){{{done + 1}-{done + size}}}"
        done += size
    return [" & ".join(cells) + r" \\", rules] if rules else []


def _side(column: Column) -> str:
    return "r" if column.kind == "number" else "l"


def _cell(column: Column, cell: Cell) -> str:
    text = _stacked(cell.text, _PROSE, "l", "t") if column.kind == "prose" else _text(cell.text)
    return rf"\textbf{{{text}}}" if cell.bold else text


def _stacked(text: str, width: int, side: str, anchor: str) -> str:
    lines = list(map(_text, _wrapped(text, width)))
    if not lines[1:]:
        return "".join(lines)
    stack = r"\\".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{stack}\end{{tabular}}"


def _text(text: str) -> str:
    return _SPECIAL.sub(lambda match: _SPELLING[match[0]], " ".join(text.split()))
