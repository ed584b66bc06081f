"""A slider and a response curve for every input, and a map over two of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Button,
    Buttons,
    Dial,
    Dials,
    Event,
    Field,
    Figure,
    Figures,
    Note,
    Plot,
    Response,
    Series,
    Study,
    Text,
    View,
    kept,
    option,
    percent,
    show,
)  # fmt: skip
from nnstudio_plugins.analyses.what_if.space import OnCases, Space, output_choices, output_names, output_number

POINTS, MAP_POINTS, MOST_DIALS, BARS = 25, 41, 120, 20
GUESS = Text("No training row is like this case, so the prediction is a guess.")


def _output_option() -> Any:
    return option(None, Text("Show"), Text("Which prediction to draw."))


class Profiler(OnCases):
    id = "profiler"
    title = Text("What if")
    summary = Text(
        "Drag an input. Each curve shows its effect with the others held; it is dotted where there are no data."
    )
    order = 10

    class Options(sdk.Options):
        target: str | None = _output_option()
        values: dict[str, float | str] = kept({})

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        return {"target": output_choices(study) * (len(study.result.outputs) > 1)}

    def views(self, study: Study) -> list[View]:
        space, k = Space.of(study), output_number(study, self.options.target)
        case, turned = space.point(self.options.values), np.flatnonzero(space.high > space.low)[:MOST_DIALS]
        axes = [space.along(index, POINTS) for index in turned]
        ends = np.cumsum([1, *map(len, axes)])
        points = np.tile(case, (ends[-1], 1))
        for index, values, start in zip(turned, axes, ends, strict=False):
            points[start : start + len(values), index] = values
        outputs, far = space.outputs(points, study), space.unsupported(points)
        y, margin = outputs[:, k] * (100 if study.classes else 1), 0.0 if study.classes else study.result.margins[k]
        counts = study.remembered(self.id, lambda: list(map(_counts, space.sample.T[turned], axes)))
        dials = tuple(
            Dial(
                space.names[index], x, y[start : start + len(x)], far[start : start + len(x)], case[index],
                count, space.inputs[index].labels, space.inputs[index].kind == "date", bool(space.whole[index]),
            )
            for index, x, start, count in zip(turned, axes, ends, counts, strict=False)
        )  # fmt: skip
        held, name = study.result.held_out, output_names(study)[k]
        # The axis holds still while a slider moves, unless a curve would leave it.
        seen = np.array([0, 100]) if study.classes else held.actual[:, k] if held else y
        low, high = np.nanmin(np.append(seen, y - margin)), np.nanmax(np.append(seen, y + margin))
        figures = [Figure(name, percent(outputs[0, k]) if study.classes else show(y[0]), Text("For the case below."))]
        if margin:
            band = Text("{low} to {high}", low=y[0] - margin, high=y[0] + margin)
            figures.append(Figure(Text("95% band"), band, Text("From the errors on unseen rows.")))
        like = (Text("None: a guess"), GUESS) if far[0] else (Text("Yes"), Text("A training row is near this case."))
        if not far[0] and not len(space.sample):
            like = Text("Not known"), Text("A copy without data knows only the range of each input.")
        figures.append(Figure(Text("Cases like it in the data"), *like))
        reset = Button("reset", Text("Back to a typical case"), Text("Put every slider where it began."))
        views: list[View] = [
            Figures(tuple(figures)),
            Dials("values", dials, y[0], margin, low, high),
            Buttons((reset,)),
        ]
        return views + [Note(Text("The first {count} inputs are shown.", count=MOST_DIALS))] * (len(case) > MOST_DIALS)

    def respond(self, study: Study, event: Event) -> Response:
        return Response({"values": {}})

    def predicted(self, study: Study) -> sdk.Array:
        """(outputs,) where the sliders are, for a domain's own drawing of the case."""
        space = Space.of(study)
        return space.outputs(space.point(self.options.values)[None], study)[0]


class ContourMap(OnCases):
    id = "contour"
    title = Text("Map")
    summary = Text("Two inputs at once, with the others as on the What if tab. It is striped where there are no data.")
    order = 11

    class Options(sdk.Options):
        across: str | None = option(None, Text("Across"), Text("The input along the bottom."))
        up: str | None = option(None, Text("Up"), Text("The input up the side."))
        target: str | None = _output_option()

    def applies(self, study: Study) -> bool:
        return super().applies(study) and len(_graded(study)) > 1

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        across, up = self._pair(study)
        names = _graded(study)
        return {
            "across": [(name, name) for name in dict.fromkeys([across, *names])],
            "up": [(name, name) for name in dict.fromkeys([up, *names]) if name != across],
            "target": output_choices(study) * (len(study.result.outputs) > 1),
        }

    def views(self, study: Study) -> list[View]:
        space, k, names = Space.of(study), output_number(study, self.options.target), self._pair(study)
        case, (i, j) = space.point(study.analysis(Profiler.id).options.values), map(space.names.index, names)
        # With lags and averages, each case needs a history of its own.
        side = MAP_POINTS // 2 if any(isinstance(step.plugin, sdk.Lookback) for step in study.steps) else MAP_POINTS
        x, y = (np.linspace(space.low[index], space.high[index], side) for index in (i, j))
        points = np.tile(case, (side**2, 1))
        points[:, i], points[:, j] = np.tile(x, side), y.repeat(side)
        values = space.outputs(points, study)[:, k] * (100 if study.classes else 1)
        field = Field(x, y, values.reshape(side, -1), space.unsupported(points).reshape(side, -1))
        rows = space.sample[:: len(space.sample) // 300 + 1]
        series = (
            Series("points", Text("Training rows") if len(rows) else "", rows[:, i], rows[:, j], colour=1),
            Series("marks", Text("The case"), case[[i]], case[[j]]),
        )
        title = Text("{name} (%)", name=output_names(study)[k]) if study.classes else output_names(study)[k]
        return [Plot(title, *names, series, field=field)]

    def _pair(self, study: Study) -> tuple[str, str]:
        """By default the two that move the prediction most."""

        def ranked() -> list[str]:
            space, names = Space.of(study), _graded(study)[:MOST_DIALS]
            points = np.tile(space.typical, (len(names), 5, 1))
            for at, index in enumerate(map(space.names.index, names)):
                points[at, :, index] = np.linspace(space.low[index], space.high[index], 5)
            outputs = space.outputs(points.reshape(5 * len(names), -1), study)[:, output_number(study, None)]
            return [names[at] for at in np.argsort(-np.ptp(outputs.reshape(-1, 5), axis=1), kind="stable")]

        names = study.remembered(self.id, ranked)
        across = self.options.across if self.options.across in _graded(study) else names[0]
        others = [name for name in _graded(study) if name != across]
        return across, self.options.up if self.options.up in others else next(name for name in names if name != across)


def _counts(values: sdk.Array, axis: sdk.Array) -> sdk.Array:
    return np.histogram(values, min(len(axis), BARS), (axis[0], axis[-1]))[0]


def _graded(study: Study) -> list[str]:
    return [seen.name for seen in study.inputs if seen.kind == "number" and not seen.formula and seen.high > seen.low]
