"""The rows of docs/applications.md for the applications on time series and yearly tables.

python benchmarks/series_applications.py DATA_FOLDER [ID ...]

After the table come the two day-ahead targets, by how far ahead the forecast was made, and how often the interval of
the time left held on simulated machines.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from applications import Case, main, read

import nnstudio
from nnstudio.core import engine
from nnstudio.core.reading import from_frame
from nnstudio.core.registry import new_context
from nnstudio.core.settings import start_recipe, with_settings
from nnstudio.sdk import Figures

STATIONS = ["Clark_Lake", "Washington_Wells", "Merchandise_Mart"]
REVENUE = read("economy/fiscal_revenue.csv")


def revenue_by_year(folder):
    return REVENUE(folder).assign(year=np.arange(1, 21))


def stations(folder):
    """The file's station columns lag its dates by 14 days."""
    table = nnstudio.read(folder / "transport/chicago_stations.csv")
    return table[STATIONS].assign(date=table["date"] - pd.Timedelta(days=14))


def last_year(share, **more):
    return {"validation.method": "holdout", "validation.test_share": share, "validation.refit": False, **more}


LOAD = Case(
    "power-load", "mape", "Victoria, 2014 from 2012-13", read("power/victoria_load.csv"),
    {"options": last_year(17_520 / 52_608)},
)  # fmt: skip
PRICE = Case(
    "power-price", "mae", "German prices, 2017 from 2016", read("power/german_price.csv"),
    {"options": last_year(8760 / 17_472, **{"domain.country": "DE"})},
)  # fmt: skip
CASES = [
    Case("economic-growth", "mape", "US GDP, consumption and investment", read("economy/us_macro.csv")),
    Case("freight-demand", "mape", "Revenue (stand-in), each year left out", REVENUE, {"target": "y"}),
    Case("freight-demand", "mape", "Revenue (stand-in), each year from the earlier", revenue_by_year, {"target": "y"}),
    Case("trade-environment", "mape"),
    Case("enrolment", "mape"),
    LOAD,
    PRICE,
    Case(
        "passenger-flow", "wape", "Three Chicago stations, next day (stand-in)", stations,
        {"target": STATIONS, "horizon": 1, "options": last_year(0.2, **{"domain.country": "US"})},
    ),
    Case("failure-prediction", "mae"),
]  # fmt: skip


def day_ahead(case, folder, midnight):
    """`midnight` is the hour of the file's clock at which the market's day begins."""
    recipe = with_settings(start_recipe(case.domain), case.keywords["options"])
    result = engine.train(from_frame(case.table(folder)), recipe, new_context()).result
    rows = result.tested(result.targets[0])
    week = max(range(len(result.baselines)), key=lambda k: int(result.baselines[k].title.values.get("count", 0)))
    day, start = rows["step"].max(), rows["time"] - (rows["step"] - 1) * pd.Timedelta(days=1) / rows["step"].max()
    print(f"\n{case.domain}, {rows['time'].min()} to {rows['time'].max()}")
    for title, some in {
        "The next 24 hours, from any time": rows,
        "The next 24 hours, from within an hour of midnight": rows[((start.dt.hour - midnight + 1) % 24) < 2],
        "Each value from 24 hours before it": rows[rows["step"] == day],
    }.items():
        errors, before = (some["predicted"] - some["actual"]).abs(), (some[week] - some["actual"]).abs()
        mape = f"MAPE {(errors / some['actual']).mean():.2%}, " * (case.score == "mape")
        print(f"{title}: {mape}MAE {errors.mean():.3g}, {errors.mean() / before.mean():.3f} of a week before's")


def time_left(machines=40):
    """Each machine is seen until 70% of its life. Half wear steadily, and half ever faster."""
    held, errors = np.zeros((2, machines), bool), np.zeros(machines)
    for seed in range(machines):
        rng = np.random.default_rng(seed)
        wear = np.cumsum(rng.gamma(4, np.linspace(0.006, 0.006 + 0.012 * (seed % 2), 400) / 4))
        life = int((wear >= 1).argmax()) + 1
        seen = int(0.7 * life)
        table = pd.DataFrame({"cycle": np.arange(seen) + 1, "wear": np.exp(wear[:seen]) * rng.normal(1, 0.012, seen)})
        views = nnstudio.train(table, domain="failure-prediction", options={"domain.limit": np.e}).analyse("time-left")
        figures = next(view for view in views if isinstance(view, Figures)).items
        left, least, most = (np.inf if "over" in each.value else int(each.value.split()[0]) for each in figures)
        held[:, seed], errors[seed] = (least <= life - seen, life - seen <= most), left / (life - seen) - 1
    for title, some in {"steady": slice(0, None, 2), "quickening": slice(1, None, 2)}.items():
        print(
            f"\nTime left, {title} wear: the interval held for {held[:, some].all(axis=0).sum()} of {machines // 2}; "
            f"{(~held[0, some]).sum()} failed before it; median error {np.median(errors[some]):+.0%}"
        )


if __name__ == "__main__":
    main(CASES)
    folder, *ids = sys.argv[1:]
    for case, midnight in ((LOAD, 14), (PRICE, 0)):
        if case.domain in ids or not ids:
            day_ahead(case, Path(folder), midnight)
    if "failure-prediction" in ids or not ids:
        time_left()
