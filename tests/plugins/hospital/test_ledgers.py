"""A ledger as people keep it must give what the clean one gives."""

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio import UserError
from nnstudio.core.layout import lay_out
from nnstudio.core.reading import from_frame
from nnstudio.core.settings import start_recipe, with_settings
from nnstudio.core.study import RunStudy
from nnstudio.sdk import ACTUALS, Grid
from nnstudio_plugins.domains.hospital.words import kind_named

KEYS = ["月份", "科室", "项目"]


def tidied(table, **options):
    settings = {f"domain.{name}": value for name, value in options.items()}
    return lay_out(from_frame(table), with_settings(start_recipe("hospital-budget"), settings)).tidied


def amounts(frame, column="金额"):
    frame = frame.astype({"科室": str, "项目": str}).dropna(subset=column)
    return {tuple(key): value for *key, value in frame[[*KEYS, column]].itertuples(index=False)}


def train(table, **recipe):
    options = {"model.network": None, "validation.method": "holdout"} | recipe.pop("options", {})
    return nnstudio.train(table, domain="hospital-budget", options=options, **recipe)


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
def test_it_gives_the_clean_amounts_and_drivers(ledger, kept):
    frame = tidied(kept(ledger)).frame
    assert amounts(frame) == pytest.approx(amounts(ledger))
    assert amounts(frame, "门诊人次") == pytest.approx(amounts(ledger, "门诊人次"))


def test_year_to_date_figures_show_where_the_fiscal_year_begins(ledger):
    found = tidied(to_date(ledger, start=4))
    assert amounts(found.frame) == pytest.approx(amounts(ledger[ledger["月份"] > "2022-01"]))
    assert found.setup.horizon == 18  # October 2025 to March 2027


def test_doubtful_year_to_date_figures_are_asked_about_and_the_answer_is_followed(ledger):
    mixed = pd.concat([to_date(ledger).query("科室 == '内科'"), ledger.query("科室 != '内科'")])
    with pytest.raises(UserError, match="may hold year-to-date"):
        tidied(mixed)
    assert amounts(tidied(mixed, to_date=False).frame) == amounts(mixed)
    short = ledger[ledger["月份"] < "2022-10"]
    with pytest.raises(UserError, match="may hold year-to-date"):
        tidied(to_date(short))
    assert amounts(tidied(to_date(short), to_date=True).frame) == pytest.approx(amounts(short))


def test_later_actuals_in_blocks_and_to_date_continue_the_history_without_counting_twice(ledger, whole_ledger):
    kept = in_blocks(with_totals(to_date(whole_ledger)))
    ours = train(kept[kept["月份"] < "2025-10"]).forecast(3, history=kept[kept["月份"] >= "2025-07"])
    clean = train(ledger).forecast(3, history=whole_ledger)
    assert amounts(ours, "金额_predicted") == pytest.approx(amounts(clean, "金额_predicted"), rel=1e-4)


def test_the_usual_horizon_reaches_the_end_of_next_year(ledger):
    assert tidied(ledger).setup.horizon == 15
    assert tidied(ledger, year_start=10).setup.horizon == 12
    quarters = ledger.assign(月份=ledger["月份"] + pd.offsets.QuarterEnd()).groupby(KEYS, as_index=False).sum()
    assert tidied(quarters).setup.horizon == 5


def test_merged_departments_share_one_history_and_their_drivers_add_up(ledger):
    frame = tidied(ledger, mergers="内科 + 儿科 = 大内科").frame
    expected = ledger.replace({"内科": "大内科", "儿科": "大内科"}).groupby(KEYS, as_index=False).sum()
    for column in ("金额", "门诊人次"):
        assert amounts(frame, column) == pytest.approx(amounts(expected, column))
    with pytest.raises(UserError, match="no department “眼科”"):
        tidied(ledger, mergers="内科 + 眼科 = 大内科")


def test_a_closed_department_gets_nothing_and_a_yearly_bonus_comes_once(ledger):
    bonus = ledger[(ledger["项目"] == "绩效工资") & (ledger["月份"].dt.month == 12)].assign(项目="年终奖", 金额=5e5)
    table = pd.concat([ledger, bonus]).query("科室 != '儿科' or 月份 < '2025-05-01'")
    run = train(table)
    year = run.forecast().query("月份 >= '2026-01-01'").groupby(["科室", "项目"], observed=True)["金额_predicted"].sum()
    assert not year["儿科"].any() and any("儿科" in note and "stopped" in note for note in run.notes)
    assert year["内科", "年终奖"] == pytest.approx(5e5, rel=0.01)


