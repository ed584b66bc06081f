import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.registry import registry
from nnstudio.sdk import Dials, Grid, Plot, UserError

RISKS = ["small-loan-risk", "supply-chain-risk", "lending-platform-risk", "financial-distress", "customer-segments"]
ALL = [*RISKS, "network-security", "software-project-risk", "weld-bead", "microwave-heating", "boiler-combustion"]
ONCE = {"validation.method": "holdout", "validation.refit": False}


def example(id):
    return registry().find("domain", id)().example()


@pytest.mark.parametrize("id", ALL)
def test_a_filled_in_blank_sheet_needs_no_picking_and_every_preset_trains(id):
    domain, given = registry().find("domain", id)(), example(id)
    table = given.table[:120].set_axis(domain.blank_sheet().columns, axis=1)
    for preset in domain.presets:
        brief = {key: 3 for key in ("model.trees",) if key in preset.settings}
        brief |= {"model.epochs": 3} if preset.settings["model"] == "bp" else {}
        run = nnstudio.train(table, domain=id, preset=preset.id, options=ONCE | brief)
        assert tuple(run.scores) == given.targets
        assert run.recipe["roles"] == given.settings["roles"]


@pytest.mark.parametrize("id", ALL)
def test_a_table_with_other_indicators_works(id, numbers, classes):
    table, target, model = (classes, "grade", "logistic") if id in RISKS else (numbers, "y", "ridge")
    run = nnstudio.train(table[:80], target=target, domain=id, model=model, options=ONCE)
    assert run.inputs == ["a", "b", "site"]
    assert all(run.analyse(tab) for tab in registry().find("domain", id).tabs)


def test_the_twelve_indicators_leave_out_ownership_and_province():
    table, id = example("lending-platform-risk").table[:100], "lending-platform-risk"
    full, fewer = (nnstudio.train(table, domain=id, preset=name, options=ONCE).inputs for name in ("classic", "twelve"))
    assert (len(full), set(full) - set(fewer)) == (14, {"Ownership", "Province"})


@pytest.mark.parametrize(
    ("good", "bad", "share", "options"),
    [("正常", "ST", 0.7, {}), (0, 1, 0.55, {}), (1, 2, 0.3, {}), (1, 0, 0.2, {}), (1, 0, 0.7, {"domain.bad_class": 0})],
)
def test_the_bad_outcome_gets_the_high_grades(good, bad, share, options):
    debt = np.random.default_rng(0).permutation(100) + 0.5
    table = pd.DataFrame({"debt": debt, "state": np.where(debt > 100 * (1 - share), bad, good)})
    run = nnstudio.train(table, target="state", domain="financial-distress", model="logistic", options=options)
    assert list(run.predict(pd.DataFrame({"debt": [1, 99]}))["grade"]) == ["Low", "Very high"]


def test_a_bad_outcome_that_the_table_lacks_is_refused(classes):
    with pytest.raises(UserError, match="“high” and “low”"):
        options = ONCE | {"domain.bad_class": "x"}
        nnstudio.train(classes, target="grade", domain="small-loan-risk", model="logistic", options=options)


def test_scores_out_of_100_get_the_same_grades_as_scores_out_of_1():
    given = example("network-security")
    tables = (given.table.assign(**{"Security score": given.table["Security score"] * k}) for k in (1, 100))
    small, large = (nnstudio.train(table, domain="network-security", model="ridge") for table in tables)
    found = small.predict(given.table)
    expected = pd.cut(found["Security score_predicted"], [-1, 0.6, 0.7, 0.8, 2], right=False, labels=list("DCBA"))
    assert list(found["grade"].str[0]) == list(expected)
    assert list(large.predict(given.table)["grade"]) == list(found["grade"])
    assert any("each left out in turn" in note and "With so few" in note for note in small.notes)


def test_the_grade_is_exported():
    given = example("small-loan-risk")
    run = nnstudio.train(given.table, domain="small-loan-risk", model="logistic", options=ONCE)
    assert "grade" in run._study().formula().results  # which has been compared with the run's own


def test_repeats_of_a_weld_do_not_flatter_the_test():
    rng = np.random.default_rng(0)
    welds = pd.DataFrame({"Current": rng.uniform(100, 300, 20), "Bead width": rng.normal(8, 1, 20)})
    table = welds.loc[welds.index.repeat(6)].reset_index(drop=True)
    table["Bead width"] += rng.normal(0, 0.05, len(table))
    scores = [
        nnstudio.train(table, target="Bead width", domain=id, model="random-forest", options={"model.trees": 5}).scores
        for id in (None, "weld-bead")
    ]
    assert scores[0]["Bead width"]["r2"] > 0.7 > 0.2 > scores[1]["Bead width"]["r2"]


