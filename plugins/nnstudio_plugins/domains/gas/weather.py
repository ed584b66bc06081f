"""The weather as buildings feel it: late, and more as a cold spell goes on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Lookback, Reach, Setup, Text, option
from nnstudio.sdk.portable import Arrays, Portable

if TYPE_CHECKING:
    from pandas import DataFrame

DOMAIN = "gas-load"
SPELL_CARRIED, USUAL_CARRIED = 0.85, 0.95  # from day to day: half is left after four days, and after two weeks
LONGEST_SPELL = 10


class EffectiveTemperature(Lookback):
    id = "effective-temperature"
    title = Text("Effective temperature and cold spells")
    summary = Text("Blends each temperature with those before it, and counts the days of unusual cold in a row.")
    order = 5
    phrases = (Text("effective"), Text("recent days"), Text("days of cold spell"))
    domains = (DOMAIN,)

    class Options(sdk.Options):
        carried: float = option(
            0.5,
            Text("Share carried over"),
            Text("How much of yesterday's effective temperature is left in today's."),
            ge=0.05,
            le=0.9,
        )

    def reach(self) -> Reach:
        return Reach(days=14)

    def portable(self, setup: Setup) -> Portable:
        return Portable(felt, time=setup.time, name=setup.column("temperature"), carried=self.options.carried)

    def derive(self, columns: DataFrame, setup: Setup) -> DataFrame:
        return self.portable(setup).on(columns)


def felt(columns: Arrays, time: str, name: str, carried: float) -> Arrays:
    """No threshold is in degrees, so any scale of temperature will do. Through a gap the last one is held."""
    if name not in columns:
        return columns
    days, given = (columns[time] - columns[time][0]) / np.timedelta64(1, "D"), columns[name]
    temperature = given[np.maximum.accumulate(np.where(np.isnan(given), 0, np.arange(len(given))))]
    effective = _smoothed(temperature, days, carried)
    began = np.maximum.accumulate(np.where(effective < _smoothed(temperature, days, USUAL_CARRIED) - 1e-9, 0, days))
    return columns | {
        name: temperature,
        effective_name(name): effective,
        f"{name} (recent days)": _smoothed(temperature, days, SPELL_CARRIED),
        f"{name} (days of cold spell)": np.minimum(days - began, LONGEST_SPELL),
    }


def effective_name(temperature: str) -> str:
    return f"{temperature} (effective)"


def _smoothed(values: Array, days: Array, carried: float) -> Array:
    """Each result keeps `carried` of that of a day before. The scan doubles its reach, so it takes few passes."""
    first = np.isnan(np.append(np.nan, values[:-1]))
    kept = np.where(first, 0, carried ** np.diff(days, prepend=days[0]))
    result, reach = (1 - kept) * np.nan_to_num(values), 1
    while reach < len(values):
        result[reach:] += kept[reach:] * result[:-reach]
        kept[reach:] = kept[reach:] * kept[:-reach]
        reach *= 2
    return np.where(np.isnan(values), np.nan, result)
