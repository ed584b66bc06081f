"""The inputs as a space of points, and how far each point is from the rows that the model learned from."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nnstudio.sdk import Analysis, Array, Input, Study, Text, UserError
from nnstudio.sdk.risk import bad_position
from nnstudio_plugins.analyses.what_if.ties import Ties

if TYPE_CHECKING:
    from pandas import DataFrame

SAMPLE_ROWS, MOST_LABELS = 1500, 30
LEAST_REACH = 0.35  # deviations: however close the rows lie, a step this small leaves the data no real distance behind


@dataclass(frozen=True)
class Space:
    """A point has a number for each input: its value, a date's seconds since 1970, or a label's position."""

    inputs: tuple[Input, ...]
    low: Array
    high: Array
    whole: Array  # (inputs,) takes only whole numbers
    typical: Array
    sample: Array  # (rows, inputs) of training rows; none in a copy without data
    spread: Array  # infinite for what does not count in distances
    ties: Ties
    reach: float = np.inf  # from the nearest row, beyond which there are no data

    @classmethod
    def of(cls, study: Study) -> Space:
        return study.remembered("what-if", lambda: cls._measured(study))

    @classmethod
    def _measured(cls, study: Study) -> Self:
        inputs = tuple(replace(seen, labels=seen.labels[:MOST_LABELS]) for seen in study.inputs if not seen.formula)
        text, dates = (np.array([seen.kind == kind for seen in inputs]) for kind in ("text", "date"))
        ends = np.array(
            [(0, max(len(s.labels) - 1, 0), 0) if s.kind == "text" else (s.low, s.high, s.typical) for s in inputs],
            float,
        )
        low, high, typical = ends.T / np.where(dates, 1e6, 1)
        typical = np.where([seen.name == study.setup.time for seen in inputs], high, typical)
        sample, whole = np.empty((0, len(inputs))), text | dates | [seen.whole for seen in inputs]
        with suppress(UserError):
            table = study.table().dropna(subset=list(study.setup.targets), how="all")
            table = table.iloc[np.unique(np.linspace(0, len(table) - 1, SAMPLE_ROWS).astype(int))]
            sample = np.column_stack([_numbers(table, seen) for seen in inputs])
        ties = Ties.of(sample, ~text & ~dates)
        sample = np.unique(np.where(np.isnan(sample), typical, sample), axis=0)
        if len(sample) < 2:
            return cls(inputs, low, high, whole, typical, sample[:0], np.ones(len(inputs)), ties)
        spread = np.where(dates | (sample.std(axis=0) == 0), np.inf, sample.std(axis=0))
        space = cls(inputs, low, high, whole, typical, sample, spread, ties)
        reach = max(1.25 * float(np.quantile(space.nearest(sample, 1)[1], 0.95)), LEAST_REACH)
        # The medians together may be a case that never occurs.
        (row,), (distance,) = space.nearest(typical[None])
        if distance > reach or ties.broken(typical[None])[0]:
            typical = np.where(dates, typical, sample[row])
        return replace(space, typical=typical, reach=reach)

    @property
    def names(self) -> list[str]:
        return [seen.name for seen in self.inputs]

    @property
    def text(self) -> Array:
        return np.array([seen.kind == "text" for seen in self.inputs])

    def nearest(self, points: Array, rank: int = 0) -> tuple[Array, Array]:
        """For each point its nearest sample row, or with `rank` 1 the next, and the distance in deviations."""
        ours, theirs = self._placed(points), self._placed(self.sample)
        # Its own square does not change which row is nearest, and the rows' squares ride in the product.
        squares = np.column_stack([-2 * ours, np.ones(len(ours), np.float32)]) @ np.vstack(
            [theirs.T, (theirs**2).sum(1)]
        )
        rows = squares.argpartition(rank, axis=1)[:, rank] if rank else squares.argmin(axis=1)
        return rows, np.linalg.norm(ours - theirs[rows], axis=1)

    def _placed(self, points: Array) -> Array:
        """Points with different labels lie one apart."""
        labels = [(points[:, k, None] == np.arange(self.high[k] + 1)) / np.sqrt(2) for k in np.flatnonzero(self.text)]
        return np.hstack([((points - self.typical) / self.spread)[:, ~self.text], *labels], dtype=np.float32)

    def unsupported(self, points: Array) -> Array:
        """(points,) whether each is outside the training range, breaks a tie, or is far from every training row."""
        outside = ((points < self.low) | (points > self.high)).any(axis=1) | self.ties.broken(points)
        return np.asarray(outside | (self.nearest(points)[1] > self.reach) if len(self.sample) else outside)

    def outputs(self, points: Array, study: Study) -> Array:
        from pandas import Categorical, DataFrame, Index

        columns: dict[str, Any] = {}
        for seen, values in zip(self.inputs, points.T, strict=True):
            if seen.kind == "text":
                columns[seen.name] = Categorical.from_codes(values.astype(int), Index(seen.labels or [""]))
            else:
                columns[seen.name] = (values * 1e6).astype("datetime64[us]") if seen.kind == "date" else values
        return study.outputs(DataFrame(columns), steady=True)

    def along(self, k: int, count: int) -> Array:
        """Values of one input from its least to its greatest."""
        few = self.whole[k] and self.high[k] - self.low[k] < max(count, MOST_LABELS)
        return np.arange(self.low[k], self.high[k] + 1) if few else np.linspace(self.low[k], self.high[k], count)

    def point(self, values: dict[str, float | str]) -> Array:
        """The typical case, with these values in place of its own. Labels are kept by name, to outlive the run."""
        point = self.typical.copy()
        for k, seen in enumerate(self.inputs):
            value = values.get(seen.name)
            if isinstance(value, str) and value in seen.labels:
                point[k] = seen.labels.index(value)
            elif isinstance(value, int | float) and seen.kind != "text":
                point[k] = value
        return point

    def shown(self, k: int, value: float) -> str | float:
        seen = self.inputs[k]
        if seen.kind == "date":
            return str(np.datetime64(int(value), "s").astype("datetime64[D]"))
        return (*seen.labels, "")[int(value)] if seen.kind == "text" else float(value)


class OnCases(Analysis):
    suits_media = False
    page = "use"
    in_report = False


def output_names(study: Study) -> list[str]:
    """The targets, or the chance of each class."""
    outputs, target = study.result.outputs, study.result.targets[0]
    if study.classes and all(name.isdigit() for name in outputs):  # “Chance of 1” would say nothing
        return [Text("Chance of {target} = {name}", target=target, name=name) for name in outputs]
    return [Text("Chance of {name}", name=name) if study.classes else name for name in outputs]


def output_choices(study: Study) -> list[tuple[str, str]]:
    """Of two classes, the one to look out for comes first."""
    choices = list(zip(study.result.outputs, output_names(study), strict=True))
    return choices[::-1] if len(study.classes) == 2 and bad_position(study.setup) else choices


def output_number(study: Study, chosen: str | None) -> int:
    outputs = study.result.outputs
    return outputs.index(chosen if chosen in outputs else output_choices(study)[0][0])


def _numbers(table: DataFrame, seen: Input) -> Array:
    column = table[seen.name]
    if seen.kind == "text":
        return column.map({label: k for k, label in enumerate(seen.labels)}).to_numpy(float, na_value=np.nan)
    return (
        (column.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        if seen.kind == "date"
        else column.to_numpy(float)
    )
