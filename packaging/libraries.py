"""Prints the modules that a plugin may import and that the source install can. The proofs try each when frozen."""

import pkgutil
import sys
from contextlib import redirect_stdout, suppress
from importlib import import_module

from contents import LEFT_OUT_FOLDERS, LEFT_OUT_MODULES

from nnstudio.core.plugin_folder import FROZEN_LIBRARIES


def importable(name: str) -> list[str]:
    """A module, and its public parts two levels down, as in `scipy.sparse.linalg`."""
    last = name.rpartition(".")[2]
    if not (name in LEFT_OUT_MODULES or last in (*LEFT_OUT_FOLDERS, "conftest") or last.startswith("_")):
        with suppress(Exception), redirect_stdout(sys.stderr):  # for another system, or needs another library
            parts = pkgutil.iter_modules(getattr(import_module(name), "__path__", []))
            below = [found for part in parts if name.count(".") < 2 for found in importable(f"{name}.{part.name}")]
            return [name, *below]
    return []


if __name__ == "__main__":
    for library in FROZEN_LIBRARIES:
        print(*importable(library))
