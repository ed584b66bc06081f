"""Saving and opening `.nnstudio` files. docs/project-files.md describes the format."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

from pandas import DataFrame
from pydantic import InstanceOf, TypeAdapter

from nnstudio import __version__
from nnstudio.core.archive import read_archive, write_archive
from nnstudio.core.atomic import check_output, replacing, stamp
from nnstudio.core.folders import is_project
from nnstudio.core.project import Project
from nnstudio.core.recipe import Recipe
from nnstudio.core.run import RunRecord
from nnstudio.core.source import Source
from nnstudio.core.table import Table
from nnstudio.core.verdict import verdict
from nnstudio.sdk import Text, UserError

FORMAT = 1
_DAMAGE = (
    BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, AttributeError, RuntimeError, MemoryError,
    OverflowError, OSError, TokenError, SyntaxError,
)  # fmt: skip


@dataclass(frozen=True)
class _Table:
    frame: InstanceOf[DataFrame]
    source: Source
    edits: tuple[dict[str, Any], ...]
    excluded: tuple[int, ...]
    pasted: str
    revision: str


@dataclass(frozen=True)
class _File:
    format: int
    written_by: str
    table: _Table | None
    recipe: Recipe
    runs: tuple[RunRecord, ...]
    chosen: int
    analyses: dict[str, dict[str, Any]]
    attached: dict[str, _Table]


def check_project_path(path: Path) -> None:
    if path.is_file() and path.stat().st_size and not is_project(path):
        raise UserError(Text("“{path}” is not a project, and would be lost. End the name in .nnstudio.", path=path))


def save_project(project: Project, path: Path, over: str | None = None) -> str:
    """Returns the new file's stamp. Given `over`, it replaces only the version that has that stamp."""
    check_project_path(path)
    with replacing(path) as temporary:
        write_project(project, temporary)
        if over is not None and stamp(path) != over:
            raise UserError(
                Text("Another window or program wrote “{path}” at the same time, so this was not saved.", path=path)
            )
        return stamp(temporary)


def write_project(project: Project, path: Path) -> None:
    with path.open("wb") as file:
        write_archive(file, {"format": FORMAT, "written_by": __version__, **vars(project)})


def open_project(path: Path) -> Project:
    try:
        file = path.open("rb")
    except OSError as error:
        raise UserError(Text("“{path}” cannot be opened ({reason}).", path=path, reason=error.strerror)) from error
    try:
        with file:
            tree = read_archive(file)
        if tree["format"] > FORMAT:
            message = Text(
                "“{name}” was saved by a newer NN Studio ({version}). Update NN Studio to open it.",
                name=path.name,
                version=tree.get("written_by", "?"),
            )
            raise UserError(message)
        content = _checker().validate_python(tree)
        for run in content.runs:
            verdict(run)  # every page that shows a run begins with this
        table = _table(content.table) if content.table else None
        attached = {slot: _table(each) for slot, each in content.attached.items()}
    except _DAMAGE as error:
        message = Text("“{name}” is damaged, or is not an NN Studio project. Try another copy of it.", name=path.name)
        raise UserError(message) from error
    return Project(table, content.recipe, content.runs, content.chosen, content.analyses, attached)


def open_trained(path: Path, output: Path | None = None) -> tuple[Project, RunRecord]:
    """`output` is the file that is going to be made from it."""
    project = open_project(path)
    if output:
        check_output(output, path, *project.files)
    if project.run is None:
        raise UserError(Text("“{path}” holds no trained model yet. Open it in the window and press Train.", path=path))
    return project, project.run


@cache
def _checker() -> TypeAdapter[_File]:
    return TypeAdapter(_File)


def _table(stored: _Table) -> Table:
    if not all(0 <= row < len(stored.frame) for row in stored.excluded):
        raise ValueError("an excluded row is not in the table")
    return Table(**vars(stored))
