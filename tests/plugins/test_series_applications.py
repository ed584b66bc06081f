import importlib.util

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.registry import registry
from nnstudio.sdk import Figures, Grid, Note, UserError

YEARLY = ["economic-growth", "freight-demand", "trade-environment", "enrolment"]
ALL = [*YEARLY, "power-load", "power-price", "passenger-flow", "failure-prediction"]
ONCE = {"validation.method": "holdout", "validation.refit": False}
EXACT = {"id": "ridge", "options": {"penalty": 1e-8}}


def first(views, kind):
    return next(view for view in views if isinstance(view, kind))


def figures(views):
    return [str(each.value) for each in first(views, Figures).items]


def hourly(days=60):
    """The temperature counts for more as the day goes on, which no single straight line can say."""
    times = pd.date_range("2024-01-01", periods=24 * days, freq="h")
    warmth = np.random.default_rng(0).normal(10, 3, len(times))
    return pd.DataFrame({"time": times, "load": 100 + times.hour * warmth, "temperature": warmth})


def driven(years=30):
    rng = np.random.default_rng(0)
    exports = 50 * np.exp(rng.normal(0.05, 0.05, years).cumsum())
    return pd.DataFrame({"year": 1990 + np.arange(years), "exports": exports, "emissions": 3 * exports**0.5})


@pytest.mark.parametrize("id", ALL)
def test_a_filled_in_blank_sheet_needs_no_picking(id):
    domain = registry().find("domain", id)()
    given = domain.example()
    run = nnstudio.train(given.table[:400].set_axis(domain.blank_sheet().columns, axis=1), domain=id, options=ONCE)
    assert (tuple(run.scores), run.recipe["time"]) == (given.targets, given.settings["time"])
    assert run.recipe["roles"] == given.settings["roles"]


@pytest.mark.parametrize("id", ALL)
def test_a_table_with_other_indicators_works_by_default_and_by_the_classic_set_up(id):
    domain = registry().find("domain", id)
    table = driven() if id in (*YEARLY, "failure-prediction") else hourly(12)
    table = table.set_axis(["t", "a", "b"], axis=1)
    for preset in (None, domain.comparison[0]):
        brief = {"model.model.generations": 2} if (id, preset) == ("power-load", "classic") else {}
        brief |= {"tuning.trials": 2} if id == "failure-prediction" else {}
        run = nnstudio.train(table, target="a", time="t", domain=id, preset=preset, options=ONCE | brief)
        assert np.isfinite(run.scores["a"]["mae"])
    assert all(run.analyse(tab) for tab in domain.tabs)


def test_each_hour_learns_its_own_slope_and_goes_on_for_days():
    table = hourly()
    options = ONCE | {"model.rounds": [1], "model.model": EXACT, "model.logarithm": False, "steps": ["fill"]}
    run = nnstudio.train(table[:-60], domain="power-load", options=options)
    ahead = run.forecast(60, future=table[-60:].drop(columns="load"))
    assert ahead["load_predicted"].to_numpy() == pytest.approx(table["load"][-60:].to_numpy(), rel=1e-4)


def test_the_latest_errors_carry_into_the_next_hours():
    times = pd.date_range("2024-01-01", periods=24 * 90, freq="h")
    walk = np.random.default_rng(0).normal(0, 1, len(times)).cumsum()
    run = nnstudio.train(pd.DataFrame({"time": times, "price": walk}), domain="power-price", options=ONCE)
    errors = [row[1] for row in first(run.analyse("backtest"), Grid).rows]
    assert errors[0] < errors[-1] / 2  # from values a day old, both would be the same


def test_too_short_a_history_for_a_model_each_hour_is_refused():
    with pytest.raises(UserError, match="needs 168 hours"):
        nnstudio.train(hourly(5), domain="power-load")


@pytest.mark.parametrize("days", [15, 35])
def test_a_few_weeks_of_load_do_no_worse_than_the_day_before(days):
    table = registry().find("domain", "power-load")().example().table[-24 * days :]
    run = nnstudio.train(table, domain="power-load", options=ONCE)
    assert run.scores["Load (MW)"]["mae"] < run.baselines["The value 24 hours before"]["Load (MW)"]["mae"]


@pytest.mark.parametrize("growth", [1.1, 3])
def test_a_planned_driver_moves_the_outcome_by_its_elasticity(growth):
    table = driven()
    run = nnstudio.train(table, domain="trade-environment", options=ONCE | {"model.model": EXACT})
    plan = pd.DataFrame({"year": [2020, 2021], "exports": table["exports"].iloc[-1] * growth ** np.array([1, 2])})
    assert run.forecast(2, future=plan)["emissions_predicted"].tolist() == pytest.approx(
        3 * plan["exports"] ** 0.5, rel=1e-4
    )


