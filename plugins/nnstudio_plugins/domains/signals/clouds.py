"""How far a recording's measures lie from those of every class that was learned.

Each class is a normal cloud, and all share a shape. Distances are in units of the class's usual distance, taken from
rows that were left out, since in many dimensions the rows that shaped a cloud lie much nearer than new ones will.
"""

from collections.abc import Callable

import numpy as np

from nnstudio.sdk import Array, State
from nnstudio.sdk.clusters import squared_distances

FOLDS, SHRINKAGE = 5, 0.2
FEWEST = 3  # the centre of a smaller class would give its rows away
USUAL, MARGIN = 0.97, 1.15  # the limit is this many times the distance within which this share of left-out rows lay
SHARES = np.linspace(0, 1, 201)


def fit_clouds(X: Array, labels: Array, folds: Array, check: Callable[[], None]) -> State | None:
    """`X` is (rows, measures). None if no class has enough rows."""
    enough = np.bincount(labels)[labels] >= FEWEST
    if not enough.any():
        return None
    X, folds, labels = X[enough], folds[enough], np.unique(labels[enough], return_inverse=True)[1]
    apart = np.empty((len(X), labels.max() + 1))
    for fold in np.unique(folds):
        check()
        left = folds == fold
        apart[left] = _distances(_clouds(X[~left], labels[~left]), X[left])
    own = apart[np.arange(len(X)), labels]
    radii = np.maximum([np.median(own[labels == k]) for k in range(apart.shape[1])], 1e-6)
    nearest = (apart / radii).min(axis=1)
    limit = MARGIN * max(np.quantile(nearest, USUAL), 1)
    return _clouds(X, labels) | {"radii": radii * limit, "left_out": np.quantile(nearest / limit, SHARES)}


def beyond(state: State, X: Array) -> Array:
    """(rows, classes): the distance from each, where 1 is the limit."""
    return np.asarray(_distances(state, X) / state["radii"])


def folds_of(labels: Array, sources: Array) -> Array:
    """Each class in FOLDS runs of whole recordings or, if it has one, of its windows. The rows are in time order."""
    folds = np.empty(len(labels), int)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        places = np.unique(sources[rows], return_inverse=True)[1]
        places = places if places.any() else np.arange(len(rows))
        folds[rows] = places * FOLDS // (places.max() + 1)
    return folds


def _clouds(X: Array, labels: Array) -> State:
    members = np.eye(labels.max() + 1)[labels]
    centres = members.T @ X / members.sum(axis=0)[:, None]
    within = X - centres[labels]
    # A measure that is steady within the classes still gets some room, and one that never varied is left out.
    spread = np.maximum(within.std(axis=0), 0.02 * X.std(axis=0))
    scale = (spread > 1e-9) / np.maximum(spread, 1e-9)
    spectrum, axes = np.linalg.eigh((within * scale).T @ (within * scale) / len(X))
    axes = scale[:, None] * axes / np.sqrt((1 - SHRINKAGE) * spectrum + SHRINKAGE)
    return {"axes": axes, "centres": centres @ axes}


def _distances(state: State, X: Array) -> Array:
    return np.sqrt(squared_distances(X @ state["axes"], state["centres"]))
