"""Which language the window and the commands speak."""

import locale
import os
import sys
from contextlib import suppress

from nnstudio.core.folders import home, home_path
from nnstudio.sdk.text import LANGUAGES

OVERRIDE = "NNSTUDIO_LANGUAGE"
SYSTEM = "system"
FILE = "language.txt"  # not with the window's settings, which only Qt can read


def starting_language() -> str:
    return spoken(os.environ.get(OVERRIDE) or remembered())


def remembered() -> str:
    """One of LANGUAGES, or SYSTEM."""
    with suppress(OSError, UnicodeError):
        if (choice := (home_path() / FILE).read_text("utf-8").strip()) in LANGUAGES:
            return choice
    return SYSTEM


def remember(choice: str) -> None:
    (home() / FILE).write_text(choice, "utf-8")


def spoken(choice: str) -> str:
    """The nearest of LANGUAGES. Readers of Traditional Chinese are better served by Simplified than by English."""
    wanted = _system_languages() if choice == SYSTEM else [choice]
    return next((ours for name in wanted for ours in LANGUAGES if name[:2].lower() == ours[:2]), "en")


def _system_languages() -> list[str]:
    if sys.platform == "win32":
        import ctypes

        # That of Windows' own menus. The locale only says how numbers and dates are written.
        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    names = filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")))
    return next(names, "").split(":")
