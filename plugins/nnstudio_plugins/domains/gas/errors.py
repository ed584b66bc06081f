"""The errors that matter to a dispatcher: by month, on the coldest days, and the meter's own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Analysis, Figure, Figures, Grid, Note, Plot, Series, Study, Text, View, option, percent, show
from nnstudio.sdk.picking import series_choices
from nnstudio_plugins.domains.gas.gas_days import gas_day
from nnstudio_plugins.domains.gas.tab import GasTab, by_gas_day, degrees, digits, per_day, temperature_of
from nnstudio_plugins.domains.gas.weather import DOMAIN

if TYPE_CHECKING:
    import pandas as pd

MONTHS = (
    Text("Jan"), Text("Feb"), Text("Mar"), Text("Apr"), Text("May"), Text("Jun"),
    Text("Jul"), Text("Aug"), Text("Sep"), Text("Oct"), Text("Nov"), Text("Dec"),
)  # fmt: skip
COLDEST_SHARE, MOST_LISTED = 0.05, 10


class ColdDays(GasTab):
    id = "gas-cold-days"
    title = Text("Cold days")
    summary = Text("The error month by month, and on the coldest days, when being short costs most.")
    order = 2

    class Options(GasTab.Options):
        ahead: int = option(1, Text("Days ahead"), Text("Which day of each forecast to judge."), ge=1, le=366)

    def applies(self, study: Study) -> bool:
        return super().applies(study) and study.result.held_out is not None

    def choices(self, study: Study) -> dict[str, Any]:
        days = range(1, min(-(-(study.setup.horizon or 1) // per_day(study)), 366) + 1)
        return super().choices(study) | {"ahead": [(day, str(day)) for day in days] * (len(days) > 1)}

    def views(self, study: Study) -> list[View]:
        load, rows = self.load(study), self._tested(study)
        rows["error"], coldest = (
            relative_errors(rows),
            rows.groupby("day")["temperature"].first().dropna().sort_values(),
        )
        coldest = coldest[: max(round(COLDEST_SHARE * len(coldest)), 5)]
        cold = rows[rows["day"].isin(coldest.index)]
        months = rows["error"].abs().groupby(rows["time"].dt.month - 1).mean().dropna()
        bars = Series("bars", "", months.index.to_numpy(), 100 * months.to_numpy())
        plot = Plot(Text("Error by month"), Text("Month"), Text("Mean error (%)"), (bars,), categories=MONTHS)
        about = Text(
            "The {count} coldest days, at {limit} or below.", count=len(coldest), limit=degrees(coldest.max(), study)
        )
        figures = (
            Figure(
                Text("Error, all days"),
                percent(rows["error"].abs().mean()),
                Text("The mean error, as a share of the load."),
            ),
            Figure(Text("Error, coldest days"), percent(cold["error"].abs().mean()), about),
            Figure(
                Text("Bias, coldest days"),
                f"{cold['error'].mean():+z.1%}",
                Text("Below zero, the forecasts were too low."),
            ),
            Figure(
                Text("Largest shortfall"),
                show(max((rows["actual"] - rows["predicted"]).max(), 0)),
                Text("The most by which a forecast was too low."),
            ),
        )
        listed = cold.groupby("day")[["actual", "predicted"]].mean().reindex(coldest.index[:MOST_LISTED]) * per_day(
            study
        )
        cells = tuple(
            (show(day), f"{coldest[day]:z.1f}", actual, predicted, f"{predicted / actual - 1:+z.1%}" if actual else "–")
            for day, (actual, predicted) in zip(listed.index, listed.to_numpy().tolist(), strict=True)
        )
        header = (Text("Gas day"), study.learned["degrees"], Text("Actual"), Text("Forecast"), Text("Error"))
        grid = Grid(Text("The coldest days: {load}", load=load), header, cells, digits=digits(listed["actual"]))
        note = Text(
            "These tests knew the weather that really came. Your forecasts will also carry the weather forecast's "
            "error, which the Record tab on the Use page shows."
        )
        return [Figures(figures), plot, grid, Note(note)]

    def _tested(self, study: Study) -> pd.DataFrame:
        """The chosen series and day of the backtest, with each row's gas `day` and that day's `temperature`."""
        load, names = self.load(study), [name for name, _ in series_choices(study)]
        rows, hourly = study.result.tested(load), per_day(study) > 1
        rows = rows[rows["series"] == (names.index(self.options.series) if self.options.series in names else 0)]
        ahead = (rows["step"] - 1) // per_day(study) + 1
        rows = rows[ahead == min(self.options.ahead, ahead.max())]
        days = by_gas_day(self.own(study.table(), study), study, [load]).set_index(str(study.setup.time))
        rows = rows.assign(day=gas_day(rows["time"].to_numpy(), study.setup.domain["gas_day_start"] * hourly))
        return rows.assign(temperature=days[temperature_of(study)].reindex(rows["day"]).to_numpy())


class Readings(Analysis):
    id = "gas-readings"
    title = Text("Bad readings")
    summary = Text("Meter readings that were set aside. Each was judged from the readings before it.")
    tasks = ("forecasting",)
    order = 3
    domains = (DOMAIN,)

    def applies(self, study: Study) -> bool:
        return bool(study.result.pictures.get("tidied"))

    def views(self, study: Study) -> list[View]:
        return list(study.result.pictures["tidied"])


def relative_errors(rows: pd.DataFrame) -> pd.Series[float]:
    """Above zero where the forecast was too high. A load of zero has none."""
    return (rows["predicted"] - rows["actual"]) / rows["actual"].abs().replace(0, np.nan)
