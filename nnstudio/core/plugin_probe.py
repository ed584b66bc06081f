"""Questions that only a fresh process can answer. It is this program again, since a frozen one has no Python."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nnstudio.core.plugin_finding import TRIAL
from nnstudio.core.plugin_loading import LOAD_SECONDS, described, import_file
from nnstudio.core.plugin_watch import SAFE_MODE
from nnstudio.core.registry import registry
from nnstudio.sdk import Text
from nnstudio.sdk.text import restored

HEAVY = ("pandas", "scipy", "sklearn", "PySide6", "pyqtgraph")
CRASHED = Text("It crashed or hung while loading. Its author should move work from the top of the file into functions.")


def own_command() -> list[str]:
    return [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "nnstudio"]


def trial_error(path: Path) -> str | None:
    """Why the plugin at `path` does not load beside those that are installed, if it does not."""
    answer = _ask({"question": "trial"}, {TRIAL: str(path), SAFE_MODE: ""})
    return CRASHED if answer is None else _text(answer[0]) if answer else None


def heavy_imports(modules: Mapping[str, str]) -> dict[str, str]:
    """Of these modules, each with its file: those that bring in a HEAVY library or cannot be imported, and how."""
    answer = _ask({"question": "imports", "modules": modules, "path": sys.path}, {})
    return dict.fromkeys(modules, CRASHED) if answer is None else answer


def answer(file: Path) -> None:
    """What `nnstudio --probe FILE` does. The answer takes the question's place: a windowed program cannot print."""
    asked = json.loads(file.read_text("utf-8"))
    if asked["question"] == "trial":
        found: Any = [
            _parts(each.error) for each in registry().entries if each.error and each.package.origin == "trial"
        ]
    else:
        found = _import_each(asked["modules"], asked["path"])
    file.write_text(json.dumps({"answer": found}), "utf-8")
    os._exit(0)  # a plugin may have left threads running


def _ask(question: dict[str, Any], environment: dict[str, str]) -> Any:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file, nowhere = Path(folder, "probe.json"), subprocess.DEVNULL
        file.write_text(json.dumps(question), "utf-8")
        command, limit = [*own_command(), "--probe", str(file)], 4 * LOAD_SECONDS
        try:
            subprocess.run(
                command, env=os.environ | environment, stdin=nowhere, stdout=nowhere, stderr=nowhere, timeout=limit
            )
        except subprocess.TimeoutExpired:
            return None
        return json.loads(file.read_text("utf-8")).get("answer")


def _parts(message: str) -> list[Any]:
    """So that the window can still translate it."""
    return [message.template, message.values] if isinstance(message, Text) else [message, {}]


def _text(parts: list[Any]) -> str:
    return restored(*parts)


class HeavyImport(BaseException):
    """Not an ImportError, which the module might catch."""


class _Barrier(MetaPathFinder, Loader):
    """Stops each heavy import before it begins, so that one process can try any number of modules."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in HEAVY else None

    def exec_module(self, module: Any) -> None:
        raise HeavyImport(module.__name__)


def _import_each(modules: dict[str, str], path: list[str]) -> dict[str, str]:
    sys.path[:] = path
    sys.meta_path.insert(0, _Barrier())
    for name in [name for name in sys.modules if name.partition(".")[0] in HEAVY]:
        del sys.modules[name]
    faults = {}
    for name, file in modules.items():
        try:
            try:
                import_module(name)
            except ModuleNotFoundError:
                import_file(name, Path(file))
        except HeavyImport as heavy:
            faults[name] = f"Import {heavy} inside the functions that need it: start-up waits for {name}."
        except Exception as error:
            faults[name] = f"Make its module importable by itself. It raised {described(error)}."
    return faults
