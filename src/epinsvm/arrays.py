"""Names for the array types that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]
type Labels = NDArray[Any]
type Matrix = Any  # A NumPy array or a SciPy CSR matrix, a row for each sample.
