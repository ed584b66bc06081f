"""Rough-set attribute reduction: the columns that tell rows apart as well as all of them do."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Grid, Note, Preprocessor, State, Text, View, hookimpl, kind_of, option
from nnstudio.sdk.formula import Columns
from nnstudio.sdk.steps import chosen, columns_option, known_values

if TYPE_CHECKING:
    from pandas import DataFrame, Series

MOST_LABELS = 12
TOLERANCE = 1e-10


class RoughSet(Preprocessor):
    id = "rough-set"
    title = Text("Rough-set reduction")
    summary = Text("Drops the columns that add nothing to what the others already tell about the target.")
    order = 18

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        levels: int = option(3, Text("Levels"), Text("How many bands each number column is cut into."), ge=2, le=100)
        bands: Literal["rows", "width"] = option(
            "rows",
            Text("Bands"),
            Text("What is the same for every band."),
            labels={"rows": Text("Equal numbers of rows"), "width": Text("Equal widths")},
            advanced=True,
        )
        most: int | None = option(
            None, Text("Most columns kept"), Text("Left empty, as many as are needed to lose nothing."), ge=1
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        codes = {}
        for name in chosen(columns, self.options.columns, "number", "text"):
            ctx.check()
            codes[name] = self._discrete(columns, name)
        everything = _partition(codes.values(), len(columns), ctx)
        # With no target, the aim is to tell apart all the rows that the whole table does.
        decision = _partition((self._decision(targets, name) for name in targets.columns), len(columns), ctx)
        decision = decision if targets.shape[1] else everything
        kept = _reduct(codes, decision, _doubt(everything, decision), self.options.most, ctx)
        kept = kept or list(codes)[: self.options.most]  # no column tells anything, so there is no ground to choose
        blocks, reached = np.zeros(len(columns), int), []
        for name in kept:
            blocks = _refined(blocks, codes[name])
            reached.append(_dependency(blocks, decision))
        dropped = [name for name in codes if name not in kept]
        return {"kept": kept, "dropped": dropped, "reached": reached, "dependency": _dependency(everything, decision)}

    def _decision(self, targets: DataFrame, name: str) -> Array:
        return self._discrete(targets, name) if kind_of(targets[name]) == "number" else targets[name].factorize()[0] + 1

    def _discrete(self, columns: DataFrame, name: str) -> Array:
        """(rows,) small whole numbers, with 0 for a blank."""
        if kind_of(columns[name]) == "text":
            return _common_labels(columns[name])
        values, known, levels = columns[name].to_numpy(float), known_values(columns, name), self.options.levels
        cuts = np.unique(known)
        if len(cuts) > levels and self.options.bands == "width":
            cuts = np.linspace(cuts[0], cuts[-1], levels + 1)[1:-1]
        elif len(cuts) > levels:
            # A cut at the largest value would part nothing.
            cuts = np.minimum(np.quantile(known, np.arange(1, levels) / levels, method="lower"), cuts[-2])
        return np.where(np.isnan(values), 0, 1 + cuts.searchsorted(values)).astype(np.uint8)

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        return columns.drop(columns=state["dropped"])

    def formula(self, state: State, columns: Columns) -> Columns:
        return {name: column for name, column in columns.items() if name not in state["dropped"]}

    def views(self, state: State) -> list[View]:
        rows = tuple(zip(state["kept"], state["reached"], strict=True))
        message = Text(
            "Kept {kept} of {all} columns. The dependency is the share of rows whose outcome they settle; "
            "with all the columns it is {dependency}.",
            kept=len(rows),
            all=len(rows) + len(state["dropped"]),
            dependency=state["dependency"],
        )
        views: list[View] = [Note(message), Grid(Text("Kept"), (Text("Column"), Text("Dependency so far")), rows)]
        if state["dropped"]:
            views.append(Grid(Text("Dropped"), (Text("Column"),), tuple((name,) for name in state["dropped"])))
        return views


def _common_labels(column: Series[Any]) -> Array:
    """Rare values share a code. Names or serial numbers would otherwise settle every row, and be the whole reduct."""
    codes = column.factorize()[0] + 1
    counts = np.bincount(codes)[1:]
    common = np.argsort(-counts, kind="stable")[:MOST_LABELS]
    if len(counts) > len(codes) / 2:
        common = common[counts[common] > 1]
    recoded = np.array([0] + [1] * len(counts), np.uint8)
    recoded[common + 1] = 2 + np.arange(len(common))
    return np.asarray(recoded[codes])


def _reduct(codes: dict[str, Array], decision: Array, goal: float, most: int | None, ctx: Context) -> list[str]:
    """Add the column that leaves least doubt until it is down to `goal`, then drop any that has become needless."""
    kept: list[str] = []
    blocks = np.zeros(len(decision), int)

    def doubt_with(name: str) -> float:
        ctx.check()
        return round(_doubt(_refined(blocks, codes[name]), decision), 12)

    while len(kept) < min(most or len(codes), len(codes)) and _doubt(blocks, decision) > goal + TOLERANCE:
        kept.append(min((name for name in codes if name not in kept), key=doubt_with))
        blocks = _refined(blocks, codes[kept[-1]])
    reached = _doubt(blocks, decision)
    for name in kept[::-1]:
        others = _partition((codes[other] for other in kept if other != name), len(decision), ctx)
        if _doubt(others, decision) <= reached + TOLERANCE:
            kept.remove(name)
    return kept


def _partition(codes: Iterable[Array], rows: int, ctx: Context) -> Array:
    """(rows,) numbers that are equal for rows that agree in every column."""
    blocks = np.zeros(rows, int)
    for column in codes:
        ctx.check()
        blocks = _refined(blocks, column)
    return blocks


def _refined(blocks: Array, column: Array) -> Array:
    import pandas as pd

    return np.asarray(pd.factorize(blocks * (int(column.max()) + 1) + column)[0])


def _doubt(blocks: Array, decision: Array) -> float:
    """The entropy of the decision within the blocks.

    Columns that keep it keep the dependency too. Unlike the dependency, it also ranks those that settle no row alone.
    """
    whole, parts = np.bincount(blocks), np.bincount(_refined(blocks, decision))
    return float(whole @ np.log(whole) - parts @ np.log(parts)) / len(blocks)


def _dependency(blocks: Array, decision: Array) -> float:
    """The share of rows in blocks that have one decision only: the positive region."""
    parts = _refined(blocks, decision)
    return float(np.mean(np.bincount(parts)[parts] == np.bincount(blocks)[blocks]))


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [RoughSet]