def test_a_department_s_excluded_last_rows_do_not_close_it(ledger):
    blank = (ledger["科室"] == "儿科") & (ledger["月份"] >= "2025-05")
    ahead = train(ledger.assign(金额=ledger["金额"].mask(blank))).forecast(1).query("科室 == '儿科'")
    assert ahead["金额_predicted"].sum() == pytest.approx(ledger.loc[blank, "金额"].sum() / 5, rel=0.1)


def test_abnormal_periods_are_not_learned_from_but_still_count_as_booked(ledger):
    hit = ledger.assign(金额=ledger["金额"] * np.where(ledger["月份"].between("2025-06", "2025-09"), 0.5, 1))
    run = train(hit, options={"domain.abnormal": "2025-06 to 2025-09"})
    grid = next(view for view in run.analyse("budget", options={"unit": "one"}) if isinstance(view, Grid))
    row = next(row for row in grid.rows if row[:2] == ("内科", "基本工资"))
    assert row[2].value == pytest.approx(12e6 * 1.04**4.46, rel=0.03)
    assert row[4] == pytest.approx(10e6 * 1.04**3.46, rel=0.03)


@pytest.mark.parametrize("text", ["last spring", "2023-13", "2023-05 to 2023-02", "2023-02 to 05"])
def test_an_unreadable_abnormal_period_is_refused(ledger, text):
    with pytest.raises(UserError, match="not a period to leave out"):
        tidied(ledger, abnormal=text)


def budget_totals(run):
    grid = next(view for view in run.analyse("budget") if isinstance(view, Grid))
    return [row[2].value for row in grid.rows[:3]]


@pytest.mark.parametrize("layout", ["lines across", "departments across", "months across", "sides", "credits"])
def test_other_layouts_give_the_same_budget(ledger, layout):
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
def test_a_file_may_give_the_year_and_month_apart_or_as_one_number(ledger, tmp_path, apart):
    year, month = ledger["月份"].dt.year, ledger["月份"].dt.month
    table = ledger.assign(年份=year, 月份=month) if apart else ledger.assign(月份=100 * year + month)
    table.to_csv(tmp_path / "ledger.csv", index=False)
    assert budget_totals(train(tmp_path / "ledger.csv")) == budget_totals(train(ledger))


def test_one_column_of_amounts_is_enough(ledger):
    table = ledger.groupby("月份")["金额"].sum().rename("Total expenses").rename_axis("when").reset_index()
    run = train(table, time="when", target="Total expenses")
    assert len(run.forecast()) == 15
    for tab in ("budget", "budget-outlook", "budget-lines", "budget-assumptions"):
        assert any(isinstance(view, Grid) and view.rows for view in run.analyse(tab))


def test_what_is_lacking_is_named(ledger):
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


def test_totals_across_are_found_by_their_words_wherever_their_parts_are():
    rng, months = np.random.default_rng(0), pd.date_range("2023-01-01", periods=24, freq="MS")
    parts = [f"{place}_{payer}_Revenue" for place in ("Acute", "Home") for payer in ("State", "Other")]
    table = pd.DataFrame(rng.uniform(50, 100, (24, 5)), columns=[*parts, "Other_Operating_Revenue"])
    totals = {f"Total_{payer}_Revenue": table[parts].filter(like=payer).sum(axis=1) for payer in ("State", "Other")}
    assert tidied(table.assign(Month=months, **totals)).learned["total_columns"] == list(totals)


def test_lines_that_are_account_codes_are_not_added_together(ledger):
    codes = ledger["项目"].map({line: 4001 + k for k, line in enumerate(ledger["项目"].unique())})
    assert sorted(tidied(ledger.assign(项目=codes)).frame["金额"]) == sorted(ledger["金额"])
    with pytest.raises(UserError, match="“科目编码” tells apart"):
        tidied(ledger.drop(columns="项目").assign(科目编码=codes))


def test_an_amount_with_no_department_is_warned_of_unless_it_is_a_total(ledger):
    extra = ledger[:1].assign(科室=None)
    assert "are not counted: 1" in tidied(pd.concat([ledger, extra.assign(项目="水电费")])).warnings[0]
    assert not tidied(pd.concat([ledger, extra.assign(项目="合计")])).warnings


