"""The windows of a picture's pyramid, and boxes: rows of left, top, width and height."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnstudio.sdk import Array
from nnstudio.sdk.pictures.gamma import gamma_corrected
from nnstudio.sdk.pictures.sizing import Size, sized

WINDOW = Size(21, 18, 1)
PIXELS = WINDOW.height * WINDOW.width
STRIDE, GROWTH = 2, 1.2
LONGEST_SIDE = 640  # a larger picture is searched as if shrunk to this
SAME_OBJECT = 0.35  # the overlap from which two windows are merged


def as_window(pixels: Array) -> Array:
    """(PIXELS,) uint8."""
    return sized(pixels, WINDOW).ravel()


def box_shape(tallness: float, size: float = 1) -> Array:
    """The width and height of a box in these proportions, `size` times as large as a window."""
    return size * np.sqrt([PIXELS / tallness, PIXELS * tallness])


def pyramid(pixels: Array, tallness: float, gamma: float) -> Iterator[tuple[Array, Array]]:
    """For each size of box: its windows (count, PIXELS) as uint8, and where they lie in the picture (count, 4).

    Each level is stretched so that a box `tallness` times as high as wide, like the training patches, fills a window.
    """
    pixels, sides = sized(pixels, Size(len(pixels), pixels.shape[1], 1)), np.array(pixels.shape[1::-1])
    window, size = np.array([WINDOW.width, WINDOW.height]), max(sides.max() / LONGEST_SIDE, 1)
    while ((level := np.round(sides * window / box_shape(tallness, size)).astype(int)) >= window).all():
        shrunk = gamma_corrected(sized(pixels, Size(level[1], level[0], 1))[..., 0], gamma)
        windows = sliding_window_view(shrunk, WINDOW[:2])[::STRIDE, ::STRIDE]
        boxes = np.empty((*windows.shape[:2], 4))
        boxes[..., 1], boxes[..., 0] = STRIDE * np.indices(windows.shape[:2])
        boxes[..., 2:] = window
        yield windows.reshape(-1, PIXELS), boxes.reshape(-1, 4) * np.tile(sides / level, 2)
        size *= GROWTH


def shared_area(boxes: Array, box: Array) -> Array:
    ends = np.minimum(boxes[:, :2] + boxes[:, 2:], box[:2] + box[2:])
    width, height = np.maximum(ends - np.maximum(boxes[:, :2], box[:2]), 0).T
    return width * height


def overlap(boxes: Array, box: Array) -> Array:
    """Each one's intersection with `box`, over their union."""
    shared = shared_area(boxes, box)
    return shared / (boxes[:, 2] * boxes[:, 3] + box[2] * box[3] - shared)


def merged(boxes: Array, chances: Array, fewest: int) -> tuple[Array, Array, Array]:
    """One box for each group of at least `fewest` accepted windows, with its best chance and its number of windows.

    The best supported come first. A box that lies mostly in a better supported one, or around it, is dropped.
    """
    groups, left = [], np.argsort(-chances, kind="stable")
    while len(left):
        near = overlap(boxes[left], boxes[left[0]]) > SAME_OBJECT
        members, left = left[near], left[~near]
        if len(members) >= fewest:
            groups.append([*boxes[members].mean(axis=0), chances[members[0]], len(members)])
    waiting, kept = np.reshape(sorted(groups, key=lambda group: -group[5]), (-1, 6)), []
    while len(waiting):
        kept.append(waiting[0])
        areas = waiting[:, 2] * waiting[:, 3]
        waiting = waiting[shared_area(waiting[:, :4], waiting[0, :4]) < 0.5 * np.minimum(areas, areas[0])]
    found = np.reshape(kept, (-1, 6))
    return found[:, :4], found[:, 4], found[:, 5].astype(int)
