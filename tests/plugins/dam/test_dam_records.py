"""The same dam, recorded in the ways that people record it."""

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.editing.combining import united
from nnstudio.core.reading import from_frame
from nnstudio_plugins.domains.dam.simulation import AIR, LEVEL, RAIN

NAMES = ["PL1", "J1"]


def long_readings(table):
    readings = table.melt("Date", NAMES, "Instrument", "Reading").dropna()
    return readings.assign(Date=readings["Date"] + pd.Timedelta("9h30min"))


def with_first_reading_on(table, date):
    return table.assign(Date=table["Date"].mask(table.index == table["PL1"].first_valid_index(), pd.Timestamp(date)))


def error(predicted, name):
    return (predicted[name] - predicted[f"{name}_predicted"]).abs().mean()


def test_it_beats_the_regression_on_a_later_year_and_its_band_holds(run, calibrate, past, later):
    ours, hst = run.predict(later), calibrate(past, preset="hst").predict(later)
    for name in NAMES:
        assert error(ours, name) < 0.7 * error(hst, name)
        read = ours[ours[name].notna()]
        assert read[name].between(read[f"{name}_lower"], read[f"{name}_upper"]).mean() > 0.85
        assert (read[f"{name}_state"] == "alarm").mean() < 0.1


def test_later_rows_need_no_overlap_and_no_order(run, record, later):
    whole = run.predict(record)["PL1_predicted"][-len(later) :]
    assert np.allclose(run.predict(later[::-1])["PL1_predicted"][::-1], whole)


def test_a_loads_file_joined_to_a_stamped_long_list_gives_the_same_model(run, calibrate, past, later):
    def joined(table):
        files = from_frame(table.drop(columns=NAMES)), from_frame(long_readings(table))
        return united(*files, {"Date": "Date"}).frame

    long, wide = calibrate(joined(past), target=()), run.predict(later).set_index("Date")
    assert long.scores["J1"] == pytest.approx(run.scores["J1"])
    rows = joined(later).astype({"Instrument": object}).replace({"J1": " j1"})
    rows.loc[len(rows)] = {"Date": pd.Timestamp("2020-06-01 10:00"), "Instrument": "new", "Reading": 1.0}
    predicted = long.predict(rows)
    joint = predicted[rows["Instrument"] == " j1"]
    assert np.allclose(joint["Reading_predicted"], wide.loc[joint["Date"].dt.normalize(), "J1_predicted"])
    assert list(joint["Reading_state"]) == list(wide.loc[joint["Date"].dt.normalize(), "J1_state"])
    assert "does not know" in predicted["flags"].iloc[-1]
    assert np.allclose(long.predict(later.drop(columns=NAMES))["J1_predicted"], wide["J1_predicted"])


def test_a_long_list_is_never_averaged_over_its_instruments(calibrate, past):
    rows = past.melt(["Date", LEVEL, AIR], NAMES, "Where", "mm")
    with pytest.raises(nnstudio.UserError, match="several values of “Where”"):
        calibrate(rows, target="mm")


def test_chinese_headers_find_their_roles_and_other_instruments_are_no_inputs(calibrate, past):
    names = {"Date": "观测日期", LEVEL: "库水位(m)", AIR: "气温(℃)", RAIN: "降雨量", "PL1": "坝顶位移"}
    run = calibrate(past.rename(columns=names), target=(), preset="hst")
    assert list(run.scores) == ["坝顶位移"]
    assert run.inputs == ["观测日期", "库水位(m)", "气温(℃)", "降雨量"]


def test_a_slip_of_the_pen_changes_neither_model_nor_band(run, calibrate, past, later):
    slipped = past.copy()
    slipped.loc[past["PL1"].dropna().index[[40, 220]], "PL1"] = [-999, 180]
    ours, clean = calibrate(slipped, target="PL1").predict(later), run.predict(later)
    for part in ("predicted", "upper"):
        assert np.allclose(ours[f"PL1_{part}"], clean[f"PL1_{part}"], atol=0.15)


def test_a_loggers_codes_for_missing_loads_are_blanks(calibrate, past, later):
    def predicted(level, air):
        old, new = (
            t.assign(**{LEVEL: t[LEVEL].mask(t.index % 29 == 5, level), AIR: t[AIR].mask(t.index % 50 == 7, air)})
            for t in (past, later)
        )
        return calibrate(old, target="PL1", preset="htt").predict(new)["PL1_predicted"]

    blank = predicted(np.nan, np.nan)
    assert np.allclose(predicted(0, -99.9), blank)
    assert np.allclose(predicted(47.52, 32700), blank)  # a slipped point, and a weather service's own code


def test_a_dead_sensors_codes_neither_teach_nor_widen_the_band(calibrate, past, later):
    def trained(reading, rain):
        dead = past["Date"].between("2018-03", "2018-06") & past["PL1"].notna()
        table = past.assign(PL1=past["PL1"].mask(dead, reading), **{RAIN: past[RAIN].mask(past.index % 9 == 0, rain)})
        long = table.melt(["Date", LEVEL, AIR, RAIN], NAMES, "Instrument", "Reading")
        return calibrate(long, target="Reading", preset="htt")

    coded, blank = trained(-9999, -99), trained(np.nan, np.nan)
    assert coded.scores == blank.scores and "-9,999 in “PL1” are taken for blanks" in " ".join(coded.notes)
    assert np.allclose(*(run.predict(later.drop(columns=NAMES))["PL1_upper"] for run in (coded, blank)))


