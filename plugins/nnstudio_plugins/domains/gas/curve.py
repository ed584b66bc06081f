"""Load against temperature: flat while it is warm, and rising in a line below a base temperature."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nnstudio.sdk import Array

YEAR = 365.2425
JUMP_DAYS, CLEAR_JUMP = 5, 4.5  # standard errors


@dataclass(frozen=True)
class Curve:
    """load = (floor + slope * degree days) * exp(growth * years), with years counted from the latest day."""

    base: float
    floor: float
    slope: float
    growth: float

    @classmethod
    def of(cls, temperature: Array, load: Array, days: Array, base: float | None = None) -> Self:
        """From arrays with no blanks. Under a year and a half cannot tell growth from the seasons."""
        years = (days - days.max()) / YEAR
        bases = np.quantile(temperature, np.linspace(0.15, 1, 52)) if base is None else np.array([base])
        cold = np.maximum(bases[:, None] - temperature, 0)  # (bases, rows)
        growth, centred = 0.0, cold - cold.mean(axis=1, keepdims=True)
        for _ in range(4):
            level = load * np.exp(-growth * years)
            products, squares = centred @ level, np.maximum((centred**2).sum(axis=1), 1e-12)
            best = int((products * np.abs(products) / squares).argmax())
            slope = products[best] / squares[best]
            curve = cls(float(bases[best]), float(level.mean() - slope * cold[best].mean()), float(slope), growth)
            fitted = curve(temperature)
            if np.ptp(years) < 1.5 or not fitted.all():
                break
            growth = float(np.clip(growth + np.polyfit(years, level / fitted, 1, w=np.abs(fitted))[0], -1, 1))
        return curve

    def __call__(self, temperature: Array | float, years: Array | float = 0) -> Array:
        return np.asarray(
            (self.floor + self.slope * np.maximum(self.base - temperature, 0)) * np.exp(self.growth * years)
        )


def day_numbers(times: Array) -> Array:
    return (times - np.datetime64(0, "D")) / np.timedelta64(1, "D")


def day_of_year(times: Array) -> Array:
    """From 0, as in a leap year, so that a date has the same number in every year."""
    months = times.astype("datetime64[M]")
    firsts = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])
    return firsts[months.astype(int) % 12] + (times.astype("datetime64[D]") - months).astype(int)


def around_the_year(values: Array, days: Array, reach: int) -> Array:
    """(366,) the mean of the values within `reach` days of each day of the year; NaN where there are none."""
    known, near = ~np.isnan(values), (np.arange(366)[:, None] + np.arange(-reach, reach + 1)) % 366
    sums, counts = (np.bincount(days[known], weights, 366)[near].sum(axis=1) for weights in (values[known], None))
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)


def heating_season(curve: Curve, temperature: Array, load: Array, times: Array) -> tuple[int, int] | None:
    """Its first and last day of the year.

    Where district heating is switched by the calendar, the load jumps on those days by more than the weather explains.
    Elsewhere they are the days between which it is usually well below the base temperature.
    """
    days, numbers = day_of_year(times), day_numbers(times)
    normal = around_the_year(temperature, days, 20)
    if np.isnan(normal).any():
        return None
    order = (normal.argmax() + np.arange(366)) % 366  # from the warmest day on
    coldest = int(normal[order].argmin())
    cold = np.flatnonzero(normal[order] < min(curve.base, normal.mean()))
    if not len(cold) or not coldest:
        return None
    unexplained = load - curve(temperature, (numbers - numbers.max()) / YEAR)
    near = np.nan_to_num(around_the_year(unexplained, days, JUMP_DAYS // 2))
    jumps = (np.roll(near, -(JUMP_DAYS // 2)) - np.roll(near, JUMP_DAYS // 2 + 1))[order]
    on, off = int(jumps[:coldest].argmax()), coldest + int(jumps[coldest:].argmin())
    switched = min(jumps[on], -jumps[off]) > CLEAR_JUMP * 1.48 * np.median(np.abs(jumps))
    first, last = (on, off - 1) if switched else (cold[0], cold[-1])
    return int(order[first]), int(order[last])
