"""Compiles the common solvers once, or every worker and job of the tests would do so at once."""

from samples import noisy

from epinsvm import PathSearchCV, PinSVC, RescaledHingeSVC

X, y = noisy(100)
PathSearchCV(PinSVC(tol=1e-8), {"tau": [0, 0.5, 1], "kernel": ["linear", "rbf"]}).fit(X, y)
PinSVC(1e3, kernel="linear", tol=1e-8).fit(X, y)
RescaledHingeSVC().fit(X, y)
