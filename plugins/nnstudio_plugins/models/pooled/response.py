"""How far each series moves when a driver departs from its expected course."""

import numpy as np

from nnstudio.sdk import Array, Context
from nnstudio_plugins.models.pooled.outline import YEARS, year_of
from nnstudio_plugins.models.pooled.robust import median
from nnstudio_plugins.models.pooled.units import Units

# How far an elasticity is thought to lie from the level above: all the series, a family, and one series.
SPREADS = (0.5, 0.3, 0.1)


def elasticities(Y: Array, drivers: Array, season: int, groups: list[Array], assumed: float, ctx: Context) -> Array:
    """(series, drivers), from year-on-year changes. `Y` is (series, periods) and `drivers` (series, periods, drivers).

    With an `assumed` total above 0, that is where learning starts from, and none is negative.
    """
    count, year = drivers.shape[2], year_of(season)
    found = np.full((len(Y), count), assumed / max(count, 1))
    if not count or Y.shape[1] <= season:
        return found
    y, *columns = (_changes(each[:, -YEARS * year :], season) for each in (Y, *np.moveaxis(drivers, 2, 0)))
    known = ~np.isnan(y)
    X, y = np.nan_to_num(np.stack(columns, axis=2)) * known[..., None], np.nan_to_num(y)
    # The family with the most members to a name comes first, so that it explains what the series share.
    levels = [np.zeros(len(Y), int), *sorted(groups, key=np.max), np.arange(len(Y))]
    for _ in range(3):
        errors = np.where(known, y - np.einsum("std,sd->st", X, found), np.nan)
        scale = np.maximum(1.5 * np.nan_to_num(median(np.abs(errors)), nan=1), 0.005)[:, None]
        # Cauchy's weights; and halved, since each value is in two changes.
        weighted = X * (0.5 / (scale**2 + np.nan_to_num(errors) ** 2 / 6))[..., None]
        products, pulls = weighted.transpose(0, 2, 1) @ X, np.einsum("std,st->sd", weighted, y)
        found = np.full_like(found, assumed / count)
        for index, level in enumerate(levels):
            ctx.check()
            spread = SPREADS[0 if index == 0 else 2 if index == len(levels) - 1 else 1]
            found = _moved(found, products, pulls, level, spread, 0 if assumed else -np.inf)
    return np.clip(found, -3, 3)


def _changes(Y: Array, season: int) -> Array:
    """Less the series' usual growth, which its trend carries on anyway."""
    z = Units.of(Y, year_of(season)).forward(Y)
    changes = z[:, season:] - z[:, :-season]
    return np.clip(changes - median(changes)[:, None], -1, 1)


def _moved(start: Array, products: Array, pulls: Array, family: Array, spread: float, least: float) -> Array:
    """`start` plus one step for each family: a ridge regression by coordinate descent, which can keep to a bound."""
    found = start.copy()
    for _ in range(20):
        for k in range(start.shape[1]):
            slope = pulls[:, k] - (products[:, k] * found).sum(axis=1)
            taken = np.bincount(family, found[:, k] - start[:, k]) / np.maximum(np.bincount(family), 1)
            step = (np.bincount(family, slope) - taken / spread**2) / (
                np.bincount(family, products[:, k, k]) + spread**-2
            )
            found[:, k] = np.maximum(found[:, k] + step[family], least)
    return found
