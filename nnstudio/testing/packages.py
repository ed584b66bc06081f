"""`nnstudio plugins check`: a whole package, as it would be installed."""

import ast
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from nnstudio.core.plugin_finding import TRIAL
from nnstudio.core.plugin_folder import FROZEN_LIBRARIES
from nnstudio.core.plugin_install import staged
from nnstudio.core.plugin_probe import trial_error
from nnstudio.core.registry import registry
from nnstudio.testing import failures


def check_package(source: Path, say: Callable[[str], object]) -> bool:
    """Whether it passed. The registry is made anew around it, so this is for a process that ends afterwards."""
    with staged(source) as package:
        assert package.path
        for warning in _warnings(package.path):
            say(f"NOTE  {warning}")
        if error := trial_error(package.path):
            say(f"FAIL  {package.name} does not load\n      {error}")
            return False
        os.environ[TRIAL] = str(package.path)
        registry.cache_clear()
        passed = True
        for entry in [entry for entry in registry().entries if entry.package.origin == "trial"]:
            if entry.error:
                say(f"FAIL  {entry.name} does not load\n      {entry.error}")
                passed = False
            for cls in entry.classes:
                found = failures(cls)
                say("\n      ".join([f"{'FAIL' if found else 'PASS'}  {cls.kind} {cls.id}", *found]))
                passed &= not found
        return passed


def _warnings(folder: Path) -> Iterator[str]:
    files = [file for file in sorted(folder.rglob("*.py")) if not file.match("test_*") and file.name != "conftest.py"]
    own = {part for file in files for part in file.relative_to(folder).with_suffix("").parts}
    for file in files:
        for name in sorted(set(_imports(file))):
            top, place = name.partition(".")[0], file.relative_to(folder).as_posix()
            if top in own or top == "__future__" or any(f"{name}.".startswith(f"{ok}.") for ok in FROZEN_LIBRARIES):
                continue
            if top.startswith("nnstudio"):
                yield f"{place} imports {name}, which may change in any version. Use nnstudio.sdk."
            else:
                yield f"{place} imports {top}, which the installers lack. Do without it, or copy it into the package."


def _imports(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # loading it will say so
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield from (
                    [f"nnstudio.{each.name}" for each in node.names] if node.module == "nnstudio" else [node.module]
                )
