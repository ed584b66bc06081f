"""A convolutional network's loss on a set of pictures, which are shifted and mirrored afresh in each epoch."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnstudio.sdk import Array
from nnstudio.sdk.neural import Objective
from nnstudio.sdk.neural.objective import Blocks
from nnstudio_plugins.models.cnn.network import ConvNetwork
from nnstudio_plugins.models.cnn.propagation import ConvPass

STRETCH_CELLS = 2**19


@dataclass(frozen=True)
class Variation:
    shift: float = 0.0  # the most, as a share of each side
    mirror: bool = False

    def of(self, pictures: Array, rng: np.random.Generator) -> Array:
        """(pictures, height, width, channels), each moved at random. The gap that it leaves repeats its edge."""
        count, *sides, _ = pictures.shape
        down, across = (int(self.shift * side) for side in sides)
        padded = np.pad(pictures, ((0, 0), (down, down), (across, across), (0, 0)), "edge")
        if self.mirror:
            turned = rng.random(count) < 0.5
            padded[turned] = padded[turned, :, ::-1]
        tops, lefts = (rng.integers(2 * most + 1, size=count) for most in (down, across))
        return sliding_window_view(padded, (1, *pictures.shape[1:]))[np.arange(count), tops, lefts, 0, 0]


class OnPictures(Objective):
    """It has no `curvature`. Only `batches` varies the pictures, since other trainers need a loss that holds still."""

    network: ConvNetwork
    pass_kind = ConvPass

    def __init__(
        self,
        network: ConvNetwork,
        X: Array,
        Y: Array,
        variation: Variation,
        check: Callable[[], None] = lambda: None,
        threads: int = 1,
    ) -> None:
        super().__init__(network, X, Y, check=check, threads=threads)
        self.variation, self._forward_cost = variation, network.multiplications

    def batches(self, weights: Array, slope: Array, size: int, rng: np.random.Generator) -> Iterator[float]:
        picture = self.network.picture
        for X, Y in self.shuffled(size * max(1, STRETCH_CELLS // (size * self.network.inputs)), rng):
            pixels = X[: prod(picture)].T
            pixels[:] = self.variation.of(pixels.reshape(-1, *picture), rng).reshape(pixels.shape)
            for at in range(0, X.shape[1], size):
                loss, slope[:] = self._gradient(weights, self._cut(X[:, at : at + size], Y[:, at : at + size]))
                yield loss

    @cached_property
    def _blocks(self) -> Blocks:
        return self._cut(self._by_row.T, self.Y.T)

    def _cut(self, X: Array, Y: Array) -> Blocks:
        """In an even number for two threads, however many there are, so that the sums do not depend on that."""
        rows = X.shape[1]
        size = -(-rows // (2 * -(-rows // (2 * self.network.block_rows))))
        return [(X[:, at : at + size], Y[:, at : at + size].astype(self.dtype)) for at in range(0, rows, size)]

    def _kept(self, rows: int) -> int:
        return 0
