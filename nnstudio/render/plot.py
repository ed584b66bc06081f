"""A Plot, drawn by pyqtgraph. It can be given newer data thirty times a second."""

import html
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from nnstudio.render.axes import CategoryAxis, DateAxis, NumberAxis
from nnstudio.render.contours import contour_items
from nnstudio.render.plot_area import PlotArea
from nnstudio.render.plot_items import MOST_POINTS, legend_sample, make_item, set_item_data
from nnstudio.render.theme import theme
from nnstudio.render.widgets import column, tooltip
from nnstudio.sdk import Array, Plot, show
from nnstudio.sdk.text import tr, translate

HOVER_PIXELS = 24


class PlotView(QWidget):
    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self.setMinimumSize(240, 150)
        self._canvas = _Canvas(self)
        self._items: list[Any] = []
        self._titles: dict[str, str] = {}
        self._axes: object = None
        self._series: object = None
        self.setLayout(column(self._canvas))
        self.show_plot(plot)
        theme.herald.changed.connect(self._recolour)

    def show_plot(self, plot: Plot) -> None:
        self.plot = plot
        axes = plot.log_y, plot.dates, plot.categories, plot.sideways, plot.to_scale
        series = [(each.style, each.name, each.colour) for each in plot.series]
        if axes != self._axes:
            self._make_axes()
        if (axes, series) != (self._axes, self._series) or plot.field:
            self._make_items()
        self._axes, self._series = axes, series
        self._set_data()

    def draw(self, painter: QPainter) -> None:
        # Pens count the picture's own pixels, so in a sharp picture lines would come out thin.
        ratio = painter.device().devicePixelRatioF()
        # A line's curve takes its pen from the line again if the range changes while it is drawn.
        pens = [part.opts["pen"] for item in self._items for part in (item, getattr(item, "curve", item))]
        widths = {id(pen): (pen, pen.widthF()) for pen in pens if isinstance(pen, QPen)}
        for pen, width in widths.values():
            pen.setWidthF(max(width, 1) * ratio)
        dots = [item for item in self._items if isinstance(item, pg.ScatterPlotItem)]
        for item in dots:  # on the screen they are small cached pictures, which would come out blurred
            item.setExportMode(True, {"antialias": True})
        self._canvas.render(painter, QRectF(self.rect()), self._canvas.viewport().rect())
        for item in dots:
            item.setExportMode(False)
        for pen, width in widths.values():
            pen.setWidthF(width)

    def describe(self, position: QPoint) -> str:
        """The values of the point nearest to a pixel, if one is near."""
        view = self._area.view
        at, (wide, high) = view.mapSceneToView(self._canvas.mapToScene(position)), view.viewPixelSize()
        if self.plot.sideways:
            at, wide, high = at.transposed(), high, wide
        nearest, text = float(HOVER_PIXELS), ""
        if field := self.plot.field:
            i, j = np.abs(field.x - at.x()).argmin(), np.abs(field.y - at.y()).argmin()
            named = (
                (self.plot.title, field.values[j, i]),
                (self.plot.x_label, field.x[i]),
                (self.plot.y_label, field.y[j]),
            )
            return tooltip(*(f"{translate(name)}: {show(value)}" for name, value in named))
        for series in self.plot.series:
            if series.style in ("guide", "band", "spans") or not len(series.x):
                continue
            across = (series.x - at.x()) / wide
            away = (
                np.abs(across)
                if series.style == "bars"
                else np.hypot(across, (self._heights(series.y) - at.y()) / high)
            )
            index = int(np.argmin(np.nan_to_num(away, nan=np.inf)))
            if away[index] < nearest:
                x, plot = series.x[index], self.plot
                shown = show(np.datetime64(int(x), "s") if plot.dates else x)
                shown = translate(plot.categories[round(x)]) if plot.categories else shown
                name = series.name if series.rows is None else tr("Row {row}", row=series.rows[index] + 1)
                values = f"{translate(plot.x_label)}: {shown}", f"{translate(plot.y_label)}: {show(series.y[index])}"
                nearest, text = away[index], tooltip(name, *values)
        return text

    def _recolour(self) -> None:
        self._axes = None
        self.show_plot(self.plot)

    def _make_axes(self) -> None:
        plot = self.plot
        x_side, y_side = self._sides
        axes = {y_side: NumberAxis(y_side, plot.log_y), x_side: NumberAxis(x_side)}
        if plot.dates:
            axes[x_side] = DateAxis(x_side)
        if plot.categories:
            axes[x_side] = CategoryAxis(x_side, [shortened(translate(name), 28) for name in plot.categories])
        self._area = area = PlotArea(axes)
        area.view.invertY(plot.sideways)
        area.view.setAspectLocked(plot.to_scale)
        names = axes["left"].names if plot.sideways and plot.categories else []
        axes["left"].setWidth(max([68, *(self.fontMetrics().horizontalAdvance(name) + 36 for name in names)]))
        self._canvas.setBackground(theme.colours.surface)
        self._canvas.setCentralItem(area)
        self._titles = {}

    def _make_items(self) -> None:
        plot, view, legend = self.plot, self._area.view, self._area.legend
        view.clear()
        legend.clear()
        self._items, drawn = [], 0
        if plot.field:
            image, swatches = contour_items(plot.field)
            view.addItem(image)
            for swatch, name in swatches:
                legend.addItem(swatch, html.escape(name) + "&nbsp;&nbsp;")
        for series in plot.series:
            self._items.append(make_item(series, drawn if series.colour is None else series.colour))
            drawn += series.style in ("line", "points", "bars") and series.colour is None
            view.addItem(self._items[-1])
            self._items[-1].setZValue({"band": -1, "line": 1, "spans": 1, "marks": 2}.get(series.style, 0))
            if series.name:
                name = translate(series.name)
                if series.style == "points" and len(series.x) > MOST_POINTS:
                    name = tr("{name} (a sample of {count})", name=series.name, count=len(series.x))
                legend.addItem(legend_sample(self._items[-1], series), html.escape(name) + "&nbsp;&nbsp;")
        self._fit_legend()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_legend()
        self._fit_titles()

    def _fit_titles(self) -> None:
        for side, title in zip(self._sides, (self.plot.x_label, self.plot.y_label), strict=True):
            room = self.height() - 16 if side == "left" else self.width() - 80
            text = self.fontMetrics().elidedText(translate(title), Qt.TextElideMode.ElideMiddle, room)
            if self._titles.get(side) != text:
                self._titles[side] = text
                self._area.axes[side].setLabel(html.escape(text), color=theme.colours.muted)

    def _fit_legend(self) -> None:
        """On as few lines as the width allows."""
        legend, measure = self._area.legend, self.fontMetrics().horizontalAdvance
        widths = [measure(html.unescape(label.text)) + 40 for _, label in legend.items]
        fitting = (n for n in range(len(widths), 1, -1) if sum(max(widths[k::n]) for k in range(n)) < self.width() - 72)
        legend.setMaximumSize(-1, -1)
        legend.setColumnCount(next(fitting, 1))
        size = legend.layout.effectiveSizeHint(Qt.SizeHint.MinimumSize)
        legend.setMaximumSize(size)
        legend.setMinimumSize(0, size.height())

    @property
    def _sides(self) -> tuple[str, str]:
        """Those of x and of y."""
        return ("left", "bottom") if self.plot.sideways else ("bottom", "left")

    def _set_data(self) -> None:
        plot = self.plot
        self._fit_titles()
        across = self._area.axes[self._sides[0]]
        across.whole = all(len(series.x) < 100 and not np.any(series.x % 1) for series in plot.series)
        # Bars of named categories stand side by side; those of histograms overlap.
        abreast = [series for series in plot.series if series.style == "bars" and plot.categories]
        for item, series in zip(self._items, plot.series, strict=True):
            place = next((k for k, each in enumerate(abreast) if each is series), None)
            upper = None if series.upper is None else self._heights(series.upper)
            slot = (0, 1) if place is None else (place, len(abreast))
            set_item_data(item, replace(series, y=self._heights(series.y), upper=upper), plot.sideways, *slot)

    def _heights(self, y: Array) -> Array:
        return np.log10(np.where(y > 0, y, np.nan)) if self.plot.log_y else y


class _Canvas(pg.GraphicsView):  # type: ignore[misc]
    """Drag to pan, scroll to zoom, double-click to see everything."""

    def __init__(self, parent: PlotView) -> None:
        super().__init__(parent)
        # Qt's index can keep a deleted item whose bounds changed unannounced, and hand it to the next click.
        self.scene().setItemIndexMethod(self.scene().ItemIndexMethod.NoIndex)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self.parent().describe(event.pos()), self)
            return True
        return super().viewportEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.centralWidget.view.enableAutoRange()


def shortened(title: str, most: int) -> str:
    return title if len(title) <= most else f"{title[: most - 1]}…"
