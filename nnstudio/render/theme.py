"""The light and dark colours, and icons that follow them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from string import Template

from PySide6.QtCore import QByteArray, QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from nnstudio_resources import FOLDER


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    hover: str
    line: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_strong: str
    accent_soft: str
    on_accent: str
    warning: str
    warning_soft: str
    danger: str
    danger_soft: str
    good: str
    series: tuple[str, ...]  # after Okabe and Ito, whose colours colour-blind readers can tell apart


LIGHT = Colours(
    "#f4f6f9", "#ffffff", "#eef1f5", "#e1e5eb", "#c6cdd7", "#1b2330", "#5b6676", "#98a1ae",
    "#2563eb", "#1d4fd0", "#e5eeff", "#ffffff", "#a15c00", "#fdf1d8", "#c02626", "#fde7e7", "#0a7a55",
    ("#2563eb", "#e07b00", "#009e73", "#cc79a7", "#56b4e9", "#7a5c1e"),
)  # fmt: skip
DARK = Colours(
    "#14171c", "#1d2128", "#282d36", "#2f353f", "#464e5b", "#e7eaf0", "#a0a9b8", "#6b7482",
    "#6ea3ff", "#8db7ff", "#22324f", "#0d1524", "#f2b84b", "#3b3018", "#ff8f8f", "#452226", "#5fd6ab",
    ("#6ea3ff", "#f5a33b", "#2fc79a", "#e496c2", "#a5dcf7", "#d9cb5a"),
)  # fmt: skip


class _Herald(QObject):
    changed = Signal()


class Theme:
    colours = LIGHT

    @cached_property
    def herald(self) -> _Herald:
        """Made when first wanted, since Qt supports no QObject that is older than the application."""
        return _Herald(QApplication.instance())

    def apply(self, dark: bool) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        self.colours = c = DARK if dark else LIGHT
        palette, role = QPalette(QColor(c.surface), QColor(c.window)), QPalette.ColorRole
        for colour, roles in (
            (c.text, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText)),
            (c.surface, (role.Base, role.ToolTipBase)),
            (c.accent_soft, (role.Highlight,)),
            (c.accent, (role.Link, role.Accent)),
            (c.faint, (role.PlaceholderText,)),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        for each in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.faint))
        application.setPalette(palette)
        sheet = Template((FOLDER / "themes" / "window.qss").read_text("utf-8"))
        application.setStyleSheet(sheet.substitute(asdict(c), folder=(FOLDER / "themes").as_posix()))
        self.herald.changed.emit()

    @contextmanager
    def on_paper(self) -> Iterator[None]:
        """For pictures that are drawn at once and never shown: light, whatever the window is."""
        before, self.colours = self.colours, LIGHT
        try:
            yield
        finally:
            self.colours = before


theme = Theme()


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def icon(name: str, colour: str = "muted") -> QIcon:
    """`colour` names a field of Colours."""
    return QIcon(_Engine(name, colour))


def draw_icon(painter: QPainter, name: str, colour: str, box: QRect) -> None:
    _renderer(name, colour).render(painter, box)


class _Engine(QIconEngine):
    """Draws in the current theme's colour, so that no icon has to be set again when the theme changes."""

    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._name, self._colour = name, colour

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        field = "faint" if mode == QIcon.Mode.Disabled else "accent" if state == QIcon.State.On else self._colour
        draw_icon(painter, self._name, getattr(theme.colours, field), rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._colour)


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    svg = (FOLDER / "icons" / f"{name}.svg").read_text("utf-8").replace("currentColor", colour)
    return QSvgRenderer(QByteArray(svg.encode()))
