"""Cells that hold a whole recording or picture. Their column has the dtype object, and None for a blank."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from nnstudio.sdk.arrays import Array

MediaKind = Literal["recording", "picture"]
MEDIA: tuple[MediaKind, ...] = ("recording", "picture")


@dataclass(frozen=True, eq=False, repr=False)
class Media:
    kind: ClassVar[MediaKind]
    name: str  # as tables show and save it

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False, repr=False)
class Recording(Media):
    kind = "recording"
    samples: Array  # (samples,) finite float64, evenly spaced
    rate: float = 0.0  # samples a second; 0 if nobody said
    source: str = ""  # for a window: the name of the recording that it was cut from
    start: int = 0  # and the place there of its first sample, from 0


@dataclass(frozen=True, eq=False, repr=False)
class Picture(Media):
    kind = "picture"
    pixels: Array  # (height, width, 1 or 3) uint8, upright
    shrunk: float = 1.0  # how many of the file's pixels, along a side, make one of these


def media_column(cells: Iterable[Media | None]) -> Array:
    return np.fromiter(cells, object)
