"""A table that lies beside a folder's files and says more about each, such as its class."""

from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from nnstudio.core.reading.findings import Findings
from nnstudio.core.reading.labels import label_key
from nnstudio.core.reading.media.cells import records
from nnstudio.core.reading.media.members import Member
from nnstudio.core.reading.opening import importer_for, request_for
from nnstudio.core.reading.sheets import sheet_frame
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Context, Text, UserError

MOST_TRIED, MOST_BYTES = 3, 50_000_000
Listed = dict[Member, dict[str, Any]]


def listed_cells(
    members: list[Member], tables: list[Member], choices: ReadChoices, findings: Findings, ctx: Context
) -> tuple[Member | None, Listed]:
    """The list, and each file's other cells in the order of the list."""
    for table in sorted(tables, key=lambda table: len(table.parts))[:MOST_TRIED]:
        with suppress(UserError):
            if table.size <= MOST_BYTES:
                request = request_for(table.name, table.read(), ReadChoices(), ctx)
                plain = ReadChoices(kinds=choices.kinds, date_order=choices.date_order)
                frame = sheet_frame(importer_for(request), request, plain, ctx.silent())[0]
                for name in frame.columns[:3] if frame.shape[1] > 1 else ():
                    if cells := _matched(frame, name, members):
                        findings.note(Text("The other columns were taken from “{name}”.", name=table.name))
                        return table, cells
    return None, {}


def _matched(frame: pd.DataFrame, name: str, members: list[Member]) -> Listed:
    """A list names a file by its path, its name, or its name without the suffix."""
    known: dict[str, Member | None] = {}
    for member in members:
        paths = ("/".join(member.parts[first:]) for first in range(len(member.parts)))
        for key in {label_key(text) for path in paths for text in (path, str(PurePosixPath(path).with_suffix("")))}:
            known[key] = None if key in known else member
    keys = [label_key(str(cell).replace("\\", "/").removeprefix("./")) for cell in frame[name]]
    found = {
        file: row for key, row in zip(keys, records(frame.drop(columns=name)), strict=True) if (file := known.get(key))
    }
    # A list with several rows to a file, as of boxes drawn on pictures, does not describe whole files.
    return found if 2 * len(found) >= len(members) and len(set(keys)) > 0.9 * len(keys) else {}
