"""What ledgers call things, in English and Chinese."""

import re
from typing import Literal

from nnstudio.sdk import Text

Kind = Literal["income", "expense", "base", "performance", "workload", "memo"]
KINDS: dict[Kind, str] = {
    "income": Text("Income"),
    "expense": Text("Expense"),
    "base": Text("Base pay"),
    "performance": Text("Performance pay"),
    "workload": Text("Workload"),
    "memo": Text("Not added"),
}
# A workload is added up, capped and flagged as an expense is. A table has either workloads or money.
EXPENSES: tuple[Kind, ...] = ("expense", "base", "performance", "workload")

DEPARTMENT_HEADERS = (
    "department", "dept", "cost centre", "cost center", "specialty", "division", "ward", "hospital",
    "organisation", "organization", "org code", "科室", "部门", "病区", "院区", "医院", "机构", "成本中心",
)  # fmt: skip
LINE_HEADERS = ("line", "item", "account", "category", "项目", "科目", "类别")
SIDE_HEADERS = ("type", "kind", "income or expense", "收支", "类型")

_SIDE = r"(operating |医疗|业务)?(incomes?|revenues?|expenses?|expenditures?|costs?|收入?|支出?|费用|成本)类?"
_EXPENSE = r"支出|^支$|成本|费用|expens|expenditure|\bcosts?\b|spend"
_INCOME = r"收入|^收$|收益|收费|补助|拨款|income|revenue|\bsales\b|\bgrants?\b|subsid|receipts|charges"
_PERFORMANCE = r"绩效|奖金|年终奖|bonus|performance|incentive"
_BASE = r"工资|薪|人员|人力|\bpay\b|payroll|salar|wage|personnel|staff(ing)? cost"
_BOUGHT = r"药|材|折旧|水电|能耗|维修|费$|drug|medicine|suppl|consumable|utilit|depreciation|maintenance|rent|benefit"
_MEMO = (
    r"结余|盈余|利润|人次|人数|床日|床位数|例数|台次|率$|占比|预算数|预算金额|上年|同期|其中"
    r"|surplus|deficit|profit|margin|net income|visits$|days$|headcount|discharges$"
    r"|attendances$|门诊量$|手术量$|住院天数$"
    r"|budget(ed)?( amount)?$|last year|of which"
)
_WORKLOAD = (
    r"(attendances|visits|admissions|discharges|(bed|patient) days|surgeries"
    r"|人次数?|床日数?|门诊量|手术量|台次|例数|住院天数)$"
)
_TOTAL = (
    r"合计|总计|小计|总额|汇总|全院$|^总(?=收入|支出|成本|费用)"
    r"|\b(sub ?|grand )?totals?\b|^all( departments)?$|whole hospital"
)
_CUMULATIVE = r"累计|\bytd\b|to date|cumulative"


def _plain(name: str) -> str:
    """Without a unit in brackets, and without the spaces by which 合 计 is spread over its cell."""
    name = re.sub(r"[(（][^()（）]*[)）]", lambda found: found[0] if re.search(_TOTAL, found[0].lower()) else "", name)
    return re.sub(r"\s+(?=[一-鿿])", "", re.sub(r"[\W_]+", " ", name.lower())).strip()


def has_header(name: str, headers: tuple[str, ...]) -> bool:
    return any(header in _plain(name) for header in headers)


def is_side(name: str) -> bool:
    """Whether it says only “income” or “expense”."""
    return bool(re.fullmatch(_SIDE, _plain(name)))


def is_total(name: str) -> bool:
    return bool(re.search(_TOTAL, _plain(name)))


def is_plain_total(name: str) -> bool:
    """Such as 小计 or “Total expenses”. “Total payroll” may be a line like any other."""
    rest = re.sub(_TOTAL, "", _plain(name)).strip()
    return is_total(name) and (not rest or is_side(rest) or bool(re.search("[合总小]计|sub ?total", _plain(name))))


def subject(name: str) -> set[str]:
    """Its words, other than “total”."""
    return set(re.sub(_TOTAL, "", _plain(name)).split())


def is_cumulative(name: str) -> bool:
    return bool(re.search(_CUMULATIVE, name.lower().replace("_", " ")))


def is_workload(heading: str) -> bool:
    """Whether it counts work done, not money."""
    return bool(re.search(_WORKLOAD, _plain(heading))) and not re.search(
        f"{_INCOME}|{_EXPENSE}|其中|of which|上年|同期|last year", _plain(heading)
    )


def kind_named(line: str, side: str = "") -> Kind | None:
    """None if neither the line's name nor the side of the ledger that it is on tells."""
    line, side = _plain(line), _plain(side)
    if re.search(_MEMO, line):
        return "memo"
    if re.search(_INCOME, side or line) and not re.search(_EXPENSE, side or line):
        return "income"
    if re.search(_PERFORMANCE, line):
        return "performance"
    if re.search(_BASE, line):
        return "base"
    return "expense" if re.search(_EXPENSE, side or line) or re.search(_BOUGHT, line) else None
