# Snakemake reads this by itself and lets it override a site's profile, so it stays minimal.
scheduler: greedy
rerun-incomplete: true
