"""Each style of series as a pyqtgraph item."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from nnstudio.render.theme import faded, theme
from nnstudio.sdk import Array, Series

MOST_POINTS = 4000
LONG_LINE = 1000


def make_item(series: Series, index: int) -> Any:
    colours = theme.colours
    lap, turn = divmod(index, len(colours.series))
    colour = colours.series[turn]
    if series.style == "bars":
        return pg.BarGraphItem(x=[0], height=[0], width=1, brush=faded(colour, 0.85), pen=pg.mkPen(None))
    if series.style == "band":
        return pg.PlotCurveItem(pen=None, brush=faded(colour, 0.2), fillLevel="enclosed", antialias=True)
    if series.style == "spans":
        return pg.PlotDataItem(pen=pg.mkPen(colours.text, width=1.5))
    if series.style == "points":
        opacity = 0.8 if len(series.x) < 300 else 0.4
        symbol = "otsd"[lap % 4]  # once the colours are used up
        return pg.ScatterPlotItem(
            symbol=symbol, size=8 if lap else 6, pen=None, brush=faded(colour, opacity), antialias=True
        )
    if series.style == "marks":
        size, pen = (11, pg.mkPen(colours.text, width=2)) if len(series.x) < 30 else (8, pg.mkPen(colours.series[1]))
        pen = pen if series.colour is None else pg.mkPen(colour, width=2)
        return pg.ScatterPlotItem(size=size, pen=pen, brush=None, antialias=True)
    if series.style == "guide":
        return pg.PlotDataItem(
            pen=pg.mkPen(colours.muted if series.colour is None else colour, style=Qt.PenStyle.DashLine)
        )
    return pg.PlotDataItem(pen=pg.mkPen(colour, style=Qt.PenStyle.DotLine if lap else Qt.PenStyle.SolidLine))


def legend_sample(item: Any, series: Series) -> Any:
    if series.style != "band":
        return item
    return pg.BarGraphItem(x=[0], height=[0], width=1, brush=item.opts["brush"], pen=pg.mkPen(None))


def set_item_data(item: Any, series: Series, sideways: bool, place: int, places: int) -> None:
    """Bars take one of `places` side by side."""
    x, y = np.asarray(series.x, float), np.asarray(series.y, float)
    if series.style == "bars":
        width = (0.9 * np.abs(np.diff(x)).min() if len(x) > 1 else 0.8) / places
        x, y = x + (place - (places - 1) / 2) * width, np.nan_to_num(y)
        if sideways:
            item.setOpts(x=None, x0=0, y=x, width=y, height=width)
        else:
            item.setOpts(x=x, height=y, width=width)
        return
    if series.style in ("band", "spans") and series.upper is not None:
        x, y = (_outline if series.style == "band" else _strokes)(x, y, series.upper)
    if sideways:
        x, y = y, x
    if series.style in ("points", "marks"):
        shown = _sample(x, y)
        item.setData(x[shown], y[shown])
    elif series.style in ("band", "spans"):
        item.setData(x, y, connect="finite")
    else:
        # Qt draws wide or smooth lines very slowly if they have many points or many zigzags.
        known = y[np.isfinite(y)]
        zigzags = len(x) > 60 and np.abs(np.diff(known)).sum() > 8 * np.ptp(known if len(known) else 0)
        long = len(x) > LONG_LINE or zigzags
        item.opts["pen"].setWidthF(1 if zigzags or len(x) > 10 * LONG_LINE else 1.5 if series.style == "guide" else 2)
        many = len(x) > LONG_LINE
        lone = series.style == "line" and len(known) == 1  # it would not show at all
        item.opts.update(symbol="o" if lone else None, symbolBrush=item.opts["pen"].color(), symbolPen=None)
        item.setData(x, y, antialias=not long, autoDownsample=many, downsampleMethod="peak", connect="finite")


def _outline(x: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """Out along the top and back along the bottom. A long band is thinned to its envelope, as filling is slow."""
    known = np.isfinite(low) & np.isfinite(high)
    x, low, high = x[known], low[known], high[known]
    if len(x) > 2 * LONG_LINE:
        starts = np.linspace(0, len(x) - 1, LONG_LINE).astype(int)
        x, low, high = x[starts], np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)
    return np.append(x, x[::-1]), np.append(high, low[::-1])


def _strokes(x: Array, low: Array, high: Array) -> tuple[Array, Array]:
    return x.repeat(3), np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()


def _sample(x: Array, y: Array) -> Array:
    """The positions of the points to draw. Of very many, a sample and the outermost, so that no outlier is hidden."""
    known = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(known) <= MOST_POINTS:
        return known
    x, y = x[known], y[known]
    cells = [np.minimum((v - v.min()) / (np.ptp(v) or 1) * 60, 59).astype(np.intp) for v in (x, y)]
    one_per_cell = np.full(3600, -1)
    one_per_cell[60 * cells[0] + cells[1]] = known
    return np.union1d(one_per_cell[one_per_cell >= 0], np.random.default_rng(0).choice(known, MOST_POINTS))
