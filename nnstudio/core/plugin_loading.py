"""Importing an added plugin, and saying in plain words why that failed."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import redirect_stdout
from importlib import metadata
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from threading import Thread
from traceback import walk_tb
from types import ModuleType
from typing import TypeVar

from nnstudio import __version__
from nnstudio.core.plugin_folder import LIBRARIES
from nnstudio.core.plugin_package import Package
from nnstudio.sdk import Text, UserError

LOAD_SECONDS = 15
T = TypeVar("T")
_NOT_PLUGINS = {*sys.stdlib_module_names, *LIBRARIES, "nnstudio", "pluggy"}


class Hung(UserError):
    pass


def in_time(load: Callable[[], T]) -> T:
    """Load in a thread, which can be left behind if it never ends."""
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(load())
        except BaseException as error:
            outcome.set_exception(error)

    with redirect_stdout(sys.stderr):  # its prints would spoil a command's result
        Thread(target=work, daemon=True).start()
        if wait([outcome], LOAD_SECONDS).done:
            return outcome.result()
    message = Text(
        "It was still loading after {seconds} seconds. Its author should move slow work into functions.",
        seconds=LOAD_SECONDS,
    )
    raise Hung(message)


def import_file(name: str, file: Path) -> ModuleType:
    loader = SourceFileLoader(name, str(file))
    spec = spec_from_file_location(name, file, loader=loader)
    assert spec
    sys.modules[name] = module = module_from_spec(spec)
    loader.exec_module(module)
    return module


def why_not_loaded(error: BaseException) -> str:
    if isinstance(error, UserError):
        return error.message
    return import_trouble(error) or Text(
        "It failed while loading ({reason}). Tell its author.", reason=described(error)
    )


def import_trouble(error: BaseException) -> str | None:
    """The usual two: a library that is not here, and a part of the SDK that this version does not have."""
    if isinstance(error, ImportError | AttributeError):
        module = error.name if isinstance(error, ImportError) else getattr(error.obj, "__name__", None)
        if str(module).partition(".")[0] == "nnstudio":
            return Text(
                "It uses a part of the SDK that NN Studio {version} does not have ({reason}). "
                "Get a copy of the plugin that was made for this version.",
                version=__version__,
                reason=described(error),
            )
    return _missing(error.name) if isinstance(error, ModuleNotFoundError) and error.name else None


def described(error: BaseException) -> str:
    """Its kind and words, and the last line that was reached in code other than Python's, a library's or the host's."""
    words = f"{type(error).__name__}: {error}"[:500]
    places = [
        f"{Path(frame.f_code.co_filename).name}:{line}"
        for frame, line in walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _NOT_PLUGINS
    ]
    return f"{words} [{places[-1]}]" if places else words


def import_added(package: Package, target: str | Path) -> object:
    if package.error:
        raise UserError(package.error)
    for requirement in package.requires:
        _require(requirement)
    if package.root and isinstance(target, str):
        _claim(package, target.partition(":")[0].partition(".")[0])
    if package.root and str(package.root) not in sys.path:
        sys.path.append(str(package.root))  # last, so that none of its files can stand in for a library
    if isinstance(target, Path):  # under a name of its own, so that the file may be called anything
        return import_file(f"nnstudio_plugin_{package.key.replace('-', '_')}", target)
    return resolve_name(target)


def _claim(package: Package, top: str) -> None:
    """Make sure that the name of its top module will lead to its own."""
    if (own := PathFinder.find_spec(top, [str(package.root)])) is None:
        raise UserError(Text("Its entry point names the module “{name}”, which it lacks. Tell its author.", name=top))
    if not (found := find_spec(top)) or found.origin in (None, own.origin):
        return
    if package.origin != "trial" or top in sys.modules or not any(metadata.distributions(name=package.name)):
        raise UserError(Text("Its module’s name, “{name}”, is already taken. Its author should rename it.", name=top))
    sys.path.insert(0, str(package.root))  # its author is trying it out beside an earlier copy from pip


def _require(text: str) -> None:
    from packaging.requirements import Requirement

    needed = Requirement(text)
    name, versions = needed.name.lower(), needed.specifier
    if needed.marker and not needed.marker.evaluate({"extra": ""}):
        return
    try:
        have = __version__ if name == "nnstudio" else metadata.version(name)
    except metadata.PackageNotFoundError:
        # An installer bundles most libraries without their descriptions.
        if not find_spec("sklearn" if name == "scikit-learn" else name.replace("-", "_").partition(".")[0]):
            raise UserError(_missing(needed.name)) from None
        return
    if versions.contains(have, prereleases=True):
        return
    if name == "nnstudio":
        message = Text(
            "It needs version {needed} of NN Studio’s SDK, but this is version {have}. "
            "Update NN Studio, or get a copy of the plugin that was made for this version.",
            needed=versions,
            have=have,
        )
    else:
        message = Text(
            "It needs version {needed} of the library “{name}”, but this is version {have}. Tell its author.",
            needed=versions,
            name=needed.name,
            have=have,
        )
    raise UserError(message)


def _missing(name: str) -> str:
    if getattr(sys, "frozen", False):
        return Text(
            "It needs the library “{name}”, which NN Studio does not include. "
            "Ask its author for a copy that includes it or does without it.",
            name=name,
        )
    return Text(
        "It needs the library “{name}”, which is not installed. Install that with pip, and try again.", name=name
    )
