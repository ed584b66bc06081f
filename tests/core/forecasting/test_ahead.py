import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core import engine
from nnstudio.core.plan import make_plan
from nnstudio.core.reading import from_frame
from nnstudio.core.registry import new_context
from nnstudio.core.settings import start_recipe, with_settings
from nnstudio.core.study import RunStudy
from nnstudio.sdk import ACTUALS, Grid
from nnstudio_plugins.models.pooled import Pooled


@pytest.fixture
def run(daily):
    return nnstudio.train(daily[:200], target="sales", time="day", horizon=7, model="ridge")


def drivers(daily, start, count=7):
    return daily[start : start + count].drop(columns="sales")


def test_a_forecast_follows_its_drivers_and_beats_the_naive_ones(run, daily):
    ahead = run.forecast(7, future=drivers(daily, 200))
    assert list(ahead) == ["day", "sales_predicted", "sales_lower", "sales_upper", "flags"]
    assert np.abs(ahead["sales_predicted"] - daily["sales"][200:207].to_numpy()).mean() < 3
    assert set(run.baselines) == {"The last value", "The value 7 days before"}
    assert all(run.scores["sales"]["mae"] < 0.3 * each["sales"]["mae"] for each in run.baselines.values())
    assert "“warmth” that really came" in " ".join(run.notes)


def test_the_naive_baselines_are_what_they_say(run, daily):
    result, sales = run._record.result, daily["sales"].to_numpy()
    tested = result.tested("sales")
    columns = {baseline.title: tested[k] for k, baseline in enumerate(result.baselines)}
    assert tested["actual"].tolist() == sales[tested["row"]].tolist()
    assert columns["The last value"].tolist() == sales[tested["row"] - tested["step"]].tolist()
    assert columns["The value 7 days before"].tolist() == sales[tested["row"] - 7].tolist()


def test_new_actuals_move_the_forecast_on_with_or_without_overlap(run, daily):
    future = drivers(daily, 220)
    whole, only_new = (run.forecast(history=rows, future=future) for rows in (daily[:220], daily[200:220]))
    assert whole["day"].tolist() == future["day"].tolist()
    pd.testing.assert_frame_equal(only_new, whole)


def test_an_earlier_history_is_not_mixed_with_what_the_run_kept(run, daily):
    assert run.forecast(history=daily[:150], future=drivers(daily, 150))["day"][0] == daily["day"][150]


def test_drivers_may_be_typed_below_the_history_or_given_without_dates(run, daily):
    expected = run.forecast(future=drivers(daily, 200))
    planned = daily[:207].assign(sales=daily["sales"][:200])
    below = nnstudio.train(planned, target="sales", time="day", horizon=7, model="ridge")
    pd.testing.assert_frame_equal(below.forecast(), expected)
    pd.testing.assert_frame_equal(run.forecast(future=drivers(daily, 200)[["warmth"]]), expected)
    shuffled = drivers(daily, 190, 30).sample(frac=1, random_state=0).rename(columns={"warmth": " Warmth"})
    pd.testing.assert_frame_equal(run.forecast(future=shuffled), expected)
    assert (
        run.predict(drivers(daily, 200)[::-1])["sales_predicted"].tolist() == expected["sales_predicted"][::-1].tolist()
    )


def test_missing_drivers_are_named_and_filled_only_on_request(run, daily):
    future = drivers(daily, 200).drop(index=203)
    with pytest.raises(nnstudio.UserError, match="Cells missing: 1, such as “warmth” for 2023-07-23"):
        run.forecast(future=future)
    ahead = run.forecast(future=future, fill=True)
    assert ahead["flags"].str.contains("warmth was itself forecast").tolist() == [day == 3 for day in range(7)]
    assert ahead["sales_predicted"][:3].tolist() == run.forecast(3, future=future)["sales_predicted"].tolist()


def test_an_input_that_is_not_known_in_advance_needs_no_future_and_gives_no_peek(daily, run):
    blind = nnstudio.train(
        daily[:200], target="sales", time="day", horizon=7, model="ridge", options={"forecast.known": []}
    )
    assert blind.forecast()["sales_predicted"].notna().all()
    assert blind.scores["sales"]["mae"] > 3 * run.scores["sales"]["mae"]


def test_a_formula_and_the_parts_of_the_date_need_no_future_values(daily):
    table = daily.drop(columns="warmth").assign(
        month=daily["day"].dt.month, weekday=daily["day"].dt.day_name(), shop="A"
    )
    assert len(nnstudio.train(table, target="sales", time="day", horizon=3, model="ridge").forecast()) == 3


