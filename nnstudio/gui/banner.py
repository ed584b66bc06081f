"""A message in the page, with buttons for what can be done about it."""

import logging
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame

from nnstudio.core.registry import PluginFailure
from nnstudio.render.theme import icon
from nnstudio.render.widgets import Symbol, box, button, clear, column, label, restyle, row
from nnstudio.sdk import NotYet, UserError
from nnstudio.sdk.text import tr, translate

log = logging.getLogger(__name__)
Button = tuple[str, Callable[[], object]]
MOST_LINES = 4


@dataclass(frozen=True)
class Message:
    lines: Sequence[str]
    level: Literal["info", "warning", "error"] = "info"
    buttons: Sequence[Button] = ()


def failure(error: BaseException, *buttons: Button) -> Message:
    """A user's mistake in its own words. Anything else goes to the log, and behind "Copy details"."""
    if isinstance(error, UserError) and not isinstance(error, PluginFailure):
        return Message([error.message], "info" if isinstance(error, NotYet) else "error", buttons)
    log.error("Failure", exc_info=error)
    details = "".join(traceback.format_exception(error))
    text = (
        error.message
        if isinstance(error, UserError)
        else tr("Something went wrong ({reason}). Your work is unchanged.", reason=repr(error)[:200])
    )
    return Message(
        [text], "error", [*buttons, (tr("Copy details"), lambda: QGuiApplication.clipboard().setText(details))]
    )


class Banner(QFrame):
    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self.message: Message | None = None
        self._icon, self._text, self._buttons = Symbol(20), label(wrap=True), row()
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._actions = box(self._buttons)
        layout = row()
        layout.setContentsMargins(12, 8, 8, 8)
        layout.addWidget(self._icon)
        self._body = column(self._text, self._actions)
        self._body.setStretch(0, 1)
        layout.addWidget(box(self._body), 1)
        if closable:
            close = button("", lambda: self.say(None), "quiet", "close", tr("Dismiss"))
            close.setFixedSize(28, 22)
            layout.addWidget(close)
        self.setLayout(layout)
        self.hide()

    def text(self) -> str:
        return self._text.text() if self.message else ""

    def resizeEvent(self, event: QResizeEvent) -> None:
        # A crowded page would otherwise squeeze the last lines out of sight.
        self._text.setMinimumHeight(0)
        self._text.setMinimumHeight(max(self._text.heightForWidth(self._text.width()), 0))

    def say(self, message: Message | None, whole: bool = False) -> None:
        self.message = message = message if message and message.lines else None
        self.setVisible(message is not None)
        self._text.setMinimumHeight(0)
        clear(self._buttons)
        if message is None:
            return
        restyle(self, "look", message.level)
        colour = {"info": "accent", "warning": "warning", "error": "danger"}[message.level]
        self._icon.picture = icon("info" if message.level == "info" else "warning", colour)
        lines, buttons = list(map(translate, message.lines)), list(message.buttons)
        if len(lines) > MOST_LINES and not whole:
            buttons.append((tr("Show all {count}", count=len(lines)), lambda: self.say(message, whole=True)))
            lines = lines[: MOST_LINES - 1]
        self._text.setText("\n".join(lines[:20]))
        for text, action in buttons:
            self._buttons.addWidget(button(text, action))
        self._buttons.addStretch()
        self._actions.setVisible(bool(buttons))
        beside = len(buttons) == 1  # which leaves the page more height
        self._body.setDirection(QBoxLayout.Direction.LeftToRight if beside else QBoxLayout.Direction.TopToBottom)
