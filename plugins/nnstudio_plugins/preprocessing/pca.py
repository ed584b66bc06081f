"""Principal component analysis."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Context, HeatMap, Plot, Preprocessor, Series, State, Text, View, hookimpl, option
from nnstudio.sdk.formula import Columns, standard_formula, with_feature_formulas
from nnstudio.sdk.kernels import blocks
from nnstudio.sdk.steps import chosen, columns_option, standard_units, standardised, with_features

if TYPE_CHECKING:
    from pandas import DataFrame

SHOWN_INPUTS, SHOWN_COMPONENTS = 30, 10


class Pca(Preprocessor):
    id = "pca"
    title = Text("Principal components (pca)")
    summary = Text("Boils many related number columns down to a few that hold most of their variation.")
    order = 50

    class Options(sdk.Options):
        columns: list[str] = columns_option()
        components: int | None = option(
            None, Text("Components"), Text("How many to keep. Left empty, enough for the share below."), ge=1
        )
        share: float = option(
            0.95, Text("Share of variation"), Text("How much the components must hold, from 0 to 1."), gt=0, le=1
        )
        standardise: bool = option(
            True, Text("Standardise first"), Text("Give each column an equal say, whatever its units."), advanced=True
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        units = standard_units(columns, chosen(columns, self.options.columns, "number"), ctx)
        width = len(units["names"])
        if not width:
            return units
        if not self.options.standardise:
            units["spread"] = np.full(width, units["spread"].max())
        covariance = np.zeros((width, width))
        for block in blocks(len(columns), min(width, 256)):
            ctx.check()
            Z = standardised(columns.iloc[block], units)
            covariance += Z.T @ Z / len(columns)
        spectrum, axes = ctx.wait_for(lambda: np.linalg.eigh(covariance))
        real = np.flatnonzero(spectrum > 1e-12 * spectrum[-1])[::-1]  # the rest are exact repeats among the columns
        shares = spectrum[real] / spectrum[real].sum()
        kept = real[: self.options.components or shares.cumsum().searchsorted(self.options.share - 1e-12) + 1]
        axes = axes[:, kept]
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(kept))])
        # Models expect inputs of about unit size. One factor for all keeps the proportions between distances.
        return units | {"axes": axes, "shares": shares, "size": float(np.sqrt(spectrum[kept].mean()))}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        if not state["names"]:
            return columns
        return with_features(
            columns, state["names"], "PC", standardised(columns, state) @ state["axes"] / state["size"]
        )

    def formula(self, state: State, columns: Columns) -> Columns:
        if not state["names"]:
            return columns
        components = standard_formula(columns, state) @ (state["axes"] / state["size"])
        return with_feature_formulas(columns, state["names"], "PC", components)

    def views(self, state: State) -> list[View]:
        if not state["names"]:
            return []
        held, kept = 100 * state["shares"].cumsum(), state["axes"].shape[1]
        counts = np.arange(1, len(held) + 1)
        series = (Series("line", "", counts, held), Series("marks", Text("Kept"), counts[[kept - 1]], held[[kept - 1]]))
        axes = state["axes"][:, :SHOWN_COMPONENTS]
        rows = np.sort(np.argsort(-np.abs(axes).max(axis=1), kind="stable")[:SHOWN_INPUTS])
        components, names = tuple(f"PC{n}" for n in counts[: axes.shape[1]]), tuple(state["names"][row] for row in rows)
        return [
            Plot(Text("Variation held"), Text("Components"), Text("Share (%)"), series),
            HeatMap(Text("Main loadings"), "", "", components, names, axes[rows].round(2), axes[rows]),
        ]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Pca]
