"""Bearing faults: trained on the first 70% of each recording and tested on the rest, under every card for recordings.

python benchmarks/bearing.py DATA_FOLDER [ROWS]

ROWS keeps only the file's first rows. With 16800, designs can be tried without touching the test's 30%.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from faults import spoilt_shares, unknown

import nnstudio

RATE, TRAINED = 12_000, 0.7
CARDS = {"recording-classes": [None], "gas-regulator-fault": [None, "classic"]}
CARDS |= {"circuit-fault": [None, "classic"], "pulse-analysis": [None]}


def main(folder, rows=None):
    table = pd.read_csv(Path(folder, "signals", "bearing_vibration.csv"), nrows=rows and int(rows))
    cut = round(TRAINED * len(table))
    with TemporaryDirectory() as scratch:
        whole, first, last = (Path(scratch, f"{name}.csv") for name in ("whole", "first", "last"))
        for path, part in ((whole, table), (first, table[:cut]), (last, table[cut:])):
            part.to_csv(path, index=False)
        print("card, set-up: own test | two files: nearest class, reported class, whole recordings | CPU seconds")
        for card, presets in CARDS.items():
            for preset in presets:
                began = time.process_time()
                run = nnstudio.train(whole, domain=card, preset=preset, rate=RATE)
                seconds = time.process_time() - began
                found = nnstudio.train(first, domain=card, preset=preset, rate=RATE).predict(last)
                actual = [cell.source for cell in found["Recording"]]
                shares = [
                    (found[f"Class_{name}"] == actual).mean() for name in ("nearest", "predicted", "whole_recording")
                ]
                print(f"{card}, {preset or 'default'}: {run.scores['Class']['accuracy']:.1%} |", end=" ")
                print(*(f"{share:.1%}" for share in shares), f"of {len(found)} windows | {seconds:.1f}")
        print(*run.notes, sep="\n")
        earlier, later = nnstudio.read(first, holds="recordings", rate=RATE), found[["Recording"]].assign(Class=actual)
    run = nnstudio.train(earlier)
    print(f"False alarms {unknown(run, later).mean():.1%};", spoilt_shares(run, later))
    caught = {
        name: unknown(
            nnstudio.train(earlier[earlier["Class"] != name], model="lda"), later[later["Class"] == name]
        ).mean()
        for name in table
    }
    print(f"A class left out is caught in {np.mean([*caught.values()]):.1%}:", pd.Series(caught).round(2).to_dict())


if __name__ == "__main__":
    main(*sys.argv[1:])