def test_storms_and_floods_are_no_slips(run, later):
    def last(**values):
        return run.predict(later.assign(**{k: later[k].mask(later.index == 365, v) for k, v in values.items()})).iloc[
            -1
        ]

    assert len({last(**{RAIN: rain})["PL1_predicted"] for rain in (99, 400, np.nan)}) == 3
    assert last(**{LEVEL: 600})["PL1_predicted"] != last(**{LEVEL: np.nan})["PL1_predicted"]


def test_rows_go_on_from_the_loads_that_the_monitor_has(run, later):
    monitoring = nnstudio.Run(run._study().project.with_attached("dam-loads", from_frame(later[:336])), run._record)
    assert run.predict(later[336:])["flags"].str.contains("Earlier rows are missing").all()
    pd.testing.assert_frame_equal(monitoring.predict(later[336:]), run.predict(later)[336:])


def test_blank_loads_do_not_erase_those_of_the_calibration(run, past):
    blank = past[-400:].assign(**dict.fromkeys([LEVEL, AIR, RAIN], np.nan))
    assert np.allclose(run.predict(blank)["PL1_predicted"], run.predict(past)["PL1_predicted"][-400:])


def test_a_marked_reset_is_sized_and_predictions_follow_the_new_zero(run, calibrate, record, past):
    reset = past.assign(PL1=past["PL1"] - 12 * (past["Date"] >= "2016-03-01"))
    marked = calibrate(reset, target="PL1", options={"domain.jumps": [{"instrument": "PL1", "date": "2016-03-01"}]})
    moved = marked.predict(record)["PL1_predicted"] - run.predict(record)["PL1_predicted"]
    assert np.allclose(moved[366:], -12 * (record["Date"][366:] >= "2016-03-01"), atol=0.5)


def test_an_instrument_installed_late_gets_a_useful_band(calibrate, past, later):
    run = calibrate(past.assign(J1=past["J1"].where(past["Date"] >= "2017")))
    predicted = run.predict(later)
    assert 1 < (predicted["J1_upper"] - predicted["J1_predicted"]).mean() / error(predicted, "J1") < 8


def test_thermometers_take_the_place_of_air_means_and_a_dead_one_is_left_out(calibrate, past):
    inside = past[AIR].ewm(halflife=17).mean()
    table = past.assign(**{"Thermometer A": inside, "Thermometer B": inside.shift(9).where(past["Date"] < "2015")})
    run = calibrate(table, target="PL1", preset="htt")
    terms = [row[0] for view in run.analyse("model")[:1] for row in view.rows]
    assert "Tc Thermometer A" in terms
    assert not any(term.startswith("T ") for term in terms)
    assert "Thermometer B" not in run.inputs


def test_water_below_the_base_does_not_count(calibrate, past, later):
    run = calibrate(past, target="PL1", preset="hst", options={"domain.base_elevation": 450})
    at, below = (run.predict(later.assign(**{LEVEL: level})) for level in (450, 420))
    assert np.allclose(at["PL1_predicted"], below["PL1_predicted"])
    assert below["flags"].str.contains("range").all()


def test_a_reading_without_loads_is_not_called_normal(run, later):
    predicted = run.predict(later.assign(**{LEVEL: later[LEVEL].where(later.index < 100)}))
    assert predicted["PL1_predicted"][:110].notna().all()
    assert predicted["PL1_predicted"][110:].isna().all()
    assert set(predicted["PL1_state"][110:]) == {""}


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda table: table[:600], {}, "at least 30 readings .* 23 in 7 months"),
        (lambda table: table.assign(PL1=np.nan, J1=np.nan), {}, "at least 30 readings"),
        (lambda table: table.assign(PL1=1.0, J1=2.0), {}, "never change"),
        (lambda table: table.assign(**{LEVEL: 0.0}), {"roles": {"water_level": LEVEL}}, "no measurements"),
        (lambda table: with_first_reading_on(table, "2103-01-05"), {}, "Row 3.. has a reading on 2103-01-05"),
        (lambda table: with_first_reading_on(table, "1900-01-01"), {}, "a reading on 1900-01-01, years away"),
        (lambda table: table.drop(columns=AIR), {}, "Air temperature"),
        (lambda table: table, {"options": {"domain.base_elevation": 600}}, "above the usual water level"),
        (lambda table: table, {"horizon": 3}, "horizon"),
        (lambda table: table, {"options": {"domain.jumps": [{"instrument": "J1", "date": "2030-01-01"}]}}, "one side"),
    ],
)
def test_what_is_lacking_is_named(calibrate, past, change, settings, message):
    with pytest.raises(nnstudio.UserError, match=message):
        calibrate(change(past), **settings)


def test_one_poor_instrument_does_not_stop_the_rest(calibrate, past):
    run = calibrate(past.assign(J1=past["J1"].where(past["Date"] > "2019-09")), preset="hst")
    assert list(run.scores) == ["PL1"]
    assert any("Left out" in note and "J1" in note for note in run.notes)
