"""Several targets that were not all measured in the same rows."""

from dataclasses import replace

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, Diagram, ModelChoice, Shape, State, Text, View, hookimpl, option
from nnstudio.sdk.dataset import Units
from nnstudio.sdk.formula import Formula
from nnstudio.sdk.members import fit_member, member_model, member_unsuitable, predict_member

FEWEST_ROWS = 4
MOST_SHOWN = 12


class EachTarget(sdk.Model):
    id = "each-target"
    title = Text("A model for each target")
    summary = Text("Each target is learned from the rows that have it.")
    tasks = ("regression",)
    takes_blanks = True
    offered = False

    class Options(sdk.Options):
        model: ModelChoice = option("ridge", Text("Model"), Text("The model that each target gets."))

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        return member_unsuitable(self.options.model, replace(shape, outputs=shape.outputs[:1]), ctx)

    def fit(self, data: Dataset, ctx: Context) -> State:
        members: list[State] = []
        for k, name in enumerate(data.outputs):
            own = _alone(data, k)
            ctx.check()
            if len(own.X) < FEWEST_ROWS:
                members.append({"constant": float(own.Y.mean()) if len(own.X) else 0.0})
            else:
                members.append(fit_member(self.options.model, own, ctx.part(k, len(data.outputs), name)))
        return {"members": members}

    def predict(self, state: State, X: Array) -> Array:
        return np.column_stack(
            [
                np.full(len(X), member["constant"]) if "constant" in member else predict_member(self, member, X)
                for member in state["members"]
            ]
        )

    def formula(self, state: State, X: Formula) -> Formula:
        return np.hstack(
            [
                np.ones_like(X[:, 0]) * member["constant"]
                if "constant" in member
                else member_model(self, member).formula(member["state"], X)
                for member in state["members"]
            ]
        )

    def diagram(self, shape: Shape, state: State | None) -> Diagram | None:
        first = state["members"][0].get("state") if state else None
        return self.create(self.options.model).diagram(replace(shape, outputs=shape.outputs[:1]), first)

    def views(self, state: State, data: Dataset) -> list[View]:
        views: list[View] = []
        for k, member in enumerate(state["members"][:MOST_SHOWN]):
            if "state" in member and (own := member_model(self, member).views(member["state"], _alone(data, k))):
                views += [sdk.Note(data.outputs[k], "lead"), *own]
        return views

    def keeps_rows(self, state: State) -> bool:
        return any(member_model(self, each).keeps_rows(each["state"]) for each in state["members"] if "state" in each)


def _alone(data: Dataset, k: int) -> Dataset:
    units = data.y_units and Units(data.y_units.origin[[k]], data.y_units.unit[[k]])
    one = replace(data, Y=data.Y[:, [k]], outputs=data.outputs[k : k + 1], y_units=units)
    return replace(
        one.take(np.flatnonzero(~np.isnan(data.Y[:, k]))), error_scale=float(units.unit[0] ** 2) if units else 1
    )


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [EachTarget]
