"""Early warnings about listed firms."""

from nnstudio.sdk import Text
from nnstudio.sdk.application import classic_bp
from nnstudio_plugins.domains.ratings.lending import CURRENT_RATIO, DEBT_RATIO, GROWTH, NET_MARGIN, TURNOVER
from nnstudio_plugins.domains.ratings.rating import FIRM, Indicator, RiskRating, outcome

_DISTRESS_BP = {"model.epochs": 200, "model.goal": 1e-7}


class FinancialDistress(RiskRating):
    id = "financial-distress"
    title = Text("Financial distress")
    summary = Text("Warn early of listed firms that are heading for trouble, with both kinds of error.")
    group = Text("Finance")
    order = 23
    guide = (
        Text("Use it to pick the firms whose accounts deserve a closer look."),
        Text("It needs a row for each firm and year: any ratios, and whether distress came a year or two later."),
        Text("If distressed firms were paired with healthy ones, its chances rank firms but are far too high."),
    )
    roles = (
        outcome(
            Text("Later state"), Text("Healthy or distressed."), "distressed", "bankrupt", "ST", "是否ST", "财务困境"
        ),
        FIRM,
        DEBT_RATIO,
        CURRENT_RATIO,
        NET_MARGIN,
        TURNOVER,
        GROWTH,
        Indicator(
            "return_on_assets",
            Text("Return on assets"),
            Text("Net profit over assets."),
            "%",
            ("ROA", "总资产收益率"),
            usual=(-10, 15),
            effect=-3,
        ),
        Indicator(
            "retained",
            Text("Retained earnings"),
            Text("As a share of assets."),
            "%",
            ("留存收益",),
            usual=(-20, 45),
            effect=-2,
        ),
        Indicator(
            "cash_flow",
            Text("Cash flow to debt"),
            Text("Operating cash flow over liabilities."),
            "%",
            ("现金流量负债比",),
            usual=(-20, 50),
            effect=-2,
        ),
        Indicator(
            "receivables",
            Text("Receivables turnover"),
            Text("Sales over receivables."),
            Text("times a year"),
            ("应收账款周转率",),
            usual=(1, 14),
            effect=-0.5,
        ),
    )
    presets = (
        classic_bp(
            "classic",
            Text("Classic 9-18-1 BP"),
            Text("18 tansig units, 200 epochs from a rate of 0.03, goal 1e-7."),
            18,
            _DISTRESS_BP | {"model.trainer": "gdx", "model.trainer.rate": 0.03, "model.max_fail": 0},
        ),
        classic_bp(
            "classic-lm",
            Text("Classic 9-18-1 BP by trainlm"),
            Text("The same network with MATLAB's usual trainer."),
            18,
            _DISTRESS_BP,
        ),
    )
    comparison = ("classic", "classic-lm")
    simulated_words = (Text("healthy"), Text("distressed"))
