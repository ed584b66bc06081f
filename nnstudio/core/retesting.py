"""Going over a run's test again: with an input shuffled, or with fewer rows to learn from."""

from dataclasses import replace

import numpy as np
from pandas import DataFrame

from nnstudio.core.editing.formula_columns import with_formulas
from nnstudio.core.evaluation import Fit, run_trial
from nnstudio.core.forecasting.backtest import backtest_of, fit_series
from nnstudio.core.layout import as_floats
from nnstudio.core.lookback import lookbacks, with_lookbacks
from nnstudio.core.pipeline import Prepared, features, outputs
from nnstudio.core.plan import Plan, plan_of, rows_of
from nnstudio.core.recipe import Tuning
from nnstudio.core.run import Check, RunRecord
from nnstudio.core.splits import Split, make_splits
from nnstudio.sdk import Array, Context, Text, UserError
from nnstudio.sdk.dataset import spread_order

FEWEST_TO_LEARN = 8
MOST_ORIGINS = 100


def retest(run: RunRecord, plan: Plan, shuffled: str | None, most: int, ctx: Context) -> tuple[Array, Array]:
    """The actual and predicted values of about `most` unseen rows, each by the model that was tested on it."""
    if not run.checks:
        raise UserError(Text("This run has no tested models to go back to."))
    pairs, rng = list(zip(run.checks, make_splits(plan, run.recipe), strict=False)), ctx.rng()
    every = -(-sum(len(split.test) for _, split in pairs) // most)
    tests = [split.test if plan.lattice else split.test[::every] for _, split in pairs]
    # Values move between the splits too, as a split may test only one row, or one group that shares its value.
    dealt = np.split(rng.permutation(np.concatenate(tests)), np.cumsum([len(test) for test in tests])[:-1])
    results = []
    for (check, split), test, donors in zip(pairs, tests, dealt, strict=True):
        ctx.check()
        if plan.lattice:
            results.append(_forecasts(run, plan, check, split, shuffled, donors, ctx))
        else:
            X = features(check.preparation, _inputs(run, plan, test, shuffled, donors, rng))
            predicted = outputs(check.preparation, ctx.create(check.model), check.state, X, plan.outputs)
            results.append((plan.Y[test], predicted))
    return _joined(results)


def relearn(run: RunRecord, plan: Plan, share: float, ctx: Context) -> tuple[int, Array, Array]:
    """How many rows were learned from, on average, and the actual and predicted values of the usual test rows.

    In time order the latest rows are the ones kept, so that the question is whether a longer history would help.
    """
    recipe, splits = (
        run.recipe.changed(tuning=Tuning(), model=run.tuned),
        make_splits(plan, run.recipe)[: len(run.checks)],
    )
    if share == 1:
        return round(np.mean([len(split.train) for split in splits])), *retest(run, plan, None, len(plan.rows), ctx)
    results, counts = [], []
    for index, split in enumerate(splits):
        part, count = ctx.part(index, len(splits)), round(share * len(split.train))
        if count < FEWEST_TO_LEARN:
            raise UserError(Text("That leaves too few rows to learn from."))
        if plan.lattice:
            shorter = _from_row(plan, len(split.train) - count)
            moved = len(plan.rows) - len(shorter.rows)
            split = Split(split.train[moved:] - moved, split.test - moved)
            trial = backtest_of(
                fit_series(shorter, recipe, split.train, part), shorter, split, part, MOST_ORIGINS, True
            )
            results.append((shorter.Y[trial.test], trial.predicted))
        else:
            labels = plan.Y[split.train].argmax(axis=1) if plan.classes else None
            order = spread_order(len(split.train), labels, part.rng())
            train = np.sort(split.train[order[:count]]) if plan.times is None or plan.windows else split.train[-count:]
            trial = run_trial(plan, recipe, Split(train, split.test), part, bare=True)
            results.append((plan.Y[trial.test], trial.predicted))
        counts.append(count)
    return round(np.mean(counts)), *_joined(results)


def _inputs(
    run: RunRecord, plan: Plan, test: Array, shuffled: str | None, donors: Array, rng: np.random.Generator
) -> DataFrame:
    if shuffled is None:
        return rows_of(plan.inputs, test)
    steps, frame, time = lookbacks(run.recipe.steps), plan.layout.tidied.frame, str(plan.time)
    formulas = {seen.name: seen.formula for seen in run.inputs if seen.formula and seen.name != shuffled}
    if not steps and not formulas:
        return rows_of(plan.inputs, test).assign(**{shuffled: plan.inputs[shuffled].array.take(donors)})
    if steps:  # the rows with no target feed the averages, so those of the tested period are shuffled too
        moved = np.flatnonzero(frame[time] >= frame[time][plan.rows[test[0]]])
        frame = _shuffled(frame, shuffled, moved, rng.permutation(moved))
    else:
        frame = frame.loc[plan.rows[test]].assign(**{shuffled: frame[shuffled].loc[plan.rows[donors]].array})
    frame = with_formulas(as_floats(frame), formulas)
    names = list(plan.given.columns)
    inputs = with_lookbacks(frame, names, steps, plan.setup) if steps else frame[names]
    return inputs.loc[plan.rows[test]]


def _forecasts(
    run: RunRecord, plan: Plan, check: Check, split: Split, shuffled: str | None, donors: Array, ctx: Context
) -> tuple[Array, Array]:
    lattice = plan.lattice
    assert lattice and plan.timeline and plan.cells is not None
    if shuffled:
        frame = _shuffled(lattice.frame, shuffled, plan.cells[split.test], plan.cells[donors])
        lattice = replace(lattice, frame=frame).with_inputs(plan.timeline, lookbacks(run.recipe.steps))
    fit = Fit(split.train, Prepared(check.preparation, None), check.model, ctx.create(check.model), check.state, (), ())
    trial = backtest_of(fit, replace(plan, lattice=lattice), split, ctx.silent(), MOST_ORIGINS, bare=True)
    return plan.Y[trial.test], trial.predicted


def _from_row(plan: Plan, first: int) -> Plan:
    """The plan of a table that began at that row's time."""
    assert plan.times is not None
    tidied = plan.layout.tidied
    later = replace(tidied, frame=tidied.frame[tidied.frame[str(plan.time)] >= plan.times[first]])
    return plan_of(replace(plan.layout, tidied=later, setup=plan.setup), plan.layout.recipe)


def _shuffled(frame: DataFrame, name: str, rows: Array, donors: Array) -> DataFrame:
    source = np.arange(len(frame))
    source[rows] = donors
    return frame.assign(**{name: frame[name].array.take(source)})


def _joined(results: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    return np.concatenate([actual for actual, _ in results]), np.concatenate([predicted for _, predicted in results])
