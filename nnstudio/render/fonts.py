"""Fonts in which Chinese shows, even on a computer that has none."""

from functools import cache

from PySide6.QtGui import QFont, QFontDatabase, QFontInfo

from nnstudio_resources import FOLDER

# Named, or an English system would give Han characters their Japanese shapes. The last is ours.
CHINESE = ["Microsoft YaHei UI", "Noto Sans CJK SC", "NN Studio Han"]


def with_chinese(font: QFont) -> QFont:
    _add_ours()
    font = QFont(font)
    # Qt would pass over an alias such as "Sans Serif", and write English in the Chinese font too.
    font.setFamilies([QFontInfo(font).family(), *CHINESE])
    return font


@cache
def _add_ours() -> None:
    QFontDatabase.addApplicationFont(str(FOLDER / "fonts" / "NNStudioHan.otf"))
