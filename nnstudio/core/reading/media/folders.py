"""The files of a folder or a zip as one table, with the folders' names as classes."""

import mimetypes
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from nnstudio.core.reading.findings import Findings, listed
from nnstudio.core.reading.media import headings
from nnstudio.core.reading.media.cells import media_frame, note_likeness
from nnstudio.core.reading.media.layouts import takes_of
from nnstudio.core.reading.media.members import Member
from nnstudio.core.reading.media.takes import CLASS, PICTURE, RECORDING, Take
from nnstudio.core.reading.media.windows import recordings_frame
from nnstudio.core.reading.opening import importer_for, request_for, too_large
from nnstudio.core.reading.sheets import sheet_frame
from nnstudio.core.registry import blame, registry
from nnstudio.core.source import Ambiguous, ReadChoices
from nnstudio.sdk import Context, Importer, Picture, Recording, Text, UserError
from nnstudio.sdk.formats import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, Request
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
    if kind is None:
        kind, members = _wanted(name, members, choices, findings)
    if choices.like and choices.holds != f"{kind}s":
        raise UserError(Text("“{name}” does not hold the kind of values that the model learned from.", name=name))
    contents = _each(name, members, lambda member: _content(member, kind, choices, findings, ctx), ctx)
    failures = {m.name: found for m, found in zip(members, contents, strict=True) if isinstance(found, UserError)}
    if len(failures) == len(members):
        raise next(iter(failures.values()))
    if failures:
        message = Text(
            "Files that could not be read: {count} ({names}).", count=len(failures), names=listed([*failures], 12)
        )
        findings.notes += [message, *(error.message for error in list(failures.values())[:3])]
    rows = [
        (member, found, others | ({FILE: member.name} if failures and choices.as_written else {}))
        for member, found, others in zip(members, contents, _classes(members, choices, findings), strict=True)
        if choices.as_written or not isinstance(found, UserError)
    ]
    if kind == "picture":
        title = choices.like.columns[0] if choices.like else PICTURE
        cells = [{title: found if isinstance(found, Picture) else None} | others for _, found, others in rows]
        frame = media_frame(cells, choices)
    else:
        takes = [
            replace(take, others=take.others | others)
            for member, found, others in rows
            for take in (found if isinstance(found, list) else [Take(member.name, {})])
        ]
        frame = recordings_frame(takes, choices, findings, ctx)
    note_likeness(frame, choices, findings)
    return frame


def _wanted(
    name: str, members: list[Member], choices: ReadChoices, findings: Findings
) -> tuple[MediaKind, list[Member]]:
    """The commonest sort of file, since a folder also holds notes, lists and previews."""
    sorts = {suffix: cls.holds or "table" for cls in registry().of_kind(Importer.kind) for suffix in cls.suffixes}
    for suffix in {member.suffix for member in members} - sorts.keys():
        family = (mimetypes.guess_type(f"a{suffix}")[0] or "").partition("/")[0]
        sorts[suffix] = {"image": "picture", "audio": "recording"}.get(family, "")
    found = {sort: [m for m in members if sorts[m.suffix] == sort] for sort in ("picture", "recording", "table")}
    allowed = {"pictures": ["picture"], "recordings": ["recording", "table"]}.get(choices.holds or "", found)
    sort = max(found, key=lambda sort: (bool(found[sort]) and sort in allowed, len(found[sort])))
    if not found[sort]:
        raise UserError(Text("“{name}” holds no pictures, recordings or tables. Choose another folder.", name=name))
    # WAV files and tables may be recordings of one set, but the lists that lie above the class folders are not.
    depth = min(len(member.parts) for member in found[sort])
    deep = max(len(member.parts) for member in found[sort])
    wanted = [m for m in found[sort] if sort != "table" or depth == deep or len(m.parts) > depth or choices.like]
    if sort != "picture" and (beside := found["table" if sort == "recording" else "recording"]):
        places = {m.parts[:-1] for m in wanted}
        taken = {*wanted, *(m for m in beside if len(m.parts) >= deep and m.parts[:-1] not in places)}
        wanted = [member for member in members if member in taken]
    if len(wanted) < len(members):
        names = {member.name for member in wanted}
        others = [member.name for member in members if member.name not in names]
        findings.note(Text("Other files were passed over: {names}.", names=listed(others)))
    return "picture" if sort == "picture" else "recording", wanted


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


def _content(member: Member, kind: MediaKind, choices: ReadChoices, findings: Findings, ctx: Context) -> Content:
    ctx.check()
    try:
        if member.size > MAX_FILE_BYTES:
            raise too_large(member.name)
        request = request_for(member.name, member.read(), choices, ctx)
        importer = importer_for(request, kind)
        if importer.holds is None:
            return _table_takes(importer, request, choices, findings, ctx.silent())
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


def _table_takes(
    importer: Importer, request: Request, choices: ReadChoices, findings: Findings, ctx: Context
) -> list[Take]:
    frame, sheet, own = sheet_frame(importer, request, choices.changed(holds="recordings"), ctx)
    if not (takes := takes_of(request.name, frame, choices, own, in_folder=True)):
        raise UserError(Text("“{name}” holds no recording.", name=request.name))
    findings.settle("layout", own.taken["layout"])
    findings.taken |= {key: own.taken[key] for key in ("encoding", "separator") if key in own.taken}
    if own.unreadable:
        cell = own.unreadable[0]
        findings.note(Text("In “{name}”, cells such as “{value}” are not numbers.", name=request.name, value=cell.text))
    apart = own.taken["layout"] != "log"
    return [
        replace(
            take,
            name=f"{request.name}: {take.name}" if apart else take.name,
            channels=take.channels if len(take.channels) > 1 else {RECORDING: next(iter(take.channels.values()))},
            rate=sheet.rate or take.rate,
            source=request.name if apart or take.source else "",
            start=take.start + at * take.length * apart,
            others={} if own.taken["layout"] == "columns" else take.others,
        )
        for at, take in enumerate(takes)
    ]


def _classes(members: list[Member], choices: ReadChoices, findings: Findings) -> list[dict[str, Any]]:
    classes, splits = headings.classes_of_folders([member.parts[:-1] for member in members])
    if len(splits) > 1 and not choices.like:
        message = Text(
            "The folders {names} were read together. Training sets aside its own rows for the test.",
            names=listed(splits),
        )
        findings.note(message)
    if choices.classes == "names":
        stems = [PurePosixPath(member.name).stem for member in members]
        return [{CLASS: label} for label in headings.classes_of_headings(stems) or stems]
    if any(classes):
        return [{CLASS: label} for label in classes]
    if len(members) > 1 and not choices.like:
        message = Text("There are no folders to give the classes. Type them in, or put each class in its own folder.")
        findings.offer(message, Text("Take the classes from the file names"), classes="names")
    return [{} for _ in members]
