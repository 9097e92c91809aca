"""The study: each step of the workflow is a module here with a `run` function."""
