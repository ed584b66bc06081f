"""Simulated personal loans, with the classic eleven indicators and the faults of a real extract."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio.sdk import NEW_ROWS, Example, Text
from nnstudio.sdk.risk import FALLING, RISING, chance

if TYPE_CHECKING:
    from pandas import DataFrame

TARGET, DATE, LEAK = "Outcome", "Application date", Text("Sent to collections")
WORDS = (
    Text("Loan ID"), Text("Application date"), Text("Gender"), Text("female"), Text("male"), Text("Age"),
    Text("Marital status"), Text("married"), Text("single"), Text("Years in job"), Text("Education"), Text("school"),
    Text("college"), Text("bachelor"), Text("master"), Text("Own income"), Text("Family income"),
    Text("Financial assets"), Text("Fixed assets"), Text("Past arrears"), Text("Collateral"), Text("property"),
    Text("none"), Text("Loan-to-deposit ratio"), Text("Loan amount"), Text("yes"), Text("no"), Text("Outcome"),
    Text("default"), Text("repaid"),
)  # fmt: skip
ACCOUNTS, APPLICANTS, DAYS = 6000, 600, 4 * 365


def loans_example() -> Example:
    rng = np.random.default_rng(7)
    table, risk = applicants(ACCOUNTS, rng)
    days = np.sort(rng.integers(0, DAYS, ACCOUNTS))
    table.insert(1, DATE, np.datetime64("2021-01-01", "us") + days * np.timedelta64(1, "D"))
    # A loan that goes bad does so in its first year, so the latest have not all shown it yet.
    bad = (rng.random(ACCOUNTS) < risk) & (rng.uniform(60, 365, ACCOUNTS) < DAYS - days)
    table[str(LEAK)] = np.where(bad & (rng.random(ACCOUNTS) < 0.7), "yes", "no")
    table[TARGET] = np.where(bad, "default", "repaid")
    new_rows = applicants(APPLICANTS, rng, first=ACCOUNTS, appetite=1.45)[0]
    settings = {
        "domain.bad_class": "default",
        "roles": {RISING: ["Past arrears"], FALLING: ["Years in job", "Financial assets"]},
    }
    name, tables = Text("Personal loans (simulated)"), {NEW_ROWS.id: new_rows}
    return Example(name, table, (TARGET,), new_rows, settings, tables).translated([LEAK, *WORDS])


def applicants(
    count: int, rng: np.random.Generator, first: int = 0, appetite: float = 1
) -> tuple[DataFrame, np.ndarray]:
    """With each one's true default probability. `appetite` scales the loans that they ask for."""
    import pandas as pd

    age = np.clip(21 + rng.gamma(3.2, 5.5, count), 21, 70).round()
    married = rng.random(count) < chance((age - 30) / 5) * 0.8
    schooling = rng.choice(4, count, p=[0.3, 0.3, 0.32, 0.08])
    woman = rng.random(count) < 0.46
    years = ((age - 20) * rng.beta(1.3, 3, count)).round(1)
    income = np.exp(rng.normal(10.5 + 0.17 * schooling + 0.012 * years - 0.08 * woman, 0.42)).round(-2)
    family = (income * (1 + married * rng.gamma(3, 0.25, count))).round(-2)
    savings = (family * np.exp(rng.normal(-1.2 + 0.02 * (age - 38), 1))).round(-2)
    home = (family * rng.gamma(5, 0.9, count) * (rng.random(count) < chance((age - 34) / 8))).round(-3)
    arrears = rng.poisson(rng.gamma(0.45, 0.9, count))
    secured = (home > 0) & (rng.random(count) < 0.45)
    loan = (appetite * np.exp(rng.normal(10.0, 0.55, count)) * (income / 45_000) ** 0.4).round(-2)
    burden, unstated = np.log(loan / family), rng.random(count) < 0.05
    odds = (
        -2.5
        + 0.5 * burden
        + 2.6 * np.maximum(burden + 0.5, 0) * np.where(secured, 0.15, 1)
        + 1.1 * np.sqrt(arrears) * np.where(savings < 0.3 * family, 1.5, 0.4)
        + 1.1 * np.exp(-years / 2)
        - 0.3 * np.log(savings / loan + 0.05)
        - 0.2 * schooling
        - 0.2 * married
        + 0.5 * unstated
    )
    table = pd.DataFrame(
        {
            "Loan ID": [f"L{100_001 + first + row}" for row in range(count)],
            "Gender": np.where(woman, "female", "male"),
            "Age": age,
            "Marital status": np.where(married, "married", "single"),
            "Years in job": np.where(unstated, np.nan, years),
            "Education": np.array(["school", "college", "bachelor", "master"])[schooling],
            "Own income": income,
            "Family income": family,
            "Financial assets": savings,
            "Fixed assets": home,
            "Past arrears": arrears,
            "Collateral": np.where(secured, "property", "none"),
            "Loan-to-deposit ratio": (loan / np.maximum(savings, 100)).round(2),
            "Loan amount": loan,
        }
    )
    return table, chance(odds)
