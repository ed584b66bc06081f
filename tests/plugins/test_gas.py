import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from scipy.stats import linregress

import nnstudio
from nnstudio.core.registry import new_context
from nnstudio.sdk import Figures, Grid, Note, Setup, UserError
from nnstudio.sdk.options import DomainChoice
from nnstudio_plugins.domains.gas.curve import Curve
from nnstudio_plugins.domains.gas.example import LOAD, example
from nnstudio_plugins.domains.gas.heating import _force, _gloom
from nnstudio_plugins.domains.gas.peak import peak_day
from nnstudio_plugins.domains.gas.weather import felt

QUICK = {"validation.method": "holdout", "validation.refit": False, "forecast.form": "difference"}


def network(days=800, per_day=1, seed=0):
    """Simulated: 200 a day, and 20 for each degree below 14."""
    rng, times = (
        np.random.default_rng(seed),
        pd.date_range("2021-01-01", periods=days * per_day, freq=f"{24 // per_day}h"),
    )
    warmth = 10 - 14 * np.cos(times.day_of_year.to_numpy() / 58.1) + rng.normal(0, 3, days).repeat(per_day)
    load = (200 + 20 * np.maximum(14 - warmth, 0)) / per_day * rng.normal(1, 0.01, len(times))
    return pd.DataFrame({"date": times, "load": load, "temperature": warmth})


def train(table, horizon=7, options=None, **job):
    options = QUICK | {"domain.country": "GB"} | (options or {})
    return nnstudio.train(table, domain="gas-load", horizon=horizon, model="ridge", options=options, **job)


def tidied(table, learned=None, **options):
    domain = new_context().create(DomainChoice(id="gas-load", options=options))
    setup = Setup(("load",), "date", roles={"temperature": ("temperature",)}, domain=dict(domain.options))
    return domain.tidy(table, setup, learned)


def first(views, kind):
    return next(view for view in views if isinstance(view, kind))


def figures(views):
    return {item.title: item.value for item in first(views, Figures).items}


@pytest.fixture(scope="module")
def table():
    return network()


@pytest.fixture(scope="module")
def run(table):
    return train(table[:-7])


@pytest.fixture(scope="module")
def week(table):
    return {"future": table[-7:].drop(columns="load")}


def test_effective_temperature_is_half_of_todays_and_half_of_yesterdays(table):
    made = felt({"date": table["date"].to_numpy(), "t": table["temperature"].to_numpy()}, "date", "t", 0.5)
    assert made["t (effective)"] == pytest.approx(table["temperature"].ewm(alpha=0.5, adjust=False).mean())
    spell = felt({"date": table["date"].to_numpy()[:9], "t": np.array([5.0] * 5 + [-5] * 3 + [20])}, "date", "t", 0.5)
    assert spell["t (days of cold spell)"][5:].tolist() == [1, 2, 3, 0]


def test_the_base_slope_and_growth_are_recovered(table):
    days = np.arange(800.0)
    curve = Curve.of(
        table["temperature"].to_numpy(), table["load"].to_numpy() * np.exp(0.06 * (days - 799) / 365), days
    )
    assert (curve.base, curve.floor, curve.slope, curve.growth) == pytest.approx((14, 200, 20, 0.06), rel=0.04)


def test_words_for_the_sky_and_the_wind_are_read():
    assert [_gloom(words) for words in ("晴", "晴转多云", "Partly cloudy", "Light snow")] == [0, 0.2, 0.2, 1]
    assert [_force(words) for words in ("东北风3-4级", "NW 15", "微风")] == [3.5, 15, 1]


def test_the_forecast_follows_the_weather_and_fahrenheit_gives_the_same(table, run, week):
    celsius = run.forecast(**week)["load_predicted"].to_numpy()
    assert celsius == pytest.approx(table["load"][-7:], rel=0.035)
    other = table.assign(temperature=table["temperature"] * 1.8 + 32)
    again = train(other[:-7])
    assert again.forecast(future=other[-7:])["load_predicted"].to_numpy() == pytest.approx(celsius, rel=0.005)
    assert figures(again.analyse("gas-temperature"))["Base temperature"].endswith("°F")


def test_meter_faults_are_found_but_a_cold_snap_and_a_new_customer_are_not(table):
    faulty = table.copy()
    faulty.loc[470, ["temperature", "load"]] = -2, 520
    faulty.loc[700:, "load"] *= 1.3
    faulty.loc[[100, 200, 300], "load"] *= [0, 10, 0.4]
    faulty.loc[400:403, "load"] = faulty.loc[399, "load"]
    result = tidied(faulty)
    assert np.flatnonzero(result.frame["load"].isna()).tolist() == [100, 200, 300, 401, 402, 403]
    assert first(result.views, Grid).links == (100, 200, 300, 401, 402, 403)
    assert not tidied(faulty, screen=False).frame["load"].hasnans
    for end in (101, 301, 402):
        assert tidied(faulty[:end]).frame["load"].equals(result.frame["load"][:end])


