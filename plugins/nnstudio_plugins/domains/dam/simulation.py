"""A simulated concrete dam, for the example, the tests and the benchmark."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array

if TYPE_CHECKING:
    from pandas import DataFrame

DATE, LEVEL, AIR, RAIN = "Date", "Water level (m)", "Air temperature (°C)", "Rainfall (mm)"
BASE, CREST = 410.0, 490.0


@dataclass(frozen=True)
class Instrument:
    """Its response, in its own unit: to a full reservoir, to 10 °C in the concrete, and to time."""

    water: float
    warmth: float
    thickness: float  # of the concrete, as the days that heat takes to cross it
    noise: float
    creep: float = 0.0  # in all; it dies away over a few years
    trend: float = 0.0  # a year
    swelling: float = 0.0  # a year, each year
    closes: bool = False  # a joint, which cannot close beyond touching


def loads(first: str, years: int, rng: np.random.Generator) -> DataFrame:
    """Daily weather, and a reservoir that is drawn down each spring, further in some years than in others."""
    import pandas as pd
    from scipy.signal import lfilter

    dates = pd.date_range(first, pd.Timestamp(first) + pd.DateOffset(years=years), inclusive="left")
    season = 2 * np.pi * dates.day_of_year.to_numpy() / 365.25

    def wander(days: float) -> Array:
        keep = np.exp(-1 / days)
        return np.asarray(lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=len(dates))))

    air = 13 - 10 * np.cos(season - 0.35) + 2.6 * wander(5) + 0.8 * wander(60)
    rain = rng.exponential(9, len(dates)) * (rng.random(len(dates)) < 0.25 - 0.15 * np.cos(season))
    inflow = lfilter([0.08], [1, -0.92], wander(110))
    level = CREST - 4 - 30 / (1 + np.exp(0.5 - 1.2 * np.sin(season - 0.3) + 0.9 * inflow))
    return pd.DataFrame({DATE: dates, LEVEL: level.round(2), AIR: air.round(1), RAIN: rain.round(1)})


def response(table: DataFrame, instrument: Instrument, rng: np.random.Generator) -> Array:
    """(days,) readings. Heat enters a slab through its faces, of which the reservoir shields one as it rises."""
    from scipy.signal import lfilter

    def delayed(values: Array, days: float) -> Array:
        keep = np.exp(-1 / days)
        return np.asarray(lfilter([1 - keep], [1, -keep], values - values.mean()) + values.mean())

    depth, years = (table[LEVEL].to_numpy() - BASE) / (CREST - BASE), np.arange(len(table)) / 365.25
    air = table[AIR].to_numpy() - 13
    faces = air * (1.5 - depth) + 0.5 * delayed(air, 45) * (depth - 0.5)
    concrete = sum(0.81 / mode**2 * delayed(faces, instrument.thickness / mode**2) for mode in (1, 3, 5, 7))
    push = 0.85 * depth**3.5 + 0.15 * delayed(depth**3.5, 40)
    moved = instrument.water * (push - 0.45) + instrument.warmth * concrete / 10
    if instrument.closes:
        soft = 0.35 * moved.std()
        moved = soft * np.logaddexp(0, moved / soft)
    drift = instrument.creep * (1 - np.exp(-years / 3)) + instrument.trend * years + instrument.swelling * years**2 / 2
    unexplained = rng.normal(size=len(table)) + 4 * delayed(rng.normal(size=len(table)), 20)
    return np.asarray(moved + drift + instrument.noise * unexplained)


def dam(
    instruments: dict[str, Instrument], years: int, every: float, seed: int, first: str = "2012-01-01"
) -> DataFrame:
    """Daily loads, and from their second year on, rounds of readings about `every` so many days."""
    rng = np.random.default_rng(seed)
    table = loads(first, years + 1, rng)
    days = np.cumsum(np.maximum(np.round(every * rng.uniform(0.6, 1.4, len(table))), 1))
    rounds = np.isin(np.arange(len(table)), 365 + days)
    readings = {
        name: np.where(rounds & (rng.random(len(table)) > 0.03), response(table, each, rng).round(2), np.nan)
        for name, each in instruments.items()
    }
    return table.join(type(table)(readings))


def assorted(count: int, seed: int) -> dict[str, Instrument]:
    """Pendulums in thin and thick concrete, and joint meters, with every kind of drift."""
    rng = np.random.default_rng(seed)
    return {
        f"P{number + 1}": Instrument(
            water=rng.uniform(8, 40),
            warmth=-rng.uniform(2, 12),
            thickness=float(np.exp(rng.uniform(np.log(12), np.log(150)))),
            noise=rng.uniform(0.1, 0.4),
            creep=rng.choice([0, rng.uniform(1, 6)]),
            trend=rng.choice([0, rng.uniform(-0.3, 0.3)]),
            swelling=rng.choice([0, 0, 0, rng.uniform(0.01, 0.04)]),
            closes=number % 4 == 3,
        )
        for number in range(count)
    }
