"""The inputs that make a prediction highest, lowest or right on a target, and the trade-off between two."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Array,
    Event,
    Grid,
    Note,
    Plot,
    Response,
    SearchChoice,
    Series,
    Study,
    Text,
    UserError,
    View,
    kept,
    option,
)  # fmt: skip
from nnstudio.sdk.text import joined
from nnstudio_plugins.analyses.what_if.limits import A_CHANCE, Limits, bounds, input_grid, output_grid, typed_limits
from nnstudio_plugins.analyses.what_if.profiler import Profiler
from nnstudio_plugins.analyses.what_if.searching import Cost, Hunt, undominated
from nnstudio_plugins.analyses.what_if.space import OnCases, Space, output_choices, output_names, output_number

GOALS = {"max": Text("As high as possible"), "min": Text("As low as possible"), "value": Text("Equal to")}
FRONT_WEIGHTS, FRONT_POINTS = (0.0, 0.5, 0.25, 0.75), 15

BEYOND = 0.25  # of the range of the training rows' predictions


class Optimise(OnCases):
    id = "optimise"
    title = Text("Best settings")
    summary = Text("Type in the tinted cells to fix an input or to set limits. Try the answer before you rely on it.")
    order = 15

    class Options(sdk.Options):
        # Not `target`, which follows the other tabs: the goal is meant for this one.
        output: str | None = option(None, Text("Make"), Text("The prediction to optimise."))
        goal: Literal["max", "min", "value"] | None = option(
            None, Text("Goal"), Text("What counts as best."), labels=GOALS
        )
        value: float | None = option(
            None, Text("Value"), Text("The value to hit; for a chance, from 0 to 1."), labels={"": ""}
        )
        against: str | None = option(
            None, Text("Trade against"), Text("A second prediction, to see what more of one costs of the other."),
            labels={"": Text("Nothing")},
        )  # fmt: skip
        against_goal: Literal["max", "min"] | None = option(
            None, Text("Keep that"), Text("Its own goal."), labels=GOALS
        )
        near: bool = option(
            True,
            Text("Stay near the data"),
            Text("Only combinations like those in the table, where the model is tested."),
        )
        search: SearchChoice = option("pso", Text("Search"), Text("How candidates are proposed."), advanced=True)
        trials: int = option(1500, Text("Trials"), Text("How many cases to try."), advanced=True, ge=50, le=50_000)
        inputs: dict[str, Limits] = kept({})
        outputs: dict[str, Limits] = kept({})
        given: list[str] = kept([])  # by a domain: inputs that nobody can choose, fixed as on the What if tab at first
        goals: dict[str, Literal["max", "min"]] = kept({})  # by a domain: each output's goal, until another is chosen

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        first, choices = study.result.outputs[output_number(study, self.options.output)], output_choices(study)
        lists: dict[str, Sequence[tuple[Any, str]]] = {"output": choices}
        lists["against"] = [each for each in choices if each[0] != first] * (len(study.classes) != 2)
        usual, usual_against = self._usual_goals(study)
        lists["goal"] = _goal_choices(usual, "max", "min", "value")
        lists["against_goal"] = _goal_choices(usual_against, "max", "min") * (self._second(study) is not None)
        return lists | ({} if self.options.goal == "value" else {"value": []})

    def views(self, study: Study) -> list[View]:
        options, space, k = self.options, Space.of(study), output_number(study, self.options.output)
        inputs = self._given(study, space) | options.inputs
        try:
            if options.goal == "value" and options.value is None:
                raise UserError(Text("Type the value to hit."))
            if options.goal == "value" and study.classes and not 0 <= options.value <= 1:
                raise UserError(A_CHANCE)
            hunt = Hunt(study, space, *bounds(study, space, inputs, options.outputs), options.near)
        except UserError as error:
            grids = input_grid(space, inputs, None), output_grid(study, options.outputs, None)
            return [Note(error.message, "warning"), *grids]
        cost = self._cost(hunt, k, options.goal or self._usual_goals(study)[0])
        search, second = study.ctx.create(options.search), self._second(study)
        best = hunt.best(cost, search, options.trials if second is None else options.trials // 3)
        front = [] if second is None else self._front(hunt, (k, second), cost, search)
        point, outputs = hunt.points[best], hunt.outputs[best]
        grids = input_grid(space, inputs, point), output_grid(study, options.outputs, outputs)
        return [self._verdict(hunt, best, k), *front, *grids]

    def respond(self, study: Study, event: Event) -> Response:
        return Response({event.id: typed_limits(study, Space.of(study), event, getattr(self.options, event.id))})

    def _given(self, study: Study, space: Space) -> dict[str, Limits]:
        case = space.point(study.analysis(Profiler.id).options.values)
        held = (k for k, seen in enumerate(space.inputs) if seen.name in self.options.given and seen.kind != "date")
        return {space.names[k]: Limits(fixed=space.shown(k, case[k])) for k in held}

    def _usual_goals(self, study: Study) -> tuple[str, str]:
        """Of the output, and of the one that it is traded against."""
        goals, first = self.options.goals, study.result.outputs[output_number(study, self.options.output)]
        return goals.get(first, "max"), goals.get(self.options.against, "min")

    def _second(self, study: Study) -> int | None:
        outputs, name = study.result.outputs, self.options.against
        return (
            outputs.index(name)
            if name in outputs and outputs.index(name) != output_number(study, self.options.output)
            else None
        )

    def _cost(self, hunt: Hunt, k: int, goal: str) -> Cost:
        centre = self.options.value if goal == "value" else hunt.outputs[:, k].mean()
        sign = np.abs if goal == "value" else np.negative if goal == "max" else np.positive
        return lambda outputs: sign((outputs[:, k] - centre) / hunt.spread[k])

    def _verdict(self, hunt: Hunt, best: int, k: int) -> Note:
        study, reached = hunt.study, hunt.outputs[best, k]
        values = {"name": output_names(study)[k], "value": sdk.percent(reached) if study.classes else reached}
        if hunt.excess(hunt.outputs[[best]])[0] > 0:
            return Note(Text("No case was found that keeps within the limits. This one breaks them least."), "warning")
        if broken := hunt.space.ties.broken_among(hunt.points[best]):
            message = Text(
                "In every training row, {names} are tied together, as the parts of a mixture are. "
                "No case was found within the limits that keeps them so.",
                names=joined(hunt.space.names[at] for at in broken),
            )
            return Note(message, "warning")
        if hunt.space.unsupported(hunt.points[[best]])[0]:
            return Note(
                Text("{name}: {value}. No training row is like this case, so that is a guess.", **values), "warning"
            )
        if self.options.goal == "value" and abs(reached - self.options.value) > 0.01 * hunt.spread[k]:
            return Note(
                Text("{name} cannot be brought to that value within the limits. The nearest is {value}.", **values),
                "warning",
            )
        if not study.classes and len(hunt.space.sample):
            usual = hunt.space.outputs(hunt.space.sample, study)[:, k]
            if abs(reached - np.clip(reached, usual.min(), usual.max())) > BEYOND * np.ptp(usual):
                message = Text("{name}: {value}. That is far beyond any training row, so it is a guess.", **values)
                return Note(message, "warning")
        return Note(Text("{name}: {value}, with the inputs below.", **values), "lead")

    def _front(self, hunt: Hunt, pair: tuple[int, int], cost: Cost, search: Any) -> list[View]:
        """Searches for several mixtures of the two goals, by the worse of the two, which also finds a hollow front."""
        other = self._cost(hunt, pair[1], self.options.against_goal or self._usual_goals(hunt.study)[1])

        def both(outputs: Array) -> Array:
            return np.column_stack([cost(outputs), other(outputs)])

        def worse(ideal: Array, weights: Array, outputs: Array) -> Array:
            return ((both(outputs) - ideal) * weights).max(axis=1)

        for weight in FRONT_WEIGHTS:
            ideal, weights = both(hunt.outputs).min(axis=0), np.array([weight, 1 - weight]) + 0.001
            hunt.best(partial(worse, ideal, weights), search, self.options.trials // 6, 6)
        allowed = hunt.acceptable()
        if not len(allowed):
            return []
        front = allowed[undominated(both(hunt.outputs[allowed]))]
        along = np.cumsum(
            np.abs(np.diff(both(hunt.outputs[front]), axis=0, prepend=both(hunt.outputs[front[:1]]))).sum(axis=1)
        )
        listed = front[
            np.unique(np.searchsorted(along, np.linspace(0, along[-1], FRONT_POINTS)).clip(max=len(front) - 1))
        ]
        space, names, rows = (
            hunt.space,
            [output_names(hunt.study)[k] for k in pair],
            allowed[:: len(allowed) // 600 + 1],
        )
        x, y = hunt.outputs[:, pair].T
        if hunt.study.classes:
            x, y, names = 100 * x, 100 * y, [Text("{name} (%)", name=name) for name in names]
        series = (
            Series("points", Text("Cases tried"), x[rows], y[rows]),
            Series("line", Text("Best trade-offs"), x[front], y[front]),
            Series("marks", Text("In the table"), x[listed], y[listed]),
        )
        cells = tuple((x[at], y[at], *map(space.shown, range(len(space.inputs)), hunt.points[at])) for at in listed)
        title = Text("Trade-off")
        return [Plot(title, names[0], names[1], series), Grid(title, (*names, *space.names), cells, wide=True)]


def _goal_choices(usual: str, *goals: str) -> list[tuple[str | None, str]]:
    """The usual goal is saved as none, so that it changes with the output."""
    return [(None, GOALS[usual]), *((goal, GOALS[goal]) for goal in goals if goal != usual)]
