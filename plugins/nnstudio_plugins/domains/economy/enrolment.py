"""Students, from a region's wealth and population."""

from typing import Any

import numpy as np

from nnstudio.sdk import Preset, Role, Text
from nnstudio_plugins.domains.economy.yearly import GDP, POPULATION, YEAR, Region, YearlyForecast


class Enrolment(YearlyForecast):
    id = "enrolment"
    title = Text("Student enrolment")
    summary = Text("Forecast student numbers from GDP, the share of services, living standards and population.")
    order = 23
    guide = (
        Text("For an education planner who needs the number of students in the next few years."),
        Text(
            "Give a row for each year, 11 or more, with the students and any indicators. "
            "Their future values are forecast first, unless you type your own."
        ),
        Text("It cannot foresee a change in admission quotas, nor a small age group that no column tells it of."),
    )
    roles = (
        YEAR,
        Role(
            "target", Text("Students"), Text("Those enrolled, or those admitted."), Text("thousand"), required=True,
            headers=("students", "enrolment", "enrollment", "在校生", "在校学生", "招生", "学生"),
        ),
        GDP,
        Role(
            "services", Text("Service share"), Text("The service sector's share of GDP."), "%",
            ("service", "tertiary", "第三产业"),
        ),
        Role("engel", Text("Engel coefficient"), Text("Food's share of household spending."), "%", ("engel", "恩格尔")),
        POPULATION,
    )  # fmt: skip
    presets = (
        Preset(
            "classic",
            Text("Classic RBF"),
            {"model.model": {"id": "rbf", "options": {"units": 4, "spread": 1}}, "model.form": "level"},
            Text("An RBF network of 4 units with a spread of 1 gives the students from the indicators of their year."),
        ),
    )
    comparison = ("classic",)

    def simulate(self, rng: np.random.Generator) -> dict[str, Any]:
        region = Region.simulated(rng, 20, self.new_rows)
        gdp, population = region.amount(410, 1, 0), region.amount(38_000, 0.06, 0.002, 0)
        students = 520 * (gdp / 410) ** 0.55 * (population / 38_000) * np.exp(region.wandering(0.008))
        return {
            "time": region.years, "target": students.round(1), "gdp": gdp, "services": region.amount(37, 0.22, 0.01),
            "engel": region.amount(42, -0.23, 0.01), "population": population,
        }  # fmt: skip
