"""Windowing: taking away a recording's level, and fading its ends."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Preprocessor, State, Text, View, media_column, option
from nnstudio.sdk.signals.batches import batches, centred
from nnstudio.sdk.signals.plots import trace, waveform
from nnstudio.sdk.signals.spectra import Window, window_of
from nnstudio.sdk.steps import chosen, columns_option
from nnstudio_plugins.preprocessing.signals.measuring import WINDOWS

if TYPE_CHECKING:
    from pandas import DataFrame


class Taper(Preprocessor):
    id = "taper"
    title = Text("Windowing")
    summary = Text("Takes away each recording's level or trend, and fades its ends, before other steps measure it.")
    order = 5
    needs = "recording"

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        remove: Literal["mean", "trend", "nothing"] = option(
            "mean",
            Text("Take away"),
            Text("A level that is left in becomes a hump under the window."),
            labels={"mean": Text("The mean"), "trend": Text("The straight-line trend"), "nothing": Text("Nothing")},
        )
        window: Window = option("hann", Text("Window"), Text("The shape by which the ends fade."), labels=WINDOWS)

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        names = chosen(columns, self.options.columns, "recording")
        firsts = [next(cell for cell in columns[name].dropna()) for name in names[:1]]
        return {"names": names, "preview": [{"samples": cell.samples, "rate": cell.rate} for cell in firsts]}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        result = columns.copy(deep=False)
        for name in state["names"]:
            cells = list(columns[name])
            for rows, X in batches(cells):
                for row, samples in zip(rows, self._tapered(X), strict=True):
                    cells[row] = replace(cells[row], samples=samples)
            result[name] = media_column(cells)
        return result

    def views(self, state: State) -> list[View]:
        return [
            waveform(title, first["rate"], trace(samples, first["rate"]))
            for first in state["preview"]
            for title, samples in (
                (Text("The first recording, before"), first["samples"]),
                (Text("The first recording, after"), self._tapered(first["samples"][None])[0]),
            )
        ]

    def _tapered(self, X: Array) -> Array:
        rest = X if self.options.remove == "nothing" else centred(X, self.options.remove == "trend")
        return rest * window_of(self.options.window, X.shape[1])
