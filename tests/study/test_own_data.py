"""Users' files: as they are really saved, and as they go wrong."""

import numpy as np
import openpyxl
import pytest
from in_process import read_file as load
from sklearn.datasets import dump_svmlight_file

from epinsvm.study.data import dataset as limits
from epinsvm.study.data import leaks
from epinsvm.study.errors import StudyError

HEADER = ["dose", "site", "age", "outcome"]
ROWS = [
    [
        f"{n * 0.25:.2f}",
        ["north", "south", "east"][n % 3],
        str(30 + n % 20),
        "well" if n % 4 else "sick",
    ]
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
        return load(tmp_path / name, **{"target": "outcome"} | options)

    return read


def test_the_clean_file(read):
    dataset = read(text())
    assert dataset.X[:3].tolist() == [[0, 1, 30], [0.25, 2, 31], [0.5, 0, 32]]
    assert list(dataset.categorical) == [False, True, False]
    assert (dataset.classes[1], dataset.positive.sum()) == ("sick", 6)
    assert dataset.notes == ["F1 is for the rarer class", "one-hot encoded site"]
    assert read(text(), positive=["WELL"]).positive.sum() == 18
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
    "two files joined": text(ROWS[:9]) + text(ROWS[9:]),
    "spaces, and a title as wide": "Trial results by outcome\n" + text(separator=" "),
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
    assert load(tmp_path / "trial.xlsx", target="outcome").digest == read(text()).digest
    book.copy_worksheet(sheet)
    book.save(tmp_path / "trial.xlsx")
    with pytest.raises(StudyError, match="several sheets"):
        load(tmp_path / "trial.xlsx", target="outcome")
    assert len(load(tmp_path / "trial.xlsx", target="outcome", sheet="data").X) == 24


def test_libsvm(tmp_path):
    X, y = np.eye(6)[:, :4] * 1.5, [1, -1, -1, 1, -1, -1]
    dump_svmlight_file(X, y, str(tmp_path / "rows.svm"), zero_based=False)
    dataset = load(tmp_path / "rows.svm", positive=["+1"])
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
    content = text([[f"{n % 9 + 1},250", *row[1:]] for n, row in enumerate(ROWS)], separator=";")
    with pytest.raises(StudyError, match="decimal"):
        read(content)
    assert [read(content, decimal=mark).X[0, 0] for mark in ",."] == [1.25, 1250]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (edited(3, 2, "4o"), {}, "row 5, column 'age': '4o'"),
        (edited(3, 0, "inf"), {}, "row 5, column 'dose'"),
        (edited(3, 3, "unsure"), {}, r"'unsure' is in row 5.*'well' \(17\), 'sick' \(6\)"),
        (edited(3, 3, '"well').replace("42,sick", '42,sick"'), {}, "row 5 has a quote"),
        (edited(3, 3, '"well'), {}, "row 5 has a quote"),
        (text().replace(",33,", ","), {}, "row 5 has 3 cells"),
        (text(), {"target": "dose"}, "24 different values.*quantity"),
        (text(), {"positive": ["sick", "well"]}, "no negative row"),
        (text(), {"target": None}, "needs target"),
        (edited(3, 1, ""), {"group": "site"}, "row 5 has no 'site'"),
        (
            text([["1o", "east", "x", "well"], *ROWS]),
            {},
            "(?s)2 columns .*'dose': '1o'.*'age': 'x'",
        ),
        (edited(3, 0, "0,75"), {}, "row 5 has 5 cells"),
        (text().replace("sick", "well"), {}, r"has 1: 'well' \(24\)"),
        (text(), {"target": "result"}, "no column is named 'result'.*'outcome'"),
        (text(), {"positive": ["ill"]}, r"'ill', but the labels are 'well' \(18\)"),
        (text(), {"drop": ["id"]}, "drop names 'id'"),
        (
            text([[f"p{n}", *row] for n, row in enumerate(ROWS)], ["id", *HEADER]),
            {},
            r"drop: \[id\]",
        ),
        (text(header=["", *HEADER[1:]]), {}, "column 1 has no name"),
        (text([]), {}, "no rows"),
        ("", {}, "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 70 else "",
)
def test_a_bad_file_is_refused_with_the_cause(read, content, options, message):
    with pytest.raises(StudyError, match=message):
        read(content, **options)


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    with pytest.raises(StudyError, match=r"24 or more rows .* limit"):
        read(text())


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " ", "  \t", "|"])
@pytest.mark.parametrize("title", ["", "The trial of 2026, part 1\n\n"])
def test_a_table_without_a_header(read, separator, title):
    content = title + text(ROWS[1:], ROWS[0], separator).replace("\n", "\n\n", 3)
    for target in ("last", "4"):
        assert read(content, header=False, target=target).digest == read(text()).digest
    if separator in "; ":
        dataset = read(content.replace(".", ","), header=False, target="last")
        assert dataset.digest == read(text()).digest


