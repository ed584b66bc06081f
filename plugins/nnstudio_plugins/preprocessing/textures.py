"""Gamma correction, and the Gabor and Haar measures of a picture's texture."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Picture, Preprocessor, State, Text, hookimpl, media_column, names_of, option
from nnstudio.sdk.pictures.gabor import angles, gabor_responses
from nnstudio.sdk.pictures.gamma import gamma_corrected
from nnstudio.sdk.pictures.haar import KINDS, haar_features, haar_patterns
from nnstudio.sdk.pictures.sizing import Size, shared_size, stacked

if TYPE_CHECKING:
    from pandas import DataFrame

BLOCK_PICTURES = 256


class Gamma(Preprocessor):
    id = "gamma"
    title = Text("Gamma correction")
    summary = Text("Lightens a picture's shadows, so that uneven light matters less.")
    order = 12
    needs = "picture"

    class Options(sdk.Options):
        gamma: float = option(
            0.5,
            Text("Gamma"),
            Text("Each brightness is raised to this power: under 1 lightens, and over 1 darkens."),
            ge=0.1,
            le=10,
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        return {"names": names_of(columns, "picture")}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        result, gamma = columns.copy(deep=False), self.options.gamma
        for name in state["names"]:
            result[name] = media_column(
                replace(cell, pixels=gamma_corrected(cell.pixels, gamma)) if isinstance(cell, Picture) else None
                for cell in columns[name]
            )
        return result


class Texture(Preprocessor):
    """Adds measures of each picture in grey, at the size that all share or else at their usual one."""

    needs = "picture"

    @abstractmethod
    def measure(self, images: Array) -> dict[str, Array]:
        """Each measure's name and values, for images (count, height, width) from 0 to 1."""

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        return {"shapes": {name: list(shared_size(columns[name])[:2]) for name in names_of(columns, "picture")}}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        import pandas as pd

        parts = [columns]
        for name, (height, width) in state["shapes"].items():
            cells = np.array_split(columns[name].to_numpy(), len(columns) // BLOCK_PICTURES + 1)
            blocks = [pd.DataFrame(self.measure(stacked(each, Size(height, width, 1))[..., 0])) for each in cells]
            parts.append(pd.concat(blocks).set_axis(columns.index).add_prefix(f"{name} (").add_suffix(")"))
        return pd.concat(parts, axis=1)


class Gabor(Texture):
    id = "gabor"
    title = Text("Gabor filters")
    summary = Text("Measures how strong stripes and edges of several widths and directions are in each part.")
    order = 16

    class Options(sdk.Options):
        wavelengths: list[Annotated[float, Field(ge=2, le=128)]] = option(
            [4, 8],
            Text("Wavelengths (pixels)"),
            Text("From one light stripe to the next, in the resized picture: a filter for each, such as 4, 8."),
            min_length=1,
            max_length=6,
        )
        directions: int = option(
            4, Text("Directions"), Text("How many, evenly spread. 0° answers to upright stripes."), ge=1, le=12
        )
        regions: int = option(
            4, Text("Regions a side"), Text("4 measures each of 4 × 4 regions, and 1 the whole picture."), ge=1, le=8
        )

    def measure(self, images: Array) -> dict[str, Array]:
        found = {}
        for wavelength, angle in product(self.options.wavelengths, angles(self.options.directions)):
            strength = np.abs(gabor_responses(images, wavelength, angle))
            down, across = (_averaging(places, self.options.regions) for places in strength.shape[1:])
            means = down @ strength @ across.T
            for row, place in np.ndindex(means.shape[1:]):
                found[f"Gabor {wavelength:g} px, {angle:.0f}°, region {row + 1}-{place + 1}"] = means[:, row, place]
        return found


class Haar(Texture):
    id = "haar"
    title = Text("Haar features")
    summary = Text("Measures the contrast between neighbouring blocks: edges, lines and corners.")
    order = 17

    class Options(sdk.Options):
        blocks: list[Annotated[int, Field(ge=2, le=16)]] = option(
            [4, 8],
            Text("Blocks a side"),
            Text("The picture is cut into this many blocks each way, once for each number, such as 4, 8."),
            min_length=1,
            max_length=4,
        )

    def measure(self, images: Array) -> dict[str, Array]:
        _, height, width = images.shape
        blocks = [(max(height // count, 1), max(width // count, 1)) for count in self.options.blocks]
        patterns = np.vstack([haar_patterns((height, width), block, block) for block in blocks])
        kinds = list(KINDS)
        names = (f"Haar {kinds[k]}, {tall}×{wide} px at {top + 1}-{left + 1}" for k, top, left, tall, wide in patterns)
        return dict(zip(names, haar_features(images, patterns).T, strict=True))


def _averaging(places: int, regions: int) -> Array:
    """(regions, places): each place's share in each region, of which there are no more than places."""
    edges = np.linspace(0, places, min(regions, places) + 1)
    return np.diff(np.clip(edges[:, None] - np.arange(places), 0, 1), axis=0) / edges[1]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Gamma, Gabor, Haar]
