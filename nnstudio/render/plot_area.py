"""The frame of a plot: two axes and a legend around a view.

pyqtgraph's own PlotItem builds a hidden menu of some seventy widgets for each plot, which doubles the time to make one.
"""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsGridLayout

from nnstudio.render.theme import theme


class PlotArea(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self, axes: dict[str, Any]) -> None:
        """`axes` has a left one and a bottom one."""
        super().__init__()
        self.axes, self.view, colours = axes, pg.ViewBox(self, enableMenu=False), theme.colours
        self.legend = pg.LegendItem(colCount=4, labelTextColor=colours.text, horSpacing=4, verSpacing=-8)
        self.legend.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        for axis in axes.values():
            axis.linkToView(self.view)
            axis.setPen(colours.border)
            axis.setTextPen(colours.muted)
            axis.setTickPen(colours.hover)
            axis.setStyle(maxTickLevel=0, tickAlpha=1.0, tickTextOffset=6)
            axis.enableAutoSIPrefix(False)
            axis.setGrid(255)
            axis.setZValue(-1000)
        self._grid = grid = QGraphicsGridLayout()
        self.setLayout(grid)
        grid.setSpacing(0)
        grid.setContentsMargins(0, 0, 12, 0)
        grid.addItem(self.legend, 0, 1, Qt.AlignmentFlag.AlignRight)
        grid.addItem(axes["left"], 1, 0)
        grid.addItem(self.view, 1, 1)
        grid.addItem(axes["bottom"], 2, 1)
        grid.setRowStretchFactor(1, 100)
        grid.setColumnStretchFactor(1, 100)
