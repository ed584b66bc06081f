import re
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nnstudio
from nnstudio import UserError
from nnstudio.core import analysing
from nnstudio.sdk import Cell, Entry, Event, Grid, Note
from nnstudio_plugins.domains.hospital.money import Money, apportioned

YEAR, JANUARY = 2, 6
DRUGS, EXPENSE = ("内科", "药品费"), ("Whole hospital", "Total expense")


def trained(table):
    return nnstudio.train(table, domain="hospital-budget", options={"validation.method": "holdout"})


@pytest.fixture(scope="module")
def run(ledger):
    return trained(ledger)


def rows(run, tab="budget", grid=0, names=2, **given):
    found = [view for view in run.analyse(tab, **given) if isinstance(view, Grid)][grid]
    plain = ([cell.value if isinstance(cell, Cell) else cell for cell in row] for row in found.rows)
    return {tuple(row[:names]) if names > 1 else row[0]: row for row in plain}


def act(run, tab, id, *cells, answer=""):
    event = Event(id, tuple(Entry(*cell) for cell in cells), answer)
    return replace(run, _project=analysing.respond(run._study(), tab, event)[0])


def edit(run, id, line, column, text="", answer=""):
    return act(run, "budget", id, (list(rows(run)).index(line), column, text), answer=answer)


def retrained(run, table):
    fresh = trained(table)
    return replace(fresh, _project=replace(fresh._project, analyses=run._project.analyses))


def check_sums(table):
    cents = {key: np.rint(100 * np.array([row[YEAR], *row[JANUARY:]])) for key, row in table.items()}
    lines = {key: row for key, row in cents.items() if key[1] not in ("Total income", "Total expense", "Surplus")}
    for (department, title), row in cents.items():
        assert row[0] == row[1:].sum()
        own = {line: each for line, each in lines.items() if department in ("Whole hospital", line[0])}
        income = sum(each for line, each in own.items() if "收入" in line[1])
        expense = sum(own.values()) - income
        expected = {"Total income": income, "Total expense": expense, "Surplus": income - expense}.get(title, row)
        assert (row == expected).all()


def test_the_budget_is_next_year_s_forecast_in_wan_beside_last_year_and_adds_up_exactly(run, ledger):
    table, ahead = rows(run), run.forecast().query("科室 == '内科' and 项目 == '药品费'")
    assert table[DRUGS][JANUARY:] == pytest.approx(ahead["金额_predicted"][3:].to_numpy() / 1e4, abs=0.01)
    past = ledger.query("科室 == '内科' and 项目 == '药品费'")["金额"].to_numpy() / 1e4
    assert table[DRUGS][3] == pytest.approx(1.05 * past[-9:].sum() + 1.05**2 * past[-12:-9].sum(), abs=0.01)
    for unit in ("auto", "one"):
        check_sums(rows(run, options={"unit": unit}))
    assert rows(run, options={"show": "(lines)"})["Whole hospital", "药品费"][YEAR] == pytest.approx(
        sum(row[YEAR] for key, row in table.items() if key[1] == "药品费")
    )


def test_a_cap_is_met_exactly_by_the_cells_that_are_neither_typed_nor_locked(run):
    run = edit(run, "cells", DRUGS, JANUARY, "200", "新药")
    run = edit(run, "lock", ("外科", "Total expense"), 1)
    before = rows(run)
    cap = round(0.97 * before[EXPENSE][YEAR], 2)
    after = rows(act(run, "budget-assumptions", "caps", (0, 2, str(cap))))
    check_sums(after)
    assert after[EXPENSE][YEAR] == cap and after[DRUGS][JANUARY] == 200
    assert all(after[key] == row for key, row in before.items() if key[0] == "外科" or "收入" in key[1])
    cuts = [after[key][-1] / before[key][-1] for key in (DRUGS, ("儿科", "基本工资"))]
    assert cuts[0] < 0.97 and cuts[0] == pytest.approx(cuts[1], abs=1e-3)
    low = act(run, "budget-assumptions", "caps", (0, 2, "1"))
    assert rows(low) == before and "is not applied" in low.analyse("budget")[0].text


