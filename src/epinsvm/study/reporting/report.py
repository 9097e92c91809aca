"""The step that writes report.html: one page, with its tables and figures inside it."""

import base64
from pathlib import Path

import jinja2
import yaml

from epinsvm.study import labels
from epinsvm.study.analysis.records import Verdict
from epinsvm.study.reporting.provenance import Provenance

_CAPTIONS = {
    "figure1": "Fig. 1. Test accuracy against τ, with C and γ chosen by cross-validation at each "
    "τ. Bands show one standard deviation over the splits. A gap means that the problem is "
    "unbounded.",
    "ranks": "The critical-difference diagram. A bar joins models that the tests of Friedman and "
    "Nemenyi cannot tell apart. The labels repeat the verdicts of Wilcoxon's test, which is "
    "more sensitive.",
    "noise": "The test score against noise, averaged over data sets and splits.",
    "roc": "ROC curves on the test rows, averaged over the splits.",
    "pr": "Precision against recall on the test rows, averaged over the splits.",
    "surface": "Test accuracy over C and τ, averaged over data sets and splits, with γ chosen by "
    "cross-validation. A blank cell is unbounded on some data set.",
    "losses": "The losses, against the margin y·f(x).",
    "boundaries": "An illustration on two moons, at fixed parameters: each model's boundary "
    "before and after labels are flipped.",
}


def run(
    verdict: Path, provenance: Path, tables: list[Path], figures: list[Path], page: Path
) -> None:
    origin = Provenance.read(provenance)
    pictures = {
        path.stem: {
            "caption": _CAPTIONS[path.stem.partition("_")[0]],
            "png": base64.b64encode(path.read_bytes()).decode(),
        }
        for path in figures
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["points"] = lambda fraction: (
        f"{round(100 * fraction, 2) + 0.0:+.2f}".replace("-", "−")
    )
    environment.filters["percent"] = lambda fraction: f"{100 * fraction:.2f}"
    text = environment.get_template("report.html.j2").render(
        **dict(Verdict.read(verdict)),
        provenance=origin,
        config=yaml.safe_dump(origin.config, default_flow_style=None, allow_unicode=True),
        tables={path.stem: path.read_text(encoding="utf-8") for path in tables},
        figures=pictures,
        words=labels,
    )
    page.write_text(text, encoding="utf-8")
