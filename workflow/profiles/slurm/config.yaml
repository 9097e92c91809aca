# Needs the executor plugin: pip install ".[slurm]". The rules declare their own resources.
executor: slurm
jobs: 100
local-cores: 2
latency-wait: 30
retries: 1  # A second attempt asks for twice the memory and time.
