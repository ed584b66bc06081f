"""The forecasts that were issued, against what came."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import (
    ACTUALS,
    Button,
    Buttons,
    Cell,
    Event,
    Figure,
    Figures,
    Grid,
    Note,
    Plot,
    Response,
    Series,
    Slot,
    Study,
    Text,
    UserError,
    View,
    percent,
    seconds,
    show,
)
from nnstudio.sdk.text import key_texts
from nnstudio_plugins.domains.gas.errors import relative_errors
from nnstudio_plugins.domains.gas.tab import PARTS, GasTab, digits, temperature_of
from nnstudio_plugins.domains.gas.tidying import estimated_name

if TYPE_CHECKING:
    from pandas import DataFrame

ISSUED = Slot(
    "issued", Text("Issued forecasts"), Text("The forecasts that were sent out, to set against what came."), grows=True
)
ISSUE = Button("issue", Text("Issue this forecast"), Text("Keeps it in the record, to be set against what comes."))
ISSUED_AT, AHEAD = "issued", "ahead"
MOST_LISTED = 2000


def issue(study: Study) -> Response:
    """A second forecast from the same readings is a renomination, and takes the place of the first."""
    from pandas import concat

    assert study.clock
    ahead, setup = study.forecast(), study.setup
    periods = study.clock.periods(ahead[str(setup.time)].to_numpy())
    bands = [f"{load}_{part}" for load in setup.targets for part in PARTS]
    rows = ahead[[*setup.keys, temperature_of(study), *bands]]
    rows = rows.assign(**{AHEAD: periods - periods.min() + 1, ISSUED_AT: datetime.now().replace(microsecond=0)})
    if (before := _issued(study)) is not None:
        rows = concat([before, rows], ignore_index=True).drop_duplicates([*setup.keys, AHEAD], keep="last")
    message = Text("The forecast from {day} on is in the record.", day=ahead[str(setup.time)].min())
    return Response(tables={ISSUED.id: rows.reset_index(drop=True)}, message=message)


class Record(GasTab):
    id = "gas-record"
    title = Text("Record")
    summary = Text("The forecasts that you issued, against what came. These errors include the weather forecast's.")
    page = "use"
    order = 3
    slots = (ISSUED, ACTUALS)

    def views(self, study: Study) -> list[View]:
        load, issued = self.load(study), _issued(study)
        if issued is None or f"{load}_predicted" not in issued:
            empty = Text(
                "Nothing has been issued yet. Issue each forecast as you send it, and it is scored here later."
            )
            return [Note(empty), Buttons((ISSUE,))]
        rows = _beside_actuals(self.own(issued, study), self.own(study.history(), study), study, load)
        came = rows.dropna(subset=["actual", "predicted"])
        if came.empty:
            waiting = Note(Text("No reading has come for these yet. Add them as new actuals."))
            return [waiting, Buttons((ISSUE,)), _grid(rows, study)]
        errors, first = relative_errors(came).abs(), came[AHEAD] == came[AHEAD].min()
        inside = came["actual"].between(came["lower"], came["upper"]).mean()
        figures = (
            Figure(
                Text("Error, first period"),
                percent(errors[first].mean()),
                Text("The mean error, as a share of the load."),
            ),
            Figure(Text("Error, all periods"), percent(errors.mean()), Text("The same over the whole horizon.")),
            Figure(
                Text("Within the band"), percent(inside, 0), Text("It would be 95% if weather forecasts were exact.")
            ),
            Figure(Text("Scored"), show(len(came)), Text("Issued figures for which a reading has come.")),
        )
        latest = rows.sort_values(["time", AHEAD]).drop_duplicates("time")[-400:]
        x, read = seconds(latest["time"]), latest.dropna(subset="actual")
        series = (
            Series("line", Text("Actual"), seconds(read["time"]), read["actual"].to_numpy()),
            Series("spans", "", x, latest["lower"].to_numpy(), upper=latest["upper"].to_numpy()),
            Series("points", Text("As last issued"), x, latest["predicted"].to_numpy()),
        )
        plot = Plot(Text("Issued and actual"), str(study.setup.time), load, series, dates=True, wide=True)
        return [Figures(figures), Buttons((ISSUE,)), plot, _grid(rows, study)]

    def respond(self, study: Study, event: Event) -> Response:
        return issue(study)


def _issued(study: Study) -> DataFrame | None:
    issued, needed = study.attached(ISSUED), [*study.setup.keys, AHEAD]
    if issued is not None and not (
        set(needed) <= set(issued) and issued[AHEAD].dtype.kind in "fi" and issued[needed[0]].dtype.kind == "M"
    ):
        raise UserError(Text("The table of issued forecasts needs the columns {names}.", names=", ".join(needed)))
    return issued


def _beside_actuals(issued: DataFrame, history: DataFrame, study: Study, load: str) -> DataFrame:
    """With the columns `time`, `actual`, PARTS, and the temperature `expected` and as it `came`."""
    assert study.clock
    time, temperature = str(study.setup.time), temperature_of(study)
    names = {time: "time", temperature: "expected", **{f"{load}_{part}": part for part in PARTS}}
    rows = issued.reindex(columns=[*names, AHEAD, ISSUED_AT]).rename(columns=names)
    history = history[history[estimated_name(load)] == 0] if estimated_name(load) in history else history
    came = history.dropna(subset=load)
    came = came[[load, temperature]].groupby(study.clock.periods(came[time].to_numpy())).mean()
    rows[["actual", "came"]] = came.reindex(study.clock.periods(rows["time"].to_numpy())).to_numpy()
    return rows


def _grid(rows: DataFrame, study: Study) -> Grid:
    rows = rows.assign(error=relative_errors(rows)).sort_values(["time", AHEAD], ascending=[False, True])[:MOST_LISTED]
    rows = rows.assign(**{name: key_texts(rows[name]) for name in ("time", ISSUED_AT)})
    outside = Text("The reading was outside the band.")

    def cells(row: dict[str, float]) -> tuple[str | float | Cell, ...]:
        error = "–" if np.isnan(row["error"]) else f"{row['error']:+z.1%}"
        missed = row["actual"] < row["lower"] or row["actual"] > row["upper"]
        warmth = ("–" if np.isnan(row[name]) else f"{row[name]:z.1f}" for name in ("expected", "came"))
        figures = row["predicted"], row["actual"], Cell(error, "alarm", outside) if missed else error
        return row["time"], row[ISSUED_AT], show(row[AHEAD]), *figures, *warmth

    unit = study.learned["degrees"]
    header: tuple[str, ...] = (
        Text("For"),
        Text("Issued"),
        Text("Ahead"),
        Text("Forecast"),
        Text("Actual"),
        Text("Error"),
    )
    header += (Text("{degrees} forecast", degrees=unit), Text("{degrees} actual", degrees=unit))
    records = [{str(name): value for name, value in row.items()} for row in rows.to_dict("records")]
    return Grid(
        Text("Issued forecasts"), header, tuple(map(cells, records)), digits=digits(rows["predicted"]), wide=True
    )
