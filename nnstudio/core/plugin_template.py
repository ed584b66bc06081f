"""Writes a new plugin package from the template."""

import re
from pathlib import Path
from string import Template
from typing import Literal

from nnstudio import __version__
from nnstudio.core.plugin_package import key_of
from nnstudio.core.registry import registry
from nnstudio.sdk import Text, UserError
from nnstudio_resources import FOLDER

Kind = Literal["model", "preprocessor", "domain"]


def new_package(folder: Path, kind: Kind) -> None:
    """The folder's name is the plugin's."""
    name, id = folder.name, key_of(folder.name)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        message = Text(
            "“{name}” cannot name a plugin. Use English letters, digits and hyphens, a letter first: my-model.",
            name=name,
        )
        raise UserError(message)
    if id in {"nnstudio", "plugins", "resources", *(cls.id for cls in registry().of_kind(kind))}:
        raise UserError(Text("The id “{id}” is taken. Choose another name.", id=id))
    words, (major, minor) = id.split("-"), map(int, __version__.split(".")[:2])
    module = "_".join(["nnstudio", *words])
    values = {
        "name": name,
        "id": id,
        "module": module,
        "title": " ".join(words).capitalize(),
        "Class": "".join(map(str.capitalize, words)).removesuffix(kind.capitalize()) + kind.capitalize(),
        "kind": kind,
        "sdk": f">={major}.{minor},<{major + 1 if major else f'0.{minor + 1}'}",
    }
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{module}/__init__.py": f"{kind}.py",
        "tests/test_plugin.py": f"test_{kind}.py",
    }
    try:
        if folder.exists() and any(folder.iterdir()):
            raise UserError(Text("“{path}” already has files in it. Choose another name.", path=folder))
        for path, template in files.items():
            text = Template((FOLDER / "template" / f"{template}.txt").read_text("utf-8")).substitute(values)
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, "utf-8")
    except OSError as error:
        message = Text("“{path}” cannot be made ({reason}). Choose another place.", path=folder, reason=error.strerror)
        raise UserError(message) from error
