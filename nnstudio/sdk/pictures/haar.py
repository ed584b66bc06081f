"""Haar features (Viola and Jones, 2001): contrasts between neighbouring blocks, read off the integral image."""

from typing import Any

import numpy as np

from nnstudio.sdk.arrays import Array

# Each gives the mean brightness of some blocks, less that of the others.
KINDS = {
    "left - right": ((1, -1),),
    "top - bottom": ((1,), (-1,)),
    "sides - middle": ((0.5, -1, 0.5),),
    "ends - middle": ((0.5,), (-1,), (0.5,)),
    "diagonals": ((0.5, -0.5), (-0.5, 0.5)),
}


def integral(images: Array) -> Array:
    """(count, height + 1, width + 1): at each corner of a pixel, the sum of all that are above it and to its left."""
    sums = np.zeros((len(images), images.shape[1] + 1, images.shape[2] + 1))
    np.cumsum(images.cumsum(axis=1, dtype=float), axis=2, out=sums[:, 1:, 1:])
    return sums


def haar_patterns(shape: tuple[int, int], block: tuple[int, int], stride: tuple[int, int]) -> Array:
    """(patterns, 5): the kind, top, left, block height and block width of all that fit an image of this shape."""
    found = [
        (kind, top, left, *block)
        for kind, weights in enumerate(KINDS.values())
        for top in range(0, shape[0] - len(weights) * block[0] + 1, stride[0])
        for left in range(0, shape[1] - len(weights[0]) * block[1] + 1, stride[1])
    ]
    return np.array(found, int).reshape(-1, 5)


def haar_features(images: Array, patterns: Array) -> Array:
    """(count, patterns), for images (count, height, width). Each takes six to nine look-ups, whatever its size."""
    sums = integral(images)
    corners = _corner_weights(patterns, *sums.shape[1:])
    return sums.reshape(len(images), corners.shape[0]) @ corners


def _corner_weights(patterns: Array, height: int, width: int) -> Any:
    """Sparse (corners, patterns)."""
    from scipy.sparse import csc_array

    weights = np.zeros((len(KINDS), 5, 5))
    for kind, blocks in enumerate(KINDS.values()):
        weights[kind, 1 : len(blocks) + 1, 1 : len(blocks[0]) + 1] = blocks
    at_corners = np.diff(np.diff(weights, axis=1), axis=2)[patterns[:, 0]]
    pattern, down, across = at_corners.nonzero()
    _, top, left, tall, wide = patterns[pattern].T
    corner = (top + down * tall) * width + left + across * wide
    values = at_corners[pattern, down, across] / (tall * wide)
    return csc_array((values, (corner, pattern)), shape=(height * width, len(patterns)))
