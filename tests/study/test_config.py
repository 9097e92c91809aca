"""A config is coerced and checked before any job."""

import sys

import pytest
from commands import call

from epinsvm.study.config.load import resolve
from epinsvm.study.data.dataset import MAX_FILE_BYTES
from epinsvm.study.errors import StudyError

pytestmark = pytest.mark.usefixtures("folder")
TREE = {"name": "Tree", "estimator": "sklearn.tree.DecisionTreeClassifier"}


def test_the_defaults_are_the_papers_study():
    config = resolve({})
    assert config.grid["C"] == [2.0**n for n in range(-7, 8)]
    assert config.grid["gamma"] == [2.0**n for n in range(-7, 6, 2)]
    taus = {model.name: len(model.grid.get("tau", [])) for model in config.models}
    assert taus == {"svm": 0, "pin": 11, "epin": 21, "epin-expm1": 21}
    assert (len(config.datasets), config.repeats, config.protocol) == (8, 10, "strict")


def test_strings_order_case_and_repeats_do_not_matter():
    typed = {
        "repeats": "3",
        "noise_levels": ["0.10", 0, "0.0"],
        "kernels": "RBF",
        "grid": {"C": ["1e-3"]},
    }
    clean = {"repeats": 3, "noise_levels": [0, 0.1], "kernels": ["rbf"], "grid": {"C": [0.001]}}
    assert resolve(typed) == resolve(clean)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"repeat": 3}, "unknown key 'repeat' .did you mean repeats"),
        ({"grid": {"c": [1]}}, "grid: unknown key 'c'.*C, gamma, tau"),
        ({"grid": [1]}, "grid: .*mapping"),
        ({"noise_levels": [5]}, "noise_levels: 5 .*0.05 for 5%"),
        ({"models": ["pinn"]}, "models: 'pinn'.*svm, pin, epin"),
        ({"datasets": ["irish"]}, "datasets: 'irish'.*monks1"),
        ({"kernels": []}, "kernels: the list is empty.*linear, rbf"),
        ({"metrics": ["auc"]}, "metrics: 'auc'.*roc_auc"),
        ({"seed": True}, "seed: True is not valid"),
        ({"grid": {"tau": [11]}}, "grid.tau: 11 .*-10 to 10"),
        ({"datasets": [{"name": "a", "uci_id": "x"}]}, "datasets.uci_id: 'x' .*whole number"),
        ({"datasets": [{"uci_id": 1}]}, "datasets: the key 'name' is missing"),
        ({"datasets": [{"name": "sonar", "drop": "x1"}]}, "takes only name and max_rows"),
        ({"datasets": [{"path": "none/*.dat"}]}, "no file matches"),
        ({"datasets": [{"path": "a", "encoding": "hex"}]}, "'hex' is not valid"),
        ({"scoring": "mse"}, "scoring: 'mse'.*gmean"),
        (
            {"models": [TREE | {"grid": {"max_depth": []}}]},
            "models.grid.max_depth: the list is empty",
        ),
        (
            {"models": [{"name": "m", "estimator": "epinsvm.PinSVC", "params": {"tau": -2}}]},
            "'m'.*tau",
        ),
        ({"folds": 1}, "folds: 1"),
        ({"repeats": 2.5}, "repeats: 2.5"),
        ({"source": "nowhere"}, "source: 'nowhere'"),
        ({"source": "."}, "needs the file .*monks-1.test"),
        ({"grid": {"tau": [-0.5]}}, "grid.tau: the model pin"),
        ({"grid": {"C": list(range(1, 2000))}}, "grid: .* limit"),
        ({"datasets": [{"name": "a", "path": "a.csv"}]}, "needs target"),
        ({"datasets": [{"name": "a", "path": "a.csv", "target": "y"}]}, "does not exist"),
        ({"datasets": [{"name": "=a", "uci_id": 1}]}, "'=a'.*formula"),
        ({"datasets": [{"name": "a", "uci_id": 1}, {"name": "A", "uci_id": 2}]}, "two entries"),
        ({"models": [TREE | {"estimator": "sklearn.svm.SVR"}]}, "not a scikit-learn classifier"),
        ({"models": [TREE | {"grid": {"depth": [1]}}]}, "'Tree'.*'depth'"),
        ({"models": [TREE | {"grid": {"max_depth": [-1]}}]}, "'Tree'.*'max_depth'"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(config, message):
    with pytest.raises(StudyError, match=message) as caught:
        resolve(config)
    assert "\n" not in str(caught.value)


def test_a_file_past_the_limit_is_refused_unread(folder):
    with (folder / "big.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(StudyError, match="past the limit"):
        resolve({"datasets": [{"name": "big", "path": "big.csv", "target": "y"}]})


def test_a_suites_name_stands_for_its_sets():
    config = {"datasets": [{"name": "Suite-Binary", "max_rows": 600}, "suite-multiclass", "iris"]}
    sources = resolve(config | {"source": "uci"}).datasets
    assert {(each.name, each.source, each.max_rows) for each in sources} > {
        ("magic", "uci", 600),
        ("musk", "bundled", 600),
        ("iris", "bundled", None),
    }
    assert len(sources) == len(resolve({"datasets": "suite"}).datasets)


def test_sets_that_are_not_bundled_are_downloaded():
    assert [each.source for each in resolve({"datasets": ["wdbc", "cloud"]}).datasets] == [
        "bundled",
        "uci",
    ]


def test_planning_imports_no_heavy_library(folder):
    code = "import epinsvm.study.jobs.plan, epinsvm.study.data.get, epinsvm.study.config.load as c"
    code += "; import sys; c.resolve({}); print({'pandas', 'sklearn', 'scipy'} & set(sys.modules))"
    assert call(sys.executable, "-c", code, folder=folder) == "set()\n"
