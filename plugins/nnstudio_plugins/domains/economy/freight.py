"""A region's freight, from its economic and transport indicators."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from nnstudio.sdk import Application, Role, Text
from nnstudio.sdk.application import classic_bp
from nnstudio_plugins.domains.economy.yearly import GDP, POPULATION, YEAR, Region

BILLION, KM = Text("billion"), Text("km")
ADDED, LENGTH = Text("Its value added in the year."), Text("The length in use at the year's end.")


class FreightDemand(Application):
    id = "freight-demand"
    title = Text("Freight demand")
    summary = Text("How much freight a region will move, given its planned output, trade and network.")
    group = Text("Transport")
    order = 21
    score = "mape"
    new_rows = 3
    afterwards = "货运.?量|货物运输量|周转量|发送量|freight|cargo"
    guide = (
        Text("For a transport planner who has a development plan, and needs the freight that goes with it."),
        Text(
            "Give a row for each year, 12 or more, with the freight and any indicators. Then give the planned "
            "indicators on the Use page. With a year column, each year is tested from the earlier ones alone."
        ),
        Text(
            "The indicators rise together, so it cannot say which of them causes freight. "
            "It cannot foresee a change in how freight is counted."
        ),
    )
    roles = (
        replace(YEAR, required=False),
        Role(
            "target", Text("Freight"), Text("The volume or the turnover."), Text("million t"), required=True,
            headers=("freight", "freight volume", "cargo", "货运量", "货运总量", "货物周转量"),
        ),
        GDP,
        Role("farming", Text("Farming"), ADDED, BILLION, ("agriculture", "primary", "第一产业")),
        Role("industry", Text("Industry"), ADDED, BILLION, ("industry", "secondary", "第二产业", "工业")),
        Role("services", Text("Services"), ADDED, BILLION, ("services", "tertiary", "第三产业")),
        Role("retail", Text("Retail sales"), Text("Of consumer goods."), BILLION, ("retail", "零售")),
        Role("investment", Text("Investment"), Text("In fixed assets."), BILLION, ("investment", "投资")),
        Role("trade", Text("Foreign trade"), Text("Imports and exports together."), BILLION, ("trade", "进出口")),
        POPULATION,
        Role("roads", Text("Roads"), LENGTH, KM, ("road", "highway", "公路里程")),
        Role("railways", Text("Railways"), LENGTH, KM, ("rail", "铁路里程", "铁路营业里程")),
    )  # fmt: skip
    # A straight line goes on past the known range. Cross-validation on so few years would pick its penalty by chance.
    defaults: ClassVar[Mapping[str, Any]] = {"model": "ridge", "model.penalty": 0.1}
    presets = (
        classic_bp(
            "classic",
            Text("Classic 10-51-1 BP"),
            Text("51 hidden units, trained by traingdx to an error of 0.01 or for 10,000 epochs."),
            51,
            {"model.trainer": "gdx", "model.goal": 0.01, "model.epochs": 10_000, "model.max_fail": 0},
        ),
    )
    comparison = ("classic",)

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        region = Region.simulated(rng, 22, self.new_rows)
        farming, industry, services = region.amount(40, 0.45), region.amount(130, 1, 0.025), region.amount(95, 1.15)
        roads, trade = region.amount(42_000, 0.4, 0.03, 0), region.amount(60, 1.1, 0.06)
        drivers = (industry / 130) ** 0.5 * (roads / 42_000) ** 0.25 * (trade / 60) ** 0.1
        return {
            "time": region.years, "target": (310 * drivers * np.exp(region.wandering(0.012))).round(1),
            "gdp": (farming + industry + services).round(1), "farming": farming, "industry": industry,
            "services": services, "retail": region.amount(100, 1.05), "investment": region.amount(85, 1.2, 0.03),
            "trade": trade, "population": region.amount(21_000, 0.07, 0.002, 0), "roads": roads,
            "railways": region.amount(1900, 0.35, 0.025, 0),
        }  # fmt: skip
