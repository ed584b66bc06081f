"""Instruments are named by their codes, so their columns must be told by what they hold."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Setup, names_of
from nnstudio_plugins.domains.dam.terms import YEAR, day_numbers

if TYPE_CHECKING:
    from pandas import DataFrame

FEWEST_READINGS = 30


def likely_roles(frame: DataFrame, setup: Setup) -> dict[str, tuple[str, ...]]:
    """Readings are taken much less often than the water level. Of several air temperatures, the fullest comes first."""
    if setup.time is None or "water_level" not in setup.roles or "instrument" in setup.roles:
        return {}
    given = {*setup.targets, *setup.keys}.union(*setup.roles.values())
    counts = {name: frame[name].count() for name in names_of(frame, "number") if name not in given}
    half, days = frame[setup.roles["water_level"][0]].count() / 2, day_numbers(frame[setup.time].to_numpy())
    airs = [name for name, count in counts.items() if count >= half and _is_air(frame[name].to_numpy(float), days)]
    return {
        "target": tuple(name for name, count in counts.items() if FEWEST_READINGS <= count < half),
        "air_temperature": tuple(sorted(airs, key=lambda name: -counts[name])),
    }


def _is_air(values: Array, days: Array) -> bool:
    """It follows the year, and the weather moves it by a degree or more a day. Concrete and water are far steadier."""
    known = ~np.isnan(values + days)
    days, places = np.unique(days[known], return_inverse=True)
    daily = np.bincount(places, values[known]) / np.bincount(places)
    steps = np.diff(daily)[np.diff(days) == 1]
    if len(steps) < YEAR or not -50 < np.quantile(daily, 0.01) < np.quantile(daily, 0.99) < 50:
        return False
    angle = 2 * np.pi * days / YEAR
    waves = np.column_stack([np.ones(len(days)), np.sin(angle), np.cos(angle)])
    left = daily - waves @ np.linalg.lstsq(waves, daily)[0]
    return bool(left.var() < daily.var() / 2 and 0.8 < np.median(np.abs(steps)) < 5)
