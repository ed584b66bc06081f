"""Graded text, such as low, medium and high, as scores."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Grid, Preprocessor, State, Text, UserError, View, hookimpl, kind_of, option
from nnstudio.sdk.columns import label_key
from nnstudio.sdk.formula import Columns, lookup
from nnstudio.sdk.steps import chosen, columns_option, standard_units, standardised

if TYPE_CHECKING:
    from pandas import DataFrame, Series

FEWEST_ROWS = 3
MOST_LISTED = 200


class Ordered(Preprocessor):
    id = "ordered"
    title = Text("Text to ordered scores")
    summary = Text("Turns grades such as low, medium and high into 1, 2 and 3: one input that keeps their order.")
    order = 16

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        grades: str = option(
            "",
            Text("Order"),
            Text("Lowest first, as in “low, medium, high; 差, 中, 良, 优”. Left empty, by the target's mean."),
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        scales, found = _scales(self.options.grades), {}
        for name in chosen(columns, self.options.columns, "text"):
            ctx.check()
            counts = {str(label): int(count) for label, count in columns[name].value_counts().items() if count}
            if typed := _typed_scores(counts, scales):
                found[name] = typed
            elif scales and self.options.columns:
                message = Text(
                    "The typed order does not fit “{name}”, which holds values such as “{value}”. Add its grades.",
                    name=name,
                    value=next(iter(counts), ""),
                )
                raise UserError(message)
            elif not scales:
                found[name] = _learned_scores(columns[name], targets, ctx)
        if scales and not found:
            raise UserError(Text("The typed order fits no text column. Check it, and put this step before one-hot."))
        return {"columns": found}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        result = columns.copy(deep=False)
        for name, seen in state["columns"].items():
            key = label_key if seen["typed"] else str
            score_of = dict(zip(map(key, seen["labels"]), seen["scores"], strict=True))
            labels = [key(str(label)) for label in columns[name].cat.categories]
            scores = [*(score_of.get(label, seen["other"]) for label in labels), seen["other"]]  # a blank's code is -1
            result[name] = np.array(scores, float)[columns[name].cat.codes.to_numpy()]
        return result

    def formula(self, state: State, columns: Columns) -> Columns:
        result = dict(columns)
        for name, seen in state["columns"].items():
            score_of = dict(zip(seen["labels"], seen["scores"], strict=True))
            result[name] = lookup(columns[name], score_of, seen["other"], seen["other"])
        return result

    def views(self, state: State) -> list[View]:
        rows = tuple(
            (name, label, float(score))
            for name, seen in state["columns"].items()
            for label, score in [*zip(seen["labels"], seen["scores"], strict=True), (Text("Any other"), seen["other"])]
        )
        return (
            [Grid(Text("Scores"), (Text("Column"), Text("Value"), Text("Points")), rows[:MOST_LISTED])] if rows else []
        )


def _scales(typed: str) -> list[dict[str, str]]:
    """The grades of each list by their keys, lowest first.

    A list is split at the first kind of separator that it has, so that “very low” or “<5” can be a grade.
    """
    scales = []
    for scale in filter(str.strip, re.split(r"[;；\n]", typed)):
        separator = next((mark for mark in ("[,，、]", "[<＜]", "[>＞]", "/") if re.search(mark, scale)), r"\s")
        grades = re.split(separator, scale)[:: -1 if separator == "[>＞]" else 1]
        scales.append({key: grade.strip() for grade in grades if (key := label_key(grade))})
    return scales


def _typed_scores(counts: dict[str, int], scales: list[dict[str, str]]) -> State | None:
    """Scores from the scale that covers most of a column's rows, if that is over half of them."""

    def covered(scale: dict[str, str]) -> dict[str, int]:
        return {label: count for label, count in counts.items() if label_key(label) in scale}

    scale = max(scales, key=lambda scale: sum(covered(scale).values()), default={})
    rows = covered(scale)
    if 2 * sum(rows.values()) <= sum(counts.values()):
        return None
    mean = np.average([list(scale).index(label_key(label)) + 1 for label in rows], weights=list(rows.values()))
    return {"typed": True, "labels": [*scale.values()], "scores": np.arange(1.0, len(scale) + 1), "other": float(mean)}


def _learned_scores(column: Series[Any], targets: DataFrame, ctx: Context) -> State:
    """Ranks of the commonest values by the target's mean. The rest stand where the mean of all rows does.

    The rank of a rare value would give away its rows' own targets. With at most sqrt(rows) ranks, what chance can
    explain is about 1 / sqrt(rows) of the variance.
    """
    if targets.shape[1] == 0:
        raise UserError(Text("With no target, the order of “{name}” cannot be learned. Type it in.", name=column.name))
    codes = column.cat.codes.to_numpy()
    counts = np.bincount(codes + 1, minlength=len(column.cat.categories) + 1)[1:]
    common = np.argsort(-counts, kind="stable")[: max(5, int(len(codes) ** 0.5))]
    common = common[counts[common] >= FEWEST_ROWS]
    sums = [np.bincount(codes + 1, values, len(counts) + 1)[common + 1] for values in _centred(targets, ctx)]
    if not len(common) or not sums:
        return {"typed": False, "labels": [], "scores": np.zeros(0), "other": 0.0}
    means = np.column_stack(sums) / counts[common, None]
    # With several targets or classes, the direction in which the values differ most.
    axis = np.linalg.svd(means * np.sqrt(counts[common, None]), full_matrices=False)[2][0]
    along = means @ (axis if axis[-1] >= 0 else -axis)
    order, scores = np.argsort(along, kind="stable"), np.arange(1.0, len(common) + 1)
    labels = [str(label) for label in column.cat.categories[common[order]]]
    return {"typed": False, "labels": labels, "scores": scores, "other": float(np.interp(0, along[order], scores))}


def _centred(targets: DataFrame, ctx: Context) -> Iterator[Array]:
    """Each target standardised, or a 0/1 column for each class less its share."""
    first = targets.iloc[:, 0]
    if kind_of(first) == "text":
        codes, classes = first.factorize(sort=True)
        yield from ((codes == code) - np.mean(codes == code) for code in range(len(classes)))
    else:
        yield from standardised(targets, standard_units(targets, list(targets.columns), ctx)).T


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Ordered]
