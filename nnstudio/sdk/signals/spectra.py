"""Power spectra, of whole recordings and of short stretches. All are densities: their area is the variance."""

from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.signals.batches import centred

Window = Literal["none", "tukey", "hann", "hamming", "blackman"]


def window_of(name: Window, length: int) -> Array:
    """Periodic, as spectra need. Tukey's fades only the first and last eighth, so nearly every sample counts fully."""
    # Not scipy.signal.get_window: importing that package takes longer than browsing may.
    if name == "tukey":
        places = np.arange(length) / length
        return np.asarray(0.5 - 0.5 * np.cos(np.pi * np.minimum(8 * np.minimum(places, 1 - places), 1)))
    make: Any = {"none": np.ones, "hann": np.hanning, "hamming": np.hamming, "blackman": np.blackman}[name]
    return np.asarray(make(length + 1)[:-1])


def transforms(X: Array, window: Window) -> Array:
    """Fourier transforms along the last axis, without the mean, and scaled so that their squares are a density."""
    weights = window_of(window, X.shape[-1])
    return np.fft.rfft(centred(X) * (weights * np.sqrt(2 / (weights @ weights))))


def power_spectrum(X: Array, window: Window = "tukey") -> Array:
    """(..., samples // 2 + 1), at the frequencies `np.fft.rfftfreq(samples)`."""
    lines = transforms(X, window)
    return np.asarray(lines.real**2 + lines.imag**2)


def envelope(X: Array) -> Array:
    """The size of the swing about the mean at each moment, by the Hilbert transform."""
    from scipy.signal import hilbert

    return np.asarray(np.abs(hilbert(centred(X))))


def band_powers(power: Array, length: int, edges: Array) -> Array:
    """(..., bands): the area between the edges, under spectra of `length` samples."""
    return areas(power, line_edges(length), edges)


def line_edges(length: int) -> Array:
    """Half way between the frequencies of a spectrum of `length` samples."""
    return np.clip((np.arange(length // 2 + 2) - 0.5) / length, 0, 0.5)


def areas(heights: Array, cells: Array, edges: Array) -> Array:
    """Under bars that stand between `cells`, from each edge to the next. A bar that an edge cuts is shared."""
    cuts = np.union1d(cells[(cells > edges[0]) & (cells < edges[-1])], edges)
    pieces = heights[..., np.searchsorted(cells, cuts[:-1], "right") - 1] * np.diff(cuts)
    return np.add.reduceat(pieces, np.searchsorted(cuts, edges[:-1]), axis=-1)


def stretches(X: Array, length: int, hop: int) -> Array:
    """(recordings, stretches, length), without copying."""
    return sliding_window_view(X, length, axis=1)[:, ::hop]


def stretch_length(samples: int) -> int:
    """A power of two that resolves time and frequency about equally well."""
    return int(2 ** np.clip(np.round(np.log2(max(samples, 1)) / 2 + 0.75), 3, 10))
