"""One table in four formats. Whatever a user named stays text in each."""

import csv
import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

_TEX_ROWS, _TEX_SCORES = 40, 4  # What fits on an upright page.
_TEX = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    },
    **{"e^τ − 1": r"$e^{\tau}-1$", "e^τ": r"$e^{\tau}$", "±": r"$\pm$", "²": "$^2$", "−": "$-$"},
    **{"τ": r"$\tau$", "γ": r"$\gamma$", "ε": r"$\varepsilon$", "β": r"$\beta$", "--": "-{}-"},
    **{"†": r"$^\dagger$", "–": "--"},
}
_TEX_SPECIAL = re.compile("|".join(map(re.escape, sorted(_TEX, key=len, reverse=True))))


class Cell(NamedTuple):
    text: str
    bold: bool = False


class Column(NamedTuple):
    label: str
    group: str = ""  # The metric, for a column of scores.
    align: str = "l"  # A LaTeX column type.


@dataclass(frozen=True)
class Table:
    caption: str
    columns: list[Column]
    rows: list[list[Cell]]
    records: list[dict[str, Any]] = field(default_factory=list)  # The unrounded values, for CSV.

    def write(self, paths: Sequence[Path]) -> None:
        for path in paths:
            if path.suffix == ".csv":
                self._write_csv(path)
            else:
                text = {".md": self.markdown, ".tex": self.latex, ".html": self.html}[path.suffix]()
                path.write_text(text, encoding="utf-8")

    def _write_csv(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(self.records[0])
            writer.writerows(map(_spreadsheet_text, record.values()) for record in self.records)

    def markdown(self) -> str:
        header = [
            _markdown(f"{column.group}: {column.label}" if column.group else column.label)
            for column in self.columns
        ]
        rule = ["--:" if column.align == "r" else ":--" for column in self.columns]
        body = [
            [f"**{_markdown(cell.text)}**" if cell.bold else _markdown(cell.text) for cell in row]
            for row in self.rows
        ]
        return (
            _markdown(self.caption)
            + "\n\n"
            + "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *body])
        )

    def html(self) -> str:
        def tag(name: str, column: Column, content: str) -> str:
            kind = {"l": "", "r": ' class="number"'}.get(column.align, ' class="prose"')
            return f"<{name}{kind}>{content}</{name}>"

        groups = [
            (group, len(list(same)))
            for group, same in groupby(column.group for column in self.columns)
        ]
        head = [
            "".join(
                f'<th class="group" colspan="{span}">{html.escape(group)}</th>'
                for group, span in groups
            )
        ] * (len(groups) > 1)
        head.append(
            "".join(tag("th", column, html.escape(column.label)) for column in self.columns)
        )
        body = [
            "".join(
                tag(
                    "td",
                    column,
                    f"<strong>{html.escape(cell.text)}</strong>"
                    if cell.bold
                    else html.escape(cell.text),
                )
                for column, cell in zip(self.columns, row, strict=True)
            )
            for row in self.rows
        ]
        thead, tbody = ("".join(f"<tr>{row}</tr>\n" for row in rows) for rows in (head, body))
        return (
            f'<p class="caption">{html.escape(self.caption)}</p>\n'
            f'<div class="scroll"><table>\n<thead>{thead}</thead>\n'
            f"<tbody>{tbody}</tbody></table></div>\n"
        )

    def latex(self) -> str:
        """A float for each metric, split further where it would not fit on a page."""
        keys = [n for n, column in enumerate(self.columns) if not column.group]
        panels = []
        for group in dict.fromkeys(column.group for column in self.columns if column.group):
            scores = [n for n, column in enumerate(self.columns) if column.group == group]
            panels += [
                (f" {group}.", keys + scores[n : n + _TEX_SCORES])
                for n in range(0, len(scores), _TEX_SCORES)
            ]
        floats = [
            self._float(self.caption + note, places, self.rows[start : start + _TEX_ROWS])
            for note, places in panels or [("", keys)]
            for start in range(0, len(self.rows), _TEX_ROWS)
        ]
        return (
            "% Needs booktabs and graphicx; for Chinese names, XeLaTeX with xeCJK.\n"
            + "\n".join(floats)
        )

    def _float(self, caption: str, places: list[int], rows: list[list[Cell]]) -> str:
        def line(cells: Sequence[Cell]) -> str:
            return (
                " & ".join(
                    rf"\textbf{{{_latex(c.text)}}}" if c.bold else _latex(c.text) for c in cells
                )
                + r" \\"
            )

        return "\n".join(
            [
                r"\begin{table}[htbp]",
                r"\centering\small",
                rf"\caption{{{_latex(re.sub(_NUMBERED, '', caption))}}}",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{''.join(self.columns[n].align for n in places)}}}",
                r"\toprule",
                line([Cell(self.columns[n].label) for n in places]),
                r"\midrule",
                *(line([row[n] for n in places]) for row in rows),
                r"\bottomrule",
                r"\end{tabular}}",
                "\\end{table}\n",
            ]
        )


_NUMBERED = r"^Table \d[.,] "  # LaTeX numbers its tables itself.


def _latex(text: str) -> str:
    return _TEX_SPECIAL.sub(lambda match: _TEX[match[0]], " ".join(text.split()))


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|$~])", r"\\\1", html.escape(" ".join(text.split()), quote=False))


def _spreadsheet_text(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    formula = (
        isinstance(value, str)
        and re.match(r"[=+\-@]", value)
        and not re.fullmatch(r"[-+][\d.]*", value)
    )
    return f"'{value}" if formula else value
