"""What a fitted NARX model looks at, and how it forecasts."""

from typing import Any

from nnstudio.sdk import Grid, Panel, State, Text, View
from nnstudio.sdk.forecaster import Lagging
from nnstudio_plugins.models.narx.design import Design


def described(members: list[State], panel: Panel) -> list[View]:
    designs, rows = [Design.from_state(member["design"]) for member in members], []
    for k, name in enumerate((*panel.targets, *panel.companions)):
        lags = [lag for each in designs for column, lag, _ in each.layout.lags if column == k]
        spans = [count * gap for each in designs for column, count, gap in each.layout.means if column == k]
        rows.append((name, _listed(lags), _listed(spans)))
    for k, name in enumerate(panel.inputs):
        lags = [lag for each in designs for index, lag, _ in each.layout.inputs if index == k]
        lags += [lag for each in designs for lag in each.response.lag[each.response.column == k].tolist()]
        rows.append((name, _listed(lags), "–"))
    fields: list[Any] = [Lagging.model_fields[id] for id in ("strategy", "form")]
    ways = tuple(
        tuple(
            field.json_schema_extra["labels"][member[id]]
            for field, id in zip(fields, ("strategy", "form"), strict=True)
        )
        for member in members
    )
    title = Text("How it forecasts") if len(ways) == 1 else Text("It averages these two forecasts")
    return [
        Grid(Text("Lags that it uses"), (Text("Column"), Text("Lags"), Text("Averages over")), tuple(rows)),
        Grid(title, tuple(field.title for field in fields), ways),
    ]


def _listed(lags: list[int]) -> str:
    return ", ".join(map(str, sorted(set(lags)))) or "–"
