"""Algorithms for the dual problem. They know nothing of τ, labels or files."""
