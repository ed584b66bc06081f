from dataclasses import replace

import numpy as np
import pytest

from nnstudio.core.registry import new_context
from nnstudio.sdk import Clock, ModelChoice, Panel

SEASON = np.array([1.0, 0.8, 1.1, 1.05, 1, 1, 1.1, 1, 0.95, 0.9, 1, 1.2])


def panel_of(Y, horizon=12, drivers=None, keys=None, step=1):
    Y, clock = np.atleast_2d(Y).astype(float), Clock("month", step, 0)
    times = clock.times(600 // step + np.arange(Y.shape[1] + horizon))
    columns = np.stack([Y, *(drivers or {}).values()], axis=2)
    keys = keys or tuple((str(k),) for k in range(len(Y)))
    return Panel(columns, np.empty((len(Y), len(times), 0)), times, horizon, clock, keys, ("y",), tuple(drivers or ()))


def forecast(panel, model="pooled", **options):
    ctx = new_context()
    model = ctx.create(ModelChoice(id=model, options=options))
    return model.forecast(model.fit(panel.before(panel.periods), ctx), panel)[..., 0]


def simulated(count=6, months=48, noise=0.01, seed=0):
    """The truth, and what was booked of it: 6% growth and a season."""
    rng, time = np.random.default_rng(seed), np.arange(months + 12)
    truth = rng.uniform(10, 1000, (count, 1)) * 1.06 ** (time / 12) * SEASON[time % 12]
    return truth[:, months:], truth[:, :months] * rng.normal(1, noise, (count, months))


def test_it_recovers_growth_and_season_from_noisy_series_far_better_than_last_year():
    truth, Y = simulated(40, noise=0.08)
    ours, theirs = (np.abs(forecast(panel_of(Y), id) / truth - 1).mean() for id in ("pooled", "last-year"))
    assert ours < 0.04 and ours < 0.6 * theirs


@pytest.mark.parametrize("factor", [5, 0, -1])
def test_one_wild_last_value_is_passed_over(factor):
    truth, Y = simulated()
    Y[0, -1] *= factor
    assert forecast(panel_of(Y))[0] == pytest.approx(truth[0], rel=0.05)


@pytest.mark.parametrize(("count", "months", "since"), [(6, 48, 4), (6, 24, 12), (1, 24, 12), (1, 48, 8)])
def test_a_merger_is_a_new_level_and_not_a_trend(count, months, since):
    truth, Y = simulated(count, months)
    Y[0, -since:] *= 2
    assert forecast(panel_of(Y))[0].sum() == pytest.approx(2 * truth[0].sum(), rel=0.1)


@pytest.mark.parametrize("before", [np.nan, 0])
def test_a_new_series_borrows_season_and_growth(before):
    truth, Y = simulated()
    Y[0, :-3] = before
    assert forecast(panel_of(Y))[0] == pytest.approx(truth[0], rel=0.05)


def test_closed_empty_negative_and_yearly_series_are_safe():
    truth, Y = simulated(8)
    Y[0, -4:], Y[1], Y[2], Y[3] = 0, 0, -Y[2], np.nan
    Y[4] = np.where(np.arange(48) % 12 == 11, 600, 0)
    Y[5] = np.tile([30, -20, 10, -12], 12)
    values = forecast(panel_of(Y))
    assert not values[:2].any() and np.isnan(values[3]).all()
    assert values[2] == pytest.approx(-truth[2], rel=0.05)
    assert values[4] == pytest.approx([0] * 11 + [600], abs=1)
    assert values[5] == pytest.approx(Y[5, :12], abs=1)


def test_a_line_that_comes_in_lumps_is_given_a_year_s_worth():
    Y = np.zeros(48)
    Y[[1, 7, 9, 15, 16, 22, 26, 32, 35, 38, 41, 44]] = 100
    assert forecast(panel_of(Y)).sum() == pytest.approx(300, rel=0.2)


def test_each_line_keeps_its_own_growth_across_departments():
    rng, growth = np.random.default_rng(0), np.tile([1.12, 0.95], 10)[:, None]
    Y = 100 * growth ** (np.arange(36) / 12) * rng.normal(1, 0.05, (20, 36))
    values = forecast(panel_of(Y, 13, keys=tuple((str(k // 2), "ab"[k % 2]) for k in range(20))))
    assert values[:, 12] / values[:, 0] == pytest.approx(growth[:, 0], abs=0.025)


def test_a_plan_moves_a_series_by_its_elasticity_to_that_driver_alone():
    rng = np.random.default_rng(0)
    visits, beds = 100 * rng.lognormal(0, 0.1, (2, 4, 48))
    panel = panel_of(visits**0.7 * rng.normal(1, 0.01, (4, 48)), drivers={"visits": visits, "beds": beds})

    def under(*plan):
        return forecast(replace(panel, plans=np.tile(plan, (4, 12, 1))))

    assert under(120.0, 100) / under(100.0, 100) == pytest.approx(1.2**0.7, abs=0.01)
    assert under(100.0, 120) / under(100.0, 100) == pytest.approx(1, abs=0.01)
    assert under(np.nan, np.nan) == pytest.approx(forecast(panel))


def test_an_input_that_is_known_in_advance_is_followed():
    price = np.random.default_rng(0).lognormal(0, 0.1, (3, 60))
    panel = replace(panel_of(100 * price[:, :48] ** -1.5), X=price[..., None], inputs=("price",))
    assert np.abs(np.log(forecast(panel) / (100 * price[:, 48:] ** -1.5))).mean() < 0.03


def test_corrections_learn_what_many_series_do_alike():
    """Every series swings back, which a level carried forward misses."""
    rng, z = np.random.default_rng(0), np.zeros((200, 28))
    for t in range(1, 28):
        z[:, t] = -0.7 * z[:, t - 1] + rng.normal(0, 0.05, 200)
    ctx = new_context()
    model, panel = ctx.create(ModelChoice(id="pooled")), panel_of(np.exp(z[:, :24]), 4, step=3)
    state = model.fit(panel.before(24), ctx)
    bare = state | {"corrections": {"weights": np.zeros(10), "network": None}}
    ours, without = (np.abs(np.log(model.forecast(s, panel)[..., 0]) - z[:, 24:]).mean() for s in (state, bare))
    assert ours < 0.95 * without


def test_last_year_plus_growth_compounds_and_reaches_over_a_gap():
    Y = np.array([10, 20, 30, 40, 11, np.nan, 33, 44])
    values = forecast(panel_of(Y, 6, step=3), "last-year", growth=10)[0]
    assert values == pytest.approx([12.1, 24.2, 36.3, 48.4, 13.31, 26.62])
