"""Saving a table in the format that its file name asks for."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nnstudio.core.atomic import replacing
from nnstudio.core.option_checks import validated
from nnstudio.core.registry import blame, registry
from nnstudio.sdk import Context, TableWriter, Text, UserError, media_names

if TYPE_CHECKING:
    from pandas import DataFrame


def write_table(frame: DataFrame, path: Path, ctx: Context, options: Mapping[str, Any] | None = None) -> None:
    """Write every row of `frame`, or leave `path` as it was. `options` are the writer's."""
    writer = writer_for(path)
    frame = frame.assign(**{name: frame[name].map(str, na_action="ignore") for name in media_names(frame)})
    values = dict(validated(writer.Options, options or {}))
    with replacing(path) as temporary, blame(writer, OSError):  # `replacing` has the words for a full disk
        writer(**values).write(frame, temporary, ctx)


def writer_for(path: Path) -> type[TableWriter]:
    writers: list[type[TableWriter]] = registry().of_kind(TableWriter.kind)
    for writer in writers:
        if path.suffix.lower() in writer.suffixes:
            return writer
    known = ", ".join(suffix for writer in writers for suffix in writer.suffixes)
    raise UserError(
        Text(
            "A table cannot be saved as “{name}”. End the name with one of these: {known}.", name=path.name, known=known
        )
    )