@pytest.mark.parametrize("sign", [1, -1])
def test_the_drawn_bead_has_the_predicted_sizes(sign):
    table = example("weld-bead").table
    table["Penetration (mm)"] *= sign
    run = nnstudio.train(table, domain="weld-bead", options=ONCE)
    case = {"Current (A)": 250, "Voltage (V)": 24, "Travel speed (mm/s)": 5, "Wire feed (m/min)": 7}
    views = run.analyse("bead", options={"values": case})
    line = next(s for view in views if isinstance(view, Plot) for s in view.series if s.style == "line")
    expected = run.predict(pd.DataFrame([case])).filter(like="_predicted").iloc[0].abs()
    assert [np.ptp(line.x), line.y.max(), -line.y.min()] == pytest.approx(list(expected))
    assert any(isinstance(view, Dials) for view in views)


def test_the_best_boiler_settings_keep_the_load_and_find_the_true_oxygen():
    run = nnstudio.train(example("boiler-combustion").table, domain="boiler-combustion", options=ONCE)
    views = run.analyse("optimise", options={"profiler.values": {"Load (MW)": 260, "Heating value (MJ/kg)": 21.5}})
    best = {row[0]: row[1].value for view in views if isinstance(view, Grid) for row in view.rows}
    assert best["Load (MW)"] == 260
    # Where the simulated losses to the stack and to carbon have equal slopes.
    assert best["Flue oxygen (%)"] == pytest.approx(1.8 * np.log(11 * 9 / 21.5 / 1.8 / 0.42), abs=0.7)


@pytest.mark.parametrize(
    ("heading", "good", "bad", "share"), [("是否违约", "否", "是", 0.65), ("是否按时还款", 1, 0, 0.5)]
)
def test_the_heading_says_whether_yes_is_bad(heading, good, bad, share):
    debt = np.random.default_rng(0).permutation(100) + 0.5
    table = pd.DataFrame({"debt": debt, heading: np.where(debt > 100 * (1 - share), bad, good)})
    run = nnstudio.train(table, target=heading, domain="financial-distress", model="logistic")
    assert list(run.predict(pd.DataFrame({"debt": [1, 99]}))["grade"]) == ["Low", "Very high"]


def test_three_outcomes_are_said_to_have_no_grades():
    table = pd.DataFrame({"debt": np.arange(60) + 0.5, "是否ST": np.repeat(["正常", "ST", "*ST"], 20)})
    run = nnstudio.train(table, domain="financial-distress", model="logistic", options=ONCE)
    assert "no one chance to grade" in run.notes[0]


@pytest.mark.parametrize(("heading", "once"), [("证券简称", False), ("客户名称", False), ("公司名称", True)])
def test_a_firm_is_never_known_from_its_other_years(heading, once):
    rng, firms = np.random.default_rng(0), np.arange(60).repeat(5)
    names = pd.Series([f"公司{firm}" for firm in firms]).mask(once & (np.arange(300) % 5 > 0))
    ratios = pd.DataFrame(rng.normal(size=(60, 4))[firms] + rng.normal(0, 0.001, (300, 4)), columns=list("abcd"))
    table = ratios.assign(**{heading: names, "是否ST": rng.integers(0, 2, 60)[firms]})
    assert nnstudio.train(table, domain="financial-distress", model="cart").scores["是否ST"]["auc"] < 0.7


def test_a_heating_run_may_be_described_in_its_first_row_alone():
    full = example("microwave-heating").table
    once = full.copy()
    once.loc[full["Heating run"].duplicated(), ["Heating run", "Start temperature (°C)"]] = np.nan
    found, expected = (nnstudio.train(each, domain="microwave-heating", model="ridge").scores for each in (once, full))
    assert found == expected


@pytest.mark.parametrize(
    ("id", "results"),
    [
        ("weld-bead", ["焊缝宽度/mm", "焊缝高度/mm", "熔深/mm"]),
        ("boiler-combustion", ["排烟温度", "锅炉效率(%)", "NOx排放(mg/m3)", "飞灰可燃物"]),
    ],
)
def test_one_result_is_not_taken_as_a_setting_for_another(id, results):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, len(results) + 1)), columns=["x", *results])
    run = nnstudio.train(table, domain=id, model="ridge", options=ONCE)
    assert (list(run.scores), run.inputs) == (results, ["x"])
