from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import nnstudio
from nnstudio.core.registry import new_context
from nnstudio.sdk import Clock, ModelChoice, Panel, UserError
from nnstudio.sdk.clock import DAY, HOUR

DAYS, HOURS, MONTHS = Clock("microsecond", DAY, 0), Clock("microsecond", HOUR, 0), Clock("month", 1, 0)
YEARS = Clock("number", 1, 0)


def panel(Y, horizon, clock=DAYS, X=None, companions=()):
    Y = np.asarray(Y, float)
    Y = Y[None, :, None] if Y.ndim == 1 else Y
    X = np.empty((*Y.shape[:2], 0)) if X is None else X[None, :, None]
    targets = tuple(f"y{k}" for k in range(Y.shape[2] - len(companions)))
    keys, times = tuple((str(k),) for k in range(len(Y))), clock.times(600 + np.arange(Y.shape[1]))
    return Panel(Y, X, times, horizon, clock, keys, targets, companions, ("x",) * X.shape[2])


def fitted(past, **options):
    ctx = new_context()
    model = ctx.create(ModelChoice(id="narx", options=options))
    return model, model.fit(past, ctx)


def last_forecast(whole, **options):
    """The forecast of the last periods, and what came."""
    origin = whole.periods - whole.horizon
    model, state = fitted(whole.before(origin), **options)
    return model.forecast(state, whole.at(origin)), whole.Y[:, origin:]


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def test_typed_lags_give_the_least_squares_autoregression():
    y = 50 + lfilter([1], [1, -0.6, 0.3], noise(300))
    model, state = fitted(panel(y, 3), lags=[1, 2], form="level", strategy="recursive")
    weights, path = np.linalg.lstsq(np.column_stack([y[1:-1], y[:-2], np.ones(298)]), y[2:])[0], list(y)
    for _ in range(3):
        path.append(weights @ [path[-1], path[-2], 1])
    assert model.forecast(state, panel(y, 3).at(300)).ravel() == pytest.approx(path[-3:], abs=0.02)


@pytest.mark.parametrize("count", [7, 12, 40])
def test_growth_goes_on_past_the_known_range(count):
    forecast, came = last_forecast(panel(100 * 1.08 ** np.arange(count + 3), 3, YEARS))
    assert forecast == pytest.approx(came, rel=0.02)


@pytest.mark.parametrize("strategy", ["auto", "recursive", "direct"])
def test_a_monthly_season_on_a_trend_is_followed(strategy):
    months = np.arange(84)
    y = (200 + 2 * months) * (1 + 0.3 * np.sin(months * np.pi / 6)) + noise(84)
    forecast, came = last_forecast(panel(y, 12, MONTHS), strategy=strategy)
    assert forecast == pytest.approx(came, rel=0.04)


