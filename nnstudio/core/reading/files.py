"""From a file, a folder or the clipboard to a Table."""

import re
from pathlib import Path

from nnstudio.core.folders import is_project
from nnstudio.core.reading.findings import Findings
from nnstudio.core.reading.media.folders import folder_frame
from nnstudio.core.reading.media.gathering import gathered
from nnstudio.core.reading.media.members import Member, folder_members, zip_members
from nnstudio.core.reading.opening import UnknownFormat, file_request, importer_for, request_for
from nnstudio.core.reading.sheets import sheet_frame
from nnstudio.core.reading.unpivoting import unpivoted
from nnstudio.core.registry import registry
from nnstudio.core.source import FOLDER, ReadChoices, Source
from nnstudio.core.table import Table
from nnstudio.sdk import Context, Importer, Text, UserError, media_names
from nnstudio.sdk.formats import Request
from nnstudio.sdk.media import MediaKind


def read_table(path: Path, choices: ReadChoices, ctx: Context) -> Table:
    place = path.absolute()
    if path.is_dir():
        return _read_files(
            Source(place.name, str(place), FOLDER), folder_members(place, choices.only, ctx), choices, ctx
        )
    if is_project(path):
        raise UserError(Text("“{name}” is a project, not a table.", name=path.name))
    request = file_request(path, choices, ctx)
    try:
        importer = importer_for(request)
    except UnknownFormat:
        if not request.data.startswith(b"PK"):
            raise
        members = zip_members(request)
        if len(members) != 1:
            return _read_files(Source(place.name, str(place), FOLDER), members, choices, ctx)
        request = request_for(members[0].parts[-1], members[0].read(), choices, ctx)
        importer = importer_for(request)
    return _read(importer, request, str(place), choices, ctx)


def read_pasted(text: str, choices: ReadChoices, ctx: Context) -> Table:
    """Rows from the clipboard. A spreadsheet puts tabs between cells, so a pasted 1,5 is one number."""
    from_sheet = "\t" in text or re.match(r"\s*-?[\d.]+,\d+[\r\n]", text + "\n")
    separator = choices.separator or ("tab" if from_sheet else None)
    request = Request(Text("Pasted rows"), text.encode(errors="replace"), None, "utf-8", separator)
    return _read(registry().find("importer", "text")(), request, None, choices, ctx)


def _read(importer: Importer, request: Request, path: str | None, choices: ReadChoices, ctx: Context) -> Table:
    if importer.holds:
        member = Member((request.name,), len(request.data), lambda: request.data)
        return _read_files(Source(request.name, path, importer.title), [member], choices, ctx, importer.holds)
    frame, sheet, findings = sheet_frame(importer, request, choices, ctx)
    rows = len(frame)
    frame = unpivoted(frame, findings) if choices.unpivot else frame
    frame = gathered(request.name, frame, choices, findings, ctx, sheet.rate)
    ctx.report(1)
    source = findings.added_to(Source(request.name, path, importer.title, sheets=tuple(sheet.sheets)), choices)
    kept = [name for name in findings.blanked if name in frame and name not in media_names(frame)]
    return Table(frame, source, blanked={name: findings.blanked[name] for name in kept if len(frame) == rows})


def _read_files(
    source: Source, members: list[Member], choices: ReadChoices, ctx: Context, kind: MediaKind | None = None
) -> Table:
    findings = Findings()
    frame = folder_frame(source.name, members, choices, findings, ctx, kind)
    return Table(frame, findings.added_to(source, choices))
