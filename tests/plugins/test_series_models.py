"""The grey models, the Kalman filters and the Elman network, on published examples and simulated series."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.registry import new_context, registry
from nnstudio.sdk import Clock, Grid, Note, Panel, UserError
from nnstudio.sdk.neural import Network
from nnstudio_plugins.models.elman.recurrent import ThroughTime
from nnstudio_plugins.models.kalman.filter import loadings, projected, run_filter
from nnstudio_plugins.models.kalman.wavelets import bands

MODELS = ["gm11", "gm1n", "grey-bp", "kalman", "wavelet-kalman", "elman"]
YEARS, MONTHS = Clock("number", 1, 2000), Clock("month", 1, 0)


def panel_of(y, horizon, clock=YEARS, X=None):
    Y = np.atleast_2d(np.array(y, float))[..., None]
    X = np.empty((*Y.shape[:2], 0)) if X is None else X
    keys, inputs = tuple((str(k),) for k in range(len(Y))), tuple(f"x{k}" for k in range(X.shape[2]))
    return Panel(Y, X, clock.times(np.arange(Y.shape[1])), horizon, clock, keys, ("y",), (), inputs)


def fitted(id, panel, origin=None, ctx=None, **options):
    """The model, its state, and its forecast (series, horizon) from the origin."""
    model, origin = registry().make(registry().find("model", id), options), origin or panel.periods
    state = model.fit(panel.before(origin), ctx or new_context())
    return model, state, model.forecast(state, panel.at(origin))[..., 0]


def cells(views):
    return {h: c for view in views if isinstance(view, Grid) for h, c in zip(view.header, view.rows[0], strict=True)}


def test_gm11_gives_the_textbook_figures_for_traffic_noise():
    panel = panel_of([71.1, 72.4, 72.4, 72.1, 71.4, 72.0, 71.6], 1)
    model, state, _ = fitted("gm11", panel)
    views = model.views(state, panel)
    shown = cells(views)
    assert shown["Development a"] == pytest.approx(0.0023, abs=5e-5)
    assert shown["Grey input b"] == pytest.approx(72.6573, abs=5e-5)
    assert (shown["Class ratios"], shown["Allowed"], shown["Ratio test"]) == (
        "0.982 to 1.01",
        "0.779 to 1.284",
        "Passed",
    )
    curve = next(view for view in views if hasattr(view, "series")).series[1].y[:7]
    assert curve == pytest.approx([71.1, 72.4057, 72.2362, 72.0671, 71.8984, 71.7301, 71.5622], abs=1e-4)
    assert shown["Variance ratio C"] == pytest.approx(np.std(panel.Y.ravel() - curve) / panel.Y.std())


def test_gm11_has_the_closed_form_on_a_geometric_series_and_uses_only_its_window():
    ratio, y = 1.1, 50 * 1.1 ** np.arange(8)
    a, b = 2 * (1 - ratio) / (1 + ratio), 2 * y[0] / (1 + ratio)
    expected = np.diff((y[0] - b / a) * np.exp(-a * np.arange(7, 11)))
    assert fitted("gm11", panel_of([900, 3, *y], 3), window=8)[2][0] == pytest.approx(expected)
    assert fitted("gm11", panel_of([np.nan, np.nan, *y, np.nan], 2), window=20)[2][0] == pytest.approx(expected[1:])


def test_gm11_shifts_negative_values_and_says_so_and_warns_of_a_failed_ratio_test():
    panel = panel_of(np.arange(-4, 6), 2)
    model, state, forecast = fitted("gm11", panel)
    assert forecast[0] == pytest.approx([6, 7], rel=0.3)
    assert cells(views := model.views(state, panel))["Ratio test"] == "Passed"
    assert any("constant was added" in view.text for view in views if isinstance(view, Note))
    for shift, verdict in ("nonpositive", "Failed"), ("ratio", "Passed"):
        model, state, _ = fitted("gm11", panel := panel_of([5, 9, 4, 12, 6, 15], 1), shift=shift)
        assert cells(model.views(state, panel))["Ratio test"] == verdict


def test_gm1n_recovers_the_equation_that_made_a_series():
    X = np.random.default_rng(0).uniform(1, 2, (1, 15, 2)) * [1, 1e6] * 1.05 ** np.arange(15)[:, None]
    y = [3.0]
    for push in (X[0].cumsum(axis=0) @ [2, 1e-6])[1:]:
        y.append((push - 0.8 * sum(y)) / 1.4)
    model, state, forecast = fitted("gm1n", panel := panel_of(y, 3, X=X), 12, window=12)
    assert forecast[0] == pytest.approx(y[12:])
    assert cells(model.views(state, panel.before(12)))["Development a"] == pytest.approx(0.8)
    with pytest.raises(UserError, match="stays above zero"):
        fitted("gm1n", panel_of(y, 3, X=-X))


@pytest.mark.parametrize("network", [{}, {"network": "ridge"}])
def test_grey_bp_learns_what_a_driver_adds_to_the_grey_trend(network):
    X = np.random.default_rng(0).normal(10, 1, (1, 40, 1))
    panel = panel_of(100 * 1.03 ** np.arange(40) * X[0, :, 0] ** 0.7, 1, X=X)
    errors, origins = [], np.arange(30, 40)
    for model, state, _ in fitted("gm11", panel, 30), fitted("grey-bp", panel, 30, **network):
        errors.append(np.abs(model.backtest(state, panel, origins, new_context()) - panel.outcomes(origins)).mean())
    assert errors[1] < 0.6 * errors[0]


def test_the_filter_agrees_with_statsmodels_through_gaps():
    from statsmodels.tsa.statespace.structural import UnobservedComponents

    rng, periods = np.random.default_rng(0), np.arange(80)
    y = rng.normal(0.3, 1, 80).cumsum() + 4 * np.sin(periods * 2 * np.pi / 7)
    y[[30, 31, 50, 79]] = np.nan
    law = np.array([0.5, 0.3, 0.15, 0.05, 1])
    peer = UnobservedComponents(y, "lltrend", freq_seasonal=[{"period": 7}], use_exact_diffuse=True).filter(law[:4])
    found = run_filter(y[None], loadings(periods, [7]), law[None], np.array([80]))
    ours = projected(found.states[0], loadings(80 + np.arange(9)[None], [7]), law)
    assert ours.ravel() == pytest.approx(peer.forecast(9), abs=1e-3)
    assert found.variances[0, 0, 40:] == pytest.approx(peer.forecasts_error_cov[0, 0, 40:], rel=1e-3)


def test_kalman_finds_the_variances_that_statsmodels_finds():
    from statsmodels.tsa.statespace.structural import UnobservedComponents

    rng = np.random.default_rng(1)
    y = rng.normal(0, 2, 300).cumsum() + rng.normal(0, 5, 300)
    peer = UnobservedComponents(y, "llevel").fit(disp=False)
    model, state, forecast = fitted("kalman", panel := panel_of(y, 2))
    shown = cells(model.views(state, panel))
    assert [float(shown["Noise"]), float(shown["Level drift"])] == pytest.approx(np.sqrt(peer.params), rel=0.06)
    assert shown["Slope drift"] == "–"
    assert forecast[0] == pytest.approx(peer.forecast(2), abs=0.3)


@pytest.mark.parametrize("id", ["kalman", "wavelet-kalman", "elman"])
def test_growth_and_season_go_on_past_the_known_range(id):
    months = np.arange(84)
    y = np.array([[100], [3]]) * 1.01**months * (1 + 0.2 * np.sin(months * np.pi / 6))
    panel = panel_of(y * np.random.default_rng(0).normal(1, 0.005, y.shape), 12, MONTHS)
    assert fitted(id, panel, 72)[2] == pytest.approx(y[:, 72:], rel=0.04)


def test_kalman_follows_a_fall_to_zero_that_training_never_saw():
    y = np.r_[100 * 1.05 ** np.random.default_rng(0).normal(size=30).cumsum(), np.zeros(10)]
    model, state, _ = fitted("kalman", panel := panel_of(y, 1), 30, logarithm=True, trend=False)
    assert model.forecast(state, panel.at(40)).item() == pytest.approx(0, abs=1)


def test_a_long_history_is_forecast_from_its_memory_alone():
    panel = panel_of(np.random.default_rng(0).normal(size=2300).cumsum(), 2)
    model, state, _ = fitted("kalman", panel, 50, trend=True)
    origins = np.array([999, 1000, 1499, 2200])
    for origin, expected in zip(origins, model.backtest(state, panel, origins, new_context())[0], strict=True):
        known, start = panel.at(origin), max(origin - model.memory(state), 0)
        cut = replace(known, Y=known.Y[:, start:], X=known.X[:, start:], times=known.times[start:])
        assert model.forecast(state, cut)[0] == pytest.approx(expected)


def test_wavelet_bands_add_up_and_leave_the_moving_average():
    y = np.random.default_rng(0).normal(size=40)
    assert sum(bands(y, 3)) == pytest.approx(y)
    assert bands(y, 3)[-1][7:] == pytest.approx(np.convolve(y, np.ones(8) / 8, "valid"))


def test_elman_derivatives_match_finite_differences():
    rng, network = np.random.default_rng(0), Network(2 + 3, (3,), 2, direct=True)
    Y = rng.normal(size=(7, 4, 2))
    Y[:2] = Y[4, 1, 0] = np.nan
    objective = ThroughTime(network, rng.normal(size=(7, 4, 2)), Y, 0, lambda: None)
    weights, nudges = rng.normal(0, 0.5, network.size), 1e-6 * np.eye(network.size)
    half = [(objective.total(weights + d) - objective.total(weights - d)) / 4e-6 for d in nudges]
    assert objective.gradient(weights)[1] == pytest.approx(half, abs=1e-6)
    errors = [[objective._forward(weights + sign * d, slice(None))[1].ravel() for d in nudges] for sign in (1, -1)]
    J, curvature = np.subtract(*errors) / 2e-6, objective.curvature(weights)
    assert curvature.slope == pytest.approx(half, abs=1e-6)
    assert curvature.normal == pytest.approx(J @ J.T, abs=1e-5)


@pytest.mark.parametrize(("trainer", "epochs"), [("br", 20), ("lm", 20), ("scg", 100), ("adam", 300)])
def test_elman_remembers_an_input_of_three_periods_before(trainer, epochs):
    X = np.random.default_rng(0).normal(size=(1, 300, 1))
    panel = panel_of(np.roll(X.ravel(), 3).cumsum() - 100, 1, X=X)
    model, state, _ = fitted("elman", panel, 250, trainer=trainer, epochs=epochs, decay=0.1, context=5)
    errors = model.backtest(state, panel, origins := np.arange(250, 300), new_context()) - panel.outcomes(origins)
    assert errors.std() < 0.4  # without the context it would be 1


def test_elman_reports_its_curve_and_diagram_and_keeps_its_weights_after_stop():
    seen = []

    def listen(progress):
        seen.append(progress.learning)
        ctx.control.stop = len(progress.learning.history) > 2

    ctx = new_context(listener=listen)
    y = np.sin(np.arange(200.0)) + np.random.default_rng(0).normal(0, 0.1, 200)
    forecast = fitted("elman", panel_of(y, 1), ctx=ctx, trainer="gdx", epochs=10**5)[2]
    assert np.isfinite(forecast).all()
    assert "You stopped" in seen[-1].stop_reason
    assert seen[-1].diagram.layers[0].names[-1] == "Context 5"


@pytest.mark.parametrize("level", [0, 5000])
def test_elmans_curve_is_in_the_units_of_the_series(level):
    seen, y = [], level + 300 * np.sin(np.arange(600.0)) + np.random.default_rng(0).normal(0, 40, 600)
    panel = panel_of(y, 1)
    model, state, _ = fitted("elman", panel, ctx=new_context(listener=lambda progress: seen.append(progress.learning)))
    errors = model.forecasts(state, panel, np.arange(20, 600)).ravel() - y[20:]
    assert seen[-1].history[-1, 2] == pytest.approx(np.mean(errors**2), rel=0.15)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("id", MODELS)
def test_constant_zero_blank_and_tiny_series_do_no_harm(id):
    y = np.array([np.full(20, 7.0), np.zeros(20), np.full(20, np.nan), np.full(20, np.nan), np.arange(20.0) + 50])
    y[3, -1] = 4
    panel = panel_of(y, 2, X=np.tile(np.linspace(1, 2, 20)[:, None], (5, 1, 1)))
    model, state, forecast = fitted(id, panel)
    assert forecast[[0, 1, 3]] == pytest.approx(np.array([[7, 7], [0, 0], [4, 4]]), abs=0.3)
    assert np.isnan(forecast[2]).all()
    assert model.views(state, panel)


@pytest.mark.parametrize("id", MODELS)
def test_six_years_are_forecast_or_refused_with_advice(id):
    table = pd.DataFrame({"year": range(2018, 2024), "y": [100, 108, 118, 126, 137, 149.0]})
    given = {"target": "y", "time": "year", "horizon": 1, "model": id}
    if id in ("gm1n", "wavelet-kalman", "elman"):
        with pytest.raises(UserError, match=r"GM\(1,1\)|plain Kalman"):
            nnstudio.train(table, **given)
    else:
        assert nnstudio.train(table, **given).forecast()["y_predicted"].item() == pytest.approx(161, abs=3)


@pytest.mark.parametrize("id", MODELS)
def test_several_targets_keep_their_places_beside_an_input_that_is_not_known_in_advance(id):
    growth = 1.04 ** np.arange(26) * np.random.default_rng(0).normal(1, 0.002, (3, 26))
    table = pd.DataFrame({"year": range(1998, 2024), "a": 5 * growth[0], "b": 900 * growth[1], "x": growth[2]})
    options = {"forecast.known": [], "validation.method": "holdout"}
    run = nnstudio.train(table[:24], target=["a", "b"], time="year", horizon=2, model=id, options=options)
    assert run.forecast()[["a_predicted", "b_predicted"]].to_numpy() == pytest.approx(
        table[["a", "b"]][24:].to_numpy(), rel=0.02
    )
