"""What a fitted NARX model looks at, and how it forecasts."""

from typing import Any, cast

from nnstudio.sdk import Grid, Panel, State, Text, View, percent
from nnstudio.sdk.forecaster import Lagging
from nnstudio_plugins.models.narx.blend import shares
from nnstudio_plugins.models.narx.design import Design
from nnstudio_plugins.models.narx.rows import MEAN


def described(members: list[State], panel: Panel) -> list[View]:
    designs, rows = [Design.from_state(member["design"]) for member in members], []
    for k, name in enumerate((*panel.targets, *panel.companions)):
        lags = [lag for each in designs for column, lag, _ in each.layout.lags if column == k]
        spans = [count * gap for each in designs for column, count, gap in each.layout.means if column == k]
        rows.append((name, _listed(lags), _listed(spans)))
    for k, name in enumerate(panel.inputs):
        taken = [(lag, how) for each in designs for index, lag, how in each.layout.inputs if index == k]
        lags, spans = ([lag for lag, how in taken if (how == MEAN) == averaged] for averaged in (False, True))
        lags += [lag for each in designs for lag in each.response.lag[each.response.column == k].tolist()]
        rows.append((name, _listed(lags), _listed(spans)))
    strategy, form = fields = cast(Any, [Lagging.model_fields[id] for id in ("strategy", "form")])
    ways = tuple(
        (
            strategy.json_schema_extra["labels"][member["strategy"]],
            form.json_schema_extra["labels"][member["form"]],
            Text("What seasons and curves leave") if design.layout.response else Text("All of it"),
            percent(first, 0),
            percent(last, 0),
        )
        for member, design, (first, last) in zip(
            members, designs, shares(members, panel.horizon)[:, [0, -1]], strict=True
        )
    )
    header = (
        *(field.title for field in fields),
        Text("The model learns"),
        Text("Share, first step"),
        Text("Last step"),
    )
    return [
        Grid(Text("Lags that it uses"), (Text("Column"), Text("Lags"), Text("Averages over")), tuple(rows)),
        Grid(Text("How it forecasts"), header, ways),
    ]


def _listed(lags: list[int]) -> str:
    return ", ".join(map(str, sorted(set(lags)))) or "–"
