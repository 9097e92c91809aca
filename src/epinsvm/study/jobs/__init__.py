"""What Snakemake needs: which results a config asks for, their names, and their jobs."""
