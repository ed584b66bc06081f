"""Pictures of what a convolutional network has learned."""

from math import prod

import numpy as np

from nnstudio.sdk import Array, Text, Tile, Tiles, View
from nnstudio.sdk.neural.propagation import with_bias
from nnstudio_plugins.models.cnn.network import ConvNetwork
from nnstudio_plugins.models.cnn.propagation import ConvPass

MOST_TILES = 32


def filter_views(network: ConvNetwork, weights: Array, X: Array) -> list[View]:
    """The first layer's filters, and what each finds in the most detailed of these rows' pictures."""
    pictures = X[:, : prod(network.picture)].reshape(-1, *network.picture)
    chosen = np.square(np.diff(pictures, axis=2)).sum(axis=(1, 2, 3)).argmax()
    layers, run = network.layers(weights), ConvPass(network, 1, float)
    run.forward(layers, with_bias(X[chosen, None], float))
    filters = layers[0][:MOST_TILES, :-1].reshape(-1, network.kernel, network.kernel, network.picture.channels)
    maps = run.stages[0].outputs.swapaxes(0, 1)[:MOST_TILES]
    patterns = [Tile(_shades(each, -abs(each).max(), abs(each).max()), str(k)) for k, each in enumerate(filters, 1)]
    found = [Tile(_shades(each, 0, each.max()), str(k)) for k, each in enumerate(maps, 1)]
    given = Tile(_shades(pictures[chosen], pictures.min(), pictures.max()), Text("Picture"))
    return [
        Tiles(Text("The first layer's filters: each looks for its own pattern of light and dark"), tuple(patterns), 48),
        Tiles(Text("Where each filter finds its pattern in one picture (bright)"), (given, *found), 80),
    ]


def _shades(values: Array, black: float, white: float) -> Array:
    return np.round(255 * (values - black) / (white - black or 1)).astype(np.uint8)
