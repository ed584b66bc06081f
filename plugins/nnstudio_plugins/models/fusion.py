"""Several models in one, combined by how they predict rows that they did not learn from (stacking)."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, ModelChoice, Shape, State, Text, View, hookimpl, members, option
from nnstudio.sdk.formula import Formula

MOST_SECONDS = 600


def _member(default: str | None, title: str) -> Any:
    return option(
        default,
        title,
        Text("A model to combine. Models of different kinds gain most from each other."),
        labels={"": Text("None")},
    )


class Fusion(sdk.Model):
    id = "fusion"
    title = Text("Fusion of models (stacking)")
    summary = Text("Trains several different models and learns how far to trust each: slow, and often the most exact.")
    order = 60

    class Options(sdk.Options):
        first: ModelChoice = _member("bp", Text("First model"))
        second: ModelChoice = _member("boosted-trees", Text("Second model"))
        third: ModelChoice | None = _member("widrow-hoff", Text("Third model"))
        fourth: ModelChoice | None = _member(None, Text("Fourth model"))
        combiner: Literal["weights", "network"] = option(
            "weights",
            Text("Combine by"),
            Text("Weights are safe on any table. A network can also learn when to trust which, given many rows."),
            labels={"weights": Text("Weights that add up to 1"), "network": Text("A small network")},
        )
        hidden: int = option(
            3, Text("Hidden units"), Text("The size of the combining network, if used."), ge=1, le=64, advanced=True
        )
        folds: int = option(
            4, Text("Folds"), Text("Each model is tried this many times on rows left out."), ge=2, le=20, advanced=True
        )

    def _choices(self) -> list[ModelChoice]:
        options = self.options
        return [choice for choice in (options.first, options.second, options.third, options.fourth) if choice]

    def _network(self) -> ModelChoice:
        settings = {"hidden": [self.options.hidden], "trainer": "br", "direct": True, "epochs": 60}
        return ModelChoice(id="bp", options=settings)

    def fit(self, data: Dataset, ctx: Context) -> State:
        choices, folds = self._choices(), data.folds(self.options.folds, ctx.rng())
        fitted: list[State] = []
        tried: list[Array] = []
        for index, choice in enumerate(choices):
            part = ctx.part(index, len(choices), ctx.create(choice).title)
            if reason := members.member_unsuitable(choice, data.shape, ctx):
                raise sdk.UserError(reason)
            try:
                predicted = members.out_of_fold(choice, data, folds, part.between(0, 0.75))
                member = members.fit_member(choice, data, part.between(0.75, 1))
                ctx.check()  # a half-trained member would not be the one that was judged
            except sdk.Stopped:
                if not fitted:
                    raise
                return _weighted(fitted, np.array(tried), data)
            fitted.append(member)
            tried.append(predicted)
        state = _weighted(fitted, np.array(tried), data)
        if self.options.combiner == "network":
            with suppress(sdk.Stopped):
                state |= self._fit_network(np.array(tried), data, ctx.between(1, 1, Text("Combining")))
        return state

    def _fit_network(self, tried: Array, data: Dataset, ctx: Context) -> State:
        signals = _signals(tried, data.task == "classification")
        stacked = replace(data, X=np.hstack(list(signals)), inputs=_names(len(tried), data.shape), x_units=None)
        network = members.fit_member(self._network(), stacked, ctx)
        ctx.check()  # the weights are better than a half-trained network
        # A network has no shares of its own: each member gets the harm done by holding its predictions still.
        losses = []
        for still in (None, *range(len(tried))):
            shown = [np.broadcast_to(s.mean(axis=0), s.shape) if k == still else s for k, s in enumerate(signals)]
            losses.append(members.mean_loss(members.predict_member(self, network, np.hstack(shown)), data))
        harm = np.maximum(np.array(losses[1:]) - losses[0], 1e-30)
        return {"network": network, "shares": harm / harm.sum(), "error": losses[0]}

    def predict(self, state: State, X: Array) -> Array:
        predicted = np.array([members.predict_member(self, member, X) for member in state["members"]])
        if "network" in state:
            return members.predict_member(
                self, state["network"], np.hstack(list(_signals(predicted, state["classes"])))
            )
        return np.tensordot(state["shares"], predicted, 1)

    def formula(self, state: State, X: Formula) -> Formula:
        def of(member: State, inputs: Formula) -> Formula:
            return members.member_model(self, member).formula(member["state"], inputs)

        predicted = [of(member, X) for member in state["members"]]
        if "network" in state:
            return of(state["network"], np.hstack([_signals(each, state["classes"]) for each in predicted]))
        return sum(share * each for share, each in zip(state["shares"], predicted, strict=True))

    def views(self, state: State, data: Dataset) -> list[View]:
        rows = [
            (members.member_model(self, member).title, float(error), sdk.percent(share))
            for member, error, share in zip(state["members"], state["errors"], state["shares"], strict=True)
        ]
        header = (Text("Model"), Text("Log loss") if state["classes"] else Text("Mean squared error"), Text("Share"))
        together = (Text("All together"), state["error"], sdk.percent(1))
        caution = Text("The combination was fitted to these same predictions, so its own error is a little too low.")
        return [sdk.Grid(Text("Each model on rows left out"), header, (*rows, together)), sdk.Note(caution)]

    def keeps_rows(self, state: State) -> bool:
        return any(members.member_model(self, member).keeps_rows(member["state"]) for member in state["members"])

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        jobs = [(choice, shape) for choice in self._choices()]
        if self.options.combiner == "network":
            jobs.append((self._network(), replace(shape, inputs=_names(len(jobs), shape))))
        for choice, job in jobs:
            if reason := members.member_unsuitable(choice, job, ctx):
                return reason
        if self.seconds(shape, ctx) > MOST_SECONDS:
            return Text("Fusing these models would take too long on this table. Use quicker ones, or Auto.")
        return None

    def seconds(self, shape: Shape, ctx: Context) -> float:
        return self.options.folds * sum(ctx.create(choice).seconds(shape, ctx) or 0 for choice in self._choices())


def _weighted(fitted: list[State], tried: Array, data: Dataset) -> State:
    shares = members.blend_weights(tried, data)
    return {
        "members": fitted,
        "classes": data.task == "classification",
        "shares": shares,
        "errors": np.array([members.mean_loss(predicted, data) for predicted in tried]),
        "error": members.mean_loss(np.tensordot(shares, tried, 1), data),
    }


def _signals(predicted: Array, classes: bool) -> Array:
    """What the network sees of (members, rows, outputs) predictions: for classes, log odds of about unit size."""
    if not classes:
        return predicted
    logs = np.log(predicted + 1e-3)
    return (logs - logs.mean(axis=-1, keepdims=True)) / 2


def _names(count: int, shape: Shape) -> tuple[str, ...]:
    return tuple(f"{output} ({member + 1})" for member in range(count) for output in shape.outputs)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Fusion]
