"""Load against temperature, and the peak day that the network must be able to supply."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import Array, Figure, Figures, Note, Plot, Series, Study, Text, UserError, View, option, percent, show
from nnstudio_plugins.domains.gas.curve import YEAR, Curve, day_numbers
from nnstudio_plugins.domains.gas.heating import DegreeDays, season_figure
from nnstudio_plugins.domains.gas.tab import GasTab, by_gas_day, degrees, temperature_of

if TYPE_CHECKING:
    from pandas import DataFrame

RECENT_YEARS, COLD_SHARE = 3, 0.25
FEWEST_DAYS, FEWEST_WINTERS, RETURN_YEARS = 14, 5, 20


class PeakDay(GasTab):
    id = "gas-temperature"
    title = Text("Temperature")
    summary = Text("How the load rises with the cold, and what it would be on a day at your design temperature.")
    order = 1

    class Options(GasTab.Options):
        design: float | None = option(
            None,
            Text("Design temperature"),
            Text("The mean temperature of the coldest day that you must supply."),
            labels={"": Text("The coldest so far")},
            ge=-100,
            le=150,
        )

    def views(self, study: Study) -> list[View]:
        load, name, time = self.load(study), temperature_of(study), str(study.setup.time)
        days = by_gas_day(self.own(study.history(), study), study, [load]).dropna(subset=name)
        if len(days) < FEWEST_DAYS:
            raise UserError(Text("This needs at least {count} days with a load and a temperature.", count=FEWEST_DAYS))
        temperature, used, numbers = days[name].to_numpy(), days[load].to_numpy(), day_numbers(days[time].to_numpy())
        years = (numbers - numbers.max()) / YEAR
        recent, latest = years > -RECENT_YEARS, years > -1
        curve = Curve.of(temperature[recent], used[recent], numbers[recent])
        design = float(temperature.min()) if self.options.design is None else self.options.design
        peak, margin, slope = peak_day(temperature[recent], (used * np.exp(-curve.growth * years))[recent], design)
        line = np.array([min(temperature.min(), design), np.quantile(temperature[recent], COLD_SHARE)])
        at, unit = np.array([design]), study.learned["degrees"]
        series = (
            Series("points", Text("Earlier years"), temperature[~latest], used[~latest]),
            Series("points", Text("The last 12 months"), temperature[latest], used[latest]),
            Series("line", Text("Line through the cold days"), line, peak + slope * (line - design)),
            Series("spans", "", at, np.array([peak - margin]), upper=np.array([peak + margin])),
            Series("marks", Text("Peak day"), at, np.array([peak])),
        )
        figures = [
            Figure(
                Text("Peak day at {degrees}", degrees=degrees(design, study)),
                show(peak),
                Text("For today's customers."),
            ),
            Figure(Text("With a margin"), show(peak + margin), Text("One such day in 40 would use more.")),
            Figure(Text("Base temperature"), degrees(curve.base, study), Text("Heating starts below it.")),
            Figure(Text("Per {degrees} colder", degrees=unit), show(-slope), Text("The load added on cold days.")),
            *(season_figure(step.state) for step in study.steps if step.plugin.id == DegreeDays.id),
        ]
        plot = Plot(Text("Each gas day's load"), name, load, tuple(s for s in series if len(s.x)), wide=True)
        return [Figures(tuple(figures)), plot, *self._notes(study, days, design, curve)]

    def _notes(self, study: Study, days: DataFrame, design: float, curve: Curve) -> list[View]:
        temperature, times = days[temperature_of(study)], days[str(study.setup.time)]
        method = Text(
            "The peak day follows a straight line through the coldest quarter of the last three years' days, "
            "brought up to date by a growth of {growth} a year.",
            growth=percent(np.expm1(curve.growth)),
        )
        notes: list[View] = [Note(method)]
        if (rare := rare_cold(temperature.to_numpy(), day_numbers(times.to_numpy()))) is not None:
            notes.append(
                Note(Text("One winter in 20 should have a day as cold as {degrees}.", degrees=degrees(rare, study)))
            )
        if design < temperature.min():
            beyond = Text(
                "No day here was that cold: the coldest was {degrees}.", degrees=degrees(temperature.min(), study)
            )
            notes.append(Note(beyond, "warning"))
        return notes


def peak_day(temperature: Array, load: Array, design: float) -> tuple[float, float, float]:
    """The load, half its 95% prediction interval, and the slope. Unlike a network, a line holds beyond the data."""
    from scipy.special import stdtrit

    cold = np.argsort(temperature)[: max(round(COLD_SHARE * len(load)), FEWEST_DAYS)]
    x, y, count = temperature[cold] - temperature[cold].mean(), load[cold], len(cold)
    squares, beyond = max(x @ x, 1e-12), design - temperature[cold].mean()
    slope = x @ y / squares
    scatter = np.sqrt(((y - y.mean() - slope * x) ** 2).sum() / (count - 2))
    margin = stdtrit(count - 2, 0.975) * scatter * np.sqrt(1 + 1 / count + beyond**2 / squares)
    return float(y.mean() + slope * beyond), float(margin), float(slope)


def rare_cold(temperature: Array, days: Array) -> float | None:
    """By Gumbel's distribution, fitted by its moments to the coldest day of each whole winter."""
    winters = ((days - days[temperature.argmax()]) // YEAR).astype(int)  # years that begin in summer
    whole = [winter for winter in np.unique(winters) if np.count_nonzero(winters == winter) > 300]
    if len(whole) < FEWEST_WINTERS:
        return None
    lowest = np.array([temperature[winters == winter].min() for winter in whole])
    reduced = -np.log(-np.log(1 - 1 / RETURN_YEARS)) - np.euler_gamma
    return float(lowest.mean() - lowest.std(ddof=1) * np.sqrt(6) / np.pi * reduced)
