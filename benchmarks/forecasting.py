"""Backtests of the default forecast on public series, beside the best naive forecast.

    python benchmarks/forecasting.py DATA_FOLDER [--model ID] [--set KEY=VALUE] [CASE ...]

The lag machinery was designed on these series, so the figures are not held out.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import nnstudio


def cases(folder):
    """name -> (table with the time first and the target second, what else to say)"""

    def read(name):
        return nnstudio.read(folder / name)

    def gas():
        weather = ["AVG_TEMPERATURE", "LOWEST_TEMPERATURE", "HIGHEST_TEMPERATURE", "SPEED_MAX_GUST"]
        return read("gas/saskatchewan_daily.csv").query("DATE < '2021-11'")[["DATE", "NG_DEMAND", *weather]]

    def victoria():
        rows = read("power/victoria_load.csv").query("Time < '2014'").set_index("Time")
        return rows[["Demand", "Temperature"]].resample("h").mean().reset_index()

    def fiscal():
        rows = read("economy/fiscal_revenue.csv")
        return rows.assign(year=np.arange(1994, 1994 + len(rows)))[["year", "y", *rows.columns.drop("y")]]

    macro, nhs = ["realgdp", "realcons", "realinv"], ["period", "attendances", "org_code", "type"]
    return {
        "gas": (gas, {"horizon": 7}),
        "madrid": (lambda: read("transport/madrid_daily.csv").iloc[:, :2], {"horizon": 14}),
        "victoria": (victoria, {"horizon": 24}),
        "price": (lambda: read("power/german_price.csv").iloc[:9000, :2], {"horizon": 24}),
        "macro": (lambda: read("economy/us_macro.csv")[["Date", *macro]], {"horizon": 4, "target": macro}),
        "eia": (lambda: read("files/eia_gas_consumption.xls").iloc[:, [0, 6]].dropna(), {"horizon": 12}),
        "fiscal": (fiscal, {"horizon": 2}),
        "nhs": (lambda: read("hospital/nhs_monthly_attendances.csv")[nhs], {"horizon": 6, "series": nhs[2:]}),
        "chicago": (lambda: read("transport/chicago_stations.csv")[["date", "ridership"]][-1500:], {"horizon": 7}),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--model", default="auto")
    parser.add_argument("--set", action="append", default=[])
    arguments = parser.parse_intermixed_args()
    options, known = (
        {"validation.refit": False, **dict(each.split("=") for each in arguments.set)},
        cases(arguments.folder),
    )
    print(f"{'case':10}{'WAPE %':>8}{'naive':>8}{'covered':>9}{'CPU s':>7}")
    for name in arguments.names or known:
        table, job = known[name][0](), known[name][1]
        target, start = table.columns[1], time.process_time()
        run = nnstudio.train(
            table, **{"time": table.columns[0], "target": target} | job, model=arguments.model, options=options
        )
        spent, scores = time.process_time() - start, run.scores[target]
        naive = min(each[target]["wape"] for each in run.baselines.values())
        print(
            f"{name:10}{100 * scores['wape']:8.2f}{100 * naive:8.2f}{scores['coverage']:9.1%}{spent:7.1f}", flush=True
        )


if __name__ == "__main__":
    main()
