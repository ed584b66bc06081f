"""Where plugins come from: NN Studio itself, pip, and the user's plugin folder. Never the current folder."""

import os
import sys
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path

from nnstudio.core.plugin_folder import plugin_folder
from nnstudio.core.plugin_package import GROUP, Package, from_distribution, key_of, read_package, unreadable
from nnstudio.core.plugin_watch import recover
from nnstudio.sdk import Text, UserError

TRIAL = "NNSTUDIO_TRY"  # the path of a plugin to load without installing it


def find_packages() -> list[Package]:
    """Ours first, so that a stranger's plugin with the same id is the one that is refused."""
    packages = _from_python()
    if not any(package.origin == "built-in" for package in packages):
        raise UserError(Text("This copy of NN Studio is damaged: its plugins are missing. Install it again."))
    paths = [path for path in sorted(plugin_folder().glob("[!._]*")) if path.is_dir() or path.suffix == ".py"]
    packages += map(_read, paths)
    recover([package.key for package in packages if package.origin != "built-in"])  # before anyone asks what is on
    if path := os.environ.get(TRIAL):
        trial = replace(_read(Path(path).absolute()), origin="trial")
        packages = [*(each for each in packages if each.key != trial.key or each.origin == "built-in"), trial]
    return packages


def find_added(name: str) -> Package:
    """By its own name or that of one of its entry points."""
    key, packages = key_of(name), find_packages()
    added = [package for package in reversed(packages) if package.origin != "built-in"]
    named = [package for package in added if package.key == key]
    if found := named or [package for package in added if key in map(key_of, package.points)]:
        return found[0]
    if key in map(key_of, packages[0].points):
        raise UserError(Text("“{name}” is part of NN Studio, so it is always there and always on.", name=name))
    known = ", ".join(package.name for package in reversed(added)) or "–"
    raise UserError(Text("No plugin called “{name}” has been added. These have: {known}.", name=name, known=known))


def _from_python() -> list[Package]:
    # A prompt, a notebook or a script puts the current folder on the path, and a data folder may come from anyone.
    path = [each for place, each in enumerate(sys.path) if Path(each).is_absolute() and (place or not _is_here(each))]
    found: dict[str, Package] = {}
    for distribution in distributions(path=path):
        if GROUP in (distribution.read_text("entry_points.txt") or ""):
            try:
                package = from_distribution(distribution, origin="pip")
            except (ValueError, TypeError) as error:
                name = str(distribution.name)
                package = Package(name, {name: ""}, origin="pip", error=unreadable(error))
            if package.points:
                found.setdefault(package.key, replace(package, origin="built-in") if package.key == GROUP else package)
    return sorted(found.values(), key=lambda package: (package.origin != "built-in", package.key))


def _is_here(folder: str) -> bool:
    return Path(folder).is_dir() and Path(folder).samefile(".")


def _read(path: Path) -> Package:
    try:
        return read_package(path)
    except UserError as error:
        return Package(path.stem, {path.stem: ""}, path=path, error=error.message)
