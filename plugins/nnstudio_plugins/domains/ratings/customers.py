"""Telecom customers: who is like whom, and who may leave."""

from dataclasses import replace
from typing import Any

import numpy as np

from nnstudio.sdk import Conclusion, Preset, Role, Setup, Study, Text
from nnstudio.sdk.application import Measure, classic_bp
from nnstudio.sdk.grading import GRADES
from nnstudio.sdk.risk import chance
from nnstudio_plugins.domains.ratings.rating import RiskRating, outcome

SEGMENTS = "segments"
MONTHLY = Text("a month")
USAGE = (
    Measure(
        "tenure",
        Text("Time as a customer"),
        Text("Since the first contract."),
        Text("months"),
        ("tenure", "subscription length", "在网时长"),
        usual=(1, 96),
        digits=0,
    ),
    Measure(
        "charge",
        Text("Monthly charge"),
        Text("The average bill."),
        "",
        ("ARPU", "charge amount", "月消费", "话费"),
        usual=(10, 260),
        digits=0,
    ),
    Measure(
        "calls",
        Text("Call time"),
        Text("Made and received."),
        Text("minutes a month"),
        ("通话时长",),
        usual=(0, 1200),
        digits=0,
    ),
    Measure("data", Text("Mobile data"), Text("Used on the network."), Text("GB a month"), ("流量",), usual=(0, 40)),
    Measure("messages", Text("Messages"), Text("Texts sent."), MONTHLY, ("SMS", "短信"), usual=(0, 200), digits=0),
    Measure("age", Text("Age"), Text("The customer's."), Text("years"), ("年龄",), usual=(16, 80), digits=0),
)
# Simulated kinds of customer, as shares of each usual range: students, business users, light users, families.
KINDS = np.array(
    [
        [0.15, 0.3, 0.15, 0.8, 0.3, 0.1],
        [0.6, 0.8, 0.8, 0.5, 0.6, 0.4],
        [0.75, 0.1, 0.15, 0.05, 0.1, 0.8],
        [0.4, 0.4, 0.4, 0.3, 0.2, 0.4],
    ]
)


class CustomerSegments(RiskRating):
    id = "customer-segments"
    title = Text("Customer segments")
    summary = Text("Sort customers into segments with profiles, and score each one's chance of leaving.")
    group = Text("Business")
    order = 50
    guide = (
        Text("Use it to see what kinds of customer you have, and whom to try to keep."),
        Text("It needs a row for each customer: any measures of use, and whether the customer left afterwards."),
        Text("It cannot tell whether an offer would keep anyone. Leave out columns that were filled in after leaving."),
    )
    roles = (
        outcome(Text("Outcome"), Text("Whether the customer stayed or left."), "churn", "churned", "是否流失", "离网"),
        *USAGE,
        Role("complaints", Text("Complaints"), Text("In the last year."), headers=("complains", "投诉"), kind=None),
    )
    tabs = (SEGMENTS, GRADES)
    presets = (
        classic_bp("classic", Text("Classic BP"), Text("Ten hidden units, trained by trainlm."), 10),
        Preset("c45", Text("C4.5 tree"), {"model": "c45"}, Text("One tree, split by gain ratio.")),
        Preset("cart", Text("CART tree"), {"model": "cart"}, Text("One tree, split by the Gini index.")),
        Preset(
            "forest",
            Text("Balanced forest"),
            {"model": "balanced-forest", "model.trees": 610, "model.features": 5},
            Text("610 trees, each on equal numbers of both classes, with five inputs tried at each split."),
        ),
    )
    comparison = tuple(preset.id for preset in presets)
    simulated_rows, simulated_words = 2005, (Text("stayed"), Text("left"))

    def tab_options(self, setup: Setup) -> dict[str, dict[str, Any]]:
        return {SEGMENTS: {"mark": True}}

    def conclude(self, study: Study) -> Conclusion:
        found, segments = super().conclude(study), study.analysis(SEGMENTS)
        return replace(found, state=found.state | segments.conclusion(study)) if segments.applies(study) else found

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        kinds = KINDS[rng.choice(len(KINDS), self.simulated_rows, p=[0.25, 0.15, 0.25, 0.35])]
        shares = np.abs(kinds + rng.normal(0, 0.09, kinds.shape))
        tenure, charge, calls, data = shares.T[:4]
        complaints = rng.poisson(0.3, self.simulated_rows)
        overpaying = np.maximum(charge - (calls + data) / 2, 0)
        level = 1.1 * chance(40 * (0.15 - tenure)) + 5 * overpaying + 1.5 * np.minimum(complaints, 2) * charge - 0.6
        values = {role.id: role.at(each) for role, each in zip(USAGE, shares.T, strict=True)}
        return values | {"complaints": complaints, "target": self.outcomes(level, rng)}
