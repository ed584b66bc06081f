"""What sets each group of rows apart. It imports pandas, so a plugin imports it inside a function."""

from typing import Any

import numpy as np
from pandas import DataFrame, crosstab

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.clusters import sample_rows
from nnstudio.sdk.columns import names_of
from nnstudio.sdk.text import Label, Text, percent
from nnstudio.sdk.views import Grid, HeatMap, Plot, Series, View

CLUSTER = Text("Cluster")
MOST_COLUMNS, MOST_DRAWN, DRAWN_ROWS = 20, 12, 3000


def cluster_profiles(
    inputs: DataFrame, X: Array, labels: Array, rng: np.random.Generator, noun: Label = CLUSTER
) -> tuple[View, ...]:
    numbers = inputs[names_of(inputs, "number")]
    means, sizes = numbers.groupby(labels).mean(), np.bincount(labels)
    usual = {name: _commonest(inputs, name, labels) for name in names_of(inputs, "text")}
    header = (noun, Text("Rows"), Text("Share"), *means.columns, *usual)
    rows: Any = tuple(
        (
            int(k) + 1,
            int(sizes[k]),
            percent(sizes[k] / len(labels)),
            *means.loc[k],
            *(each.get(k, "–") for each in usual.values()),
        )
        for k in means.index
    )
    views: list[View] = [Grid(Text("Averages and commonest values"), header, rows), _map(X, labels, rng)]
    if numbers.shape[1]:
        apart = ((means - numbers.mean()) / numbers.std().replace(0, 1)).fillna(0)
        apart = apart[apart.abs().max().nlargest(MOST_COLUMNS).index].T
        clusters, values = tuple(str(k + 1) for k in means.index), apart.to_numpy().round(1) + 0.0
        title = Text("Deviations above or below the average")
        views.insert(0, HeatMap(title, noun, "", clusters, tuple(apart.index), values, np.clip(values / 2, -1, 1)))
    return (*views[:1], *views[:0:-1])


def _commonest(inputs: DataFrame, name: str, labels: Array) -> dict[int, str]:
    counts = crosstab(labels, inputs[name])
    return {
        int(str(k)): f"{row.idxmax()} ({percent(row.max() / row.sum(), 0)})"
        for k, row in counts.iterrows()
        if row.sum()
    }


def _map(X: Array, labels: Array, rng: np.random.Generator) -> Plot:
    """The rows, seen along their two main directions of spread."""
    rows = sample_rows(len(X), DRAWN_ROWS, rng)
    centred = X[rows] - X[rows].mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    x, y = np.column_stack([centred @ axes, np.zeros(len(rows))]).T[:2]
    series = tuple(
        Series("points", str(k + 1), x[labels[rows] == k], y[labels[rows] == k])
        for k in np.unique(labels[rows])[:MOST_DRAWN]
    )
    return Plot(Text("Map of the rows"), Text("First principal component"), Text("Second principal component"), series)
