"""Auto beside CatBoost and RealMLP on the tuning tables: error on held-out rows, and CPU seconds on one thread.

python benchmarks/auto.py [--effort quick|standard|thorough] [--peers catboost,realmlp] [--cases FILE] [TABLE ...]

FILE is a script whose `table_cases()` gives other tables: {name: (training rows, held-out rows)}.

Auto's time includes scoring it on unseen rows and finishing it on all. The peers are at their defaults, on the same
filled, one-hot and scaled inputs; RealMLP stops on log loss for classes.
"""

import argparse
import runpy
import time
import warnings

import numpy as np
import pandas as pd
from measuring import geometric_mean, threads
from tables import tables

import nnstudio
from nnstudio.core.reading import from_frame


def catboost(classes):
    from catboost import CatBoostClassifier, CatBoostRegressor

    return (CatBoostClassifier if classes else CatBoostRegressor)(verbose=0, thread_count=1, allow_writing_files=False)


def realmlp(classes):
    from pytabkit import RealMLP_TD_Classifier, RealMLP_TD_Regressor

    shared = {"n_threads": 1, "device": "cpu", "verbosity": 0, "random_state": 0}
    if classes:
        return RealMLP_TD_Classifier(val_metric_name="cross_entropy", use_ls=False, **shared)
    return RealMLP_TD_Regressor(**shared)


PEERS = {"catboost": catboost, "realmlp": realmlp}


def timed(work, *arguments, **keywords):
    began = time.process_time()
    return work(*arguments, **keywords), time.process_time() - began


def error(truth, predicted, classes):
    if not classes:
        return np.sqrt(np.mean((predicted - truth.to_numpy()) ** 2))
    return -np.log(np.maximum(predicted[np.arange(len(truth)), pd.Index(classes).get_indexer(truth)], 1e-6)).mean()


def compare(fit, held, peers, effort="standard"):
    """Error and seconds, of Auto and then of each peer."""
    run, seconds = timed(nnstudio.train, fit, target="y", options={"model.effort": effort})
    classes = list(run._record.classes)
    ours = run.predict(held)[[f"probability_{name}" for name in classes] or "y_predicted"].to_numpy()
    results = [(error(held.y, ours, classes), seconds)]
    X, new = (run._study().features(from_frame(rows).frame).to_numpy(float) for rows in (fit, held))
    for name in peers:
        y = pd.Index(classes).get_indexer(fit.y) if classes else fit.y.to_numpy()
        model, seconds = timed(PEERS[name](classes).fit, X, y)
        results.append((error(held.y, model.predict_proba(new) if classes else model.predict(new), classes), seconds))
    return results


def report(cases, peers, effort="standard"):
    found = []
    with threads(1), warnings.catch_warnings(action="ignore"):
        for name, fit, held in cases:
            found.append(compare(fit, held, peers, effort))
            cells = (f"{who} {e:9.4g} {s:5.1f} s" for who, (e, s) in zip(["auto", *peers], found[-1], strict=True))
            print(f"{name:22}{len(fit):6} rows  " + "  |  ".join(cells), flush=True)
    found = np.array(found)
    for index, name in enumerate(peers, 1):
        errors, seconds = (geometric_mean(found[:, 0, k] / found[:, index, k]) for k in (0, 1))
        in_all = found[:, 0, 1].sum() / found[:, index, 1].sum()
        print(f"Auto / {name}: error {errors:.3f}; CPU time {seconds:.3f} (geometric mean), {in_all:.3f} (in all)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--peers", default="catboost,realmlp")
    parser.add_argument("--cases")
    given = parser.parse_args()
    cases = (
        ((name, *rows) for name, rows in runpy.run_path(given.cases)["table_cases"]().items())
        if given.cases
        else tables()
    )
    report((case for case in cases if case[0] in (given.names or case[:1])), given.peers.split(","), given.effort)
