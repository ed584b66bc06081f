"""The layout of a feed-forward network, whose weights are one flat vector."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.dataset import Shape
from nnstudio.sdk.neural.activations import ActivationName
from nnstudio.sdk.plugin import State
from nnstudio.sdk.text import Text
from nnstudio.sdk.views import Diagram, Layer


@dataclass(frozen=True)
class Network:
    inputs: int
    hidden: tuple[int, ...]
    outputs: int
    activation: ActivationName = "tansig"
    direct: bool = False  # the output layer also sees the inputs
    classes: bool = False  # outputs are log odds: one for two classes, else one for each

    @classmethod
    def for_shape(
        cls, shape: Shape, hidden: tuple[int, ...], activation: ActivationName = "tansig", direct: bool = False
    ) -> Self:
        classes = shape.task == "classification"
        outputs = 1 if classes and len(shape.outputs) == 2 else len(shape.outputs)
        return cls(len(shape.inputs), hidden, outputs, activation, direct and bool(hidden), classes)

    @classmethod
    def from_state(cls, state: State) -> Self:
        fields: State = state | {"hidden": tuple(state["hidden"])}
        return cls(**fields)

    def state(self) -> State:
        return asdict(self) | {"hidden": list(self.hidden)}

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        """(units, feeds) of each layer. The feeds are the layer before, any direct inputs, then the bias."""
        feeds = [size + 1 for size in (self.inputs, *self.hidden)]
        feeds[-1] += self.inputs * self.direct
        return list(zip((*self.hidden, self.outputs), feeds, strict=True))

    @cached_property
    def size(self) -> int:
        return sum(units * feeds for units, feeds in self.shapes)

    def layers(self, flat: Array) -> list[Array]:
        """Views of (size, ...) as one (units, feeds, ...) array for each layer."""
        views, start = [], 0
        for units, feeds in self.shapes:
            views.append(flat[start : start + units * feeds].reshape(units, feeds, *flat.shape[1:]))
            start += units * feeds
        return views

    def nguyen_widrow(self, rng: np.random.Generator) -> Array:
        """Start weights that spread the first layer's active regions over the inputs (Nguyen and Widrow, 1990)."""
        weights = self.glorot(rng)
        if self.hidden and self.activation in ("tansig", "logsig"):
            first, units = self.layers(weights)[0], self.hidden[0]
            reach = 0.7 * units ** (1 / self.inputs) * (2 if self.activation == "logsig" else 1)
            # The paper's inputs lie in [-1, 1]; standardised ones cover about twice that.
            first[:, :-1] *= reach / 2 / np.linalg.norm(first[:, :-1], axis=1, keepdims=True)
            first[:, -1] = reach * np.linspace(-1, 1, units) * np.sign(first[:, 0]) * (units > 1)
        return weights

    def glorot(self, rng: np.random.Generator) -> Array:
        """Start weights that keep signals the same size from layer to layer (Glorot and Bengio, 2010)."""
        weights = rng.uniform(-1, 1, self.size)
        layers = self.layers(weights)
        for layer in layers:
            layer *= np.sqrt(6 / sum(layer.shape))
        layers[-1][:, self.hidden[-1] if self.hidden else 0 :] = 0
        return weights

    @cached_property
    def groups(self) -> Array:
        """(size,) numbers for weights that share a decay: one group for each input, and for each other role."""
        groups = np.empty(self.size, np.intp)
        layers = self.layers(groups)
        for index, layer in enumerate(layers):
            layer[:] = self.inputs + 3 * index
            layer[:, -1] += 1
        layers[0][:, :-1] = np.arange(self.inputs)
        if self.direct:
            layers[-1][:, self.hidden[-1] : -1] += 2
        return np.unique(groups, return_inverse=True)[1]

    def diagram(self, shape: Shape, weights: Array | None = None, caption: str = "") -> Diagram:
        hidden = Text("Hidden") if len(self.hidden) > 1 else Text("Hidden ({activation})", activation=self.activation)
        names = tuple(
            Text("Class {name}", name=name) if self.classes and name.isdigit() else name
            for name in shape.outputs[-self.outputs :]
        )
        layers = (
            Layer(Text("Inputs"), self.inputs, shape.inputs),
            *(Layer(hidden, size) for size in self.hidden),
            Layer(Text("Outputs"), self.outputs, names),
        )
        if not caption:
            caption = Text("{count} weights", count=self.size)
        if weights is None:
            return Diagram(layers, caption=caption)
        parts = [np.hsplit(w, [before.size]) for w, before in zip(self.layers(weights), layers, strict=False)]
        return Diagram(layers, tuple(links for links, _ in parts), caption, tuple(rest for _, rest in parts))
