"""The checks for models of whole series."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from nnstudio.core.registry import registry
from nnstudio.sdk import Cancelled, Clock, Panel, View
from nnstudio.testing.comparing import reopened, require, saved
from nnstudio.testing.runs import context_for


def forecasts(plugin: Any) -> None:
    model, whole = registry().make(plugin, {}), growing_series()
    panel, origin = whole.before(36), whole.at(36)
    before, state = saved(panel), model.fit(panel, context_for(plugin))
    values = model.forecast(state, origin)
    require(saved(panel) == before, "It changed its panel. Work on a copy.")
    require(np.shape(values) == (3, 4, 2), "forecast must return (series, horizon, targets + companions).")
    require(
        np.isfinite(values[..., 0]).all(), "It forecasts NaN for a series with a gap or a late start. See bridged()."
    )
    errors = np.abs(values[..., 0] / whole.Y[:, 36:40, 0] - 1)
    require(
        np.nanmean(errors) < 0.08, "It did not follow three smoothly growing series. Forecast in the units of panel.Y."
    )
    same = np.array_equal(registry().make(plugin, {}).forecast(reopened(state), origin), values, equal_nan=True)
    require(same, "It forecasts other values after saving. Keep all that fit learns in the state, none on self.")
    longer = replace(whole, horizon=7, keys=(("new",), *whole.keys[1:])).at(40)
    require(
        np.isfinite(model.forecast(state, longer)[:, 6, 0]).all(),
        "It fails on a longer horizon or a new series. Take both from the panel.",
    )
    require(all(isinstance(view, View) for view in model.views(state, panel)), "views must return the SDK's views.")


def sees_only_the_past(plugin: Any) -> None:
    model, whole, origins = registry().make(plugin, {}), growing_series(), np.array([36, 39, 41])
    state = model.fit(whole.before(36), context_for(plugin))
    one_by_one = np.stack([model.forecast(state, whole.at(origin))[..., :1] for origin in origins], axis=1)
    together = model.backtest(state, whole, origins, context_for(plugin))
    require(np.allclose(together, one_by_one, rtol=1e-5), "backtest must give what forecast gives from each origin.")
    if (memory := model.memory(state)) is not None and memory < 41:
        late = whole.at(41)
        late = replace(late, Y=late.Y[:, 41 - memory :], X=late.X[:, 41 - memory :], times=late.times[41 - memory :])
        same = np.allclose(model.forecast(state, late)[..., :1], one_by_one[:, -1], rtol=1e-4)
        require(same, "It needs more history than memory says. Return more there, or None.")


def repeats_and_stops(plugin: Any) -> None:
    model, panel, ctx = registry().make(plugin, {}), growing_series(), context_for(plugin)
    same = saved(model.fit(panel, ctx)) == saved(model.fit(panel, ctx))
    require(same, "Two fits with one seed differ. Take all randomness from ctx.rng().")
    ctx.control.cancel = True
    with suppress(Cancelled):
        model.fit(panel, ctx)
        require(False, "It cannot be cancelled. Call ctx.check() in fit, and in each long loop.")


def growing_series() -> Panel:
    """Three of 48 months, of very different sizes: one has a gap, and one begins late."""
    rng, months = np.random.default_rng(0), np.arange(48)
    driver = np.array([[1.0], [2], [3]]) * 1.01**months * rng.normal(1, 0.002, (3, 48))
    Y = np.stack([np.array([[100.0], [5000], [1]]) * driver * rng.normal(1, 0.005, (3, 48)), driver], axis=2)
    Y[0, [20, 38], 0] = Y[2, :12] = np.nan
    clock, X = Clock("month", 1, 0), np.tile(10 + np.cos(months)[:, None], (3, 1, 1))
    return Panel(Y, X, clock.times(600 + months), 4, clock, (("a",), ("b",), ("c",)), ("y",), ("driver",), ("x",))
