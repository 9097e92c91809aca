"""`epinsvm fit` and `epinsvm predict`, and the model between them."""

import contextlib
import gzip
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from practising import epinsvm, records
from scipy.io import savemat

from epinsvm import load_model
from epinsvm.practice import outputs

pytestmark = pytest.mark.usefixtures("folder")
RANDOM = np.random.RandomState(0)
ROWS = pd.DataFrame(
    {
        "id": [f"{n:03}" for n in range(48)],
        "x": (RANDOM.randn(48) + np.tile([-2, 2], 24)).round(3),
        "code": RANDOM.choice(["01", "1", "007"], 48),
        "z": RANDOM.rand(48).round(3),
        "y": ["=no", "yes"] * 24,
    }
)
ROWS.loc[7, "y"] = "=no"
NUMBERS = ROWS[["x", "z"]].assign(y=1 * (ROWS["y"] == "yes"))
# With a test file, one fit is enough.
QUICK = ["--target", "y", "--drop", "id", "--categorical", "code", "--test-path", "test.csv"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    with contextlib.chdir(folder):
        ROWS[:40].to_csv("rows.csv", index=False, sep=";", decimal=",")
        ROWS[40:].assign(code="only here").to_csv("test.csv", index=False, sep=";", decimal=",")
        epinsvm("fit", "rows.csv", *QUICK)
    return folder / "rows-model.npz"


def predicted(model, text, *options, name="new.csv"):
    if text is not None:
        Path(name).write_text(text, encoding="utf-8")
    epinsvm("predict", model, name, "--output", "out.tsv", "--force", *options)
    return records("out.tsv", "\t")


def chances(rows):
    return [float(list(row.values())[-1].replace(",", ".")) for row in rows]


def expected(model, **cells):
    row = pd.DataFrame([{"x": 0.125, "code": "007", "z": 0.5} | cells])
    return pytest.approx(load_model(model).predict_proba(row)[:, 1], abs=1e-6)


def fitted(name, *options):
    """A model of `NUMBERS`, whose one wrong label has to come first."""
    epinsvm("fit", name, *options, "--model", "m.npz", "--suspects", "s.csv")
    worst = records("s.csv")[0]
    assert (worst["given"], worst["suggested"]) == ("0", "1")
    assert str(NUMBERS["x"][7]) in worst.values()
    return int(worst["row"]), pytest.approx(load_model("m.npz").predict_proba(name)[:, 1], abs=1e-6)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("x;code;z\n0,125;007;0,5\n", {}),
        ("My rows\n\nZ ,more,X,code,y\n0.5,a,0.125,007,\n\n", {}),
        ("x\tcode\tz\n0.125\t7.0\t50%\n", {}),
        ("x;code;z\n1,234;01;\n", {"x": 1.234, "code": "01", "z": None}),
        ("x;code;z\n-1.234;1;?\n", {"x": -1234, "code": "1", "z": None}),
        ("x;code;z\n0.125;007;0.5\n", {}),
        ("x,code,z\n1.234,,1\n", {"x": 1.234, "code": None, "z": 1}),
        ("x,code,z\n0.125,1.0,0.5\n", {"code": "either 01 or 1, so new"}),
        ("x,code,z\n1e308,007,-1e308\n", {"x": 1e9, "z": -1e9}),
        (
            "@relation r\n@attribute z real\n@attribute code {007}\n@attribute x real\n"
            "@data\n0.5,007,0.125\n",
            {},
        ),
    ],
)
def test_one_new_row_is_read_as_in_training(model, text, cells):
    assert chances(predicted(model, text)) == expected(model, **cells)


@pytest.mark.parametrize("text", ["9;0,125;007;0,5", "Title\n\n9,0.125,007,0.5,yes,\n"])
def test_new_rows_without_a_header(model, text):
    assert chances(predicted(model, text, "--no-header")) == expected(model)


def test_codes_that_look_alike_stay_apart(model):
    rows = predicted(model, "x,code,z\n0,01,0\n0,1,0\n0,only here,0\n0,other,0\n")
    one, other, of_the_test_file, new = chances(rows)
    assert one != other and of_the_test_file == new
    assert "new: 'only here', 'other'" in epinsvm("predict", model, "new.csv")


def test_cells_come_back_as_written_and_text_stays_text(model):
    text = 'id,x,code,z,predicted,@note\n007,-2.50,01,-1e-3,"a\nb, ""c""",=1+1\n,-3,,,,-2+3\n'
    first, second = predicted(model, text)
    cells = ["007", "-2.50", "01", "-1e-3", 'a\nb, "c"', "'=1+1", "'=no"]
    assert list(first.values())[:7] == cells and second["'@note"] == "'-2+3"
    assert list(first)[6:] == ["predicted (2)", "probability_=no (2)", "probability_yes (2)"]


