"""`AutoSVC`: a blend of Gaussian SVMs that tunes itself."""

from epinsvm.estimators.auto.estimator import AutoSVC

__all__ = ["AutoSVC"]
