import numpy as np
import pandas as pd
import pytest

import nnstudio

DAYS, HOURS = pd.date_range("2022-01-01", "2024-03-31"), pd.date_range("2024-01-01", periods=24 * 35, freq="h")
SPRING = DAYS[-140:]
TIMETABLES = {
    "six days": SPRING[SPRING.day_of_week < 6],
    "Sunday to Thursday": SPRING[~SPRING.day_of_week.isin([4, 5])],
    "three days": SPRING[SPRING.day_of_week.isin([0, 2, 4])],
    "weekends": SPRING[SPRING.day_of_week > 4],
    "shop hours": HOURS[(HOURS.hour >= 9) & (HOURS.hour < 17)],
    "office hours": HOURS[HOURS.hour.isin([8, 9, 10, 11, 14, 15]) & (HOURS.day_of_week < 5)],
    "half months by their starts": DAYS[DAYS.day.isin([1, 16])],
    "half months by their ends": DAYS[(DAYS.day == 15) | DAYS.is_month_end],
    "ten days by their starts": DAYS[DAYS.day.isin([1, 11, 21])],
    "ten days by their ends": DAYS[DAYS.day.isin([10, 20, 30]) | (DAYS.is_month_end & (DAYS.month == 2))],
}


def rising(times):
    return pd.DataFrame({"t": times, "y": 100.0 + np.arange(len(times))})


def train(table, horizon=9):
    return nnstudio.train(table, target="y", time="t", horizon=horizon, model="ridge")


@pytest.mark.parametrize("name", TIMETABLES)
def test_a_forecast_keeps_to_the_timetable_of_its_history(name, tmp_path):
    table = rising(TIMETABLES[name])
    run = train(table[:-9])
    run.save(tmp_path / "run.nnstudio")
    ahead = nnstudio.load(tmp_path / "run.nnstudio").forecast()
    assert ahead["t"].tolist() == table["t"][-9:].tolist()
    assert ahead["y_predicted"].to_numpy() == pytest.approx(table["y"][-9:], abs=0.2)
    assert not any("missing from the history" in note or "averaged" in note for note in run.notes)


def test_times_that_are_absent_by_chance_are_gaps():
    days = SPRING[[0, 1, 2, 10, 11, 12, 14, 15, 16, 24, 25, 26]]  # no Sunday, but only half of the rest
    assert train(rising(days), 7).forecast()["t"].tolist() == SPRING[27:34].tolist()


@pytest.mark.parametrize("worked", [5, 6])
def test_rows_of_closed_days_do_not_land_on_the_next_open_one(worked):
    table = pd.DataFrame({"t": SPRING, "x": np.random.default_rng(0).normal(10, 3, len(SPRING))})
    table["y"] = (300 - 10 * table["x"]).where(SPRING.day_of_week < worked)
    run, week = train(table[:-7], worked), table[-8:]  # from Sunday to Sunday
    assert run.forecast(future=week[["t", "x"]])["y_predicted"].tolist() == pytest.approx(week["y"].dropna(), abs=0.5)
    assert run.predict(week[["t", "x"]][:-1])["y_predicted"].tolist() == pytest.approx(
        week["y"][:-1], abs=0.5, nan_ok=True
    )
    ahead = run.forecast(history=week[:1].assign(y=5000.0), future=week[["t", "x"]])
    assert ahead["t"].tolist() == week.dropna()["t"].tolist()
    assert "training never had are left out: 1, such as 2024-03-24" in ahead.attrs["notes"][0]


def test_new_actuals_without_a_date_are_reported():
    table = rising(SPRING)
    later = table[-3:].assign(t=[SPRING[-3], pd.NaT, SPRING[-1]])
    assert "no “t” are left out: 1, the first in row 2" in train(table[:-3]).forecast(history=later).attrs["notes"][0]
