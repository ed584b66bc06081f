"""A model that looks for each fault by itself, and so can report a combination that it never saw."""

from dataclasses import replace

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, Diagram, ModelChoice, Shape, State, Text, View, option
from nnstudio.sdk.members import fit_member, member_model, member_unsuitable, predict_member
from nnstudio_plugins.domains.signals.cards import CARDS
from nnstudio_plugins.domains.signals.combinations import Faults, faults_in

SUREST = 1e-9
# The discriminant is steadiest with many measures and few recordings; the networks follow classes of odd shapes.
NETWORKS = {"id": "auto", "options": {"effort": "quick"}}
BLEND = {"id": "fusion", "options": {"first": "lda", "second": NETWORKS, "third": None, "folds": 3}}


class EachFault(sdk.Model):
    id = "each-fault"
    title = Text("Auto for recordings")
    summary = Text("Blends networks with a discriminant. If faults come together, as in “R1+C2”, each gets a model.")
    order = 1
    tasks = ("classification",)
    domains = CARDS

    class Options(sdk.Options):
        model: ModelChoice = option(
            BLEND, Text("Model for the classes"), Text("The model for classes that exclude each other.")
        )
        per_fault: ModelChoice = option(
            "logistic",
            Text("Model for each fault"),
            Text("Where faults come together. A simple one does best on combinations that it has not seen."),
        )

    def _choice(self, shape: Shape, ctx: Context) -> tuple[ModelChoice, Faults | None]:
        faults = faults_in(shape.outputs, ctx.setup.domain.get("several", "auto"))
        return self.options.per_fault if faults else self.options.model, faults

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        return member_unsuitable(self._choice(shape, ctx)[0], shape, ctx)

    def seconds(self, shape: Shape, ctx: Context) -> float | None:
        choice, faults = self._choice(shape, ctx)
        one = ctx.create(choice).seconds(shape, ctx)
        return one * len(faults.names) if faults and one else one

    def fit(self, data: Dataset, ctx: Context) -> State:
        choice, faults = self._choice(data.shape, ctx)
        if faults is None:
            return {"members": [fit_member(choice, data, ctx)], "present": None}
        members: list[State] = []
        for k, name in enumerate(faults.names):
            own = _with_or_without(data, faults.present[:, k], name)
            if own.Y.any(axis=0).all():
                members.append(fit_member(choice, own, ctx.part(k, len(faults.names), name)))
            else:
                members.append({"constant": float(own.Y[0, 1])})
        return {"members": members, "present": faults.present}

    def predict(self, state: State, X: Array) -> Array:
        if state["present"] is None:
            return predict_member(self, state["members"][0], X)
        likelihoods = np.exp(log_likelihoods(self.chances(state, X), state["present"]))
        return np.asarray(likelihoods / likelihoods.sum(axis=1, keepdims=True))

    def chances(self, state: State, X: Array) -> Array:
        """(rows, faults): the probability of each."""
        return np.column_stack(
            [
                np.full(len(X), member["constant"]) if "constant" in member else predict_member(self, member, X)[:, 1]
                for member in state["members"]
            ]
        )

    def diagram(self, shape: Shape, state: State | None) -> Diagram | None:
        if faults_in(shape.outputs, "auto") if state is None else state["present"] is not None:
            return None
        return self.create(self.options.model).diagram(shape, state and state["members"][0]["state"])

    def views(self, state: State, data: Dataset) -> list[View]:
        first = state["members"][0]
        return member_model(self, first).views(first["state"], data) if state["present"] is None else []

    def keeps_rows(self, state: State) -> bool:
        return any(member_model(self, each).keeps_rows(each["state"]) for each in state["members"] if "state" in each)


def log_likelihoods(chances: Array, present: Array) -> Array:
    """(rows, sets) for the sets of faults (sets, faults), less that of the likeliest of them."""
    chances = np.clip(chances, SUREST, 1 - SUREST)
    logs = np.log(chances / (1 - chances)) @ present.T
    return np.asarray(logs - logs.max(axis=1, keepdims=True))


def _with_or_without(data: Dataset, classes: Array, name: str) -> Dataset:
    has = data.Y @ classes
    return replace(data, Y=np.column_stack([1 - has, has]), outputs=(Text("No {fault}", fault=name), name))
