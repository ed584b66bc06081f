"""The Python export of runs that look at earlier rows, and of forecasts."""

import numpy as np
import pandas as pd
import pytest

import nnstudio


@pytest.fixture(scope="module")
def sales():
    """Simulated: 130 days of two shops, with gaps. The last 20 days are for after training."""
    rng, days = np.random.default_rng(2), pd.date_range("2024-01-01", periods=130)
    table = pd.DataFrame({"day": days.repeat(2), "shop": ["东", "west"] * len(days)})
    table["heat"] = 10 + rng.normal(size=len(table)).cumsum()
    table["offer"] = rng.choice(["big", "small"], len(table))
    table["visits"] = 50 + 5 * rng.normal(size=len(table))
    table["y"] = (
        100 + 30 * (table.shop == "东") + 2 * table.heat + 9 * (table.day.dt.day_of_week > 4) + table.visits / 5
    )
    table["z"] = 40 + table.y / 3 + rng.normal(size=len(table))
    table.loc[[30, 211, 225], "y"], table.loc[[50, 214, 216], "heat"] = np.nan, np.nan
    return table.drop(index=[100, 102, 104, 106, 108, 207])


def assert_forecasts(found, expected, keys, same, spreads):
    for name in keys:
        assert list(found.pop(name)) == list(expected[name].to_numpy())
    assert len(found) == 3 * len(spreads)
    same(found, expected, spreads)


def test_lookbacks_go_on_from_the_kept_rows(sales, agrees):
    steps = ["lags", {"id": "moving-average", "options": {"unit": "days"}}, "calendar", "fill", "encode", "scale"]
    table = sales.drop(columns="z")
    run = nnstudio.train(table[:-40], target="y", time="day", series="shop", model="ridge", options={"steps": steps})
    rows = table[-46:].drop(columns="y").sample(frac=1, random_state=0)  # shuffled, and overlapping the kept rows
    rows.iloc[0, 0], rows.iloc[1, 1], rows.iloc[2, 2] = pd.NaT, "new shop", np.nan
    agrees(run, table, rows, "python")
    with pytest.raises(nnstudio.UserError, match="only the Python export"):
        run.export("c", "unused.c")


@pytest.mark.parametrize(
    ("model", "targets", "options"),
    [
        (
            "bp",
            ["y"],
            {
                "model.epochs": 2,
                "model.hidden": [2],
                "forecast.known": ["heat", "offer"],
                "target_steps": ["log", "scale"],
            },
        ),
        (
            "ridge",
            ["y", "z"],
            {"forecast.strategy": "direct", "steps": ["lags", "calendar", "fill", "encode", "scale"]},
        ),
    ],
)
def test_a_forecast_agrees_from_any_history(sales, exported, same, agrees, model, targets, options):
    table = sales[["day", "shop", "heat", "offer", "visits", *targets]]
    run = nnstudio.train(
        table[:-40], target=targets, time="day", series="shop", horizon=4, model=model, options=options
    )
    file, spreads, future = exported(run), table[targets].std().to_dict(), table[-40:].drop(columns=targets)
    agrees(run, table, future[:14][::-1], "python")
    later = pd.concat([table[-44:-20], table[-30:-20].query("shop == '东'").assign(shop="new"), table[-21:-20]])
    early = table[:28].assign(day=table.day - pd.Timedelta(days=700))
    for given in (
        {"horizon": 9, "future": future},
        {
            "history": early[:20].assign(**{name: early[name][16:20] for name in targets}),
            "future": early[20:].drop(columns=targets),
        },
        {"history": later, "future": future[20::2].drop(columns="shop")},
        {"history": table[150:160], "future": table[160:168].drop(columns=["day", *targets])},
    ):
        assert_forecasts(file.forecast(**given), run.forecast(**given), ["day", "shop"], same, spreads)
    with pytest.raises(file.UserError, match=r"needs future values of .*heat"):
        file.forecast()
    with pytest.raises(file.UserError, match="Row 1 is not for a time after the history"):
        file.predict(table[:3])


SLOWER = [pytest.param(id, marks=pytest.mark.slow_export) for id in ("auto", "gm1n", "grey-bp", "wavelet-kalman")]


@pytest.mark.parametrize("model", ["gm11", "kalman", "elman", "last-year", *SLOWER])
def test_every_forecaster_takes_its_own_method_along(exported, same, model):
    rng, months = np.random.default_rng(0), np.arange(60)
    table = pd.DataFrame({"month": pd.date_range("2020-01-31", periods=60, freq="ME"), "x": 20 + rng.normal(size=60)})
    table["y"] = 100 * 1.01**months + 9 * np.sin(months * np.pi / 6) + 2 * table.x
    run = nnstudio.train(table[:-6], target="y", time="month", horizon=3, model=model)
    given = {"history": table[-8:-4], "future": table[-4:].drop(columns="y"), "horizon": 4}
    assert_forecasts(exported(run).forecast(**given), run.forecast(**given), ["month"], same, {"y": table.y.std()})


def test_years_and_numbered_series_with_a_repeated_row(exported, same):
    table = pd.DataFrame({"year": np.arange(2001, 2021).repeat(2), "plant": [7, 12] * 20})
    table["y"] = table.plant * (table.year - 1990) + np.random.default_rng(0).normal(size=40)
    run = nnstudio.train(table[:-4], target="y", time="year", series="plant", horizon=2, model="gm11")
    history = pd.concat([table[-6:-4].assign(y=np.nan), table[-4:], table[-1:].assign(y=400.0)])
    found, expected = exported(run).forecast(history=history), run.forecast(history=history)
    assert_forecasts(found, expected, ["year", "plant"], same, {"y": table.y.std()})


def test_a_month_in_several_rows_is_continued_as_in_the_program(exported, same):
    table = pd.DataFrame({"month": pd.date_range("2022-01-01", periods=30, freq="MS").repeat(2)})
    table["y"] = 50 + np.arange(60) + np.random.default_rng(0).normal(size=60)
    run = nnstudio.train(table, target="y", time="month", horizon=2, model="gm11", options={"forecast.repeats": "sum"})
    file = exported(run)
    for last in ([np.nan, np.nan], [np.nan, 90.0], [np.nan, np.nan, 90.0]):
        history = pd.concat([table[-4:-2].assign(y=70.0), pd.DataFrame({"month": table.month[59], "y": last})])
        assert_forecasts(file.forecast(history=history), run.forecast(history=history), ["month"], same, {"y": 10})


def test_series_and_inputs_that_a_spreadsheet_made_numbers_find_their_kept_rows(sales, agrees):
    table = sales.drop(columns="z").replace({"东": "007", "west": "020", "big": "TRUE", "small": "FALSE"})
    options = {"steps": ["lags", "calendar", "fill", "encode", "scale"]}
    run = nnstudio.train(table[:-40], target="y", time="day", series="shop", model="ridge", options=options)
    rows = table[-40:].drop(columns="y").replace({"007": "7", "020": "20", "TRUE": "1", "FALSE": "0"})
    agrees(run, table, rows, "python")


def test_a_forecast_passes_over_closed_days(sales, agrees):
    table = sales.loc[sales.shop == "west", ["day", "heat", "y"]].dropna()
    past = table[:-20][table.day[:-20].dt.day_of_week < 6]
    run = nnstudio.train(past, target="y", time="day", horizon=4, model="ridge")
    rows = pd.DataFrame({"day": pd.date_range(past.day.max(), periods=15)[1:], "heat": np.arange(14.0)})
    rows = rows[: rows.day.dt.day_of_week[::-1].idxmax() + 1]  # to the last Sunday
    agrees(run, past, rows, "python")
