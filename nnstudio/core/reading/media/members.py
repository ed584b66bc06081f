"""Lists the files in a folder or a zip, within the limits, and picks those that hold its data."""

import io
import mimetypes
import os
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from nnstudio.core.registry import registry
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Context, Importer, Text, UserError
from nnstudio.sdk.formats import Request
from nnstudio.sdk.media import MediaKind

MAX_FILES = 100_000
MAX_FOLDER_BYTES = 20_000_000_000
_JUNK = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|@eaDir", re.I)
_NOT_DATA = re.compile(r"(read_?me|licen[cs]e|notes?|labels?|metadata|classes|说明|标签)\.\w+", re.I)
_UTF8_NAMES = 0x800


@dataclass(frozen=True, eq=False)
class Member:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]  # raises UserError

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        return "." + self.parts[-1].rpartition(".")[2].lower()


def folder_members(folder: Path, only: list[str], ctx: Context) -> list[Member]:
    def found() -> Iterator[Member]:
        seen = set[str]()
        for place, folders, files in os.walk(folder, followlinks=True):
            ctx.check()
            if only and not seen:
                folders[:], files = ([name for name in names if name in only] for names in (folders, files))
            seen.add(os.path.realpath(place))
            folders[:] = [
                name
                for name in folders
                if not _JUNK.fullmatch(name) and os.path.realpath(f"{place}/{name}") not in seen
            ]
            above = Path(place).relative_to(folder).parts
            for name in files:
                if (path := Path(place, name)).is_file():
                    parts = (*above, name)
                    yield Member(tuple(map(_legible, parts)), path.stat().st_size, partial(_from_disk, path))

    return _listed(folder.name, found())


def zip_members(request: Request) -> list[Member]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(request.data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise request.damaged() from None
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    if any(entry.flag_bits & 1 for entry in entries):
        raise UserError(Text("“{name}” has a password. Unpack it, and open the folder.", name=request.name))
    request.check_size(unpacked=sum(entry.file_size for entry in entries))
    # Windows writes names in the computer's own encoding, and does not say which.
    unmarked = [entry for entry in entries if not entry.flag_bits & _UTF8_NAMES and not entry.filename.isascii()]
    written = b"\n".join(entry.orig_filename.encode("cp437") for entry in unmarked)
    names = {}
    if written:
        text, encoding = Request(request.name, written, encoding=request.encoding).decoded()
        names = dict(
            zip(unmarked, (written.decode("cp850") if encoding == "cp1252" else text).split("\n"), strict=False)
        )

    def unpacked(entry: zipfile.ZipInfo) -> bytes:
        try:
            return archive.read(entry)
        except (zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError, OSError, ValueError):
            raise Request(entry.filename, b"").damaged() from None

    paths = (PurePosixPath(_legible(names.get(entry, entry.filename)).replace("\\", "/")) for entry in entries)
    members = (
        Member(p.parts, e.file_size, partial(unpacked, e)) for p, e in zip(paths, entries, strict=True) if p.parts
    )
    return _listed(request.name, members)


def sorted_out(name: str, members: list[Member], choices: ReadChoices) -> tuple[MediaKind, list[Member], list[Member]]:
    """The commonest sort of file, since a folder also holds notes and previews; and the tables that may list them."""
    sorts = {suffix: cls.holds or "table" for cls in registry().of_kind(Importer.kind) for suffix in cls.suffixes}
    for suffix in {member.suffix for member in members} - sorts.keys():
        family = (mimetypes.guess_type(f"a{suffix}")[0] or "").partition("/")[0]
        sorts[suffix] = {"image": "picture", "audio": "recording"}.get(family, "")
    pictures, sounds, tables = ([m for m in members if sorts[m.suffix] == s] for s in ("picture", "recording", "table"))
    # Tables are recordings too, except those that lie above the class folders or beside the WAV files.
    usual = Counter(len(member.parts) for member in sounds + tables).most_common(1)
    taken = {member.parts[:-1] for member in sounds} if len(sounds) >= len(tables) else set()
    recordings = set(sounds).union(
        member
        for member in tables
        if not _NOT_DATA.fullmatch(member.parts[-1])
        and len(member.parts) >= min(usual[0][0], 2)
        and member.parts[:-1] not in taken
    )
    if not pictures and not recordings:
        raise UserError(Text("“{name}” holds no pictures, recordings or tables. Choose another folder.", name=name))
    asked = {"pictures": bool(pictures), "recordings": not recordings}.get(choices.holds or "")
    if len(pictures) >= len(recordings) if asked is None else asked:
        return "picture", pictures, tables
    return "recording", [m for m in members if m in recordings], [m for m in tables if m not in recordings]


def _listed(name: str, found: Iterable[Member]) -> list[Member]:
    """In the order of a file manager, where 2 comes before 10."""
    members, size = [], 0
    for member in found:
        if not any(map(_JUNK.fullmatch, member.parts)):
            members.append(member)
            size += member.size
        if len(members) > MAX_FILES or size > MAX_FOLDER_BYTES:
            message = Text(
                "“{name}” holds too much: the limits are {files} files and {size} MB. Choose a smaller folder.",
                name=name,
                files=MAX_FILES,
                size=MAX_FOLDER_BYTES // 10**6,
            )
            raise UserError(message)
    return sorted(members, key=lambda m: (re.sub(r"\d+", lambda n: n[0].zfill(20), m.name.casefold()), m.name))


def _legible(name: str) -> str:
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _from_disk(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UserError(Text("“{path}” could not be opened ({reason}).", path=path, reason=error.strerror)) from error
