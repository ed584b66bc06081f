"""Scenes composed of patches, in which the objects' places are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnstudio.sdk import Array
from nnstudio.sdk.pictures.sizing import Size, sized
from nnstudio_plugins.domains.detection.windows import box_shape, overlap

FOUND = 0.4  # the overlap with an object from which a box has found it
ACROSS, DOWN = 3, 2
SIZES = (1.15, 3.5)  # of the objects, in windows


@dataclass(frozen=True)
class Scene:
    pixels: Array  # (height, width, 1) uint8
    objects: Array  # (objects, 4) boxes

    def found(self, boxes: Array) -> Array:
        """For each box, whether it is the first to find an object. All others are false alarms."""
        right = np.zeros(len(boxes), bool)
        for box in self.objects:
            right[np.flatnonzero((overlap(boxes, box) >= FOUND) & ~right)[:1]] = True
        return right


def compose(
    objects: Sequence[Array], others: Sequence[Array], tallness: float, size: Size, rng: np.random.Generator
) -> Scene:
    """Up to ACROSS × DOWN objects, at random sizes and places, on a patchwork of the other pictures."""
    pixels = _patchwork(others, size, rng)
    room, boxes = np.array([size.width // ACROSS, size.height // DOWN]), []
    for patch, cell in zip(objects, rng.permutation(ACROSS * DOWN), strict=False):
        shape = box_shape(tallness, np.exp(rng.uniform(*np.log(SIZES))))
        width, height = shape = np.maximum(shape * min(1, *(room / shape)), 1).astype(int)
        left, top = room * divmod(cell, DOWN) + rng.integers(room - shape + 1)
        pixels[top : top + height, left : left + width] = sized(patch, Size(height, width, 1))
        boxes.append((left, top, width, height))
    return Scene(pixels, np.array(boxes, float).reshape(-1, 4))


def _patchwork(pictures: Sequence[Array], size: Size, rng: np.random.Generator) -> Array:
    """Lines of pictures, each at about its own size, so that backgrounds keep their detail."""
    pixels, top = np.empty(size, np.uint8), 0
    while top < size.height:
        picture, left = pictures[int(rng.integers(len(pictures)))], 0
        height = round(np.clip(len(picture) * rng.uniform(0.8, 1.6), 24, size.height))
        while left < size.width:
            width = int(np.clip(picture.shape[1] * height / len(picture), 8, 2 * size.width))
            part = pixels[top : top + height, left : left + width]
            part[:] = sized(picture, Size(height, width, 1))[: len(part), : part.shape[1]]
            picture, left = pictures[int(rng.integers(len(pictures)))], left + width
        top += height
    return pixels
