"""Start: open a table, go on with a project, or try an example."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from nnstudio.gui.banner import Banner
from nnstudio.gui.pages.gallery import Gallery
from nnstudio.gui.pages.page import Page
from nnstudio.render.elided import Elided
from nnstudio.render.theme import icon
from nnstudio.render.widgets import (
    STRETCH,
    Item,
    Symbol,
    box,
    button,
    card,
    clear,
    column,
    label,
    line_edit,
    row,
    scrolled,
)
from nnstudio.sdk.text import tr

if TYPE_CHECKING:
    from nnstudio.gui.window import Window


class StartPage(Page):
    def __init__(self, window: Window) -> None:
        super().__init__(window.space, "start")
        self._window, self._files = window, window.files
        self.recovery = Banner(closable=False)
        self._recent = column(spacing=0)
        recent = card(tr("Recent projects"), self._recent, STRETCH)
        recent.setMaximumWidth(320)
        zone = drop_zone(
            tr("Drop a spreadsheet here"),
            tr("Excel, CSV or text, with a row for each case and a column to predict."),
            button(tr("Open a file…"), self._files.choose, "primary", "open"),
            folder_button(self._files.choose_folder),
            button(tr("Paste rows"), window.paste, picture="paste"),
        )
        search = line_edit(tr("Search the examples"), tr("Search"))
        search.setFixedWidth(320)
        self.gallery = Gallery(
            window.training.try_example, self._files.choose, self._files.choose_folder, self._files.save_blank_sheet
        )
        search.textChanged.connect(self.gallery.search)
        heading = row(label(tr("Or start from your kind of job"), "lead"), STRETCH, search)
        top = row(zone, recent, spacing=16)
        top.setStretch(0, 2)
        top.setStretch(1, 1)
        items = (self.recovery, top, heading, self.gallery, STRETCH)
        self.set_content(column(scrolled(column(*items, spacing=16))))

    def show_project(self) -> None:
        self.hint = tr("From a spreadsheet to a model that you can trust.")
        clear(self._recent)
        for path in self._files.recent()[:5]:
            folder = Elided("muted")
            folder.setText(str(path.parent))
            name = self.fontMetrics().elidedText(path.stem, Qt.TextElideMode.ElideRight, 190)
            self._recent.addLayout(
                row(button(name, partial(self._files.open_project, path), "link", tip=str(path)), folder)
            )
        if not self._recent.count():
            self._recent.addWidget(label(tr("Projects that you save will be listed here."), "muted", wrap=True))
        self._offer_recovery()

    def _offer_recovery(self) -> None:
        self.recovery.say(self._window.autosave.offer(self._offer_recovery))


def folder_button(choose: Callable[[], object]) -> Item:
    return button(tr("Open a folder…"), choose, tip=tr("Pictures or recordings, with a folder for each class."))


def drop_zone(title: str, detail: str, *buttons: Item) -> QFrame:
    image = row(STRETCH, Symbol(48, icon("drop", "accent")), STRETCH)
    lines = [label(title, "lead"), label(detail, "muted", wrap=True)]
    for line in lines:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    actions = row(STRETCH, *buttons, STRETCH)
    actions.setContentsMargins(0, 8, 0, 0)
    return box(column(STRETCH, image, *lines, actions, STRETCH, margin=16), "drop")


make_page = StartPage