def test_the_backtest_forecasts_the_drivers_too():
    scores = [
        nnstudio.train(driven(), domain="trade-environment", options={"model.model": EXACT, "forecast.known": known})
        .scores["emissions"]["mape"]
        for known in ([], ["exports"])
    ]  # fmt: skip
    assert scores[0] > 0.015 and scores[1] < 1e-4


def test_quarters_that_are_not_adjusted_keep_their_season():
    values = 100 * 1.02 ** np.arange(44) * np.tile([0.8, 1, 1, 1.2], 11)
    table = pd.DataFrame({"date": pd.date_range("2010", periods=40, freq="QS"), "gdp": values[:40]})
    run = nnstudio.train(table, domain="economic-growth")
    assert run.forecast()["gdp_predicted"].to_numpy() == pytest.approx(values[40:])
    assert figures(run.analyse("growth-rates"))[1:] == [f"{1.02**4 - 1:.1%}"] * 2


def stations():
    crowd, other = np.random.default_rng(0).normal(0, 10, (2, 201))
    days = pd.date_range("2024-01-01", periods=200)
    usual = np.where(days.day_of_week < 5, 300, 100)
    return pd.DataFrame({"date": days, "far": usual + other[1:], "up": usual + crowd[1:], "down": usual + crowd[:-1]})


def test_fusion_finds_the_station_upstream_and_beats_the_plain_filter():
    fused, plain = (
        nnstudio.train(stations(), target="down", horizon=1, domain="passenger-flow", preset=preset, options=ONCE)
        for preset in ("classic", "kalman")
    )
    assert first(fused.analyse("model"), Grid).rows == (("down", "up", "far"),)
    assert fused.scores["down"]["mae"] < 0.6 * plain.scores["down"]["mae"]


def test_like_days_are_the_same_hours_of_the_weeks_before():
    table = hourly(30).drop(columns="temperature")
    run = nnstudio.train(table, domain="power-load", options=ONCE)
    views, ahead = run.analyse("like-days"), run.forecast()["load_predicted"]
    rows = first(views, Grid).rows
    assert [row[0] for row in rows] == [f"{hour:02}:00" for hour in range(24)]
    assert [row[4] for row in rows] == table["load"][-168:-144].tolist()
    assert figures(views)[0] == f"{ahead.sum():,.0f}"


@pytest.mark.parametrize(("slope", "limit"), [(0.1, 19.95), (-0.1, 0.05)])
def test_time_left_is_counted_in_the_time_columns_unit(slope, limit):
    wear = 10 + slope * np.arange(1, 61) + np.random.default_rng(0).normal(0, 0.002, 60)
    table = pd.DataFrame({"Running time (h)": 5 * np.arange(1, 61), "wear": wear})
    run = nnstudio.train(table, domain="failure-prediction", options=ONCE | {"domain.limit": limit})
    left, least, most = figures(run.analyse("time-left"))
    assert left == "200 h" and int(least.split()[0]) <= 200 <= int(most.split()[0])
    assert "already" in first(run.analyse("time-left", options={"limit": 10 + 30 * slope}), Note).text
    assert "not expected" in first(run.analyse("time-left", options={"limit": 100}), Note).text


def test_the_most_urgent_machine_comes_first():
    cycles = np.arange(1, 41)
    table = pd.concat(
        pd.DataFrame({"cycle": cycles, "machine": name, "wear": 1 + rate * cycles + 0.01 * np.sin(cycles)})
        for name, rate in (("slow", 0.1), ("quick", 0.2))
    )
    run = nnstudio.train(table, domain="failure-prediction", options=ONCE | {"domain.limit": 10.9})
    assert [(row[0], row[2]) for row in first(run.analyse("time-left"), Grid).rows] == [
        ("quick", "10 periods"), ("slow", "59 periods"),
    ]  # fmt: skip


