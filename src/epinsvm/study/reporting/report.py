"""The step that writes report.html: one page, with its tables and figures inside it."""

import base64
from pathlib import Path
from typing import Any

import jinja2
import yaml

from epinsvm.study import labels
from epinsvm.study.analysis.claims import NAMED_BY_PAPER
from epinsvm.study.analysis.records import Verdict
from epinsvm.study.analysis.statistics import MIN_DATASETS
from epinsvm.study.config.models import Model
from epinsvm.study.config.settings import Config
from epinsvm.study.jobs.products import TABLE_NUMBERS
from epinsvm.study.reporting.captions import captions
from epinsvm.study.reporting.provenance import Provenance

_LISTED = 5  # A longer axis of a grid is given by its ends.


def run(
    verdict: Path,
    provenance: Path,
    tables: list[Path],
    figures: list[Path],
    page: Path,
    config: Config,
) -> None:
    record, origin = Verdict.read(verdict), Provenance.read(provenance)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "points": labels.points,
        "percent": lambda fraction: f"{100 * fraction:.2f}",
        "series": labels.series,
        "many": labels.count,
        "model": record.labels.__getitem__,
        "dataset": labels.dataset_label,
        "kernel": labels.KERNELS.__getitem__,
        "noise": labels.noise_label,
        "kind": labels.kind_label,
    }
    scores = [
        f"table{number}" for number in sorted(TABLE_NUMBERS[c.kernel] for c in record.reported)
    ]
    environment.globals |= {
        "scores": scores,
        "tuned_scores": [f"{name}_test_tuned" for name in scores],
        "record": record,
        "config": config,
        "words": labels,
        "provenance": origin,
        "resolved": yaml.safe_dump(origin.config, default_flow_style=None, allow_unicode=True),
        "tables": {path.stem: path.read_text(encoding="utf-8") for path in tables},
        "figures": {path.stem: base64.b64encode(path.read_bytes()).decode() for path in figures},
        "captions": captions(record),
        "grids": {model.name: _grid(model, config) for model in config.models},
        "named_by_paper": NAMED_BY_PAPER,
        "few_datasets": record.size["dataset"] < MIN_DATASETS,
    }
    page.write_text(environment.get_template("report.html.j2").render(), encoding="utf-8")


def _grid(model: Model, config: Config) -> str:
    shared = [key for key in ("C", "gamma") if model.margin and key not in model.params]
    axes = {key: config.grid[key] for key in shared} | model.grid
    if model.margin and set(model.own_kernels or {*model.kernels} & {*config.kernels}) == {
        "linear"
    }:
        axes.pop("gamma", None)
    listed = "; ".join(f"{labels.parameter_label(key)}: {_axis(axes[key])}" for key in axes)
    return listed or ("tunes itself on the training rows" if model.tunes_itself else "nothing")


def _axis(values: list[Any]) -> str:
    texts = list(map(labels.parameter_value, values))
    if len(texts) <= _LISTED:
        return ", ".join(texts)
    return f"{len(texts)} values from {texts[0]} to {texts[-1]}"
