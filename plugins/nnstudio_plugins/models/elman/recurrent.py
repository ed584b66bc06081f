"""An Elman network's arithmetic. It is a `Network` whose last inputs, the context units, are its own hidden units
of the period before.
"""

from collections.abc import Callable, Iterator

import numpy as np

from nnstudio.sdk import Array
from nnstudio.sdk.neural import Curvature, Network, Objective
from nnstudio.sdk.neural.curvature import InWeights

BLOCK_CELLS = 2**19


def step(layers: list[Array], inputs: Array, context: Array) -> tuple[Array, Array, Array]:
    """For (rows, ...) in one period: what feeds the output layer, the hidden units, and the outputs.

    The feeds are the hidden units, and then those of the hidden layer: the inputs, the context and a 1.
    """
    below = np.concatenate([inputs, context, np.ones((len(inputs), 1))], axis=1)
    hidden = np.tanh(below @ layers[0].T)
    feeds = np.concatenate([hidden, below], axis=1)
    return feeds, hidden, feeds @ layers[1].T


class ThroughTime(Objective):
    """X is (periods, stretches, inputs) and Y (periods, stretches, outputs), with NaN where no error counts.

    Each stretch starts from an empty context. The network has direct links.
    """

    def __init__(self, network: Network, X: Array, Y: Array, decay: float, check: Callable[[], None]) -> None:
        super().__init__(network, X, Y, decay, check)
        self.count, self.dtype, self.units = int(np.sum(~np.isnan(Y))), np.float64, network.hidden[0]
        self.rows = int(np.sum(~np.isnan(Y).all(axis=2)))

    def layers(self, weights: Array) -> list[Array]:
        return self.network.layers(weights)

    def total(self, weights: Array) -> float:
        return float(np.sum(self._forward(weights, slice(None))[1] ** 2))

    def gradient(self, weights: Array, stretches: Array | slice = slice(None)) -> tuple[float, Array]:
        """By backpropagation through time."""
        (first, last), units = self.layers(weights), self.units
        feeds, errors = self._forward(weights, stretches)
        at_feeds, slopes = errors @ last, 1 - feeds[..., :units] ** 2
        at_sums, from_later = np.empty_like(slopes), np.zeros(slopes.shape[1:])
        for t in reversed(range(len(feeds))):
            at_sums[t] = (at_feeds[t, :, :units] + from_later) * slopes[t]
            from_later = at_sums[t] @ first[:, -units - 1 : -1] + at_feeds[t, :, -units - 1 : -1]
        parts = [
            np.tensordot(at, fed, ((0, 1), (0, 1))) for at, fed in [(at_sums, feeds[..., units:]), (errors, feeds)]
        ]
        return float(np.sum(errors**2)), np.concatenate(parts, axis=None)

    def curvature(self, weights: Array) -> Curvature:
        """Each hidden unit's derivatives are carried forward in time (Williams and Zipser, 1989)."""
        (first, last), units, size = self.layers(weights), self.units, self.network.size
        product, outputs = np.zeros((size + 1, size + 1)), len(last)
        for block in np.array_split(np.arange(self.X.shape[1]), self.X.shape[1] * units * size // BLOCK_CELLS + 1):
            (feeds, errors), counted = self._forward(weights, block), ~np.isnan(self.Y[:, block])
            hidden = np.zeros((len(block), units, first.size))
            for t, fed in enumerate(feeds):
                self.check()
                context, hidden = hidden, first[:, -units - 1 : -1] @ hidden
                _own_weights(hidden, units)[:] += fed[:, None, units:]
                hidden *= 1 - fed[:, :units, None] ** 2
                if counted[t].any():
                    own = np.zeros((len(block), outputs, last.size))
                    _own_weights(own, outputs)[:] = fed[:, None]
                    earlier = last[:, :units] @ hidden + last[:, -units - 1 : -1] @ context
                    rows = np.concatenate([earlier, own, errors[t, ..., None]], axis=2)[counted[t]]
                    product += rows.T @ rows
        return InWeights(product)

    def batches(self, weights: Array, slope: Array, size: int, rng: np.random.Generator) -> Iterator[float]:
        for stretches in np.array_split(rng.permutation(self.X.shape[1]), self.steps(size)):
            loss, slope[:] = self.gradient(weights, stretches)
            yield loss

    def steps(self, size: int) -> int:
        return min(super().steps(size), int(self.X.shape[1]))

    def _forward(self, weights: Array, stretches: Array | slice) -> tuple[Array, Array]:
        """(periods, stretches, ...) the output layer's feeds, and the errors."""
        self.check()
        layers, X, Y = self.layers(weights), self.X[:, stretches], self.Y[:, stretches]
        feeds, outputs = np.empty((*X.shape[:2], layers[1].shape[1])), np.empty(Y.shape)
        context = np.zeros((X.shape[1], self.units))
        for t, inputs in enumerate(X):
            feeds[t], context, outputs[t] = step(layers, inputs, context)
        return feeds, np.where(np.isnan(Y), 0, outputs - Y)


def _own_weights(derivatives: Array, units: int) -> Array:
    """Of (rows, units, units * feeds), a view of each unit's derivatives by its own weights."""
    return np.einsum("ruuf->ruf", derivatives.reshape(len(derivatives), units, units, -1))
