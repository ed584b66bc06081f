"""The domains as cards: the main ones first, then the rest under their fields."""

from collections.abc import Callable
from functools import partial
from itertools import chain

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

from nnstudio.core.registry import registry
from nnstudio.render.flow import Flow
from nnstudio.render.widgets import STRETCH, button, card, label, tooltip
from nnstudio.sdk import Domain
from nnstudio.sdk.text import spellings, tr

ABREAST = 2
MAIN = 10  # domains whose `order` is lower come first, with no heading
AT_FIRST = 6  # as many as the first screen shows; the rest are made after it has been painted

Action = Callable[[str], object]  # given a domain's id


class Gallery(QWidget):
    def __init__(self, example: Action, own_data: Action, own_folder: Action, blank_sheet: Action) -> None:
        super().__init__()
        self._actions, self._grid = (example, own_data, own_folder, blank_sheet), QGridLayout(self)
        self._grid.setSpacing(12)
        self._grid.setContentsMargins(0, 0, 0, 0)
        for place in range(ABREAST):
            self._grid.setColumnStretch(place, 1)
        self._groups: dict[str, list[type[Domain]]] = {}
        for domain in registry().of_kind(Domain.kind):
            self._groups.setdefault("" if domain.order < MAIN else domain.group, []).append(domain)
        self.cards: dict[type[Domain], QFrame] = {}
        self._headings: dict[str, QLabel] = {}
        self._none_found, self._wanted, self._painted = label(tr("Nothing matches that search."), "muted"), "", False
        self._lay_out(AT_FIRST)

    def search(self, wanted: str) -> None:
        self._wanted = wanted
        self._lay_out(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, partial(self._lay_out, None))

    def _lay_out(self, most: int | None) -> None:
        shown, line = list[QWidget](), 0
        for group, domains in self._groups.items():
            found = list(filter(self._matches, domains))[: None if most is None else most - len(self.cards)]
            if found and group:
                heading = self._headings[group] = self._headings.get(group) or label(group, "lead")
                heading.setContentsMargins(0, 8, 0, 0)
                self._grid.addWidget(heading, line, 0, 1, ABREAST)
                shown.append(heading)
                line += 1
            for place, domain in enumerate(found):
                self.cards[domain] = tile = self.cards.get(domain) or self._card(domain)
                self._grid.addWidget(tile, line + place // ABREAST, place % ABREAST)
                shown.append(tile)
            line += -(-len(found) // ABREAST)
        self._grid.addWidget(self._none_found, line, 0)
        for widget in (*self.cards.values(), *self._headings.values()):
            widget.setVisible(widget in shown)
        self._none_found.setVisible(not shown)

    def _matches(self, domain: type[Domain]) -> bool:
        """Its columns' usual headers count too, so that it is found in Chinese or by what it needs."""
        texts = [domain.title, domain.summary, domain.group, *(t for r in domain.roles for t in (r.title, *r.headers))]
        words = " ".join([domain.id, *chain(*map(spellings, texts))]).casefold() if self._wanted else ""
        return all(word in words for word in self._wanted.casefold().split())

    def _card(self, domain: type[Domain]) -> QFrame:
        example, own_data, own_folder, blank_sheet = (partial(action, domain.id) for action in self._actions)
        offered = [
            button(tr("Try the example"), example, picture="play"),
            button(tr("Use my data…"), own_data, "quiet"),
        ]
        if domain.reading or domain.default_for:
            tip = tr("Pictures or recordings, with a folder for each class.")
            offered.append(button(tr("Use a folder…"), own_folder, "quiet", tip=tip))
        if domain.roles:
            tip = tr("An Excel sheet with the right headings, to fill in.")
            offered.append(button(tr("Save a blank sheet…"), blank_sheet, "quiet", tip=tip))
        buttons = Flow(across=4, down=4)
        for each in offered:
            each.setFixedHeight(32)
            buttons.addWidget(each)
        tile = card(domain.title, label(domain.summary, "muted", wrap=True), STRETCH, buttons)
        tile.setToolTip(tooltip(*domain.guide))
        return tile
