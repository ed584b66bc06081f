"""A simulated city in northern China, whose district heating runs from 15 November to 15 March."""

import numpy as np

from nnstudio.sdk import ACTUALS, FUTURE, Example, Text
from nnstudio.sdk.text import translate
from nnstudio_plugins.domains.gas.curve import Curve, day_numbers, day_of_year
from nnstudio_plugins.domains.gas.record import AHEAD, ISSUED, ISSUED_AT

DATE, LOAD, MEAN = "Date", Text("Load (10⁴ m³)"), "Mean temperature (°C)"
WORDS = (
    Text("Date"), Text("Mean temperature (°C)"), Text("Lowest temperature (°C)"), Text("Highest temperature (°C)"),
    Text("Wind (m/s)"), Text("Weather"), Text("Sunny"), Text("Cloudy"), Text("Overcast"), Text("Snow"), Text("Rain"),
)  # fmt: skip
HORIZON, LATER_DAYS = 7, 10
SPRING_FESTIVALS = np.array(["2023-01-22", "2024-02-10", "2025-01-29", "2026-02-17"], "datetime64[D]")


def example() -> Example:
    """Ten days have come since training. The record holds the forecasts that a plain degree-day line gave for them."""
    import pandas as pd
    from scipy.signal import lfilter

    rng, dates = np.random.default_rng(7), pd.date_range("2022-07-01", "2026-01-25", unit="us")
    count, days = len(dates), day_of_year(dates.to_numpy())
    winter = np.cos(2 * np.pi * (days - 15) / 366)
    mean = 13 - 15 * winter + lfilter([1], [1, -0.7], rng.normal(0, 1.9 + 0.5 * winter))
    wind, cloud = rng.gamma(4, 0.65, count), rng.random(count)
    sky = np.select(
        [cloud < 0.45, cloud < 0.72, cloud < 0.87, mean < 1], ["Sunny", "Cloudy", "Overcast", "Snow"], "Rain"
    )
    swing = 6.5 - 3.5 * cloud + rng.normal(0, 0.6, count)
    cold = np.maximum(15 - pd.Series(mean).ewm(alpha=0.6).mean().to_numpy(), 0) * (0.86 + 0.035 * wind + 0.1 * cloud)
    heating = np.where((days >= 319) | (days <= 74), 70 + 17 * cold, 4 * cold)
    festival = (dates.to_numpy()[:, None] - SPRING_FESTIVALS) / np.timedelta64(1, "D")
    resting = (
        (dates.day_of_week >= 5) | ((dates.month == 10) & (dates.day <= 7)) | ((dates.month == 5) & (dates.day <= 5))
    )
    industry = 130 * np.where(resting, 0.86, 1) * (1 - 0.6 * np.exp(-(((festival - 2) / 7) ** 2)).sum(axis=1))
    drift = lfilter([1], [1, -0.85], rng.normal(0, 0.009, count)) + rng.normal(0, 0.009, count)
    load = ((75 + industry + heating) * np.exp(0.05 * np.arange(count) / 365 + drift)).round(1)
    load[[260, 611]], load[905], load[1040:1045] = 0, load[905] * 2.1, load[1039]  # the meter's faults
    weather = {MEAN: mean, "Lowest temperature (°C)": mean - swing, "Highest temperature (°C)": mean + swing}
    table = pd.DataFrame({DATE: dates, str(LOAD): load, **weather, "Wind (m/s)": wind, "Weather": sky})
    table = table.round(dict.fromkeys([*weather, "Wind (m/s)"], 1))
    now, trained = count - HORIZON, count - HORIZON - LATER_DAYS
    future = table[now:].drop(columns=LOAD).reset_index(drop=True)

    lately, issued = slice(trained - 50, trained), []
    line = Curve.of(mean[lately], load[lately], day_numbers(dates.to_numpy()[lately]), base=15)
    for origin in range(trained, now, 3):
        ahead = np.arange(1, HORIZON + 1)
        expected = (mean[origin : origin + HORIZON] + rng.normal(0, 0.5 * np.sqrt(ahead))).round(1)
        band = {
            f"{translate(LOAD)}_{part}": (line(expected) * k).round(1)
            for part, k in (("predicted", 1), ("lower", 0.88), ("upper", 1.12))
        }
        when = {ISSUED_AT: dates[origin] - pd.Timedelta(hours=9), DATE: dates[origin : origin + HORIZON], AHEAD: ahead}
        issued.append(pd.DataFrame({**when, MEAN: expected, **band}))
    tables = {
        ACTUALS.id: table[trained:now].reset_index(drop=True),
        FUTURE.id: future,
        ISSUED.id: pd.concat(issued, ignore_index=True),
    }
    settings = {"time": DATE, "horizon": HORIZON, "domain.country": "CN"}
    name = Text("City gas load (simulated)")
    return Example(name, table[:trained], (str(LOAD),), future, settings, tables).translated([LOAD, *WORDS])