def test_a_workbook(model):
    with pd.ExcelWriter("new.xlsx") as book:
        pd.DataFrame({"notes": ["x"]}).to_excel(book, sheet_name="Notes")
        pd.DataFrame([{"code": 7, "x": 0.125, "z": "0,5"}]).to_excel(book, startrow=2)
    assert chances(predicted(model, None, name="new.xlsx")) == expected(model)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,code\n1,01\n", "needs the columns 'x', 'z'. The columns here are: 'id', 'code'"),
        ("1,2,01,3\n", "add --no-header"),
        ("x,code,z\ntall,01,1\n", "row 2, column 'x': 'tall' is not a number"),
        ("x,code,z\n1,5,01,1\n", "row 2 has 4 cells"),
        ("x,code,z,x\n1,01,1,2\n", "more columns are named 'x'"),
        ('x,code,z\n"1,234",01,1\n', 'Add --decimal "." or --decimal ","'),
        ("x,code,z\n", "no rows"),
    ],
)
def test_bad_new_rows(model, text, message):
    with pytest.raises(SystemExit, match=re.escape(message)):
        predicted(model, text)
    assert list(Path().iterdir()) == [Path("new.csv")]


def test_a_file_without_a_header():
    lines = NUMBERS[["y", "x", "z"]].to_csv(header=False, index=False)
    Path("rows.data.gz").write_bytes(gzip.compress(f"Title\n\n,1,1\n{lines}".encode()))
    row, _ = fitted("rows.data.gz", "--no-header", "--target", "first")
    assert row == 11
    model = load_model("m.npz")
    assert model.predict([[-3, 0.5], [3, np.nan]]).tolist() == [0, 1]
    for text in ("-3,\n3,\n", "1,-3,\n0,3,\n", "Title,\n-3,\n\n3,0.5\n", "1\t-3\t\n0\t3\t1\n"):
        assert [row["predicted"] for row in predicted("m.npz", text)] == ["0", "1"]
    with pytest.raises(SystemExit, match="remove the separator"):
        predicted("m.npz", "-3,0.5,\n")


@pytest.mark.parametrize("columns", [["y", "x", "z"], ["x", "y", "z"], ["x", "z", "y"]])
def test_a_column_too_many_or_too_few_does_not_shift_the_rest(columns):
    def refusals(rows):
        rows.to_csv("new.csv", header=False, index=False)
        rows.to_excel("new.xlsx", header=False, index=False)
        for source in ("new.csv", "new.xlsx", rows.to_numpy()):
            with pytest.raises(ValueError) as raised:
                model.predict(source)
            yield str(raised.value)

    rows = NUMBERS[columns]
    for name, part in [("rows.csv", rows[:40]), ("test.csv", rows[40:])]:
        part.to_csv(name, header=False, index=False)
    epinsvm("fit", "rows.csv", "--no-header", "--target", columns.index("y") + 1, *QUICK[-2:])
    model, new = load_model("rows-model.npz"), rows[:4]
    for lost in ("x", "z"):
        assert all("a feature seems to be missing" in m for m in refusals(new.drop(columns=lost)))
    numbered = new.drop(columns="y").set_axis(range(101, 105)).reset_index()
    assert all("should be the target" in message for message in refusals(numbered))
    respelled = new.assign(y=["no.", "yes."] * 2)
    for right in (new, new.drop(columns="y"), new.assign(y=-1), new.assign(y=None), respelled):
        assert model.predict(right.to_numpy()).tolist() == [0, 1, 0, 1]


def test_a_feature_that_always_looked_like_the_labels_is_no_sign_of_a_shift():
    rows = NUMBERS.assign(z=[0, 0, 1, 1] * 12)
    rows[:40].to_csv("rows.csv", index=False)
    rows[40:].to_csv("test.csv", index=False)
    epinsvm("fit", "rows.csv", "--target", "y", *QUICK[-2:])
    model = load_model("rows-model.npz")
    assert (model.predict(rows[["x", "z"]].to_numpy()) == model.predict(rows)).all()


def test_libsvm():
    lines = [f"{y:.0f} 1:{x} 3:{z}\n" for x, z, y in NUMBERS.to_numpy()]
    Path("rows.svm").write_text("# Made up\n" + "".join(lines))
    row, probabilities = fitted("rows.svm")
    unlabelled = "".join(line[2:] for line in lines)
    assert row == 9 and chances(predicted("m.npz", unlabelled)) == probabilities
    assert chances(predicted("m.npz", "1:0.5\n")) == chances(predicted("m.npz", "0 1:.5 3:0 9:1\n"))


def test_matlab():
    savemat("rows.mat", {"X": NUMBERS[["x", "z"]].to_numpy(), "y": NUMBERS["y"].to_numpy()})
    savemat("new.mat", {"X": NUMBERS[["x", "z"]].to_numpy()})
    row, probabilities = fitted("rows.mat")
    assert row == 8 and chances(predicted("m.npz", None, name="new.mat")) == probabilities
    savemat("one.mat", {"X": NUMBERS[["x", "z"]].to_numpy()[:1]})
    first = pytest.approx(probabilities.expected[:1], abs=1e-6)
    assert chances(predicted("m.npz", None, name="one.mat")) == first


