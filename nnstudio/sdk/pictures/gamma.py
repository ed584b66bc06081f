"""Gamma correction."""

import numpy as np

from nnstudio.sdk.arrays import Array


def gamma_corrected(pixels: Array, gamma: float) -> Array:
    """uint8 pixels of any shape, with each brightness from 0 to 1 raised to the power `gamma`."""
    return np.round(255 * (np.arange(256) / 255) ** gamma).astype(np.uint8).take(pixels)