def test_a_crowd_of_other_numbers_is_left_out_but_the_roles_stay(ledger):
    crowd = {f"x{k}": np.random.default_rng(k).normal(size=len(ledger)) for k in range(13)}
    assert set(tidied(ledger.assign(**crowd)).ignored) == set(crowd)
    assert not tidied(ledger.assign(x=crowd["x0"])).ignored


def scaled_from(ledger, month, share):
    return ledger.assign(金额=ledger["金额"] * np.where(ledger["月份"] >= month, share, 1))


@pytest.mark.parametrize("kept", [lambda rows: rows, to_date, lambda rows: rows[rows.index % 3 > 0]])
@pytest.mark.parametrize("share", [0, 1 / 3, 2 / 3])
def test_a_last_period_that_is_partly_booked_is_left_out_and_named(ledger, kept, share):
    table = kept(scaled_from(ledger, "2025-09", share))
    found, whole = tidied(table), tidied(table[table["月份"] < "2025-09"])
    assert amounts(found.frame) == amounts(whole.frame) and found.learned == whole.learned
    assert "2025-09 is left out as only partly booked" in found.warnings[0]
    assert tidied(table, last_complete=True).learned["last"] == "2025-09"


def test_a_quiet_season_and_a_new_level_are_not_partly_booked(ledger):
    seasonal = ledger.assign(金额=ledger["金额"] * np.where(ledger["月份"].dt.month == 9, 0.4, 1))
    for table in (seasonal, scaled_from(ledger, "2025-08", 0.5), scaled_from(ledger, "2025-09", 0.85)):
        assert tidied(table).learned["last"] == "2025-09"


def test_a_partly_booked_month_does_not_move_the_budget(ledger):
    tables = (scaled_from(ledger, "2025-09", 0.4), ledger[ledger["月份"] < "2025-09"])
    partial, whole = (train(table).analyse("budget") for table in tables)
    assert [view for view in partial if isinstance(view, Grid)] == [view for view in whole if isinstance(view, Grid)]
    assert "partly booked" in str(partial)


def with_actuals(run, actuals):
    return amounts(run._study(tables={"actuals": actuals}).history())


@pytest.mark.parametrize(("column", "name"), [("科室", "合计"), ("科室", "本院"), ("项目", "小计")])
def test_totals_that_only_the_new_actuals_have_are_left_out(ledger, actuals, whole_ledger, column, name):
    totals = actuals.groupby([key for key in KEYS if key != column], as_index=False)["金额"].sum()
    assert with_actuals(train(ledger), pd.concat([actuals, totals.assign(**{column: name})])) == amounts(whole_ledger)


def test_a_department_that_only_the_new_actuals_have_is_kept(ledger, actuals):
    later = pd.concat([actuals, actuals[actuals["科室"] == "内科"].assign(科室="眼科")])
    assert with_actuals(train(ledger), later) == amounts(pd.concat([ledger, later]))


def test_zeros_in_the_months_to_come_are_not_booked_amounts(ledger, actuals):
    found = tidied(pd.concat([ledger, actuals.assign(金额=0.0, 门诊人次=0.0)]))
    assert amounts(found.frame) == amounts(ledger) and "from 2025-10 on is 0" in found.warnings[0]
    assert found.frame["门诊人次"].min() > 0


def test_daily_entries_may_go_on_in_the_middle_of_a_month(whole_ledger):
    days = [whole_ledger.assign(月份=whole_ledger["月份"] + pd.Timedelta(days=day)) for day in range(0, 28, 3)]
    entries = pd.concat(days)[[*KEYS, "金额"]].sort_values("月份", kind="stable")
    early = entries["月份"] < "2025-09-15"
    expected = {key: 10 * amount for key, amount in amounts(whole_ledger).items()}
    run, later = train(entries[early]), entries[~early]
    assert with_actuals(run, later) == pytest.approx(expected)
    days = [later[later["月份"] == f"2025-09-{day}"] for day in range(16, 29, 3)]
    assert loaded(run, *days) == pytest.approx(
        {key: v for key, v in expected.items() if key[0] < days[0]["月份"].max()}
    )


