"""Which column is the period, the department, the line or the amount, however the sheet is laid out."""

import numpy as np
import pandas as pd
import pytest

from nnstudio import UserError
from nnstudio.sdk import Grid
from nnstudio_plugins.domains.hospital.words import kind_named

KEYS = ["月份", "科室", "项目"]


def budget_totals(run):
    grid = next(view for view in run.analyse("budget") if isinstance(view, Grid))
    return [row[2].value for row in grid.rows[:3]]


@pytest.mark.parametrize("layout", ["lines across", "departments across", "months across", "sides", "credits"])
def test_other_layouts_give_the_same_budget(train, ledger, layout):
    ledger, recipe = ledger[[*KEYS, "金额"]], {}
    income = ledger["项目"].str.contains("收入")
    if layout == "lines across":
        table = ledger.pivot(index=KEYS[:2], columns="项目", values="金额").reset_index()
        table["收入合计"] = table["门诊收入"] + table["住院收入"]
    elif layout == "departments across":
        table = ledger.pivot(index=["月份", "项目"], columns="科室", values="金额")
        recipe = {"target": [*table.columns, "合计"]}
        table = table.assign(合计=table.sum(axis=1)).reset_index()
    elif layout == "months across":
        table = ledger.assign(年份=ledger["月份"].dt.year, 月份=ledger["月份"].dt.month.astype(str) + "月")
        table = table.pivot(index=["年份", "科室", "项目"], columns="月份", values="金额")
        table, recipe = table.reset_index(), {"target": list(table.columns), "time": "年份"}
    elif layout == "sides":
        table = ledger.assign(收支=np.where(income, "收入", "支出"), 项目=ledger["项目"].str.replace("收入", ""))
    else:
        table = ledger.assign(金额=ledger["金额"].mask(income, -ledger["金额"]))
    found, expected = budget_totals(train(table, **recipe)), budget_totals(train(ledger))
    scale = 10 ** round(np.log10(expected[0] / found[0]))  # the unit follows the heading's language
    assert np.multiply(found, scale) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("apart", [True, False])
def test_a_file_may_give_the_year_and_month_apart_or_as_one_number(train, ledger, tmp_path, apart):
    year, month = ledger["月份"].dt.year, ledger["月份"].dt.month
    table = ledger.assign(年份=year, 月份=month) if apart else ledger.assign(月份=100 * year + month)
    table.to_csv(tmp_path / "ledger.csv", index=False)
    assert budget_totals(train(tmp_path / "ledger.csv")) == budget_totals(train(ledger))


def test_one_column_of_amounts_is_enough(train, ledger):
    table = ledger.groupby("月份")["金额"].sum().rename("Total expenses").rename_axis("when").reset_index()
    run = train(table, time="when", target="Total expenses")
    assert len(run.forecast()) == 15
    for tab in ("budget", "budget-outlook", "budget-lines", "budget-assumptions"):
        assert any(isinstance(view, Grid) and view.rows for view in run.analyse(tab))


def test_what_is_lacking_is_named(train, ledger):
    with pytest.raises(UserError, match="at least 6 periods"):
        train(ledger[ledger["月份"] < "2022-05"])
    with pytest.raises(UserError, match="Month or quarter"):
        train(ledger.drop(columns="月份"))
    with pytest.raises(UserError, match="plain numbers"):
        train(ledger.assign(月份=ledger["月份"].dt.month), time="月份")
    with pytest.raises(UserError, match="“科室编码” tells apart"):
        train(ledger.drop(columns="科室").assign(科室编码=ledger["科室"].factorize()[0] + 100))
    with pytest.raises(UserError, match="“名称” tells apart"):
        train(ledger.rename(columns={"项目": "名称"}))


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Self_Pay_Revenue", "income"), ("Cost of sales", "expense"), ("Total_Payroll", "base"), ("收支结余", "memo"),
        ("药品收入（万元）", "income"), ("奖金", "performance"), ("门诊人次", "memo"), ("Sundries", None),
        ("对个人和家庭的补助", None), ("伙食补助费", "expense"), ("财政基本补助", "income"), ("收费处人员工资", "base"),
        ("按床日付费收入", "income"), ("医保结余留用收入", "income"), ("成本回收收入", "income"), ("挂号费", "income"),
        ("门诊次均费用", "memo"), ("每床日收入", "memo"), ("Admissions", "memo"), ("手术例数", "memo"),
    ],
)  # fmt: skip
def test_a_line_s_kind_is_read_from_its_name(line, kind):
    assert kind_named(line) == kind