def test_text_drivers_are_matched_by_label(daily):
    offer = np.random.default_rng(1).random(len(daily)) < 0.3
    table = daily.assign(sales=daily["sales"] + 50 * offer, offer=np.where(offer, "yes", "no"))
    run = nnstudio.train(table[:200], target="sales", time="day", horizon=2, model="ridge")
    yes, no = (run.forecast(future=drivers(daily, 200).assign(offer=word))["sales_predicted"] for word in ("YES", "no"))
    assert (yes - no).to_numpy() == pytest.approx(50, rel=0.25)


def test_long_and_wide_tables_train_together_and_growth_goes_on(wards):
    past, truth = wards[wards["month"] < "2022-07"], wards[wards["month"] >= "2022-07"]
    long = nnstudio.train(past, target="cost", time="month", horizon=6, model="ridge")
    assert any("Each value of “ward” is taken as a series" in note for note in long.notes)
    ahead = long.forecast()
    assert ahead[["month", "ward"]].to_numpy().tolist() == truth[["month", "ward"]].to_numpy().tolist()
    assert ahead["cost_predicted"].to_numpy() == pytest.approx(truth["cost"], rel=0.05)
    wide = past.pivot(index="month", columns="ward", values="cost").reset_index()
    ahead = nnstudio.train(wide, target=["外科", "Eyes", "Skin"], time="month", horizon=6, model="ridge").forecast()
    assert ahead["Eyes_predicted"].to_numpy() == pytest.approx(truth["cost"][truth["ward"] == "Eyes"], rel=0.05)


def test_a_closed_series_is_left_out_and_a_new_one_is_forecast(wards):
    run = nnstudio.train(wards[:120], target="cost", time="month", series="ward", horizon=3, model="ridge")
    ahead = run.forecast()
    assert set(ahead["ward"]) == {"外科", "Eyes"}
    assert "not forecast: “Skin”" in ahead.attrs["notes"][0]
    new = run.forecast(history=wards[40:48].assign(ward="Teeth"))
    assert set(new["ward"]) == {"Teeth"}
    assert new["cost_predicted"].to_numpy() == pytest.approx(wards["cost"][47], rel=0.2)
    assert (new["cost_upper"] > 1.01 * new["cost_predicted"]).all()


def test_bands_of_random_walks_widen_as_the_root_of_the_step_and_hold():
    steps = np.random.default_rng(0).normal(size=(60, 130))
    walks = pd.DataFrame(
        {"k": np.arange(60).repeat(130), "t": np.tile(np.arange(130), 60), "y": steps.cumsum(1).ravel()}
    )
    run = nnstudio.train(walks[walks["t"] < 121], target="y", time="t", series="k", horizon=9, model="ridge")
    ahead, truth = run.forecast(), walks["y"][walks["t"] >= 121].to_numpy()
    half = (ahead["y_upper"] - ahead["y_predicted"]).groupby(ahead["t"]).mean().to_numpy()
    assert half == pytest.approx(1.96 * np.sqrt(np.arange(1, 10)), rel=0.15)
    assert 0.9 < np.mean((ahead["y_lower"] <= truth) & (truth <= ahead["y_upper"])) < 0.99
    assert run.scores["y"]["coverage"] == pytest.approx(0.95, abs=0.025)
    further = run.forecast(12)
    assert further["flags"].str.contains("Further ahead").tolist()[:12] == [False] * 9 + [True] * 3


def test_what_has_never_been_negative_is_not_forecast_so():
    table = pd.DataFrame({"t": np.arange(30), "y": np.linspace(30, 1, 30) + np.arange(30) % 2 / 10})
    ahead = nnstudio.train(
        table, target="y", time="t", horizon=8, model="ridge", options={"forecast.form": "difference"}
    ).forecast()
    assert ahead["y_predicted"].iloc[-1] == ahead["y_lower"].min() == 0


def test_a_saved_project_forecasts_the_same_and_a_copy_without_data_needs_history(run, daily, tmp_path):
    future = drivers(daily, 200)
    run.save(tmp_path / "whole.nnstudio")
    run.save(tmp_path / "bare.nnstudio", data=False)
    whole, bare = (nnstudio.load(tmp_path / f"{name}.nnstudio") for name in ("whole", "bare"))
    pd.testing.assert_frame_equal(whole.forecast(future=future), run.forecast(future=future))
    with pytest.raises(nnstudio.UserError, match="saved without data"):
        bare.forecast(future=future)
    pd.testing.assert_frame_equal(bare.forecast(history=daily[:200], future=future), run.forecast(future=future))


