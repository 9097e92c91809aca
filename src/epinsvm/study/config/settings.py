"""The settings, as config.yaml lists them."""

from typing import Annotated, Any

from pydantic import AfterValidator

from epinsvm.metrics import METRICS, SCORINGS, Confusion, Metric, metric_named
from epinsvm.study.config.fields import (
    Positive,
    Section,
    Text,
    choice,
    listing,
    number,
    refusal,
    whole,
)
from epinsvm.study.config.models import BUILT_IN, Kernels, Model
from epinsvm.study.data.noise import NO_NOISE, NOISES
from epinsvm.study.data.source import Source

_METRICS = [*(name for name in METRICS if name not in Confusion._fields), "confusion"]


def _server(address: str) -> str:
    if not address.startswith(("https://", "http://")):
        raise refusal(address, "an address that starts with https:// or http://")
    return address.rstrip("/")


def _title(title: str) -> str:
    if len(title := " ".join(title.split())) > 200 or not title.isprintable():
        raise refusal(title, "a title of at most 200 printable characters")
    return title


Level = Annotated[float, number("a fraction from 0 to 1, such as 0.05 for 5%", ge=0, le=1)]


class _Shared(Section):
    source: Text
    uci_server: Annotated[Text, AfterValidator(_server)]
    uci_timeout: Positive
    noise_levels: Annotated[list[Level], listing("fractions from 0 to 1", ordered=True)]
    noise_kind: Annotated[list[Annotated[str, choice(NOISES)]], listing(", ".join(NOISES))]
    kernels: Kernels
    protocol: Annotated[str, choice(["strict", "literal"])]
    repeats: Annotated[int, whole(1, 1000)]
    folds: Annotated[int, whole(2, 100)]
    test_size: Annotated[float, number("a fraction between 0 and 1, such as 0.2", gt=0, lt=1)]
    seed: Annotated[int, whole(0, 2**32 - 1)]
    scoring: Annotated[str, choice(SCORINGS)]
    search_solver: Annotated[str, choice(["auto", "cvxpy"])]
    metrics: Annotated[list[Annotated[str, choice(_METRICS)]], listing(", ".join(_METRICS))]
    fbeta: Positive
    title: Annotated[Text, AfterValidator(_title)] | None = None
    control: Text | None = None  # Once resolved, a model's name.
    reuse: bool = False


class Typed(_Shared):
    """The settings before their entries are looked up."""

    grid: Any
    datasets: Annotated[list[Any], listing("files, or names such as wdbc and suite")]
    models: Annotated[list[Any], listing(", ".join(BUILT_IN))]
    entrants: Annotated[list[Any], listing(None)]


class Config(_Shared):
    """The complete settings."""

    grid: dict[str, list[float]]
    datasets: list[Source]
    models: list[Model]
    entrants: list[str] = []  # The names of those among the models that the report is about.

    def models_in(self, kernel: str) -> list[Model]:
        """The models of one kernel's table."""
        return [model for model in self.models if kernel in model.kernels]

    @property
    def labels(self) -> dict[str, str]:
        """Each model's name in the outputs."""
        return {model.name: model.label for model in self.models}

    @property
    def noises(self) -> list[tuple[str, float]]:
        """Each kind with each level. Level 0 comes once."""
        clean = [(NO_NOISE, 0.0)] if 0 in self.noise_levels else []
        return clean + [(kind, x) for kind in self.noise_kind for x in self.noise_levels if x]

    @property
    def tuned_by(self) -> Metric:
        return metric_named(self.scoring, self.fbeta)

    @property
    def selection(self) -> str:
        """The choice of parameters that Tables 3-4 and the finding report."""
        return "cv" if self.protocol == "strict" else "test"
