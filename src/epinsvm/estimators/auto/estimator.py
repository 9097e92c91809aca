"""The scikit-learn class."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from epinsvm.arrays import Floats, Labels, Mask
from epinsvm.estimators.auto.blend import Blend
from epinsvm.estimators.auto.imbalance import best_tilt, tilted
from epinsvm.estimators.auto.members import Member, Sample
from epinsvm.estimators.auto.narrowing import Folds, search
from epinsvm.estimators.auto.views import Views
from epinsvm.estimators.expansion import Expansion
from epinsvm.estimators.parameters import check_number
from epinsvm.estimators.precision import check_magnitude
from epinsvm.estimators.training import TrainingSet
from epinsvm.metrics import METRICS, SCORINGS
from epinsvm.solvers.kernels import Kernel


@dataclass(eq=False, repr=False)
class AutoSVC(ClassifierMixin, BaseEstimator):
    """A classifier for noisy labels, with nothing to tune and no scaling needed.

    It cross-validates a grid of Gaussian SVMs and, in place of picking one, blends a few so that
    their out-of-fold probabilities fit the labels best.

    Parameters
    ----------
    scoring : str, default="accuracy"
        What predictions should be good at. For imbalanced classes: "balanced_accuracy", "gmean",
        "f1", "f1_macro", "fbeta" (β = 2), "mcc", "precision", "recall", "roc_auc" or "pr_auc".
        With any of these, the probabilities favour the rare classes as the predictions do.
    cv : int, splitter or iterable of splits, default=None
        By default 10 stratified folds, and fewer beyond 2,000 rows. Splits must hold out each
        row once.
    cache_size : float, default=400
        The memory for kernel values, in MB.
    random_state : int, RandomState or None, default=0
        Draws the folds and, on large data, the samples.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    label_quality_ : ndarray of shape (n_samples,)
        For each training row, the probability of its label by SVMs that did not see the row.
        The lowest are the likeliest to be wrong.
    out_of_fold_proba_ : ndarray of shape (n_samples, n_classes)
        The same for every class. The blend's weights were chosen on these, so a score made from
        them is a little too good.
    view_, gamma_, C_, weights_ : ndarray of shape (n_members,)
        The SVMs in the blend, heaviest first. View 0 is the smooth one, and 1 the stepped one.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        If X had names for its columns.
    """

    scoring: str = "accuracy"
    _: KW_ONLY
    cv: Any = None
    cache_size: float = 400
    random_state: Any = 0

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit the model. Only the weights' ratios count. Rows of one group share a fold."""
        if self.scoring not in SCORINGS:
            raise ValueError(f"scoring must be one of {', '.join(SCORINGS)}, not {self.scoring!r}.")
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_magnitude(X, getattr(self, "feature_names_in_", None))
        balance = self.scoring != "accuracy"
        training = TrainingSet.of(X, y, sample_weight, "balanced" if balance else None)
        sample = self._sample(training)
        folds = Folds(X, sample.codes, groups, self.cv, self.random_state)
        members, blend, proba = search(sample, folds)
        self._adopt(sample, members, blend)
        self.classes_: Labels = training.classes
        self.tilt_: Floats = np.ones(sample.n_classes)
        if balance:
            metric = METRICS[self.scoring]
            self.tilt_ = best_tilt(metric, proba, sample.codes, training.sample_weight)
        self.out_of_fold_proba_ = tilted(proba, self.tilt_)
        self.label_quality_ = self.out_of_fold_proba_.sum(axis=1, where=y[:, None] == self.classes_)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """For each class, the probability that a row is labelled so, wrong labels included."""
        check_is_fitted(self)
        views = Views(*(getattr(self, f"{name}_") for name in Views._fields))
        smooth = views.smooth(validate_data(self, X, reset=False, dtype=np.float64))
        margins = np.empty((len(self.weights_), len(smooth), len(self.classes_)))
        for view, gamma in set(zip(self.view_, self.gamma_, strict=True)):
            alike = (self.view_ == view) & (self.gamma_ == gamma)
            margins[alike] = self._expansion(views, alike).margins(views.seen(smooth, view))
        blend = Blend(self.sharpness_, self.weights_, self.floor_)
        return tilted(blend.probabilities(margins), self.tilt_)

    def decision_function(self, X: Any) -> Floats:
        """For two classes the log odds of `classes_[1]`; for more, the log probabilities."""
        logs = np.log(self.predict_proba(X))
        return np.asarray(logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs)

    def predict(self, X: Any) -> Labels:
        """The most probable class of each row."""
        codes = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[codes])

    def _sample(self, training: TrainingSet) -> Sample:
        views, weights = Views.of(training.X, training.sample_weight), training.weights
        X = views.smooth(training.X)
        # So the grid of C suits any unit of weight, and a weight of 2 equals two copies.
        weights = weights / weights.sum() * len(np.unique(X[weights > 0], axis=0))
        cache_size = check_number("cache_size", self.cache_size, above=0)
        return Sample(views, X, training.codes, weights, len(training.classes), cache_size)

    def _adopt(self, sample: Sample, members: list[Member], blend: Blend) -> None:
        """Fit the members on all rows. The state is plain arrays, which can be saved as such."""
        k, rows = sample.n_classes, np.ones(len(sample.X), bool)
        coef = np.zeros((len(members), k - 1, len(rows)))
        self.intercept_ = np.zeros((len(members), k * (k - 1) // 2))
        for places, batch in sample.fit(members, rows):
            coef[places] = batch.models.coef[batch.places]
            self.intercept_[places] = batch.models.intercept[batch.places]
        support = coef.any(axis=(0, 1))
        self.support_vectors_, self.support_codes_ = sample.X[support], sample.codes[support]
        self.dual_coef_ = coef[..., support]
        self.view_ = np.array([member.view for member in members], np.intp)
        self.gamma_ = np.array([sample.gamma(member) for member in members])
        self.C_ = np.array([member.C for member in members])
        self.sharpness_, self.weights_, self.floor_ = blend
        for name, part in sample.views._asdict().items():
            setattr(self, f"{name}_", part)

    def _expansion(self, views: Views, alike: Mask) -> Expansion:
        """The members of one kernel, on the support vectors that they use."""
        first, coef, intercept = alike.argmax(), self.dual_coef_[alike], self.intercept_[alike]
        used = coef.any(axis=(0, 1))
        rows, codes = (
            views.seen(self.support_vectors_[used], self.view_[first]),
            self.support_codes_[used],
        )
        by_class = [np.flatnonzero(codes == code) for code in range(len(self.classes_))]
        kernel = Kernel("rbf", float(self.gamma_[first]))
        return Expansion(kernel, rows, by_class, coef[..., used], intercept, 0 * intercept, None)
