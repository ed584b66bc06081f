"""Lags, averages, changes and running totals, beside pandas."""

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.lookback import as_if_steady
from nnstudio.core.registry import registry
from nnstudio.sdk import Setup, StepChoice, UserError

RNG = np.random.default_rng(0)
DAYS = pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(1, 9, 70).cumsum() * 12, "h")
X = pd.Series(np.where(RNG.random(70) < 0.15, np.nan, RNG.integers(-3, 9, 70)), DAYS)
HALF_LIFE = pd.Timedelta(days=5 * np.log(2))


def derived(id, time="day", x=X, **options):
    columns = pd.DataFrame({"day": DAYS, "number": np.arange(70.0), "x": np.asarray(x)})
    return registry().create(StepChoice(id=id, options=options)).derive(columns, Setup(("y",), time))


@pytest.mark.parametrize(
    ("id", "options", "name", "expected"),
    [
        ("lags", {"lags": "1, 3"}, "lag 3", X.shift(3)),
        ("lags", {"lags": 100}, "lag 100", X.shift(100)),
        ("moving-average", {}, "mean 7", X.rolling(7, min_periods=1).mean()),
        ("moving-average", {"unit": "days", "lengths": 5}, "mean 5 days", X.rolling("5D").mean()),
        ("moving-average", {"method": "exponential"}, "exp. mean 7", X.ewm(span=7).mean()),
        (
            "moving-average",
            {"method": "exponential", "unit": "days", "lengths": 10},
            "exp. mean 10 days",
            X.ewm(halflife=HALF_LIFE, times=DAYS).mean(),
        ),
        ("change", {"lag": 2}, "difference 2", X.diff(2)),
        ("change", {"method": "growth"}, "growth 1", X.diff() / X.shift().abs().replace(0, np.nan)),
        ("accumulate", {}, "total", X.ffill().cumsum()),
        ("accumulate", {"length": 4}, "total", X.ffill().rolling(4, min_periods=1).sum()),
    ],
)
def test_each_step_gives_what_pandas_gives(id, options, name, expected):
    assert derived(id, **options)[f"x ({name})"].to_numpy() == pytest.approx(expected.to_numpy(), 1e-5, nan_ok=True)


@pytest.mark.parametrize(("id", "options"), [("moving-average", {}), ("accumulate", {"length": 7})])
def test_a_huge_reading_counts_only_while_it_is_in_the_window(id, options):
    overloaded = derived(id, x=np.r_[9.9e37, X[1:]], **options)
    assert overloaded[12:].equals(derived(id, **options)[12:])


@pytest.mark.parametrize(
    ("id", "options", "x", "expected"),
    [
        ("change", {}, (100 + 0.1 * np.arange(70)).round(1), 0.1),
        ("change", {}, 7 + np.arange(70) / 12, 1 / 12),
        ("change", {"method": "growth"}, 1.003 ** np.arange(70), 0.003),
        ("moving-average", {}, np.full(70, 3.37), 3.37),
        ("moving-average", {"method": "exponential"}, np.full(70, 3.37), 3.37),
        ("moving-average", {"lengths": 5}, [0.1, 0.2, -0.3, 0.7, -0.7] * 14, 0),
        ("accumulate", {"length": 5}, [0.1, 0.2, -0.3, 0.7, -0.7] * 14, 0),
    ],
)
def test_what_is_flat_on_paper_has_no_rounding_errors_to_scale_up(id, options, x, expected):
    assert derived(id, x=x, **options).iloc[4:, -1].unique() == pytest.approx([expected], 1e-8, 0)


def test_steps_act_on_the_chosen_columns_and_never_unasked_on_the_time():
    assert list(derived("lags", time="number"))[3:] == ["x (lag 1)"]
    assert list(derived("lags", columns="number"))[3:] == ["number (lag 1)"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"columns": "y"}, "is a target"), ({"columns": "z"}, "no such column"), ({"unit": "days"}, "need dates")],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(UserError, match=message):
        derived("moving-average", time="number", **options)


def test_a_lag_lets_a_line_learn_a_late_effect():
    x = np.random.default_rng(1).normal(size=200)
    table = pd.DataFrame({"t": np.arange(200), "x": x, "y": 3 * np.roll(x, 2)})[::-1]
    options = {"steps": [{"id": "lags", "options": {"lags": [2]}}, "fill", "scale"]}
    assert nnstudio.train(table, target="y", time="t", model="ridge", options=options).scores["y"]["r2"] > 0.99


@pytest.mark.parametrize("times", [pd.bdate_range("2024-01-01", periods=70), np.arange(1950, 2020)])
def test_rows_whose_lags_reach_across_skipped_ones_are_flagged(times):
    table = pd.DataFrame({"t": times, "x": np.arange(70) % 3, "y": np.arange(70) % 11})
    options = {"steps": [{"id": "lags", "options": {"lags": [2]}}, "calendar", "fill", "scale"]}
    run = nnstudio.train(table[:50], target="y", time="t", model="ridge", options=options)
    assert (run.predict(table[50:])["flags"] == "").all()
    assert run.predict(table[60:64])["flags"].tolist() == ["Earlier rows are missing"] * 2 + [""] * 2


def steady(*choices):
    cases = pd.DataFrame({"day": DAYS[[5, 5, 2]], "x": [1.0, 100.0, -3.0]})
    steps = [registry().create(StepChoice(id=id, options=options)) for id, options in choices]
    return as_if_steady(cases, ["x"], steps, Setup(("y",), "day"))


@pytest.mark.parametrize(
    ("choices", "times"),
    [
        ([("lags", {"lags": 3}), ("change", {"lag": 2})], 0),
        ([("lags", {"lags": 3}), ("accumulate", {"length": 4})], 4),
        ([("moving-average", {"method": "exponential"})], 1),
        ([("moving-average", {"unit": "days"})], 1),
    ],
)
def test_steady_cases_do_not_touch_each_other(choices, times):
    assert steady(*choices).iloc[:, -1].tolist() == pytest.approx([times, 100 * times, -3 * times])


def test_a_total_of_all_rows_has_no_steady_value():
    with pytest.raises(UserError, match="Give the step a length"):
        steady(("accumulate", {}))
