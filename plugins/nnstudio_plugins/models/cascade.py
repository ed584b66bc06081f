"""The two-threshold cascade: a quick model settles the clear rows, and a stronger one the rest."""

from typing import Self

import numpy as np
from pydantic import model_validator

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, ModelChoice, Shape, State, Text, View, hookimpl, members, option
from nnstudio.sdk.formula import Formula

FOLDS = 3
MOST_SECONDS = 600


class Cascade(sdk.Model):
    id = "cascade"
    title = Text("Two-threshold cascade")
    summary = Text("A quick model settles the clear rows and passes only the doubtful ones to a stronger model.")
    order = 61
    tasks = ("classification",)

    class Options(sdk.Options):
        first: ModelChoice = option("logistic", Text("First model"), Text("The quick model, which sees every row."))
        second: ModelChoice = option(
            "boosted-trees", Text("Second model"), Text("The stronger model, which decides the doubtful rows.")
        )
        upper: float | None = option(
            None,
            Text("Accept above"),
            Text("The first model settles a row when its chance of the second class (or any of many) is above this."),
            ge=0,
            le=1,
        )
        lower: float | None = option(
            None,
            Text("Reject below"),
            Text("With two classes, it also settles a row when its chance of the second class is below this."),
            ge=0,
            le=1,
        )
        allowance: float = option(
            0.02,
            Text("Allowed loss"),
            Text("Automatic thresholds may raise the second model's log loss by this share, to settle more rows."),
            ge=0,
            le=1,
            advanced=True,
        )

        @model_validator(mode="after")
        def _rising(self) -> Self:
            if self.lower is not None and self.upper is not None and self.lower > self.upper:
                raise ValueError(Text("The threshold to reject must not be above the threshold to accept."))
            return self

    def fit(self, data: Dataset, ctx: Context) -> State:
        if reason := self._members_unsuitable(data.shape, ctx):
            raise sdk.UserError(reason)
        folds, state, tried = data.folds(FOLDS, ctx.rng()), {}, []
        for index, (name, stage) in enumerate({"first": Text("First model"), "second": Text("Second model")}.items()):
            choice, part = getattr(self.options, name), ctx.part(index, 2, stage)
            tried.append(members.out_of_fold(choice, data, folds, part.between(0, 0.7)))
            state[name] = members.fit_member(choice, data, part.between(0.7, 1))
        first, second = tried
        lower, upper = self._thresholds(first, second, data.Y)
        stages = _stages(first, lower, upper)
        right = np.where(stages[:, None] < 2, first, second).argmax(axis=1) == data.Y.argmax(axis=1)
        counts = {"rows": np.bincount(stages, minlength=3), "right": np.bincount(stages[right], minlength=3)}
        return {**state, **counts, "lower": lower, "upper": upper}

    def _thresholds(self, first: Array, second: Array, Y: Array) -> tuple[float, float]:
        """From both models' predictions for rows left out."""
        quick, strong = (-np.log(np.maximum((chances * Y).sum(axis=1), 1e-6)) for chances in (first, second))
        lower, upper, allowed = self.options.lower, self.options.upper, self.options.allowance * strong.sum()
        if Y.shape[1] != 2:
            return 0.0, _loosest(first.max(axis=1), quick - strong, allowed) if upper is None else upper
        if upper is None:
            upper = max(_loosest(first[:, 1], quick - strong, allowed / 2), lower or 0)
        if lower is None:
            lower = min(1 - _loosest(first[:, 0], quick - strong, allowed / 2), upper)
        return lower, upper

    def predict(self, state: State, X: Array) -> Array:
        chances = np.array(members.predict_member(self, state["first"], X))
        doubtful = _stages(chances, state["lower"], state["upper"]) == 2
        if doubtful.any():
            chances[doubtful] = members.predict_member(self, state["second"], X[doubtful])
        return chances

    def formula(self, state: State, X: Formula) -> Formula:
        first, second = (
            members.member_model(self, state[stage]).formula(state[stage]["state"], X) for stage in ("first", "second")
        )
        return np.where(_stages(first, state["lower"], state["upper"]) == 2, second, first)

    def views(self, state: State, data: Dataset) -> list[View]:
        upper, lower = sdk.percent(state["upper"]), sdk.percent(state["lower"])
        rules = {0: Text("First model: a class is over {limit} likely", limit=upper)}
        if len(data.outputs) == 2:
            rules[0] = Text("First model: {name} is over {limit} likely", name=data.outputs[1], limit=upper)
            rules[1] = Text("First model: {name} is under {limit} likely", name=data.outputs[1], limit=lower)
        rules[2] = Text("Second model: the doubtful rows")
        rows, shares = state["rows"], state["rows"] / state["rows"].sum()
        right = np.where(rows, state["right"] / np.maximum(rows, 1), np.nan)
        lines = tuple((rule, int(rows[k]), sdk.percent(shares[k]), sdk.percent(right[k])) for k, rule in rules.items())
        header = (Text("Stage"), Text("Rows"), Text("Share"), Text("Right"))
        return [sdk.Grid(Text("Where rows left out were settled"), header, lines)]

    def keeps_rows(self, state: State) -> bool:
        return any(members.member_model(self, state[k]).keeps_rows(state[k]["state"]) for k in ("first", "second"))

    def _members_unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        reasons = (
            members.member_unsuitable(choice, shape, ctx) for choice in (self.options.first, self.options.second)
        )
        return next(filter(None, reasons), None)

    def unsuitable(self, shape: Shape, ctx: Context) -> str | None:
        reason = self._members_unsuitable(shape, ctx)
        if not reason and self.seconds(shape, ctx) > MOST_SECONDS:
            return Text("This cascade would take too long to train on this table. Use quicker models, or Auto.")
        return reason

    def seconds(self, shape: Shape, ctx: Context) -> float:
        models = (ctx.create(self.options.first), ctx.create(self.options.second))
        return FOLDS * sum(model.seconds(shape, ctx) or 0 for model in models)


def _stages(chances: Array, lower: float, upper: float) -> Array:
    """For each row: 0 if the first model accepts it, 1 if that rejects it, and 2 if it goes on to the second."""
    chance = chances[:, 1] if chances.shape[1] == 2 else chances.max(axis=1)
    return np.where(chance > upper, 0, np.where(chance < lower, 1, 2))


def _loosest(chance: Array, extra_loss: Array, allowed: float) -> float:
    """The lowest threshold, from one half up, for which the rows above it add no more loss than is allowed."""
    order = np.argsort(-chance, kind="stable")
    limits = np.unique(np.append(chance[chance > 0.5], [0.5, 1.0]))
    above = np.searchsorted(-chance[order], -limits)
    added = np.append(0, np.cumsum(extra_loss[order]))[above]
    return float(limits[(added <= allowed).argmax()])


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Cascade]