def test_one_feature_that_gives_the_label_away():
    Path("rows.csv").write_text("the hint,y\n" + "a b,True\nc,False\n" * 15)
    printed = epinsvm("fit", "rows.csv", "--target", "y")
    assert "'the hint' alone separates the classes" in printed and "no better" not in printed
    assert [row["predicted"] for row in predicted("rows-model.npz", "the hint\na b\n")] == ["True"]
    assert load_model("rows-model.npz").predict({"the hint": ["C"]}).tolist() == [False]


def test_labels_that_are_chance_for_each_group():
    random = np.random.RandomState(0)
    rows = pd.DataFrame(random.randn(24, 3)).add_prefix("x").assign(y=[0, 1] * 12)
    pd.concat([rows] * 3).to_csv("rows.csv", index_label="patient")
    printed = epinsvm("fit", "rows.csv", "--target", "y", "--group", "patient", "--scoring", "F1")
    assert "no better than guessing" in printed and "F1 to expect" in printed
    assert len(records("rows-suspects.csv")) > 18  # Copies did not vouch for each other.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "needs --target"),
        (["--target", "y"], "Add --drop 'the id', or --group 'the id' if"),
        (["--target", "y", "--scoring", "mse"], "--scoring: 'mse' is not valid"),
        (["--target", "y", "--max-rows", "3"], "--max-rows: '3' is not valid"),
        (["--target", "y", "--drop", "1", "--max-rows", "10"], "too few for 5 folds"),
        (["--target", "y", "--test-path", "./rows.csv"], "both FILE and --test-path"),
        (["--target", "y", "--model", "none/m.npz"], "cannot be written"),
        (["--target", "y", "--model", "a.csv", "--suspects", "./a.csv"], "would overwrite"),
        (["--target", "y", "--suspects", "a.xlsx"], "would hold CSV"),
    ],
)
def test_fit_refuses(options, message):
    ROWS.rename(columns={"id": "the id"}).to_csv("rows.csv", index=False)
    with pytest.raises(SystemExit, match=re.escape(message)):
        epinsvm("fit", "rows.csv", *options)
    assert list(Path().iterdir()) == [Path("rows.csv")]


def test_nothing_is_overwritten(model, folder):
    ROWS.to_csv("rows.csv", index=False)
    ROWS.to_csv("test.csv", index=False)
    Path("m.npz").write_bytes(model.read_bytes())
    Path("soft.csv").symlink_to("rows.csv")
    Path("hard.csv").hardlink_to("rows.csv")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for name in ("soft.csv", "hard.csv", f"../{folder.name}/rows.csv"):
        for command in (
            ["fit", "rows.csv", *QUICK, "--model"],
            ["fit", "test.csv", *QUICK[:-1], "rows.csv", "--suspects"],
            ["predict", "m.npz", "rows.csv", "--output"],
        ):
            with pytest.raises(SystemExit, match="would overwrite"):
                epinsvm(*command, name, "--force")
    with pytest.raises(SystemExit, match="would overwrite"):
        epinsvm("predict", "m.npz", "rows.csv", "--output", folder / "m.npz", "--force")
    with pytest.raises(SystemExit, match="Add --force"):
        epinsvm("fit", "rows.csv", *QUICK, "--model", "m.npz")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_failure_leaves_the_old_files(folder, monkeypatch):
    def full_disk(path, *_):
        path.write_text("half")
        raise OSError("No space left on device")

    ROWS[:40].to_csv("rows.csv", index=False)
    ROWS[40:].to_csv("test.csv", index=False)
    Path("rows-model.npz").write_text("old")
    monkeypatch.setattr(outputs, "write_csv", full_disk)
    with pytest.raises(SystemExit, match="No space"):
        epinsvm("fit", "rows.csv", *QUICK, "--force")
    assert len(list(folder.iterdir())) == 3 and Path("rows-model.npz").read_text() == "old"


def test_foreign_newer_and_pickled_models(model):
    def refusal(**arrays):
        np.savez("m.npz", **arrays)
        with pytest.raises(ValueError) as raised:
            load_model("m.npz")
        return str(raised.value)

    with np.load(model) as stored:
        arrays = dict(stored)
    newer = json.loads(arrays["description"].tobytes()) | {"format": 99, "more": 1}
    assert "Upgrade" in refusal(description=np.frombuffer(json.dumps(newer).encode(), np.uint8))
    assert "not a model" in refusal(X=np.eye(2))
    assert "allow_pickle" in refusal(**arrays | {"recipe.low": np.array([{}])})
    assert "damaged" in refusal(**arrays | {"recipe.low": np.zeros(99)})
    with pytest.raises(SystemExit, match="not a model"):
        epinsvm("predict", model.with_name("rows.csv"), model)


def test_damage_is_noticed_or_harmless(model):
    content, right = model.read_bytes(), load_model(model).predict_proba(ROWS)
    for place in np.random.RandomState(0).randint(len(content), size=30):
        for damaged in (content[:place], content[:place] + b"\xaa" + content[place + 1 :]):
            Path("m.npz").write_bytes(damaged)
            try:
                saved = load_model("m.npz")
            except ValueError as error:
                assert re.search("is damaged|not a model", str(error))
            else:
                assert (saved.predict_proba(ROWS) == right).all()
