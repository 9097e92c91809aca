"""Tuning: scores for many candidates at once, the choice among them, and `PathSearchCV`."""

from epinsvm.search.path_search import PathSearchCV

__all__ = ["PathSearchCV"]
