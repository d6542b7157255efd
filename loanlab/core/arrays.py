"""Names for the kinds of array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
ScalarOrArray = Any
"""One person's value on a page, or many synthetic people's at once."""
