"""The manual's examples run, and its links lead somewhere."""

import ast
import re
import tomllib

import pytest
import yaml
from commands import ROOT, code_blocks

from epinsvm import __version__
from epinsvm.study.config.load import resolve

PAGES = [
    str(path.relative_to(ROOT))
    for pattern in ("README*.md", "CHANGELOG.md", "docs/*.md", "data/bundled/*.md")
    for path in sorted(ROOT.glob(pattern))
]


@pytest.mark.parametrize("page", [page for page in PAGES if code_blocks(page, "python")])
def test_python_examples_run(page, capsys):
    code = "\n".join(code_blocks(page, "python"))
    exec(code, {"__name__": __name__})
    assert len(capsys.readouterr().out.splitlines()) >= code.count("print(")


@pytest.mark.parametrize(
    "block", [*code_blocks("docs/configuration.md", "yaml"), *code_blocks("docs/data.md", "yaml")]
)
def test_config_examples_are_valid(block, folder):
    (folder / "trial.csv").touch()
    ((key, entries),) = yaml.safe_load(block).items()
    last = getattr(resolve({key: entries}), key)[-1]
    assert getattr(last, "name", last) == entries[-1]["name"]


@pytest.mark.parametrize("preset", sorted(ROOT.glob("workflow/presets/*")), ids=lambda p: p.stem)
def test_presets_are_valid_and_documented(preset, folder):
    resolve(yaml.safe_load(preset.read_bytes()))
    assert f"`{preset.stem}`" in (ROOT / "docs/configuration.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    for file, anchor in re.findall(r'(?:\]\(|src=")(?!https:)([^)"#]*)#?([^)"]*)', text):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [each.lower().replace("'", "").replace(" ", "-") for each in headings]


@pytest.mark.parametrize("script", sorted(ROOT.glob("benchmarks/*.py")), ids=lambda p: p.stem)
def test_the_benchmarks_import_names_that_exist(script):
    """Their peers are not installed here, so nothing else would notice a rename."""
    for node in ast.parse(script.read_bytes()).body:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("epinsvm"):
            exec(ast.unparse(node), {})


def test_the_conda_environment_has_the_locked_versions():
    conda = yaml.safe_load((ROOT / "workflow/envs/study.yaml").read_bytes())
    pins = {pin.split()[0] for pin in conda["dependencies"][-1]["pip"]}
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert pins <= set((ROOT / "requirements.lock").read_text().split())
    assert {each.split(">")[0] for each in needed} <= {pin.split("=")[0] for pin in pins}


def test_the_citation_has_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == __version__
