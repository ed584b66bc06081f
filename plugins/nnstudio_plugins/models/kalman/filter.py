"""The Kalman filter of a structural model (Harvey, 1989), for many series and many sets of variances at once.

    value = level + waves + noise        next level = persistence * level + slope + drift

The slope and each wave's amplitude drift too. A `law` is (noise, level, slope, season, persistence): four variances
that add up to 1, since only their ratios matter, and a number up to 1. A slope variance of 0 means no slope at all.
"""

from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array

NOISE, LEVEL, SLOPE, SEASON, PERSISTENCE = range(5)
# Variances at the start. All are vague, but two values of a new series do not yet make a trend or a season certain.
LEVEL_PRIOR, OTHER_PRIOR = 1e7, 1e3
MOST_HARMONICS = 6


@dataclass(frozen=True)
class Filtered:
    states: Array  # (laws, series, origins, states) expected in each origin's period, from those before it
    errors: Array  # (laws, series, periods) of the forecasts one period ahead; NaN in gaps
    variances: Array  # of those errors, in the law's unit


def loadings(periods: Array, seasons: list[float]) -> Array:
    """(..., states): how much of each state is seen in each period. The states are level, slope, then the waves."""
    rates = {
        round(k / season, 12): None for season in seasons for k in range(1, min(int(season / 2), MOST_HARMONICS) + 1)
    }
    angles = [2 * np.pi * (periods * rate % 1) for rate in rates]
    sines = [np.sin(angle) for angle, rate in zip(angles, rates, strict=True) if rate != 0.5]
    return np.stack([np.ones(periods.shape), np.zeros(periods.shape), *map(np.cos, angles), *sines], axis=-1)


def run_filter(Y: Array, Z: Array, laws: Array, origins: Array) -> Filtered:
    """`Y` is (series, periods), `Z` (periods, states) and `laws` (laws, 5). Origins may be as late as the end."""
    known, size = ~np.isnan(Y), Z.shape[1]
    # Covariances depend on where the gaps are, but not on the values, so most series share theirs.
    _, firsts, group = np.unique(np.packbits(known, axis=1), axis=0, return_index=True, return_inverse=True)
    seen, values = known[firsts].T, np.nan_to_num(Y).T
    begun = np.logical_or.accumulate(seen)[..., None].astype(float)
    drift = laws[:, None, np.minimum(np.arange(LEVEL, LEVEL + size), SEASON)]
    noise, fading = laws[:, NOISE, None], laws[:, PERSISTENCE, None, None] - 1
    x, P = np.zeros((len(laws), len(Y), size)), np.zeros((len(laws), len(firsts), size, size))
    diagonal = P.reshape(*P.shape[:2], -1)[..., :: size + 1]
    diagonal[:], diagonal[..., 0] = OTHER_PRIOR, LEVEL_PRIOR
    diagonal[..., 1] *= laws[:, SLOPE, None] > 0
    x[..., 0] = np.take_along_axis(values.T, known.argmax(axis=1)[:, None], axis=1)[:, 0]
    errors, variances = np.empty((len(Z), *x.shape[:2])), np.empty((len(Z), *P.shape[:2]))
    states, places = np.empty((*x.shape[:2], len(origins), size)), {int(t): k for k, t in enumerate(origins)}
    for t, z in enumerate(Z):
        spread = P @ z
        variances[t], errors[t] = spread @ z + noise, values[t] - x @ z
        gain = spread * (seen[t] / variances[t])[..., None]
        x += gain[:, group] * errors[t, ..., None]
        P -= gain[..., None] * spread[..., None, :]
        x[..., :1] += begun[t, group] * (fading * x[..., :1] + x[..., 1:2])
        P[..., 0, :] += begun[t] * (fading * P[..., 0, :] + P[..., 1, :])
        P[..., 0] += begun[t] * (fading * P[..., 0] + P[..., 1])
        diagonal += begun[t] * drift
        if t + 1 in places:
            states[:, :, places[t + 1]] = np.where(begun[t, group], x, np.nan)
    return Filtered(states, np.where(known, errors.transpose(1, 2, 0), np.nan), variances.transpose(1, 2, 0)[:, group])


def projected(states: Array, Z: Array, law: Array) -> Array:
    """(series, origins, horizon) from `states` (series, origins, states) and `Z` (origins, horizon, states)."""
    left = law[PERSISTENCE] ** np.arange(Z.shape[1])
    waves = np.einsum("som,ohm->soh", states[..., 2:], Z[..., 2:])
    return np.asarray(states[..., :1] * left + states[..., 1:2] * (left.cumsum() - left) + waves)
