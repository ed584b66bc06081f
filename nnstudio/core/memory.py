"""Slow results about a run, kept for as long as the run itself is."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from nnstudio.core.run import RunRecord

T = TypeVar("T")
_kept: WeakKeyDictionary[RunRecord, dict[object, Any]] = WeakKeyDictionary()


def remembered(run: RunRecord, key: object, work: Callable[[], T]) -> T:
    known = _kept.setdefault(run, {})
    if key not in known:
        known[key] = work()
    return known[key]