@pytest.mark.parametrize("model", ["each-phase", "drivers-first", "kalman-fusion"])
def test_the_python_export_forecasts_the_same(model, tmp_path):
    run = nnstudio.train(stations(), target="down", horizon=9, model=model, options=ONCE | {"forecast.known": []})
    run.export("python", tmp_path / "model.py")
    spec = importlib.util.spec_from_file_location("model", tmp_path / "model.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    assert module.forecast()["down"] == pytest.approx(run.forecast()["down_predicted"].to_numpy())


@pytest.mark.parametrize("code", [0, -9999, 32767])
@pytest.mark.parametrize("id", ["power-load", "passenger-flow", "failure-prediction"])
def test_a_dropout_is_no_reading_in_training_or_in_new_actuals(id, code):
    table, rows = hourly(16).drop(columns="temperature"), [100, 300, 381]
    coded, blank = (table.assign(load=table["load"].mask(table.index.isin(rows), value)) for value in (code, np.nan))
    found, expected = (
        nnstudio.train(each[:-24], target="load", domain=id, options=ONCE).forecast(history=each[-24:])
        for each in (coded, blank)
    )
    pd.testing.assert_frame_equal(found, expected)


def test_a_plant_that_is_idle_on_sundays_keeps_its_zeros():
    table = hourly(35).drop(columns="temperature")
    table.loc[table["time"].dt.day_of_week == 6, "load"] = 0
    history = nnstudio.train(table, domain="power-load", options=ONCE)._study().history()
    assert history["load"].tolist() == table["load"].tolist()


@pytest.mark.parametrize("blank_rows", [False, True])
def test_the_hours_when_a_station_is_shut_count_as_zeros(blank_rows):
    times = pd.date_range("2024-01-01", periods=24 * 21, freq="h")
    table = pd.concat(
        pd.DataFrame({"time": times, "station": name, "entries": np.where(times.hour >= opens, 500, np.nan)})
        for name, opens in (("east", 6), ("west", 8))
    )
    table["entries"] += np.random.default_rng(0).normal(0, 5, len(table))
    run = nnstudio.train(table if blank_rows else table.dropna(), domain="passenger-flow", options=ONCE)
    totals = run.forecast().groupby("station", observed=True)["entries_predicted"].sum()
    assert totals.tolist() == pytest.approx([18 * 500, 16 * 500], rel=0.02)
    assert all(run.analyse(tab) for tab in ("worst", "like-days"))


@pytest.mark.parametrize(("name", "hours"), [("统调负荷(MW)", 0.5), ("用电量(kWh)", 1), ("用电量/万度", 1)])
def test_only_power_is_multiplied_by_the_hours(name, hours):
    table = pd.DataFrame({"时间": pd.date_range("2024-01-01", periods=720, freq="30min"), name: hourly(30)["load"]})
    run = nnstudio.train(table, domain="power-load", options=ONCE)
    assert figures(run.analyse("like-days"))[0] == f"{hours * run.forecast()[name + '_predicted'].sum():,.0f}"


def test_an_error_in_the_targets_unit_is_not_shown_as_a_share():
    run = nnstudio.train(hourly(16).rename(columns={"load": "price"}), domain="power-price", options=ONCE)
    assert float(run.verdict.split("off by ")[1].split(":")[0]) == pytest.approx(run.scores["price"]["mae"], rel=1e-3)


@pytest.mark.parametrize(
    ("id", "target", "later", "earlier"),
    [
        ("power-price", "日前电价", "实时电价", "昨日实时电价"),
        ("power-load", "统调负荷", "工业用电量", "计划用电量"),
        ("freight-demand", "货运量", "公路货运量", "上年货运量"),
        ("network-security", "安全评分", "排名", "机房等级"),
        ("small-loan-risk", "损失", "逾期天数", "历史逾期天数"),
        ("customer-segments", "损失", "离网时间", "在网时间"),
        ("weld-bead", "熔深", "深宽比", "板厚"),
    ],
)
def test_what_is_known_only_with_the_target_is_no_input_unless_asked_for(id, target, later, earlier):
    table = hourly(16).set_axis(["时间", target, earlier], axis=1).assign(**{later: lambda t: t[target] ** 0.5})
    usual, asked = (
        nnstudio.train(table, target=target, domain=id, model="ridge", include=include, options=ONCE).inputs
        for include in ([], [later])
    )
    assert earlier in usual and set(asked) - set(usual) == {later}


def test_uneven_readings_are_not_said_to_share_a_time():
    hours = np.tile([24, 24, 10, 38], 20).cumsum()
    table = pd.DataFrame({"hours": hours, "wear": 2 + hours / 1000})
    with pytest.raises(UserError, match="unevenly spaced"):
        nnstudio.train(table, domain="failure-prediction")


def test_a_code_for_blank_that_stays_a_number_is_pointed_out(tmp_path):
    table = driven()
    table.loc[5, "exports"] = -9999
    table.to_csv(tmp_path / "trade.csv", index=False)
    run = nnstudio.train(tmp_path / "trade.csv", target="emissions", model="ridge")
    assert "-9999 looks like a code for blank in: exports." in " ".join(run.notes).replace("“", "").replace("”", "")


def test_trouble_lies_above_for_a_machine_that_began_past_the_limit():
    cycles = np.arange(1, 41)
    wear = 1 + 0.1 * cycles + 0.01 * np.sin(cycles)
    table = pd.concat(
        pd.DataFrame({"cycle": cycles, "machine": name, "wear": wear + start})
        for name, start in (("new", 0), ("old", 8))
    )
    run = nnstudio.train(table, domain="failure-prediction", options=ONCE | {"domain.limit": 6.95})
    rows = first(run.analyse("time-left"), Grid).rows
    assert [(row[0], row[2]) for row in rows] == [("old", "0 periods"), ("new", "20 periods")]
    running_in = pd.DataFrame({"cycle": cycles, "wear": wear + 7 * (cycles < 3)})
    run = nnstudio.train(running_in, domain="failure-prediction", options=ONCE | {"domain.limit": 6.95})
    assert "already" not in first(run.analyse("time-left"), Note).text
