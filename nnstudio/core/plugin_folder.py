"""The user's plugin folder, which plugins are switched off, and what a plugin may count on."""

import sys
from pathlib import Path
from typing import Literal

from nnstudio.core.folders import home, home_path
from nnstudio.sdk import Text

# Left out of the installers: they need Tk or a system library, are GPL, or serve only to develop Python itself.
_UNBUNDLED = {
    "antigravity", "crypt", "curses", "distutils", "ensurepip", "idlelib", "lib2to3", "msilib", "nis", "pydoc_data",
    "readline", "this", "tkinter", "turtle", "turtledemo", "venv",
}  # fmt: skip
STANDARD_LIBRARY = tuple(sorted(name for name in sys.stdlib_module_names - _UNBUNDLED if not name.startswith("_")))
LIBRARIES = ("numpy", "scipy", "pandas", "sklearn", "pydantic", "holidays", "xlsxwriter")
# What the installers bundle whole, so that any plugin may import it. Some of the standard library is for one system.
FROZEN_LIBRARIES = (*STANDARD_LIBRARY, *LIBRARIES, "nnstudio.sdk", "nnstudio.testing")

Cause = Literal["user", "loading", "start"]
SAFE_MODE_REASONS: dict[str, str] = {
    "loading": Text(
        "Safe mode switched it off, because it crashed or hung while loading. "
        "Enable it to try again, or remove it and tell its author."
    ),
    "start": Text(
        "Safe mode switched off every added plugin, because NN Studio crashed or hung while starting. "
        "Enable them one at a time to find the cause."
    ),
}


def plugin_folder() -> Path:
    return home_path() / "plugins"


def made_folder(name: str = "") -> Path:
    """The plugin folder or one inside it, ready to be written in."""
    folder = home() / "plugins" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def switched_off() -> dict[str, str]:
    """The Cause, by package key. Each is an empty file, so that no crash or second window can spoil the list."""
    return {file.stem: file.suffix[1:] for file in (plugin_folder() / ".off").glob("*.*")}


def switch_off(key: str, cause: Cause) -> None:
    switch_on(key)
    (made_folder(".off") / f"{key}.{cause}").touch()


def switch_on(key: str) -> None:
    for file in (plugin_folder() / ".off").glob(f"{key}.*"):
        file.unlink(missing_ok=True)
