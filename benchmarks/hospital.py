"""Hospital budgets: speed on 1,000 simulated series, and error against last year plus 5% on real lines.

python benchmarks/hospital.py [FOLDER]     FOLDER holds washington_quarterly.csv and nhs_monthly_attendances.csv
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import geometric_mean

import nnstudio

WASHINGTON = (
    "Total_Revenue", "Total_Payroll", "Supply_Expenses", "Employee_Benefit_Expenses", "Depreciation_Expense",
    "Total_Patient_Days", "Total_Outpatient_Visits",
)  # fmt: skip


def simulated_ledger(departments=100, lines=10, months=60):
    rng, years = np.random.default_rng(0), np.arange(months) / 12
    visits = rng.lognormal(8, 0.5, (departments, 1, 1)) * (1 + 0.08 * np.cos(2 * np.pi * years))
    visits = visits * rng.lognormal(0.03 * years, 0.04, (departments, 1, months))
    prices = rng.lognormal(5, 1, (departments, lines, 1)) * np.exp(rng.normal(0.03, 0.02, (lines, 1)) * years)
    amounts = visits * prices * rng.lognormal(0, 0.05, prices.shape)
    names = [f"Income {k}" for k in range(3)] + ["Base pay"] + [f"Expense {k}" for k in range(lines - 4)]
    dates = pd.date_range("2020-10-01", periods=months, freq="MS")
    index = pd.MultiIndex.from_product([[f"Ward {k}" for k in range(departments)], names, dates])
    columns = {"Amount": amounts.ravel(), "Visits": np.broadcast_to(visits, amounts.shape).ravel().round()}
    return pd.DataFrame(columns, index).rename_axis(["Department", "Line", "Month"]).reset_index()


def timed(name, work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    print(f"{name:<28}{time.perf_counter() - wall:6.2f} s  ({time.process_time() - cpu:.2f} s of CPU)", flush=True)
    return result


def speed():
    table = simulated_ledger()
    run = timed("Train 1,000 x 60 months", lambda: nnstudio.train(table, domain="hospital-budget"))
    timed("Forecast 15 months", run.forecast)
    for tab in ("budget", "budget-assumptions", "budget-pay"):
        timed(f"Tab {tab}", lambda tab=tab: run.analyse(tab))
    with tempfile.TemporaryDirectory() as folder:
        timed("Workbook", lambda: run.export("budget-workbook", Path(folder, "budget.xlsx")))


def error_ratio(wide, first, year):
    """`wide` has a column for each series. A year is budgeted from the periods before `first`."""
    wide = wide.loc[:, (wide > 0).all()].add_prefix("unit ").rename_axis(index="period", columns="unit")
    past, truth = wide[wide.index < first], wide[wide.index >= first][:year].to_numpy()
    history = past.stack().rename("amount").reset_index()
    run = nnstudio.train(history, target="amount", time="period", series="unit", horizon=year, domain="hospital-budget")
    ours = run.forecast().pivot(index="period", columns="unit", values="amount_predicted")[wide.columns]
    return np.abs(ours.to_numpy() - truth).sum() / np.abs(1.05 * past[-year:].to_numpy() - truth).sum()


def accuracy(folder):
    table = pd.read_csv(folder / "washington_quarterly.csv", usecols=["License_Number", "Year", "Quarter", *WASHINGTON])
    table = table[table["Year"] < 2025]
    quarters = pd.to_datetime({"year": table["Year"], "month": 3 * table["Quarter"] - 2, "day": 1})
    ratios = {}
    for line in WASHINGTON:
        wide = table.pivot_table(index=quarters, columns="License_Number", values=line)
        ratios[f"Washington {line}"] = [error_ratio(wide, year, 4) for year in ("2022", "2023", "2024")]
    table = pd.read_csv(folder / "nhs_monthly_attendances.csv", parse_dates=["period"])
    for line in ("attendances", "admissions"):
        wide = table.pivot_table(index="period", columns=table["org_code"] + " " + table["type"], values=line)
        ratios[f"NHS {line}"] = [error_ratio(wide, "2018-04", 12)]
    for name, each in ratios.items():
        print(f"{name:<44}", "  ".join(f"{ratio:.2f}" for ratio in each))
    print(f"Error / last year plus 5%: {geometric_mean(np.concatenate(list(ratios.values()))):.3f}")


if __name__ == "__main__":
    speed()
    if sys.argv[1:]:
        accuracy(Path(sys.argv[1]))
