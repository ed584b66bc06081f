"""The dam domain's speed, its accuracy on later years, and how soon it notices a change.

    python benchmarks/dam.py speed | simulated | forward WORKBOOK | detection WORKBOOK

WORKBOOK is the data of the ICOLD 2022 benchmark workshop, Theme A.
"""

import sys
import time

import numpy as np
import pandas as pd

import nnstudio
from nnstudio_plugins.domains.dam import simulation
from nnstudio_plugins.domains.dam.states import Rule, judge
from nnstudio_plugins.domains.dam.terms import day_numbers

DOMAIN = "dam-deformation"
MOVEMENTS, OTHERS = ["CB2_236_196", "CB3_195_161", "C4_C5"], ["PZCB2", "PZCB3", "Seepage"]


def speed():
    instruments = simulation.assorted(100, seed=0)
    for every in (7, 1):
        table = simulation.dam(instruments, years=20, every=every, seed=0)
        began, worked = time.perf_counter(), time.process_time()
        nnstudio.train(table, target=list(instruments), domain=DOMAIN)
        spent = f"{time.perf_counter() - began:.1f} s ({time.process_time() - worked:.1f} s of CPU)"
        print(f"100 simulated instruments, 20 years, read every {every} days: {spent}")


def icold(path):
    table = pd.read_excel(path, engine="calamine").drop(columns="Ta")
    return table.rename(columns={"Tb": "Air temperature"})


def ahead(table, names, first, cut, **settings):
    """Calibrate on the years from `first` up to `cut`, and predict the three after them, readings and all."""
    years = table["Date"].dt.year
    past = table[years < cut].assign(**{name: table[name].where(years >= first) for name in names})
    run = nnstudio.train(past, target=names, domain=DOMAIN, options={"domain.dam_type": "arch"}, **settings)
    return run.predict(table[years.between(cut, cut + 2)])


def accuracy(label, table, names, first, cut):
    ours, hst = (ahead(table, names, first, cut, preset=preset) for preset in (None, "hst"))
    ratios, held = [], []
    for name in names:
        error, rival = ((each[name] - each[f"{name}_predicted"]).abs().mean() for each in (ours, hst))
        ratios.append(error / rival)
        held.append(ours[name].between(ours[f"{name}_lower"], ours[f"{name}_upper"]).sum() / ours[name].count())
    mean = np.exp(np.mean(np.log(ratios)))
    print(
        f"{label} {first}-{cut - 1}: error / HST {mean:.2f} (worst {max(ratios):.2f}), band holds {np.mean(held):.1%}"
    )


def simulated():
    for seed, years in enumerate((2, 3, 5, 10, 20), 100):
        instruments = simulation.assorted(12, seed)
        table = simulation.dam(instruments, years + 3, every=7, seed=seed)
        accuracy("simulated", table, list(instruments), 2013, 2013 + years)


def forward(path):
    table = icold(path)
    for label, names in (("displacements and crack", MOVEMENTS), ("piezometers and seepage", OTHERS)):
        for first, cut in ((2000, 2002), (2000, 2004), (2004, 2007), (2000, 2007), (2000, 2010)):
            accuracy(label, table, names, first, cut)


def detection(path):
    """Steps and drifts of either sign are added to real readings, from every fifth one with a year still to come.

    Their sizes are in half-widths of the band. An alarm that the untouched readings raise too is no detection.
    """
    table, states, delays = icold(path), [], {}
    for cut in (2004, 2007, 2010):
        later = ahead(table, MOVEMENTS, 2000, cut)
        for name in MOVEMENTS:
            rows = later[later[name].notna()]
            days, y, predicted = day_numbers(rows["Date"].to_numpy()), *rows[[name, f"{name}_predicted"]].to_numpy().T
            margin, plain = rows[f"{name}_upper"].iloc[0] - predicted[0], rows[f"{name}_state"].to_numpy()
            states.append(plain)
            print(f"{name} from {cut}: band ±{margin:.2f} mm, alarms {np.sum(plain == 'alarm')} of {len(plain)}")
            for start in np.flatnonzero(days <= days[-1] - 365)[::5]:
                since = days - days[start]
                changes = {f"step of {size}": size * (since >= 0) for size in (1, 1.5, 2, 3)}
                changes |= {f"drift of {size} a year": size * np.maximum(since, 0) / 365 for size in (1, 2, 4)}
                for label, change in changes.items():
                    for sign in (1, -1):
                        raised = judge(name, y + sign * margin * change, predicted, margin, days, Rule()).states
                        found = np.flatnonzero((raised == "alarm") & (plain != "alarm") & (since <= 365))
                        delay = (since[found[0]], found[0] - start + 1) if len(found) else (np.inf, np.inf)
                        delays.setdefault(label, []).append(delay)
    watch, alarm = (np.mean(np.concatenate(states) == state) for state in ("watch", "alarm"))
    print(f"{sum(map(len, states))} untouched readings: watch {watch:.1%}, alarm {alarm:.1%}")
    for label, each in delays.items():
        (days, readings), share = np.median(each, axis=0), np.isfinite(each).mean()
        print(f"{label}: {share:.0%} of {len(each)} found within a year; median {days:g} days, {readings:g} readings")


if __name__ == "__main__":
    {each.__name__: each for each in (speed, simulated, forward, detection)}[sys.argv[1]](*sys.argv[2:])
