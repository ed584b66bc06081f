"""The card for a hospital's finance office."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from nnstudio import sdk
from nnstudio.sdk import Domain, Example, Preset, Role, Setup, State, Study, Text, Tidied, option
from nnstudio_plugins.domains.hospital import words
from nnstudio_plugins.domains.hospital.books import DOMAIN, LAST_YEAR_MODEL
from nnstudio_plugins.domains.hospital.example import simulated_hospital
from nnstudio_plugins.domains.hospital.reading.guessing import likely_amounts
from nnstudio_plugins.domains.hospital.reading.tidying import tidy

if TYPE_CHECKING:
    from pandas import DataFrame

LAST_YEAR = Preset(
    "last-year",
    Text("Last year plus growth"),
    {"model": LAST_YEAR_MODEL},
    Text("The same period of the year before, raised by the usual growth."),
)
CLASSIC = Preset(
    "classic",
    Text("Classic NARX network"),
    {
        "model": "bp", "model.hidden": [10], "model.trainer": "lm", "model.epochs": 200,
        "forecast.lags": [1, 2, 3], "forecast.strategy": "recursive", "forecast.form": "level",
        "forecast.together": True, "steps": ["fill", "encode", "scale"],
    },
    Text("The published set-up: one network from the last three periods of every amount and driver, run step by step."),
)  # fmt: skip


class HospitalBudget(Domain):
    id = DOMAIN
    title = Text("Hospital budget")
    summary = Text("Build next year's budget by department and line, adjust and cap it, and follow its execution.")
    group = Text("Health")
    order = 1
    score = "wape"
    periods_across = True
    presets = (CLASSIC, LAST_YEAR)
    comparison = ("classic", "last-year")
    yardsticks = (LAST_YEAR,)
    # General scenarios would not move the budget, as the Assumptions tab does.
    without_tabs = ("scenarios", "time-left", "like-days")
    guide = (
        Text("It forecasts every department's income and expense to the end of next year, as a budget to work on."),
        Text(
            "It needs the month or quarter and the amount, best for three years or more. Department, line and drivers "
            "such as visits and staff are optional. Year-to-date figures and rows of totals are recognised."
        ),
        Text("It cannot foresee a new price, payment rule or ward. Enter those as scenarios or overrides."),
    )
    roles = (
        Role(
            "time", Text("Month or quarter"), Text("The period in which the amount was booked."),
            headers=("month", "period", "quarter", "date", "年月", "月份", "期间", "会计期间", "季度", "日期"),
            kind="date", required=True, filled_down=True,
        ),
        Role(
            "target", Text("Amount"), Text("One column of amounts, or a column for each line."),
            headers=(
                "amount", "actual", "income", "revenue", "expense", "expenditure", "cost", "base pay",
                "performance pay", "payroll", "salaries", "drugs", "supplies", "consumables", "utilities",
                "depreciation", "金额", "发生额", "实际数", "累计数", "本月数", "本期数",
                "收入", "拨款", "补助", "支出", "成本", "费用", "工资", "绩效", "奖金", "津贴", "公积金", "缴费",
                "经费", "药品费", "材料费", "耗材", "水费", "电费", "办公费", "维修费", "折旧", "摊销",
            ),
            required=True, many=True,
        ),
        Role(
            "series", Text("Department and line"), Text("The columns that name the department, the line and its side."),
            headers=(*words.DEPARTMENT_HEADERS, *words.LINE_HEADERS, *words.SIDE_HEADERS),
            kind="text", many=True, filled_down=True,
        ),
        Role(
            "visits", Text("Visits"), Text("Outpatient and emergency visits in the period."),
            headers=("visits", "attendances", "门诊人次", "门急诊人次", "门诊量", "诊疗人次"),
        ),
        Role(
            "bed_days", Text("Bed-days"), Text("Days that patients spent in a bed."),
            headers=("bed days", "patient days", "床日", "住院天数"),
        ),
        Role(
            "operations", Text("Operations"), Text("Operations done in the period."),
            headers=("operations", "surgeries", "手术量", "手术台次", "手术例数", "手术人次"),
        ),
        Role(
            "staff", Text("Staff"), Text("The headcount, by which pay is split."),
            headers=("staff", "headcount", "fte", "employees", "职工人数", "在职人数", "员工人数", "人员数", "职工数"),
        ),
    )  # fmt: skip

    class Options(sdk.Options):
        year_start: int | None = option(
            None,
            Text("Year begins in month"),
            Text("From 1 to 12. Empty: January, or the month in which year-to-date figures start again."),
            ge=1,
            le=12,
        )
        to_date: bool | None = option(
            None,
            Text("Year-to-date amounts"),
            Text("Whether each amount is the total since the year began (累计). It is recognised where that is plain."),
        )
        last_complete: bool = option(
            False,
            Text("Last period is complete"),
            Text("Keeps the last period even if its amounts are so low that it looks only partly booked."),
            advanced=True,
        )
        growth: float = option(
            5,
            Text("Usual growth (%)"),
            Text("For “last year plus growth”, which is shown beside the forecast."),
            gt=-100,
            le=1000,
        )
        abnormal: list[str] = option(
            [],
            Text("Abnormal periods"),
            Text("Not to learn from, such as “2020-02 to 2020-05, 2022-12”."),
            labels={"": Text("Such as 2020-02")},
        )
        mergers: list[str] = option(
            [],
            Text("Merged departments"),
            Text("Joins their histories, as in “Ward 1 + Ward 2 = Surgery”."),
            labels={"": Text("Such as A + B = C")},
        )

    def settings(self) -> dict[str, Any]:
        return {"task": "forecasting", "model": "pooled", "model.response": 0.5, "forecast.known": []}

    def example(self) -> Example:
        return simulated_hospital()

    def likely_roles(self, frame: DataFrame, setup: Setup) -> dict[str, tuple[str, ...]]:
        return {"target": likely_amounts(frame, setup)}

    def tidy(self, frame: DataFrame, setup: Setup, learned: State | None) -> Tidied:
        return tidy(frame, setup, self.options, learned)

    def portable(self, study: Study) -> None:
        """Future rows need no tidying."""
