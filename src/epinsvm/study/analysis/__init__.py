"""From the runs to the verdict: statistics, the paper's claims and the finding."""
