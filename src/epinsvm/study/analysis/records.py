"""The verdict: the one record behind the report's prose, statistics and diagram."""

from epinsvm.study.records import Record


class Comparison(Record):
    """A model against the control, over all data sets."""

    model: str
    difference: float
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
    """A model against the control, on one data set."""

    difference: float
    interval: tuple[float, float] | None


class Standing(Record):
    """All models, for one kernel and one selection."""

    kernel: str
    selection: str
    means: dict[str, float]
    comparisons: list[Comparison]
    ranking: Ranking | NoRanking
    datasets: dict[str, list[Difference]]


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


class Verdict(Record):
    finding: list[str]
    size: dict[str, int]
    measure: str  # The metric that tuned the models, and by which they are compared.
    protocol: str
    selection: str
    models: list[str]
    labels: dict[str, str]
    control: str
    contests: list[Standing]
    claims: list[JudgedClaim]
    inflation: list[Inflation]
    evidence: Certificates
    separating: dict[str, list[str]]  # By data set, the columns that alone separate its classes.

    @property
    def reported(self) -> list[Standing]:
        """Those of the selection that Tables 3-4 show."""
        return [each for each in self.contests if each.selection == self.selection]
