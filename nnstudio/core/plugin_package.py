"""What a plugin package says of itself, read without running any of it."""

import re
import tomllib
from dataclasses import dataclass, field
from importlib.metadata import Distribution
from pathlib import Path
from typing import Any, Literal

from nnstudio.sdk import Text, UserError

GROUP = "nnstudio"
HOOK = b"nnstudio_plugins"
_INLINE_METADATA = re.compile(r"^# /// script\s*$(.*?)^# ///\s*$", re.MULTILINE | re.DOTALL)  # PEP 723

Origin = Literal["built-in", "pip", "folder", "trial"]


@dataclass(frozen=True)
class Package:
    name: str
    points: dict[str, str | Path] = field(default_factory=dict)  # by entry point: a module's name, or a lone file
    version: str = ""
    summary: str = ""
    requires: tuple[str, ...] = ()
    origin: Origin = "folder"
    path: Path | None = None  # the file or folder that holds it all
    root: Path | None = None  # the folder to import from, if Python does not know it
    error: str | None = None  # why it could not be read

    @property
    def key(self) -> str:
        return key_of(self.name)


def key_of(name: str) -> str:
    """The same for "My_Model" and "my-model", and safe as a file's name."""
    return re.sub(r"[\W_]+", "-", name).strip("-").lower()[:80] or "plugin"


def from_distribution(found: Distribution, **more: Any) -> Package:
    about = found.metadata
    points: dict[str, str | Path] = {point.name: point.value for point in found.entry_points.select(group=GROUP)}
    name, version, summary = (about.get(each, "") for each in ("Name", "Version", "Summary"))  # type: ignore[attr-defined]
    return Package(name, points, version, summary, tuple(about.get_all("Requires-Dist", ())), **more)


def read_package(path: Path) -> Package:
    """From an unpacked wheel, a folder with a pyproject.toml, a .py file, or a folder that holds one such module."""
    try:
        if info := next(path.glob("*.dist-info"), None):
            package = from_distribution(Distribution.at(info), path=path, root=path)
        elif (path / "pyproject.toml").is_file():
            package = _from_project(path)
        else:
            package = _from_module(path)
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise UserError(unreadable(error)) from error
    if not (package.name and package.points):
        raise UserError(
            Text(
                "This package is not an NN Studio plugin: it has no name, or no entry point in the group “nnstudio”. "
                "Its author can declare one under [project.entry-points.nnstudio] in pyproject.toml."
            )
        )
    return package


def unreadable(error: Exception) -> str:
    return Text("The plugin’s description cannot be read ({reason}). Ask its author to mend it.", reason=error)


def _from_project(folder: Path) -> Package:
    project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig")).get("project", {})
    name, version, summary = (str(project.get(each, "")) for each in ("name", "version", "description"))
    points = {point: module.strip() for point, module in project.get("entry-points", {}).get(GROUP, {}).items()}
    root = folder / "src" if (folder / "src").is_dir() else folder
    return Package(name, points, version, summary, _requirements(project), path=folder, root=root)


def _from_module(path: Path) -> Package:
    files = (
        [path] if path.is_file() else [*path.glob("__init__.py")] or [*path.glob("*.py"), *path.glob("*/__init__.py")]
    )
    files = [file for file in files if file == path or not file.match("test_*")]
    files = [file for file in files if HOOK in file.read_bytes()]
    if not files:
        raise UserError(Text("This is not an NN Studio plugin: there is no nnstudio_plugins() function in it."))
    if len(files) > 1:
        names = ", ".join(sorted(file.relative_to(path).as_posix() for file in files))
        raise UserError(Text("This folder holds several plugins ({names}). Choose one at a time.", names=names))
    file = files[0]
    block = _INLINE_METADATA.search(file.read_text("utf-8-sig", errors="replace"))
    requires = _requirements(tomllib.loads(re.sub(r"(?m)^# ?", "", block[1]))) if block else ()
    if file.name == "__init__.py":
        name = file.parent.name
        return Package(name, {name: name}, requires=requires, path=path, root=file.parent.parent)
    return Package(file.stem, {file.stem: file}, requires=requires, path=path, root=None if file == path else path)


def _requirements(table: dict[str, Any]) -> tuple[str, ...]:
    return tuple(map(str, table.get("dependencies", ())))
