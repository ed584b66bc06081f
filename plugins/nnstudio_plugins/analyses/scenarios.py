"""What any model would predict if some inputs were higher or lower."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Analysis,
    Array,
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
    View,
    hookimpl,
    kept,
    percent,
    seconds,
)  # fmt: skip
from nnstudio.sdk.picking import shown_targets, target_choices, target_option
from nnstudio.sdk.scenarios import Scenario, changed, scenario_grid, typed_scenarios

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_SCENARIOS, MOST_ROWS = 6, 20_000
AS_IT_IS = Text("As it is")


class Scenarios(Analysis):
    id = "scenarios"
    title = Text("Scenarios")
    summary = Text("What if some inputs were different? It shows what went together in the data, not proof of cause.")
    page = "use"
    tasks = ("regression", "classification", "forecasting")
    in_report = False
    order = 20

    class Options(sdk.Options):
        target: str | None = target_option()
        scenarios: list[Scenario] = kept([{"name": "A"}, {"name": "B"}])

    def applies(self, study: Study) -> bool:
        return super().applies(study) and bool(_changeable(study))

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        return {"target": target_choices(study)}

    def views(self, study: Study) -> list[View]:
        columns, scenarios = [seen.name for seen in _changeable(study)], self.options.scenarios
        add = Button("add", Text("Add a scenario…"), Text("Another column of changes."), ask=Text("Its name:"))
        remove = Button("remove", Text("Remove"), Text("The scenarios of the selected cells."), grid="changes")
        grid, buttons = scenario_grid("changes", columns, scenarios), Buttons((add, remove))
        used = [each for each in scenarios if any(change.column in columns for change in each.changes)]
        cases = [Scenario(name=""), *used]
        names = [AS_IT_IS, *(each.name for each in used)]
        table, plot, outside = (self._forecasts if study.clock else self._predictions)(study, cases, names)
        warnings = [
            Note(
                Text(
                    "“{scenario}” takes {names} beyond what the model has seen, so it is a guess.",
                    scenario=name,
                    names=", ".join(beyond),
                ),
                "warning",
            )
            for name, beyond in zip(names[1:], outside[1:], strict=True)
            if beyond and beyond != outside[0]
        ]
        return [buttons, grid, table, *warnings, plot]

    def respond(self, study: Study, event: Event) -> Response:
        scenarios = self.options.scenarios
        if event.id == "add" and len(scenarios) >= MOST_SCENARIOS:
            raise sdk.UserError(Text("There can be {count} scenarios. Remove one first.", count=MOST_SCENARIOS))
        if event.id == "add":
            name = sdk.fresh_name(event.answer or "ABCDEF"[len(scenarios)], (each.name for each in scenarios))
            scenarios = [*scenarios, Scenario(name=name)]
        elif event.id == "remove":
            scenarios = [each for k, each in enumerate(scenarios, 1) if all(cell.column != k for cell in event.cells)]
        else:
            scenarios = typed_scenarios(event, _changeable(study), scenarios)
        return Response({"scenarios": scenarios})

    def _forecasts(self, study: Study, cases: list[Scenario], names: list[str]) -> tuple[Grid, Plot, list[list[str]]]:
        time, (target,) = str(study.setup.time), shown_targets(study, self.options.target)
        forecasts = [study.forecast(changes=case.changes) for case in cases]
        sums = [each.groupby(time)[f"{target}_predicted"].sum() for each in forecasts]
        x = seconds(sums[0].index)
        series = tuple(Series("line", name, x, each.to_numpy()) for name, each in zip(names, sums, strict=True))
        title = Text("All the series added up") if study.setup.series else target
        plot = Plot(title, time, target, series, dates=sums[0].index.dtype.kind == "M", wide=True)
        table = _table(Text("{name} over the whole forecast", name=target), Text("Total"), names, np.sum(sums, axis=1))
        return table, plot, [[n for n in _beyond(study, each) if n not in study.companions] for each in forecasts]

    def _predictions(self, study: Study, cases: list[Scenario], names: list[str]) -> tuple[Grid, Plot, list[list[str]]]:
        rows, result = study.table(), study.result
        rows = rows[-MOST_ROWS:] if study.setup.time else rows[:: len(rows) // MOST_ROWS + 1]
        variants = [study.worked_out(changed(rows, case.changes)) for case in cases]
        means = np.array([study.outputs(each).mean(axis=0) for each in variants])
        if study.classes:
            x, title = np.arange(means.shape[1]), Text("Expected share of each class in the table's rows")
            series = tuple(Series("bars", name, x, 100 * each) for name, each in zip(names, means, strict=True))
            plot = Plot(title, result.targets[0], Text("Share (%)"), series, categories=result.outputs, wide=True)
            shares = tuple((name, *map(percent, each)) for name, each in zip(names, means.tolist(), strict=True))
            table = Grid(Text("Expected shares"), (Text("Scenario"), *result.outputs), shares)
        else:
            (target,) = shown_targets(study, self.options.target)
            values, title = means[:, result.targets.index(target)], Text("{name} over the table's rows", name=target)
            bars = Series("bars", "", np.arange(len(names)), values)
            plot = Plot(title, Text("Scenario"), Text("Average"), (bars,), categories=tuple(names), wide=True)
            table = _table(title, Text("Average"), names, values)
        return table, plot, [_beyond(study, each) for each in variants]


def _changeable(study: Study) -> list[sdk.Input]:
    names = (*study.drivers, *study.companions) if study.clock else [s.name for s in study.inputs if not s.formula]
    return [s for s in study.inputs if s.kind == "number" and s.name in names and s.name not in study.setup.keys]


def _beyond(study: Study, rows: DataFrame) -> list[str]:
    """The inputs that are outside their training range in more than a tenth of the rows."""
    numbers = [seen for seen in study.inputs if seen.kind == "number" and seen.name in rows]
    return [
        seen.name for seen in numbers if ((rows[seen.name] < seen.low) | (rows[seen.name] > seen.high)).mean() > 0.1
    ]


def _table(title: str, measure: str, names: list[str], values: Array) -> Grid:
    base = values[0]
    rows = tuple(
        (name, value, *((value - base, f"{value / base - 1:+z.1%}" if base > 0 else "–") if k else ("", "")))
        for k, (name, value) in enumerate(zip(names, values.tolist(), strict=True))
    )
    return Grid(title, (Text("Scenario"), measure, Text("Change"), Text("As a share")), rows)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Scenarios]