def test_totals_across_are_found_by_their_words_wherever_their_parts_are(tidied):
    rng, months = np.random.default_rng(0), pd.date_range("2023-01-01", periods=24, freq="MS")
    parts = [f"{place}_{payer}_Revenue" for place in ("Acute", "Home") for payer in ("State", "Other")]
    table = pd.DataFrame(rng.uniform(50, 100, (24, 5)), columns=[*parts, "Other_Operating_Revenue"])
    totals = {f"Total_{payer}_Revenue": table[parts].filter(like=payer).sum(axis=1) for payer in ("State", "Other")}
    assert tidied(table.assign(Month=months, **totals)).learned["total_columns"] == list(totals)


def test_lines_that_are_account_codes_are_not_added_together(tidied, ledger):
    codes = ledger["项目"].map({line: 4001 + k for k, line in enumerate(ledger["项目"].unique())})
    assert sorted(tidied(ledger.assign(项目=codes)).frame["金额"]) == sorted(ledger["金额"])
    with pytest.raises(UserError, match="“科目编码” tells apart"):
        tidied(ledger.drop(columns="项目").assign(科目编码=codes))


def test_a_crowd_of_other_numbers_is_left_out_but_the_roles_stay(tidied, ledger):
    crowd = {f"x{k}": np.random.default_rng(k).normal(size=len(ledger)) for k in range(13)}
    assert set(tidied(ledger.assign(**crowd)).ignored) == set(crowd)
    assert not tidied(ledger.assign(x=crowd["x0"])).ignored


def test_lines_keep_their_kinds_under_several_amounts_and_debits_are_not_added_to_credits(
    train, column_of, sums, whole_ledger
):
    rows = whole_ledger[whole_ledger["月份"] < "2026"]
    table = rows.drop(columns="金额").assign(东院金额=0.25 * rows["金额"], 西院金额=0.75 * rows["金额"])
    assert column_of(train(table), "budget", "2025 expected") == sums(rows[rows["月份"] >= "2025"])
    with pytest.raises(UserError, match="Debits and credits"):
        train(table.rename(columns={"东院金额": "借方发生额", "西院金额": "贷方发生额"}))
    assert kind_named("西药费", heading="收入（万元）") == "income" == kind_named("门诊收入", heading="费用")


def test_months_across_take_new_actuals_and_their_total_is_neither_amount_nor_driver(
    train, column_of, sums, ledger, actuals
):
    def across(rows):
        rows = rows.assign(年度=rows["月份"].dt.year, 月=rows["月份"].dt.month.astype(str) + "月")
        table = rows.pivot_table("金额", ["年度", "科室", "项目"], "月")
        return table.assign(合计=table.sum(axis=1)).reset_index()

    run = train(across(ledger), time="年度", target=list(across(ledger))[3:])
    done = column_of(
        run, "budget-execution", "Actual", tables={"actuals": across(actuals)}, options={"budget.unit": "wan"}
    )
    assert not run.inputs and done == sums(actuals[actuals["月份"] >= "2026"])


@pytest.mark.parametrize("heading", ["{y}年{m}月", "{y}-{m:02}", "{y}{m:02}", "{m}/1/{y}", "{day:%b-%y}"])
def test_months_across_with_their_year_are_read_as_the_long_ledger(
    train, column_of, sums, ledger, actuals, tmp_path, heading
):
    def across(rows, name):
        table = rows.pivot(index=KEYS[1:], columns="月份", values="金额")
        table.columns = [heading.format(y=day.year, m=day.month, day=day) for day in table.columns]
        table = table.assign(月均=table.mean(axis=1), 合计=table.sum(axis=1)).reset_index()
        table.assign(科室=table["科室"].mask(table["科室"].duplicated())).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    run = train(across(ledger, "ledger.csv"))
    assert not run.inputs and budget_totals(run) == pytest.approx(budget_totals(train(ledger[[*KEYS, "金额"]])))
    done = column_of(run, "budget-execution", "Actual", tables={"actuals": across(actuals, "actuals.csv")})
    assert done == sums(actuals[actuals["月份"] >= "2026"])