def test_the_first_years_heating_season_begins_and_ends_with_no_bad_reading(table):
    heated = table.assign(load=table["load"] + 400 * ~table["date"].dt.strftime("%m-%d").between("03-16", "11-14"))
    heated.loc[150, "load"] *= 2.5
    assert np.flatnonzero(tidied(heated).frame["load"].isna()).tolist() == [150]


def test_a_bad_latest_reading_is_reported_and_does_not_move_the_forecast(table, run, week):
    history = table[:-7].copy()
    history.loc[history.index[-1], "load"] *= 10
    forecast = run.forecast(history=history, **week)
    assert forecast["date"].tolist() == table["date"][-7:].tolist()
    assert forecast["load_predicted"].to_numpy() == pytest.approx(table["load"][-7:], rel=0.06)
    assert any("look wrong" in note for note in forecast.attrs["notes"])


def test_hours_are_summed_to_gas_days_through_summer_time_and_gaps():
    times = pd.date_range("2023-03-01 06:00", "2023-11-05 09:00", freq="h", tz="Europe/Berlin").tz_localize(None)
    hours = pd.DataFrame({"date": times, "load": 10.0, "temperature": np.arange(len(times)) / 1000})
    hours = hours[
        (hours["date"] != "2023-06-01 12:00") & ~hours["date"].between("2023-07-01 08:00", "2023-07-01 20:00")
    ]
    days = tidied(hours, period="day", gas_day_start=6).frame.set_index("date")["load"]
    assert days[["2023-03-01", "2023-03-25", "2023-10-28", "2023-06-01"]].tolist() == [240, 230, 250, 240]
    assert days.index[days.isna()].strftime("%m-%d").tolist() == ["07-01", "11-05"]


def test_summed_hours_take_a_daily_or_an_hourly_weather_forecast():
    hours = network(60, 24).assign(date=lambda rows: rows["date"] + pd.Timedelta(hours=8))
    run = train(hours[:-48], 2, {"domain.period": "day", "domain.gas_day_start": 8})
    daily = pd.DataFrame({"date": pd.date_range("2021-02-28", periods=2), "temperature": hours["temperature"][-48::24]})
    for future in (daily, hours[-48:].drop(columns="load")):
        forecast = run.forecast(future=future)
        assert forecast["date"].tolist() == daily["date"].tolist()
        assert forecast["load_predicted"].to_numpy() == pytest.approx(
            hours["load"][-48:].to_numpy().reshape(2, 24).sum(axis=1), rel=0.03
        )


def test_hourly_networks_get_every_tab_and_whole_gas_days(tmp_path):
    both = pd.concat([network(50, 24, seed).assign(city=city) for seed, city in enumerate(["=North", "South"])])
    past = both["date"] < "2021-02-18"
    run, tables = train(both[past], 36, {"domain.gas_day_start": 6}, series="city"), {"future": both[~past]}
    south = both[both["city"] == "South"].set_index("date")["load"]
    days = first(run.analyse("gas-nomination", tables=tables, options={"series": "South"}), Grid).rows
    came = [south[f"2021-02-{day} 06:00" : f"2021-02-{day + 1} 05:00"].sum() for day in (17, 18)]
    assert [row[2].value for row in days] == pytest.approx(came, rel=0.03)
    for id in ("gas-temperature", "gas-cold-days", "gas-months", "gas-record", "holiday-calendar"):
        assert run.analyse(id, tables=tables)
    run.export("gas-nomination-sheet", tmp_path / "n.xlsx", tables=tables)
    rows = (
        CalamineWorkbook.from_path(tmp_path / "n.xlsx").get_sheet_by_name("Hours", load_merged_cells=False).to_python()
    )
    assert sum(row[0] == "=North: load" for row in rows) == 36


def test_five_degrees_colder_adds_five_times_the_slope(run, week):
    rows = first(run.analyse("gas-nomination", tables=week), Grid).rows
    assert [row[5] - row[2].value for row in rows] == pytest.approx([100] * 7, rel=0.1)
    assert "Type or paste the weather" in first(run.analyse("gas-nomination"), Note).text


def test_degree_days_among_the_drivers_get_colder_too(table):
    table = table.assign(HDD=np.maximum(14 - table["temperature"], 0), damp=np.arange(len(table)) % 11)
    week = {"future": table[-7:].drop(columns="load")}
    rows = first(train(table[:-7]).analyse("gas-nomination", tables=week), Grid).rows
    assert [row[5] - row[2].value for row in rows] == pytest.approx([100] * 7, rel=0.1)


def test_the_lowest_and_highest_will_do_if_the_mean_is_left_empty(table):
    mean = table["temperature"]
    table = table.assign(temperature=np.nan, tmin=mean - 4, tmax=mean + 4)
    ahead = train(table[:-7]).forecast(future=table[-7:][["date", "tmin", "tmax"]])
    assert ahead["load_predicted"].to_numpy() == pytest.approx(table["load"][-7:], rel=0.05)
    with pytest.raises(UserError, match="is empty"):
        train(table[["date", "load", "temperature"]])


