import re
import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.reading import from_frame
from nnstudio.core.report import report_of
from nnstudio.core.settings import with_settings
from nnstudio.core.study import RunStudy
from nnstudio.core.verdict import key_figures
from nnstudio.sdk import Grid, Note, Plot
from nnstudio.sdk.text import translate
from nnstudio_plugins.domains.dam.readings import NEW_READINGS, new_readings
from nnstudio_plugins.domains.dam.simulation import AIR, LEVEL

NAMES = ["PL1", "J1"]


def of_kind(views, kind):
    return [view for view in views if isinstance(view, kind)]


def test_the_parts_add_up_and_the_drift_is_the_simulated_one(run, past):
    views = run.analyse("dam-parts")
    lines = [plot.series[-1] for plot in of_kind(views, Plot) if plot.dates]
    predicted = run.predict(past).set_index("Date")["PL1_predicted"][pd.to_datetime(lines[0].x, unit="s")]
    assert np.allclose(sum(line.y for line in lines), predicted)
    assert lines[0].y[-1] == pytest.approx(0.5 * 7, abs=0.5)
    assert views[0].text.startswith("Steady")


def test_a_response_against_the_stated_sign_is_questioned(calibrate, past):
    views = calibrate(past, target="PL1", preset="hst", options={"domain.positive": "upstream"}).analyse("dam-parts")
    assert "moves “PL1” upstream" in views[-1].text


def test_the_written_equation_gives_the_regressions_predictions(calibrate, past, later):
    run = calibrate(past, target="PL1", preset="hst", options={"domain.base_elevation": 410, "domain.dam_type": "arch"})
    equation = next(note.text for note in of_kind(run.analyse("dam-methods"), Note) if note.text.startswith("PL1 ="))
    depth, season = later[LEVEL] - 410, 2 * np.pi * later["Date"].dt.day_of_year / 365.25
    age = (later["Date"] - past.loc[past["PL1"].notna(), "Date"].min()).dt.days / 100
    values = {"": 1, "H": depth, "H²": depth**2, "H³": depth**3, "H⁴": depth**4, "t": age, "ln(1+t)": np.log(1 + age)}
    values |= {f"{wave.__name__} {k}s": wave(int(k or 1) * season) for wave in (np.sin, np.cos) for k in ("", "2")}
    terms = [term.partition("·") for term in re.split(r" (?=[+−] )", equation.removeprefix("PL1 = "))]
    total = sum(float(weight.replace("−", "-").replace(" ", "")) * values[name] for weight, _, name in terms)
    assert np.allclose(total, run.predict(later)["PL1_predicted"], atol=1e-3)


def test_all_the_methods_stand_side_by_side(calibrate, past):
    run = calibrate(past, target="PL1", preset="all")
    rows = {row[0]: row for row in run.analyse("dam-methods")[0].rows}
    assert set(rows) == {"This model", "HST regression", "HTT regression", "Classic BP", "Classic GRNN"}
    assert min(rows.values(), key=lambda row: row[2])[0] == "This model"
    assert rows["This model"][1] == pytest.approx(run.scores["PL1"]["r"])


def test_a_step_is_suggested_where_there_is_one_and_only_there(run, later):
    assert "No instrument" in run.analyse("dam-jumps", tables={"dam-readings": later})[0].text
    knocked = later.assign(PL1=later["PL1"] + 4 * (later["Date"] >= "2020-07-01"))
    [(name, date, size)] = of_kind(run.analyse("dam-jumps", tables={"dam-readings": knocked}), Grid)[0].rows
    assert (name, pd.Timestamp(date)) == ("PL1", later.loc[later["PL1"].notna(), "Date"].loc[182:].min())
    assert size == pytest.approx(4, abs=0.6)


def test_a_jump_marked_among_new_readings_brings_them_back_to_the_line(run, later):
    knocked = from_frame(later.assign(PL1=later["PL1"] + 4 * (later["Date"] >= "2020-07-01")))
    project = run._study().project.with_attached("dam-readings", knocked)
    jumps = {"domain.jumps": [{"instrument": "PL1", "date": "2020-07-01", "size": 4}]}
    marked = nnstudio.Run(replace(project, recipe=with_settings(project.recipe, jumps)), run._record)
    [plot] = of_kind(marked.analyse("dam-jumps"), Plot)
    assert np.abs(plot.series[0].y).max() < 1.5


@pytest.mark.parametrize("long", [False, True])
def test_files_for_each_instrument_out_of_order_and_twice_judge_as_one_file_does(run, calibrate, past, later, long):
    def laid_out(table, names):
        loads = [name for name in table if name not in NAMES]
        return table.melt(loads, names, "Instrument", "Reading") if long else table[[*loads, *names]]

    def judged(*parts):
        study = run._study()
        for part in parts:
            table = study.after_earlier_rows(NEW_READINGS, from_frame(part))
            study = RunStudy(study.project.with_attached(NEW_READINGS.id, table), study.run, study.ctx)
        return [(each.name, each.measured.tolist(), each.predicted.tolist()) for each in new_readings(study)[1]]

    run = calibrate(laid_out(past, NAMES), target="Reading", preset="htt") if long else run
    parts = (later[180:], ["PL1"]), (later, ["J1"]), (later[:180], ["PL1"]), (later[60:90], NAMES)
    whole = judged(laid_out(later, NAMES))
    assert [len(measured) for _, measured, _ in whole] == later[NAMES].count().tolist()
    assert judged(*(laid_out(*part) for part in parts)) == whole


