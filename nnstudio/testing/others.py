"""The checks for preprocessors and searches."""

from itertools import takewhile
from typing import Any

import numpy as np
from pandas import Categorical, DataFrame

from nnstudio.core.examples import example_project
from nnstudio.core.pipeline import fit_steps
from nnstudio.core.plan import make_plan
from nnstudio.core.registry import new_context, registry
from nnstudio.sdk import Array, Context, Invertible, Lookback, Setup, View, names_of
from nnstudio.sdk.search import minimise
from nnstudio.testing.comparing import reopened, require, saved
from nnstudio.testing.problems import media_columns, mixed_columns


def transforms(plugin: Any) -> None:
    if issubclass(plugin, Lookback):
        return _looks_back(plugin)
    step, (columns, targets, ctx) = registry().make(plugin, {}), _step_problem(plugin)
    before = saved(columns)
    state = step.fit(columns, targets, ctx)
    result = step.transform(state, columns)
    require(list(step.transform_training(state, columns)) == list(result), "Give training rows the same columns.")
    require(all(isinstance(view, View) for view in step.views(state)), "views must return the SDK's views.")
    require(saved(columns) == before, "It changed the columns that it was given. Work on a copy.")
    require(len(result) == len(columns) and result.columns.is_unique, "Keep every row, and name each column once.")
    require(
        saved(plugin().fit(columns, targets, ctx)) == saved(state),
        "Two fits differ. Take randomness from ctx.rng().",
    )
    same = saved(plugin().transform(reopened(state), columns)) == saved(result)
    require(same, "It gives other values after saving. Keep all that fit learns in the state, none on self.")
    some = step.transform(state, columns[:7])
    require(_close(some, result[:7]), "A row's result depends on the other rows beside it. Learn in fit only.")
    if isinstance(step, Invertible):
        numbers = columns[names_of(columns, "number")].dropna().reset_index(drop=True)
        state = step.fit(numbers, numbers, ctx)
        require(
            _close(step.invert(state, step.transform(state, numbers)), numbers),
            "invert does not undo transform. Mend it, or subclass Preprocessor.",
        )


def _looks_back(plugin: Any) -> None:
    columns, _, ctx = _step_problem(plugin)
    step, before = registry().make(plugin, {}), columns.copy()
    result = step.derive(columns, ctx.setup)
    require(columns.equals(before), "It changed the columns that it was given. Work on a copy.")
    require(len(result) == len(columns) and result.columns.is_unique, "Keep every row, and name each column once.")
    for count in (1, 7, len(columns) // 2):
        same = _close(step.derive(columns[:count], ctx.setup), result[:count])
        require(same, "A row's result depends on later rows. Look back only.")


def _step_problem(plugin: Any) -> tuple[DataFrame, DataFrame, Context]:
    """Columns and targets: for a step that serves a domain, what reaches it in that domain's example."""
    if plugin.needs and not plugin.domains:
        cells = media_columns(plugin.needs)
        return cells, DataFrame({"y": Categorical(["a", "b"] * (len(cells) // 2))}), new_context(setup=Setup(("y",)))
    if not plugin.domains:
        columns = mixed_columns().sort_values(time := names_of(mixed_columns(), "date")[0], ignore_index=True)
        return columns, DataFrame({"y": columns["weight"] ** 2}), new_context(setup=Setup(("y",), time))
    project = example_project(plugin.domains[0])[0]
    assert project.table
    earlier = list(takewhile(lambda step: step.id != plugin.id, project.recipe.steps))
    earlier = earlier if len(earlier) < len(project.recipe.steps) else []
    plan = make_plan(project.table, project.recipe.changed(steps=earlier))
    ctx = new_context(setup=plan.setup)
    return fit_steps(earlier, plan.inputs, plan.answers, ctx)[1], plan.answers, ctx


def _close(left: DataFrame, right: DataFrame) -> bool:
    numbers = names_of(right, "number")
    return list(left) == list(right) and np.allclose(left[numbers], right[numbers], atol=1e-5, equal_nan=True)


def searches(plugin: Any) -> None:
    def bowl(points: Array) -> Array:
        require(points.ndim == 2 and points.shape[1] == 2, "Yield arrays of (candidates, dimensions).")
        return np.where(points[:, 0] > 0.95, np.inf, ((points - [0.3, 0.8]) ** 2).sum(axis=1))

    first, second = (minimise(plugin(), bowl, 2, 1000, new_context()) for _ in range(2))
    require(np.array_equal(first.losses, second.losses), "Two searches with one seed differ. Take randomness from rng.")
    require(
        first.losses.min() < 0.003,
        "It did not find the bottom of a bowl in 1,000 trials. Propose points near the best so far.",
    )
    require(
        len(minimise(plugin(), bowl, 2, 10, new_context()).losses) > 3,
        "It gives up when allowed only ten trials. Yield a first batch whatever the budget.",
    )
