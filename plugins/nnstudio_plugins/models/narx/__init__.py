"""NAR and NARX: any regression model as a forecaster, from lags of the series and of their inputs."""

from dataclasses import replace

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Array,
    Context,
    Diagram,
    ModelChoice,
    Panel,
    Shape,
    State,
    StepChoice,
    Stopped,
    Text,
    View,
    hookimpl,
    option,
)
from nnstudio.sdk.forecaster import Lagging
from nnstudio.sdk.forms import pooled, unpooled
from nnstudio.sdk.members import member_model, member_unsuitable
from nnstudio_plugins.models.narx.blend import blended, unaided_share
from nnstudio_plugins.models.narx.choosing import settled
from nnstudio_plugins.models.narx.design import Design
from nnstudio_plugins.models.narx.lags import designs
from nnstudio_plugins.models.narx.member import fit_design, forecasts, scaled_errors
from nnstudio_plugins.models.narx.unaided import unaided
from nnstudio_plugins.models.narx.views import described

MOST_ROWS = 8000  # for each member
MOST_TOGETHER = 4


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
        members = 1 + (self.options.strategy == "auto" and shape.horizon > 1) + (shape.rows >= 500)
        own = ctx.create(self.options.model).seconds(self._planned(shape), ctx)
        return None if own is None else own * members + 0.1 + 3e-5 * min(shape.rows, 30_000)

    def fit(self, panel: Panel, ctx: Context) -> State:
        together = self.options.together
        if together is None:
            ragged = np.isnan(panel.Y[..., : len(panel.targets)]).any(axis=2).mean() > 0.2
            together = len(panel.targets) <= MOST_TOGETHER and not ragged
        panel = panel if together else pooled(panel)
        return {"together": bool(together), "members": self._members(panel, ctx)}

    def forecast(self, state: State, panel: Panel) -> Array:
        return self._forecasts(state, panel, np.array([panel.periods]), None)[:, 0]

    def backtest(self, state: State, panel: Panel, origins: Array, ctx: Context) -> Array:
        return self._forecasts(state, replace(panel, plans=None), origins, ctx)[..., : len(panel.targets)]

    def memory(self, state: State) -> int:
        return max(Design.from_state(member["design"]).memory for member in state["members"])

    def diagram(self, shape: Shape, state: State | None) -> Diagram | None:
        if state is None:
            return self.create(self.options.model).diagram(self._planned(shape), None)
        member = state["members"][0]
        shape = Shape("regression", shape.rows, tuple(member["inputs"]), tuple(member["outputs"]))
        return member_model(self, member["model"]).diagram(shape, member["model"]["state"])

    def keeps_rows(self, state: State) -> bool:
        return any(member_model(self, each["model"]).keeps_rows(each["model"]["state"]) for each in state["members"])

    def views(self, state: State, panel: Panel) -> list[View]:
        return described(state["members"], panel if state["together"] else pooled(panel))

    def _planned(self, shape: Shape) -> Shape:
        outputs = shape.outputs if len(shape.outputs) <= MOST_TOGETHER else shape.outputs[:1]
        lags = [f"{name} (t-{lag})" for name in outputs for lag in self.options.lags or (1, 2, 3)]
        steps = shape.horizon if self.options.strategy == "direct" else 1
        rows = min(shape.rows * steps * len(shape.outputs) // len(outputs), MOST_ROWS)
        return Shape("regression", rows, (*lags, *shape.inputs), outputs)

    def _members(self, panel: Panel, ctx: Context) -> list[State]:
        ways = settled(self, panel, self.options, ctx.between(0, 0.1).silent())
        planned, members = list(zip(ways, designs(panel, ways, ctx), strict=True)), list[State]()
        way, like = min(planned, key=lambda each: each[0].form == "growth")  # a network bends a plain scale better
        twinned = ways[0].strategy == "recursive" and like.layout.response
        if twin := twinned and unaided(panel, like):
            planned.append((way.changed(strategy="recursive"), twin))
        scaling = self.options.input_scaling, self.options.target_scaling
        try:
            for index, (way, design) in enumerate(planned):
                part = ctx.between(0.1, 1).part(index, len(planned))
                members.append(fit_design(design, panel, self.options.model, way, scaling, MOST_ROWS, part))
                ctx.check()
        except Stopped:
            if not members:
                raise
            return members[:1]  # a half-trained member would only spoil the first
        if twin:
            step, ctx = replace(panel, horizon=1), replace(ctx, stoppable=False)
            origins = step.origins(panel.periods // 2, max(MOST_ROWS // len(panel.Y), 4))
            share = unaided_share(*(scaled_errors(self, members[k], step, origins, ctx) for k in (0, -1)))
            for member in members:  # its own errors pile up less, so a good twin also takes some of the direct share
                member["share"] = 1 - share if member["strategy"] == "recursive" else 1 - 0.75 * share
            members[-1]["share"] = share
        return members

    def _forecasts(self, state: State, panel: Panel, origins: Array, ctx: Context | None) -> Array:
        own = panel if state["together"] else pooled(panel)
        values = blended(state["members"], [forecasts(self, each, own, origins, ctx) for each in state["members"]])
        return values if own is panel else unpooled(values, len(panel.targets))


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Narx]
