"""A table that lies beside a folder's files and says more about each, such as its class."""

from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from nnstudio.core.reading.cells import spell
from nnstudio.core.reading.findings import Findings
from nnstudio.core.reading.labels import as_number, label_key
from nnstudio.core.reading.media.cells import records
from nnstudio.core.reading.media.headings import COUNTER, unnamed
from nnstudio.core.reading.media.members import Member
from nnstudio.core.reading.media.takes import CLASS
from nnstudio.core.reading.opening import importer_for, request_for
from nnstudio.core.reading.sheets import sheet_frame
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Context, Text, UserError, names_of

MOST_TRIED, MOST_BYTES = 3, 50_000_000
Listed = dict[Member, dict[str, Any]]
Known = dict[str, Member | None]  # None if several files go by that name


def listed_cells(
    members: list[Member], tables: list[Member], choices: ReadChoices, findings: Findings, ctx: Context
) -> tuple[Member | None, Listed]:
    """The list, and each file's other cells in the order of the list."""
    known = _names(members) if tables else {}
    for table in sorted(tables, key=lambda table: len(table.parts))[:MOST_TRIED]:
        with suppress(UserError):
            if table.size <= MOST_BYTES:
                request = request_for(table.name, table.read(), ReadChoices(), ctx)
                plain = ReadChoices(kinds=choices.kinds, date_order=choices.date_order)
                read = partial(sheet_frame, importer_for(request), request, ctx=ctx.silent())
                frame = read(plain)[0]
                # A heading that names a file, which no row does, is the list's first row.
                if any(_lone_file(frame, name, known) for name in frame.columns[:3]):
                    frame = read(plain.changed(header=0))[0]
                if cells := _best_match(frame, known, len(members)):
                    findings.note(Text("The other columns were taken from “{name}”.", name=table.name))
                    return table, cells
    return None, {}


def _names(members: list[Member]) -> Known:
    """A list names a file by its path, its name, or its name without the suffix, where 007 may have become 7."""
    known: Known = {}
    unpadded: Known = {}
    for member in members:
        paths = ("/".join(member.parts[first:]) for first in range(len(member.parts)))
        for key in {label_key(text) for path in paths for text in (path, str(PurePosixPath(path).with_suffix("")))}:
            known[key] = None if key in known else member
            if short := as_number(key):
                unpadded[short] = None if short in unpadded else member
    return unpadded | known


def _file(cell: object, known: Known) -> Member | None:
    """A path may begin above the folder that was opened."""
    parts = label_key(spell(cell)).replace("\\", "/").removeprefix("./").split("/")
    tails = ["/".join(parts[first:]) for first in range(len(parts))]
    whole = (file for tail in tails[1:] if (file := known.get(tail)) and label_key(file.name) == tail)
    return known.get(tails[0]) or next(whole, None)


def _lone_file(frame: pd.DataFrame, name: str, known: Known) -> bool:
    file = _file(name, known)
    return bool(file) and all(_file(cell, known) is not file for cell in frame.iloc[:, :3].to_numpy().ravel())


def _best_match(frame: pd.DataFrame, known: Known, count: int) -> Listed:
    """A column that only counts the rows fits 1.png and 2.png too, so any other that fits comes before it."""
    names: list[str] = list(frame.columns[:3]) if frame.shape[1] > 1 else []
    texts = names_of(frame, "text")
    names.sort(key=lambda name: (name not in texts, bool(COUNTER.fullmatch(name) or name == "Column 1")))
    return next(filter(None, (_matched(frame, name, known, count) for name in names)), {})


def _matched(frame: pd.DataFrame, name: str, known: Known, count: int) -> Listed:
    files, others = [_file(cell, known) for cell in frame[name]], frame.drop(columns=name)
    if len(others.columns) == 1 and unnamed(others.columns[0]):
        others.columns = pd.Index([CLASS])
    spellings = set(zip(files, map(label_key, map(str, frame[name])), strict=True))
    fits = Counter(file for file, _ in spellings)  # train/1.png and test/1.png cannot both be 1.png
    found = {file: row for file, row in zip(files, records(others), strict=True) if file and fits[file] == 1}
    # A list with several rows to a file, as of boxes drawn on pictures, does not describe whole files.
    return found if 2 * len(found) >= count and len(spellings) > 0.9 * len(files) else {}
