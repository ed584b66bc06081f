"""Classes by clustering: groups are found without the classes, and then named after the rows that fell in them."""

from dataclasses import replace

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, HeatMap, ModelChoice, State, Text, View, option
from nnstudio.sdk.members import fit_member, member_model, predict_member
from nnstudio_plugins.domains.signals.cards import CARDS


class FuzzyClasses(sdk.Model):
    id = "fuzzy-classes"
    title = Text("Fuzzy clusters as classes")
    summary = Text("Finds fuzzy groups without looking at the classes, then names each after the rows that it holds.")
    order = 72
    tasks = ("classification",)
    domains = CARDS

    class Options(sdk.Options):
        per_class: int = option(
            2, Text("Clusters for each class"), Text("More clusters can follow classes of odd shapes."), ge=1, le=20
        )

    def fit(self, data: Dataset, ctx: Context) -> State:
        count = min(self.options.per_class * len(data.outputs), max(len(data.X) // 2, 2), 100)
        choice = ModelChoice(id="fuzzy-c-means", options={"clusters": count})
        clusters = fit_member(choice, replace(data, Y=data.Y[:, :0], task="clustering", outputs=()), ctx)
        memberships = predict_member(self, clusters, data.X)
        counts = np.eye(memberships.shape[1])[memberships.argmax(axis=1)].T @ data.Y
        return {"clusters": clusters, "counts": counts}

    def predict(self, state: State, X: Array) -> Array:
        counts = state["counts"] + 0.01
        return np.asarray(predict_member(self, state["clusters"], X) @ (counts / counts.sum(axis=1, keepdims=True)))

    def views(self, state: State, data: Dataset) -> list[View]:
        counts = state["counts"]
        names = tuple(str(number + 1) for number in range(len(counts)))
        shades = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        title = Text("The training rows in each cluster")
        return [HeatMap(title, Text("Cluster"), Text("Class"), names, data.outputs, counts.T, shades.T)]

    def keeps_rows(self, state: State) -> bool:
        return member_model(self, state["clusters"]).keeps_rows(state["clusters"]["state"])
