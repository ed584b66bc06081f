"""A list of views laid out on a page."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QWidget

from nnstudio.render.dials import DialsView
from nnstudio.render.flow import Flow
from nnstudio.render.grid import GridView
from nnstudio.render.tiles import TilesView
from nnstudio.render.views import FiguresView, SaveTable, ViewCard
from nnstudio.render.widgets import STRETCH, box, button, clear, column, label, row
from nnstudio.sdk import Buttons, Dials, Figures, Grid, Note, Plot, Tiles, Tree, View

PICTURE_HEIGHT = 292


class Board(QWidget):
    """Pictures and small tables two abreast; whatever is wide, or left over, across the whole width."""

    pressed = Signal(object)  # a Button
    typed = Signal(object, object)  # a Grid, and a list of Entry
    turned = Signal(str, object)  # an option, and its new value
    row_wanted = Signal(int)  # of the table

    def __init__(self, views: Sequence[View], save_table: SaveTable) -> None:
        super().__init__()
        self._save_table, self._lines = save_table, column()
        self._shape: list[object] = []
        self.widgets: list[QWidget] = []
        self.setLayout(self._lines)
        self.show_views(views)

    def grid(self, id: str) -> GridView | None:
        return next(
            (each for each in self.findChildren(GridView) if each.cells.grid.id == id and each.isVisible()), None
        )

    def show_views(self, views: Sequence[View]) -> None:
        """Plots and grids stay in their widgets while the layout is the same, so that typing and dragging go on."""
        shape: list[object] = [(type(view), _wide(view), _identity(view)) for view in views]
        if shape == self._shape:
            for index, view in enumerate(views):
                self._update(index, view)
            return
        # A grid that is being typed in keeps its widget even when what is around it changes.
        typing = {
            w.view.id: w for w in self.widgets if isinstance(w, ViewCard) and isinstance(w.view, Grid) and w.view.id
        }
        kept = {index: typing[v.id] for index, v in enumerate(views) if isinstance(v, Grid) and v.id in typing}
        focused = self.focusWidget()
        for card in kept.values():
            card.setParent(None)
        clear(self._lines)
        self._shape, self.widgets = shape, [kept.get(index) or self._widget(view) for index, view in enumerate(views)]
        self._arrange(views)
        for index, card in kept.items():
            self._update(index, views[index])
            if focused is card.body:
                card.show()
                card.body.setFocus()

    def _arrange(self, views: Sequence[View]) -> None:
        waiting, pictures = None, False
        for view, widget in zip(views, self.widgets, strict=True):
            line = row() if _wide(view) or waiting is None else waiting
            if line is not waiting:
                self._lines.addLayout(line)
            compact = isinstance(view, Tiles) or (isinstance(view, Grid) and len(view.rows) <= 10)
            if isinstance(widget, ViewCard) and not compact:
                self._lines.setStretchFactor(line, 1)
                pictures = True
            line.addWidget(widget, 1)
            waiting = None if _wide(view) or line is waiting else line
        if not pictures:
            self._lines.addLayout(column(STRETCH), 1)

    def _update(self, index: int, view: View) -> None:
        old = self.widgets[index]
        if isinstance(old, ViewCard) and isinstance(view, Plot | Grid | Tiles):
            old.show_view(view)
        elif isinstance(old, DialsView) and isinstance(view, Dials):
            old.show_dials(view)
        elif isinstance(old, FiguresView) and isinstance(view, Figures):
            old.show_figures(view)
        elif not isinstance(view, Buttons) or old.property("items") != repr(view):
            self.widgets[index] = self._widget(view)
            self._lines.replaceWidget(old, self.widgets[index])
            old.hide()
            old.deleteLater()

    def _widget(self, view: View) -> QWidget:
        if isinstance(view, Note):
            text = label(view.text, "lead" if view.level == "lead" else "", wrap=True)
            return box(column(text, margin=8), view.level) if view.level in ("info", "warning") else text
        if isinstance(view, Figures):
            return FiguresView(view)
        if isinstance(view, Dials):
            dials = DialsView(view)
            dials.turned.connect(self.turned)
            return dials
        if isinstance(view, Buttons):
            flow = Flow(8)
            for each in view.items:
                flow.addWidget(
                    button(each.title, partial(self.pressed.emit, each), "", "save" * each.export, each.help)
                )
            frame = box(flow)
            frame.setProperty("items", repr(view))
            return frame
        card = ViewCard(view, self._save_table)
        if isinstance(grid := card.body, GridView):
            grid.cells.typed.connect(lambda entries: self.typed.emit(grid.cells.grid, entries))
            grid.doubleClicked.connect(partial(self._follow, grid))
        elif isinstance(card.body, TilesView):
            card.body.row_wanted.connect(self.row_wanted)
        else:
            rows = 24 * len(view.categories) + 110 if isinstance(view, Plot) and view.sideways else 0
            card.setMinimumHeight(max(PICTURE_HEIGHT, min(rows, 700), card.minimumSizeHint().height()))
        return card

    def _follow(self, grid: GridView, index: QModelIndex) -> None:
        if links := grid.cells.grid.links:
            self.row_wanted.emit(links[grid.cells.row_of(index.row())])


def _wide(view: View) -> bool:
    if isinstance(view, Plot | Grid | Dials | Tiles):
        return view.wide or (isinstance(view, Grid) and len(view.header) > 4 + bool(view.id))
    return isinstance(view, Tree | Note | Figures | Buttons)


def _identity(view: View) -> object:
    """What must stay the same for its widget to be used again."""
    if isinstance(view, Dials):
        return [(dial.name, dial.x[0], dial.x[-1]) for dial in view.items]
    return len(view.items) if isinstance(view, Figures) else view.id if isinstance(view, Grid) else None
