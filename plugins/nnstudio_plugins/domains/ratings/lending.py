"""Loans to small firms."""

from nnstudio.sdk import Text
from nnstudio.sdk.application import classic_bp
from nnstudio.sdk.grading import Scale
from nnstudio_plugins.domains.ratings.rating import FIRM, Indicator, RiskRating, outcome

REPAYMENT = outcome(
    Text("Outcome"),
    Text("Whether the firm repaid or defaulted."),
    "defaulted",
    "repayment status",
    "是否违约",
    "还款状态",
)
ARREARS = RiskRating.afterwards + "|^(当前|最[大长])?逾期(天数|金额|本金)|五级分类|核销|催收|^days.past.due"
OUT_OF_TEN = Text("0 to 10")
ONLY_APPROVED = Text(
    "It has seen only firms that were given credit, in the conditions of those years. It cannot tell you the loss "
    "if one defaults, or detect false accounts."
)
DEBT_RATIO = Indicator(
    "debt_ratio", Text("Debt ratio"), Text("Liabilities over assets."), "%", ("资产负债率",), usual=(15, 90), effect=3
)
CURRENT_RATIO = Indicator(
    "current_ratio", Text("Current ratio"), Text("Current assets over current liabilities."), "", ("流动比率",),
    usual=(0.4, 3), digits=2, effect=-2,
)  # fmt: skip
NET_MARGIN = Indicator(
    "net_margin", Text("Net margin"), Text("Net profit over sales."), "%", ("profit margin", "销售净利率"),
    usual=(-8, 20), effect=-2.5,
)  # fmt: skip
TURNOVER = Indicator(
    "asset_turnover", Text("Asset turnover"), Text("Sales over assets."), Text("times a year"), ("总资产周转率",),
    usual=(0.2, 2.2), digits=2, effect=-1,
)  # fmt: skip
GROWTH = Indicator(
    "sales_growth", Text("Sales growth"), Text("On the year before."), "%", ("revenue growth", "营业收入增长率"),
    usual=(-25, 45), effect=-1,
)  # fmt: skip


class SmallLoanRisk(RiskRating):
    id = "small-loan-risk"
    title = Text("Small-loan risk")
    summary = Text("Grade a borrowing firm by its chance of default, from a few financial ratios.")
    group = Text("Finance")
    order = 20
    afterwards = ARREARS
    guide = (
        Text("Use it to grade firms that ask a small lender for a loan."),
        Text("It needs a row for each past loan: the ratios known when it was made, and its outcome. Any will do."),
        ONLY_APPROVED,
    )
    roles = (REPAYMENT, FIRM, DEBT_RATIO, CURRENT_RATIO, NET_MARGIN, TURNOVER, GROWTH)
    # The published rule calls a score under 0.1 a default, where 1 is sure to repay.
    scale = Scale(names=[*RiskRating.scale.names, Text("Default")], edges=[*RiskRating.scale.edges, 0.9])
    presets = (
        classic_bp(
            "classic", Text("Classic 5-5-1 BP"), Text("Five hidden units, trained with momentum at a rate of 0.1."), 5,
            {"model.trainer": "gdm", "model.trainer.rate": 0.1, "model.max_fail": 0},
        ),
    )  # fmt: skip
    comparison = ("classic",)
    simulated_words = (Text("repaid"), Text("default"))


def _judged(id: str, title: str, help: str, header: str, effect: float) -> Indicator:
    return Indicator(id, title, help, OUT_OF_TEN, (header,), kind=None, usual=(1, 10), digits=0, effect=effect)


SOFT = (
    _judged("management", Text("Management"), Text("The managers' skill and honesty."), "管理水平", -1.5),
    _judged("credit_record", Text("Credit record"), Text("How it has paid in the past."), "信用记录", -2.5),
    _judged("core_firm", Text("Core firm's standing"), Text("That of the buyer whom it supplies."), "核心企业资信", -2),
    _judged("relationship", Text("Trading relationship"), Text("How long and close it is."), "合作关系", -1.5),
    _judged("collateral", Text("Collateral quality"), Text("How easily the pledge could be sold."), "质押物", -1),
    _judged("industry", Text("Industry outlook"), Text("The prospects of its trade."), "行业前景", -0.5),
)
_SUPPLY_BP = {"model.trainer": "gdm", "model.trainer.rate": 0.1, "model.max_fail": 0}


class SupplyChainRisk(RiskRating):
    id = "supply-chain-risk"
    title = Text("Supply-chain finance risk")
    summary = Text("Judge whether a small supplier will repay, from its accounts and its place in the chain.")
    group = Text("Finance")
    order = 21
    afterwards = ARREARS
    guide = (
        Text("Use it to grade suppliers, and to see what judged indicators add to thin accounts."),
        Text("It needs a row for each past credit, with its outcome. Judged indicators must date from before that."),
        ONLY_APPROVED,
    )
    roles = (REPAYMENT, FIRM, NET_MARGIN, TURNOVER, DEBT_RATIO, GROWTH, *SOFT)
    presets = (
        classic_bp(
            "classic", Text("Classic BP, all indicators"), Text("A tansig-logsig network, trained by traingdm."), 8,
            _SUPPLY_BP,
        ),
        classic_bp(
            "hard", Text("Classic BP, accounts only"), Text("The same without the six judged indicators."), 8,
            _SUPPLY_BP | {"unused_roles": [role.id for role in SOFT]},
        ),
    )  # fmt: skip
    comparison = ("classic", "hard")
    simulated_words = (Text("repaid"), Text("default"))
