"""Weka's ARFF, and KEEL's .dat, which adds ranges and names its inputs and outputs."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import arff

from epinsvm.study.data.readers import layout
from epinsvm.study.data.readers.cells import plain
from epinsvm.study.data.readers.delimited import SEPARATORS, split
from epinsvm.study.data.readers.layout import Layout, Row
from epinsvm.study.data.readers.options import Options
from epinsvm.study.data.readers.parsing import parse_rows
from epinsvm.study.data.readers.table import Table, place_of, places
from epinsvm.study.data.readers.text import BLANK, TextFile
from epinsvm.study.errors import StudyError

_ATTRIBUTE = re.compile(
    r"""(?P<name>'[^']*'|"[^"]*"|[^{]+?)"""
    r"(?:\s*\{(?P<levels>.*)\}|\s+(?P<kind>real|integer|numeric|string|date)\b)",
    re.IGNORECASE,
)
_BETWEEN = r"\s*[,;\t|]\s*"


@dataclass
class _Header:
    attributes: list[str] = field(default_factory=list)  # As liac-arff takes them.
    inputs: str = ""
    outputs: str = ""
    lines: int = 0


def recognises(file: TextFile) -> bool:
    return any(line.lstrip()[:10].lower() == "@attribute" for line in file.top)


def read(file: TextFile, options: Options) -> Table:
    header = _header(file)
    decoder = _Decoder(header.attributes)
    names = [name for name, _ in decoder.attributes]
    outputs = _declared(header.outputs, names, "@outputs") or [len(names) - 1]
    if len(names) < 2:
        raise StudyError("the file declares no feature beside its label.")
    if outputs[1:] and not options.target:
        raise StudyError(f"the outputs are {header.outputs}. Add target: with one of them.")
    target = place_of(options.target, names, "target") if options.target else outputs[0]
    file.check_size(len(names) - 1, header.lines)
    found = Layout(names, header.lines, target)
    nominal = {name for name, kind in decoder.attributes if isinstance(kind, list)}

    def rows() -> Iterator[tuple[int, Row]]:
        with file.open() as text:
            top = list(islice(text, header.lines + layout.TOP_ROWS))
            separator = _separator(top[header.lines :], len(names))
            lines = (
                decoder.row(line.strip(" \n"), separator, number) if number > header.lines else []
                for number, line in enumerate(chain(top, text), 1)
            )
            yield from layout.body(lines, found)

    # A dot is ARFF's decimal mark, whatever separates the cells.
    table = parse_rows(rows(), found, "\t", options, nominal)
    inputs = _declared(header.inputs, names, "@inputs") or range(len(names))
    unused = frozenset(names) - {names[place] for place in inputs}
    return replace(table, unused=unused, written=rows)


def _header(file: TextFile) -> _Header:
    header, declarations = _Header(), list[tuple[int, str]]()
    for number, line in enumerate(map(str.strip, file.top), 1):
        if line.lower().startswith("@data"):
            if line[5:].partition("%")[0].strip(BLANK):
                raise StudyError(f"row {number} has more than @data.")
            header.lines = number
            break
        if line.startswith("@"):
            declarations.append((number, line))
        elif declarations and not line.startswith(("%", "#")):
            first, begun = declarations[-1]
            if begun.count("{") > begun.count("}") or begun.endswith(","):  # A wrapped list.
                declarations[-1] = first, f"{begun} {line}"
            elif line.strip(BLANK) and not begun.lower().startswith("@relation"):
                raise StudyError(f"row {number} is no declaration, and no @data comes before it.")
    else:
        raise StudyError("there is no line @data in the file's first 2 MB.")
    for number, line in declarations:
        keyword, rest = [*line.split(None, 1), ""][:2]
        if keyword.lower() == "@attribute":
            header.attributes.append(_attribute(rest, number))
        elif keyword.lower() in ("@input", "@inputs"):
            header.inputs = rest
        elif keyword.lower() in ("@output", "@outputs"):
            header.outputs = rest
        elif not keyword.lower().startswith("@relation"):
            raise StudyError(f"row {number} has the unknown declaration {keyword[:40]!r}.")
    return header


def _attribute(declared: str, number: int) -> str:
    """Without what liac-arff refuses: KEEL's ranges, dates, and spaces outside quotes."""
    if not (parts := _ATTRIBUTE.match(declared)):
        raise StudyError(
            f"row {number} declares no numbers, categories or text: {declared[:60]!r}."
        )
    name, levels = parts["name"].strip("'\" "), parts["levels"]
    if levels is None:
        kind = "string" if parts["kind"].lower() in ("string", "date") else "real"
    elif "'" in levels or '"' in levels:
        kind = f"{{{levels}}}"
    else:
        kind = f"{{{','.join(map(repr, re.split(_BETWEEN, levels.strip())))}}}"
    return f"@attribute '{name}' {kind}"


def _declared(text: str, names: list[str], keyword: str) -> list[int]:
    words = [word.strip("'\"") for word in re.split(_BETWEEN, text) if word]
    if len(words) == 1 and plain(words[0]) not in map(plain, names):
        words = words[0].split()
    return places(words, names, keyword)


def _separator(lines: list[str], width: int) -> str:
    bare = [line for line in lines if not re.search(r"['{%]", line)]

    def whole_rows(separator: str) -> int:
        rows = (line.split(None if separator == " " else separator) for line in bare)
        return sum(len(row) >= width >= layout.filled(row) > width / 2 for row in rows)

    return max(SEPARATORS, key=whole_rows)


class _Decoder:
    """Feeds liac-arff the declarations, and then the rows that are sparse or have quotes."""

    def __init__(self, attributes: list[str]) -> None:
        self._waiting = deque(["@relation data", *attributes, "@data"])
        try:
            content = arff.load(iter(self._waiting.popleft, None), return_type=arff.DENSE_GEN)
        except arff.ArffException as error:
            line = (
                attributes[min(max(error.line - 2, 0), len(attributes) - 1)] if attributes else ""
            )
            raise StudyError(f"this declaration is repeated or not valid: {line[:80]}") from error
        self.attributes = content["attributes"]
        self._rows: Iterator[list[object]] = content["data"]

    def row(self, line: str, separator: str, number: int) -> Row:
        if line.lstrip().startswith("%"):
            return []
        if "'" not in line and '"' not in line and "{" not in line:
            return line.partition("%")[0].split(None if separator == " " else separator)
        try:
            if separator != ",":
                return next(split([line.replace("'", '"')], separator))
            self._waiting.append(line)
            return ["" if value is None else str(value) for value in next(self._rows)]
        except Exception as error:  # liac-arff lets several kinds of error escape.
            raise StudyError(
                f"row {number} does not fit the declared attributes: {line[:60]!r}."
            ) from error
