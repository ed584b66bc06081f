"""An input cut into bands, with the good and bad accounts in each: the ground of scorecards, leaks and stability."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Array, Kind, Label, Text, kind_of, show
from nnstudio.sdk.grading import range_titles

if TYPE_CHECKING:
    from pandas import Series

FINE_BANDS, MOST_BANDS, MOST_LABELS = 20, 8, 60
LEAST_SHARE, FEWEST_ROWS = 0.02, 20
DISTINCT = 6.63  # the chi-square at which two neighbouring bands differ, at the 1% level


@dataclass(frozen=True)
class Bands:
    """After the bands proper come two more slots: for rare or new texts, and for blanks."""

    name: str
    kind: Kind
    edges: Array  # where each band but the first begins; dates are in days
    groups: list[list[str]]  # the texts in each band
    counts: Array  # (slots, 2) good and bad accounts

    def slots(self, column: Series[Any]) -> Array:
        last = len(self.counts) - 1
        if self.kind != "text":
            values = _numbers(column)
            return np.where(np.isnan(values), last, np.searchsorted(self.edges, values, "right"))
        given, slot_of = column.astype("category").cat, self.slot_of
        return np.array([*(slot_of.get(label, last - 1) for label in given.categories), last])[given.codes.to_numpy()]

    @property
    def slot_of(self) -> dict[str, int]:
        return {label: slot for slot, group in enumerate(self.groups) for label in group}

    @property
    def evidence(self) -> Array:
        """Each slot's weight of evidence: the log of its share of the good accounts over its share of the bad."""
        return _evidence(self.counts, self.counts.sum(axis=0))

    @property
    def information(self) -> float:
        """The information value."""
        return float((self.counts / np.maximum(self.counts.sum(axis=0), 1)) @ [1, -1] @ self.evidence)

    @property
    def titles(self) -> list[Label]:
        edges = [show(np.datetime64(int(edge), "D")) if self.kind == "date" else f"{edge:,.12g}" for edge in self.edges]
        titles = [", ".join(group) for group in self.groups] if self.kind == "text" else range_titles(edges)
        return [*titles, Text("(other)"), Text("(blank)")]


def find_bands(column: Series[Any], bad: Array, direction: int = 0) -> Bands:
    """Fine bands, merged until neighbours differ in risk and, with a `direction`, it goes only that way."""
    fine = _fine_bands(column, bad)
    totals, counts = fine.counts.sum(axis=0), fine.counts[:-2]
    if not len(counts):
        return fine
    order = np.argsort(fine.evidence[:-2], kind="stable") if fine.groups else np.arange(len(counts))
    return _merged(fine, order, _coarse_starts(counts[order], totals, direction))


def even_bands(column: Series[Any], bad: Array) -> Bands:
    """About ten of equal size whatever their risk, or one for each common text."""
    fine = _fine_bands(column, bad)
    sizes = fine.counts[:-2].sum(axis=1)
    if fine.kind == "text":
        return fine
    tenths = 10 * (np.cumsum(sizes) - sizes / 2) // max(sizes.sum(), 1)
    return _merged(fine, np.arange(len(sizes)), np.unique(tenths.clip(0, 9), return_index=True)[1])


def _fine_bands(column: Series[Any], bad: Array) -> Bands:
    kind, edges, groups = kind_of(column), np.empty(0), list[list[str]]()
    if kind == "text":
        seen = column.value_counts()
        groups = [[str(label)] for label in seen.index[seen >= FEWEST_ROWS][:MOST_LABELS]]
    else:
        edges = _fine_edges(_numbers(column), bad, 15 if kind == "date" else 3)
    size = (len(groups) if kind == "text" else len(edges) + 1) + 2
    bands = Bands(str(column.name), kind, edges, groups, np.empty((size, 2)))
    return replace(bands, counts=np.bincount(2 * bands.slots(column) + bad, minlength=2 * size).reshape(size, 2))


def _merged(fine: Bands, order: Array, starts: Array) -> Bands:
    counts = np.vstack([np.add.reduceat(fine.counts[order], starts), fine.counts[-2:]])
    if fine.kind != "text":
        return replace(fine, edges=fine.edges[starts[1:] - 1], counts=counts)
    groups = [sorted(fine.groups[k][0] for k in members) for members in np.split(order, starts[1:])]
    return replace(fine, groups=groups, counts=counts)


def _numbers(column: Series[Any]) -> Array:
    if kind_of(column) == "date":
        return (column.to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D")
    return column.to_numpy(float)


def _fine_edges(values: Array, bad: Array, digits: int) -> Array:
    """Round numbers near the quantiles of all the accounts and of the bad ones, and just above the commonest value."""
    known = np.isfinite(values)
    distinct, sizes = np.unique(values[known], return_counts=True)
    if len(distinct) <= FINE_BANDS:
        return distinct[1:]
    shares = np.arange(1, FINE_BANDS) / FINE_BANDS
    edges = [np.quantile(each, shares, method="lower") for each in (values[known], values[known & bad]) if len(each)]
    middle = np.ptp(edges[0]) or np.ptp(distinct)
    digits += int(np.log10(max(np.abs(edges[0]).max() / middle, 1)))  # years and the like differ in their last digits
    rounded = [float(f"{edge:.{digits}g}") for edge in np.concatenate(edges)]
    common = distinct[sizes.argmax() :][:2] if sizes.max() > known.sum() / FINE_BANDS else distinct[:0]
    return np.unique([*rounded, *common])


def _evidence(counts: Array, totals: Array) -> Array:
    """As if each slot had a few more accounts of average risk, so that an empty or a pure one is no trouble."""
    totals = np.maximum(totals, 1)
    shares = counts / totals + 0.5 / totals.min()
    return np.log(shares[:, 0] / shares[:, 1])


def _coarse_starts(fine: Array, totals: Array, direction: int) -> Array:
    """The first fine band of each coarse one (ChiMerge; Kerber, 1992)."""
    starts, fewest = np.arange(len(fine)), max(LEAST_SHARE * totals.sum(), FEWEST_ROWS)
    distinct = np.clip(totals.min() / 60, 1.5, DISTINCT)  # or few defaults would leave every input in one band
    while len(starts) > 1:
        counts = np.add.reduceat(fine, starts).astype(float)
        sizes, left, right = counts.sum(axis=1), counts[:-1], counts[1:]
        margins = sizes[:-1] * sizes[1:] * (left + right).prod(axis=1)
        cross = left[:, 0] * right[:, 1] - left[:, 1] * right[:, 0]
        gaps = (sizes[:-1] + sizes[1:]) * cross**2 / np.maximum(margins, 1)
        # Where defaults are rare, a band with a good part of them counts even if it is small.
        small = (sizes < fewest) & (counts[:, 1] < max(0.1 * totals[1], FEWEST_ROWS))
        wrong = direction * np.diff(_evidence(counts, totals)) > 0
        must = next((each for each in (small[:-1] | small[1:], wrong) if each.any()), None)
        if must is None and gaps.min() >= distinct and len(starts) <= MOST_BANDS:
            break
        starts = np.delete(starts, 1 + np.argmin(gaps if must is None else np.where(must, gaps, np.inf)))
    return starts
