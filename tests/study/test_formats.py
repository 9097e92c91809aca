"""Each format gives the rows that were put into it, or a message."""

import bz2
import gzip
import io
import os
import random
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from in_process import read_file
from scipy import sparse
from scipy.io import savemat

from epinsvm.study.data import dataset as limits
from epinsvm.study.errors import StudyError

pytestmark = pytest.mark.usefixtures("folder")
X = np.random.RandomState(0).randn(30, 3)
X[::4, 1] = 0
Y = (np.arange(30) % 3 == 0).astype(int)
ROWS = [[*map(repr, row), str(label)] for row, label in zip(X.tolist(), Y, strict=True)]
PLAIN = "".join(",".join(row) + "\n" for row in ROWS)
ARFF = "% Made up.\n@RELATION r\n" + "".join(f"@attribute '{n} x' numeric\n" for n in "abc")
ARFF += "@attribute y {0,1}\n@data\n"
KEEL = "@relation r\n@attribute y{1, 0}\n@attribute spare integer[0,9]\n"
KEEL += "".join(f"@attribute {name} real [-3.5, 4]\n" for name in "abc")
KEEL += "@inputs a, b, c\n@outputs y\n@data\n"


def pairs(row, form, first):
    return [form.format(n, cell) for n, cell in enumerate(row, first) if float(cell)]


TEXTS = {
    "a.csv": ("a,b,c,y\n" + PLAIN, {"target": "y"}),
    "a.data": (PLAIN, {"header": False, "target": "last"}),
    "a.arff": (ARFF + PLAIN, {}),
    "sparse.arff": (ARFF + "".join(f"{{{','.join(pairs(r, '{} {}', 0))}}}\n" for r in ROWS), {}),
    "a.dat": (KEEL + "".join(", ".join([row[3], "5", *row[:3]]) + "\n" for row in ROWS), {}),
    "a.svm": ("".join(" ".join([r[3], *pairs(r[:3], "{}:{}", 1)]) + "\n" for r in ROWS), {}),
}
SAVED = {
    "as it is": lambda text: text,
    "on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "with a title": lambda text: "My trial\n\n" + text,
    "with blank rows": lambda text: text.replace("\n", "\n\n", 9) + ",,,\n \n",
    "with semicolons": lambda text: text.replace(",", ";"),
    "with tabs": lambda text: re.sub(", ?", "\t", text),
    "with spaces": lambda text: re.sub(", ?", " ", text),
}


