"""Replacing a file so that a crash or a full disk leaves the old one whole."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile
from zlib import crc32

from nnstudio.sdk import Text, UserError

PREFIX = ".nnstudio-"
ABANDONED_SECONDS = 3600


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside `path`. Once it is written and on disk, it takes the place of `path`."""
    target = path.resolve()  # write through a link, not over it
    family = f"{PREFIX}{crc32(os.fsencode(target.name)):08x}-"
    temporary = target.with_name(f"{family}{secrets.token_hex(4)}{target.suffix}")
    try:
        if target.exists() and not target.is_file():
            raise UserError(Text("“{path}” is not a file. Choose another name.", path=path))
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        temporary.touch(exist_ok=False)
        _sweep(temporary, family)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    except OSError as error:
        raise UserError(_why_not_saved(path, error)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def stamp(path: Path) -> str:
    """Tells a project's versions apart by their checksums, since file times can be coarse. Empty for no file."""
    try:
        with ZipFile(path) as archive:
            return f"{crc32(repr([(each.CRC, each.file_size) for each in archive.infolist()]).encode()):08x}"
    except (OSError, BadZipFile, ValueError, NotImplementedError):
        return "unreadable" if os.path.lexists(path) else ""


def _sweep(temporary: Path, family: str) -> None:
    """Remove what killed saves left. A living rival for the same file then fails, rather than win unnoticed."""
    for other in temporary.parent.glob(f"{PREFIX}{'[0-9a-f]' * 8}-*"):
        with suppress(OSError):
            old = time.time() - other.stat().st_mtime > ABANDONED_SECONDS
            if other != temporary and (old or other.name.startswith(family)):
                other.unlink()


def _why_not_saved(path: Path, error: OSError) -> str:
    if error.errno == errno.ENOSPC:
        return Text(
            "The disk is full, so “{path}” was not saved. Any earlier copy is unchanged. "
            "Free some space or save somewhere else.",
            path=path,
        )
    if isinstance(error, PermissionError):
        return Text("“{path}” is read-only or open in another program. Close it there or save elsewhere.", path=path)
    if isinstance(error, FileNotFoundError) and path.resolve().parent.is_dir():
        return Text("Another window or program wrote “{path}” at the same time, so this was not saved.", path=path)
    if isinstance(error, FileNotFoundError):
        return Text("The folder “{folder}” does not exist. Make it or choose another.", folder=path.parent)
    return Text("“{path}” was not saved ({reason}). Any earlier copy is unchanged.", path=path, reason=error.strerror)


def check_output(output: Path, *inputs: Path) -> None:
    """Refuse before the work, not after it."""
    if not output.absolute().parent.is_dir():
        raise UserError(Text("The folder “{folder}” does not exist. Make it or choose another.", folder=output.parent))
    if output.exists() and any(file.exists() and output.samefile(file) for file in inputs):
        raise UserError(
            Text("The output would replace “{path}”, which is being read. Choose another name.", path=output)
        )
