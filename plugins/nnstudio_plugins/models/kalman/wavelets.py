"""Wavelet bands that see only the past: the Haar “à trous” transform (Renaud, Starck and Murtagh, 2005)."""

import numpy as np

from nnstudio.sdk import Array


def bands(Y: Array, levels: int) -> list[Array]:
    """Each like `Y` (..., periods): the details, quickest first, then the smooth rest. They add up to `Y`."""
    found, smooth = [], Y
    for level in range(levels):
        earlier = np.full(Y.shape, np.nan)
        earlier[..., 2**level :] = smooth[..., : -(2**level)]
        found.append(np.where(np.isnan(Y), np.nan, np.nan_to_num(smooth - earlier) / 2))
        smooth = smooth - found[-1]
    return [*found, smooth]
