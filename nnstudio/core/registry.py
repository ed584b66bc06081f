"""Finds the installed plugins. One that is broken is recorded and never stops the rest."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pkgutil import resolve_name
from typing import Any

from nnstudio.core.option_checks import validated
from nnstudio.core.plugin_classes import classes_of
from nnstudio.core.plugin_finding import find_packages
from nnstudio.core.plugin_folder import SAFE_MODE_REASONS, switch_off, switched_off
from nnstudio.core.plugin_loading import Hung, import_added, import_trouble, in_time, why_not_loaded
from nnstudio.core.plugin_package import Package
from nnstudio.core.plugin_watch import SAFE_MODE, watching
from nnstudio.sdk import Cancelled, Choice, Context, Plugin, Stopped, Text, UserError

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())  # the plugin list shows failures; tracebacks are for the window's log


@dataclass(frozen=True)
class Entry:
    """One entry point: what it added, or why it added nothing."""

    name: str
    classes: tuple[type[Plugin], ...]
    error: str | None  # None too if the user switched it off
    package: Package
    seconds: float = 0.0

    @property
    def version(self) -> str:
        return self.package.version or next((str(cls.version) for cls in self.classes), "")


class PluginFailure(UserError):
    """A plugin's own code raised. The traceback is this error's cause."""


class Registry:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._classes: dict[tuple[str, str], type[Plugin]] = {}

    def add(self, name: str, load: Callable[[], object], package: Package | None = None) -> None:
        """Take all the classes of the module that `load` returns, or none of them."""
        classes: tuple[type[Plugin], ...] = ()
        error, package, began = None, package or Package(name, origin="built-in"), time.perf_counter()
        try:
            ours = package.origin == "built-in"
            classes = self._unclaimed(classes_of(load()) if ours else in_time(lambda: classes_of(load())))
        except (Exception, SystemExit, Cancelled) as failure:
            log.warning("Plugin %s did not load", name, exc_info=True)
            error = why_not_loaded(failure)
            if isinstance(failure, Hung) and package.origin != "trial":
                with suppress(OSError):
                    switch_off(package.key, "loading")
        self._classes.update({(found.kind, found.id): found for found in classes})
        self.entries.append(Entry(name, classes, error, package, time.perf_counter() - began))

    def add_package(self, package: Package) -> None:
        for name, target in sorted(package.points.items()):
            if package.origin == "built-in":
                self.add(name, partial(resolve_name, str(target)), package)
            elif package.origin == "trial":
                self.add(name, partial(import_added, package, target), package)
            elif cause := switched_off().get(package.key):
                self.entries.append(Entry(name, (), SAFE_MODE_REASONS.get(cause), package))
            elif os.environ.get(SAFE_MODE):
                self.entries.append(Entry(name, (), Text("It is left out while NN Studio is in safe mode."), package))
            else:
                with watching(package.key):
                    self.add(name, partial(import_added, package, target), package)

    @contextmanager
    def including(self, classes: Iterable[type[Plugin]]) -> Iterator[None]:
        """For a while, these stand beside the installed classes, or in place of those with their ids."""
        before = self._classes
        self._classes = before | {(cls.kind, cls.id): cls for cls in classes}
        try:
            yield
        finally:
            self._classes = before

    def _unclaimed(self, classes: tuple[type[Plugin], ...]) -> tuple[type[Plugin], ...]:
        owners = {(cls.kind, cls.id): entry.name for entry in self.entries for cls in entry.classes}
        for cls in classes:
            if owner := owners.get((cls.kind, cls.id)):
                message = Text(
                    "The plugin “{owner}” already has the id {id}, and a duplicate is not allowed. "
                    "Keep only one of them, or ask the author to choose another id.",
                    owner=owner,
                    id=repr(cls.id),
                )
                raise UserError(message)
            owners[cls.kind, cls.id] = cls.__name__
        return classes

    def of_kind(self, kind: str) -> list[Any]:
        """The classes of one kind, in the order in which lists show them."""
        found = [cls for cls in self._classes.values() if cls.kind == kind]
        return sorted(found, key=lambda cls: (cls.order, cls.id))

    def has(self, choice: Choice) -> bool:
        return (choice.kind, choice.id) in self._classes

    def find(self, kind: str, id: str) -> Any:
        if (kind, id) not in self._classes:
            raise UserError(
                Text(
                    "No plugin called “{id}” is installed. Install it, or choose one of these: {known}.",
                    id=id,
                    known=", ".join(cls.id for cls in self.of_kind(kind)),
                )
            )
        return self._classes[kind, id]

    def title(self, choice: Choice) -> str:
        return self.find(choice.kind, choice.id).title if self.has(choice) else choice.id

    def create(self, choice: Choice) -> Any:
        return self.make(self.find(choice.kind, choice.id), choice.options)

    def make(self, cls: Any, values: Mapping[str, Any]) -> Any:
        with blame(cls):
            made = cls(**dict(validated(cls.Options, values)))
        made.create = self.create
        return made


@cache
def registry() -> Registry:
    found = Registry()
    for package in find_packages():
        found.add_package(package)
    return found


def new_context(**fields: Any) -> Context:
    return Context(registry().create, **fields)


@contextmanager
def blame(source: Plugin | type[Plugin], *not_its_fault: type[Exception]) -> Iterator[None]:
    """Turn a plugin's crash into a message that names the plugin."""
    passed: tuple[type[Exception], ...] = (UserError, Stopped, *not_its_fault)
    try:
        yield
    except passed:
        raise
    except MemoryError as error:
        raise UserError(Text("{plugin} ran out of memory. Try fewer rows or columns.", plugin=source.title)) from error
    except (Exception, SystemExit) as error:
        if isinstance(error, ImportError) and (trouble := import_trouble(error)):
            message = Text("The plugin “{plugin}” cannot work. {reason}", plugin=source.title, reason=trouble)
            raise PluginFailure(message) from error
        message = Text(
            "The plugin “{plugin}” failed ({reason}). Nothing was lost. Try another, or tell its author.",
            plugin=source.title,
            reason=f"{type(error).__name__}: {error}",
        )
        raise PluginFailure(message) from error
