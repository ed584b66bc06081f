"""Scores of the groups that a clustering model found."""

import numpy as np
from pandas import DataFrame

from nnstudio.sdk import Array
from nnstudio.sdk.clusters import sample_rows, silhouette

CLUSTER = "cluster"  # the name of the predicted column
JUDGED_ROWS = 100_000


def cluster_scores(X: Array, labels: Array, rng: np.random.Generator) -> dict[str, float]:
    rows = sample_rows(len(X), JUDGED_ROWS, rng)
    some, total = DataFrame(X[rows]), X[rows].var(axis=0).sum()
    between = some.groupby(labels[rows]).transform("mean").to_numpy().var(axis=0).sum()
    scores = {"clusters": len(np.unique(labels)), "silhouette": silhouette(X, labels, rng)}
    scores["explained"] = between / total if total else np.nan
    return {name: float(value) for name, value in scores.items() if np.isfinite(value)}
