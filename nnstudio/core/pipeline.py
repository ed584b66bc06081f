"""The way from raw columns to a model's numbers, and from its outputs back to the user's units."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pandas import DataFrame

from nnstudio.core.plan import Plan, rows_of
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import blame, registry
from nnstudio.core.run import FittedStep, Preparation
from nnstudio.core.splits import group_numbers
from nnstudio.sdk import (
    Array,
    Context,
    Dataset,
    Invertible,
    Lookback,
    Model,
    Shape,
    State,
    StepChoice,
    Text,
    UserError,
    kind_of,
    media_names,
)
from nnstudio.sdk.dataset import Units
from nnstudio.sdk.phrases import made_name
from nnstudio.sdk.picking import series_numbers

FARTHEST = 1e30  # scaled inputs are held within this, so that sums of them cannot overflow


@dataclass(frozen=True, eq=False)
class Prepared:
    preparation: Preparation
    data: Any  # a Dataset or, for a forecast, a Panel


def prepare(plan: Plan, rows: Array, recipe: Recipe, ctx: Context) -> Prepared:
    """Fit every step on these rows alone."""
    inputs, answers, ctx = for_steps(plan, rows, ctx)
    fitted, columns = fit_inputs(recipe.steps, inputs, answers, ctx)
    if columns.empty:
        raise UserError(Text("The preprocessing steps left no input. Remove a step, or add input columns."))
    if plan.windows:
        groups: Array | None = plan.windows.take(rows).groups()
    else:
        groups = None if (numbers := group_numbers(plan, recipe)) is None else numbers[rows]
    names, ordered = labels_of(columns, inputs, recipe.steps), plan.times is not None and not plan.windows
    data = Dataset(matrix(columns), plan.Y[rows], plan.task, names, plan.outputs, ordered)
    media = {name: inputs[name].to_numpy() for name in media_names(inputs)}
    data = replace(data, groups=groups, x_units=_units(inputs, names, data.X), media=media)
    if plan.task != "regression":
        return Prepared(Preparation(fitted, ()), data)
    fitted_targets, scaled = fit_steps(recipe.target_steps, answers, answers, ctx, targets=True)
    Y = np.where(np.isnan(data.Y), np.nan, scaled.to_numpy(float))
    error_scale = float(data.Y.var() / Y.var()) if len(plan.targets) == 1 and Y.var() > 0 else 1.0
    data = replace(data, Y=Y, error_scale=error_scale, y_units=_units(answers, plan.targets, Y))
    return Prepared(Preparation(fitted, without_previews(fitted_targets)), data)


def for_steps(plan: Plan, rows: Array, ctx: Context) -> tuple[DataFrame, DataFrame, Context]:
    """The inputs and targets of these rows, and a context that knows their series."""
    if plan.lattice and plan.cells is not None:
        ctx = replace(ctx, series=plan.cells[rows] // plan.lattice.periods)
    elif plan.setup.series:
        ctx = replace(ctx, series=series_numbers(plan.given, plan.setup)[rows])
    return rows_of(plan.inputs, rows), rows_of(plan.answers, rows), ctx


def some_rows(plan: Plan, ctx: Context) -> tuple[DataFrame, DataFrame, Context]:
    """Like `for_steps`, of few enough rows for a quick look ahead."""
    rows = np.arange(0, len(plan.rows), max(1, len(plan.rows) // (200 if media_names(plan.inputs) else 10_000)))
    return for_steps(plan, rows, ctx)


def planned_shape(plan: Plan, steps: Sequence[StepChoice], ctx: Context) -> Shape:
    """The shape that a model will meet."""
    columns = fit_inputs(steps, *some_rows(plan, ctx))[1]
    if plan.lattice and plan.timeline:
        inputs = (*plan.timeline.companions, *labels_of(without_clock(columns, plan.time), plan.inputs, steps))
        return Shape(plan.task, len(plan.rows), inputs, plan.outputs, plan.lattice.periods, plan.lattice.horizon)
    matrix(columns)
    return Shape(plan.task, len(plan.rows), labels_of(columns, plan.inputs, steps), plan.outputs)


def labels_of(columns: DataFrame, given: DataFrame, steps: Iterable[StepChoice]) -> tuple[str, ...]:
    """Their names, of which those that the steps made can be translated."""
    classes = [registry().find(step.kind, step.id) for step in steps]
    phrases = [phrase for cls in classes for phrase in cls.phrases]
    # What a Lookback makes is among the given columns already.
    early = [phrase for cls in classes if issubclass(cls, Lookback) for phrase in cls.phrases]
    return tuple(made_name(name, early if name in given else phrases) for name in map(str, columns.columns))


def without_clock(columns: DataFrame, time: str | None) -> DataFrame:
    """A trend is for a forecaster to carry on. Elapsed time would only let a network learn when each row was."""
    return columns.drop(columns=[time, f"{time} (days)"], errors="ignore")


def features(preparation: Preparation, inputs: DataFrame) -> Array:
    return matrix(without_media(transformed(preparation.steps, inputs)))


def transformed(steps: Sequence[FittedStep], columns: DataFrame) -> DataFrame:
    columns = columns.reset_index(drop=True)
    for fitted in steps:
        step = registry().create(fitted.choice)
        with blame(step), np.errstate(over="ignore"):
            columns = step.transform(fitted.state, columns)
    return columns


def inverted(preparation: Preparation, Y: Array, names: Sequence[str]) -> Array:
    """(rows, names) from a model's outputs to the user's units."""
    for fitted in reversed(preparation.target_steps):
        step = registry().create(fitted.choice)
        with blame(step), np.errstate(all="ignore"):
            Y = step.invert(fitted.state, DataFrame(Y, columns=list(names))).to_numpy(float)
    return Y


def outputs(preparation: Preparation, model: Model, state: State, X: Array, names: Sequence[str]) -> Array:
    """(rows, names): values in the user's units, or probabilities. Never NaN."""
    with blame(model), np.errstate(all="ignore"):
        Y = np.asarray(model.predict(state, X), float)
        Y = Y.reshape(len(X), len(names)) if names else Y  # the number of clusters is not known beforehand
    if not np.isfinite(Y := inverted(preparation, Y, names)).all():
        message = Text(
            "{model} gave predictions that are not numbers, so none are shown. "
            "Look for extreme values in the inputs, or try other settings.",
            model=model.title,
        )
        raise UserError(message)
    return Y


