"""Users' files: as they are really saved, and as they go wrong."""

import numpy as np
import openpyxl
import pytest
from sklearn.datasets import dump_svmlight_file

from epinsvm.study.data import dataset as limits
from epinsvm.study.data import own
from epinsvm.study.errors import StudyError

HEADER = ["dose", "site", "age", "outcome"]
ROWS = [
    [f"{n * 0.25:.2f}", ["north", "south", "east"][n % 3], str(30 + n), "well" if n % 4 else "sick"]
    for n in range(24)
]


def text(rows=ROWS, header=HEADER, separator=","):
    return "".join(separator.join(row) + "\n" for row in [header, *rows])


def edited(row, column, cell):
    rows = [list(each) for each in ROWS]
    rows[row][column] = cell
    return text(rows)


@pytest.fixture
def read(tmp_path):
    def read(content, name="trial.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return own.read(tmp_path / name, {"target": "outcome"} | options)

    return read


def test_the_clean_file(read):
    dataset = read(text())
    assert dataset.X[:3].tolist() == [[0, 1, 30], [0.25, 2, 31], [0.5, 0, 32]]
    assert list(dataset.categorical) == [False, True, False]
    assert (dataset.classes[1], dataset.positive.sum()) == ("sick", 6)
    assert dataset.notes == ["F1 is for the rarer class", "one-hot encoded site"]
    assert read(text(), positive="WELL").positive.sum() == 18
    assert read(text(), drop=["Age"], categorical=["dose"]).categorical.tolist() == [True, True]


NUMBERED = [[str(n + 1), *row] for n, row in enumerate(ROWS)]
SAME = {
    "tabs": text(separator="\t"),
    "semicolons and decimal commas": text(separator=";").replace(".", ","),
    "quoted decimal commas": text([[f'"{row[0].replace(".", ",")}"', *row[1:]] for row in ROWS]),
    "byte-order mark": "\ufeff" + text(),
    "CRLF": text().replace("\n", "\r\n"),
    "blank rows": "\n" + text().replace("\n", "\n,,,\n\n"),
    "title": "Trial of 2026, by outcome\nOutcome,\n\n" + text(),
    "stray spaces": text(separator=" , "),
    "letter case": text(ROWS[:12]).upper() + text(ROWS[13:], ROWS[12]),
    "trailing separators": text().replace("\n", ",\n"),
    "pandas' index": text(NUMBERED, ["", *HEADER]),
    "pandas' index, saved twice": text(NUMBERED, ["Unnamed: 0", *HEADER]),
    "R's row names": text(NUMBERED),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, form):
    assert read(SAME[form]).digest == read(text()).digest


def test_excel(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    for row in [["A title"], [], HEADER, *([float(a), b, int(c), d] for a, b, c, d in ROWS)]:
        sheet.append(row)
    book.save(tmp_path / "trial.xlsx")
    assert own.read(tmp_path / "trial.xlsx", {"target": "outcome"}).digest == read(text()).digest
    book.copy_worksheet(sheet)
    book.save(tmp_path / "trial.xlsx")
    with pytest.raises(StudyError, match="several sheets"):
        own.read(tmp_path / "trial.xlsx", {"target": "outcome"})
    assert len(own.read(tmp_path / "trial.xlsx", {"target": "outcome", "sheet": "data"}).X) == 24


def test_libsvm(tmp_path):
    X, y = np.eye(6)[:, :4] * 1.5, [1, -1, -1, 1, -1, -1]
    dump_svmlight_file(X, y, str(tmp_path / "rows.svm"), zero_based=False)
    dataset = own.read(tmp_path / "rows.svm", {"positive": "+1"})
    assert np.array_equal(dataset.X, X) and list(dataset.positive) == [label > 0 for label in y]


def test_another_encoding_has_to_be_named(read):
    content = text().replace("north", "北").encode("gb18030")
    with pytest.raises(StudyError, match="encoding"):
        read(content)
    assert len(read(content, encoding="gb18030").X) == 24


@pytest.mark.parametrize("cell", ["", "NA", "?", "n/a"])
def test_a_missing_value_is_reported(read, cell):
    dataset = read(edited(2, 0, cell))
    assert np.isnan(dataset.X[2, 0]) and "imputed 1 missing value" in dataset.notes


def test_an_ambiguous_decimal_mark_has_to_be_named(read):
    content = text([[f"{n + 1},250", *row[1:]] for n, row in enumerate(ROWS)], separator=";")
    with pytest.raises(StudyError, match="decimal"):
        read(content)
    assert [read(content, decimal=mark).X[0, 0] for mark in ",."] == [1.25, 1250]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (edited(3, 2, "4o"), {}, "row 5, column 'age': '4o'"),
        (edited(3, 0, "inf"), {}, "row 5, column 'dose'"),
        (edited(3, 3, "unsure"), {}, r"has 3: 'well' \(17\), 'sick' \(6\), 'unsure' \(1\).*row 5"),
        (edited(3, 3, ""), {}, "no label, the first is row 5"),
        (edited(3, 0, "0,75"), {}, "row 5 has 5 cells"),
        (text().replace("sick", "well"), {}, r"has 1: 'well' \(24\)"),
        (text(), {"target": "result"}, "no column is named 'result'.*'outcome'"),
        (text(), {"positive": "ill"}, r"'ill', but the labels are 'well' \(18\)"),
        (text(), {"drop": ["id"]}, "drop names 'id'"),
        (
            text([[f"p{n}", *row] for n, row in enumerate(ROWS)], ["id", *HEADER]),
            {},
            r"drop: \[id\]",
        ),
        (text(header=["", *HEADER[1:]]), {}, "column 1 has no name"),
        (text([]), {}, "no rows"),
        ("", {}, "no column"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 70 else "",
)
def test_a_bad_file_is_refused_with_the_cause(read, content, options, message):
    with pytest.raises(StudyError, match=message):
        read(content, **options)


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    with pytest.raises(StudyError, match=r"11 or more rows .* limit"):
        read(text())
