"""Models that are one network, or the average of several."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.dataset import Shape
from nnstudio.sdk.formula import Formula, logistic, softmax
from nnstudio.sdk.model import Model
from nnstudio.sdk.neural.activations import ActivationName
from nnstudio.sdk.neural.losses import loss_for
from nnstudio.sdk.neural.network import Network
from nnstudio.sdk.neural.propagation import Pass, with_bias
from nnstudio.sdk.plugin import State
from nnstudio.sdk.views import Diagram

BLOCK_ROWS = 2048
_ACTIVATIONS: dict[ActivationName, Callable[[Formula], Formula]] = {
    "tansig": np.tanh,
    "logsig": logistic,
    "relu": lambda sums: np.maximum(sums, 0),
    "silu": lambda sums: sums * logistic(sums),
    "purelin": lambda sums: sums,
}


class NetworkModel(Model):
    """A subclass plans its network, and its `fit` returns `network_state(...)`."""

    @abstractmethod
    def network(self, shape: Shape) -> Network: ...

    def caption(self, network: Network, members: int | None) -> str:
        """The line under its diagram, if more is to be said than the number of weights."""
        return ""

    def predict(self, state: State, X: Array) -> Array:
        return np.mean([predict_network(network, weights, X) for network, weights in _members(state)], axis=0)

    def formula(self, state: State, X: Formula) -> Formula:
        members = _members(state)
        return sum(network_formula(network, weights, X) for network, weights in members) / len(members)

    def diagram(self, shape: Shape, state: State | None) -> Diagram:
        if state is None:
            network = self.network(shape)
            return network.diagram(shape, caption=self.caption(network, None))
        network, weights = _members(state)[0]
        return network.diagram(shape, weights, self.caption(network, len(state["members"])))


def network_state(*members: tuple[Network, Array]) -> State:
    return {"members": [{"network": network.state(), "weights": weights} for network, weights in members]}


def predict_network(
    network: Network, weights: Array, X: Array, pass_kind: type[Pass] = Pass, block_rows: int = BLOCK_ROWS
) -> Array:
    """(rows, outputs), in float64 so that a saved model gives the same numbers on every machine."""
    layers, loss = network.layers(weights), loss_for(network)
    result = np.empty((len(X), 2 if network.classes and network.outputs == 1 else network.outputs))
    run = None
    for start in range(0, len(X), block_rows):
        block = X[start : start + block_rows]
        if run is None or run.rows != len(block):
            run = pass_kind(network, len(block), float)
        result[start : start + block_rows] = loss.predict(run.forward(layers, with_bias(block, float))).T
    return result


def network_formula(network: Network, weights: Array, X: Formula) -> Formula:
    *hidden, last = network.layers(weights)
    units = X
    for layer in hidden:
        units = _ACTIVATIONS[network.activation](units @ layer[:, :-1].T + layer[:, -1])
    sums = (np.hstack([units, X]) if network.direct else units) @ last[:, :-1].T + last[:, -1]
    if network.classes and network.outputs == 1:
        second = logistic(sums)
        return np.hstack([1 - second, second])
    return softmax(sums) if network.classes else sums


def _members(state: State) -> list[tuple[Network, Array]]:
    return [(Network.from_state(member["network"]), member["weights"]) for member in state["members"]]
