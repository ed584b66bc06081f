"""The user's plugin folder, and what a plugin in it may count on."""

import sys

# Left out of the installers: they need Tk, or serve only to develop Python itself.
_UNBUNDLED = {"antigravity", "ensurepip", "idlelib", "lib2to3", "this", "tkinter", "turtle", "turtledemo", "venv"}
STANDARD_LIBRARY = tuple(sorted(name for name in sys.stdlib_module_names - _UNBUNDLED if not name.startswith("_")))
LIBRARIES = ("numpy", "scipy", "pandas", "sklearn", "pydantic", "holidays", "xlsxwriter")
# What the installers bundle whole, so that any plugin may import it. Some of the standard library is for one system.
FROZEN_LIBRARIES = (*STANDARD_LIBRARY, *LIBRARIES, "nnstudio.sdk", "nnstudio.testing")
