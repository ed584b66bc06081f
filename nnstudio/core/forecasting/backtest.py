"""Rolling-origin backtests: forecasts made from each of many past periods, with what was known then."""

import time
from contextlib import suppress
from dataclasses import replace

import numpy as np

from nnstudio.core.evaluation import SCORING_SECONDS, Fit, Trial, fit_model
from nnstudio.core.forecasting.bands import margins, noise_and_level, set_bands
from nnstudio.core.forecasting.panels import floors_after, forecaster_for, in_user_units, panel_of, prepare_series
from nnstudio.core.intervals import fifths
from nnstudio.core.plan import Plan
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import blame
from nnstudio.core.run import Bands
from nnstudio.core.splits import Split
from nnstudio.sdk import Array, Context, HeldOut, Panel, Stopped, Text
from nnstudio.sdk.forecaster import neighbours

FEWEST_ORIGINS, MOST_ORIGINS, MOST_FORECASTS = 12, 750, 400_000


def fit_series(plan: Plan, recipe: Recipe, rows: Array, ctx: Context) -> Fit:
    return fit_model(forecaster_for(recipe), recipe.tuning, prepare_series(plan, rows, recipe, ctx.silent()), rows, ctx)


def backtest(plan: Plan, recipe: Recipe, split: Split, ctx: Context, bare: bool = False) -> Trial:
    """The model learns from the periods before the split's first, and is given each later actual as it comes."""
    fit = fit_series(plan, recipe, split.train, ctx.between(0, 0.9))
    return backtest_of(fit, plan, split, ctx.between(0.9, 1), MOST_ORIGINS, bare)


def backtest_of(fit: Fit, plan: Plan, split: Split, ctx: Context, most: int, bare: bool) -> Trial:
    lattice, timeline, cells = plan.lattice, plan.timeline, plan.cells
    assert lattice and timeline and cells is not None
    preparation, Y = fit.prepared.preparation, lattice.values(plan.targets)
    first, last = cells[split.test[[0, -1]]] % lattice.periods
    most = min(most, max(MOST_FORECASTS // (len(Y) * lattice.horizon * Y.shape[2]), 4))
    panel = panel_of(lattice, timeline, preparation)
    with blame(fit.model), np.errstate(all="ignore"):
        origins, forecasts = _from_origins(fit, panel, panel.origins(first, most, last), ctx)
    latest = neighbours(Y)[0][:, origins - 1]  # (series, origins, targets)
    floors = floors_after(Y)[origins - 1, None]
    predicted = in_user_units(forecasts, latest[:, :, None] >= 0, fit.model, preparation, floors, plan.targets)
    position = np.full((len(Y), lattice.periods + lattice.horizon), -1)
    position[np.divmod(cells, lattice.periods)] = np.arange(len(cells))
    rows = position[:, origins[:, None] + np.arange(lattice.horizon)]  # (series, origins, horizon)
    scored = (rows >= 0) & (latest >= 0).any(axis=2, keepdims=True)
    naive = np.broadcast_to(np.take_along_axis(Y, latest, axis=1)[:, :, None], predicted.shape)
    baselines: dict[str, Array] = {Text("The last value"): naive[scored]}
    for season in [each for each in lattice.clock.seasons if each <= lattice.periods / 2 and not bare][:2]:
        earlier = origins[:, None] - season + np.arange(lattice.horizon) % season
        seasonal = np.where((earlier >= 0)[..., None], Y[:, earlier], np.nan)
        title = Text("The value {count} {periods} before", count=season, periods=lattice.clock.plural)
        baselines[title] = np.where(np.isnan(seasonal), naive, seasonal)[scored]
    return Trial(fit, rows[scored], predicted[scored], baselines, np.nonzero(scored)[2] + 1)


def _from_origins(fit: Fit, panel: Panel, origins: Array, ctx: Context) -> tuple[Array, Array]:
    """Those that were forecast from, and the forecasts: all, or after Stop an even sample that is quick to do."""
    with suppress(Stopped):
        return origins, fit.model.backtest(fit.state, panel, origins, ctx)
    count, deadline = FEWEST_ORIGINS, time.perf_counter() + SCORING_SECONDS
    while True:
        some = origins[panel.origins(0, count, len(origins) - 1)]
        forecasts = fit.model.backtest(fit.state, panel, some, replace(ctx, stoppable=False))
        if count >= len(origins) or time.perf_counter() > deadline:
            return some, forecasts
        count *= 4


def with_bands(plan: Plan, held: HeldOut, tested: Array) -> tuple[HeldOut, Bands]:
    """The bands to deliver come from all the errors. Those of the held-out rows are set without them."""
    lattice, steps = plan.lattice, held.steps
    assert lattice and plan.cells is not None and steps is not None
    series = plan.cells[tested] // lattice.periods
    noise, level = noise_and_level(lattice.values(plan.targets), lattice.clock.seasons)
    unset = Bands(np.empty(0), np.empty(0), lattice.keys, noise, level)

    def from_rows(rows: Array) -> Bands:
        return set_bands(held.actual[rows], held.predicted[rows], steps[rows], series[rows], lattice.horizon, unset)

    widths = np.empty(held.predicted.shape)
    for part, rest in fifths(len(steps)):
        bands, own = from_rows(rest), series[part]
        widths[part] = margins(bands, held.predicted[part], steps[part], bands.noise[own], level[own])
    return replace(held, margins=widths, series=series, series_keys=lattice.keys), from_rows(np.arange(len(steps)))
