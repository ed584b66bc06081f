"""Loads large modules off the GUI thread: pandas after the first paint, and plots and pages with the first job."""

import gc
import linecache
from contextlib import suppress
from functools import cache
from importlib import import_module
from threading import Lock, Thread

from nnstudio.core.registry import registry

PAGES = ("data", "model", "training", "results", "use")
_lock = Lock()


def begin() -> None:
    Thread(target=_load, args=("nnstudio.api",), daemon=True).start()


def finish() -> None:
    """Call before importing any of them: two threads in one import can see half-made modules."""
    for name in ("nnstudio.api", "pyqtgraph", "scipy.linalg", *(f"nnstudio.gui.pages.{page}" for page in PAGES)):
        _load(name)


@cache
def ready_tabs() -> None:
    """Listing a run's tabs checks the options of each, and pydantic builds those checks on first use."""
    for analysis in registry().of_kind("analysis"):
        with suppress(Exception):  # its tab will show the failure
            analysis.Options.model_rebuild()


@cache
def _load(name: str) -> None:
    with _lock:
        import_module(name)
        linecache.clearcache()  # PySide has read the source of every one of those modules
        gc.freeze()  # all this lives for good, and would make each full collection a visible pause
