name: epinsvm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14  # OSQP, which cvxpy needs, has no wheel for 3.15.
  - pip
  - pip:  # Snakemake is not on conda-forge, and the pins keep one set of versions for all.
      - --constraint requirements.lock
      - --editable .
