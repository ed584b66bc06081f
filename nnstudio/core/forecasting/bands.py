"""95% bands for each step ahead, from the errors of a backtest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnstudio.core.intervals import margin
from nnstudio.core.run import Bands
from nnstudio.sdk import Array

POWERS = (0.0, 0.5, 1.0)
FEWEST_ERRORS = 3
ODD = 3  # times the usual series' errors, each in units of its own noise


def noise_and_level(Y: Array, seasons: Sequence[int]) -> tuple[Array, Array]:
    """(series, targets) each: how far the better naive forecast is off on average, and the usual size of a value.

    Dividing by the noise lets all the series share their errors, so that a short one gets a sound band too.
    """
    level = _mean(np.abs(Y))
    changes = [_mean(np.abs(Y[:, lag:] - Y[:, :-lag])) for lag in (1, *seasons) if 2 * lag <= Y.shape[1] or lag == 1]
    noise = np.fmin.reduce(changes)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = noise / level
    usual = np.median(shares[shares > 0]) if (shares > 0).any() else 0.1
    # A series that has hardly moved yet, or has just begun, may still move as the others do.
    counts = np.count_nonzero(~np.isnan(Y), axis=1)
    noise = (np.nan_to_num(noise) * (counts - 1) + 3 * usual * level) / (counts + 2)
    return np.nan_to_num(noise), np.nan_to_num(level)


def sizes_of(bands: Bands, keys: Sequence[tuple[str, ...]], Y: Array, seasons: Sequence[int]) -> Array:
    """(2, series, targets): noise and level as in training, or from `Y` for a series that was unknown or all zero."""
    place = {tuple(key): index for index, key in enumerate(bands.keys)}
    places = np.array([place.get(key, -1) for key in keys])
    sizes = np.array([bands.noise[places], bands.level[places]])
    known = (places >= 0)[:, None] & (sizes[0] > 0)
    return sizes if known.all() else np.where(known, sizes, noise_and_level(Y, seasons))


def set_bands(actual: Array, predicted: Array, steps: Array, series: Array, horizon: int, unset: Bands) -> Bands:
    """`actual` and `predicted` are (forecasts, targets). Errors may grow with the forecast: the narrowest form wins."""
    unset = replace(unset, noise=_raised(unset.noise, np.abs(actual - predicted), series))
    widths, powers = np.empty((horizon, actual.shape[1])), np.zeros(actual.shape[1])
    pooled = _widths(
        ((actual - predicted) / _units(predicted, unset.noise[series], unset.level[series], 0)), steps, horizon
    )
    for k in range(actual.shape[1]):
        errors, sizes = actual[:, k] - predicted[:, k], (unset.noise[series, k], unset.level[series, k])
        widths[:, k], best = pooled, np.inf
        enough = np.count_nonzero(~np.isnan(errors) & (sizes[0] > 0))
        for power in POWERS[: 3 if enough >= 100 else 1] if enough >= FEWEST_ERRORS else ():
            units = _units(predicted[:, k], *sizes, power)
            found = _widths((errors / units)[:, None], steps, horizon)
            if (mean := np.nanmean(found[steps - 1] * units)) < best:
                widths[:, k], powers[k], best = found, power, mean
    return Bands(widths, powers, unset.keys, unset.noise, unset.level)


def margins(bands: Bands, predicted: Array, steps: Array, noise: Array, level: Array) -> Array:
    """Like `predicted` (forecasts, targets). Beyond the tested horizon they grow as a random walk's would."""
    tested = np.minimum(steps, len(bands.widths))
    widths = bands.widths[tested - 1] * np.sqrt(steps / tested)[:, None] * _units(predicted, noise, level, bands.powers)
    return np.where(noise > 0, widths, np.abs(predicted))


def _raised(noise: Array, errors: Array, series: Array) -> Array:
    """For the series that are forecast far worse than their noise suggests, such as a fixed rent or a new ward.

    Their errors would otherwise widen the bands of all the rest.
    """
    raised = noise.copy()
    for own, sizes, result in zip(noise.T, errors.T, raised.T, strict=True):
        known = ~np.isnan(sizes) & (own[series] > 0)
        counts = np.bincount(series[known], minlength=len(own))
        tested = counts > 0
        ratios = np.bincount(series[known], sizes[known], len(own))[tested] / (counts * own)[tested]
        if (ratios > 0).any():
            ratios /= np.quantile(ratios[ratios > 0], 0.5, method="lower")
            result[tested] *= np.where(ratios > ODD, ratios, 1)
    return raised


def _units(predicted: Array, noise: Array, level: Array, power: Array | float) -> Array:
    """NaN for a series that has always been zero. It has no scale, so its errors say nothing of the others'."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(noise > 0, noise * np.maximum(np.abs(predicted) / level, 0.2) ** power, np.nan)


def _widths(errors: Array, steps: Array, horizon: int) -> Array:
    """(horizon,) never narrower for a later step. `errors` are (forecasts, any number), with NaN for none."""
    order = np.argsort(steps, kind="stable")
    parts = np.split(errors[order], np.searchsorted(steps[order], np.arange(2, horizon + 1)))
    widths = np.zeros(horizon)
    for index, part in enumerate(parts):
        known = part[~np.isnan(part)]
        if len(known) >= FEWEST_ERRORS:
            widths[index] = margin(known)
        elif index:
            widths[index] = widths[:index].max() * np.sqrt((index + 1) / index)
        elif len(known := errors[~np.isnan(errors)]):
            widths[index] = margin(known)
    return np.maximum.accumulate(widths)


def _mean(values: Array) -> Array:
    """Over the periods that have a value."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=1) / np.count_nonzero(~np.isnan(values), axis=1)
