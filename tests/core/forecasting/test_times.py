import numpy as np
import pandas as pd
import pytest

import nnstudio


def train(times, horizon=2, values=None, **keywords):
    values = 100 + np.arange(len(times)) + np.sin(np.arange(len(times))) if values is None else values
    table = pd.DataFrame({"t": times, "y": values})
    return nnstudio.train(table, target="y", time="t", horizon=horizon, model="ridge", **keywords)


@pytest.mark.parametrize(
    "frequency", ["h", "30min", "D", "B", "W-SUN", "28D", "MS", "ME", "QS", "QE", "QS-FEB", "YS", "YE-JUN"]
)
def test_future_rows_are_dated_as_the_history_is(frequency):
    times = pd.date_range("1990-01-01", periods=43, freq=frequency)
    assert train(times[:40], 3).forecast()["t"].tolist() == times[40:].tolist()


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (np.arange(2001, 2021), [2021, 2022]),
        (np.arange(0, 100, 5), [100, 105]),
        (
            [year * 100 + month for year in (2023, 2024) for month in range(1, 13)],
            pd.to_datetime(["2025-01", "2025-02"]),
        ),
        ([f"2024-{month:02}-25" for month in range(1, 13)], pd.to_datetime(["2025-01-25", "2025-02-25"])),
    ],
)
def test_years_counters_and_months_as_numbers_go_on_rightly(times, expected):
    assert train(times).forecast()["t"].tolist() == list(expected)


def test_readings_a_little_early_or_late_keep_their_hour():
    hours = pd.date_range("2024-01-01", periods=122, freq="h")
    jitter = pd.to_timedelta(np.random.default_rng(0).integers(-40, 40, 120), unit="s")
    late, clean = train(hours[:120] + jitter).forecast(), train(hours[:120]).forecast()
    pd.testing.assert_frame_equal(late, clean)


def test_the_order_of_rows_and_copied_rows_change_nothing(daily):
    keywords = {"target": "sales", "time": "day", "horizon": 3, "model": "ridge", "ignore": "warmth"}
    clean = nnstudio.train(daily, **keywords)
    messy = nnstudio.train(pd.concat([daily, daily[10:60]]).sample(frac=1, random_state=0), **keywords)
    pd.testing.assert_frame_equal(messy.forecast(), clean.forecast())
    assert any("counted once: 50" in note for note in messy.notes)


def test_summer_time_is_bridged_averaged_and_reported():
    local = pd.date_range("2023-03-01", "2023-11-15", freq="h", tz="Europe/Berlin").tz_localize(None)
    run = train(local, values=50 + 10 * np.sin(local.hour / 24 * 2 * np.pi) + np.arange(len(local)) % 7 / 10)
    notes = " ".join(run.notes)
    assert "summer time begins was bridged, as on 2023-03-26 02:00:00" in notes
    assert "summer time ends was averaged, as on 2023-10-29 02:00:00" in notes
    assert "missing from the history" not in notes
    assert run.forecast()["t"].tolist() == pd.to_datetime(["2023-11-15 01:00", "2023-11-15 02:00"]).tolist()


def test_a_gap_is_reported_and_does_not_shift_the_weekdays(daily):
    run = nnstudio.train(daily.drop(index=[100, 101, 236]), target="sales", time="day", horizon=7, model="ridge")
    assert any("missing from the history: 3, the first at 2023-04-11" in note for note in run.notes)
    future = pd.DataFrame({"day": pd.date_range("2023-08-29", periods=7), "warmth": 10.0})
    expected = 160 + 15 * (future["day"].dt.day_of_week >= 5)
    assert run.forecast(future=future)["sales_predicted"].to_numpy() == pytest.approx(expected, abs=4)


def test_many_rows_for_one_time_are_asked_about_or_added_up():
    days = pd.date_range("2024-01-01", periods=30).repeat(2)
    with pytest.raises(nnstudio.UserError, match="30 rows have the same time as another, such as 2024-01-01 in row 2"):
        train(days)
    run = train(days, values=np.tile([1.0, 2.0], 30) + np.arange(60) % 3 / 100, options={"forecast.repeats": "sum"})
    assert run.forecast()["y_predicted"].to_numpy() == pytest.approx(3.02, abs=0.03)


@pytest.mark.parametrize(
    ("times", "horizon", "words"),
    [
        (np.arange(2020, 2025), 1, "at least 6 periods, and “t” has 5"),
        (np.arange(2010, 2020), 11, "10 years is too short to forecast 11 ahead"),
        ([*pd.date_range("2024-01-01", periods=30), pd.Timestamp("2042-01-31")], 1, "from 2024-01-30 to 2042-01-31"),
        (["soon", "later"] * 10, 1, "row 1 has “soon”"),
        (np.arange(20), 0, "at least 1"),
    ],
)
def test_a_history_that_cannot_be_forecast_says_why(times, horizon, words):
    with pytest.raises(nnstudio.UserError, match=words):
        train(times, horizon)


@pytest.mark.parametrize("step", ["h", "30min"])
@pytest.mark.parametrize(("night", "words"), [("2024-03-31", "bridged"), ("2024-10-27", "averaged")])
def test_future_drivers_may_cross_a_change_of_the_clocks(night, words, step):
    midnight = pd.Timestamp(night, tz="Europe/Berlin")
    local = pd.date_range(midnight - pd.Timedelta(days=8), midnight + pd.Timedelta(hours=8), freq=step)
    rng, past = np.random.default_rng(0), local < midnight
    table = pd.DataFrame({"t": local.tz_localize(None), "x": rng.normal(10, 3, len(local))})
    table["y"] = 300 - 10 * table["x"] + rng.normal(0, 0.1, len(local))
    run, future = nnstudio.train(table[past], target="y", time="t", horizon=8, model="ridge"), table[~past]
    ahead = run.forecast(future=future[["t", "x"]])
    expected = future.groupby("t")["y"].mean().reindex(ahead["t"]).ffill()
    assert ahead["y_predicted"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1)
    assert words in ahead.attrs["notes"][0]
    with pytest.raises(nnstudio.UserError, match="Cells missing"):
        run.forecast(future=future.loc[~future["t"].dt.hour.isin([1, 2]), ["t", "x"]])