def test_a_scenario_changes_the_forecast_by_the_driver_s_effect(run, daily):
    colder = [{"name": "cold", "changes": [{"column": "warmth", "how": "add", "amount": -5}]}]
    views = run.analyse("scenarios", options={"scenarios": colder}, tables={"future": drivers(daily, 200)})
    table = [view for view in views if isinstance(view, Grid)][1]
    assert table.rows[1][2] == pytest.approx(7 * 20, rel=0.15)


def test_a_search_is_judged_by_backtests(daily):
    options = {"tuning.search": "random", "tuning.trials": 3, "validation.method": "holdout"}
    run = nnstudio.train(daily[:200], target="sales", time="day", horizon=3, model="elm", options=options)
    assert len(run.analyse("search")[1].rows) > 1
    assert run.scores["sales"]["mae"] < run.baselines["The last value"]["sales"]["mae"]


def test_a_model_that_was_not_trained_to_forecast_says_so(daily):
    with pytest.raises(nnstudio.UserError, match="not trained to forecast"):
        nnstudio.train(daily, target="sales", model="ridge").forecast(3, history=daily)


def test_a_later_negative_value_changes_no_earlier_forecast_but_lifts_the_floor():
    table = pd.DataFrame({"t": np.arange(60), "y": np.maximum(100 - 2.0 * np.arange(60), 0.5)})
    keywords = {"target": "y", "time": "t", "horizon": 6, "model": "kalman"}
    before, after = (nnstudio.train(t, **keywords) for t in (table, table.assign(y=[*table["y"][:-1], -1])))
    assert before._record.result.held_out.predicted.tolist() == after._record.result.held_out.predicted.tolist()
    assert before.forecast(history=pd.DataFrame({"t": [60, 61], "y": [-9, -20]}))["y_predicted"].max() < 0


def test_a_model_that_reads_no_input_asks_for_none(daily):
    run = nnstudio.train(daily, target="sales", time="day", horizon=3, model="kalman")
    assert len(run.forecast()) == 3 and "really came" not in " ".join(run.notes)


@pytest.mark.parametrize(("labels", "saved"), [("1 2 3", False), ("1.1 1.10 1.2", False), ("1.1 1.10 1.2", True)])
def test_series_whose_names_are_digits_keep_them(wards, labels, saved, tmp_path):
    table = wards.assign(ward=np.repeat(labels.split(), 48))
    table.to_csv(path := tmp_path / "wards.csv", index=False)
    run = nnstudio.train(path if saved else table, target="cost", time="month", series="ward", horizon=1, model="ridge")
    assert run.forecast()["ward"].tolist() == run.forecast(history=table)["ward"].tolist() == labels.split()


def test_a_tiny_noisy_target_does_not_decide_the_error_in_the_verdict(wards):
    table = wards[:48].assign(crumbs=np.random.default_rng(0).exponential(1, 48))
    run = nnstudio.train(table, target=["cost", "crumbs"], time="month", horizon=1, model="ridge")
    assert run.scores["crumbs"]["wape"] > 0.3
    assert f"off by {run.scores['cost']['wape']:.1%}" in run.verdict


@pytest.mark.parametrize(
    "options",
    [
        {"forecast.input_lags": "warmth: 9"},
        {"steps": [{"id": "lags", "options": {"lags": [9]}}, "fill", "scale"], "forecast.input_lags": "0"},
    ],
)
def test_inputs_from_before_the_first_actual_feed_the_lags(daily, options):
    table = daily.assign(sales=200 - 4 * daily["warmth"].shift(9))
    options = options | {"forecast.lags": [1], "forecast.form": "level", "validation.method": "holdout"}
    run = nnstudio.train(table[:200], target="sales", time="day", horizon=3, model="ridge", options=options)
    history = table[200:230].assign(day=lambda rows: rows["day"] - pd.Timedelta(days=1000))
    future = history[27:].drop(columns="sales")
    ahead = run.forecast(history=history[:27].assign(sales=history["sales"][25:27]), future=future)
    assert ahead["sales_predicted"].to_numpy() == pytest.approx(history["sales"][27:], abs=2)


def test_inputs_from_before_the_first_actual_feed_the_steps_in_training(daily):
    table = daily.assign(sales=daily["sales"][30:])
    steps = [{"id": "lags", "options": {"lags": [9]}}, "fill", "scale"]
    settings = {"targets": ["sales"], "time": "day", "horizon": 3, "model": "ridge", "steps": steps}
    plan = make_plan(from_frame(table), with_settings(start_recipe(None), settings))
    assert plan.lattice.periods == 210
    assert plan.inputs.filter(like="9").iloc[:, 0].tolist() == daily["warmth"][21:-9].tolist()


