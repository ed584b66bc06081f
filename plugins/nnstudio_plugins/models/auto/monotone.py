"""Networks whose output can only rise, or only fall, with chosen inputs.

Every hidden unit is given a side, + or -, and every weight on a path from a chosen input keeps the sign that makes its
unit move to that side. Features and units never fall as their own input rises, so the direction holds for any row.
"""

from collections.abc import Iterator

import numpy as np

from nnstudio.sdk import Array
from nnstudio.sdk.neural.bag import Bag


class SignedBag(Bag):
    """For networks with one output and no direct links. Call `confine` before training."""

    def confine(self, start: Array, directions: Array) -> Array:
        """`start`, with the signs that it must keep. `directions` has 1, -1 or 0 for each input of the network."""
        signs, before = np.zeros(self.network.size), directions
        for layer in self.network.layers(signs):
            sides = np.resize([1, -1], len(layer))
            layer[:, :-1], before = np.outer(sides, before), sides
        signs = np.tile(signs, len(self.members))
        self._low, self._high = (np.where(signs == side, 0, -side * np.inf).astype(np.float32) for side in (1, -1))
        return np.where(signs, signs * np.abs(start), start)

    def batches(self, weights: Array, slope: Array, size: int, rng: np.random.Generator) -> Iterator[float]:
        for loss in super().batches(weights, slope, size, rng):
            yield loss
            np.clip(weights, self._low, self._high, out=weights)
