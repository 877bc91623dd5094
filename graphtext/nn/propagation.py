"""The normalised adjacency matrix that graph convolutions multiply by."""

from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse

from graphtext.ops import Sparse

_made: WeakKeyDictionary[Sparse, dict[float, Sparse]] = WeakKeyDictionary()


def propagation(adjacency: Sparse, keep: float = 0.0) -> Sparse:
    """P = keep I + (1 - keep) D^-1/2 (A + I) D^-1/2. It is kept for as long as A is."""
    device, made = adjacency.indptr.device, _made.setdefault(adjacency, {})
    if not len(adjacency.indices):
        return Sparse.identity(adjacency.rows, device)
    if keep not in made:
        identity = scipy.sparse.eye_array(adjacency.rows)
        looped = adjacency.to_scipy() + identity
        scale = scipy.sparse.diags_array(1 / np.sqrt(looped.sum(axis=1)))
        matrix = keep * identity + (1 - keep) * (scale @ looped @ scale)
        made[keep] = Sparse.from_scipy(matrix).to(device)
    return made[keep]
