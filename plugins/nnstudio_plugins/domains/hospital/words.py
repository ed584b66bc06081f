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
# A 补助 may also be one that the hospital pays, as in 对个人和家庭的补助.
_INCOME = (
    r"收入|^收$|收益|收费(?![处室员])|(财政|政府|上级|专项|项目).*补助|拨款"
    r"|income|revenue|\bsales\b|\bgrants?\b|subsid|receipts|charges"
)
_FEES = r"(挂号|诊察|诊查|诊疗|检查|检验|化验|治疗|手术|护理|床位)费$"
_PERFORMANCE = r"绩效|奖金|年终奖|bonus|performance|incentive"
_BASE = r"工资|薪|人员|人力|\bpay\b|payroll|salar|wage|personnel|staff(ing)? cost"
_BOUGHT = r"药|材|折旧|水电|能耗|维修|费$|drug|medicine|suppl|consumable|utilit|depreciation|maintenance|rent|benefit"
_WORKLOAD = (
    r"(attendances|visits|admissions|discharges|(bed|patient) days|surgeries"
    r"|人次|床日|门诊量|手术量|台次|例数|住院天数)"
)
_RESTATED = r"上年|去年|同期|预算(数|金额|$)|last year|budget(ed)?( amount)?$"
_PART_OR_RATIO = r"其中|^每|[次人日床平]均|率$|占比|of which"
# Not if the name goes on to call it money, as 按床日付费收入 and 医保结余留用资金 do.
_MEMO = (
    rf"{_RESTATED}|{_PART_OR_RATIO}|({_WORKLOAD}(?! )|结余|盈余|利润|人数|床位数)(?!.*(收入|支出|资金))"
    r"|surplus|deficit|profit|margin|net income|days$|headcount"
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


def is_restated(heading: str) -> bool:
    """Whether it is a budget, last year's amount or a running total, as they stand beside a period's own amount."""
    return is_cumulative(heading) or bool(re.search(_RESTATED, _plain(heading)))


def is_plain_restated(label: str) -> bool:
    """Such as 年初预算 or “Last year”, with no line's name in it."""
    return (
        is_restated(label)
        and not re.sub(f"{_RESTATED}|{_CUMULATIVE}|[本全年月初度数]|金额|year", "", _plain(label)).strip()
    )


def are_debit_and_credit(headings: list[str]) -> bool:
    return all(any(re.search(side, _plain(each)) for each in headings) for side in ("借方|debit", "贷方|credit"))


def is_workload(heading: str) -> bool:
    """Whether it counts work done, not money."""
    heading, other = _plain(heading), f"{_INCOME}|{_EXPENSE}|{_RESTATED}|其中|of which"
    return bool(re.search(f"{_WORKLOAD}数?$", heading)) and not re.search(other, heading)


def kind_named(line: str, side: str = "", heading: str = "") -> Kind | None:
    """None if neither the line's name, the side of the ledger that it is on, nor the amounts' heading tells."""
    line, side = _plain(line), _plain(side)
    if re.search(_MEMO, line) or re.search(_MEMO, side):
        return "memo"
    said = _side_named(side) or _side_named(line) or _side_named(_plain(heading))
    if said == "income" or (said is None and re.search(_FEES, line)):
        return "income"
    if re.search(_PERFORMANCE, line):
        return "performance"
    if re.search(_BASE, line):
        return "base"
    return "expense" if re.search(_BOUGHT, line) else said


def _side_named(name: str) -> Kind | None:
    """A Chinese name's last word says what it is, as in 成本回收收入."""
    if re.search(_EXPENSE, name) and not name.endswith("收入"):
        return "expense"
    return "income" if re.search(_INCOME, name) else None
