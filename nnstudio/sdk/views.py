"""Things to show, as plain data. The host draws them, so a plugin needs no Qt."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from nnstudio.sdk.arrays import Array
from nnstudio.sdk.text import Label


@dataclass(frozen=True)
class Series:
    """`marks` are a few emphasised points, `guide` is a dashed reference line, and `bars` stand centred on x.

    A `band` is shaded from `y` to `upper`, in the colour of the series after it; `spans` are error bars likewise.
    """

    style: Literal["line", "points", "marks", "bars", "guide", "band", "spans"]
    name: Label  # an empty name keeps it out of the legend
    x: Array
    y: Array
    rows: Array | None = None  # each point's row of the table, from 0, for the hover text
    upper: Array | None = None
    colour: int | None = None  # from 0; by default each series takes the next


@dataclass(frozen=True)
class Field:
    """Values over an even grid, drawn as filled contours behind a plot's series."""

    x: Array
    y: Array
    values: Array  # (y, x)
    unsupported: Array  # the same shape: true where there are no data
    smooth: bool = False  # drawn as even shading without contours, as a time-frequency picture is


@dataclass(frozen=True)
class Plot:
    title: Label
    x_label: Label
    y_label: Label
    series: tuple[Series, ...]
    log_y: bool = False
    dates: bool = False  # x is seconds since 1970: see `seconds`
    categories: tuple[Label, ...] = ()  # the names of x = 0, 1, 2, ...
    sideways: bool = False  # x runs down the page, which leaves room for long category names
    wide: bool = False  # it takes the whole width of the page
    field: Field | None = None
    to_scale: bool = False  # a unit is as long across as up


@dataclass(frozen=True)
class HeatMap:
    title: Label
    x_label: Label
    y_label: Label
    columns: tuple[Label, ...]
    rows: tuple[Label, ...]
    values: Array  # (rows, columns), written in the cells
    shades: Array  # the same shape, from -1 to 1; the sign picks the colour


Look = Literal["", "muted", "total", "good", "watch", "alarm", "locked", "open", "edited", "missing"]
EDITABLE: tuple[Look, ...] = ("open", "edited", "missing")


@dataclass(frozen=True)
class Cell:
    """A grid's cell with a look. In a grid that has an id, the user can type or paste into those that are EDITABLE."""

    value: Label | float
    look: Look = ""
    tip: Label = ""


@dataclass(frozen=True)
class Grid:
    """A table of up to some 100,000 cells. `tips`, if given, holds a tooltip for each row."""

    title: Label
    header: tuple[Label, ...]
    rows: tuple[tuple[Label | float | Cell, ...], ...]
    tips: tuple[Label, ...] = ()
    digits: int | None = None  # decimals of every float; by default four significant digits
    id: str = ""  # of the Event that typing in it sends to its analysis; such a grid keeps its order
    ask: Label = ""  # a question to put with each change, such as the reason for it
    links: tuple[int, ...] = ()  # each row's row of the table, from 0, which a double-click shows
    wide: bool = False  # it takes the whole width even with few columns
    hint: Label = ""  # how to work it; shown beside the title in the window, and left out of reports
    frozen: int = 0  # how many of the first columns stay in view when it scrolls sideways


@dataclass(frozen=True)
class Button:
    """Sends an Event with its id to its analysis or, with `export`, saves a file by the exporter of that id."""

    id: str
    title: Label
    help: Label
    grid: str = ""  # the id of the grid on whose selected cells it acts
    ask: Label = ""  # a question to put first
    export: bool = False


@dataclass(frozen=True)
class Buttons:
    items: tuple[Button, ...]


@dataclass(frozen=True)
class Dial:
    """One input's slider, under the curve of what moving it would do."""

    name: str
    x: Array  # rising; positions among `labels` for text, and seconds since 1970 for dates
    y: Array
    unsupported: Array  # like x: true where there are no data
    value: float
    counts: Array  # a histogram of the training rows, over the range of x
    labels: tuple[str, ...] = ()
    dates: bool = False
    whole: bool = False


@dataclass(frozen=True)
class Dials:
    """Moving one sets its analysis's `option` to every dial's value (a number or a label), by name."""

    option: str
    items: tuple[Dial, ...]
    at: float  # the prediction where the sliders are
    margin: float  # half the width of the band
    low: float  # of the axis that the curves share
    high: float
    wide: bool = True  # False: it shares its line with a picture


@dataclass(frozen=True)
class Figure:
    title: Label
    value: Label
    help: Label


@dataclass(frozen=True)
class Figures:
    """A row of key numbers."""

    items: tuple[Figure, ...]


@dataclass(frozen=True)
class Layer:
    title: Label
    size: int
    names: tuple[Label, ...] = ()


@dataclass(frozen=True)
class Diagram:
    """A layered network. Each of `weights`, once known, is (units of the next layer, units of this one)."""

    layers: tuple[Layer, ...]
    weights: tuple[Array, ...] = ()
    caption: Label = ""
    rest: tuple[Array, ...] = ()  # beside each of `weights`: any direct links from the inputs, then the bias


@dataclass(frozen=True)
class Branch:
    condition: Label  # that leads here; empty at the root
    outcome: Label
    children: tuple["Branch", ...] = ()


@dataclass(frozen=True)
class Tree:
    """Drawn from left to right, a line for each leaf. Keep it to about 32 leaves and 4 levels."""

    title: Label
    root: Branch


@dataclass(frozen=True)
class Box:
    """Drawn on a tile, in its pixels."""

    left: float
    top: float
    width: float
    height: float
    label: Label = ""
    colour: int = 0


@dataclass(frozen=True)
class Tile:
    pixels: Array  # (height, width, 1 or 3) uint8
    caption: Label = ""
    detail: Label = ""  # a second line
    look: Look = ""  # "good", "watch" or "alarm" colours the caption
    boxes: tuple[Box, ...] = ()
    row: int | None = None  # of the table, from 0, which a double-click shows


@dataclass(frozen=True)
class Tiles:
    """Up to some 200 pictures, in as many lines as they need."""

    title: Label
    items: tuple[Tile, ...]
    side: int = 96  # the most that one takes on the screen, across or up
    wide: bool = True


@dataclass(frozen=True)
class Note:
    text: Label
    level: Literal["plain", "lead", "info", "warning"] = "plain"


View = Plot | HeatMap | Grid | Figures | Diagram | Tree | Tiles | Note | Buttons | Dials


def seconds(times: Any) -> Array:
    """Times as a plot's x: dates as seconds since 1970, and numbers as they are."""
    values = np.asarray(times)
    return (values - np.datetime64(0, "s")) / np.timedelta64(1, "s") if values.dtype.kind == "M" else values