def read(name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_file(name, **options)


def mat(**variables):
    savemat(file := io.BytesIO(), variables)
    return file.getvalue()


def workbook(**cells):
    book = openpyxl.Workbook()
    for row in [list("abcy"), *np.column_stack([X, Y]).tolist()]:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(file := io.BytesIO())
    return file.getvalue()


def assert_whole(dataset):
    assert np.array_equal(dataset.X, X) and np.array_equal(dataset.y, Y)


@pytest.mark.parametrize("name", TEXTS)
def test_a_text_format_however_it_is_saved(name):
    text, options = TEXTS[name]
    for form in ["as it is", "on Windows", "with a title"] if "sparse" in name else SAVED:
        assert_whole(read(name, SAVED[form](text), **options))
    for suffix, library in {"gz": gzip, "bz2": bz2}.items():
        assert_whole(read(f"{name}.{suffix}", library.compress(text.encode()), **options))


def test_arffs_categories_quotes_and_gaps():
    header = (
        "@relation r\n@attribute k {2,1}\n@attribute n integer\n@attribute c {'a, b',c}\n@data\n"
    )
    dataset = read("a.arff", header + "2,1.5,'a, b'\n% A note\n1,?,c\n?,<null>,c % Another\n")
    np.testing.assert_array_equal(dataset.X, [[1, 1.5], [0, np.nan], [np.nan, np.nan]])
    assert list(dataset.categorical) == [True, False] and dataset.classes == ["c", "a, b"]
    assert list(dataset.row_numbers) == [6, 8, 9]


@pytest.mark.parametrize(
    ("variables", "options"),
    [
        ({"data": np.column_stack([X, Y]), "seed": 1}, {}),
        ({"data": np.column_stack([Y, X])}, {"target": "first"}),
        ({"X": X, "y": Y, "names": np.array(list("abc"), object)}, {}),
        ({"fea": sparse.csc_matrix(X.T), "gnd": Y[:, None]}, {}),
        ({"X": X, "weight": X[:, 0], "y": np.array(["no", "yes"], object)[Y]}, {"target": "Y"}),
    ],
)
def test_matlab(variables, options):
    assert_whole(read("a.mat", mat(**variables), **options))


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.mat", mat(X=X, y=Y, z=Y), {}, r"variables are: X \(30 × 3 double\), y"),
        ("a.mat", mat(X=X, y=Y[:9]), {}, "vector of labels of its length"),
        ("a.mat", b"MATLAB 7.3".ljust(124) + b"\0\2IM", {}, "version 7.3"),
        ("a.mat", PLAIN, {}, "not a readable .mat"),
        ("a.xlsx", PLAIN, {"target": "y"}, "not a readable workbook"),
        ("a.xlsx", workbook(XFD9999="a note"), {"target": "y"}, "column XFD.*limit"),
        ("a.parquet", b"PAR1\x15\0\x15", {"target": "y"}, "format is unknown"),
        ("a.rds", b"\x1f\x8b\x08", {}, "format is unknown"),
        ("a.json", '[{"a": 1, "y": 2}]', {"target": "y"}, "format is unknown"),
        ("a.csv.gz", gzip.compress(PLAIN.encode())[:99], {"target": "y"}, ".gz file is damaged"),
        ("a.svm.bz2", PLAIN, {}, ".bz2 file is damaged"),
        ("a.svm", "", {}, "empty"),
        ("a.svm", "+1 1:0.5 72048431380967004:1\n-1 1:1\n", {}, "index 7204.* limit"),
        ("a.svm", "1 1:1\n\n0 2:1 1:1\n1 1:2\n", {}, "row 3 is not in LIBSVM"),
        ("a.svm", TEXTS["a.svm"][0], {"target": "y"}, "LIBSVM format, which takes no target"),
        ("a.dat", TEXTS["a.dat"][0], {"target": "pos"}, "'pos', but the columns are: 'y'"),
        ("a.arff", ARFF + "1,2,1\n" + PLAIN, {}, "row 8 has 3 cells"),
        ("a.arff", ARFF.replace("@data", "") + PLAIN, {}, "no @data"),
        ("a.arff", ARFF.replace("b x", "a x") + PLAIN, {}, "repeated.*'a x'"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_refusal_names_the_cause(name, content, options, message):
    with pytest.raises(StudyError, match=message):
        read(name, content, **options)


def test_a_mat_file_that_crashes_scipy_gets_a_message():
    content = bytearray(mat(X=X, y=Y))
    content[176] = 99  # The type of X's values.
    with pytest.raises(StudyError, match=r"not a readable \.mat"):
        read("a.mat", bytes(content))


def test_a_limit_is_on_what_a_file_unpacks_to(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 6000)
    files = {"a.xlsx": workbook(), "a.csv.gz": gzip.compress(f"a,b,c,y\n{PLAIN * 9}".encode())}
    for name, content in files.items():
        with pytest.raises(StudyError, match="past the limit"):
            read(name, content, target="y")


def damaged(content, chance):
    """Some bytes are lost, added or changed, but no line begins or ends."""
    marks = [
        *(bytes([mark]) for mark in b"\"',;|{}:@?\\ \t-.e90\xff\0\x1f"),
        b"",
        b"1e999",
        b"9" * 400,
    ]
    for _ in range(chance.randint(1, 3)):
        place = chance.randrange(len(content))
        end = place + (content[place] != ord("\n")) * chance.randint(0, 1)
        content = content[:place] + chance.choice(marks) + content[end:]
    return content


def damaged_workbook(content, chance):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, damaged(part, chance) if "sheet1" in name else part)
    return file.getvalue()


@pytest.mark.parametrize("name", [*TEXTS, "a.mat", "a.xlsx"])
def test_a_damaged_file_is_refused_or_loses_no_row_unsaid(name):
    """EPINSVM_LONG=seed tries 2,000 files of each format."""
    seed = os.environ.get("EPINSVM_LONG")
    chance = random.Random(seed or 0)
    binary = {"a.mat": (mat(X=X, y=Y), {}), "a.xlsx": (workbook(), {"target": "y"})}
    content, options = binary.get(name) or (TEXTS[name][0].encode(), TEXTS[name][1])
    for _ in range(2000 if seed else 30):
        harm = damaged_workbook if name == "a.xlsx" and chance.random() < 0.7 else damaged
        try:
            dataset = read(name, harm(content, chance), **options)
        except StudyError:
            continue
        unlabelled = re.findall(r"left out (\d+)", " ".join(dataset.notes))
        assert len(dataset.y) + sum(map(int, unlabelled)) >= len(Y)
