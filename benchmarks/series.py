"""The series models beside the naive forecasts, on public files: python benchmarks/series.py DATA_FOLDER"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import nnstudio

MODELS = ["gm11", "gm1n", "grey-bp", "kalman", "wavelet-kalman", "elman", "ridge"]


def cases(folder):
    """A title, a table whose first two columns are the time and the target, and the horizon."""
    fiscal = pd.read_csv(folder / "economy/fiscal_revenue.csv").assign(year=np.arange(1994, 2014))
    yield "Fiscal revenue, 20 years, 13 inputs", fiscal[["year", "y", *fiscal.columns[:13]]], 2
    yield "China's GDP index, 46 years", nnstudio.read(folder / "files/年度数据.xls", transpose=True).iloc[:, [0, 2]], 3
    macro = pd.read_csv(folder / "economy/us_macro.csv")
    macro["date"] = pd.date_range("1959-01-01", periods=len(macro), freq="QS")
    yield "US GDP, 203 quarters, 2 inputs", macro[["date", "realgdp", "realcons", "realinv"]], 4
    yield "US unemployment, 203 quarters", macro[["date", "unemp"]], 4
    yield "China's M2, 258 months", nnstudio.read(folder / "files/月度数据.csv").iloc[:, :2], 12
    yield "China's CPI, 451 months", nnstudio.read(folder / "files/CPI.xls").iloc[:, :2], 12
    yield "US home gas use, 552 months", nnstudio.read(folder / "files/eia_gas_consumption.xls").iloc[:, [0, 5]], 12
    yield "Madrid metro, daily", pd.read_csv(folder / "transport/madrid_daily.csv", parse_dates=["date"]).iloc[:, :2], 7
    chicago = pd.read_csv(folder / "transport/chicago_stations.csv", parse_dates=["date"])
    yield "Chicago station, daily", chicago[["date", "ridership"]], 7


def measure(table, horizon, model, options=None):
    """The MAPE of the model and of the baselines, and the CPU seconds of the whole run."""
    began, (when, target) = time.process_time(), table.columns[:2]
    run = nnstudio.train(table, target=target, time=when, horizon=horizon, model=model, options=options)
    baselines = [scores[target]["mape"] for scores in run.baselines.values()]
    return run.scores[target]["mape"], baselines, time.process_time() - began


if __name__ == "__main__":
    for title, table, horizon in cases(Path(sys.argv[1])):
        cells = []
        for model in MODELS:
            try:
                error, baselines, seconds = measure(table, horizon, model)
                cells.append(f"{model} {error:.3g} ({seconds:.1f} s)")
            except nnstudio.UserError:
                cells.append(f"{model} refused")
        print(title, *cells, "baselines " + ", ".join(f"{each:.3g}" for each in baselines), sep=" | ", flush=True)
