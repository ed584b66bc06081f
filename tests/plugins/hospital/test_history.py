"""The horizon, and what breaks a history: mergers, closures and abnormal periods."""

import numpy as np
import pandas as pd
import pytest

from nnstudio import UserError
from nnstudio.sdk import Grid

KEYS = ["月份", "科室", "项目"]


def test_the_usual_horizon_reaches_the_end_of_next_year(tidied, ledger):
    assert tidied(ledger).setup.horizon == 15
    assert tidied(ledger, year_start=10).setup.horizon == 12
    quarters = ledger.assign(月份=ledger["月份"] + pd.offsets.QuarterEnd()).groupby(KEYS, as_index=False).sum()
    assert tidied(quarters).setup.horizon == 5


def test_merged_departments_share_one_history_and_their_drivers_add_up(tidied, amounts, ledger):
    frame = tidied(ledger, mergers="内科 + 儿科 = 大内科").frame
    expected = ledger.replace({"内科": "大内科", "儿科": "大内科"}).groupby(KEYS, as_index=False).sum()
    for column in ("金额", "门诊人次"):
        assert amounts(frame, column) == pytest.approx(amounts(expected, column))
    with pytest.raises(UserError, match="no department “眼科”"):
        tidied(ledger, mergers="内科 + 眼科 = 大内科")


def test_a_closed_department_gets_nothing_and_a_yearly_bonus_comes_once(train, ledger):
    bonus = ledger[(ledger["项目"] == "绩效工资") & (ledger["月份"].dt.month == 12)].assign(项目="年终奖", 金额=5e5)
    table = pd.concat([ledger, bonus]).query("科室 != '儿科' or 月份 < '2025-05-01'")
    run = train(table)
    year = run.forecast().query("月份 >= '2026-01-01'").groupby(["科室", "项目"], observed=True)["金额_predicted"].sum()
    assert not year["儿科"].any() and any("儿科" in note and "stopped" in note for note in run.notes)
    assert year["内科", "年终奖"] == pytest.approx(5e5, rel=0.01)


def test_a_department_s_excluded_last_rows_do_not_close_it(train, ledger):
    blank = (ledger["科室"] == "儿科") & (ledger["月份"] >= "2025-05")
    ahead = train(ledger.assign(金额=ledger["金额"].mask(blank))).forecast(1).query("科室 == '儿科'")
    assert ahead["金额_predicted"].sum() == pytest.approx(ledger.loc[blank, "金额"].sum() / 5, rel=0.1)


def test_abnormal_periods_are_not_learned_from_but_still_count_as_booked(train, ledger):
    hit = ledger.assign(金额=ledger["金额"] * np.where(ledger["月份"].between("2025-06", "2025-09"), 0.5, 1))
    run = train(hit, options={"domain.abnormal": "2025-06 to 2025-09"})
    grid = next(view for view in run.analyse("budget", options={"unit": "one"}) if isinstance(view, Grid))
    row = next(row for row in grid.rows if row[:2] == ("内科", "基本工资"))
    assert row[2].value == pytest.approx(12e6 * 1.04**4.46, rel=0.03)
    assert row[4] == pytest.approx(10e6 * 1.04**3.46, rel=0.03)


@pytest.mark.parametrize("text", ["last spring", "2023-13", "2023-05 to 2023-02", "2023-02 to 05"])
def test_an_unreadable_abnormal_period_is_refused(tidied, ledger, text):
    with pytest.raises(UserError, match="not a period to leave out"):
        tidied(ledger, abnormal=text)
