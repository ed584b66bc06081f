from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif

import nnstudio
from nnstudio.sdk import Entry, Event, Grid, Note, Recording, media_column
from nnstudio_plugins.domains.signals import clouds
from nnstudio_plugins.domains.signals.diagnosis import windows_by_source
from nnstudio_plugins.domains.signals.domains import CircuitFault, PulseAnalysis
from nnstudio_plugins.domains.signals.examples import filter_boards
from nnstudio_plugins.domains.signals.tabs.lorenz import spreads
from nnstudio_plugins.domains.signals.tabs.measures import explained
from nnstudio_plugins.domains.signals.tabs.sensitivity import Sensitivity

QUICK = {"validation.method": "holdout"}


def hum(hertz, count, rng):
    return np.sin(2 * np.pi * (hertz * np.arange(count) / 1000 + rng.random())) + rng.normal(0, 0.2, count)


def hums(pitches, rng, source=""):
    cells = (Recording(f"r{k}", hum(hertz, 256, rng), 1000, source, 256 * k) for k, hertz in enumerate(pitches))
    return pd.DataFrame({"Recording": media_column(cells), "Class": pitches})


def changed(table, change):
    cells = media_column(replace(cell, samples=change(cell.samples)) for cell in table["Recording"])
    return pd.DataFrame({"Recording": cells})


@pytest.fixture(scope="module")
def hummed():
    return nnstudio.train(hums([50, 120, 300] * 30, np.random.default_rng(0)), model="lda", options=QUICK)


@pytest.fixture(scope="module")
def boards():
    table = CircuitFault().example().table
    table.loc[table.index[table["Class"] == "C1+C2"][:9], "Class"] = "C2、C1"
    return nnstudio.train(table, domain="circuit-fault", options=QUICK)


def test_known_classes_are_named_as_they_were_written(hummed):
    fresh = hums([50, 120, 300] * 40, np.random.default_rng(1))
    found = hummed.predict(fresh[["Recording"]])
    assert found["Class_nearest"].tolist() == fresh["Class"].tolist()
    assert (found["Class_predicted"] == fresh["Class"]).mean() > 0.95
    assert "Class_whole_recording" not in found


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda x: hum(200, 256, np.random.default_rng(2)), "unlike every class"),
        (lambda x: np.random.default_rng(2).normal(0, x.std(), 256), "unlike every class"),
        (lambda x: 0 * x, "stuck or off"),
        (lambda x: np.r_[x[:200], np.full(56, x[200])], "stuck or off"),
        (lambda x: 10 * x, "stronger"),
        (lambda x: x / 10, "weaker"),
        (lambda x: x + 5, "another level"),
        (lambda x: x[:3], "too short"),
    ],
)
def test_a_strange_recording_is_unknown_and_says_why(hummed, change, reason):
    found = hummed.predict(changed(hums([50, 300], np.random.default_rng(1)), change))
    assert found["Class_predicted"].tolist() == ["Unknown"] * 2
    assert found["Class_nearest"].isin([50, 120, 300]).all()
    assert found["flags"].str.contains(reason).all()


def test_a_blank_cell_gets_no_class(hummed):
    rows = hums([50, 50], np.random.default_rng(1))[["Recording"]]
    rows.iloc[1, 0] = None
    assert hummed.predict(rows)["Class_predicted"].isna().tolist() == [False, True]


def test_the_limit_moves_without_training_and_serves_a_copy_without_data(hummed, tmp_path):
    hummed.save(tmp_path / "model.nnstudio", data=False)
    run, rows = nnstudio.load(tmp_path / "model.nnstudio"), hums([50, 200], np.random.default_rng(1))[["Recording"]]
    assert run.predict(rows)["Class_predicted"].tolist() == [50, "Unknown"]
    assert run.predict(rows, options={"unknown-recordings.limit": 0.5})["Class_predicted"][0] == "Unknown"
    assert "Unknown" not in run.predict(rows, options={"unknown-recordings.flag": False})["Class_predicted"].tolist()
    assert all(run.analyse(id) for id in run.analyses)


