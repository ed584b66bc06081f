"""Any view as a widget, with its Copy and Save buttons."""

from collections.abc import Callable

from pandas import DataFrame
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QWidget
from shiboken6 import isValid

from nnstudio.core.summary import frame_of
from nnstudio.render.diagram import DiagramView
from nnstudio.render.dialogs import ask_save
from nnstudio.render.elided import Elided, TwoLines
from nnstudio.render.export import image_of, save_image
from nnstudio.render.grid import GridView
from nnstudio.render.heat_map import HeatMapView
from nnstudio.render.large_numbers import with_large_units
from nnstudio.render.painted import Painted
from nnstudio.render.plot import PlotView
from nnstudio.render.tiles import TilesView
from nnstudio.render.tree import TreeView
from nnstudio.render.widgets import box, button, column, label, row, tooltip
from nnstudio.sdk import Diagram, Figures, Grid, HeatMap, Plot, Tiles, Tree, UserError
from nnstudio.sdk.text import tr, translate

Carded = Plot | HeatMap | Grid | Diagram | Tree | Tiles
SaveTable = Callable[[DataFrame, str], None]  # given the table and a name to suggest
TILE_WIDTH = 160  # a figure that needs more gets a larger share of the row
VALUE_HEIGHT = 28  # or a figure with a Chinese word in it would stand lower than its neighbours


class ViewCard(QFrame):
    def __init__(self, view: Carded, save_table: SaveTable) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.view, self.body = view, body_of(view)
        self._title, self._trouble = Elided("heading"), label(look="mistake", wrap=True)
        self._title.setText(_heading(view))
        self._trouble.hide()
        bar = row(self._title, button("", self.copy, "quiet", "copy", tr("Copy")), spacing=0)
        if not isinstance(view, Grid):
            bar.addWidget(button("", self.save_image, "quiet", "image", tr("Save image")))
        if not isinstance(view, Diagram | Tree | Tiles):
            bar.addWidget(button("", lambda: save_table(self._frame(), self._name()), "quiet", "save", tr("Save data")))
        bar.setContentsMargins(8, 0, 0, 0)
        layout = column(bar, self._trouble, spacing=0, margin=8)
        layout.addWidget(self.body, 1)
        self.setLayout(layout)

    def show_view(self, view: Plot | Grid | Tiles) -> None:
        """In place of one of the same kind, so that zoom, selection and scrolling stay."""
        self.view = view
        self._title.setText(_heading(view))
        if isinstance(self.body, PlotView) and isinstance(view, Plot):
            self.body.show_plot(view)
        elif isinstance(self.body, GridView) and isinstance(view, Grid):
            self.body.show_grid(view)
        elif isinstance(self.body, TilesView) and isinstance(view, Tiles):
            self.body.show_tiles(view)

    def copy(self) -> None:
        if isinstance(self.body, GridView):
            self.body.copy(everything=True)
        else:
            QGuiApplication.clipboard().setImage(image_of(self.body))

    def save_image(self) -> None:
        assert not isinstance(self.body, GridView)
        self._trouble.hide()
        view, size = self.view, self.body.size()
        path = ask_save(self, tr("Save image"), self._name(), {"PNG": [".png"], "SVG": [".svg"]})
        if path and not isValid(self):  # a job ended under the dialog, and its views took this one's place
            again = ViewCard(view, lambda frame, name: None)
            assert not isinstance(again.body, GridView)
            again.body.setFixedSize(size)
            again.grab()  # lays it out
            save_image(again.body, path)
        elif path:
            try:
                save_image(self.body, path)
            except UserError as error:
                self._trouble.setText(translate(error.message))
                self._trouble.show()

    def _frame(self) -> DataFrame:
        assert not isinstance(self.view, Diagram | Tree | Tiles)
        return frame_of(self.view).infer_objects()

    def _name(self) -> str:
        return self._title.text() or tr("Network")


class FiguresView(QWidget):
    def __init__(self, figures: Figures) -> None:
        super().__init__()
        self._tiles, tiles = [(Elided("figure"), TwoLines("muted")) for _ in figures.items], row()
        self.show_figures(figures)
        for value, title in self._tiles:
            value.ensurePolished()
            value.setFixedHeight(VALUE_HEIGHT)
            inside = column(value, title, spacing=0)
            inside.setStretchFactor(title, 1)
            value.setMinimumWidth(min(value.sizeHint().width(), TILE_WIDTH))
            title.setAlignment(Qt.AlignmentFlag.AlignTop)
            inside.setContentsMargins(16, 8, 8, 8)
            tiles.addWidget(
                box(inside, "card"), max(TILE_WIDTH, *(each.sizeHint().width() + 28 for each in (value, title)))
            )
        self.setLayout(tiles)

    def show_figures(self, figures: Figures) -> None:
        for figure, (value, title) in zip(figures.items, self._tiles, strict=True):
            title.setText(figure.title)
            value.setText(with_large_units(translate(figure.value)))
            for widget in (title, value):
                widget.setToolTip(tooltip(figure.title, figure.value, figure.help))


def body_of(view: Carded) -> PlotView | Painted | GridView:
    if isinstance(view, Plot):
        return PlotView(view)
    if isinstance(view, HeatMap):
        return HeatMapView(view)
    if isinstance(view, Diagram):
        return DiagramView(view)
    if isinstance(view, Tree):
        return TreeView(view)
    if isinstance(view, Tiles):
        return TilesView(view)
    return GridView(view)


def _heading(view: Carded) -> str:
    if isinstance(view, Grid) and view.hint:
        return f"{translate(view.title)} · {translate(view.hint)}"
    return "" if isinstance(view, Diagram) else view.title
