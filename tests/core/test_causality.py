"""Later rows never change an earlier feature or forecast, and rows that continue a table need no overlap.

The tables are simulated: three monthly series in shuffled order, with gaps, blank inputs and a late start.
"""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.registry import registry
from nnstudio.sdk import Forecaster, Lookback

MONTHS = pd.date_range("2015-01-01", periods=60, freq="MS")
TRAINED, HORIZON, SEEDS = 40, 3, range(3)
FORECASTERS = [c.id for c in registry().of_kind("model") if issubclass(c, Forecaster) and c.offered and not c.domains]
LOOKBACKS = [c.id for c in registry().of_kind("preprocessor") if issubclass(c, Lookback) and not c.domains]
STEPS = {id: [id] for id in LOOKBACKS} | {
    "days": [{"id": "moving-average", "options": {"unit": "days", "lengths": [100]}}],
    "fading days": [{"id": "moving-average", "options": {"unit": "days", "lengths": [100], "method": "exponential"}}],
    "chained": [{"id": "change", "options": {"method": "growth"}}, "moving-average", "lags"],
}
CASES = [*((id, None) for id in (*FORECASTERS, "ridge")), *(("ridge", steps) for steps in STEPS)]


def simulated():
    rng = np.random.default_rng(0)
    table = pd.MultiIndex.from_product([list("abc"), MONTHS], names=["site", "month"]).to_frame(index=False)
    t = np.tile(np.arange(60), 3)
    table["x"] = rng.normal(10, 1, 180) + 0.05 * t
    table["y"] = np.repeat([1, 30, 500], 60) * (table["x"] + np.sin(t * np.pi / 6) + rng.normal(0, 0.2, 180))
    table.loc[[7, 70, 71, 103], "x"] = table.loc[[15, 46, 47, 99], "y"] = np.nan
    return table.drop(index=[20, 21, 90, *range(120, 130)]).sample(frac=1, random_state=0)


TABLE = simulated()


def between(table, first, end):
    return table[table["month"].isin(MONTHS[first:end])]


def disturbed(cut, rng, columns=("x", "y")):
    """From month `cut` on: other values of quite another size, some zero or negative, and other gaps."""
    table, later = TABLE.copy(), TABLE["month"] >= MONTHS[cut]
    for name in columns:
        table.loc[later, name] *= rng.choice([-1, 0, 0.1, 7, np.nan if name == "y" else 3], later.sum())
    return table


def train(table, model, steps, horizon, **options):
    options |= {"validation.method": "holdout", "steps": [*STEPS.get(steps, []), "calendar", "fill", "encode", "scale"]}
    return nnstudio.train(table, target="y", time="month", series="site", horizon=horizon, model=model, options=options)


@cache
def trained(model, steps, horizon):
    return train(between(TABLE, 0, TRAINED), model, steps, horizon)


def predicted(rows):
    return rows.sort_values(["site", "month"])["y_predicted"].to_numpy()


@pytest.mark.parametrize("steps", STEPS)
def test_later_rows_change_no_earlier_prediction(steps):
    run = trained("ridge", steps, None)
    before = run.predict(between(TABLE, TRAINED, 60))
    for rng in map(np.random.default_rng, SEEDS):
        cut = rng.integers(TRAINED + 1, 58)
        after = run.predict(between(disturbed(cut, rng), TRAINED, 60))
        assert predicted(between(after, 0, cut)) == pytest.approx(predicted(between(before, 0, cut)), rel=1e-9)
        assert predicted(after) != pytest.approx(predicted(before))


@pytest.mark.parametrize("steps", STEPS)
def test_rows_that_continue_the_table_are_predicted_as_if_it_came_with_them(steps):
    run = trained("ridge", steps, None)
    alone, whole = run.predict(between(TABLE, TRAINED, 60)), between(run.predict(TABLE), TRAINED, 60)
    assert predicted(alone) == pytest.approx(predicted(whole), rel=1e-9)
    assert not alone["flags"].str.contains("Earlier rows").any()


@pytest.mark.parametrize(("model", "steps"), CASES)
def test_later_actuals_need_no_overlap_and_later_drivers_change_no_earlier_forecast(model, steps):
    run = trained(model, steps, HORIZON)
    for rng in map(np.random.default_rng, SEEDS[:2]):
        origin = rng.integers(44, 57)
        future, other = (between(each, origin, 60).drop(columns="y") for each in (TABLE, disturbed(origin + 2, rng)))
        whole = run.forecast(history=between(TABLE, 0, origin), future=future)
        alone = run.forecast(history=between(TABLE, TRAINED, origin), future=future)
        assert predicted(alone) == pytest.approx(predicted(whole), rel=1e-7)
        after = run.forecast(history=between(TABLE, TRAINED, origin), future=other)
        early = [predicted(between(each, origin, origin + 2)) for each in (after, whole)]
        assert early[0] == pytest.approx(early[1], rel=1e-7)


@pytest.mark.parametrize(("model", "steps"), CASES)
def test_a_backtest_is_what_would_have_been_forecast_then_whatever_came_later(model, steps):
    rng = np.random.default_rng(len(f"{model}{steps}"))
    cut = rng.integers(52, 56)
    # Outcomes change from the cut on, and drivers, which are known in advance, once the horizon is past.
    other = disturbed(cut + HORIZON, rng, ["x"])
    other.loc[other["month"] >= MONTHS[cut], "y"] *= rng.choice([-2, 0, 9])
    runs = [train(table, model, steps, HORIZON, **{"validation.refit": False}) for table in (TABLE, other)]
    first, second = (run._record.result.tested("y") for run in runs)
    origins = MONTHS.get_indexer(first["time"]) - first["step"] + 1
    assert second["predicted"][origins <= cut].tolist() == pytest.approx(first["predicted"][origins <= cut].tolist())
    assert second["actual"].tolist() != pytest.approx(first["actual"].tolist())
    then = runs[1].forecast(history=between(TABLE, 0, cut), future=between(TABLE, cut, 60).drop(columns="y"))
    assert sorted(then["y_predicted"]) == pytest.approx(sorted(first["predicted"][origins == cut]))


def test_a_later_negative_value_changes_no_earlier_backtest():
    falling = pd.DataFrame({"month": MONTHS, "site": "a", "y": np.maximum(100 - 2.0 * np.arange(60), 0.5)})
    tables = falling, falling.assign(y=[*falling["y"][:-1], -1])
    runs = [train(table, "kalman", None, HORIZON, **{"model.logarithm": False}) for table in tables]
    first, second = (run._record.result.tested("y")["predicted"].tolist() for run in runs)
    assert second == pytest.approx(first)


def test_with_no_past_every_row_that_chained_steps_get_wrong_is_flagged(tmp_path):
    run, rows = trained("ridge", "chained", None), between(TABLE, TRAINED, 60)
    run.save(tmp_path / "shared.nnstudio", data=False)
    bare = nnstudio.load(tmp_path / "shared.nnstudio").predict(rows)
    wrong = ~np.isclose(bare["y_predicted"], run.predict(rows)["y_predicted"])
    assert wrong.any()
    assert bare["flags"][wrong].str.contains("Earlier rows").all()


@pytest.mark.parametrize("model", ["gm11", "kalman"])
def test_a_model_that_uses_no_inputs_asks_for_no_future_ones(model):
    assert trained(model, None, HORIZON).forecast()["y_predicted"].notna().sum() == 3 * HORIZON
