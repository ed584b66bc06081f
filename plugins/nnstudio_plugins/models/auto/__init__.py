"""A committee of networks and a line, each family weighted by its errors on rows that it left out."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, Diagram, Grid, Shape, State, Stopped, Text, View, hookimpl, option
from nnstudio.sdk.formula import Formula
from nnstudio.sdk.learning import Learning
from nnstudio.sdk.members import blend_weights, fit_member, mean_loss, member_model, predict_member
from nnstudio.sdk.neural import Network
from nnstudio_plugins.models.auto.design import MEMBERS, MOST_LM_ROWS, TITLES, Effort, Family, design, narrowed, precise
from nnstudio_plugins.models.auto.family import fit_family, layout
from nnstudio_plugins.models.auto.features import linear_drift
from nnstudio_plugins.models.auto.formula import blend_formula
from nnstudio_plugins.models.auto.predicting import predict_blend, predict_family
from nnstudio_plugins.models.auto.screening import telling_inputs

FOLD_ROWS = 4000  # enough to judge by; the rest of a large table is for learning
LEAST_SHARE = 0.02
CLUSTERING = sdk.ModelChoice(id="kmeans")


class Auto(sdk.Model):
    id = "auto"
    title = Text("Auto")
    summary = Text("Trains several kinds of network and blends those that do well. The best choice for most jobs.")
    order = 0
    tasks: ClassVar[tuple[sdk.Task, ...]] = ("regression", "classification", "clustering")
    members: ClassVar[dict[Effort, int]] = MEMBERS

    class Options(sdk.Options):
        effort: Effort = option(
            "standard",
            Text("Effort"),
            Text("More effort trains more and larger networks for longer, for a somewhat lower error."),
            labels={"quick": Text("Quick"), "standard": Text("Standard"), "thorough": Text("Thorough")},
        )

    def plan(self, shape: Shape) -> list[Family]:
        return design(shape, self.options.effort)

    def plan_for(self, data: Dataset, ctx: Context) -> list[Family]:
        """With the rows at hand."""
        return design(data.shape, self.options.effort, telling_inputs(data, ctx).tolist())

    def fit(self, data: Dataset, ctx: Context) -> State:
        if data.task == "clustering":
            return {"clusters": fit_member(CLUSTERING, data, ctx)}
        count, drift = self.members[self.options.effort], linear_drift(data)
        data = replace(
            data, Y=data.Y - data.X @ drift
        )  # the networks are not shown the time, so cannot learn this part
        folds = data.folds(max(count, 5, len(data.X) // FOLD_ROWS), ctx.rng())
        folds = [fold[-2 * FOLD_ROWS :] if data.groups is None else fold for fold in folds[-count:]]
        families, curves = self._train(self.plan_for(data, ctx), data, folds, ctx)
        judged = data.take(np.concatenate(folds))
        guesses = np.array([_left_out(family, data, folds) for family in families])
        shares = blend_weights(guesses, judged)
        shares = np.where(shares < LEAST_SHARE, 0, shares) / shares[shares >= LEAST_SHARE].sum()
        ranked = np.argsort(-shares, kind="stable")
        for index in ranked[shares[ranked] > 0]:
            ctx.report(1, _concluded(curves[index]))
        return {
            "families": [families[index] | {"share": shares[index]} for index in ranked if shares[index]],
            "sharpness": _sharpness(np.tensordot(shares, guesses, 1), judged)
            if data.task == "classification"
            else None,
            "drift": drift,
            "tried": [[families[index]["id"], mean_loss(guesses[index], judged), shares[index]] for index in ranked],
        }

    def _train(
        self, plan: list[Family], data: Dataset, folds: list[Array], ctx: Context
    ) -> tuple[list[State], list[Learning]]:
        families: list[State] = []
        curves: list[Learning] = []
        waiting, done = list(plan), 0.0
        while waiting:
            seconds = [_seconds(each, data.shape, ctx) for each in waiting]
            family, begun, done = waiting.pop(0), done, done + (1 - done) * seconds[0] / sum(seconds)
            part = ctx.between(begun, done, TITLES[family.id]).keeping(curves)
            try:
                ctx.check()
                families.append(fit_family(family, data, folds, replace(part, seed=(*ctx.seed, len(families)))))
            except Stopped:
                if not families:
                    raise
                break
            if family.id == "smooth" and _follows_a_law(families, data, folds):
                waiting += filter(None, [precise(family, data.shape, self.options.effort)])
        return families, curves

    def predict(self, state: State, X: Array) -> Array:
        if "clusters" in state:
            return predict_member(self, state["clusters"], X)
        return _finished(state, X, predict_blend(state["families"], X))

    def formula(self, state: State, X: Formula) -> Formula:
        return _finished(state, X, blend_formula(state, X))

    def diagram(self, shape: Shape, state: State | None) -> Diagram | None:
        if shape.task == "clustering":
            return None
        if state is None:
            plan = self.plan(shape)
            caption = Text(
                "One of {count} networks, of {kinds} kinds",
                count=len(plan) * self.members[self.options.effort],
                kinds=len(plan),
            )
            return layout(plan[1], shape, 0).diagram(shape, caption=caption)
        family, count = state["families"][0], sum(len(each["weights"]) for each in state["families"])
        caption = Text("One of {count} networks", count=count)
        return Network.from_state(family["network"]).diagram(
            narrowed(shape, family["columns"]), family["weights"][0], caption
        )

    def views(self, state: State, data: Dataset) -> list[View]:
        if "clusters" in state:
            return member_model(self, state["clusters"]).views(state["clusters"]["state"], data)
        header = (Text("Family"), Text("Share"), data.error_name)
        rows = tuple((TITLES[id], sdk.percent(share, 0), loss) for id, loss, share in state["tried"])
        return [Grid(Text("The committee, judged on rows that each network left out"), header, rows)]

    def seconds(self, shape: Shape, ctx: Context) -> float | None:
        if shape.task == "clustering":
            return ctx.create(CLUSTERING).seconds(shape, ctx)
        return self.members[self.options.effort] * sum(_seconds(each, shape, ctx) for each in self.plan(shape))


def _left_out(family: State, data: Dataset, folds: list[Array]) -> Array:
    return np.concatenate([predict_family(family, data.X[rows], k) for k, rows in enumerate(folds)])


def _follows_a_law(families: list[State], data: Dataset, folds: list[Array]) -> bool:
    """The smooth family leaves little unexplained, and far less than the line. In time order that would say little."""
    if data.task != "regression" or data.ordered:
        return False
    actual, by_id = data.Y[np.concatenate(folds)], {family["id"]: family for family in families}
    line, smooth = (np.mean((_left_out(by_id[id], data, folds) - actual) ** 2) for id in ("line", "smooth"))
    return bool(smooth < min(0.05 * actual.var(axis=0).mean(), line / 3))


def _seconds(family: Family, shape: Shape, ctx: Context) -> float:
    """For one member."""
    shape = narrowed(shape, family.columns)
    network = layout(family, shape, min(family.ramps_in_all, family.most_ramps * len(shape.inputs)) // 2)
    rows = family.rows_per_epoch or min(shape.rows, MOST_LM_ROWS)
    return 0.7 * family.epochs * ctx.create(family.trainer).epoch_seconds(network, rows)


def _finished(state: State, X: Array, blend: Array) -> Array:
    return blend + X @ state["drift"] if state["sharpness"] is None else _sharpened(blend, state["sharpness"])


def _sharpened(probability: Array, power: float) -> Array:
    powers = np.maximum(probability, 1e-12) ** power
    return powers / powers.sum(axis=1, keepdims=True)


def _sharpness(probability: Array, judged: Dataset) -> float:
    """Temperature scaling: an average of networks tends to be too unsure. With few rows it stays near 1."""
    powers = np.geomspace(0.6, 1.8, 23)
    losses = [mean_loss(_sharpened(probability, power), judged) for power in powers]
    return float(powers[np.argmin(losses + 10 * np.log(powers) ** 2 / len(probability))])


def _concluded(curve: Learning) -> Learning:
    reason = Text(
        "It kept the weights of epoch {epoch}, where the validation error was lowest. "
        "For a somewhat lower error, choose more effort.",
        epoch=curve.best_epoch,
    )
    return replace(curve, stop_reason=reason)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Auto]
