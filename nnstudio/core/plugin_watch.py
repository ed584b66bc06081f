"""Safe mode. A mark lies on disk during each risky part of starting, and one that is left behind tells of a crash."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nnstudio.core.plugin_folder import made_folder, plugin_folder, switch_off, switched_off

SAFE_MODE = "NNSTUDIO_SAFE_MODE"  # if set, only our own plugins load
HUNG_SECONDS = 60
_MARKS, _WINDOW = ".starting", "_window"  # no package's key has an underscore


@contextmanager
def watching(key: str) -> Iterator[None]:
    """The mark stays only if the process dies, or an exception escapes."""
    mark = plugin_folder() / _MARKS / f"{key}.{os.urandom(6).hex()}"
    with ExitStack() as stack:
        with suppress(OSError):  # a full or read-only disk is no reason not to start
            made_folder(_MARKS)
            file = stack.enter_context(mark.open("wb", buffering=0))
            _lock(file)
            file.write(b"1")  # only now does it count
            stack.push(lambda kind, error, trace: None if isinstance(error, Exception) else _clear(file, mark))
        yield


def watching_window() -> AbstractContextManager[None]:
    return watching(_WINDOW)


def recover(keys: Sequence[str]) -> None:
    """Switch off the plugin that was loading in a crash or, if none was, all of `keys` that were on."""
    marks = [mark for mark in (plugin_folder() / _MARKS).glob("*.*") if _abandoned(mark)]
    with suppress(OSError):
        culprits = {mark.stem for mark in marks} - {_WINDOW}
        for key in culprits:
            switch_off(key, "loading")
        for key in set(keys) - set(switched_off()) if marks and not culprits else ():
            switch_off(key, "start")
        for mark in marks:
            mark.unlink()


def _clear(file: BinaryIO, mark: Path) -> None:
    with suppress(OSError):
        file.truncate(0)  # before the lock goes
        file.close()
        mark.unlink()


def _abandoned(mark: Path) -> bool:
    """The system frees a lock when its process dies, which tells a crash from a second copy that is starting too."""
    with suppress(OSError):
        if (about := mark.stat()).st_size and time.time() - about.st_mtime > HUNG_SECONDS:
            return True
        if about.st_size:
            with mark.open("rb+", buffering=0) as file:
                _lock(file)
                return bool(file.read())
    return False


def _lock(file: BinaryIO) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
