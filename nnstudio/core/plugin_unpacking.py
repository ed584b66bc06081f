"""Copying a plugin's files from an archive, a folder or a .py file, within limits."""

import os
import shutil
import stat
import zipfile
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from nnstudio.core.folders import is_project
from nnstudio.sdk import Text, UserError

MAX_BYTES = 200_000_000
MAX_FILES = 10_000
_NOT_SHIPPED = {"build", "dist", "tests"}


def unpack(source: Path, into: Path) -> Path:
    """Fill the empty folder `into`, and return the folder in it that holds the plugin."""
    if not source.exists():
        raise UserError(Text("There is no file or folder “{path}”. Check its name.", path=source))
    if source.is_dir():
        _copy(source, into / source.resolve().name if (source / "__init__.py").exists() else into)
    elif source.is_file() and source.suffix.lower() == ".py":
        _check_size(source, 1, source.stat().st_size)
        shutil.copyfile(source, into / f"{source.stem}.py")
    elif source.is_file() and source.suffix.lower() in (".whl", ".zip") and not is_project(source):
        _extract(source, into)
        inner = [path for path in into.iterdir() if path.name != "__MACOSX"]
        if len(inner) == 1 and inner[0].is_dir() and not (inner[0] / "__init__.py").exists():
            return inner[0]  # someone zipped the folder, not its contents
    else:
        message = Text(
            "“{name}” is not a plugin. Choose a wheel (.whl), a .zip, a .py file or a folder.", name=source.name
        )
        raise UserError(message)
    return into


def _extract(source: Path, into: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            members = archive.infolist()
            # zipfile reads no more of a member than its stated size.
            _check_size(source, len(members), sum(member.file_size for member in members))
            for member in members:
                path = PureWindowsPath(member.filename)  # which knows both slashes, and drives
                climbs = any(":" in part or not part.strip(". ") for part in path.parts)
                if path.anchor or climbs or stat.S_ISLNK(member.external_attr >> 16):
                    raise _outside(source, member.filename)
            archive.extractall(into)
    except (UserError, OSError):
        raise
    except Exception as error:  # each kind of compression has errors of its own
        message = Text("“{name}” is damaged or needs a password. Fetch a new copy.", name=source.name)
        raise UserError(message) from error


def _copy(source: Path, into: Path) -> None:
    files, size = [], 0
    for file in _shipped(source):
        if file.is_symlink() or not file.is_file():
            raise _outside(source, str(file.relative_to(source)))
        files.append(file)
        _check_size(source, len(files), size := size + file.stat().st_size)
    for file in files:
        copy = into / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _shipped(source: Path) -> Iterator[Path]:
    """Without what an author's tools leave about."""
    for parent, folders, files in os.walk(source):
        here = Path(parent)
        folders[:] = [
            name
            for name in folders
            if not name.startswith((".", "__pycache__"))
            and not (here == source and name in _NOT_SHIPPED)
            and not (here / name / "pyvenv.cfg").exists()
        ]
        links = [name for name in folders if (here / name).is_symlink()]
        yield from (here / name for name in (*links, *files) if not name.startswith("."))


def _check_size(source: Path, files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_BYTES:
        message = Text(
            "“{name}” is too large for a plugin: the limits are {megabytes} MB and {files} files, once unpacked.",
            name=source.name,
            megabytes=MAX_BYTES // 10**6,
            files=MAX_FILES,
        )
        raise UserError(message)


def _outside(source: Path, member: str) -> UserError:
    return UserError(
        Text(
            "“{name}” was refused, because “{member}” in it is a link or leads outside the plugin folder. "
            "Ask its author for a copy with ordinary files only.",
            name=source.name,
            member=repr(member)[1:-1][:200],
        )
    )
