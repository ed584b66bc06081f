"""A simulated general hospital, as its finance office would see it in October."""

import numpy as np

from nnstudio.sdk import ACTUALS, Example, Text

AMOUNT, MONTHS, KNOWN = "Amount (yuan)", 64, 57
# Visits, bed-days and operations a month, staff, and yearly growth. Rehabilitation opens late.
DEPARTMENTS = {
    Text("Internal medicine"): (14_000, 4200, 60, 190, 0.03),
    Text("Surgery"): (7000, 3600, 520, 170, 0.05),
    Text("Orthopaedics"): (5200, 2100, 300, 95, 0.06),
    Text("Obstetrics"): (6100, 1500, 190, 90, -0.03),
    Text("Paediatrics"): (9800, 1300, 25, 80, 0.01),
    Text("Oncology"): (2600, 2400, 80, 85, 0.09),
    Text("Emergency"): (11_500, 450, 70, 100, 0.04),
    Text("Rehabilitation"): (1500, 900, 0, 35, 0.12),
}
# Yuan for each visit, bed-day, operation and member of staff; yearly change in price; and scatter.
LINES = {
    Text("Outpatient income"): (310, 0, 0, 0, 0.025, 0.02),
    Text("Inpatient income"): (0, 1150, 7500, 0, 0.02, 0.03),
    Text("Base pay"): (0, 0, 0, 11_500, 0.04, 0.004),
    Text("Performance pay"): (42, 160, 1400, 0, 0.03, 0.05),
    Text("Drugs"): (105, 250, 300, 0, -0.02, 0.04),
    Text("Consumables"): (18, 130, 3000, 0, 0.03, 0.06),
    Text("Running costs"): (45, 250, 0, 6000, 0.03, 0.07),
}
DRIVERS = (Text("Visits"), Text("Bed-days"), Text("Operations"), Text("Staff"))
WORDS = (Text("Month"), Text("Department"), Text("Line"), Text("Amount (yuan)"), *DEPARTMENTS, *LINES, *DRIVERS)
SEASON = np.array([0.98, 0.84, 1.06, 1.03, 1.02, 0.99, 1.04, 1.02, 0.97, 0.96, 1.02, 1.07])


def simulated_hospital() -> Example:
    import pandas as pd

    rng, months = np.random.default_rng(0), np.arange(MONTHS)
    dates, years, parts = pd.date_range("2021-01-01", periods=MONTHS, freq="MS"), months / 12, []
    winter, wave = np.cos(2 * np.pi * years), np.where(months == 23, 0.7, 1)  # an epidemic in December 2022
    for department, (*start, growth) in DEPARTMENTS.items():
        course = (1 + growth) ** years * np.exp(rng.normal(0, 0.008, MONTHS).cumsum())
        busy = course * SEASON[months % 12] * wave * (1 + 0.15 * winter * (department == "Paediatrics"))
        work = np.outer(busy, start[:3]) * rng.normal(1, 0.035, (MONTHS, 3))
        staff = start[3] * np.exp(growth / 2 * years + rng.normal(0, 0.007, MONTHS).cumsum())
        drivers = np.column_stack([work, staff]).round()
        for line, (*prices, change, scatter) in LINES.items():
            amounts = drivers @ prices * (1 + change) ** years * rng.normal(1, scatter, MONTHS)
            if line == "Performance pay":
                amounts *= np.where(months % 12 == 11, 1.6, 1)
            if line == "Running costs":
                amounts *= np.where(rng.random(MONTHS) < 0.03, 1.8, 1)  # repairs
            if (department, line) == ("Orthopaedics", "Consumables"):
                amounts *= np.where(months >= 60, 1.22, 1)  # an overrun for the Execution tab to find
            columns = {"Month": dates, "Department": str(department), "Line": str(line), AMOUNT: amounts.round()}
            part = pd.DataFrame(columns | dict(zip(map(str, DRIVERS), drivers.T, strict=True)))
            parts.append(part[38:] if department == "Rehabilitation" else part)
    table = pd.concat(parts).sort_values("Month", kind="stable")
    past, later = (rows.reset_index(drop=True) for rows in (table[table.index < KNOWN], table[table.index >= KNOWN]))
    coming = later[later["Month"] == dates[-1]][["Month", "Department", "Line"]].reset_index(drop=True)
    coming["Month"] = dates[-1] + pd.DateOffset(months=1)
    settings = {"time": "Month", "series": ["Department", "Line"], "domain.abnormal": ["2022-12"]}
    name = Text("General hospital (simulated)")
    return Example(name, past, (AMOUNT,), coming, settings, {ACTUALS.id: later}).translated(WORDS)
