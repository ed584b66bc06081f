"""How long gas-load takes to train on eight years of days, and to forecast a week.

python benchmarks/gas.py DATA_FOLDER
"""

import sys
import time
from pathlib import Path

import numpy as np

import nnstudio

ROLES = {
    "temperature": "AVG_TEMPERATURE",
    "temperature_min": "LOWEST_TEMPERATURE",
    "temperature_max": "HIGHEST_TEMPERATURE",
    "wind": "SPEED_MAX_GUST",
}


def timed(work, *arguments, **keywords):
    """Its result, and the seconds on the clock and of CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    return work(*arguments, **keywords), (time.perf_counter() - wall, time.process_time() - cpu)


def main(folder):
    table = nnstudio.read(folder / "gas/saskatchewan_daily.csv")[["DATE", "NG_DEMAND", *ROLES.values()]]
    first = int((table["DATE"] < "2021-11").sum())
    job = {"target": "NG_DEMAND", "time": "DATE", "horizon": 7, "roles": ROLES, "options": {"domain.country": "CA"}}
    run, spent = timed(nnstudio.train, table[:first], domain="gas-load", **job)
    print("Training: {:.1f} s, {:.1f} s of CPU (target: 20 s)".format(*spent))
    weather = table.drop(columns="NG_DEMAND")
    spent = [timed(run.forecast, history=table[:at], future=weather[at : at + 7])[1] for at in range(first, first + 30)]
    print(
        "A forecast from new actuals: {:.0f} ms, {:.0f} ms of CPU (target: 50 ms)".format(*1000 * np.median(spent, 0))
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