def test_monthly_totals_add_what_was_read_to_what_is_forecast(table, run, week):
    rows = {row[0]: row for row in first(run.analyse("gas-months", tables=week), Grid).rows}
    read = table[:-7].set_index("date")["load"]
    assert rows["2023-02"][3].value == pytest.approx(read["2023-02"].sum())
    assert rows["2023-03"][1] == pytest.approx(read["2023-03"].sum())
    assert rows["2023-03"][3].value == pytest.approx(network(820).set_index("date")["load"]["2023-03"].sum(), rel=0.08)


def test_the_peak_day_is_the_regression_lines(table, run):
    cold = table.nsmallest(200, "temperature")
    line = linregress(cold["temperature"], cold["load"])
    peak, margin, _ = peak_day(table["temperature"].to_numpy(), table["load"].to_numpy(), -20)
    assert peak == pytest.approx(line.intercept - 20 * line.slope) and 8 < margin < 14
    views = run.analyse("gas-temperature", options={"design": -20})
    assert float(figures(views)["Peak day at -20.0 °C"]) == pytest.approx(880, rel=0.015)
    assert views[-1].level == "warning"


def test_the_record_scores_issued_forecasts_against_later_readings(table, run):
    later = table[-7:-5]
    issued = later[["date"]].assign(
        ahead=[1, 2], load_predicted=later["load"] * [1.1, 0.8], load_lower=0, load_upper=1e4
    )
    shown = figures(run.analyse("gas-record", tables={"issued": issued, "actuals": later}))
    assert (shown["Error, first period"], shown["Error, all periods"], shown["Scored"]) == ("10.0%", "15.0%", "2")
    with pytest.raises(UserError, match="needs the columns"):
        run.analyse("gas-record", tables={"issued": later})


def test_the_sheet_has_the_forecast_and_its_total(run, week, tmp_path):
    run.export("gas-nomination-sheet", tmp_path / "n.xlsx", tables=week)
    rows = CalamineWorkbook.from_path(tmp_path / "n.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    forecast = run.forecast(**week)["load_predicted"].round(1).tolist()
    assert [row[9] for row in rows[4:12]] == pytest.approx([*forecast, sum(forecast)])


def test_the_examples_switched_heating_season_is_found_under_chinese_headers():
    names = ["日期", "用气量(万方)", "平均气温", "最低气温", "最高气温", "风力", "天气"]
    run = train(example().table.set_axis(names, axis=1), options={"domain.country": "CN"})
    assert figures(run.analyse("gas-temperature"))["Heating season"] == "11-15 to 03-15"
    assert {260, 611, 905, 1044} <= set(first(run.analyse("gas-readings"), Grid).links)
    roles = ("temperature", "temperature_min", "temperature_max", "wind", "weather")
    assert [run.recipe["roles"][role][0] for role in roles] == names[2:]
    assert run.scores["用气量(万方)"]["mape"] < 0.5 * min(
        each["用气量(万方)"]["mape"] for each in run.baselines.values()
    )


def test_the_classic_preset_is_a_small_network_on_yesterdays_load():
    options = {"model.epochs": 10, "model.generations": 2, "validation.method": "holdout"}
    run = nnstudio.train(example().table[:400], domain="gas-load", preset="classic", options=options)
    layers = run._record.result.diagram.layers
    assert layers[1].size == 8 and [name for name in layers[0].names if name.startswith(LOAD)] == [f"{LOAD} (t-1)"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows[:20], "at least 28 days"),
        (lambda rows: rows.drop(columns="temperature"), "which column holds “Temperature”"),
        (lambda rows: rows.assign(load=rows["load"].cumsum()), "running total"),
        (lambda rows: rows[::7], "each day or hour"),
    ],
)
def test_an_unsuitable_table_is_explained(table, change, words):
    with pytest.raises(UserError, match=words):
        train(change(table))


def test_a_nomination_names_the_one_cell_that_it_lacks(run, week):
    week = {"future": week["future"].assign(temperature=[np.nan, *[0.0] * 6])}
    assert "Cells missing: 1" in first(run.analyse("gas-nomination", tables=week), Note).text


def test_parts_and_running_totals_of_the_load_are_no_drivers():
    table, rng = network(400), np.random.default_rng(1)
    homes = (table["load"] * rng.normal(0.3, 0.02, 400)).round(1)
    echoes = {"居民": homes, "工业": (table["load"] - homes).round(1) * 1e4, "本年累计": table["load"].cumsum()}
    echoes |= {"较昨日增减": table["load"].diff(), "商业用气量": 0.1 * table["load"] + rng.normal(size=400)}
    drivers = {"degree days": np.maximum(14 - table["temperature"], 0), "累计降水量": rng.random(400)}
    drivers["计划气量"] = table["load"] * rng.normal(1, 0.03, 400)
    table = table.assign(**echoes, **drivers)
    table.loc[[30, 200], "居民"] *= 10
    assert set(tidied(table).ignored) == set(echoes)


def test_zeros_with_no_temperature_at_the_end_are_days_still_to_come():
    table = network(420)
    run, sheet = train(table[:390]), table[390:].copy()
    sheet.loc[395:, ["load", "temperature"]] = 0, np.nan
    weather = table[395:402].drop(columns="load")
    assert run.forecast(history=sheet, future=weather).equals(run.forecast(history=table[390:395], future=weather))
