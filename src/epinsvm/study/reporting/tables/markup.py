"""Tables as CSV, Markdown and HTML. Whatever a user named stays text in each."""

import csv
import html
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from epinsvm.study.reporting.tables.latex import latex
from epinsvm.study.reporting.tables.table import Cell, Column, Table


def write(name: str, tables: Sequence[Table], paths: Iterable[Path]) -> None:
    """Those of the paths that have this name get the tables, in the format of their suffix."""
    for path in paths:
        if path.stem != name:
            continue
        if path.suffix == ".csv":
            _write_csv([record for table in tables for record in table.records], path)
        elif path.suffix == ".tex":
            path.write_text(latex(name, tables), encoding="utf-8")
        else:
            spelled = map({".md": markdown, ".html": _html}[path.suffix], tables)
            path.write_text("\n".join(spelled), encoding="utf-8")


def _write_csv(records: list[dict[str, Any]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows(records[:1])
        writer.writerows(map(spreadsheet_text, record.values()) for record in records)


def markdown(table: Table) -> str:
    header = [
        markdown_text(f"{column.group}: {column.label}" if column.group else column.label)
        for column in table.columns
    ]
    rule = ["--:" if column.kind == "number" else ":--" for column in table.columns]
    body = [
        [
            f"**{markdown_text(cell.text)}**" if cell.bold else markdown_text(cell.text)
            for cell in row
        ]
        for row in [*table.rows, *table.footer]
    ]
    lines = [f"| {' | '.join(row)} |\n" for row in [header, rule, *body]]
    return f"{markdown_text(table.caption)}\n\n{''.join(lines)}"


def _html(table: Table) -> str:
    def row(tag: str, cells: Iterable[Cell]) -> str:
        tagged = (_tag(tag, *each) for each in zip(table.columns, cells, strict=True))
        return f"<tr>{''.join(tagged)}</tr>\n"

    head = row("th", (Cell(column.label) for column in table.columns))
    if any(column.group for column in table.columns):
        groups = "".join(
            f'<th class="group" colspan="{len(list(same))}">{html.escape(group)}</th>'
            for group, same in groupby(column.group for column in table.columns)
        )
        head = f"<tr>{groups}</tr>\n{head}"
    body, foot = ("".join(row("td", each) for each in rows) for rows in (table.rows, table.footer))
    return (
        f'<p class="caption">{html.escape(table.caption)}</p>\n<div class="scroll"><table>\n'
        f"<thead>{head}</thead>\n<tbody>{body}</tbody>\n<tfoot>{foot}</tfoot></table></div>\n"
    )


def _tag(name: str, column: Column, cell: Cell) -> str:
    text = html.escape(cell.text)
    kind = "" if column.kind == "text" else f' class="{column.kind}"'
    return f"<{name}{kind}>{f'<strong>{text}</strong>' if cell.bold else text}</{name}>"


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|$~])", r"\\\1", html.escape(" ".join(text.split()), quote=False))


def spreadsheet_text(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    formula = (
        isinstance(value, str)
        and re.match(r"[=+\-@]", value)
        and not re.fullmatch(r"[-+][\d.]*", value)
    )
    return f"'{value}" if formula else value
