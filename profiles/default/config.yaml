# Snakemake reads this by itself and lets it override a site's profile, so it stays minimal.
scheduler: greedy
rerun-incomplete: true
rerun-triggers: mtime  # A file's name says what made it, so no other change calls for a rerun.
