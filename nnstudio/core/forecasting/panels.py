"""From a lattice, through the steps, to a forecaster; and from its forecasts back to the user's units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnstudio.core.forecasting.lattice import Lattice
from nnstudio.core.pipeline import (
    Prepared,
    fit_inputs,
    fit_steps,
    for_steps,
    inverted,
    labels_of,
    matrix,
    transformed,
    without_clock,
    without_previews,
)
from nnstudio.core.plan import Plan
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import registry
from nnstudio.core.run import Preparation, Timeline
from nnstudio.sdk import Array, Context, Forecaster, ModelChoice, Panel, StepChoice, Text, UserError
from nnstudio.sdk.forecaster import Lagging, neighbours

LAGGED, SCALE = "narx", "scale"


def forecaster_for(recipe: Recipe) -> ModelChoice:
    """A regression model goes inside the plugin that gives it lags."""
    if issubclass(registry().find("model", recipe.model.id), Forecaster):
        return recipe.model
    scaling = {
        name: next((step.model_dump() for step in steps if step.id == SCALE), None)
        for name, steps in (("input_scaling", recipe.steps), ("target_scaling", recipe.target_steps))
    }
    lagging = {name: getattr(recipe.forecast, name) for name in Lagging.model_fields}
    return ModelChoice(id=LAGGED, options={"model": recipe.model.model_dump(), **lagging, **scaling})


def prepare_series(plan: Plan, rows: Array, recipe: Recipe, ctx: Context) -> Prepared:
    """Fit the steps on the plan's first `rows`, and give the periods that those lie in as a panel."""
    lattice, timeline, cells = plan.lattice, plan.timeline, plan.cells
    assert lattice and timeline and cells is not None
    cells, (inputs, answers, ctx) = cells[rows], for_steps(plan, rows, ctx)
    steps, columns = fit_inputs(_unscaled(recipe.steps), inputs, answers, ctx)
    target_steps, mended = fit_steps(_unscaled(recipe.target_steps), answers, answers, ctx, targets=True)
    preparation = Preparation(steps, without_previews(target_steps))
    panel = panel_of(lattice, timeline, preparation)
    X, Y = panel.X.copy(), panel.Y.copy()
    X[np.divmod(cells, lattice.periods)] = matrix(columns[list(panel.inputs)])
    Y[*np.divmod(cells, lattice.periods), : len(plan.targets)] = mended.to_numpy(float)
    return Prepared(preparation, replace(panel, X=X, Y=Y).before(int(cells[-1] % lattice.periods) + 1))


def panel_of(lattice: Lattice, timeline: Timeline, preparation: Preparation) -> Panel:
    time, targets, size = lattice.setup.time, lattice.setup.targets, (len(lattice.keys), lattice.periods)
    columns = without_clock(transformed(preparation.steps, lattice.inputs), time)
    values: Array = transformed(preparation.target_steps, lattice.frame[list(targets)]).to_numpy(float)
    values = np.where(lattice.frame[list(targets)].isna(), np.nan, values).reshape(*size, -1)
    Y = np.concatenate([values, lattice.values(timeline.companions)], axis=2)
    X = matrix(columns).reshape(*size, columns.shape[1])
    inputs = labels_of(columns, lattice.inputs, (step.choice for step in preparation.steps))
    return Panel(
        Y, X, lattice.times, lattice.horizon, lattice.clock, lattice.keys, targets, timeline.companions, inputs
    )


def in_user_units(
    forecasts: Array,
    begun: Array,
    model: Forecaster,
    preparation: Preparation,
    floors: Array,
    names: Sequence[str],
) -> Array:
    """(..., targets). NaN where the series had not `begun`; anywhere else, that is the model's fault."""
    values = inverted(preparation, forecasts.reshape(-1, len(names)), names).reshape(forecasts.shape)
    if (begun & ~np.isfinite(values)).any():
        message = Text(
            "{model} gave forecasts that are not numbers, so none are shown. "
            "Look for extreme values in the history, or try other settings.",
            model=model.title,
        )
        raise UserError(message)
    return np.where(begun, np.maximum(values, floors), np.nan)


def floors_after(Y: Array) -> Array:
    """(periods, targets): 0 for as long as no value of a target has been negative, and then no floor."""
    return np.where(np.logical_or.accumulate((Y < 0).any(axis=0)), -np.inf, 0)


def first_needed(Y: Array, memory: int | None) -> int:
    """Of the history `Y` (series, periods, targets), the first period that a model with this memory is given."""
    if memory is None:
        return int(np.isnan(Y).all(axis=(0, 2)).argmin())
    latest = neighbours(Y)[0][:, -1]  # it must reach each series' latest value too
    return int(max(min(Y.shape[1] - memory, latest[latest >= 0].min()), 0))


def _unscaled(steps: Sequence[StepChoice]) -> list[StepChoice]:
    """Scaling is left to the forecaster, which first takes logarithms or differences."""
    return [step for step in steps if step.id != SCALE]
