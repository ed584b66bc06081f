"""The forecast itself, with the grid of its future drivers."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    ACTUALS,
    FUTURE,
    Analysis,
    Button,
    Buttons,
    Event,
    Grid,
    Note,
    Plot,
    Response,
    Series,
    Study,
    Text,
    UserError,
    View,
    hookimpl,
    option,
    seconds,
)  # fmt: skip
from nnstudio.sdk.drivers import driver_grid, typed_drivers
from nnstudio.sdk.options import WriterChoice
from nnstudio.sdk.picking import (
    series_choices,
    series_names,
    series_option,
    shown_targets,
    target_choices,
    target_option,
)
from nnstudio.sdk.text import key_texts

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_CELLS = 60_000


class Ahead(Analysis):
    id = "ahead"
    title = Text("Forecast")
    summary = Text("The periods after the last actual value. Load new actuals to move it on, with no retraining.")
    page = "use"
    tasks = ("forecasting",)
    order = 1
    slots = (FUTURE, ACTUALS)

    class Options(sdk.Options):
        horizon: int | None = option(
            None, Text("Periods ahead"), Text("How far to forecast."), labels={"": Text("As trained")}, ge=1, le=10_000
        )
        series: str | None = series_option()
        target: str | None = target_option()
        fill: bool = option(
            False,
            Text("Forecast missing drivers first"),
            Text("Each is forecast from its own past and the season. The bands do not allow for its errors."),
        )

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        return {"series": series_choices(study), "target": target_choices(study)} | (
            {} if study.drivers else {"fill": []}
        )

    def views(self, study: Study) -> list[View]:
        drivers: list[View] = [grid] if (grid := driver_grid(study)) else []
        try:
            ahead = study.forecast()
        except UserError as error:
            return [*drivers, Note(error.message, "warning")]
        save = Button(
            "forecast", Text("Save the forecast…"), Text("Every period and series, with its band."), export=True
        )
        plot, rest = self._plot(study, ahead), (Buttons((save,)), _table(study, ahead))
        # What must be typed comes first, and stays in its place when the last cell completes the forecast.
        return [*drivers, plot, *rest] if study.drivers else [plot, *rest, *drivers]

    def respond(self, study: Study, event: Event) -> Response:
        return typed_drivers(study, event)

    def _plot(self, study: Study, ahead: DataFrame) -> Plot:
        time, (target,) = str(study.setup.time), shown_targets(study, self.options.target)
        names, history = series_names(ahead, study.setup), study.history()
        chosen = self.options.series if self.options.series in names else names[0]
        ahead, past = ahead[names == chosen], history[series_names(history, study.setup) == chosen]
        past = past.dropna(subset=[time, target]).sort_values(time)[-max(4 * len(ahead), 36) :]
        x, (mid, low, high) = (
            seconds(ahead[time]),
            (ahead[f"{target}_{p}"].to_numpy() for p in ("predicted", "lower", "upper")),
        )
        before, last = seconds(past[time]), past[target].to_numpy()
        series = (
            Series("line", Text("Actual"), before, last),
            Series(
                "band",
                Text("95% band"),
                np.append(before[-1:], x),
                np.append(last[-1:], low),
                upper=np.append(last[-1:], high),
            ),
            Series("line", Text("Forecast"), np.append(before[-1:], x), np.append(last[-1:], mid)),
        )
        return Plot(chosen or target, time, target, series, dates=ahead[time].dtype.kind == "M")


class ForecastFile(sdk.Exporter):
    id = "forecast"
    title = Text("Forecast table")
    summary = Text("The coming periods with their drivers and bands, as a sheet for Excel.")
    suffix = ".xlsx"
    order = 1

    def refusal(self, study: Study) -> str | None:
        return None if study.clock else Text("This model was not trained to forecast.")

    def export(self, study: Study, path: Path) -> None:
        study.ctx.create(WriterChoice(id="xlsx")).write(study.forecast(), path, study.ctx)


def _table(study: Study, ahead: DataFrame) -> Grid:
    keys, targets = study.setup.keys, study.setup.targets
    parts = {"predicted": Text("Forecast"), "lower": Text("Low end"), "upper": Text("High end")}
    titles = [
        title if len(targets) == 1 else Text("{name}: {part}", name=name, part=title)
        for name in targets
        for title in parts.values()
    ]
    columns = [f"{name}_{part}" for name in targets for part in parts]
    flagged = [str(ahead.columns[-1])] * bool((ahead.iloc[:, -1] != "").any())
    shown = ahead[[*keys, *columns, *flagged]][: MOST_CELLS // (len(columns) + len(keys))]
    rows = tuple(zip(*(key_texts(each) if name in keys else each for name, each in shown.items()), strict=True))
    title = Text("Forecast") if len(shown) == len(ahead) else Text("The first {count} rows", count=len(shown))
    return Grid(title, (*keys, *titles, *[Text("Take care")] * len(flagged)), rows)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Ahead, ForecastFile]
