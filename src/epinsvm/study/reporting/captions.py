"""What stands under each figure."""

from epinsvm.study.analysis.records import Verdict
from epinsvm.study.labels import OWN_KERNEL_NOTE


def captions(record: Verdict) -> dict[str, str]:
    """By the start of a figure's name."""
    mark = f" {OWN_KERNEL_NOTE}" if record.marked_labels != record.labels else ""
    chosen = ""
    if record.featured != record.models:
        first = "the entrants, the control" if record.entrants else "the control"
        chosen = f" The models named are {first} and the best ranked."
    reused = " Reused runs have no curves." if record.reused else ""
    return {
        "differences": _differences(record) + mark,
        "figure1": "Fig. 1. Test accuracy against τ, with C and γ chosen by cross-validation at "
        "each τ. A band shows one standard deviation over the splits. A gap means that the "
        "training problem has no minimum there.",
        "ranks": "The critical-difference diagram. A bar joins models that the tests of Friedman "
        "and Nemenyi cannot tell apart. Wilcoxon's test, which the finding uses, looks at two "
        f"models alone and can disagree.{mark}",
        "noise": f"The test score against noise, averaged over data sets and splits.{chosen}{mark}",
        "sensitivity": "Test accuracy at each value of a parameter, with the others chosen by "
        "cross-validation, averaged over data sets, noise levels and splits. Values are evenly "
        f"spaced. A gap means that the training problem has no minimum on some data set.{chosen}",
        "roc": f"ROC curves on the test rows, averaged over the splits.{chosen}{reused}",
        "pr": f"Precision against recall on the test rows, averaged likewise.{chosen}{reused}",
        "surface": "Test accuracy over C and τ, averaged over data sets and splits, with γ chosen "
        "by cross-validation. A blank cell has no minimum on some data set.",
        "losses": f"The losses, against the margin y·f(x).{chosen}",
        "boundaries": "An illustration on two moons, at fixed parameters: each model's boundary "
        f"before and after labels are flipped.{chosen}",
    }


def _differences(record: Verdict) -> str:
    rows = [row for contest in record.reported for row in contest.comparisons]
    over = "mean difference over the splits"
    if not any(row.dataset for row in rows):
        over = "typical difference on the data sets where two models differ"
    widened = ""
    if any(contest.comparisons[1:] for contest in record.reported):
        widened = ", widened for the number of comparisons"
    text = f"The {over}, with its 95% interval{widened}. A filled mark is significant."
    if any(row.interval is None for row in rows):
        text += " A dotted line means too few data for an interval."
    return text
