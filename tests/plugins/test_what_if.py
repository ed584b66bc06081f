import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core import engine
from nnstudio.core.analysing import respond
from nnstudio.core.editing import AddColumn, apply_edit
from nnstudio.core.project import Project
from nnstudio.core.reading.frames import from_frame
from nnstudio.core.registry import new_context, registry
from nnstudio.core.settings import start_recipe, with_settings
from nnstudio.sdk import Dials, Entry, Event, Grid, Note, Plot
from nnstudio_plugins.analyses.what_if.searching import undominated


@pytest.fixture(scope="module")
def hill():
    """Simulated: `gain` peaks at a = 0.5, b = 30 with fuel “gas”; `smoke` rises with a; `noise` does nothing."""
    rng = np.random.default_rng(0)
    a, b, fuel = rng.uniform(-1, 1, 500), rng.integers(0, 101, 500), rng.choice(["oil", "gas"], 500)
    gain = 10 - 4 * (a - 0.5) ** 2 - ((b - 30) / 40) ** 2 + (fuel == "gas") + rng.normal(0, 0.02, 500)
    table = pd.DataFrame(
        {"a": a, "b": b, "fuel": fuel, "noise": rng.normal(size=500), "gain": gain, "smoke": 5 + 2 * a}
    )
    options = {"model.epochs": 80, "validation.method": "holdout"}
    return nnstudio.train(table, target=["gain", "smoke"], model="bp", options=options)


@pytest.fixture(scope="module")
def twins():
    """The two inputs always go together, so the corners of their ranges have no data."""
    rng = np.random.default_rng(0)
    a = rng.uniform(0, 10, 300)
    b = a + rng.normal(0, 0.2, 300)
    return nnstudio.train(
        pd.DataFrame({"a": a, "b": b, "y": 3 * a - 2 * b + rng.normal(0, 0.1, 300)}), target="y", model="ridge"
    )


def best(run, **options):
    views = run.analyse("optimise", options=options)
    inputs = next(view for view in views if isinstance(view, Grid) and view.id == "inputs")
    return {row[0]: row[1].value for row in inputs.rows}, views


def test_each_curve_is_what_predict_gives_with_the_others_held(hill):
    case = {"a": 0.2, "b": 40, "fuel": "gas", "noise": 0.0}
    dials = next(view for view in hill.analyse("profiler", options={"values": case}) if isinstance(view, Dials))
    assert [dial.name for dial in dials.items] == list(case)
    for dial in dials.items:
        rows = pd.DataFrame(case | {dial.name: list(dial.labels) or dial.x})
        predicted = hill.predict(rows)
        assert dial.y == pytest.approx(predicted["gain_predicted"].to_numpy())
    assert dials.margin == pytest.approx((predicted["gain_upper"] - predicted["gain_predicted"])[0])


def test_combinations_that_never_occur_are_marked_though_each_value_does(twins):
    dial = next(view for view in twins.analyse("profiler") if isinstance(view, Dials)).items[0]
    assert dial.unsupported[[0, -1]].all() and not dial.unsupported[np.abs(dial.x - dial.value).argmin()]
    (plot,) = twins.analyse("contour")
    assert not plot.field.unsupported.diagonal()[2:-2].any() and plot.field.unsupported[[0, -1], [-1, 0]].all()
    assert plot.field.values[0, -1] == pytest.approx(3 * plot.field.x[-1] - 2 * plot.field.y[0], rel=0.05)


@pytest.mark.parametrize("search", [cls.id for cls in registry().of_kind("search")])
def test_every_search_finds_the_peak(hill, search):
    found = best(hill, search=search, trials=300)[0]
    assert (found["a"], found["b"], found["fuel"]) == (pytest.approx(0.5, abs=0.1), pytest.approx(30, abs=6), "gas")
    assert found["b"] % 1 == 0


