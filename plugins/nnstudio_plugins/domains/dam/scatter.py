"""How far readings stray from a model: the usual scatter, lone spikes, and the width of a band."""

import numpy as np

from nnstudio.sdk import Array
from nnstudio_plugins.domains.dam.terms import YEAR

SPIKE = 10.0  # standard deviations from its neighbours, beyond which a reading is taken for a slip
FEWEST_FOR_SPIKES = 20
HALF_LIFE = 2 * YEAR  # of an error's weight in the band


def deviation(values: Array) -> float:
    """The standard deviation by the median, which a few wild values do not move."""
    return float(1.4826 * np.median(np.abs(values - np.median(values))))


def spikes(residuals: Array) -> Array:
    """Which readings stand far from both the model and their neighbours. A lasting step is not among them."""
    from scipy.ndimage import median_filter

    if len(residuals) < FEWEST_FOR_SPIKES:
        return np.zeros(len(residuals), bool)
    away = np.abs(residuals - median_filter(residuals, 5, mode="mirror"))
    return away > SPIKE * max(
        deviation(np.diff(residuals)) / np.sqrt(2), deviation(residuals) / 2, residuals.std() / 50
    )


def half_width(errors: Array, days: Array) -> float:
    """Of the 95% band, from the mean size of forward errors, as if they were normal.

    Their own 95% point would rest on one or two bad seasons. The later errors weigh more, having been made by models
    that knew nearly as much as the delivered one. A spike is a fault of the reading, not of the model.
    """
    sound = ~spikes(errors)
    size = np.average(np.abs(errors[sound]), weights=0.5 ** ((days.max() - days[sound]) / HALF_LIFE))
    return float(1.96 * np.sqrt(np.pi / 2) * size * (1 + 2 / sound.sum()))