def fit_steps(
    choices: Sequence[StepChoice],
    columns: DataFrame,
    answers: DataFrame,
    ctx: Context,
    targets: bool = False,
    made: Callable[[Iterable[str]], object] = lambda names: None,
) -> tuple[tuple[FittedStep, ...], DataFrame]:
    """`made` is told the columns' names after each step."""
    fitted = []
    for index, choice in enumerate(choices):
        ctx.check()
        step = ctx.create(choice)
        if targets and not isinstance(step, Invertible):
            raise UserError(Text("“{step}” cannot be undone, so it cannot serve targets.", step=step.title))
        with blame(step):
            state = step.fit(columns, answers, ctx.part(index, len(choices)))
            columns = step.transform_training(state, columns)
        fitted.append(FittedStep(choice, state))
        made(columns)
    return tuple(fitted), columns


def fit_inputs(
    choices: Sequence[StepChoice], inputs: DataFrame, answers: DataFrame, ctx: Context
) -> tuple[tuple[FittedStep, ...], DataFrame]:
    """All the steps, and the columns that they leave for a model."""
    names = set[str]()
    fitted, columns = fit_steps(choices, inputs, answers, ctx, made=names.update)
    for name in media_names(columns):
        if any(made.startswith(f"{name} (") for made in names.difference(inputs)):
            continue
        if kind_of(columns[name]) == "recording":
            message = Text("“{name}” holds recordings. Add a step that measures them, or ignore the column.", name=name)
        else:
            message = Text("“{name}” holds pictures. Add a step that measures them, or ignore the column.", name=name)
        raise UserError(message)
    return without_previews(fitted), without_media(columns)


def without_media(columns: DataFrame) -> DataFrame:
    """Recordings and pictures stay until the last step, so that several can measure them."""
    return columns.drop(columns=names) if (names := media_names(columns)) else columns


def matrix(columns: DataFrame) -> Array:
    for name, dtype in columns.dtypes.items():
        if dtype.kind in "fiub":
            continue
        if kind_of(columns[name]) == "date":
            raise UserError(Text("“{name}” holds dates. Add the calendar step, or ignore the column.", name=name))
        raise UserError(Text("“{name}” holds text. Add the one-hot step, or ignore the column.", name=name))
    X = columns.to_numpy(float)
    if X.size and not -FARTHEST <= X.min() <= X.max() <= FARTHEST:
        if (blank := np.isnan(X).any(axis=0)).any():
            name = columns.columns[blank.argmax()]
            raise UserError(Text("“{name}” has blank cells. Add the step that fills blanks.", name=name))
        X = np.clip(X, -FARTHEST, FARTHEST)
    return X


def without_previews(steps: tuple[FittedStep, ...]) -> tuple[FittedStep, ...]:
    return tuple(replace(step, state={k: v for k, v in step.state.items() if k != "preview"}) for step in steps)


def _units(raw: DataFrame, names: Sequence[str], values: Array) -> Units:
    """Found by comparing the steps' output with their input, so that no step has to declare it."""
    step = len(values) // 2000 + 1
    raw, low, high = raw.iloc[::step], values.min(axis=0), values.max(axis=0)
    origin, unit = np.zeros(len(names)), np.ones(len(names))
    yes_no = ((values[::step] == low) | (values[::step] == high)).all(axis=0) & (high > low)
    for index, name in enumerate(names):
        ours = values[::step, index]
        if name in raw and kind_of(column := raw[name]) == "number":
            known = ~np.isnan(theirs := column.to_numpy())
            ours, theirs = ours[known], theirs[known]
            if len(ours) and np.ptp(ours):
                slope = np.ptp(theirs) / np.ptp(ours)
                if np.ptp(theirs - slope * ours) <= 1e-6 * np.ptp(theirs):
                    origin[index], unit[index] = theirs[0] - slope * ours[0], slope
        elif yes_no[index]:
            unit[index] = 1 / (high[index] - low[index])
            origin[index] = -low[index] * unit[index]
    return Units(origin, unit)