def test_fixed_inputs_bounds_and_limits_on_other_outputs_hold(hill):
    inputs = {"fuel": {"fixed": "oil"}, "b": {"least": 60}}
    found = best(hill, inputs=inputs, outputs={"smoke": {"most": 5}})[0]
    assert (found["a"], found["b"], found["fuel"]) == (pytest.approx(0, abs=0.03), 60, "oil")
    assert hill.predict(pd.DataFrame([found]))["smoke_predicted"][0] <= 5 + 1e-6


def test_a_value_is_hit_or_said_to_be_out_of_reach(hill):
    found = best(hill, goal="value", value=7.5)[0]
    assert hill.predict(pd.DataFrame([found]))["gain_predicted"][0] == pytest.approx(7.5, abs=0.01)
    assert best(hill, goal="value", value=1e6, trials=200)[0]["a"] == pytest.approx(0.5, abs=0.1)
    assert "cannot be brought" in best(hill, goal="value", value=99)[1][0].text
    assert "keeps within the limits" in best(hill, outputs={"smoke": {"most": 0}})[1][0].text
    assert "cannot be at least 9 and at most 1" in best(hill, inputs={"b": {"least": 9, "most": 1}})[1][0].text


def test_it_stays_near_the_data_unless_told_otherwise(twins):
    near, (far, views) = best(twins)[0], best(twins, near=False)
    assert near["a"] > 9 and near["a"] - near["b"] < 2.5
    assert far["a"] - far["b"] > 9 and "a guess" in views[0].text


def test_the_front_runs_from_one_goal_s_best_to_the_other_s(hill):
    plot = next(view for view in best(hill, against="smoke")[1] if isinstance(view, Plot))
    gain, smoke = plot.series[1].x, plot.series[1].y
    assert (smoke.min(), gain.max()) == (pytest.approx(3, abs=0.1), pytest.approx(11, abs=0.15))
    assert np.abs(gain - (11 - (smoke - 6) ** 2)).mean() < 0.1
    assert undominated(np.array([[2, 2], [1, 3], [2, 3], [3, 1], [3, 2]])).tolist() == [1, 0, 3]


def test_importance_is_measured_on_unseen_rows_so_memorised_noise_counts_for_nothing():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 3)), columns=["strong", "weak", "noise"])
    table["y"] = 3 * table["strong"] + table["weak"] + rng.normal(size=400)
    rows = nnstudio.train(table, target="y", model="ridge").analyse("importance")[1].rows
    # Shuffling adds twice the input's share of the variance to a mean squared error of 1.
    assert [float(row[1].strip("%")) for row in rows[:2]] == pytest.approx(
        [100 * (19**0.5 - 1), 100 * (3**0.5 - 1)], rel=0.2
    )
    rows = nnstudio.train(table, target="y", model="cart").analyse("importance")[1].rows
    assert [(row[0], row[3]) for row in rows] == [("strong", "Yes"), ("weak", "Yes"), ("noise", "Not clearly")]


def test_an_input_that_acts_only_through_a_formula_column_matters():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["a", "b", "y"])
    frame["y"] = frame["y"] / 10 + frame["a"] * frame["b"]
    table = apply_edit(from_frame(frame), AddColumn(name="ab", formula="a*b"), new_context())[0]
    recipe = with_settings(start_recipe(None), {"targets": ["y"], "model": "ridge", "ignore": ["b"]})
    record = engine.train(table, recipe, new_context())
    rows = nnstudio.Run(Project(table, recipe, (record,)), record).analyse("importance")[1].rows
    assert {row[0]: row[3] for row in rows} == {"a": "Yes", "b": "Yes", "ab": "Yes"}


@pytest.mark.parametrize("ignore", [[], ["b"]])
def test_a_scenario_reaches_the_formula_columns_of_what_it_changes(ignore):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 3, (200, 2)), columns=["a", "b"])
    table = from_frame(frame.assign(y=frame.a * frame.b))
    table = apply_edit(table, AddColumn(name="ab", formula="a*b"), new_context())[0]
    recipe = with_settings(start_recipe(None), {"targets": ["y"], "model": "ridge", "ignore": ignore})
    record = engine.train(table, recipe, new_context())
    options = {"scenarios": [{"name": "A", "changes": [{"column": "b", "how": "add", "amount": 0.1}]}]}
    views = nnstudio.Run(Project(table, recipe, (record,)), record).analyse("scenarios", options=options)
    assert [row[0] for row in views[1].rows] == ["a", "b"]
    assert views[2].rows[1][2] == pytest.approx(0.1 * frame.a.mean(), rel=0.02)


