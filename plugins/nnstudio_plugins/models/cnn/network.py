"""The layout of a convolutional network: stages of filters and pooling, then an ordinary network."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Self

import numpy as np

from nnstudio.sdk import Array, Diagram, Layer, Shape, State, Text
from nnstudio.sdk.neural import Network
from nnstudio.sdk.pictures.sizing import Size

BLOCK_WORK = 2 * 10**8


@dataclass(frozen=True, kw_only=True)
class ConvNetwork(Network):
    """Its inputs are a picture's pixels and then any other columns, which go straight to the dense layers.

    A filter is a unit whose feeds are the (kernel, kernel, channels) pixels under it, and the bias.
    """

    picture: Size
    filters: tuple[int, ...]
    kernel: int  # odd
    pool: int

    @classmethod
    def from_state(cls, state: State) -> Self:
        return super().from_state(state | {"picture": Size(*state["picture"]), "filters": tuple(state["filters"])})

    def state(self) -> State:
        return super().state() | {"picture": list(self.picture), "filters": list(self.filters)}

    @cached_property
    def maps(self) -> list[Size]:
        """The picture, and what each stage makes of it. A side that the pool does not divide is padded."""
        maps = [self.picture]
        for count in self.filters:
            maps.append(Size(-(-maps[-1].height // self.pool), -(-maps[-1].width // self.pool), count))
        return maps

    @cached_property
    def dense(self) -> Network:
        inputs = prod(self.maps[-1]) + self.inputs - prod(self.picture)
        return Network(inputs, self.hidden, self.outputs, self.activation, classes=self.classes)

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        feeds = [self.kernel**2 * size.channels + 1 for size in self.maps[:-1]]
        return [*zip(self.filters, feeds, strict=True), *self.dense.shapes]

    @cached_property
    def multiplications(self) -> int:
        """To pass one picture forward."""
        stages = zip(self.maps[1:], self.shapes, strict=False)
        return sum(prod(size) * self.pool**2 * feeds for size, (_, feeds) in stages) + self.dense.size

    @property
    def block_rows(self) -> int:
        """How many pictures go through at once: enough for long matrix products, and few enough for a quick Stop."""
        return min(max(BLOCK_WORK // self.multiplications, 2), 32)

    def glorot(self, rng: np.random.Generator) -> Array:
        """Sized by each unit's feeds alone (LeCun et al., 1998): pooling makes up for what ReLU takes away."""
        weights = rng.uniform(-1, 1, self.size)
        for layer in self.layers(weights):
            layer *= np.sqrt(3 / layer.shape[1])
            layer[:, -1] = 0
        return weights

    def diagram(self, shape: Shape, weights: Array | None = None, caption: str = "") -> Diagram:
        """A circle stands for a whole map, so the lines have no single weight to show."""
        colours = (Text("Red"), Text("Green"), Text("Blue")) if self.picture.channels == 3 else (Text("Grey"),)
        layers = (
            Layer(Text("Picture"), len(colours), colours),
            *(Layer(Text("Filters"), count) for count in self.filters),
            *self.dense.diagram(shape).layers[1:],
        )
        height, width, _ = self.picture
        return Diagram(
            layers,
            caption=Text("{count} weights, on {width}×{height} pixels", count=self.size, width=width, height=height),
        )