def test_monitoring_agrees_with_prediction_and_exports_the_exceedances(run, later, tmp_path):
    drifting = later.assign(J1=later["J1"] + np.maximum(later.index - 150, 0) * 0.004)
    tables = {"dam-readings": drifting[["Date", *NAMES]].dropna(thresh=2), "dam-loads": drifting.drop(columns=NAMES)}
    latest = of_kind(run.analyse("dam-monitor", tables=tables), Grid)[0].rows
    assert [(row[0], row[2].value) for row in latest] == [("J1", "Alarm"), ("PL1", "Normal")]
    run.export("dam-exceedances", tmp_path / "out.xlsx", tables=tables)
    saved, predicted = pd.read_excel(tmp_path / "out.xlsx", engine="openpyxl"), run.predict(drifting)
    saved, odd = saved[saved["Instrument"] == "J1"][::-1], predicted[predicted["J1_state"].isin(["watch", "alarm"])]
    assert list(zip(saved["Date"], saved["State"].str.lower(), strict=True)) == list(
        zip(odd["Date"], odd["J1_state"], strict=True)
    )
    assert np.allclose(saved["Predicted"], odd["J1_predicted"])


def test_monitoring_says_what_it_could_not_judge(run, later):
    views = run.analyse("dam-monitor", tables={"dam-readings": later[["Date", *NAMES]].assign(PL9=1.0)})
    assert "not judged for lack of water level" in views[0].text
    assert "PL9" in views[-1].text
    flood = later.assign(**{LEVEL: 495.0})
    assert "above the calibrated range" in run.analyse("dam-monitor", tables={"dam-readings": flood})[1].rows[0][-1]
    resumed = later[300:]
    assert "earlier weeks" in run.analyse("dam-monitor", tables={"dam-readings": resumed})[1].rows[0][-1]


def test_a_copy_without_data_still_monitors(run, record, later, tmp_path):
    run.save(tmp_path / "bare.nnstudio", data=False)
    bare = nnstudio.load(tmp_path / "bare.nnstudio")
    assert np.allclose(bare.predict(record)["PL1_upper"], run.predict(record)["PL1_upper"])
    ours, theirs = (each.analyse("dam-monitor", tables={"dam-readings": record})[1] for each in (bare, run))
    assert [row[4] for row in ours.rows] == pytest.approx([row[4] for row in theirs.rows])


def test_the_python_export_predicts_the_same_from_hourly_loads(run, later, tmp_path):
    run.export("python", tmp_path / "model.py")
    noon = later.assign(Date=later["Date"] + pd.Timedelta("12h"), **{AIR: later[AIR] + 4, LEVEL: 0.0})
    rows = pd.concat([later, noon], ignore_index=True).drop(columns=NAMES)
    predicted = runpy.run_path(str(tmp_path / "model.py"))["predict"]({name: rows[name].to_numpy() for name in rows})
    assert np.allclose(predicted["J1"], run.predict(rows)["J1_predicted"])


def test_a_copy_without_data_keeps_the_design_limits(calibrate, past, later, tmp_path):
    run = calibrate(past, target="PL1", preset="hst", options={"dam-limits.limits": {"PL1": [None, -100]}})
    run.save(tmp_path / "bare.nnstudio", data=False)
    reasons = nnstudio.load(tmp_path / "bare.nnstudio").predict(later)["PL1_reason"]
    assert set(reasons[later["PL1"].notna()]) == {"Above the design limit"}


def test_the_band_is_judged_on_errors_that_did_not_set_it(calibrate, past, run):
    noise = np.random.default_rng(0).normal(0, 8, len(past)) * (past["Date"] >= "2018-11")
    noisy = calibrate(past.assign(PL1=past["PL1"] + noise), target="PL1", preset="hst")
    share = noisy.scores["PL1"]["coverage"]
    assert share < 0.7 and run.scores["PL1"]["coverage"] > 0.85
    assert key_figures(noisy._record).items[-1].value == f"{share:.0%}"
    assert "band held under 85% of the readings of: PL1" in noisy.analyse("dam-instruments")[-1].text


def test_a_report_begins_with_the_alarms_and_names_the_marked_jumps(calibrate, past, later):
    jump = {"instrument": "PL1", "date": "2015-06-01", "size": 0.1}
    run = calibrate(past, target="PL1", preset="hst", options={"domain.jumps": [jump]})
    sections = report_of(run._study(tables={"dam-readings": later.assign(PL1=later["PL1"] + 50)}), "Dam").sections
    summary, data = (" ".join(note.text for note in of_kind(each.views, Note)) for each in sections[:2])
    assert "Alarm: 1" in summary and "jumping by 0.1 on 2015-06-01" in data


def test_old_errors_are_drawn_against_the_bands_of_their_time(run):
    result = run._study().result
    tested = result.tested(result.targets[0])
    dots = {each.name: len(each.x) for each in run.analyse("residuals")[0].series if each.style == "points"}
    assert dots["Inside its band"] == tested["actual"].between(tested["lower"], tested["upper"]).sum()
    assert dots["Before any band"] == tested["upper"].isna().sum() > 0
    band = of_kind(run.analyse("dam-readings"), Plot)[1].series[0]
    assert band.upper == pytest.approx((tested["upper"] - tested["predicted"]).dropna().to_numpy())


def test_the_terms_have_chinese_names(run):
    diagram = run.analyse("network")[0]
    assert "T 半衰期 2 天" in [translate(name, "zh_CN") for name in diagram.layers[0].names]
