"""The errors of a whole population of weight vectors, in one stacked float32 computation."""

from collections.abc import Callable

import numpy as np
from numpy.lib.introspect import opt_func_info

from nnstudio.sdk import Array, Dataset
from nnstudio.sdk.neural import Network
from nnstudio.sdk.neural.activations import ACTIVATIONS
from nnstudio.sdk.neural.propagation import with_bias

BLOCK_CELLS = 3 * 2**15  # values of one layer at one time, so that they stay in the processor's cache
BLOCK_ROWS = 1024
# A minimax fit of tanh x = x (a + b / (x² + c) + d / (x² + e)) up to EDGE. They are arrays because NumPy converts a
# Python number anew on every call.
A, B, C, D, E = (np.array(value, np.float32) for value in (0.05145522, 2.0226403, 2.4814068, 4.2812314, 32.137721))
EDGE = 5.1
# With AVX-512, which later NumPys call X86_V4, their own tanh is quicker than that fit.
_LOOPS = opt_func_info("^tanh$").get("tanh", {}).values()
FIT_TANH = not any(loop["current"].startswith(("AVX512", "X86_V4")) for loop in _LOOPS)


def quick_tanh(x: Array, first: Array, second: Array) -> None:
    """In place, to within 5e-5, given two spare arrays. NumPy's tanh would be three quarters of all the work."""
    x.clip(-EDGE, EDGE, x)
    np.square(x, first)
    np.divide(D, np.add(first, E, second), second)
    np.divide(B, np.add(first, C, first), first)
    first += second
    first += A
    x *= first


class Scorer:
    """Call it with (individuals, weights) for their (individuals,) errors, as the Training page would show them."""

    def __init__(self, network: Network, data: Dataset, check: Callable[[], None] = lambda: None) -> None:
        self.network, self.check, self.scale = network, check, mean_factor(data)
        widest = max((*network.hidden, network.outputs))
        count = -(-len(data.X) // min(BLOCK_ROWS, max(BLOCK_CELLS // widest, 64)))
        self.blocks = [
            (with_bias(X, np.float32), Y.T.astype(np.float32, order="C"))
            for X, Y in zip(np.array_split(data.X, count), np.array_split(data.Y, count), strict=True)
        ]
        cells = widest * self.blocks[0][0].shape[1]
        self.stack = max(BLOCK_CELLS // cells, 1)
        self.buffers = np.empty((3, self.stack * cells), np.float32)

    def __call__(self, population: Array) -> Array:
        layers = [layer.transpose(2, 0, 1).astype(np.float32, order="C") for layer in self.network.layers(population.T)]
        totals = np.zeros(len(population))
        with np.errstate(all="ignore"):  # weights that overflow simply lose
            for X, Y in self.blocks:
                for first in range(0, len(population), self.stack):
                    self.check()
                    some = slice(first, first + self.stack)
                    totals[some] += self._losses(self._outputs([layer[some] for layer in layers], X), Y)
        return np.where(np.isnan(totals), np.inf, totals * self.scale)

    def _outputs(self, layers: list[Array], X: Array) -> Array:
        """(individuals, outputs, rows), from (individuals, units, feeds) layers and (inputs + 1, rows)."""
        count, rows = len(layers[0]), X.shape[1]

        def buffer(index: int, units: int) -> Array:
            return self.buffers[index % 3, : count * units * rows].reshape(count, units, rows)

        # All individuals see the same inputs, so their first layers are one matrix product.
        sums = buffer(0, layers[0].shape[1])
        np.matmul(layers[0].reshape(-1, len(X)), X, sums.reshape(-1, rows))
        for index, (units, layer) in enumerate(zip(self.network.hidden, layers[1:], strict=True), 1):
            if self.network.activation == "tansig" and FIT_TANH:
                quick_tanh(sums, buffer(index, units), buffer(index + 1, units))
            else:
                ACTIVATIONS[self.network.activation].apply(sums, buffer(index, units))
            sums = np.matmul(layer[..., :units], sums, buffer(index, layer.shape[1]))
            rest = layer[..., units:]  # the bias, after any direct links
            sums += rest if rest.shape[-1] == 1 else rest @ X
        return sums

    def _losses(self, output: Array, target: Array) -> Array:
        """Summed squared errors or log losses, from (individuals, outputs, rows), which is overwritten."""
        flat = output.reshape(len(output), -1)
        if not self.network.classes:
            output -= target
            return np.vecdot(flat, flat)
        if self.network.outputs == 1:
            softplus = np.log1p(np.exp(-np.abs(flat))) + np.maximum(flat, 0)
            return softplus @ target.sum(axis=0) - flat @ target[1]
        output -= output.max(axis=1, keepdims=True)
        right = flat @ target.ravel()
        return np.log(np.exp(output, output).sum(axis=1)) @ target.sum(axis=0) - right


def mean_factor(data: Dataset) -> float:
    """Turns summed squared errors or log losses into the error that the user sees."""
    return 1 / len(data.X) if data.task == "classification" else data.error_scale / data.Y.size