def loaded(run, *files):
    """The history, once each has been loaded in turn as new actuals."""
    study = run._study()
    for file in files:
        actuals = study.after_earlier_rows(ACTUALS, from_frame(file))
        study = RunStudy(study.project.with_attached("actuals", actuals), study.run, study.ctx)
    return amounts(study.history())


def test_a_file_for_each_department_and_a_late_correction_keep_the_other_actuals(ledger, actuals, whole_ledger):
    wrong = actuals.assign(金额=actuals["金额"].mask(actuals.index == actuals.index[0], 1.0))
    correction = actuals[:1].assign(月份=pd.Timestamp("2025-10-31"))
    found = loaded(train(ledger), *(rows for _, rows in wrong.groupby("科室")), correction)
    assert {(f"{key[0]:%Y%m}", *key[1:]): v for key, v in found.items()} == {
        (f"{key[0]:%Y%m}", *key[1:]): v for key, v in amounts(whole_ledger).items()
    }


def column_of(run, tab, title, **given):
    """The hospital's income and expense, in yuan."""
    grid = [view for view in run.analyse(tab, **given) if isinstance(view, Grid)][-1]
    return [1e4 * row[list(grid.header).index(title)].value for row in grid.rows[:2]]


def sums(rows):
    return pytest.approx(rows.groupby(~rows["项目"].str.contains("收入"))["金额"].sum().tolist(), abs=500)


def test_year_to_date_figures_give_the_exact_total_across_a_gap(whole_ledger):
    table, months = to_date(whole_ledger), whole_ledger["月份"]
    run = train(table[(months < "2026") & (months != "2025-01")])
    assert column_of(run, "budget", "2025 expected") == sums(whole_ledger[months.dt.year == 2025])
    march = {"tables": {"actuals": table[months == "2026-03"]}}
    assert column_of(run, "budget-execution", "Actual", **march) == sums(
        whole_ledger[months.between("2026", "2026-03")]
    )
    assert column_of(run, "budget", "Budget", **march) == column_of(run, "budget", "Budget")


def test_year_to_date_figures_that_stand_still_are_not_booked_yet(whole_ledger, ledger):
    sheet = whole_ledger[whole_ledger["月份"] < "2026"].copy()
    sheet.loc[sheet["月份"] >= "2025-10", ["金额", "门诊人次"]] = 0
    found = tidied(to_date(sheet))
    assert amounts(found.frame) == pytest.approx(amounts(ledger)) and "from 2025-10 on is 0" in found.warnings[0]


def test_a_budget_last_year_and_a_running_total_beside_the_amount_change_nothing(ledger, actuals):
    beside = {
        "本年累计金额": to_date(ledger)["金额"],
        "预算金额": 1.1 * ledger["金额"],
        "上年同期": ledger["金额"] / 1.04,
    }
    run = train(ledger.assign(**beside))
    assert column_of(run, "budget", "Budget") == column_of(train(ledger), "budget", "Budget")
    done = column_of(run, "budget-execution", "Actual", tables={"actuals": actuals})
    assert done == sums(actuals[actuals["月份"] >= "2026"])


def test_rows_of_the_budget_are_not_added_to_the_actual_ones(ledger, whole_ledger):
    table = pd.concat(
        [ledger.assign(类型="实际"), whole_ledger.assign(类型="年初预算", 金额=1.1 * whole_ledger["金额"])]
    )
    assert amounts(tidied(table).frame) == amounts(ledger)
    with pytest.raises(UserError, match="“口径” tells apart"):
        tidied(table.rename(columns={"类型": "口径"}))


def test_lines_keep_their_kinds_under_several_amounts_and_debits_are_not_added_to_credits(whole_ledger):
    rows = whole_ledger[whole_ledger["月份"] < "2026"]
    table = rows.drop(columns="金额").assign(东院金额=0.25 * rows["金额"], 西院金额=0.75 * rows["金额"])
    assert column_of(train(table), "budget", "2025 expected") == sums(rows[rows["月份"] >= "2025"])
    with pytest.raises(UserError, match="Debits and credits"):
        train(table.rename(columns={"东院金额": "借方发生额", "西院金额": "贷方发生额"}))
    assert kind_named("西药费", heading="收入（万元）") == "income" == kind_named("门诊收入", heading="费用")


def test_months_across_take_new_actuals_and_their_total_is_neither_amount_nor_driver(ledger, actuals):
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
def test_months_across_with_their_year_are_read_as_the_long_ledger(ledger, actuals, tmp_path, heading):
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