def test_windows_get_the_verdict_of_most_of_their_recording(hummed):
    rng = np.random.default_rng(1)
    rows = pd.concat([hums([50, 50, 120, 50, 200], rng, "a"), hums([200, 200, 300], rng, "b"), hums([120], rng)])
    whole = hummed.predict(rows[["Recording"]].reset_index(drop=True))["Class_whole_recording"]
    assert whole[:8].tolist() == [50] * 5 + ["Unknown"] * 3
    assert pd.isna(whole[8])


def test_the_days_of_a_log_stand_alone():
    days, hours = ([Recording("", np.zeros(count), 1 / 300, "log")] * 2 for count in (288, 12))
    assert (windows_by_source(days), windows_by_source(hours)) == ({}, {"log": [0, 1]})


def test_one_dead_training_recording_does_not_excuse_another():
    table = hums([50, 120] * 30, np.random.default_rng(0))
    table.iloc[:1, :1] = dead = changed(table[:1], lambda x: 0 * x)
    found = nnstudio.train(table, model="lda", options=QUICK).predict(dead)
    assert found["Class_predicted"].tolist() == ["Unknown"]


def test_the_limit_allows_for_more_measures_than_rows():
    rng, labels = np.random.default_rng(0), np.arange(30) % 2
    state = clouds.fit_clouds(rng.normal(size=(30, 100)), labels, clouds.folds_of(labels, np.arange(30)), lambda: None)
    assert np.mean(clouds.beyond(state, rng.normal(size=(500, 100))).min(axis=1) > 1) < 0.03
    assert np.mean(clouds.beyond(state, rng.normal(0, 2, (500, 100))).min(axis=1) > 1) > 0.97


def test_a_combination_that_was_never_seen_is_reported(boards):
    fresh = filter_boards(["C2+R3", "C1+R4"] * 25, np.random.default_rng(1))
    found = boards.predict(fresh[["Recording"]])
    assert (found["Class_predicted"] == fresh["Class"]).mean() > 0.8
    chances = found.filter(like="probability_of_fault_")[::2].mean()
    assert chances.to_numpy() == pytest.approx([0, 1, 1, 0], abs=0.2)  # C1, C2, R3, R4
    assert "“C2、C1” is taken as “C1+C2”." in boards.notes


def test_a_typed_circuit_is_analysed_and_a_mistake_in_it_is_named():
    def typed(*parts):
        cells = tuple(Entry(r, c, text) for r, part in enumerate(parts) for c, text in enumerate(part))
        return Sensitivity(**Sensitivity(parts=[]).respond(None, Event("parts", cells)).options).views(None)

    views = typed(("R1", "in out", "4.7k"), ("C1", "OUT, gnd", "10 nF"))
    # The gain of an RC low-pass moves most at its corner, by half the drift.
    assert views[2].rows[0][:2] == ("R1", "5.2%")
    assert views[2].rows[1][2].value == "Looks most like R1"
    for wrong, words in (
        (("C1", "out 0", "ten"), "needs a value"),
        (("C1", "x 0", "1n"), "No part"),
        (("Q1", "a b", "1"), "begins"),
    ):
        views = typed(("R1", "in out", "1k"), wrong)
        assert words in views[0].text
        assert isinstance(views[1], Grid)


def test_measures_are_ranked_as_by_analysis_of_variance():
    rng, labels = np.random.default_rng(0), np.arange(60) % 3
    X = rng.normal(size=(60, 4)) + np.outer(labels, [0, 0.3, 1, 3])
    F = f_classif(X, labels)[0]
    assert explained(X, labels) == pytest.approx(2 * F / (2 * F + 57))


def test_alternating_gaps_spread_across_the_diagonal_only():
    assert spreads(np.array([700.0, 900] * 500)) == pytest.approx((200 / np.sqrt(2), 0), rel=0.01)


@pytest.mark.parametrize("preset", PulseAnalysis.comparison)
def test_the_classic_pulse_set_ups_learn_and_disclaim(preset):
    table = hums([15, 60] * 20, np.random.default_rng(0))
    run = nnstudio.train(table, domain="pulse-analysis", preset=preset, options=QUICK)
    assert run.scores["Class"]["accuracy"] > 0.8
    shown = run.analyse("diagnose", tables={"new-recordings": table[["Recording"]][:1]})[-1]
    assert isinstance(shown, Note)
    assert all(
        "not a medical device" in text
        for text in (run.verdict, shown.text, PulseAnalysis.summary, PulseAnalysis.guide[0])
    )
