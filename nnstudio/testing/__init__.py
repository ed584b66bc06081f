"""The conformance suite that every plugin should pass, ours and anyone's."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from copy import copy
from typing import Any

from nnstudio.core.plugin_classes import check_class, classes_of
from nnstudio.core.plugin_loading import described, import_trouble
from nnstudio.core.registry import PluginFailure, new_context, registry
from nnstudio.sdk import Cancelled, Forecaster, Plugin, UserError
from nnstudio.sdk.threads import own_threads
from nnstudio.testing import any_kind, forecasters, formats, models, others, runs

__all__ = ["check_plugin", "failures", "installed", "new_context"]

CHECKS: dict[str, list[Callable[[type], None]]] = {
    "model": [models.learns, models.stops],
    "trainer": [models.trains],
    "preprocessor": [others.transforms],
    "search": [others.searches],
    "forecaster": [forecasters.forecasts, forecasters.sees_only_the_past, forecasters.repeats_and_stops],
    "analysis": [runs.shows],
    "exporter": [runs.exports],
    "domain": [runs.has_example],
    "importer": [formats.passes_over_noise],
    "writer": [formats.writes],
}


def check_plugin(plugin: type[Plugin], **options: Any) -> None:
    """Raise AssertionError, saying what to change, if the class breaks its contract. It need not be installed.

    It is checked at its defaults, or with `options` in their place.
    """
    if found := failures(_with_defaults(plugin, options) if options else plugin):
        raise AssertionError("\n".join([f"{plugin.__name__} breaks its contract:", *found]))


def installed(*plugins: type[Plugin]) -> AbstractContextManager[None]:
    """Within this `with` block, `nnstudio.train` and the rest know these classes by their ids."""
    return registry().including(plugins)


def failures(plugin: type[Plugin]) -> list[str]:
    """Each way in which the class breaks its contract, with what to change."""
    try:
        check_class(plugin)
    except UserError as error:
        return [error.message]
    found, kind = [], "forecaster" if issubclass(plugin, Forecaster) else plugin.kind
    for check in (any_kind.describes_itself, any_kind.imports_lightly, *CHECKS[kind]):
        try:
            with installed(*_siblings(plugin), plugin), own_threads():  # as in a run
                check(plugin)
        except AssertionError as failure:
            found.append(str(failure) or _crash(failure))
        except (Exception, SystemExit, Cancelled) as error:
            found.append(_crash(error))
    return list(dict.fromkeys(found))


def _with_defaults(plugin: type[Plugin], options: dict[str, Any]) -> type[Plugin]:
    values, fields = plugin.Options(**options), {name: copy(plugin.Options.model_fields[name]) for name in options}
    for name, field in fields.items():
        field.default = getattr(values, name)
    annotations = {name: field.annotation for name, field in fields.items()}
    own = type(
        "Options", (plugin.Options,), {"__module__": plugin.__module__, "__annotations__": annotations, **fields}
    )
    return type(plugin.__name__, (plugin,), {"__module__": plugin.__module__, "Options": own})


def _siblings(plugin: type[Plugin]) -> tuple[type[Plugin], ...]:
    """The classes that would be installed with it, such as the domain that it serves."""
    for name in (plugin.__module__, plugin.__module__.partition(".")[0]):
        if hasattr(sys.modules.get(name), "nnstudio_plugins"):
            return classes_of(sys.modules[name])
    return ()


def _crash(error: BaseException) -> str:
    if isinstance(error, PluginFailure) and error.__cause__:
        error = error.__cause__
    if isinstance(error, UserError):
        return f"At its defaults it must work on ordinary data, but a user would be told: {error.message}"
    return (isinstance(error, ImportError) and import_trouble(error)) or (
        f"It raised {described(error)}. Mend that line, or make what it returns match its base class’s docstrings."
    )