def test_the_learning_curve_tells_a_starved_model_from_a_sated_one():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 40))
    starved = pd.DataFrame(X).add_prefix("x").assign(y=X.sum(axis=1) + rng.normal(size=150))
    sated = pd.DataFrame({"x": (x := rng.normal(size=900)), "y": x + rng.normal(size=900)})
    for table, words in ((starved, "More rows would help"), (sated, "changed little")):
        run = nnstudio.train(table, target="y", model="ridge")
        note, plot = run.analyse("more-data")
        assert words in note.text and plot.series[1].y[-1] == pytest.approx(run.scores["y"]["rmse"])


def test_the_worst_row_is_the_mistyped_one(numbers):
    numbers.loc[123, "y"] *= 3  # ten times would be left out as a slip
    (grid,) = nnstudio.train(numbers, target="y", model="ridge").analyse("worst")
    assert (grid.links[0], grid.rows[0][0], grid.rows[0][1]) == (123, "124", numbers["y"][123])


def test_the_table_of_weights_reproduces_the_network():
    x = np.random.default_rng(0).normal(size=(100, 2))
    table = pd.DataFrame({"p": x[:, 0], "q": x[:, 1], "y": np.sin(x[:, 0]) * x[:, 1]})
    options = {"steps": [], "target_steps": [], "model.hidden": [3], "model.epochs": 10}
    run = nnstudio.train(table, target="y", model="bp", options=options)
    first, second = (np.array([row[1:] for row in grid.rows]) for grid in run.analyse("weights"))
    by_hand = np.tanh(x @ first[:2] + first[2]) @ second[:3] + second[3]
    assert by_hand[:, 0] == pytest.approx(run.predict(table)["y_predicted"].to_numpy(), abs=1e-5)


def test_a_copy_without_data_still_profiles_and_optimises(hill, tmp_path):
    hill.save(tmp_path / "bare.nnstudio", data=False)
    bare = nnstudio.load(tmp_path / "bare.nnstudio")
    assert best(bare)[0]["a"] == pytest.approx(0.5, abs=0.1)
    assert not isinstance(bare.analyse("profiler")[0], Note) and "importance" not in bare.analyses


def test_the_best_of_many_inputs_stays_by_a_training_row():
    X = np.random.default_rng(0).normal(size=(150, 40))
    table = pd.DataFrame(X).add_prefix("x").assign(y=X.sum(axis=1))
    run = nnstudio.train(table, target="y", model="ridge", options={"validation.method": "holdout"})
    found, views = best(run, trials=200)
    assert np.linalg.norm((X - list(found.values())) / X.std(axis=0), axis=1).min() < 2.51
    assert sum(found.values()) > table["y"].max() + np.ptp(table["y"]) / 4 and "a guess" in views[0].text


def test_a_whole_input_stays_whole_between_bounds_that_are_not(hill):
    assert best(hill, inputs={"b": {"least": 60.5}}, trials=200)[0]["b"] == 61


@pytest.mark.parametrize("digits", [0, 1])
@pytest.mark.parametrize("near", [True, False])
def test_the_parts_of_a_mixture_still_add_up(digits, near):
    rng = np.random.default_rng(0)
    table = pd.DataFrame((100 * rng.dirichlet([2, 2, 2], 60)).round(digits), columns=["a", "b", "c"])
    table = table.assign(c=100 - table.a - table.b, heat=rng.uniform(20, 80, 60))
    run = nnstudio.train(table.assign(y=table.a * table.b / 50 + table.heat / 10), target="y", model="ls-svm")
    found = best(run, near=near, trials=200, inputs={"c": {"least": 20}})[0]
    assert found["a"] + found["b"] + found["c"] == pytest.approx(100, abs=0.01)
    assert (found["a"], found["c"]) == (pytest.approx(40, abs=3), pytest.approx(20, abs=0.1))
    note = best(run, near=near, trials=50, inputs={"a": {"fixed": 60}, "b": {"least": 50}})[1][0]
    assert "a, b, c are tied" in note.text
    assert run.analyse("profiler")[0].items[-1].value == "Yes"
    assert "guess" in run.analyse("profiler", options={"values": {"a": 40, "b": 40, "c": 30}})[0].items[-1].value


