"""Distances between rows, worked out in blocks so that memory is linear in rows."""

from collections.abc import Callable, Iterator
from typing import cast

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.formula import Formula, Tracer, guarded
from nnstudio.sdk.formula.nodes import Node

BLOCK_CELLS = 2**20

Features = Callable[[Array], Array]  # (rows, inputs) to (rows, features)


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Stretches of rows that are small enough to hold `width` numbers for each."""
    size = max(1, BLOCK_CELLS // max(width, 1))
    return (slice(start, start + size) for start in range(0, max(rows, 1), size))


def in_blocks(function: Features, X: Formula, width: int) -> Array:
    if isinstance(X, Tracer):
        return function(cast(Array, X))
    return np.concatenate([function(X[block]) for block in blocks(len(X), width)])


def squared_distances(A: Formula, B: Array) -> Formula:
    """(a, b), between the rows of (a, inputs) and (b, inputs)."""
    if isinstance(A, Tracer):
        return Tracer(Node("distances", (A.node,), len(B), np.array(B, float)))
    squares = (-2 * A) @ B.T
    squares += np.einsum("ij,ij->i", A, A)[:, None]
    squares += np.einsum("ij,ij->i", B, B)
    return np.maximum(squares, 0, out=squares)


def gaussian(squares: Array, spread: float) -> Array:
    """MATLAB's radial unit, which is 0.5 at distance `spread`. The floor avoids subnormal numbers, which are slow."""
    powers = squares / -(spread**2)
    return np.exp2(guarded(powers, np.maximum(powers, -300)))


def typical_distance(X: Array) -> float:
    """The root mean square distance between two rows, or 1 if all are alike."""
    distance = float(np.sqrt(2 * X.var(axis=0).sum()))
    return distance if distance > 1e-9 else 1.0


def spreads_to_try(X: Array) -> list[float]:
    return [typical_distance(X) * 2.0**power for power in range(-4, 4)]
