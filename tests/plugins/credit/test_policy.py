import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

import nnstudio
from nnstudio.sdk import Grid


def frame_of(views, number=0):
    grid = [view for view in views if isinstance(view, Grid)][number]
    return pd.DataFrame([[getattr(cell, "value", cell) for cell in row] for row in grid.rows], columns=grid.header)


def share(text):
    return float(text.rstrip("%")) / 100


@pytest.fixture(scope="module")
def unseen(run, accounts):
    held = run._record.result.held_out
    risk = held.predicted[:, 0]
    score = np.round(600 + 20 * np.log2((1 - risk) / risk / 50))
    return accounts().loc[held.rows].assign(risk=risk, score=score, bad=lambda rows: rows.y == "bad")


def test_the_headline_is_ranking_and_never_accuracy(run, unseen):
    assert f"AUC {roc_auc_score(unseen.bad, unseen.risk):.3f}" in run.verdict and "Logistic scorecard" in run.verdict
    assert [figure.title for figure in run._record.conclusion.figures.items[:3]] == ["AUC", "Gini", "KS"]


def test_scores_grades_and_decisions_follow_the_settings(run, accounts):
    rows = accounts(300, seed=1)
    options = {"credit-grades.base_score": 700, "credit-grades.base_odds": 20, "credit-grades.double_points": 40}
    scored = run.predict(rows, options=options | {"cut-off.profit": 1, "cut-off.loss": 3})
    risk = scored.probability_bad
    assert (scored.score == np.round(700 + 40 * np.log2((1 - risk) / risk / 20))).all()
    clear = (risk - 0.25).abs() > 0.005
    assert ((scored.decision == "Approve") == (risk < 0.25))[clear].all()
    preset = run.predict(rows, options={"credit-grades.scale": "320-800", "cut-off.limit": 0})
    assert preset.score.between(320, 800).all() and (preset.decision == "Decline").all()
    assert list(preset.grade) == ["FEDCBAA"[(score - 320) // 80] for score in preset.score]


def test_the_tabs_agree_with_counting_the_unseen_accounts(run, unseen):
    figures = [figure.value for figure in run.analyse("cut-off", options={"limit": 30})[0].items]
    approved = unseen.score >= int(figures[0])
    assert share(figures[1]) == pytest.approx(approved.mean(), abs=6e-4)
    assert share(figures[2]) == pytest.approx(unseen.bad[approved].mean(), abs=6e-4)
    assert float(figures[4]) == pytest.approx((np.where(unseen.bad, -5000, 1000) * approved).mean(), rel=1e-3)

    groups = frame_of(run.analyse("credit-groups", options={"cut-off.limit": 30})).set_index("sex")
    assert list(groups["Approved"].map(share)) == pytest.approx(list(approved.groupby(unseen.sex).mean()), abs=6e-4)

    worst = frame_of(run.analyse("credit-grades")).iloc[-1]
    members = unseen.bad[unseen.score < int(worst["Scores"].split()[-1])]
    low, high = binomtest(members.sum(), len(members)).proportion_ci(method="wilson")
    assert (worst["Observed"], worst["95% range"]) == (f"{members.mean():.1%}", f"{low:.1%} to {high:.1%}")

    tenths = unseen.sort_values("risk", ascending=False).bad.to_numpy().reshape(10, -1)
    assert list(frame_of(run.analyse("credit-ranking"))["Bad"]) == list(tenths.sum(axis=1))


def test_a_group_that_is_seldom_approved_is_flagged(run):
    views = run.analyse("credit-groups", options={"column": "arrears"})
    assert views[0].level == "warning"
    assert frame_of(run.analyse("credit-groups", options={"column": "age"}))["Accounts"].sum() == 300


def test_every_sensitive_attribute_is_checked_but_an_input_raises_no_alarm_unasked(accounts, train):
    table = accounts()[["arrears", "sex", "y"]]
    table["race"] = np.where(table["arrears"] > 0, "p", "q")
    views = train(table, preset="scorecard", roles={"sensitive": ["sex", "race"]}).analyse("credit-groups")
    assert views[1].level == "warning" and "“race”" in views[1].text
    assert train(table[["arrears", "y"]], preset="scorecard").analyse("credit-groups")[0].level == "info"


def test_the_points_table_adds_up_to_the_scorecards_score(accounts, train):
    table = accounts()[["arrears", "job", "y"]]
    run = train(table, preset="scorecard", options={"domain.true_rate": 4})
    points = frame_of(run.analyse("credit-scorecard"))
    lines = points["Band"].map(lambda band: band == "Under 1" or "教师" in band) | (points["Input"] == "Base points")
    score = run.predict(pd.DataFrame({"arrears": [0], "job": ["教师"]})).score[0]
    assert lines.sum() == 3 and abs(points["Points"][lines].sum() - score) <= 1


def test_stability_names_the_input_that_moved(run, accounts):
    same = accounts(2000, seed=5)
    calm, moved = (
        run.analyse("credit-stability", tables={"new-rows": rows}) for rows in (same, same.assign(debt=3 * same.debt))
    )
    assert float(calm[0].items[0].value) < 0.1 < 0.25 < float(moved[0].items[0].value)
    assert set(frame_of(calm)["State"]) == {"stable"}
    assert list(frame_of(moved)["State"][:2]) == ["shifted", "stable"] and frame_of(moved)["Input"][0] == "debt"
    with pytest.raises(nnstudio.UserError, match="no column “debt”"):
        run.analyse("credit-stability", tables={"new-rows": same.drop(columns="debt")})


def test_reasons_name_what_costs_most_whatever_the_batch(run, accounts):
    rows = accounts(200, seed=4)
    usual = {"income": 22_000, "debt": 22_000, "age": 45, "arrears": 0, "job": "教师"}
    for row, change in enumerate([{"arrears": 4, "debt": 30_000}, {"income": 4000}, {"income": 90_000, "debt": 5000}]):
        rows.loc[row, list(usual | change)] = list((usual | change).values())
    reasons = run.predict(rows).filter(like="reason_").astype(str)
    assert list(reasons.iloc[0]) == ["arrears is high", "debt is high", "", ""]
    assert list(reasons.reason_1[1:3]) == ["income is low", ""]
    assert run.predict(rows[7:8]).filter(like="reason_").astype(str).equals(reasons[7:8])


def test_a_copy_without_data_decides_alike_and_keeps_its_policy_tabs(run, accounts, tmp_path):
    run.save(tmp_path / "copy.nnstudio", data=False)
    copy, rows = nnstudio.load(tmp_path / "copy.nnstudio"), accounts(40, seed=6)
    assert copy.predict(rows).equals(run.predict(rows))
    ours, theirs = (share(each.analyse("cut-off")[0].items[1].value) for each in (copy, run))
    assert ours == pytest.approx(theirs, abs=0.01)
    for tab in ("credit-ranking", "credit-grades", "credit-scorecard", "credit-stability", "why"):
        assert len(copy.analyse(tab, tables={"new-rows": rows})) > 2


def test_an_applicant_of_whom_nothing_is_known_is_not_decided(run, accounts):
    rows = accounts(3, seed=1).astype({"arrears": float})
    rows.loc[1, run.inputs] = np.nan
    scored = run.predict(rows, options={"cut-off.limit": 100})
    assert scored.decision.tolist() == ["Approve", "", "Approve"] and scored.grade[1] == ""
