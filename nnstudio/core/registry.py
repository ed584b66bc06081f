"""Finds the installed plugins. One that is broken is recorded and never stops the rest."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from inspect import isabstract, isfunction
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, TypeVar

import pluggy
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from nnstudio.core.plugin_finding import find_packages
from nnstudio.core.plugin_folder import SAFE_MODE_REASONS, switch_off, switched_off
from nnstudio.core.plugin_loading import Hung, import_added, import_trouble, in_time, why_not_loaded
from nnstudio.core.plugin_package import Package
from nnstudio.core.plugin_watch import SAFE_MODE, watching
from nnstudio.sdk import Cancelled, Choice, Context, Options, Plugin, Stopped, Text, UserError, plugin
from nnstudio.sdk.text import joined

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())  # the plugin list shows failures; tracebacks are for the window's log
O = TypeVar("O", bound=Options)  # noqa: E741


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


class BadOption(UserError):
    def __init__(self, name: str, value: object, reason: str) -> None:
        values = {"name": name, "value": str(value)[:100], "reason": reason}
        super().__init__(Text("The option “{name}” cannot be “{value}”. {reason}", **values))
        self.reason = reason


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


def classes_of(module: object) -> tuple[type[Plugin], ...]:
    """What a module's hook returns, if each is fit to be listed."""
    # A manager for each module, because a hook call loses every result when one implementation raises.
    manager = pluggy.PluginManager("nnstudio")
    manager.add_hookspecs(_Hooks(plugin, "nnstudio_spec"))
    manager.register(_Hooks(module, "nnstudio_impl"))
    manager.check_pending()
    results = manager.hook.nnstudio_plugins()
    classes = tuple(found for result in results if isinstance(result, Iterable) for found in result)
    if not classes:
        raise UserError(Text("It has no nnstudio_plugins() that returns a list of classes and is marked @hookimpl."))
    for found in classes:
        check_class(found)
    return classes


class _Hooks(ModuleType):
    """Just a module's marked functions. pluggy inspects every name that it is shown, which slows start-up."""

    def __init__(self, module: object, mark: str) -> None:
        super().__init__(mark)
        vars(self).update({name: f for name, f in vars(module).items() if isfunction(f) and hasattr(f, mark)})


def check_class(found: Any) -> None:
    if not (isinstance(found, type) and issubclass(found, Plugin) and hasattr(found, "kind")):
        raise UserError(Text("{name} must be a class, based on one such as sdk.Model or sdk.Domain.", name=found))
    kinds = {"id": str, "title": str, "summary": str, "order": int, "domains": tuple | list}
    if wrong := [name for name, kind in kinds.items() if not isinstance(getattr(found, name, None), kind)]:
        message = Text(
            "{name} needs a proper {field}: id, title and summary are text, order is a number and domains is a tuple.",
            name=found.__name__,
            field=wrong[0],
        )
        raise UserError(message)
    if isabstract(found):
        methods = ", ".join(sorted(vars(found)["__abstractmethods__"]))
        raise UserError(Text("{name} lacks {methods}. Its author must add them.", name=found.__name__, methods=methods))


def new_context(**fields: Any) -> Context:
    return Context(registry().create, **fields)


def validated(options: type[O], values: Mapping[str, Any]) -> O:
    """Options from values that a user gave, or a message about the first one that is wrong."""
    try:
        return options.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(part for part in first["loc"] if isinstance(part, str))
        if first["type"] == "extra_forbidden":
            known = ", ".join(options.model_fields) or "–"
            raise UserError(Text("There is no option “{name}”. There are: {known}.", name=name, known=known)) from None
        raise BadOption(name, first["input"], _reason(first)) from None


def _reason(error: ErrorDetails) -> str:
    limits = error.get("ctx", {})
    reasons = {
        "greater_than": Text("It must be above {limit}.", limit=limits.get("gt")),
        "greater_than_equal": Text("It must be at least {limit}.", limit=limits.get("ge")),
        "less_than": Text("It must be below {limit}.", limit=limits.get("lt")),
        "less_than_equal": Text("It must be at most {limit}.", limit=limits.get("le")),
        "literal_error": Text(
            "It must be {choices}.", choices=joined(str(limits.get("expected")).split(" or "), Text(" or "))
        ),
        "too_short": Text("It needs at least {count} values.", count=limits.get("min_length")),
        "too_long": Text("It can have at most {count} values.", count=limits.get("max_length")),
        "string_too_long": Text("It can have at most {count} characters.", count=limits.get("max_length")),
        **dict.fromkeys(("bool_parsing", "bool_type"), Text("It must be true or false.")),
        "string_type": Text("It must be text."),
        "missing": Text("It must be given."),
        **dict.fromkeys(("int_parsing", "int_from_float", "int_type"), Text("It must be a whole number.")),
        **dict.fromkeys(("float_parsing", "float_type", "finite_number"), Text("It must be a number, such as 0.5.")),
    }
    if isinstance(own := next(iter(getattr(limits.get("error"), "args", ())), None), Text):  # from a validator of ours
        return own
    return reasons.get(error["type"]) or error["msg"].removeprefix("Value error, ").rstrip(".") + "."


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
