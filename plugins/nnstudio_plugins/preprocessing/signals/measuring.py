"""What the steps that measure recordings share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnstudio.sdk import Array, Context, Preprocessor, State, Text, UserError, View, fresh_name, option
from nnstudio.sdk.signals.batches import Usual, batches, logarithms, shares, usual_of
from nnstudio.sdk.signals.units import units_of
from nnstudio.sdk.steps import chosen
from nnstudio_plugins.preprocessing.signals.phrases import PHRASES
from nnstudio_plugins.preprocessing.signals.previews import classes_of, feature_views

if TYPE_CHECKING:
    from pandas import DataFrame

Features = dict[str, Array]  # by name, a number for each recording

WINDOWS = {
    "none": Text("None"),
    "tukey": Text("Ends only (Tukey)"),
    "hann": Text("Hann"),
    "hamming": Text("Hamming"),
    "blackman": Text("Blackman"),
}


class Measuring(Preprocessor):
    """Adds numbers beside each column of recordings, named like “Pressure (mean)”."""

    needs = "recording"
    phrases = PHRASES
    at_once: ClassVar[int] = 4096  # recordings, between looks at Cancel

    @abstractmethod
    def fewest(self, usual: Usual) -> int:
        """A recording with fewer samples gets blanks."""

    @abstractmethod
    def measure(self, X: Array, usual: Usual) -> Features:
        """`X` is (recordings, samples), at the usual rate. The names must not depend on it."""

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        # The training rows are measured here, where Cancel is heard.
        learned, values = {}, {}
        for name in chosen(columns, self.options.columns, "recording"):
            usual = usual_of(cells := columns[name].to_numpy())
            length = int(np.median([len(cell.samples) for cell in columns[name].dropna()]))
            if length < self.fewest(usual) or not (features := self._measured(cells, usual, ctx.check)):
                message = Text(
                    "“{step}” needs recordings of at least {fewest} samples, but those in “{name}” have {length}. "
                    "Use longer recordings, or change the step's settings.",
                    step=self.title,
                    fewest=self.fewest(usual),
                    name=name,
                    length=length,
                )
                raise UserError(message)
            learned[name], values[name] = {"usual": list(usual), "features": list(features)}, features
        return {"columns": learned, "preview": {"values": values, "classes": classes_of(targets) if values else {}}}

    def transform_training(self, state: State, columns: DataFrame) -> DataFrame:
        return _beside(columns, state, state["preview"]["values"])

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        values = {
            name: self._measured(columns[name].to_numpy(), Usual(*learned["usual"]))
            for name, learned in state["columns"].items()
        }
        return _beside(columns, state, values)

    def views(self, state: State) -> list[View]:
        values, classes = state["preview"]["values"], state["preview"]["classes"]
        return [view for name, features in values.items() for view in feature_views(name, features, classes)]

    def _measured(self, cells: Array, usual: Usual, check: Callable[[], None] = lambda: None) -> Features:
        features, fewest = Features(), self.fewest(usual)
        with np.errstate(all="ignore"):  # what overflows or has no meaning becomes a blank
            for rows, X in batches(cells, usual.rate, self.at_once):
                check()
                for what, values in (self.measure(X, usual) if X.shape[1] >= fewest else {}).items():
                    if what not in features:
                        features[what] = np.full(len(cells), np.nan)
                    features[what][rows] = values
        return {what: np.where(np.isfinite(values), values, np.nan) for what, values in features.items()}


def _beside(columns: DataFrame, state: State, values: dict[str, Features]) -> DataFrame:
    import pandas as pd

    added, blank = Features(), np.full(len(columns), np.nan)
    for name, learned in state["columns"].items():
        for what in learned["features"]:
            added[fresh_name(f"{name} ({what})", [*columns, *added])] = values[name].get(what, blank)
    return pd.concat([columns, pd.DataFrame(added, columns.index)], axis=1) if added else columns


def by_band(what: str, values: Array, edges: Array, usual: Usual) -> Features:
    """The columns of `values`, named like “power 2: 750–1,500 Hz”."""
    units = units_of(usual.rate)
    return {f"{what} {n + 1}: {units.band(*ends)}": values[:, n] for n, ends in enumerate(pairwise(edges))}


def scaled(parts: Array, options: Any) -> Array:
    """As the options `normalise` and `log` ask."""
    parts = shares(parts) if options.normalise else parts
    return logarithms(parts) if options.log else parts


def normalise_option(default: bool) -> Any:
    return option(default, Text("As shares"), Text("Divide by the total, so that only the shape counts, not the size."))


def log_option(default: bool) -> Any:
    return option(
        default, Text("Logarithms"), Text("Take logarithms, so that weak bands count as much as strong ones.")
    )
