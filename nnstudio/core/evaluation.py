"""Training on one split."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnstudio.core.pipeline import Prepared, features, outputs, prepare
from nnstudio.core.plan import Plan
from nnstudio.core.recipe import Recipe, Tuning
from nnstudio.core.registry import blame, registry
from nnstudio.core.splits import Split
from nnstudio.core.tuning import tune
from nnstudio.sdk import Array, Context, Model, ModelChoice, State, Stopped, Text, UserError, View
from nnstudio.sdk.learning import Learning

TEST_BLOCK, SCORING_SECONDS = 500, 0.05
EACH_TARGET = "each-target"
FEWEST_TO_LEARN = 4
LINEAR = {"regression": "ridge", "classification": "logistic"}


@dataclass(frozen=True, eq=False)
class Fit:
    """One trained model with its preprocessing."""

    rows: Array
    prepared: Prepared
    choice: ModelChoice  # as tuned
    model: Any  # a Model or a Forecaster
    state: State
    learning: tuple[Learning, ...]
    search: tuple[View, ...]

    def predict(self, X: Array) -> Array:
        return outputs(self.prepared.preparation, self.model, self.state, X, self.prepared.data.outputs)


@dataclass(frozen=True, eq=False)
class Trial:
    """What the model and each baseline, by title, predicted for one split's test rows."""

    fit: Fit
    test: Array
    predicted: Array
    baselines: dict[str, Array]
    steps: Array | None = None  # periods ahead, in a backtest


def fit_model(choice: ModelChoice, tuning: Tuning, prepared: Prepared, rows: Array, ctx: Context) -> Fit:
    data, model = prepared.data, ctx.create(choice)
    if isinstance(model, Model) and not model.takes_blanks and np.isnan(data.Y).any():
        choice = ModelChoice(id=EACH_TARGET, options={"model": choice.model_dump()})
        model = ctx.create(choice)
    data.X.flags.writeable = data.Y.flags.writeable = False  # the baseline and the model share them
    finished: list[Learning] = []
    search: tuple[View, ...] = ()
    ctx.report(0)
    with blame(model):
        if reason := model.refusal(data.shape, ctx):
            raise UserError(reason)
        if tuning.search:
            choice, search = tune(choice, tuning, data, ctx.between(0, 0.9, Text("Searching")))
            model, ctx = ctx.create(choice), ctx.between(0.9, 1)
            if ctx.control.stop:  # the user wants the best settings so far, so their model must still be fitted
                ctx = replace(ctx, stoppable=False)
        state = model.fit(data, ctx.keeping(finished))
    return Fit(rows, prepared, choice, model, state, tuple(replace(each, diagram=None) for each in finished), search)


def fit_rows(plan: Plan, recipe: Recipe, rows: Array, ctx: Context) -> Fit:
    return fit_model(recipe.model, recipe.tuning, prepare(plan, rows, recipe, ctx.silent()), rows, ctx)


def run_trial(plan: Plan, recipe: Recipe, split: Split, ctx: Context, bare: bool = False) -> Trial:
    """A `bare` one has no baselines."""
    ctx.report(0)
    prepared = prepare(plan, split.train, recipe, ctx.silent())
    X = features(prepared.preparation, plan.inputs.iloc[split.test])
    # The baselines go first, so that nothing is left to train when the user presses Stop.
    baselines = {}
    choice = ModelChoice(id=LINEAR[plan.task])
    if not bare and recipe.model.id != choice.id and registry().has(choice):
        linear = fit_model(choice, Tuning(), prepared, split.train, ctx.silent())
        baselines[registry().title(choice)] = linear.predict(X)
    guess, learned = Text("Always the usual class") if plan.classes else Text("Always the average"), plan.Y[split.train]
    counts = np.count_nonzero(~np.isnan(learned), axis=0)
    baselines[guess] = np.tile(np.nansum(learned, axis=0) / np.maximum(counts, 1), (len(X), 1))
    fit = fit_model(recipe.model, recipe.tuning, prepared, split.train, ctx)
    rows, predicted = _predict_test(fit, X, ctx)
    predicted[:, counts < FEWEST_TO_LEARN] = np.nan  # a target whose readings begin later is not scored yet
    return Trial(fit, split.test[rows], predicted, {title: each[rows] for title, each in baselines.items()})


def _predict_test(fit: Fit, X: Array, ctx: Context) -> tuple[Array, Array]:
    """The rows that were predicted, and their predictions: all, or after Stop an even sample that is quick to do."""
    count, deadline = -(-len(X) // TEST_BLOCK), np.inf
    rows, predicted = [], []
    for first in range(count):
        rows.append(np.arange(first, len(X), count))
        predicted.append(fit.predict(X[rows[-1]]))
        try:
            ctx.check()
        except Stopped:
            deadline = min(deadline, time.perf_counter() + SCORING_SECONDS)
            if time.perf_counter() > deadline:
                break
    order = np.argsort(np.concatenate(rows))
    return np.concatenate(rows)[order], np.concatenate(predicted)[order]