def test_a_year_s_total_is_spread_over_its_unlocked_months_and_can_be_undone(run):
    before, locked = rows(run), edit(run, "lock", DRUGS, JANUARY)
    typed = edit(locked, "cells", DRUGS, YEAR, "+10%", "价格")
    assert rows(typed)[DRUGS][YEAR] == pytest.approx(1.1 * before[DRUGS][YEAR], abs=0.006)
    assert rows(typed)[DRUGS][JANUARY] == before[DRUGS][JANUARY]
    assert rows(edit(typed, "release", DRUGS, 1)) == before
    for column, text, message in [(JANUARY, "1", "locked"), (YEAR, "1", "already come to"), (7, "many", "a number")]:
        with pytest.raises(UserError, match=message):
            edit(locked, "cells", DRUGS, column, text)


def test_decisions_outlive_saving_and_retraining_on_reordered_rows(run, whole_ledger, tmp_path):
    run = edit(edit(run, "cells", DRUGS, JANUARY + 5, "123.45", "集采"), "lock", ("儿科", "药品费"), YEAR)
    run = act(run, "budget", "add", answer="眼科 / 药品费")
    run = act(edit(run, "cells", ("眼科", "药品费"), YEAR, "120"), "budget-assumptions", "caps", (0, 2, "-2%"))
    run.save(tmp_path / "budget.nnstudio")
    every = {"options": {"show": None}}
    before, later = rows(run, **every), retrained(nnstudio.load(tmp_path / "budget.nnstudio"), whole_ledger[::-1])
    after = rows(later, **every)
    assert after[DRUGS][JANUARY + 5] == 123.45 and after[DRUGS][JANUARY] != before[DRUGS][JANUARY]
    assert after["儿科", "药品费"][JANUARY:] == before["儿科", "药品费"][JANUARY:]
    assert after["眼科", "药品费"][JANUARY:] == [10] * 12 and after[EXPENSE][YEAR] == before[EXPENSE][YEAR]
    assert rows(later, grid=1)[DRUGS][-1] == "集采"


def test_scenarios_move_what_depends_on_the_driver(run):
    run = act(run, "budget-assumptions", "changes", (0, 2, "+10%"), (1, 3, "-10%"), (0, 3, ""), (2, 3, "-1%"))
    base, high, low = (rows(run, options={"scenario": each}) for each in ("base", "high", "low"))

    def ratio(table, line):
        return table["内科", line][YEAR] / base["内科", line][YEAR]

    assert [ratio(high, line) for line in ("门诊收入", "基本工资")] == pytest.approx([1.1, 1], abs=0.01)
    assert ratio(low, "基本工资") == pytest.approx(0.9, abs=1e-4)
    assert ratio(low, "门诊收入") <= 0.99


def test_pay_is_headcount_times_rate_plus_performance_pay_and_drives_the_budget(run):
    assert rows(run, "budget-pay", names=1)["内科"][1] == "40.0"
    run = act(run, "budget-pay", "pay", (1, 1, "44"), (1, 2, "36"), (1, 4, "1000"))
    assert [rows(run)["内科", line][YEAR] for line in ("基本工资", "绩效工资")] == [44 * 36, 1000]
    _, before, hired, raised, performance, after, _ = rows(run, "budget-pay", 1, names=1)["内科"]
    assert hired == pytest.approx(4 * rows(run)["内科", "基本工资"][4] / 40, abs=0.01)
    assert before + hired + raised + performance == pytest.approx(after) and after == 44 * 36 + 1000


def test_actuals_move_neither_a_draft_nor_an_approved_budget(run, actuals, whole_ledger):
    before, doubled = rows(run), actuals.assign(金额=2 * actuals["金额"])

    def figures(table):
        return {key: [row[YEAR], *row[JANUARY:]] for key, row in table.items()}

    assert figures(rows(run, tables={"actuals": doubled})) == figures(before)
    approved = act(run, "budget", "approve")
    later = retrained(approved, whole_ledger.assign(金额=1.5 * whole_ledger["金额"]))
    assert figures(rows(later, options={"scenario": "high"})) == figures(before)
    with pytest.raises(UserError, match="is approved"):
        edit(approved, "cells", DRUGS, JANUARY, "1")
    assert rows(act(later, "budget", "reopen"))[DRUGS][YEAR] > 1.4 * before[DRUGS][YEAR]


