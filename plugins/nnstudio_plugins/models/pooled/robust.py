"""Averages that pass over blanks and resist outliers."""

import numpy as np

from nnstudio.sdk import Array


def median(values: Array, axis: int = -1) -> Array:
    """NaN where all are blank. NumPy's own warns of that, and is ten times slower on short rows."""
    if not values.shape[axis]:
        return np.full(np.delete(values.shape, axis), np.nan)
    ordered, count = np.sort(values, axis), np.count_nonzero(~np.isnan(values), axis=axis, keepdims=True)
    low, high = (np.take_along_axis(ordered, np.maximum(at, 0), axis) for at in ((count - 1) // 2, count // 2))
    return ((low + high) / 2).squeeze(axis)


def mean(values: Array, axis: int | tuple[int, ...] = -1, weights: Array | float = 1.0) -> Array:
    """0 where all are blank."""
    weights = np.where(np.isnan(values), 0, weights)
    return (np.nan_to_num(values) * weights).sum(axis) / np.maximum(weights.sum(axis), 1e-300)


def latest(values: Array, count: int) -> Array:
    """(series, count): the last values that are known, the newest first, and then blanks."""
    padded = np.pad(values[:, ::-1], ((0, 0), (0, max(count - values.shape[1], 0))), constant_values=np.nan)
    return np.take_along_axis(padded, np.argsort(np.isnan(padded), axis=1, kind="stable")[:, :count], axis=1)


def families(keys: tuple[tuple[str, ...], ...]) -> list[Array]:
    """For each series column, the number of every series' family: those of one line, say, or of one department."""
    columns = list(zip(*keys, strict=True))
    return [np.unique(column, return_inverse=True)[1] for column in columns] if len(columns) > 1 else []


def shared(own: Array, groups: list[Array]) -> Array:
    """Like `own` (series, figures): what all the series have in common, and then each family.

    A family counts as far as its members agree with one another.
    """
    common = np.tile(np.nan_to_num(median(own, 0)), (len(own), 1))
    for group in groups:
        rest, sizes = own - common, np.bincount(group)
        order = np.argsort(group, kind="stable")
        table = np.full((len(sizes), sizes.max(), own.shape[1]), np.nan)
        table[group[order], np.arange(len(group)) - np.repeat(np.cumsum(sizes) - sizes, sizes)] = rest[order]
        centres, counts = median(table, 1), np.count_nonzero(~np.isnan(table), axis=1)
        centres = np.where(counts >= 3, centres, 0)
        spread = np.nan_to_num(median(np.abs(table - centres[:, None]).reshape(len(sizes), -1)))
        doubt = 4 * spread[:, None] ** 2 / np.maximum(counts - 1, 1)
        signal = mean(centres**2)[:, None]
        common += (centres * signal / np.maximum(signal + doubt, 1e-300))[group]
    return common
