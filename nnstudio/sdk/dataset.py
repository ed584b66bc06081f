"""Rows as a model sees them: numbers only, with no blanks among the inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.text import Text

Task = Literal["regression", "classification", "clustering", "forecasting"]


@dataclass(frozen=True)
class Shape:
    """The size of a problem, known before training. `outputs` are targets or classes, and none for clustering."""

    task: Task
    rows: int
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    periods: int = 0  # for a forecast: the length of the history; `rows` counts that of every series
    horizon: int = 0


@dataclass(frozen=True)
class Units:
    """For pictures: column k in the user's units is `origin[k] + unit[k] * value`, wherever that is known."""

    origin: Array
    unit: Array


@dataclass(frozen=True)
class Dataset:
    X: Array  # (rows, inputs), after preprocessing
    Y: Array  # (rows, outputs): scaled targets, or a 0/1 column for each class
    task: Task
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    ordered: bool = False  # the rows are in time order
    error_scale: float = 1.0  # turns a mean squared error of Y into the units that the user sees
    groups: Array | None = None  # (rows,) numbers; rows that share one stay on the same side of a split
    x_units: Units | None = None
    y_units: Units | None = None
    media: Mapping[str, Array] = field(default_factory=dict)  # (rows,) recordings or pictures, before any step
    own_units: bool = False  # Y is in a form of the model's own, which `error_scale` does not undo

    @property
    def shape(self) -> Shape:
        return Shape(self.task, len(self.X), self.inputs, self.outputs)

    @property
    def labels(self) -> Array | None:
        """Each row's class, from 0."""
        return self.Y.argmax(axis=1) if self.task == "classification" else None

    @property
    def error_name(self) -> str:
        if self.task == "classification":
            return Text("Log loss")
        plain = len(self.outputs) == 1 and not self.own_units
        return Text("Mean squared error") if plain else Text("Mean squared error (scaled targets)")

    def user_x(self, values: Array | float, column: int | slice = slice(None)) -> Array:
        """Values of all the inputs (..., inputs), or of one, in the user's units."""
        return _unscaled(values, self.x_units, column)

    def user_y(self, values: Array | float, column: int | slice = slice(None)) -> Array:
        return _unscaled(values, self.y_units, column)

    def take(self, rows: Array) -> Self:
        groups = None if self.groups is None else self.groups[rows]
        media = {name: cells[rows] for name, cells in self.media.items()}
        return replace(self, X=self.X[rows], Y=self.Y[rows], groups=groups, media=media)

    def split(self, share: float, rng: np.random.Generator) -> tuple[Array, Array]:
        """Rows to learn from and rows to validate on: the latest, or a random share of each class or of the groups."""
        count = len(self.X)
        held = min(max(round(share * count), 1), count - 1)
        if self.ordered:
            return np.arange(count - held), np.arange(count - held, count)
        tested = hold_out(count, held, self.labels, self.groups, rng)
        return np.delete(np.arange(count), tested), tested

    def folds(self, count: int, rng: np.random.Generator) -> list[Array]:
        """The rows of each fold, every row once: stretches of time, or a share of each class or of the groups."""
        rows = len(self.X)
        if self.ordered:
            return np.array_split(np.arange(rows), min(count, rows))
        return deal(rows, count, self.labels, self.groups, rng)


def hold_out(count: int, held: int, labels: Array | None, groups: Array | None, rng: np.random.Generator) -> Array:
    if groups is None or groups.min() == groups.max():
        return np.sort(spread_order(count, labels, rng)[:held])
    members, order = _shuffled_groups(groups, labels, rng)
    reached = np.cumsum(np.bincount(members)[order])[:-1]
    return np.flatnonzero(np.isin(members, order[: np.abs(reached - held).argmin() + 1]))


def deal(count: int, folds: int, labels: Array | None, groups: Array | None, rng: np.random.Generator) -> list[Array]:
    if groups is None or groups.min() == groups.max():
        return [np.sort(part) for part in np.array_split(spread_order(count, labels, rng), min(folds, count))]
    members, order = _shuffled_groups(groups, labels, rng)
    return [np.flatnonzero(np.isin(members, part)) for part in np.array_split(order, min(folds, len(order)))]


def _shuffled_groups(groups: Array, labels: Array | None, rng: np.random.Generator) -> tuple[Array, Array]:
    """Each row's group from 0, and an order of the groups that, unless they mix classes, spreads each class."""
    _, first, members = np.unique(groups, return_index=True, return_inverse=True)
    kinds = labels[first] if labels is not None and (labels[first][members] == labels).all() else None
    return members, spread_order(len(first), kinds, rng)


def _unscaled(values: Array | float, units: Units | None, column: int | slice) -> Array:
    return np.asarray(values if units is None else units.origin[column] + units.unit[column] * values)


def spread_order(count: int, labels: Array | None, rng: np.random.Generator) -> Array:
    """A random order of rows in which every stretch holds each class in its share."""
    order = rng.permutation(count)
    if labels is None:
        return order
    shuffled, place = labels[order], np.empty(count)
    for label in np.flatnonzero(np.bincount(labels)):
        members = np.flatnonzero(shuffled == label)
        place[members] = (np.arange(len(members)) + 0.5) / len(members)
    return order[np.argsort(place, kind="stable")]
