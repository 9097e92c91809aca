"""What is fitted, and what comes of it."""

from contextlib import suppress
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator

from epinsvm.study.data.prepare import Cell
from epinsvm.study.records import Record

_WORDS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}


def _literal(value: Any) -> Any:
    """Restore the numbers and truth values that YAML, JSON or a command line made into text."""
    if isinstance(value, list):
        return [_literal(item) for item in value]
    if isinstance(value, dict):
        return {_literal(key): _literal(item) for key, item in value.items()}
    if isinstance(value, str):
        for kind in (int, float):
            with suppress(ValueError):
                return kind(value)
        return _WORDS.get(value, value)
    return value


Value = Annotated[Any, AfterValidator(_literal)]  # Of an estimator's parameter.


class Contestant(Record):
    name: str
    estimator: str  # A class, with its module.
    params: dict[str, Value]
    grid: dict[str, list[Value]]
    margin: bool  # A `MarginSVC` also searches the study's C and γ, and has a certificate.
    tunes_itself: bool = False  # Then the study searches nothing, and only fits it.

    @property
    def formula(self) -> str | None:
        """The name of the user's function, with its module, if the model is made from one."""
        named = self.params.get("formula") if self.estimator.endswith(".FormulaSVC") else None
        return named if isinstance(named, str) else None

    @property
    def own_kernels(self) -> list[Any]:
        """The kernels that its entry names, in place of the table's."""
        named = self.grid.get("kernel", [self.params["kernel"]] if "kernel" in self.params else [])
        return named if self.margin else []


class Match(Record):
    """Contestants that are searched together, and the settings of their search."""

    contestants: list[Contestant]
    kernel: str | None  # None for those that bring their own, or have none.
    grid: dict[str, list[float]]  # The study's C and γ, as far as they use them.
    solver: str
    scoring: str  # The metric that chooses among candidates.
    beta: float | None  # If that is fbeta.


class Fit(Record):
    """The unit of work that is stored: one match on one cell."""

    key: str  # A digest of the rest, of the data and of the code.
    cell: Cell
    match: Match


class Evidence(Record):
    """That a reported fit is right."""

    solver: str
    objective: float | None = None
    dual_gap: float | None = None
    objective_difference: float | None = None
    support_vectors: int | None = None
    optimum: str | None = None  # "global", or "local" where no duality gap vouches for it.
    stationarity: float | None = None


class Outcome(Record):
    """A model's verdicts on the test rows. Classes are numbered from 0."""

    predicted: list[int]
    values: list[float] | list[list[float]]  # Of more classes, one each. Empty if reused.
    evidence: Evidence
    seconds: float  # Of the processor, for the fit alone.


class Run(Record):
    model: str
    selection: str
    params: dict[str, Any]
    cv_score: float
    cv_accuracy: float
    search_accuracy: float
    outcome: Outcome


class Profile(Record):
    """Test accuracy at each value of some parameters, with the others chosen anew."""

    model: str
    selection: str
    points: dict[str, list[float] | list[str]]  # A sensitivity's values are JSON, so of any type.
    accuracy: list[float]  # NaN where every candidate is unbounded.


class Result(Record):
    """What one `Fit` found."""

    BY_MODEL: ClassVar = ("runs", "curves", "surfaces", "sensitivities")

    cell: Cell
    kernel: str | None
    n_classes: int
    labels: list[int]  # Of the test rows.
    runs: list[Run]
    curves: list[Profile]
    surfaces: list[Profile]
    sensitivities: list[Profile]
    search_seconds: float  # Of the processor, for all of its models together.
    searched_together: int  # The number of those models.

    def renamed(self, model: str) -> Self:
        """For the result of a single model."""
        if self.runs[0].model == model:
            return self
        parts = {
            name: [each.model_copy(update={"model": model}) for each in getattr(self, name)]
            for name in self.BY_MODEL
        }
        return self.model_copy(update=parts)


class Results(Record):
    results: list[Result]
