"""Why one row got its prediction."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    NEW_ROWS,
    Analysis,
    Array,
    Figure,
    Figures,
    Grid,
    Label,
    Lookback,
    Plot,
    Series,
    Study,
    Text,
    UserError,
    View,
    hookimpl,
    option,
    percent,
    show,
)
from nnstudio.sdk.explaining import explain, typical_value, used_inputs
from nnstudio.sdk.risk import bad_position, chance, log_odds

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_BARS = 10


class Why(Analysis):
    id = "why"
    suits_media = False
    title = Text("Why")
    summary = Text("What each input adds to one row's prediction, or takes from it, compared with a typical row.")
    order = 40
    page = "use"
    in_report = False
    slots = (NEW_ROWS,)

    class Options(sdk.Options):
        row: int = option(1, Text("Row"), Text("The number of the row to explain."), ge=1)
        source: str | None = option(None, Text("Of"), Text("The table that the row is in."))
        output: str | None = option(None, Text("Explain"), Text("The target, or the class whose chance is explained."))

    def applies(self, study: Study) -> bool:
        # With lags and averages, a prediction also depends on other rows.
        return super().applies(study) and not any(isinstance(step.plugin, Lookback) for step in study.steps)

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        outputs = study.result.outputs
        sources = [("new", NEW_ROWS.title), ("training", Text("Training rows"))]
        # A list shows its first entry until one is picked, so that must be the one that is explained.
        named: list[tuple[Any, Label]] = [(name, name) for name in outputs]
        if len(study.classes) > 2:
            named.insert(0, (None, Text("The likeliest class")))
        elif study.classes:
            named.insert(0, named.pop(bad_position(study.setup)))
        sources = sources[::-1] if study.attached(NEW_ROWS) is None else sources
        return {"source": sources, "output": named * (len(outputs) > 1)}

    def views(self, study: Study) -> list[View]:
        row, title = self._row(study)
        k = self._position(study, row)
        found = explain(study, row, _measure(study, k))
        start, effects, name = found.start, found.contributions[0], study.result.outputs[k]
        end = start + effects.sum()
        what: Label
        if study.classes:
            # Log odds add up; one factor for all then turns them into points of probability that do too.
            slope = (chance(end) - chance(start)) / (end - start) if abs(end - start) > 1e-9 else _slope(start)
            effects, ends = 100 * slope * effects, [percent(float(chance(each))) for each in (start, end)]
            what, unit = Text("Chance of “{name}”", name=name), Text("Effect (percentage points)")
        else:
            ends, what, unit = [show(start), show(end)], name, Text("Effect on {name}", name=name)
        ranked = np.argsort(-np.abs(effects), kind="stable")
        inputs, effects = [found.inputs[index] for index in ranked], effects[ranked]
        figures = (
            Figure(Text("{what}, this row", what=what), ends[1], title),
            Figure(Text("For a typical row"), ends[0], Text("Every input at its median, or its commonest text.")),
        )
        lines = tuple(
            (seen.name, _cell(row[seen.name]), show(typical_value(seen)), float(effect))
            for seen, effect in zip(inputs, effects, strict=True)
        )
        header = (Text("Input"), Text("This row"), Text("Typical"), Text("Effect"))
        grid = Grid(Text("The effects add up to the difference"), header, lines)
        return [Figures(figures), _bars(title, unit, [seen.name for seen in inputs], effects), grid]

    def _row(self, study: Study) -> tuple[DataFrame, Label]:
        number = self.options.row
        rows = None if self.options.source == "training" else study.attached(NEW_ROWS)
        title = Text("Row {row} of the new rows", row=number)
        if rows is None:
            if self.options.source == "new":
                raise UserError(Text("Load or paste the new rows first."))
            rows, title = study.table(), Text("Row {row} of the training table", row=number)
        row = rows[rows.index == number - 1][:1]
        if row.empty:
            raise UserError(Text("Row {row} is not in the table, or was left out. Choose another.", row=number))
        return row[[seen.name for seen in used_inputs(study, row)]], title

    def _position(self, study: Study, row: DataFrame) -> int:
        outputs = study.result.outputs
        if self.options.output in outputs:
            return outputs.index(self.options.output)
        if len(study.classes) > 2:
            return int(study.outputs(row).argmax())
        return bad_position(study.setup) if study.classes else 0


def _measure(study: Study, k: int) -> Callable[[Array], Array]:
    return lambda Y: log_odds(Y[:, k]) if study.classes else Y[:, k]


def _slope(odds: float) -> Array:
    return chance(odds) * chance(-odds)


def _cell(column: Any) -> Label:
    return Text("(blank)") if column.hasnans else show(column.iloc[0])


def _bars(title: Label, unit: Label, names: list[Label], effects: Array) -> Plot:
    if len(names) > MOST_BARS + 1:
        names = [*names[:MOST_BARS], Text("The other {count} inputs", count=len(names) - MOST_BARS)]
        effects = np.append(effects[:MOST_BARS], effects[MOST_BARS:].sum())
    bars = Series("bars", "", np.arange(len(names)), effects)
    return Plot(title, "", unit, (bars,), categories=tuple(names), sideways=True)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Why]
