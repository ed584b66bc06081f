"""NN Studio: build neural-network models from tables. See docs/python.md."""

from importlib import import_module

TYPE_CHECKING = False  # not typing's: under python -m, the current folder is still on the path here
if TYPE_CHECKING:
    from typing import Any

__version__ = "0.1.0"
__all__ = ["Run", "UserError", "load", "read", "train"]


def __getattr__(name: str) -> "Any":
    # The verbs need pandas, which neither the window's first paint nor a plugin's import should wait for.
    if name in __all__:
        return getattr(import_module("nnstudio.api"), name)
    raise AttributeError(f"module 'nnstudio' has no attribute {name!r}")
