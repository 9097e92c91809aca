"""From a split to its runs: the search, the final fit and its certificate."""
