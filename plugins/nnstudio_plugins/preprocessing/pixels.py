"""Pictures brought to one size, and their pixels as inputs."""

from __future__ import annotations

from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING, Any

from nnstudio import sdk
from nnstudio.sdk import (
    Context,
    Picture,
    Preprocessor,
    State,
    Text,
    UserError,
    hookimpl,
    media_column,
    names_of,
    option,
)
from nnstudio.sdk.pictures.sizing import Size, pixel_names, shared_size, sized, stacked, usual_size

if TYPE_CHECKING:
    from pandas import DataFrame, Series

MOST_NUMBERS = 2 * 10**8  # 1.6 GB as a table
SAMPLE = 1000  # pictures, for the mean and deviation


class Resize(Preprocessor):
    id = "resize"
    title = Text("Resize pictures")
    summary = Text("Brings all pictures to one size, in their usual proportions, and to colour or grey.")
    order = 10
    needs = "picture"

    class Options(sdk.Options):
        side: int | None = option(
            None,
            Text("Longer side (pixels)"),
            Text("If left empty, small pictures keep their size and others shrink to 32. Larger is much slower."),
            ge=1,
            le=128,
        )
        grey: bool = option(False, Text("Make grey"), Text("Drop the colours, where they say nothing about the class."))

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        sizes = {name: usual_size(columns[name], self.options.side) for name in names_of(columns, "picture")}
        return {"sizes": {name: [*size[:2], 1 if self.options.grey else size.channels] for name, size in sizes.items()}}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        result = columns.copy(deep=False)
        for name, size in state["sizes"].items():
            result[name] = media_column(
                replace(cell, pixels=sized(cell.pixels, Size(*size))) if isinstance(cell, Picture) else None
                for cell in columns[name]
            )
        return result


class Pixels(Preprocessor):
    id = "pixels"
    title = Text("Pixels as inputs")
    summary = Text("Gives each pixel an input of its own, all on one standard scale. A CNN needs this step.")
    order = 15
    needs = "picture"

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        sizes = {name: list(shared_size(columns[name])) for name in names_of(columns, "picture")}
        if (numbers := len(columns) * sum(map(prod, sizes.values()))) > MOST_NUMBERS:
            message = Text(
                "These pictures come to {count} million numbers, and at most {most} million fit. "
                "Resize them to a shorter side, or use fewer.",
                count=round(numbers / 1e6),
                most=MOST_NUMBERS // 10**6,
            )
            raise UserError(message)
        return {"sizes": sizes, "units": {name: _units(columns[name], Size(*size)) for name, size in sizes.items()}}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        import pandas as pd

        parts = [columns]
        for name, size in state["sizes"].items():
            centre, spread = state["units"][name]
            values = stacked(columns[name], Size(*size)).reshape(len(columns), prod(size)).astype(float)
            values -= centre
            values /= spread
            values[columns[name].isna()] = 0  # plain grey, so that no later step has thousands of blanks to fill
            parts.append(pd.DataFrame(values, columns.index, pixel_names(name, Size(*size)), copy=False))
        return pd.concat(parts, axis=1)


def _units(cells: Series[Any], size: Size) -> list[float]:
    """The mean and deviation of all pixels together. Each one's own would blow up those that are seldom lit."""
    values = stacked(cells.dropna().iloc[:: len(cells) // SAMPLE + 1], size)
    return [float(values.mean()), max(float(values.std()), 1 / 255)] if values.size else [0.0, 1.0]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Resize, Pixels]
