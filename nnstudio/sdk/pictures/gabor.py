"""Gabor filters: a wave under a round Gaussian, which answers to stripes and edges of one width and direction."""

import numpy as np

from nnstudio.sdk.arrays import Array

SPREAD = 0.45  # of the Gaussian, in wavelengths
SPACING = 0.75  # between the places at which a filter is applied, likewise


def gabor_responses(images: Array, wavelength: float, angle: float) -> Array:
    """(images, places down, places across) complex, for images (count, height, width).

    The wave runs `angle` degrees anticlockwise from left-to-right, so 0 answers to upright stripes. Stripes that suit
    the filter give their amplitude as its magnitude, and an even brightness gives 0, at the borders too.
    """
    step = 2 * np.pi / wavelength * np.exp(1j * np.radians(angle))
    down, down_wave = _along(images.shape[1], wavelength, -step.imag)
    across, across_wave = _along(images.shape[2], wavelength, step.real)
    # The filter is a column times a row, so each side takes one matrix product.
    leak = np.outer(down_wave.sum(axis=1), across_wave.sum(axis=1))
    return 2 * (down_wave @ images @ across_wave.T - leak * (down @ images @ across.T))


def angles(directions: int) -> list[float]:
    return [180 * turn / directions for turn in range(directions)]


def _along(length: int, wavelength: float, radians_a_pixel: float) -> tuple[Array, Array]:
    """(places, length): the Gaussian at each place along one side, and the same times the wave."""
    places = max(round(length / (SPACING * wavelength)), 1)
    offsets = np.arange(length) + 0.5 - (np.arange(places)[:, None] + 0.5) * length / places
    bell = np.exp(-0.5 * (offsets / (SPREAD * wavelength)) ** 2)
    bell /= bell.sum(axis=1, keepdims=True)
    return bell, bell * np.exp(1j * radians_a_pixel * offsets)