def test_midnight_shows_its_time_among_other_hours(daily):
    hourly = daily.assign(day=pd.date_range("2023-01-01", periods=len(daily), freq="h"))
    options = {"validation.method": "holdout"}
    run = nnstudio.train(hourly[:216], target="sales", time="day", horizon=2, model="ridge", options=options)
    times = ["2023-01-10 00:00:00", "2023-01-10 01:00:00"]
    for given in ({}, {"future": drivers(hourly, 216, 2)}):  # the drivers to type, and then the forecast
        grid = next(view for view in run.analyse("ahead", **given) if isinstance(view, Grid))
        assert [row[0] for row in grid.rows] == times


def test_blanks_and_missing_columns_in_new_actuals_erase_nothing(run, daily):
    future = drivers(daily, 210)
    blanked = daily[150:210].assign(sales=daily["sales"][200:], warmth=daily["warmth"][200:])
    expected = run.forecast(history=daily[200:210], future=future)
    pd.testing.assert_frame_equal(run.forecast(history=blanked, future=future), expected)
    wide = nnstudio.train(daily, target=["sales", "warmth"], time="day", horizon=3, model="ridge")
    pd.testing.assert_frame_equal(wide.forecast(history=daily[-50:][["day", "sales"]]), wide.forecast())


def test_future_dates_or_series_under_another_heading_are_not_passed_over(run, daily, wards):
    with pytest.raises(nnstudio.UserError, match="have “when” but no “day”"):
        run.forecast(future=drivers(daily, 197, 10).rename(columns={"day": "when"}))
    wards = wards.assign(beds=np.arange(len(wards)) % 7)
    several = nnstudio.train(wards, target="cost", time="month", series="ward", horizon=1, model="ridge")
    with pytest.raises(nnstudio.UserError, match="have “unit” but no “ward”"):
        several.forecast(future=pd.DataFrame({"unit": ["Eyes", "Skin"], "beds": [1, 6]}))


def test_a_gap_before_new_actuals_is_reported(run, daily):
    notes = run.forecast(history=daily[205:210], future=drivers(daily, 210)).attrs["notes"]
    assert "missing from the history: 5, the first at 2023-07-20" in " ".join(notes)


def test_actuals_that_are_loaded_day_by_day_add_up_and_a_correction_keeps_the_rest(run, daily):
    def loaded(*parts):
        study = run._study()
        for part in parts:
            actuals = study.after_earlier_rows(ACTUALS, from_frame(part))
            study = RunStudy(study.project.with_attached("actuals", actuals), study.run, study.ctx)
        return study.history()["sales"].tolist()

    assert loaded(daily[200:203], daily[203:204], daily[204:205]) == daily["sales"][:205].tolist()
    assert loaded(daily[210:220], daily[200:210]) == daily["sales"][:220].tolist()
    corrected = daily["sales"][:220].mask(daily.index[:220] == 203, 1.0).tolist()
    assert loaded(daily[200:220], daily[203:204].assign(sales=1.0)) == corrected
    assert loaded(daily[["warmth"]], daily[200:205]) == daily["sales"][:205].tolist()


def test_actuals_that_contradict_the_table_are_named(run, daily):
    later = daily[195:205].assign(sales=daily["sales"].mask(daily.index == 196))
    same, other = (run._study(tables={"actuals": rows}) for rows in (later, later.fillna({"sales": 1.0})))
    assert same.history()["sales"].tolist() == daily["sales"][:205].tolist() and not same.notes
    assert other.history()["sales"][196] == 1 and "used instead: 1, such as 2023-07-16." in other.notes[0]


def test_stop_scores_a_slow_forecaster_and_its_yardstick_on_the_same_few_origins(monkeypatch):
    monkeypatch.setattr("nnstudio.core.forecasting.backtest.SCORING_SECONDS", -1)
    months = pd.date_range("1990-01-01", periods=240, freq="MS")
    table = pd.DataFrame({"month": months, "amount": 100 + np.random.default_rng(0).normal(size=240).cumsum()})
    ctx, backtest = new_context(), Pooled.backtest

    def stopping(*arguments):
        ctx.control.stop = True
        return backtest(*arguments)

    monkeypatch.setattr(Pooled, "backtest", stopping)
    recipe = with_settings(start_recipe("hospital-budget"), {"horizon": 2, "validation.method": "holdout"})
    run = engine.train(from_frame(table), recipe, ctx)
    held = run.result.held_out
    assert "stopped this run" in run.warnings[0] and np.count_nonzero(held.steps == 1) == 12
    assert held.actual[:, 0].tolist() == table["amount"][held.rows].tolist()
    assert held.baselines[0][:, 0] == pytest.approx(1.05 * table["amount"][held.rows - 12])
