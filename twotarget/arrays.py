"""Names for array types, and a digest of arrays' contents."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def digest(*arrays: NDArray[Any]) -> str:
    """Equal for arrays of equal shapes and values."""
    sha = hashlib.sha256()
    for array in arrays:
        sha.update(repr(array.shape).encode())
        sha.update(array.tobytes())
    return sha.hexdigest()