@pytest.mark.parametrize("columns", [[0, 2, 3], [1, 3], [0, 1, 2, 3]], ids=str)
@pytest.mark.parametrize("target", ["sick", "well", "last", "1", "0"])
def test_a_data_row_is_never_taken_for_a_header(read, columns, target):
    rows = [[row[n] for n in columns] for row in ROWS]
    content = text(rows[1:], rows[0])
    if target.isdigit():
        content = content.replace("sick", "1").replace("well", "0")
    with pytest.raises(StudyError, match="header: false"):
        read(content, target=target)


def test_a_header_may_spell_a_label_or_hold_numbers(read):
    clean = read(text()).digest
    assert read(text(header=[*HEADER[:3], "sick"]), target="sick").digest == clean
    assert read(text(header=list("0123")), target="3").digest == clean
    assert read(text(), target="last").digest == clean
    with pytest.raises(StudyError, match="header: true"):
        read(text(header=["7", "east", "2", "y"]), target="y")
    assert read(text(header=["7", "east", "2", "y"]), target="y", header=True).digest == clean


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", range(24)),
        ("code", [n * 7919 % 1000 for n in range(24)]),
        ("PatientID", [*range(12)] * 2),
    ],
)
def test_a_numeric_identifier_is_refused_until_it_is_named(read, name, values):
    content = text([[str(n), *row] for n, row in zip(values, ROWS, strict=True)], [name, *HEADER])
    with pytest.raises(StudyError, match=rf"drop: \[{name}\].*keep: \[{name}\]"):
        read(content)
    assert read(content, keep=[name]).X[:, 0].tolist() == list(values)
    for option in ({"drop": [name]}, {"group": name}):
        assert read(content, **option).digest == read(text()).digest


def test_rows_without_a_label_are_left_out_and_counted(read):
    dataset = read(text([*ROWS[:3], ["oops", "west", "1", "?"], *ROWS[3:], ["1", "", "", ""]]))
    assert dataset.digest == read(text()).digest and list(dataset.row_numbers[2:4]) == [4, 6]
    assert dataset.notes[0] == "left out 2 rows without a label (first: row 5)"


def test_many_classes_and_their_merging(read):
    content = text([[*row[:3], row[3] + "." * (n > 11)] for n, row in enumerate(ROWS)])
    assert read(content).classes == ["sick", "sick.", "well", "well."]
    assert read(content).notes[0].startswith("the classes are 'well' (9), 'well.' (9)")
    merged = read(content, positive=["sick", "sick."])
    assert merged.digest == read(text()).digest and merged.classes == ["well, well.", "sick, sick."]
    numbers = text([[*row[:3], ["10", "9", "1.0", "1"][n % 4]] for n, row in enumerate(ROWS)])
    assert list(read(numbers).y[:4]) == [2, 1, 0, 0]


@pytest.mark.parametrize("cells", [("no", "yes"), ("0.5", "7"), ("", "3.5")], ids=str)
def test_a_column_that_gives_the_label_away_is_found(read, cells):
    content = text([[cells[row[3] == "well"], *row] for row in ROWS], ["alive", *HEADER])
    assert leaks.separating_columns(read(content)) == ["alive"]


def test_a_list_in_one_column_does_not_make_thousands_of_another(read, tmp_path):
    rows = [[1.234 + n, ["1,5", "red", "blue"][n % 3], 5, row[3]] for n, row in enumerate(ROWS)]
    book = openpyxl.Workbook()
    for row in [HEADER, *rows]:
        book.active.append(row)
    book.active["C3"], book.active["XFD1"].font = "2,5", openpyxl.styles.Font(bold=True)
    book.save(tmp_path / "trial.xlsx")
    X = load(tmp_path / "trial.xlsx", target="outcome").X
    assert (X[0, 0], X[1, 2]) == (1.234, 2.5)
    content = text([[f"{a:.3f}", f'"{b}"', "5", d] for a, b, _, d in rows])
    assert read(content).X[0, 0] == 1.234
    with pytest.raises(StudyError, match="thousands"):
        read(content.replace("red", "2,5").replace("blue", "3"))
