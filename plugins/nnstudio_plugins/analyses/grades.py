"""Grade bands on a predicted number or chance: the user's own, or those of the domain."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Cell, Event, Grid, HeldOut, Note, Plot, Series, Study, Text, UserError, View, percent
from nnstudio.sdk.formula import Columns, Labelled
from nnstudio.sdk.grading import GRADES, Scale, range_titles
from nnstudio.sdk.risk import calibrated
from nnstudio.sdk.scores import judged_classes
from nnstudio.sdk.text import translate

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_GRADES = 20
USE = sdk.Button("use", Text("Use these grades"), Text("Give every prediction its grade, in a column of its own."))
RESET = sdk.Button("reset", Text("Forget my bands"), Text("Go back to the bands that this tab began with."))


class Grades(sdk.Analysis):
    id = GRADES
    title = Text("Grades")
    summary = Text("Type a grade's name or where it begins. Use the last line to add one; empty a name to remove it.")
    order = 32

    class Options(sdk.Options):
        # Not `target`, which follows the other tabs: a look at another would change the predictions' grades.
        output: str | None = sdk.option(None, Text("Grade by"), Text("The prediction that is cut into grades."))
        scales: dict[str, Scale] = sdk.kept({}, part_of_model=True)  # by output

    def applies(self, study: Study) -> bool:
        known = study.result.held_out or self.options.scales or GRADES in study.concluded
        return super().applies(study) and len(study.classes) <= 2 and bool(known)

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        names = dict.fromkeys([self._output(study), *study.result.outputs])
        return {"output": [(name, _title(study, name)) for name in names] * (len(names) > 1)}

    def views(self, study: Study) -> list[View]:
        output, held, scale = self._output(study), study.result.held_out, self._shown(study)
        lead, header, tested, plots = _tested(study, held, output, scale) if held else ([], (), [], [])
        unit, count = 100 if study.classes else 1, len(scale.names)
        starts = ["", *(Cell(f"{unit * edge:.10g}", "open") for edge in scale.edges)]
        rows: list[Any] = [
            (Cell(scale.names[k], "open"), starts[k], *(tested[k] if held else ())) for k in range(count)[::-1]
        ]
        spare: Any = (Cell("", "open"), Cell("", "open"), *[""] * len(header))
        header = (Text("Grade"), Text("From (%)") if study.classes else Text("From"), *header)
        views: list[View] = [*lead, Grid(_title(study, output), header, (*rows, spare), id="bands")]
        if output in self.options.scales or not self._scale(study):
            views.append(sdk.Buttons((RESET if output in self.options.scales else USE,)))
        return views + plots

    def respond(self, study: Study, event: Event) -> sdk.Response:
        output = self._output(study)
        scales = {name: scale for name, scale in self.options.scales.items() if name != output}
        if event.id != RESET.id:
            scales[output] = _typed(self._shown(study), event, output, bool(study.classes))
        return sdk.Response({"scales": scales, "output": output})

    def columns(self, study: Study, rows: DataFrame, outputs: Array) -> dict[str, Any]:
        if not (scale := self._scale(study)):
            return {}
        k, names = study.result.outputs.index(self._output(study)), np.array([*map(translate, scale.names)], object)
        grades = scale.grades(outputs[:, k])
        edges = [f"{100 * edge:.10g}%" if study.classes else f"{edge:.10g}" for edge in scale.edges]
        bands = np.array([*map(translate, range_titles(edges))], object)
        added = {"grade": names[grades], "grade_band": bands[grades]}
        if not study.classes:
            low, high = (scale.grades(outputs[:, k] + side * study.result.margins[k]) for side in (-1, 1))
            spans = [[translate(Text("{low} to {high}", low=a, high=b)) if a != b else a for b in names] for a in names]
            added["possible_grades"] = np.array(spans, object)[low, high]
        return added

    def formula(self, study: Study, predicted: Columns) -> Columns:
        """The grade, for a domain to add to its exports."""
        if not (self.applies(study) and (scale := self._scale(study))):
            return {}
        values = predicted[("probability_" if study.classes else "") + self._output(study)]
        return {"grade": Labelled(scale.grades(values), tuple(map(translate, scale.names)))}

    def _output(self, study: Study) -> str:
        outputs, held = study.result.outputs, study.result.held_out
        rarer = [outputs[k] for k in judged_classes(held.actual)] if held and study.classes else []
        wanted = (self.options.output, *study.concluded.get(GRADES, ()), *rarer, *outputs)
        return next(name for name in wanted if name in outputs)

    def _scale(self, study: Study) -> Scale | None:
        """The one in use, if any."""
        output = self._output(study)
        usual = study.concluded.get(GRADES, {}).get(output)
        return self.options.scales.get(output) or (Scale(**usual) if usual else None)

    def _shown(self, study: Study) -> Scale:
        """Failing that, a suggestion: the thirds of what the model predicts."""
        if scale := self._scale(study):
            return scale
        held, k = study.result.held_out, study.result.outputs.index(self._output(study))
        values = held.predicted[:, k] if held else np.array([0, 1])
        low, high = _rounded(np.nanquantile(values, [1 / 3, 2 / 3]))
        if study.classes and not 0.01 < low < high < 0.99:
            low, high = 0.1, 0.5
        edges = sorted({low, high})
        return Scale(names=[Text("Low"), *[Text("Medium")] * (len(edges) - 1), Text("High")], edges=edges)


def _rounded(edges: Array) -> list[float]:
    """To three digits, or as many more as it takes to keep them in their places, as for 1000.6 and 1001.3."""
    tries = [[float(f"{edge:.{digits}g}") for edge in edges] for digits in range(3, 11)]
    return next((each for each in tries if np.abs(each - edges).max() <= np.ptp(edges) / 10), tries[0])


def _title(study: Study, output: str) -> str:
    return Text("Chance of {target} = {name}", target=study.result.targets[0], name=output) if study.classes else output


def _tested(
    study: Study, held: HeldOut, output: str, scale: Scale
) -> tuple[list[View], tuple[str, ...], list[tuple[Any, ...]], list[View]]:
    """How the grades did on unseen rows: a sentence, the grid's further headings, each grade's cells, and a plot."""
    k, count = study.result.outputs.index(output), len(scale.names)
    known = ~np.isnan(held.actual[:, k])
    actual, grades = held.actual[known, k], scale.grades(calibrated(held.predicted, study.concluded)[known, k])
    sizes, totals, lead = np.bincount(grades, minlength=count), np.bincount(grades, actual, count), list[View]()
    with np.errstate(invalid="ignore", divide="ignore"):
        means = totals / sizes
        if study.classes:
            # A warning for a grade is one for all those above it too.
            missed, quiet = ((np.cumsum(each) - each) / each.sum() for each in (totals, sizes - totals))
            rate = Text("Really {name}", name=output)
            cells = {rate: means, Text("Misses, warning from here"): missed, Text("False alarms"): 1 - quiet}
            heights, height = 100 * means, Text("Really {name} (%)", name=output)
        else:
            right = grades == scale.grades(actual)
            cells = {Text("Really in this grade"): np.bincount(grades, right, count) / sizes}
            heights, height = sizes.astype(float), Text("Test rows")
            values = {
                "right": int(right.sum()),
                "count": len(right),
                "share": percent(right.mean() if len(right) else 0, 0),
            }
            lead = [Note(Text("{right} of {count} unseen rows got the right grade ({share}).", **values), "lead")]
    rows = [(int(sizes[g]), *(percent(each[g]) for each in cells.values())) for g in range(count)]
    bars = Series("bars", "", np.arange(count), heights[::-1])
    plot = Plot(
        Text("The grades on unseen rows"),
        Text("Grade"),
        height,
        (bars,),
        categories=tuple(scale.names[::-1]),
        sideways=True,
    )
    return lead, (Text("Test rows"), *cells), rows, [plot]


def _typed(scale: Scale, event: Event, output: str, chances: bool) -> Scale:
    """The grid lists the highest grade first, and ends with a spare line."""
    lines: list[list[Any]] = [*map(list, zip(scale.names[::-1], [*scale.edges[::-1], -np.inf], strict=True))]
    lines.append([None, None])
    for cell in event.cells:
        if cell.column == 0:
            lines[cell.row][0] = cell.text
        elif (value := cell.number() if chances else cell.number_of(output, max(map(abs, scale.edges)))) is None:
            lines[cell.row] = ["", None]
        else:
            value /= 100 if chances and not cell.text.endswith(("%", "％")) else 1
            if chances and not 0 < value < 1:
                raise UserError(Text("A grade must begin at a chance between 0% and 100%, not {text}.", text=cell.text))
            lines[cell.row][1] = value
    name, start = lines[-1]
    if name and start is None:
        raise UserError(Text("First type where the new grade begins, then its name."))
    lines[-1][0] = name or translate(Text("New grade")) * (start is not None)
    kept = sorted((start, translate(name)) for name, start in lines if name)
    if not 2 <= len(kept) <= MOST_GRADES:
        raise UserError(Text("There must be from 2 to {most} grades.", most=MOST_GRADES))
    if len({start for start, _ in kept}) < len(kept):
        raise UserError(Text("Two grades cannot begin at the same value."))
    return Scale(names=[name for _, name in kept], edges=[start for start, _ in kept[1:]])


@sdk.hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Grades]
