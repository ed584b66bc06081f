"""The cards for recordings, each trained on its example and tested on fresh simulated recordings.

python benchmarks/faults.py
"""

import time
from dataclasses import replace
from itertools import combinations

import numpy as np

import nnstudio
from nnstudio.sdk import media_column
from nnstudio_plugins.domains.signals.domains import CircuitFault, GasRegulatorFault, PulseAnalysis, RecordingClasses
from nnstudio_plugins.domains.signals.tabs.unknown import SPOILERS

SEED, EACH = 2027, 100
PARTS = ("C1", "C2", "R3", "R4")


def reported(run, table, column="Class_predicted"):
    return run.predict(table[["Recording"]])[column]


def unknown(run, table):
    return reported(run, table) == "Unknown"


def spoilt_shares(run, table):
    rng, found = np.random.default_rng(SEED), []
    for trouble, spoil in SPOILERS.items():
        cells = media_column(replace(cell, samples=spoil(cell.samples, rng)) for cell in table["Recording"])
        found.append(f"{trouble} {unknown(run, table.assign(Recording=cells)).mean():.0%}")
    return ", ".join(found)


def trained(card, table, **settings):
    options = {"validation.method": "holdout"} | settings.pop("options", {})
    return nnstudio.train(table, domain=card.id, options=options, **settings)


def measure(card, rng):
    table, fresh = card.example().table, card.simulate(card.classes * EACH, rng)
    print(card.id)
    for preset in (*card.comparison, None):
        began = time.process_time()
        run = trained(card, table, preset=preset)
        seconds, right = time.process_time() - began, reported(run, fresh, "Class_nearest") == fresh["Class"]
        print(f"  {preset or 'default'} {right.mean():.1%}, Unknown {unknown(run, fresh).mean():.1%}, {seconds:.1f} s")
    print(" ", spoilt_shares(run, fresh[:200]))
    caught = {}
    for name in (name for name in card.classes if "+" not in name):
        rest = table[~table["Class"].str.contains(name)]
        caught[name] = unknown(trained(card, rest, model="lda"), fresh[fresh["Class"] == name]).mean()
    print("  Left out:", ", ".join(f"{name} {share:.0%}" for name, share in caught.items()))


def new_combinations(card, rng):
    table = card.example().table
    for title, rows in (
        ("singles and four pairs", table),
        ("singles", table[~table["Class"].str.contains("+", regex=False)]),
    ):
        run = trained(card, rows, options={"domain.several": "yes"})
        for size in (2, 3):
            names = {"+".join(each) for each in combinations(PARTS, size)} - set(rows["Class"])
            fresh = card.simulate(sorted(names) * EACH, rng)
            right, flagged = (reported(run, fresh) == fresh["Class"]).mean(), unknown(run, fresh).mean()
            print(f"Trained on {title}; unseen sets of {size}: {right:.1%} exactly right, {flagged:.1%} Unknown")


if __name__ == "__main__":
    for each in (GasRegulatorFault, CircuitFault, PulseAnalysis, RecordingClasses):
        measure(each(), np.random.default_rng(SEED))
    new_combinations(CircuitFault(), np.random.default_rng(SEED))
