"""Each series as level, season and growth, of which the last two lean on the other series."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnstudio.sdk import Array
from nnstudio_plugins.models.pooled.robust import latest, mean, median, shared
from nnstudio_plugins.models.pooled.units import Units, lifetimes

YEARS = 5  # of history that count
GROWTH_HALF_LIFE = 1.5  # years
STEEP = 0.35  # a larger change in a year, as a logarithm, is growth only if it goes on
LEVELS = 0.8 * np.sinh(np.linspace(-5, 5, 81))  # that the filter weighs, in units of a series' noise
CLUES, FEWEST_SERIES = 10, 8


@dataclass(frozen=True)
class Outline:
    units: Units
    path: Array  # (series, horizon) the forecast, in those units
    clues: Array  # (series, horizon, CLUES) what it passed over, from which corrections are learned
    noise: Array  # (series,) the usual change from one period to the next
    growth: Array  # (series,) a year, as a logarithm
    pattern: Array  # (series, season), from the first period to come
    closed: Array  # (series,)

    def values(self, correction: Array | float = 0.0) -> Array:
        return np.where(self.closed[:, None], 0.0, self.units.back(self.path + correction))


def year_of(season: int) -> int:
    """The periods over which growth is measured: a season, or four if there is none."""
    return season if season > 1 else 4


def outline(Y: Array, season: int, horizon: int, groups: list[Array]) -> Outline:
    """`Y` is (series, periods)."""
    year = year_of(season)
    length = min(-(-Y.shape[1] // year), YEARS) * year
    Y = np.pad(Y, ((0, 0), (max(length - Y.shape[1], 0), 0)), constant_values=np.nan)[:, -length:]
    Y, closed = lifetimes(Y, year)
    units = Units.of(Y, year)
    z, logged = units.forward(Y), units.logged
    growth, lead, trust = _growth(np.where(logged, z[:, season:] - z[:, :-season], np.nan), season, groups)
    growth = np.where(logged[:, 0], growth, 0) * year / season

    flat = z - growth[:, None] * np.arange(1 - length, 1) / year
    pattern, doubted = _season(flat, season, logged, groups)
    pattern = pattern - _chance_part(np.where(logged, flat, np.nan), pattern) * logged
    rest = flat - np.tile(pattern, length // season)
    rest = rest - _tide(np.where(logged, rest, np.nan), year) * logged
    recent, noise = latest(rest, 2 * year), _noise(rest, year)
    # Amounts that come in lumps must add up to a year's worth, which their median would not.
    lumpy = np.where(np.isnan(recent[:, 0]), np.nan, mean(recent[:, :year]))
    level = np.where(logged[:, 0], _level(recent, noise, year), lumpy)[:, None]
    ahead, phase = np.arange(1, horizon + 1) / year, np.arange(horizon) % season
    path = level + growth[:, None] * ahead + pattern[:, phase]

    away, bound = np.nan_to_num(recent - level), 2 * noise[:, None]
    again = np.nan_to_num(rest[:, -season:] - median(rest[:, -year:])[:, None])[:, phase]
    clues = [
        *(np.clip(each, -bound, bound) for each in (away[:, :1], away[:, 1:2], again)),
        *(median(each)[:, None] for each in (away[:, : year // 2], away[:, :year], away[:, year:])),
        *(each[:, None] * ahead for each in (lead, trust * lead)),
        doubted[:, phase],
        pattern[:, phase],
    ]
    stacked = np.clip(np.stack(np.broadcast_arrays(*clues), axis=2), -0.3, 0.3) * logged[..., None]
    return Outline(units, path, stacked, noise, growth, pattern, closed)


def _growth(changes: Array, year: int, groups: list[Array]) -> tuple[Array, Array, Array]:
    """(series,) each: the growth to use, the lead of the series' own over its families', and the share of that taken.

    A large lead that has been seen for a year only is more likely a step, such as a merger, than a trend.
    """
    steep = np.abs(changes) > STEEP
    lasting = steep.sum(axis=1) > np.maximum(0.75 * np.count_nonzero(~np.isnan(changes), axis=1), 1.25 * year)
    changes = np.where(steep & ~lasting[:, None], np.nan, changes)
    own, years = median(changes), np.count_nonzero(~np.isnan(changes), axis=1) / year
    if not years.any():
        return years, years, years
    scatter = 1.5 * np.nan_to_num(median(np.abs(changes - own[:, None])))
    common = shared(own[:, None], groups)[:, 0]
    lead = np.clip(np.nan_to_num(own - common), -0.3, 0.3)
    trust = years / (years + (scatter / 0.017) ** 2 + (lead / 0.1) ** 2 / np.maximum(years, 0.1) + 1e-9)
    overall, seen = _recent_growth(median(changes, 0), year), years.sum()
    overall *= seen / (seen + (np.median(scatter[years > 0]) / 0.1) ** 2 + (overall / 0.2) ** 4 / seen)
    return np.clip(common - median(own) + overall + trust * lead, -0.5, 0.5), lead, trust


def _recent_growth(by_period: Array, year: int) -> float:
    """The mean of the middle half, with later periods counting for more: a shock and its rebound both drop out."""
    weights = 0.5 ** (np.arange(len(by_period))[::-1] / year_of(year) / GROWTH_HALF_LIFE)
    order = np.argsort(by_period)[: np.count_nonzero(~np.isnan(by_period))]
    reached = np.cumsum(weights[order]) / weights[order].sum()
    return float(2 * by_period[order] @ np.diff(np.clip(reached, 0.25, 0.75), prepend=0.25))


def _season(flat: Array, season: int, logged: Array, groups: list[Array]) -> tuple[Array, Array]:
    """(series, season) each: the pattern to use, and the part of the series' own that was doubted.

    Its own counts as far as its years agree with one another.
    """
    count, length = flat.shape
    # Each window holds every period of the season once, so the pattern itself does not move the trend.
    middles, starts = median(sliding_window_view(flat, season, axis=1)), np.arange(length) - season // 2
    trend = mean(middles[:, np.clip([starts, starts + 1 - season % 2], 0, length - season)], 1)
    enough = np.count_nonzero(~np.isnan(flat), axis=1)[:, None] > 0.75 * season
    swings = np.where(enough, flat - trend, np.nan).reshape(count, -1, season)
    common = shared(np.where(logged, median(swings, 1), np.nan), groups) * logged
    swings = swings - common[:, None]
    own, years = median(swings, 1), np.count_nonzero(~np.isnan(swings), axis=1)
    strays = swings - own[:, None]
    bound = 4 * np.nan_to_num(median(np.abs(strays).reshape(count, -1)))[:, None, None]
    swings = np.where((years > 2)[:, None] & logged[..., None], own[:, None] + np.clip(strays, -bound, bound), swings)
    swings = swings - mean(swings, (1, 2))[:, None, None]
    squares = np.nansum(swings**2, axis=1)
    products, pairs = (np.nansum(swings, axis=1) ** 2 - squares).sum(axis=1), (squares * (years - 1)).sum(axis=1)
    agreement = np.clip(products / np.maximum(pairs, 1e-300), 0, 1)[:, None] ** 2
    weight = years * agreement / np.maximum(1 + (years - 1) * agreement, 1e-9)
    own = np.where(logged, own, mean(swings, 1))
    own = np.nan_to_num(own - mean(own)[:, None])
    return common + weight * own, (1 - weight) * own


def _chance_part(flat: Array, pattern: Array) -> Array:
    """(season,) the part of the common pattern to give up: the more, the less its few years agree.

    More series do not help here, since a shock such as an epidemic strikes them all.
    """
    season = pattern.shape[1]
    blocks, common = flat.reshape(len(flat), -1, season), median(pattern, 0)
    by_year, common = median(blocks - median(blocks)[..., None], 0), common - common.mean()
    years = np.count_nonzero(~np.isnan(by_year)) / season
    if len(flat) < FEWEST_SERIES or years < 2:
        return np.zeros(season)
    doubt = 13 * median(np.abs(by_year - median(by_year, 0)).ravel()) ** 2 / years
    return common * doubt / (doubt + common.var() + 1e-12)


def _tide(rest: Array, year: int) -> Array:
    """(periods,) how far all the series together stood from where they stand now.

    Many series show a common move sooner than one can, so the latest counts for much, unless it is wild.
    """
    steps = np.diff(rest, axis=1, prepend=np.nan)
    seen = np.count_nonzero(~np.isnan(steps), axis=0) >= FEWEST_SERIES
    tide = np.cumsum(np.where(seen, median(steps, 0), 0))
    known = np.where(seen, tide, np.nan)[None]
    if not seen.any():
        return tide
    noise = _noise(known, year)
    level = _level(latest(known, 2 * year), noise, year)
    return tide - level - 0.75 * np.clip(tide[-1] - level, -3 * noise, 3 * noise)


def _noise(rest: Array, year: int) -> Array:
    own = np.maximum(median(np.abs(np.diff(latest(rest, 3 * year)))), 1e-4)
    usual = np.nan_to_num(median(own), nan=0.05)
    return np.where(np.isnan(own), usual, own**0.7 * usual**0.3)


def _level(recent: Array, noise: Array, year: int) -> Array:
    """The posterior median of a local level whose steps and errors both have heavy tails (Student's t, 2 degrees).

    So one wild value is passed over, but two or three in a row are a new level.
    """

    def density(distance: Array, scale: float) -> Array:
        spread = 1 + (distance / scale) ** 2 / 2
        return 1 / (spread * np.sqrt(spread))

    centre, widths = median(recent[:, :3]), np.gradient(LEVELS)
    moves = density(LEVELS - LEVELS[:, None], 0.9 / np.sqrt(year)) * widths
    moves /= moves.sum(axis=1, keepdims=True)
    belief = np.tile(widths, (len(recent), 1))
    for value in np.clip((recent - centre[:, None]) / noise[:, None], -1e3, 1e3).T[::-1]:
        belief = belief @ moves * np.where(np.isnan(value)[:, None], 1, density(value[:, None] - LEVELS, 0.7))
        belief /= belief.sum(axis=1, keepdims=True)
    below, rows = belief.cumsum(axis=1), np.arange(len(recent))
    middle = np.count_nonzero(below < 0.5, axis=1)
    return centre + noise * (
        LEVELS[middle] + widths[middle] * (0.5 - (below[rows, middle] - 0.5) / belief[rows, middle])
    )
