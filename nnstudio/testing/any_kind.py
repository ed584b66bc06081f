"""The checks for every kind of plugin."""

import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

from nnstudio.core.plugin_probe import heavy_imports
from nnstudio.core.registry import registry
from nnstudio.sdk import Options
from nnstudio.testing.comparing import require


def describes_itself(plugin: Any) -> None:
    require(re.fullmatch(r"[a-z0-9]+([-_][a-z0-9]+)*", plugin.id), "Give it an id such as “my-model”.")
    require(plugin.title, "Give it a title.")
    require(issubclass(plugin.Options, Options), "Write its options as `class Options(sdk.Options)`.")
    for name, field in plugin.Options.model_fields.items():
        is_kept = plugin.kind in ("analysis", "domain") and not field.title  # a tab can change those with no control
        require(is_kept or (field.title and field.description), f"Declare “{name}” with option(default, title, help).")
    options = plugin().options
    again = plugin.Options.model_validate_json(options.model_dump_json())
    require(again == options, "Its options change when saved. Use only types that JSON can hold.")


def imports_lightly(plugin: Any) -> None:
    name = plugin.__module__
    module = sys.modules.get(name)
    file = getattr(module, "__file__", None)
    if not file or name == "__main__" or Path(file).match("test_*") or hasattr(module, "check_plugin"):
        return  # typed at a prompt, a script or a test: nothing that start-up imports
    listed = {cls.__module__ for entry in registry().entries for cls in entry.classes}
    fault = _faults(frozenset(listed if name in listed else [name])).get(name, "")
    require(not fault, fault)


@cache
def _faults(modules: frozenset[str]) -> dict[str, str]:
    return heavy_imports({name: str(sys.modules[name].__file__) for name in sorted(modules)})
