"""95% intervals from errors on unseen rows."""

from math import ceil

import numpy as np

from nnstudio.sdk import Array

LEVEL = 0.95
ENOUGH_FOR_RANKS = 40


def margin(errors: Array) -> float:
    """Half the interval's width: the conformal quantile of the errors' sizes, or Student's t when they are few."""
    count = len(errors)
    if count < ENOUGH_FOR_RANKS:
        from scipy.special import stdtrit

        return float(stdtrit(count, (1 + LEVEL) / 2) * np.sqrt(np.mean(errors**2)))
    rank = ceil(LEVEL * (count + 1)) - 1
    return float(np.partition(np.abs(errors), rank)[rank])


def fifths(count: int) -> list[tuple[Array, Array]]:
    """Each fifth of the rows, and the rest. Bands are judged on errors that did not set them."""
    rows = np.arange(count)
    return [(part, np.delete(rows, part)) for part in np.array_split(rows, min(5, count))]


def unseen_margins(errors: Array) -> Array:
    """For each error, the margin that the others give. NaN where there is no error, or no other."""
    known, result = np.flatnonzero(~np.isnan(errors)), np.full(len(errors), np.nan)
    for part, rest in fifths(len(known)) if len(known) > 1 else ():
        result[known[part]] = margin(errors[known[rest]])
    return result
