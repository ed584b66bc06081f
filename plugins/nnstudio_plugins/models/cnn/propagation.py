"""Forward and backward passes of a convolutional network over one block of pictures, on reused buffers.

Maps are (height, channels, width, pictures). In that order, the lines of pixels under a filter follow one another in
memory, so only the shifts across need copying (Cho and Brand, 2017): 3 copies for a 3×3 filter, where im2col makes 9.
"""

from itertools import pairwise
from math import prod

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike

from nnstudio.sdk import Array
from nnstudio.sdk.neural.propagation import Pass
from nnstudio.sdk.pictures.sizing import Size
from nnstudio_plugins.models.cnn.network import ConvNetwork


class Stage:
    """Convolution, max pooling, bias and ReLU. The last two commute with pooling, and so have fewer pixels to do.

    Columns are dealt by their place in a pool, so that pooling compares long runs of memory.
    """

    def __init__(self, given: Size, made: Size, kernel: int, pool: int, rows: int, dtype: DTypeLike) -> None:
        height, margin, run = made.height * pool, kernel // 2, made.width * rows
        self.kernel, self.pool = kernel, pool
        padded = (height + 2 * margin, given.channels, made.width * pool + 2 * margin, rows)
        inside = np.s_[margin : margin + given.height, :, margin : margin + given.width]
        self.padded, self.padded_delta = np.zeros((2, *padded), dtype)
        self.inputs, self.input_delta = self.padded[inside], self.padded_delta[inside]
        self.shifts, self.shift_deltas = (_shifts(maps, kernel, pool) for maps in (self.padded, self.padded_delta))
        self.lines = np.empty(self.shifts.shape, dtype)
        self.patches = _windows(self.lines.reshape(pool, padded[0], -1, run), kernel)
        # The sums are overwritten by their deltas. The zero lines around them serve the way back to the inputs.
        framed = np.zeros((pool, height + 4 * margin, made.channels, run), dtype)
        self.sums, self.delta_windows = framed[:, 2 * margin : 2 * margin + height], _windows(framed, kernel)
        self.parts = [across[down::pool] for across in self.sums for down in range(pool)]
        self.pooled = np.empty((made.height, made.channels, run), dtype)
        self.outputs = self.pooled.reshape(made.height, made.channels, made.width, rows)
        self.wins = np.empty((pool**2, *self.pooled.shape), bool)  # of each part over those before it
        self.by_line = np.empty((pool, height, made.channels, self.patches.shape[2]), dtype)

    def forward(self, layer: Array) -> Array:
        """From `inputs`, which the caller has filled."""
        np.copyto(self.lines, self.shifts)
        np.matmul(layer[:, :-1], self.patches, self.sums)
        best = self.parts[0]
        for part, wins in zip(self.parts[1:], self.wins[1:], strict=True):
            np.greater(part, best, wins)
            best = np.maximum(part, best, out=self.pooled)
        np.add(best, layer[:, -1:], self.pooled)
        np.maximum(self.pooled, 0, out=self.pooled)
        return self.outputs

    def gradient(self, delta: Array, out: Array) -> None:
        """From the loss's slope at the outputs, its slope for each weight."""
        np.greater(self.pooled, 0, self.wins[0])
        np.copyto(self.outputs, delta)
        left = np.multiply(self.pooled, self.wins[0], self.parts[0])
        out[:, -1] = left.sum(axis=0).sum(axis=1)
        for part, wins in zip(self.parts[:0:-1], self.wins[:0:-1], strict=True):
            left -= np.multiply(left, wins, part)
        np.matmul(self.sums, self.patches.mT, self.by_line).sum(axis=(0, 1), out=out[:, :-1])

    def back(self, layer: Array) -> Array:
        """After `gradient`: the loss's slope at the inputs."""
        filters = layer[:, :-1].reshape(len(layer), self.kernel, -1)
        upturned = filters[:, ::-1].transpose(2, 1, 0).reshape(filters.shape[2], -1)
        np.matmul(upturned, self.delta_windows, self.lines.reshape(*self.lines.shape[:2], len(upturned), -1))
        self.padded_delta.fill(0)
        for across in range(self.pool):
            for shift in range(self.kernel):
                self.shift_deltas[across, :, shift] += self.lines[across, :, shift]
        return self.input_delta


class ConvPass(Pass):
    def __init__(self, network: ConvNetwork, rows: int, dtype: DTypeLike, stack: tuple[int, ...] = ()) -> None:
        super().__init__(network.dense, rows, dtype)
        self.picture = network.picture
        self.stages = [Stage(*sizes, network.kernel, network.pool, rows, dtype) for sizes in pairwise(network.maps)]
        self.features = np.empty((network.dense.inputs + 1, rows), dtype)

    def forward(self, layers: list[Array], inputs: Array, weights: object = None) -> Array:
        pixels = prod(self.picture)
        maps = inputs[:pixels].reshape(*self.picture, -1).swapaxes(1, 2)
        for stage, layer in zip(self.stages, layers, strict=False):
            np.copyto(stage.inputs, maps)
            maps = stage.forward(layer)
        np.concatenate([maps.reshape(-1, self.rows), inputs[pixels:]], out=self.features)
        return super().forward(layers[len(self.stages) :], self.features)

    def gradient(self, layers: list[Array], delta: Array, out: list[Array]) -> None:
        count, last = len(self.stages), self.stages[-1].outputs
        super().gradient(layers[count:], delta, out[count:])
        links = layers[count][:, : last.size // self.rows]
        delta = (links.T @ (self.deltas[0] if self.deltas else delta)).reshape(last.shape)
        for index in reversed(range(count)):
            self.stages[index].gradient(delta, out[index])
            if index:
                delta = self.stages[index].back(layers[index])


def _shifts(padded: Array, kernel: int, pool: int) -> Array:
    """A view (place in the pool, line, shift across, channel, pool, picture) of maps."""
    (height, channels, width, rows), (down, deep, across, each) = padded.shape, padded.strides
    shape = (pool, height, kernel, channels, (width - kernel + 1) // pool, rows)
    return as_strided(padded, shape, (across, down, across, deep, across * pool, each))


def _windows(lines: Array, kernel: int) -> Array:
    """Of (places, lines, depth, run), a view of every `kernel` lines in a row as one matrix."""
    places, height, depth, run = lines.shape
    return as_strided(lines, (places, height - kernel + 1, kernel * depth, run), lines.strides)
