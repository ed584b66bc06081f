"""Installing, removing, enabling and disabling plugins. It needs no pip, so it works in the frozen program too."""

import compileall
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from nnstudio.core.plugin_finding import find_added, find_packages
from nnstudio.core.plugin_folder import made_folder, plugin_folder, switch_off, switch_on
from nnstudio.core.plugin_package import Package, read_package
from nnstudio.core.plugin_probe import trial_error
from nnstudio.core.plugin_unpacking import unpack
from nnstudio.sdk import Text, UserError

WARNING = Text(
    "A plugin is program code. It can read, change or send any of your files, as any program can, "
    "and NN Studio cannot tell whether it is safe. Install it only if you trust whoever made it."
)


def question(source: Path) -> str:
    """What to ask before installing. None of the plugin's code runs."""
    with staged(source) as package:
        name = "".join(filter(str.isprintable, f"{package.name} {package.version}")).strip()[:100]
        if _namesakes(package):
            return Text("Install the plugin “{name}” in place of the copy that you have?", name=name)
        return Text("Install the plugin “{name}”?", name=name)


def install(source: Path) -> Package:
    """It is first loaded in a process of its own. If that fails, any earlier copy stays."""
    with staged(source) as package:
        assert package.path
        earlier = _namesakes(package)
        if error := trial_error(package.path):
            raise UserError(Text("“{name}” was not installed. {reason}", name=package.name, reason=error))
        folder = plugin_folder() / package.key
        with _taking_away([each.path for each in earlier if each.path]):
            package.path.rename(folder)
        switch_on(package.key)
    compileall.compile_dir(folder, quiet=2, force=True)  # the frozen program writes no bytecode of itself
    return read_package(folder)


def remove(name: str) -> Package:
    package = find_added(name)
    if package.origin != "folder" or not package.path:
        raise UserError(_not_ours(package))
    with _writing(), _taking_away([package.path]):
        switch_on(package.key)
    return package


def set_enabled(name: str, enabled: bool) -> Package:
    package = find_added(name)
    with _writing():
        if enabled:
            switch_on(package.key)
        else:
            switch_off(package.key, "user")
    return package


@contextmanager
def staged(source: Path) -> Iterator[Package]:
    """A temporary copy of just what would be installed."""
    with _writing(), _scratch() as scratch:
        (into := Path(scratch, "new")).mkdir()
        yield read_package(unpack(source, into))


def _namesakes(package: Package) -> list[Package]:
    found = [each for each in find_packages() if each.key == package.key and each.origin != "trial"]
    if foreign := [each for each in found if each.origin != "folder"]:
        raise UserError(_not_ours(foreign[0]))
    return found


def _not_ours(package: Package) -> str:
    if package.origin == "built-in":
        return Text("“{name}” is NN Studio itself, not a plugin for it.", name=package.name)
    return Text("“{name}” was installed with pip. Take it away with: pip uninstall {name}", name=package.name)


@contextmanager
def _taking_away(paths: list[Path]) -> Iterator[None]:
    """By renaming, so that nothing is ever half there. They come back if what follows fails."""
    with _scratch() as scratch:
        moved = []
        try:
            for path in paths:
                moved.append((path.rename(Path(scratch, path.name)), path))
            yield
        except BaseException:
            for away, path in moved:
                away.rename(path)
            raise


def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix=".", dir=made_folder(), ignore_cleanup_errors=True)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = Text(
            "The plugin’s files could not be read or written ({reason}). Nothing was changed. "
            "Check that the disk has room and that no other program is using them.",
            reason=error,
        )
        raise UserError(message) from error
