"""Measures of the outline of one object on a plain background. They do not depend on its size, place or direction."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Array,
    Context,
    Picture,
    Preprocessor,
    State,
    Text,
    Tile,
    Tiles,
    View,
    hookimpl,
    names_of,
    option,
)

if TYPE_CHECKING:
    from pandas import DataFrame

HEIGHTS, ROOF = 10, 0.9
CLASSIC = ("roof to length", "roof to height", "front to back")
MEASURES = (
    *CLASSIC, "height to length", "fill", "compactness", "elongation", "centre along", "centre up",
    *(f"height {k + 1}" for k in range(HEIGHTS)),
)  # fmt: skip


class Silhouette(Preprocessor):
    id = "silhouette"
    title = Text("Silhouette measures")
    summary = Text(
        "Finds the one object on a plain background, such as a vehicle from the side, and measures its shape."
    )
    needs = "picture"
    order = 14
    phrases = (
        Text("roof to length"), Text("roof to height"), Text("front to back"), Text("height to length"), Text("fill"),
        Text("compactness"), Text("elongation"), Text("centre along"), Text("centre up"), Text("height {number}"),
    )  # fmt: skip

    class Options(sdk.Options):
        measures: Literal["all", "classic"] = option(
            "all",
            Text("Measures"),
            Text("The classic three are the roof's length over the whole length and over the height, and its place."),
            labels={"all": Text("All"), "classic": Text("The classic three")},
        )

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        names = names_of(columns, "picture")
        cells = [cell for name in names[:1] for cell in columns[name].dropna()]
        return {"names": names, "preview": [cell.pixels for cell in cells[:: len(cells) // 12 + 1]]}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        made, wanted = dict[str, Array](), MEASURES if self.options.measures == "all" else CLASSIC
        for name in state["names"]:
            values = np.full((len(columns), len(MEASURES)), np.nan)
            for row, cell in enumerate(columns[name]):
                if isinstance(cell, Picture) and (shape := outline(cell.pixels)).any():
                    values[row] = measures(shape)
            made |= {f"{name} ({measure})": column for measure, column in zip(wanted, values.T, strict=False)}
        return columns.assign(**made)

    def views(self, state: State) -> list[View]:
        pairs = [(each, np.uint8(255) * ~outline(each)[..., None]) for each in state.get("preview", ())]
        return [Tiles(Text("Pictures and their outlines"), tuple(Tile(each) for pair in pairs for each in pair))]


def outline(pixels: Array) -> Array:
    """(height, width): true on the largest patch that differs from the picture's border, with its holes filled."""
    from scipy import ndimage

    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    unlike = np.abs(pixels - np.median(border, axis=0)).max(axis=2).astype(np.intp)
    patches, count = ndimage.label(unlike > _otsu(unlike), np.ones((3, 3)))
    if not count:
        return patches > 0
    return ndimage.binary_fill_holes(patches == 1 + np.bincount(patches.ravel())[1:].argmax())


def _otsu(levels: Array) -> int:
    """The level that parts the rest into the two most distant groups."""
    counts = np.bincount(levels.ravel())
    below, sums = counts.cumsum(), (counts * np.arange(len(counts))).cumsum()
    apart = (sums[-1] / below[-1] * below - sums) ** 2 / np.maximum(below * (below[-1] - below), 1)
    return int(apart.argmax())


def measures(shape: Array) -> list[float]:
    """MEASURES, of the object turned so that its roof is toward the left."""
    down, across = np.nonzero(shape)
    shape = shape[down.min() : down.max() + 1, across.min() : across.max() + 1]
    height, length = shape.shape
    heights = 1 - shape.argmax(axis=0) / height
    roof = np.flatnonzero(heights >= ROOF)
    if (roof.mean() + 0.5, np.nonzero(shape)[1].mean() + 0.5) > (length / 2, length / 2):
        shape, heights, roof = shape[:, ::-1], heights[::-1], length - 1 - roof
    down, across = np.nonzero(shape)
    edges = sum(np.count_nonzero(np.diff(np.pad(shape, 1), axis=axis)) for axis in (0, 1))
    thin, long = np.linalg.eigvalsh(np.cov(down, across, bias=True) + np.eye(2) / 12)  # a pixel has a spread too
    middle = roof.mean() + 0.5
    return [
        len(roof) / length, len(roof) / height, middle / (length - middle), height / length, shape.mean(),
        16 * len(down) / edges**2, np.sqrt(long / thin), (across.mean() + 0.5) / length,
        1 - (down.mean() + 0.5) / height, *heights[((np.arange(HEIGHTS) + 0.5) * length / HEIGHTS).astype(int)],
    ]  # fmt: skip


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Silhouette]
