"""The files of a folder or a zip as one table, with the folders' names as classes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from nnstudio.core.reading.findings import Findings, listed
from nnstudio.core.reading.media import headings
from nnstudio.core.reading.media.cells import media_frame, note_likeness
from nnstudio.core.reading.media.lists import Listed, listed_cells
from nnstudio.core.reading.media.members import Member, sorted_out
from nnstudio.core.reading.media.tables import TableReader
from nnstudio.core.reading.media.takes import CLASS, PICTURE, Take
from nnstudio.core.reading.media.windows import recordings_frame
from nnstudio.core.reading.opening import importer_for, request_for, too_large
from nnstudio.core.registry import blame
from nnstudio.core.source import Ambiguous, ReadChoices
from nnstudio.sdk import Context, Picture, Recording, Text, UserError, fresh_name
from nnstudio.sdk.formats import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from nnstudio.sdk.media import MediaKind
from nnstudio.sdk.threads import in_parallel, own_threads

FILE = "File"
BLOCK = 64  # files between two looks at the size so far
THREADED_BYTES = 20_000  # smaller files take less time to decode than threads take to pass the lock around
Content = Picture | list[Take] | UserError


def folder_frame(
    name: str,
    members: list[Member],
    choices: ReadChoices,
    findings: Findings,
    ctx: Context,
    kind: MediaKind | None = None,
) -> pd.DataFrame:
    """`kind` is given for a single file, whose content has decided it."""
    wanted, tables = members, list[Member]()
    if kind is None:
        kind, wanted, tables = sorted_out(name, members, choices)
    if choices.like and choices.holds != f"{kind}s":
        raise UserError(Text("“{name}” does not hold the kind of values that the model learned from.", name=name))
    table, cells = listed_cells(wanted, tables, choices, findings, ctx)
    used = {*wanted, table}
    if spare := [member.name for member in members if member not in used]:
        findings.note(Text("Other files were passed over: {names}.", names=listed(spare)))
    others = _other_cells(wanted, cells, choices, findings)
    reader = TableReader(choices, findings, ctx)
    contents = _each(name, list(others), lambda member: _content(member, kind, choices, reader, ctx), ctx)
    failed = _tell_of_failures(dict(zip(others, contents, strict=True)), findings)
    rows = [
        (member, found, row | ({FILE: member.name} if failed and choices.as_written else {}))
        for (member, row), found in zip(others.items(), contents, strict=True)
        if choices.as_written or not isinstance(found, UserError)
    ]
    if kind == "picture":
        title = choices.like.columns[0] if choices.like else fresh_name(PICTURE, rows[0][2])
        frame = media_frame([{title: got if isinstance(got, Picture) else None} | row for _, got, row in rows], choices)
    else:
        takes = [
            replace(take, others=take.others | row)
            for member, found, row in rows
            for take in (found if isinstance(found, list) else [Take(member.name, {})])
        ]
        frame = recordings_frame(takes, choices, findings, ctx)
    note_likeness(frame, choices, findings)
    return frame


def _tell_of_failures(contents: dict[Member, Content], findings: Findings) -> bool:
    errors = {member.name: found for member, found in contents.items() if isinstance(found, UserError)}
    if len(errors) == len(contents):
        raise next(iter(errors.values()))
    if errors:
        names = listed(list(errors), 20)
        findings.note(Text("Files that could not be read: {count} ({names}).", count=len(errors), names=names))
        findings.notes += [error.message for error in list(errors.values())[:3]]
    return bool(errors)


def _each(name: str, members: list[Member], read: Callable[[Member], Content], ctx: Context) -> list[Content]:
    contents, size = list[Content](), 0
    with own_threads() as threads:
        for first in range(0, len(members), BLOCK):
            block = members[first : first + BLOCK]
            count = threads if sum(member.size for member in block) > THREADED_BYTES * len(block) else 1
            shares = in_parallel(lambda at: [read(member) for member in block[at::count]], count)  # noqa: B023
            contents += [shares[at % count][at // count] for at in range(len(block))]
            size += sum(map(_bytes, contents[first:]))
            ctx.report(len(contents) / len(members))
            # The first files stand for the rest, so that the refusal comes early.
            if size > MAX_UNPACKED_BYTES or size * len(members) / len(contents) > 2 * MAX_UNPACKED_BYTES:
                message = Text(
                    "“{name}” would take more than {limit} MB of memory, which is the limit. "
                    "Use fewer files, or a smaller size for pictures.",
                    name=name,
                    limit=MAX_UNPACKED_BYTES // 10**6,
                )
                raise UserError(message)
    return contents


def _bytes(content: Content) -> int:
    if isinstance(content, list):
        return sum(samples.nbytes for take in content for samples in take.channels.values())
    return content.pixels.nbytes if isinstance(content, Picture) else 0


def _content(member: Member, kind: MediaKind, choices: ReadChoices, tables: TableReader, ctx: Context) -> Content:
    ctx.check()
    try:
        if member.size > MAX_FILE_BYTES:
            raise too_large(member.name)
        request = request_for(member.name, member.read(), choices, ctx)
        importer = importer_for(request, kind)
        if importer.holds is None:
            return tables.takes(importer, request)
        with blame(importer):
            cells = importer.read(request, ctx).media
    except Ambiguous:
        raise
    except UserError as error:
        return error
    first = next(iter(cells.values()))
    if isinstance(first, Picture):
        return first
    assert isinstance(first, Recording)
    channels = {name: cell.samples for name, cell in cells.items() if isinstance(cell, Recording)}
    return [Take(member.name, channels, first.rate)]


def _other_cells(members: list[Member], cells: Listed, choices: ReadChoices, findings: Findings) -> Listed:
    """Each file's class, and whatever a list says of it."""
    classes, splits = headings.classes_of_folders([member.parts[:-1] for member in members])
    if cells and headings.only_splits(set(classes)):  # the list has the classes
        classes, splits = [None] * len(members), sorted({*splits, *filter(None, classes)})
    if len(splits) > 1 and not choices.like:
        message = Text(
            "The folders {names} were read together. Training sets aside its own rows for the test.",
            names=listed(splits),
        )
        findings.note(message)
    if choices.classes == "names":
        classes = [*headings.classes_of_files([PurePosixPath(member.name).stem for member in members])]
    elif not (any(classes) or cells or choices.like) and len(members) > 1:
        message = Text("There are no folders to give the classes. Type them in, or put each class in its own folder.")
        findings.offer(message, Text("Take the classes from the file names"), classes="names")
    labels = dict(zip(members, classes, strict=True))
    # If a column of the list parts the files as the folders do, a second copy of the class would give it away.
    names = next(iter(cells.values()), {})
    told = [name for name in names if _same_parting([(labels[member], row[name]) for member, row in cells.items()])]
    column = None if not any(classes) else next(iter(told), fresh_name(CLASS, names))
    return {
        member: ({column: labels[member]} if column and (not told or isinstance(names[column], str)) else {})
        | cells.get(member, {})
        for member in dict.fromkeys([*cells, *members])
    }


def _same_parting(pairs: list[tuple[Any, Any]]) -> bool:
    return len(set(pairs)) == len({left for left, _ in pairs}) == len({right for _, right in pairs})
