"""The verdict: the one record behind the report's prose, statistics and diagram."""

from epinsvm.study.config.models import READINGS
from epinsvm.study.labels import OWN_KERNEL
from epinsvm.study.records import Record

PAPER_MODELS = ("svm", "pin", *READINGS)
BETTER, WORSE, UNCLEAR = "better", "worse", "no significant difference"
UNREACHABLE, NO_TEST = "significance cannot be reached", "no test"


class Comparison(Record):
    """A model against a rival: over all data sets, or over the splits of one `dataset`."""

    model: str
    rival: str
    dataset: str | None = None
    difference: float  # The mean.
    estimate: float  # What the test and the interval are about.
    interval: tuple[float, float] | None  # It leaves out zero where the verdict is significant.
    win_tie_loss: tuple[int, int, int]
    p: float | None
    verdict: str


class Ranking(Record):
    """Friedman's test and the groups that Nemenyi's cannot tell apart."""

    ranks: dict[str, float]
    statistic: float
    p: float
    critical_difference: float
    groups: list[list[str]]


class NoRanking(Record):
    why_not: str


class Difference(Record):
    """A comparison on one data set, with an interval that is not corrected for their number."""

    difference: float
    interval: tuple[float, float] | None


class Standing(Record):
    """All models, for one kernel and one selection."""

    kernel: str
    selection: str
    control: str
    means: dict[str, float]
    ranks: dict[str, float]  # The mean over data sets, best first.
    comparisons: list[Comparison]
    ranking: Ranking | NoRanking
    datasets: dict[str, list[Difference]]  # In the order of comparisons over all data sets.


class ClaimOutcome(Record):
    reading: str
    selection: str
    verdict: str
    measured: str


class JudgedClaim(Record):
    number: str
    claim: str
    rule: str
    outcomes: list[ClaimOutcome]


class Inflation(Record):
    """What tuning on the test rows adds to a model's mean score."""

    kernel: str
    model: str
    cv: float
    test: float
    gain: float


class Certificates(Record):
    fits: dict[str, int]  # By solver.
    largest_gap: float
    largest_difference: float
    other_accuracy: int
    # Of the local optima.
    largest_stationarity: float = 0.0
    largest_gain: float = 0.0  # That L-BFGS made on one, relative.
    unchecked: int = 0


class Reuse(Record):
    """Models that had the same published runs reused."""

    models: list[str]
    datasets: list[str]
    runs: int  # Of each model: one for each data set, noise level, split and kernel.
    of: int


class Verdict(Record):
    title: str
    finding: list[str]  # The answer, then its evidence.
    size: dict[str, int]
    measure: str  # The metric that tuned the models, and by which they are compared.
    protocol: str
    selection: str
    models: list[str]
    labels: dict[str, str]
    control: str
    entrants: list[str]
    featured: list[str]  # The models that a figure of many lines shows.
    kernel_free: list[str]  # The models that do not take a table's kernel.
    reused: list[Reuse]
    contests: list[Standing]
    claims: list[JudgedClaim]
    inflation: list[Inflation]
    evidence: Certificates
    separating: dict[str, list[str]]  # By data set, the columns that alone separate its classes.

    @property
    def readings(self) -> list[str]:
        """The Epin models that ran."""
        return [model for model in READINGS if model in self.models]

    @property
    def about_paper(self) -> bool:
        """Whether the run asks the paper's question, and no wider one."""
        wider = self.entrants or self.control in READINGS or set(self.models) - set(PAPER_MODELS)
        return bool(self.readings) and not wider

    @property
    def marked_labels(self) -> dict[str, str]:
        """So that no model passes for one with a table's kernel."""
        marked = self.kernel_free if self.has_kernels else []
        return self.labels | {model: self.labels[model] + OWN_KERNEL for model in marked}

    @property
    def featured_labels(self) -> dict[str, str]:
        return {model: self.marked_labels[model] for model in self.featured}

    @property
    def has_kernels(self) -> bool:
        return self.kernel_free != self.models or len(self.reported) > 1

    @property
    def reported(self) -> list[Standing]:
        """Those of the selection that Tables 3-4 show."""
        return [each for each in self.contests if each.selection == self.selection]
