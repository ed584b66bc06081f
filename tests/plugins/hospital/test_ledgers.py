"""A ledger as people keep it must give what the clean one gives."""

import numpy as np
import pandas as pd
import pytest

from nnstudio import UserError
from nnstudio.sdk import Grid

KEYS = ["月份", "科室", "项目"]


def to_date(ledger, start=1):
    year = (ledger["月份"] - pd.DateOffset(months=start - 1)).dt.year
    return ledger.assign(**ledger.groupby([year, "科室", "项目"])[["金额", "门诊人次"]].cumsum())


def with_totals(ledger):
    def total(rows, by, **names):
        return rows.groupby(by, as_index=False, sort=False)["金额"].sum().assign(**names)

    income = ledger[ledger["项目"].str.contains("收入")]
    table = pd.concat([total(income, KEYS[:2], 项目="医疗收入"), ledger, total(ledger, KEYS[:2], 项目="小 计")])
    return pd.concat([table, total(table, ["月份", "项目"], 科室="全院合计")]).sort_values("月份", kind="stable")


def in_blocks(ledger):
    return ledger.assign(科室=ledger["科室"].where(ledger["科室"] != ledger["科室"].shift()))


def by_the_day(ledger):
    late = ledger["月份"] + pd.offsets.MonthEnd()
    return pd.concat([ledger.assign(金额=0.3 * ledger["金额"]), ledger.assign(月份=late, 金额=0.7 * ledger["金额"])])


@pytest.mark.parametrize(
    "kept",
    [
        to_date,
        with_totals,
        in_blocks,
        by_the_day,
        lambda ledger: in_blocks(with_totals(to_date(ledger))),
        lambda ledger: pd.concat([ledger, ledger[40:45]]),
        lambda ledger: pd.concat([by_the_day(ledger), ledger[-15:].assign(月份=pd.Timestamp("2025-10-09"))]),
    ],
    ids=["to date", "totals", "blocks", "days", "all at once", "pasted twice", "a month just begun"],
)
def test_it_gives_the_clean_amounts_and_drivers(tidied, amounts, ledger, kept):
    frame = tidied(kept(ledger)).frame
    assert amounts(frame) == pytest.approx(amounts(ledger))
    assert amounts(frame, "门诊人次") == pytest.approx(amounts(ledger, "门诊人次"))


def test_year_to_date_figures_show_where_the_fiscal_year_begins(tidied, amounts, ledger):
    found = tidied(to_date(ledger, start=4))
    assert amounts(found.frame) == pytest.approx(amounts(ledger[ledger["月份"] > "2022-01"]))
    assert found.setup.horizon == 18  # October 2025 to March 2027


def test_doubtful_year_to_date_figures_are_asked_about_and_the_answer_is_followed(tidied, amounts, ledger):
    mixed = pd.concat([to_date(ledger).query("科室 == '内科'"), ledger.query("科室 != '内科'")])
    with pytest.raises(UserError, match="may hold year-to-date"):
        tidied(mixed)
    assert amounts(tidied(mixed, to_date=False).frame) == amounts(mixed)
    short = ledger[ledger["月份"] < "2022-10"]
    with pytest.raises(UserError, match="may hold year-to-date"):
        tidied(to_date(short))
    assert amounts(tidied(to_date(short), to_date=True).frame) == pytest.approx(amounts(short))


def test_later_actuals_in_blocks_and_to_date_continue_the_history_without_counting_twice(
    amounts, train, ledger, whole_ledger
):
    kept = in_blocks(with_totals(to_date(whole_ledger)))
    ours = train(kept[kept["月份"] < "2025-10"]).forecast(3, history=kept[kept["月份"] >= "2025-07"])
    clean = train(ledger).forecast(3, history=whole_ledger)
    assert amounts(ours, "金额_predicted") == pytest.approx(amounts(clean, "金额_predicted"), rel=1e-4)


def test_an_amount_with_no_department_is_warned_of_unless_it_is_a_total(tidied, ledger):
    extra = ledger[:1].assign(科室=None)
    assert "are not counted: 1" in tidied(pd.concat([ledger, extra.assign(项目="水电费")])).warnings[0]
    assert not tidied(pd.concat([ledger, extra.assign(项目="合计")])).warnings


