"""NAR and NARX: any regression model as a forecaster, from lags of the series and of their inputs."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Array,
    Context,
    Dataset,
    Diagram,
    Grid,
    ModelChoice,
    Panel,
    Shape,
    State,
    StepChoice,
    Text,
    UserError,
    View,
    hookimpl,
    option,
)  # fmt: skip
from nnstudio.sdk.forecaster import Lagging
from nnstudio.sdk.forms import mean_of, pooled, unpooled
from nnstudio.sdk.members import fit_member, member_model, member_unsuitable, predict_member
from nnstudio_plugins.models.narx.design import Design

MOST_ROWS, TRIAL_ROWS, TRIAL_ORIGINS = 12_000, 6000, 120
MOST_TOGETHER, FEWEST_TO_TRY = 4, 16
LINEAR = ModelChoice(id="ridge")


class Narx(sdk.Forecaster):
    id = "narx"
    title = Text("A model on lags (NARX)")
    summary = Text("Forecasts with any regression model, from earlier values of the series and of their inputs.")
    offered = False

    class Options(Lagging):
        model: ModelChoice = option("ridge", Text("Model"), Text("The regression model that learns from the lags."))
        input_scaling: StepChoice | None = option("scale", Text("Scaling of the inputs"), Text("Done after lagging."))
        target_scaling: StepChoice | None = option("scale", Text("Scaling of the targets"), Text("Done after lagging."))

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        return member_unsuitable(self.options.model, self._planned(shape), ctx)

    def seconds(self, shape: Shape, ctx: Context) -> float | None:
        own = ctx.create(self.options.model).seconds(self._planned(shape), ctx)
        return None if own is None else own + 0.1 + 2e-5 * min(shape.rows, 30_000)

    def fit(self, panel: Panel, ctx: Context) -> State:
        together = self.options.together
        if together is None:
            ragged = np.isnan(panel.Y[..., : len(panel.targets)]).any(axis=2).mean() > 0.2
            together = len(panel.targets) <= MOST_TOGETHER and not ragged
        panel = panel if together else pooled(panel)
        options = self._settled(panel, ctx.between(0, 0.1).silent())
        state = self._fit(panel, options, options.model, MOST_ROWS, ctx.between(0.1, 1))
        return state | {"together": bool(together), "form": options.form, "strategy": options.strategy}

    def forecast(self, state: State, panel: Panel) -> Array:
        return self._forecasts(state, panel, np.array([panel.periods]), None)[:, 0]

    def backtest(self, state: State, panel: Panel, origins: Array, ctx: Context) -> Array:
        return self._forecasts(state, replace(panel, plans=None), origins, ctx)[..., : len(panel.targets)]

    def memory(self, state: State) -> int:
        return Design.from_state(state["design"]).memory

    def diagram(self, shape: Shape, state: State | None) -> Diagram | None:
        if state is None:
            return self.create(self.options.model).diagram(self._planned(shape), None)
        shape = Shape("regression", shape.rows, tuple(state["inputs"]), tuple(state["outputs"]))
        return member_model(self, state["member"]).diagram(shape, state["member"]["state"])

    def keeps_rows(self, state: State) -> bool:
        return member_model(self, state["member"]).keeps_rows(state["member"]["state"])

    def views(self, state: State, panel: Panel) -> list[View]:
        design, panel = Design.from_state(state["design"]), panel if state["together"] else pooled(panel)
        layout, response, rows = design.layout, design.response, []
        for k, name in enumerate((*panel.targets, *panel.companions)):
            lags, means = ([each[1] for each in entries if each[0] == k] for entries in (layout.lags, layout.means))
            rows.append((name, _listed(lags), _listed(means)))
        for k, name in enumerate(panel.inputs):
            lags = [
                *(lag for index, lag, _ in layout.inputs if index == k),
                *response.lag[response.column == k].tolist(),
            ]
            rows.append((name, _listed(lags), "–"))
        fields: Any = Lagging.model_fields
        how = tuple(
            (fields[id].title, fields[id].json_schema_extra["labels"][state[id]]) for id in ("strategy", "form")
        )
        return [
            Grid(Text("Lags that it uses"), (Text("Column"), Text("Lags"), Text("Averages over")), tuple(rows)),
            Grid(Text("How it forecasts"), (Text("Setting"), Text("Value")), how),
        ]

    def _planned(self, shape: Shape) -> Shape:
        outputs = shape.outputs if len(shape.outputs) <= MOST_TOGETHER else shape.outputs[:1]
        lags = [f"{name} (t-{lag})" for name in outputs for lag in self.options.lags or (1, 2, 3)]
        steps = shape.horizon if self.options.strategy == "direct" else 1
        rows = min(shape.rows * steps * len(shape.outputs) // len(outputs), MOST_ROWS)
        return Shape("regression", rows, (*lags, *shape.inputs), outputs)

    def _settled(self, panel: Panel, ctx: Context) -> Any:
        """What was left automatic is tried with a linear model on the last quarter of the history.

        A later choice must be clearly better than an earlier one: differences are safest when a level shifts.
        """
        options, positive = self.options, not (panel.Y[..., : len(panel.targets)] < 0).any()
        forms = [
            form for form in ("growth", "difference", "log", "level") if positive or form in ("difference", "level")
        ]
        choices = {"form": forms, "strategy": ["recursive", "direct"][: 1 + (panel.horizon > 1)]}
        wanted = [name for name in choices if getattr(options, name) == "auto"]
        options = options.changed(**{name: choices[name][0] for name in wanted})
        if panel.periods < FEWEST_TO_TRY or not wanted:
            return options
        first, some = panel.periods - panel.periods // 4, slice(None, None, len(panel.Y) // 100 + 1)
        panel = replace(panel, Y=panel.Y[some], X=panel.X[some], keys=panel.keys[some])
        origins, count = panel.origins(first, TRIAL_ORIGINS), len(panel.targets)
        noise = np.maximum(mean_of(np.abs(np.diff(panel.Y[..., :count], axis=1))), 1e-100)[:, None, None]

        def error(tried: Any) -> float:
            try:
                state = self._fit(panel.before(first), tried, LINEAR, TRIAL_ROWS, ctx) | {"together": True}
            except UserError:
                return np.inf
            with np.errstate(all="ignore"):
                errors = np.abs(self.backtest(state, panel, origins, ctx) - panel.outcomes(origins)) / noise
            return float(mean_of(errors.reshape(1, -1))[0])

        least, lead = error(options), 1 - 0.02 - 0.5 / (panel.periods - first) / len(panel.Y)
        for name in wanted:
            for value in choices[name][1:]:
                if (found := error(options.changed(**{name: value}))) < least * lead:
                    options, least = options.changed(**{name: value}), found
        return options

    def _fit(self, panel: Panel, options: Any, model: ModelChoice, most: int, ctx: Context) -> State:
        design = Design.of(panel, options, ctx)
        X, Y = design.examples(panel, most, ctx)
        kept = np.flatnonzero(np.ptp(X, axis=0) > 1e-12) if np.ptp(X, axis=0).max() > 1e-12 else np.zeros(1, int)
        X, names = X[:, kept], tuple(np.take(design.layout.names(panel), kept).tolist())
        x_units, y_units = _units(X, options.input_scaling, ctx), _units(Y, options.target_scaling, ctx)
        outputs = (*panel.targets, *panel.companions)
        data = Dataset((X - x_units[0]) / x_units[1], (Y - y_units[0]) / y_units[1], "regression", names, outputs, True)
        # Fed its own forecasts, a model can run away. No step may go far beyond those that were seen.
        limits = np.array([Y.min(axis=0) - np.ptp(Y, axis=0), Y.max(axis=0) + np.ptp(Y, axis=0)])
        return {
            "design": design.state(), "kept": kept, "x_units": x_units, "y_units": y_units, "limits": limits,
            "inputs": list(names), "outputs": list(outputs), "member": fit_member(model, data, ctx),
        }  # fmt: skip

    def _forecasts(self, state: State, panel: Panel, origins: Array, ctx: Context | None) -> Array:
        design, own = Design.from_state(state["design"]), panel if state["together"] else pooled(panel)
        values = design.forecasts(own, origins, partial(self._predict, state), ctx)
        return values if own is panel else unpooled(values, len(panel.targets))

    def _predict(self, state: State, X: Array) -> Array:
        (x_origin, x_unit), (y_origin, y_unit) = state["x_units"], state["y_units"]
        scaled = predict_member(self, state["member"], np.clip((X[:, state["kept"]] - x_origin) / x_unit, -1e6, 1e6))
        return np.clip(scaled.reshape(len(X), -1) * y_unit + y_origin, *state["limits"])


def _units(values: Array, scaling: StepChoice | None, ctx: Context) -> Array:
    """(2, columns): the origin and unit of a straight-line scaling step, so that forecasts need no DataFrames."""
    from pandas import DataFrame

    ends = np.repeat([[0.0], [1.0]], values.shape[1], axis=1)
    if scaling is None:
        return ends
    step, names = ctx.create(scaling), [str(k) for k in range(values.shape[1])]
    state = step.fit(DataFrame(values, columns=names), DataFrame(), ctx)
    zero, one = step.invert(state, DataFrame(ends, columns=names)).to_numpy()
    return np.array([zero, one - zero])


def _listed(lags: list[int]) -> str:
    return ", ".join(map(str, sorted(set(lags)))) or "–"


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Narx]
