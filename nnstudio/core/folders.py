"""Where the program keeps its own files, and how it knows its projects."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

PROJECT_SUFFIX = ".nnstudio"


def is_project(path: Path) -> bool:
    """By its name or, since the command line takes any name, by its first bytes."""
    if path.suffix.lower() == PROJECT_SUFFIX:
        return True
    with suppress(OSError), path.open("rb") as file:
        return file.read(42)[30:] == b"project.json"  # the name of a zip's first member
    return False


def home_path() -> Path:
    """For settings, the log, autosaves and plugins. NNSTUDIO_HOME moves it."""
    return Path(os.environ.get("NNSTUDIO_HOME") or user_data_path("nnstudio", appauthor=False)).absolute()


def home() -> Path:
    """The same, made if it is not there."""
    folder = home_path()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # autosaves hold the user's data
    return folder