def scaled_from(ledger, month, share):
    return ledger.assign(金额=ledger["金额"] * np.where(ledger["月份"] >= month, share, 1))


@pytest.mark.parametrize("kept", [lambda rows: rows, to_date, lambda rows: rows[rows.index % 3 > 0]])
@pytest.mark.parametrize("share", [0, 1 / 3, 2 / 3])
def test_a_last_period_that_is_partly_booked_is_left_out_and_named(tidied, amounts, ledger, kept, share):
    table = kept(scaled_from(ledger, "2025-09", share))
    found, whole = tidied(table), tidied(table[table["月份"] < "2025-09"])
    assert amounts(found.frame) == amounts(whole.frame) and found.learned == whole.learned
    assert "2025-09 is left out as only partly booked" in found.warnings[0]
    assert tidied(table, last_complete=True).learned["last"] == "2025-09"


def test_a_quiet_season_and_a_new_level_are_not_partly_booked(tidied, ledger):
    seasonal = ledger.assign(金额=ledger["金额"] * np.where(ledger["月份"].dt.month == 9, 0.4, 1))
    for table in (seasonal, scaled_from(ledger, "2025-08", 0.5), scaled_from(ledger, "2025-09", 0.85)):
        assert tidied(table).learned["last"] == "2025-09"


def test_a_partly_booked_month_does_not_move_the_budget(train, ledger):
    tables = (scaled_from(ledger, "2025-09", 0.4), ledger[ledger["月份"] < "2025-09"])
    partial, whole = (train(table).analyse("budget") for table in tables)
    assert [view for view in partial if isinstance(view, Grid)] == [view for view in whole if isinstance(view, Grid)]
    assert "partly booked" in str(partial)


def test_zeros_in_the_months_to_come_are_not_booked_amounts(tidied, amounts, ledger, actuals):
    found = tidied(pd.concat([ledger, actuals.assign(金额=0.0, 门诊人次=0.0)]))
    assert amounts(found.frame) == amounts(ledger) and "from 2025-10 on is 0" in found.warnings[0]
    assert found.frame["门诊人次"].min() > 0


def test_year_to_date_figures_give_the_exact_total_across_a_gap(train, column_of, sums, whole_ledger):
    table, months = to_date(whole_ledger), whole_ledger["月份"]
    run = train(table[(months < "2026") & (months != "2025-01")])
    assert column_of(run, "budget", "2025 expected") == sums(whole_ledger[months.dt.year == 2025])
    march = {"tables": {"actuals": table[months == "2026-03"]}}
    assert column_of(run, "budget-execution", "Actual", **march) == sums(
        whole_ledger[months.between("2026", "2026-03")]
    )
    assert column_of(run, "budget", "Budget", **march) == column_of(run, "budget", "Budget")


def test_year_to_date_figures_that_stand_still_are_not_booked_yet(tidied, amounts, whole_ledger, ledger):
    sheet = whole_ledger[whole_ledger["月份"] < "2026"].copy()
    sheet.loc[sheet["月份"] >= "2025-10", ["金额", "门诊人次"]] = 0
    found = tidied(to_date(sheet))
    assert amounts(found.frame) == pytest.approx(amounts(ledger)) and "from 2025-10 on is 0" in found.warnings[0]


def test_a_budget_last_year_and_a_running_total_beside_the_amount_change_nothing(
    train, column_of, sums, ledger, actuals
):
    beside = {
        "本年累计金额": to_date(ledger)["金额"],
        "预算金额": 1.1 * ledger["金额"],
        "上年同期": ledger["金额"] / 1.04,
    }
    run = train(ledger.assign(**beside))
    assert column_of(run, "budget", "Budget") == column_of(train(ledger), "budget", "Budget")
    done = column_of(run, "budget-execution", "Actual", tables={"actuals": actuals})
    assert done == sums(actuals[actuals["月份"] >= "2026"])


def test_rows_of_the_budget_are_not_added_to_the_actual_ones(tidied, amounts, ledger, whole_ledger):
    table = pd.concat(
        [ledger.assign(类型="实际"), whole_ledger.assign(类型="年初预算", 金额=1.1 * whole_ledger["金额"])]
    )
    assert amounts(tidied(table).frame) == amounts(ledger)
    with pytest.raises(UserError, match="“口径” tells apart"):
        tidied(table.rename(columns={"类型": "口径"}))
