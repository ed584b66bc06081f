"""The classes that a plugin's module offers, and whether each is fit to be listed."""

from collections.abc import Iterable
from inspect import isabstract
from types import ModuleType
from typing import Any

import pluggy

from nnstudio.sdk import Plugin, Text, UserError, plugin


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
        members = {name: getattr(module, name) for name in dir(module)}
        vars(self).update({name: each for name, each in members.items() if callable(each) and hasattr(each, mark)})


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