@pytest.fixture(scope="module")
def burner():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"load": rng.uniform(100, 200, 200), "air": rng.uniform(0, 10, 200)})
    table = table.assign(smoke=100 + 20 * table.air, efficiency=85 + table.air, share=0.85 + table.air / 100)
    return nnstudio.train(table, target=["smoke", "efficiency", "share"], model="ridge")


def test_an_input_fixed_beyond_the_data_leaves_the_others_to_be_optimised(burner):
    options = {"inputs": {"load": {"fixed": 225}}, "trials": 200}
    low, (high, views) = best(burner, goal="min", **options)[0], best(burner, against="share", **options)
    assert low["air"] < 2 and high["air"] > 8
    assert "a guess" in views[0].text and any(isinstance(view, Plot) for view in views)


@pytest.mark.parametrize("row", [1, 2])
def test_a_limit_typed_with_a_percent_sign_is_in_the_column_s_own_unit(burner, row):
    project = respond(burner._study(), "optimise", Event("outputs", (Entry(row, 2, "91%"),)))[0]
    assert best(nnstudio.Run(project, burner._record), goal="min", trials=200)[0]["air"] == pytest.approx(6, abs=0.05)


def test_a_limit_that_cannot_be_applied_is_not_passed_over_in_silence(hill):
    assert "can be one of these" in best(hill, inputs={"fuel": {"fixed": "coal"}})[1][0].text
    assert "fixed at a number" in best(hill, inputs={"a": {"fixed": "high"}})[1][0].text
    assert "has no soot" in best(hill, outputs={"soot": {"most": 1}}, trials=50)[1][-1].text


@pytest.mark.parametrize("options", [{"validation.method": "each"}, {"validation.method": "groups"}])
def test_importance_is_found_when_each_split_tests_only_one_value_of_an_input(options):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"batch": np.repeat([*"pqrst"], 8), "x": np.repeat(np.arange(5.0), 8)})
    table = table.assign(z=rng.normal(size=40), y=3 * table.x + rng.normal(size=40))
    options = options | ({"validation.column": "batch"} if "groups" in options.values() else {})
    run = nnstudio.train(table, target="y", ignore=["batch"], model="ridge", options=options)
    name, rise, *_ = run.analyse("importance")[1].rows[0]
    expected = np.sqrt(1 + 2 * 9 * table.x.var(ddof=0) / run.scores["y"]["mse"]) - 1
    assert (name, float(rise.strip("%")) / 100) == ("x", pytest.approx(expected, rel=0.2))


@pytest.mark.parametrize("unit", [1, 100])
def test_a_scenario_set_to_a_percentage_is_in_the_column_s_own_unit(unit):
    share = np.linspace(0.1, 0.9, 60)
    run = nnstudio.train(pd.DataFrame({"moisture": unit * share, "y": 50 * share}), target="y", model="ridge")
    project = respond(run._study(), "scenarios", Event("changes", (Entry(0, 1, "=20%"),)))[0]
    assert nnstudio.Run(project, run._record).analyse("scenarios")[2].rows[1][1] == pytest.approx(10, abs=0.1)


def test_a_copy_without_data_still_recommends_whole_numbers_for_counts(hill):
    copy = hill._study().project.without_data()
    found = best(nnstudio.Run(copy, copy.run), trials=200)[0]
    assert found["b"] == round(found["b"]) == pytest.approx(30, abs=8) and found["a"] % 1
