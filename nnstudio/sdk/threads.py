"""Spreading large NumPy calls over the cores."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")

# BLAS limits are process-wide, so overlapping jobs share one: the first sets it and the last lifts it.
_lock, _limit = Lock(), ExitStack()
_holders: list[int] = []
_spread = ContextVar("spread", default=False)


@contextmanager
def own_threads() -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many it had, for the caller to use on whole blocks of work.

    That also spreads the work between the matrix products, and keeps BLAS's idle threads, which spin for a tenth of a
    second after each call, off the cores.
    """
    with _lock:
        if _holders:
            threads = _holders[0]
        else:
            threads = min((library.num_threads for library in _blas().lib_controllers), default=1)
            _limit.enter_context(_blas().limit(limits=1))
        _holders.append(threads)
    try:
        yield threads
    finally:
        with _lock:
            _holders.pop()
            if not _holders:
                _limit.close()


def in_parallel(work: Callable[[int], T], count: int) -> list[T]:
    """`work(0)` in this thread, and `work(1)` and so on in others, under this thread's NumPy settings.

    Work that is itself a part of such a call has no cores to spare, and takes its parts in turn.
    """
    if count == 1 or _spread.get():
        return [work(index) for index in range(count)]
    mark = _spread.set(True)
    others = [_pool(os.getpid()).submit(copy_context().run, work, index) for index in range(1, count)]
    try:
        return [work(0), *(other.result() for other in others)]
    finally:
        _spread.reset(mark)
        for other in others:
            other.exception()  # none may go on using the caller's buffers


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(os.cpu_count())


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)

    return ThreadpoolController().select(user_api="blas")
