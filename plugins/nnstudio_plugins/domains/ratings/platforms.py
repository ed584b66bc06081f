"""Early warnings about online lending platforms."""

from typing import Any

import numpy as np

from nnstudio.sdk import Role, Text
from nnstudio.sdk.application import classic_bp
from nnstudio_plugins.domains.ratings.rating import Indicator, RiskRating, outcome

# What each adds to a simulated platform's risk.
OWNERS = {Text("private"): 0.6, Text("venture"): 0, Text("listed"): -0.5, Text("state"): -0.8}
PROVINCES = {Text("Beijing"): -0.3, Text("Guangdong"): 0, Text("Shandong"): 0.5, Text("Zhejiang"): 0.2}


class LendingPlatformRisk(RiskRating):
    id = "lending-platform-risk"
    title = Text("Lending-platform risk")
    summary = Text("Spot online lending platforms in trouble, and see what ownership and province add.")
    group = Text("Finance")
    order = 22
    guide = (
        Text("Use it to rank platforms for supervision, by capital, assets, management, earnings and liquidity."),
        Text("It needs a row for each platform: its figures from before any trouble, and whether trouble came."),
        Text("It takes the platforms' own figures on trust, so it cannot see a fraud that reports healthy ones."),
    )
    roles = (
        outcome(Text("Platform state"), Text("Normal or in trouble."), "in trouble", "平台状态", "是否问题平台"),
        Indicator(
            "capital",
            Text("Registered capital"),
            Text("As paid in."),
            Text("millions"),
            ("注册资本",),
            usual=(5, 120),
            effect=-1.5,
        ),
        Indicator(
            "leverage",
            Text("Leverage"),
            Text("Loans outstanding over capital."),
            Text("times"),
            ("杠杆",),
            usual=(1, 30),
            effect=2,
        ),
        Indicator(
            "overdue",
            Text("Overdue loans"),
            Text("As a share of all loans."),
            "%",
            ("逾期率",),
            usual=(0, 12),
            effect=2.5,
        ),
        Indicator(
            "concentration",
            Text("Top ten borrowers"),
            Text("Their share of the loans."),
            "%",
            ("前十大借款人",),
            usual=(2, 70),
            effect=2,
        ),
        Indicator(
            "loan_size",
            Text("Average loan"),
            Text("For each borrower."),
            Text("thousands"),
            ("人均借款",),
            usual=(10, 500),
            digits=0,
            effect=0.5,
        ),
        Indicator(
            "age",
            Text("Time in business"),
            Text("Since it opened."),
            Text("months"),
            ("运营时间",),
            usual=(3, 72),
            digits=0,
            effect=-1.5,
        ),
        Indicator(
            "investors",
            Text("Investors"),
            Text("Active in the month."),
            Text("thousands"),
            ("投资人数",),
            usual=(0.2, 40),
            effect=-1,
        ),
        Indicator(
            "interest",
            Text("Promised return"),
            Text("To investors, a year."),
            "%",
            ("收益率",),
            usual=(6, 24),
            effect=3,
        ),
        Indicator(
            "volume",
            Text("Monthly lending"),
            Text("New loans in the month."),
            Text("millions"),
            ("成交量",),
            usual=(2, 400),
            digits=0,
            effect=-0.5,
        ),
        Indicator(
            "term",
            Text("Average term"),
            Text("Of the loans."),
            Text("months"),
            ("借款期限",),
            usual=(1, 24),
            effect=-0.5,
        ),
        Indicator(
            "inflow",
            Text("Net inflow"),
            Text("Money in less money out, in the month."),
            Text("millions"),
            ("净流入",),
            usual=(-40, 60),
            effect=-2,
        ),
        Indicator(
            "due",
            Text("Due in 60 days"),
            Text("As a share of the loans outstanding."),
            "%",
            ("待还",),
            usual=(5, 70),
            effect=1,
        ),
        Role(
            "ownership",
            Text("Ownership"),
            Text("Such as private, listed or state."),
            headers=("background", "平台背景", "股东背景"),
            kind=None,
        ),
        Role(
            "province", Text("Province"), Text("Where it is registered."), headers=("region", "省份", "地区"), kind=None
        ),
    )
    presets = (
        classic_bp("classic", Text("Classic BP, 14 indicators"), Text("Ten hidden units, trained by trainlm."), 10),
        classic_bp(
            "twelve",
            Text("Classic BP, 12 indicators"),
            Text("The same without ownership and province."),
            10,
            {"unused_roles": ["ownership", "province"]},
        ),
    )
    comparison = ("classic", "twelve")
    simulated_words = (Text("normal"), Text("trouble"), *OWNERS, *PROVINCES)

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        values, level = self.indicators(rng)
        for id, own in (("ownership", OWNERS), ("province", PROVINCES)):
            values[id] = rng.choice(list(own), len(level))
            level = level + np.array([own[label] for label in values[id]])
        return values | {"target": self.outcomes(level, rng)}