def test_execution_tells_more_work_from_dearer_work_and_forecasts_the_year_s_end(run, actuals):
    new = actuals["月份"] >= "2026"
    busy, dear = new & (actuals["科室"] == "外科"), new & (actuals["科室"] == "内科") & (actuals["项目"] == "药品费")
    factor = np.where(dear | (busy & (actuals["项目"] != "基本工资")), 1.3, 1)
    actuals = actuals.assign(金额=actuals["金额"] * factor, 门诊人次=actuals["门诊人次"] * np.where(busy, 1.3, 1))
    flagged, table = (rows(run, "budget-execution", k, tables={"actuals": actuals}) for k in (0, 1))
    assert set(flagged) == {DRUGS, *(("外科", line) for line in ("门诊收入", "住院收入", "绩效工资", "药品费"))}
    executed, actual, to_date, variance, volume, rate, budget, year_end = table[DRUGS][3:11]
    assert actual == pytest.approx(actuals.loc[dear, "金额"].sum() / 1e4, abs=0.01)
    assert (
        to_date == pytest.approx(sum(rows(run)[DRUGS][JANUARY : JANUARY + 4])) and executed == f"{actual / budget:.1%}"
    )
    assert variance == pytest.approx(actual - to_date) == pytest.approx(volume + rate)
    assert rate / to_date == pytest.approx(0.3, abs=0.03) and year_end / budget == pytest.approx(1.3, abs=0.06)
    assert table["外科", "药品费"][7] / table["外科", "药品费"][6] == pytest.approx(1, abs=0.1)


def test_a_file_with_some_lines_only_leaves_the_others_at_their_forecast(run, actuals):
    tables = {"actuals": actuals[~actuals["项目"].str.contains("收入")]}
    row = rows(run, "budget-execution", -1, tables=tables)["Whole hospital", "Total income"]
    assert row[4:7] == [0, 0, 0] and row[10] == pytest.approx(row[9], rel=0.02)
    assert any(
        isinstance(v, Note) and "lack an actual" in v.text for v in run.analyse("budget-execution", tables=tables)
    )
    with pytest.raises(UserError, match="no actuals for 2026"):
        run.analyse("budget-execution")


def test_a_line_s_kind_can_be_changed(run):
    before, after = rows(run), rows(act(run, "budget-lines", "memo", (4, 0)))
    drugs = sum(row[YEAR] for key, row in before.items() if key[1] == "药品费")
    assert after[EXPENSE][YEAR] == pytest.approx(before[EXPENSE][YEAR] - drugs)


def test_the_workbook_has_the_grid_s_figures_as_formulas_and_keeps_names_as_text(ledger, actuals, tmp_path):
    odd = {"内科": '=HYPERLINK("x")', "药品费": "<r>药*</r>"}
    run, path = trained(ledger.replace(odd)), tmp_path / "budget.xlsx"
    run = edit(run, "cells", tuple(odd.values()), JANUARY, "99", "=1+1")
    run.export("budget-workbook", path, tables={"actuals": actuals.replace(odd)})
    sheets = pd.read_excel(path, sheet_name=None, header=1, engine="openpyxl")
    assert list(sheets) == ["Budget", "By line", "Overrides", "Scenarios", "Pay", "Execution"]
    found = {(row[0], row[1]): [row[3], *row[7:]] for row in sheets["Budget"].to_numpy().tolist()}
    assert found == {key: [row[YEAR], *row[JANUARY:]] for key, row in rows(run).items()}
    assert sheets["Overrides"]["Reason"][0] == "=1+1"
    with zipfile.ZipFile(path) as book:
        formulas = re.findall("<f>(.*?)</f>", "".join(book.read(n).decode() for n in book.namelist() if "sheet" in n))
    assert len(formulas) > 12 * 15 and all(each.startswith(("ROUND(SUM", "IF(")) for each in formulas)


