"""Fetches a file's bytes, within the limits, and finds the importer that knows them."""

import gzip
import io
import logging
import zlib
from dataclasses import replace
from pathlib import Path

from nnstudio.core.registry import PluginFailure, blame, registry
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Context, Importer, Text, UserError
from nnstudio.sdk.formats import MAX_FILE_BYTES, PICTURE_SIDE, Request
from nnstudio.sdk.media import MediaKind

log = logging.getLogger(__name__)


def file_request(path: Path, choices: ReadChoices, ctx: Context) -> Request:
    try:
        if not path.exists():
            raise UserError(Text("There is no file “{path}”. Check its name and its folder.", path=path))
        if not path.is_file():
            raise UserError(Text("“{path}” is not a file. Choose a spreadsheet or a text file.", path=path))
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large(path.name)
        data = path.read_bytes()
    except OSError as error:
        message = Text(
            "“{path}” could not be opened ({reason}). Close it in other programs, or copy it to another folder.",
            path=path,
            reason=error.strerror,
        )
        raise UserError(message) from error
    return request_for(path.name, data, choices, ctx)


def request_for(name: str, data: bytes, choices: ReadChoices, ctx: Context) -> Request:
    if not data:
        raise UserError(Text("“{name}” is empty. Save or export it again.", name=name))
    side = choices.picture_side or PICTURE_SIDE
    request = Request(name, data, choices.sheet, choices.encoding, choices.separator, side, choices.gathers)
    return replace(request, data=_unpacked(request, ctx)) if data.startswith(b"\x1f\x8b") else request


def too_large(name: str) -> UserError:
    message = Text(
        "“{name}” is larger than {limit} MB, which is the limit. Split it into smaller files.",
        name=name,
        limit=MAX_FILE_BYTES // 10**6,
    )
    return UserError(message)


class UnknownFormat(UserError):
    pass


def importer_for(request: Request, holds: MediaKind | None = None) -> Importer:
    """With `holds`, only one that can give such cells: any table may be a recording."""
    importers: list[type[Importer]] = registry().of_kind(Importer.kind)
    for cls in importers:
        if holds and (cls.holds or "recording") != holds:
            continue
        try:
            with blame(cls):
                if (importer := cls()).recognises(request.data):
                    return importer
        except PluginFailure:  # one broken importer must not keep every other format from opening
            log.warning("Importer %s failed to look at a file", cls.id, exc_info=True)
    messages = {
        None: Text(
            "“{name}” is not a table in a format that NN Studio reads. Open it in Excel and save it as .xlsx or .csv.",
            name=request.name,
        ),
        "picture": Text("“{name}” is not a picture that NN Studio reads. Save it as PNG or JPEG.", name=request.name),
        "recording": Text(
            "“{name}” is not a recording that NN Studio reads. Save it as WAV or CSV.", name=request.name
        ),
    }
    raise UnknownFormat(messages[holds])


def _unpacked(request: Request, ctx: Context) -> bytes:
    try:
        with gzip.open(io.BytesIO(request.data)) as packed:
            while packed.read(1 << 20):  # measured before any of it is kept
                ctx.check()
                request.check_size(unpacked=packed.tell())
        return gzip.decompress(request.data)
    except (OSError, EOFError, zlib.error):
        raise request.damaged() from None
