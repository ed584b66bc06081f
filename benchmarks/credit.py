"""The credit domain on the public credit tables: ranking, calibration and time, then scoring speed.

python benchmarks/credit.py FOLDER [--peers] [--speed]

FOLDER holds taiwan_cards.csv, hmeq.csv and german.data. A fixed three tenths of each are held out. With --peers,
CatBoost and LightGBM run at their defaults on the same rows. With --speed, the Taiwan model scores a million
applicants, and 100,000 with reasons.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import thread_counts
from sklearn.metrics import roc_auc_score

import nnstudio


def tables(folder):
    german = pd.read_csv(folder / "german.data", sep=r"\s+", header=None).add_prefix("x")
    return {
        "taiwan": pd.read_csv(folder / "taiwan_cards.csv").rename(columns={"default_payment_next_month": "bad"}),
        "hmeq": pd.read_csv(folder / "hmeq.csv").rename(columns={"BAD": "bad"}),
        "german": german.assign(bad=german.pop("x20") - 1),
    }


def timed(work, *arguments, **keywords):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments, **keywords)
    return result, f"{time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU)"


def report(name, bad, risk, seconds):
    gap = np.mean([abs(risk[rows].mean() - bad[rows].mean()) for rows in np.array_split(np.argsort(risk), 10)])
    print(f"  {name:12} AUC {roc_auc_score(bad, risk):.4f}  calibration {100 * gap:.2f} points  {seconds}", flush=True)


def peers():
    from catboost import CatBoostClassifier
    from lightgbm import LGBMClassifier

    return {
        "CatBoost": CatBoostClassifier(verbose=0, allow_writing_files=False),
        "LightGBM": LGBMClassifier(verbose=-1),
    }


def compare(table, with_peers):
    held = np.random.RandomState(0).permutation(len(table)) % 10 < 3
    fit, bad, runs = table[~held].reset_index(drop=True), table.bad.to_numpy()[held], {}
    for preset in (None, "scorecard"):
        runs[preset], seconds = timed(nnstudio.train, fit, target="bad", domain="credit-default", preset=preset)
        scored = runs[preset].predict(table[held], options={"cut-off.reasons": "never"})
        report(preset or "recommended", bad, scored.probability_1.to_numpy(), seconds)
    X = pd.get_dummies(table[runs[None].inputs], dtype=float)
    for name, model in (peers() if with_peers else {}).items():
        seconds = timed(model.fit, X[~held], fit.bad)[1]
        report(name, bad, model.predict_proba(X[held])[:, 1], seconds)
    return runs[None]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--speed", action="store_true")
    given = parser.parse_args()
    thread_counts()
    for name, table in tables(given.folder).items():
        print(name)
        run = compare(table, given.peers)
        for count in (1_000_000, 100_000) if given.speed and name == "taiwan" else ():
            scored, seconds = timed(run.predict, table.sample(count, replace=True, random_state=0).drop(columns="bad"))
            print(f"  {count:,} applicants {'with' if 'reason_1' in scored else 'without'} reasons: {seconds}")
