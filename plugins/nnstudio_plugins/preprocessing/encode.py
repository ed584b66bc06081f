"""Text as 0/1 columns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Preprocessor, State, Text, fresh_name, hookimpl, names_of, option
from nnstudio.sdk.formula import Columns, lookup

if TYPE_CHECKING:
    from pandas import DataFrame


class OneHot(Preprocessor):
    id = "encode"
    title = Text("Text to numbers (one-hot)")
    summary = Text("Gives each common value of a text column a 0/1 input of its own.")
    order = 30
    phrases = (Text("other"), Text("blank"))

    class Options(sdk.Options):
        most: int = option(
            50, Text("Most values per column"), Text("Rarer values than these share one input."), ge=1, le=1000
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        found = {}
        for name in names_of(columns, "text"):
            ctx.check()
            counts = columns[name].value_counts()
            ranked = sorted((-count, str(label)) for label, count in counts.items() if count)
            kept, rare = ranked[: self.options.most], ranked[self.options.most :]
            blank = int(columns[name].isna().sum())
            sizes = [-count for count, _ in kept] + [-sum(count for count, _ in rare), blank]
            found[name] = {
                "labels": [label for _, label in kept],
                "rare": [label for _, label in rare],
                "shares": np.array(sizes) / len(columns),
            }
        return {"columns": found}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        import pandas as pd

        if not state["columns"]:
            return columns
        rest, made = columns.drop(columns=list(state["columns"])), dict[str, Array]()
        taken = rest.columns.tolist()
        for name, seen in state["columns"].items():
            slot_of, blank = _slots(seen)
            slots = [*(slot_of.get(label, -1) for label in columns[name].cat.categories), blank]  # a blank's code is -1
            for title, values in _inputs(name, seen, np.array(slots)[columns[name].cat.codes.to_numpy()]):
                made[fresh_name(title, [*taken, *made])] = values
        return pd.concat([rest, pd.DataFrame(made, rest.index, copy=False)], axis=1)

    def formula(self, state: State, columns: Columns) -> Columns:
        result = {name: column for name, column in columns.items() if name not in state["columns"]}
        for name, seen in state["columns"].items():
            slot_of, blank = _slots(seen)
            titles, values = zip(*_inputs(name, seen, np.array([*slot_of.values(), -1, blank])), strict=True)
            *known, other, empty = np.column_stack(values)
            found = lookup(columns[name], dict(zip(slot_of, known, strict=True)), other, empty)
            for index, title in enumerate(titles):
                result[fresh_name(title, result)] = found[:, index]
        return result


def _slots(seen: State) -> tuple[dict[str, int], int]:
    """The input that each label sets, and that a blank does; -1 for none."""
    labels = seen["labels"]
    slot_of = {label: slot for slot, label in enumerate(labels)} | dict.fromkeys(seen["rare"], len(labels))
    return slot_of, len(labels) + 1 if seen["shares"][-1] else -1


def _inputs(name: str, seen: State, slot: Array) -> Iterator[tuple[str, Array]]:
    titles = [*(f"{name} = {label}" for label in seen["labels"]), f"{name} (other)", f"{name} (blank)"]
    for index in np.flatnonzero(seen["shares"]):
        # A value that training never saw counts as the average of those that it did.
        yield titles[index], np.where(slot < 0, seen["shares"][index], slot == index)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [OneHot]