@given(st.integers(-(10**12), 10**12), st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=30))
def test_apportioned_parts_add_up_and_stay_within_one_of_their_share(total, weights):
    parts, sizes = apportioned(total, np.array(weights)), np.abs(weights) if any(weights) else np.ones(len(weights))
    assert parts.sum() == total and (np.abs(parts - total * (sizes / sizes.sum())) <= 1).all()


@pytest.mark.parametrize(
    ("heading", "usual", "wanted", "shown"),
    [
        ("金额", 1_234_567, "auto", "123.46"), ("金额（万元）", 123.456, "auto", "123.46"),
        ("金额（万元）", 1.5, "one", "15,000"),
        ("Amount", 1_234_567, "auto", "1,235"), ("Amount ($000)", 1_234_567, "million", "1,235"),
    ],
)  # fmt: skip
def test_the_unit_allows_for_the_one_that_the_ledger_is_in(heading, usual, wanted, shown):
    money = Money.of(heading, usual, wanted)
    assert money.text(money.ticks(usual)) == shown


def test_a_currency_is_named_only_if_the_heading_tells_it_and_plots_take_a_larger_unit():
    assert Money.of("金额", 1e6, "auto").for_plot(3e6) == (1e4, "100 million yuan")
    assert [Money.of(heading, 50, "auto").title for heading in ("金额", "金额（元）")] == ["Ones", "Yuan"]
    assert Money.of("Amount", 1e6, "wan").for_plot(300) == (1, "Ten thousands")


def test_a_department_that_is_late_with_a_month_has_not_spent_nothing_in_it(run, ledger):
    late, expected = trained(ledger[(ledger["科室"] != "内科") | (ledger["月份"] < "2025-09")]), YEAR + 2
    assert rows(late)[EXPENSE][expected] == pytest.approx(rows(run)[EXPENSE][expected], rel=0.005)
    assert any("missing from the ledger: 5" in view.text for view in late.analyse("budget") if isinstance(view, Note))


@pytest.mark.parametrize(("charges", "level"), [(110, "plain"), (300, "warning")])
def test_the_surplus_says_what_it_is_made_of_and_warns_if_income_looks_gross(charges, level):
    months, noise = pd.date_range("2020", periods=36, freq="MS"), np.random.default_rng(0).normal(1, 0.01, (3, 36))
    amounts = {"Revenue": charges * noise[0], "Payroll": 60 * noise[1], "Supplies": 40 * noise[2]}
    views = trained(pd.DataFrame({"Month": months, **amounts})).analyse("budget")
    (note,) = (view for view in views if isinstance(view, Note) and "surplus" in view.text)
    assert "as booked (1) less the expense lines (2)" in note.text and note.level == level


def test_an_approved_budget_keeps_its_scenarios_overrides_and_caps_after_retraining(run, whole_ledger, tmp_path):
    def figures(run):
        run.export("budget-workbook", tmp_path / "budget.xlsx")
        sheets = pd.read_excel(tmp_path / "budget.xlsx", sheet_name=None, header=1, engine="openpyxl")
        caps = rows(run, "budget-assumptions", 1, names=1)["Whole hospital"]
        return sheets["Scenarios"].iloc[:, :4].to_csv(), sheets["Overrides"].to_csv(), caps

    run = act(edit(run, "cells", DRUGS, JANUARY, "200", "新药"), "budget-assumptions", "caps", (0, 2, "-2%"))
    grown = whole_ledger.assign(金额=1.5 * whole_ledger["金额"])
    grown = pd.concat([grown[grown["科室"] == "内科"].assign(科室="ICU"), grown])
    later = act(retrained(act(run, "budget", "approve"), grown), "budget-assumptions", "changes", (0, 2, "+30%"))
    later.save(tmp_path / "budget.nnstudio")
    assert figures(nnstudio.load(tmp_path / "budget.nnstudio")) == figures(run)


def test_actuals_with_marks_for_nothing_are_saved_with_the_project(run, actuals, tmp_path):
    actuals.assign(备注="/").to_csv(tmp_path / "actuals.csv", index=False)
    project = run._study(tables={"actuals": tmp_path / "actuals.csv"}).project
    replace(run, _project=project).save(tmp_path / "budget.nnstudio")
    assert rows(nnstudio.load(tmp_path / "budget.nnstudio"), "budget-execution", -1)