def test_hours_with_gaps_keep_their_daily_and_weekly_shape():
    hours = np.arange(24 * 42)
    y = 100 + 30 * np.sin(hours * np.pi / 12) - 25 * (hours // 24 % 7 == 6) + noise(len(hours))
    y[[100, 101, 500, -26]] = np.nan
    forecast, came = last_forecast(panel(y, 24, HOURS))
    assert np.abs(forecast - came).mean() < 1.5


def test_a_bent_and_delayed_effect_of_an_input_is_learned():
    x = 10 * noise(2, 400)[1]
    y = 300 + 4 * np.maximum(-x, 0) - 2 * np.roll(x, 1) + noise(400)
    forecast, came = last_forecast(panel(y, 7, X=x))
    assert np.abs(forecast - came).mean() < 2.5


def test_a_network_learns_a_product_of_inputs_that_a_line_cannot():
    x = noise(2, 900)[1]
    y = 100 + 8 * x * np.roll(x, 1).clip(-1, 1) + 0.3 * noise(900)
    errors = {}
    for model in ("ridge", {"id": "bp", "options": {"epochs": 15, "hidden": [6]}}):
        forecast, came = last_forecast(panel(y, 50, X=x), model=model, strategy="recursive", form="level")
        errors[model == "ridge"] = np.abs(forecast - came).mean()
    assert errors[False] < 0.6 * errors[True]


def test_a_noiseless_curve_is_not_mistaken_for_outliers():
    y = [0.3]
    for _ in range(400):
        y.append(3.9 * y[-1] * (1 - y[-1]))
    whole, origins = panel(y, 1, YEARS), np.arange(350, 400)
    model, state = fitted(whole.before(350), model={"id": "bp", "options": {"epochs": 30}}, form="level")
    assert np.abs(model.backtest(state, whole, origins, new_context()) - whole.outcomes(origins)).max() < 0.01


def test_one_wild_day_at_the_origin_is_not_carried_on():
    rng, days = np.random.default_rng(1), np.arange(700)
    y = (100 + 20 * (days % 7 < 5) + rng.normal(size=700)) * np.where(rng.random(700) < 0.04, 0.5, 1)
    usual = 100 + 20 * (days[-7:] % 7 < 5)
    y[-8] /= 2
    assert last_forecast(panel(y, 7))[0].ravel() == pytest.approx(usual, rel=0.05)


@pytest.mark.parametrize("y", [np.zeros(60), np.full(60, 7.0), np.arange(60) % 5 == 0, np.arange(60.0) - 30])
def test_zeros_constants_and_negative_values_give_sound_forecasts(y):
    forecast, came = last_forecast(panel(y, 5))
    assert forecast == pytest.approx(came, abs=0.3)


def test_late_and_new_series_borrow_the_season_of_the_others():
    months = np.arange(54)
    Y = np.array([10, 300, 5000, 80])[:, None] * (1 + 0.2 * np.cos(months * np.pi / 6)) * (1 + 0.003 * noise(4, 54))
    whole = panel(np.where(months < np.array([[0], [0], [40], [44]]), np.nan, Y)[..., None], 6, MONTHS)
    past = whole.before(48)
    model, state = fitted(replace(past, Y=past.Y[:3], X=past.X[:3], keys=past.keys[:3]))
    assert model.forecast(state, whole.at(48))[..., 0] == pytest.approx(Y[:, 48:], rel=0.05)


def test_a_companion_leads_the_target_and_a_plan_for_it_is_obeyed():
    lead = lfilter([1], [1, -0.5], noise(400))
    whole = panel(np.stack([5 * np.roll(lead, 1), lead], axis=1)[None], 2, companions=("lead",))
    model, state = fitted(whole.before(398))
    planned = replace(whole.at(398), plans=np.array([[[2.0], [np.nan]]]))
    assert model.forecast(state, whole.at(398))[0, 0, 0] == pytest.approx(5 * lead[397], abs=0.2)
    assert model.forecast(state, planned)[0, :, :].ravel()[1:3] == pytest.approx([2, 10], abs=1)


def test_the_model_learns_to_forecast_only_the_companions_that_it_uses():
    others = lfilter([1], [1, -0.5], noise(400, 30), axis=0) + 50
    names = tuple(f"c{k}" for k in range(30))
    whole = panel(
        np.column_stack([5 * np.roll(others[:, 7], 1) + np.random.default_rng(1).normal(size=400), others])[None],
        2,
        companions=names,
    )
    model, state = fitted(whole.before(398))
    assert state["members"][0]["outputs"] == ["y0", "c7"]
    assert model.forecast(state, whole.at(398))[0, :, 1:] == pytest.approx(50, abs=5)


@pytest.mark.parametrize("together", [True, False])
def test_several_targets_keep_their_own_sizes(together):
    Y = (np.array([1, 1000, 30]) * 1.01 ** np.arange(60)[:, None] * (1 + 0.002 * noise(60, 3)))[None]
    forecast, came = last_forecast(panel(Y, 4, MONTHS), together=together)
    assert forecast == pytest.approx(came, rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_later_rows_never_change_an_earlier_forecast(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=640)
    y = np.where(rng.random(640) < 0.05, np.nan, 100 + np.cumsum(rng.normal(size=640)) + 3 * x)
    whole, origin, ctx = panel(y, 5, X=x), 600 + seed, new_context()
    model, state = fitted(whole.before(580))
    later = np.arange(640)[:, None]
    other = replace(whole, Y=whole.Y + 50 * (later >= origin), X=whole.X + 9 * (later >= origin + 3))
    one, two = (model.backtest(state, each, np.array([origin]), ctx)[0, 0, :, 0] for each in (whole, other))
    assert np.array_equal(one[:3], two[:3]) and one[3] != two[3]
    memory = model.memory(state)
    cut = whole.at(origin)
    cut = replace(cut, Y=cut.Y[:, -memory:], X=cut.X[:, -memory - 5 :], times=cut.times[-memory - 5 :])
    assert model.forecast(state, cut).ravel() == pytest.approx(one, rel=1e-3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lags": [80]}, "needs a longer history"),
        ({"input_lags": "x: 90"}, "needs a longer history"),
        ({"lags": [0]}, "must be from 1"),
        ({"input_lags": "x: one"}, "should be lags"),
        ({"input_lags": "price: 1"}, "no input “price”"),
        ({"form": "log"}, "negative values"),
    ],
)
def test_impossible_settings_are_explained(options, words):
    with pytest.raises(UserError, match=words):
        fitted(panel(noise(60), 2, X=noise(60)), **options)


def test_the_view_lists_the_lag_that_matters():
    past = panel(lfilter([1], [1, 0, 0, 0, -0.8], noise(600)), 1)
    model, state = fitted(past)
    assert "4" in model.views(state, past)[0].rows[0][1].split(", ")


def test_the_first_frost_after_an_autumn_gives_a_sane_forecast():
    rng, days = np.random.default_rng(0), pd.date_range("2024-08-15", periods=83)
    warmth = np.append(np.linspace(24, 5, 80) + rng.normal(0, 1.2, 80), [1, 0, -3])
    load = 400 * np.exp(-0.04 * warmth + rng.normal(0, 0.01, 83))
    table = pd.DataFrame({"day": days, "warmth": warmth, "load": load})
    run = nnstudio.train(table[:80], target="load", horizon=3, model="ridge", options={"forecast.form": "growth"})
    ahead = run.forecast(future=table[80:].drop(columns="load"))
    assert ahead["load_predicted"].to_numpy() == pytest.approx(load[80:], rel=0.4)
