"""Finds the installed plugins. One that is broken is recorded and never stops the rest."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from inspect import isabstract
from typing import Any, TypeVar

import pluggy
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from nnstudio.sdk import Choice, Context, Grid, Options, Plugin, Stopped, Text, UserError, plugin

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())  # the plugin list shows failures; tracebacks are for the window's log
O = TypeVar("O", bound=Options)  # noqa: E741


@dataclass(frozen=True)
class Entry:
    """One entry point: what it added, or why it added nothing."""

    name: str
    classes: tuple[type[Plugin], ...]
    error: str | None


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

    def add(self, name: str, load: Callable[[], object]) -> None:
        """Take all the classes of the module that `load` returns, or none of them."""
        classes: tuple[type[Plugin], ...] = ()
        error = None
        try:
            classes = self._classes_of(load())
        except (Exception, SystemExit) as failure:
            log.warning("Plugin %s did not load", name, exc_info=True)
            error = f"{type(failure).__name__}: {failure}"
        self._classes.update({(found.kind, found.id): found for found in classes})
        self.entries.append(Entry(name, classes, error))

    def _classes_of(self, module: object) -> tuple[type[Plugin], ...]:
        # A manager for each module, because a hook call loses every result when one implementation raises.
        manager = pluggy.PluginManager("nnstudio")
        manager.add_hookspecs(plugin)
        manager.register(module)
        manager.check_pending()
        classes = tuple(found for result in manager.hook.nnstudio_plugins() for found in result)
        if not classes:
            raise TypeError("it has no nnstudio_plugins() hook that returns a class")
        for found in classes:
            if not (issubclass(found, Plugin) and all(hasattr(found, name) for name in ("kind", "id", "title"))):
                raise TypeError(f"{found.__name__} needs a base class from nnstudio.sdk, an id and a title")
            if isabstract(found):
                raise TypeError(f"{found.__name__} lacks {', '.join(sorted(vars(found)['__abstractmethods__']))}")
            if (found.kind, found.id) in self._classes:
                raise ValueError(f"another {found.kind} already has the id {found.id!r}")
        return classes

    def of_kind(self, kind: str) -> list[Any]:
        """The classes of one kind, in the order in which lists show them."""
        found = [cls for cls in self._classes.values() if cls.kind == kind]
        return sorted(found, key=lambda cls: (cls.order, cls.id))

    def listing(self) -> Grid:
        rows = tuple(
            (entry.name, ", ".join(f"{cls.kind} {cls.id}" for cls in entry.classes), entry.error or Text("Loaded"))
            for entry in self.entries
        )
        return Grid(Text("Plugins"), (Text("Plugin"), Text("Adds"), Text("State")), rows)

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
    # Ours first, so that a stranger's plugin with the same id is the one that is refused.
    for point in sorted(
        entry_points(group="nnstudio"), key=lambda p: (not p.dist or p.dist.name != "nnstudio", p.name)
    ):
        found.add(point.name, point.load)
    return found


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
        "literal_error": Text("It must be {choices}.", choices=limits.get("expected")),
        **dict.fromkeys(("int_parsing", "int_from_float", "int_type"), Text("It must be a whole number.")),
        **dict.fromkeys(("float_parsing", "float_type", "finite_number"), Text("It must be a number, such as 0.5.")),
    }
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
        message = Text(
            "The plugin “{plugin}” failed ({reason}). Nothing was lost. Try another, or tell its author.",
            plugin=source.title,
            reason=f"{type(error).__name__}: {error}",
        )
        raise PluginFailure(message) from error
