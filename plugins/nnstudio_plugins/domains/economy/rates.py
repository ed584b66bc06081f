"""A forecast as a planner states it: growth on the year before."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Analysis,
    Array,
    Figure,
    Figures,
    Grid,
    Plot,
    Series,
    Study,
    Text,
    UserError,
    View,
    percent,
    seconds,
)  # fmt: skip
from nnstudio.sdk.outlook import chosen_outlook, drivers_note, outlooks
from nnstudio.sdk.picking import series_choices, series_option, target_choices, target_option
from nnstudio.sdk.text import key_text

RECENT_YEARS, SHOWN_YEARS = 5, 15


class GrowthRates(Analysis):
    id = "growth-rates"
    title = Text("Growth")
    summary = Text("The forecast as growth on the year before, beside the growth so far.")
    page = "use"
    tasks = ("forecasting",)
    domains = ("economic-growth", "trade-environment", "enrolment")

    class Options(sdk.Options):
        series: str | None = series_option()
        target: str | None = target_option()

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        return {"series": series_choices(study), "target": target_choices(study)}

    def views(self, study: Study) -> list[View]:
        seen = chosen_outlook(outlooks(study, None, self.options.target), self.options.series)
        year, coming = max(round(seen.clock.per_year), 1), seen.clock.periods(seen.times)
        periods = np.arange(coming[0] - (SHOWN_YEARS + 1) * year, coming[0])
        levels = np.append(seen.actual(periods), seen.predicted)
        rates = _growth(levels[year:], levels[:-year])
        past, ahead = rates[: -len(coming)], rates[-len(coming) :]
        if np.isnan(past).all() or np.isnan(ahead).all():
            raise UserError(Text("Growth needs values above zero, a year apart. See the Forecast tab instead."))
        known = ~np.isnan(past)
        series = (
            Series("bars", Text("Actual"), seconds(seen.clock.times(periods[year:][known])), 100 * past[known]),
            Series("bars", Text("Forecast"), seconds(seen.times), 100 * np.nan_to_num(ahead)),
        )
        band = Text("Its 95% band is from {low} to {high}.", low=seen.lower[-1], high=seen.upper[-1])
        figures = (
            Figure(Text("By {time}", time=key_text(seen.times[-1].item())), sdk.show(seen.predicted[-1]), band),
            Figure(Text("Yearly growth ahead"), _average(ahead), Text("The average over the forecast.")),
            Figure(
                Text("Over the last five years"),
                _average(past[-RECENT_YEARS * year :]),
                Text("The average yearly growth, for comparison."),
            ),
        )
        columns = zip(seen.times.tolist(), seen.predicted, ahead, seen.lower, seen.upper, strict=True)
        rows = tuple((key_text(time), value, percent(rate), low, high) for time, value, rate, low, high in columns)
        time, dates = seen.time, seen.clock.unit != "number"
        return [
            *drivers_note(seen),
            Figures(figures),
            Plot(seen.title, time, Text("Yearly growth (%)"), series, dates=dates),
            Grid(seen.title, (time, Text("Forecast"), Text("Growth"), Text("Low end"), Text("High end")), rows),
        ]


def _growth(now: Array, before: Array) -> Array:
    return np.where(now > 0, now, np.nan) / np.where(before > 0, before, np.nan) - 1


def _average(rates: Array) -> str:
    """Compounded."""
    known = rates[~np.isnan(rates)]
    return percent(float(np.expm1(np.log1p(known).mean())) if len(known) else np.nan)
