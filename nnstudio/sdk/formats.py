"""The contracts of file formats. An importer only finds the cells: NN Studio works out headers, numbers and dates."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from nnstudio.sdk.columns import Kind
from nnstudio.sdk.context import Context
from nnstudio.sdk.errors import UserError
from nnstudio.sdk.media import Media, MediaKind
from nnstudio.sdk.plugin import Plugin
from nnstudio.sdk.text import Label, Text

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_FILE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_CELLS = 100_000_000
MAX_COLUMNS = 20_000
PICTURE_SIDE = 128
# The names under which files keep their samples a second.
RATE = re.compile(
    r"(fs|sr|sampl(e|ing)[ _]?(rate|freq(uency)?)|采样频?率)[ _]*([(（]?hz[)）]?)?|rate[ _]*\(?hz\)?", re.I
)

# Each item is one row, or a DataFrame of many. A cell is None, a str, a number, a bool, a date or a time.
Rows = Iterable["Sequence[Any] | DataFrame"]


@dataclass(frozen=True)
class Request:
    """A file, and what the user said about it. None means: work it out."""

    name: str
    data: bytes
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # comma, semicolon, tab, bar, wide-comma, spaces or none
    picture_side: int = PICTURE_SIDE  # the longer side, in pixels, to which a larger picture is shrunk
    gathers: bool = False  # the table is said to hold samples or pixels, so it may well be wider than it is long

    def decoded(self) -> tuple[str, str]:
        """The file as text, and the name of the encoding that was taken."""
        from charset_normalizer import from_bytes

        try:
            if self.encoding:
                return self.data.decode(self.encoding).removeprefix("\ufeff"), self.encoding
            usual = ["utf_8", "utf_16", "gb18030", "cp1252"]
            matches = from_bytes(self.data, threshold=10, cp_isolation=usual, preemptive_behaviour=False)
            # The library's ranking can put GBK above a few odd letters in valid UTF-8, which is never an accident.
            match = min(matches, key=lambda found: found.encoding != "utf_8")
            return str(match).removeprefix("\ufeff"), match.encoding.replace("_", "-")
        except LookupError:
            raise UserError(Text("There is no encoding “{name}”. Try utf-8 or gbk.", name=self.encoding)) from None
        except ValueError:
            message = Text(
                "The letters in “{name}” do not fit the encoding. Choose another, or save the file as CSV UTF-8.",
                name=self.name,
            )
            raise UserError(message) from None

    def damaged(self) -> UserError:
        return UserError(
            Text(
                "“{name}” is damaged or incomplete. Save it again in the program that made it, or fetch a new copy.",
                name=self.name,
            )
        )

    def pick_sheet(self, sheets: Sequence[str]) -> str | None:
        """The one of `sheets` that the user asked for, by name or by number from 1."""
        if self.sheet is None or self.sheet in sheets:
            return self.sheet
        for number, sheet in enumerate(sheets, 1):
            if self.sheet.strip().casefold() in (sheet.strip().casefold(), str(number)):
                return sheet
        message = Text(
            "“{name}” has no sheet “{sheet}”. Choose one of these: {sheets}.",
            name=self.name,
            sheet=self.sheet,
            sheets=", ".join(sheets),
        )
        raise UserError(message)

    def check_size(self, rows: int = 0, columns: int = 0, unpacked: int = 0) -> None:
        """Refuse what is past the limits. NN Studio counts rows as they come; call this before a large allocation."""
        if unpacked > MAX_UNPACKED_BYTES:
            message = Text(
                "“{name}” unpacks to more than {limit} MB, which is the limit. Split it into smaller files.",
                name=self.name,
                limit=MAX_UNPACKED_BYTES // 10**6,
            )
            raise UserError(message)
        if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
            message = Text(
                "“{name}” is too large: the limits are {cells} cells and {columns} columns. "
                "Keep only the rows and columns that you need, and delete any stray cells far from the table.",
                name=self.name,
                cells=MAX_CELLS,
                columns=MAX_COLUMNS,
            )
            raise UserError(message)


@dataclass(frozen=True)
class Sheet:
    """The cells of a file from its first row on, with any titles, header and footnotes. Only `rows` is needed."""

    rows: Rows = ()
    names: Sequence[str] | None = None  # where the format names its columns; every row is then data
    kinds: Mapping[str, Kind] = field(default_factory=dict)  # where the format declares them
    sheets: Sequence[str] = ()  # all that the user could choose
    taken: Mapping[str, str] = field(default_factory=dict)  # the sheet, encoding, separator and decimal that were used
    notes: Sequence[Label] = ()
    merged: Sequence[tuple[int, int, int]] | None = None  # cells merged across: row, first and last column, from 0
    # For an importer that parses numbers itself: every cell of one column as it was written, since 1.10 may be a code.
    spelling: Callable[[int], Sequence[Any]] | None = None
    rate: float = 0.0  # rows a second, where the file says so beside its table
    media: Mapping[str, Media] = field(default_factory=dict)  # in place of rows: one picture, or a recording by channel


class Importer(Plugin, ABC):
    """Importers are asked in `order`. Plain text, which takes nearly anything, comes last."""

    kind = "importer"
    suffixes: ClassVar[tuple[str, ...]]  # for dialogs, and to sort a folder's files: content decides the format
    holds: ClassVar[MediaKind | None] = None  # if its files are not tables, and it gives `Sheet.media`

    @abstractmethod
    def recognises(self, data: bytes) -> bool:
        """Whether a file is in this format. Look only at its start, since every file is shown to every importer."""

    @abstractmethod
    def read(self, request: Request, ctx: Context) -> Sheet:
        """The file's cells, or `raise request.damaged()`."""


class TableWriter(Plugin, ABC):
    kind = "writer"
    suffixes: ClassVar[tuple[str, ...]]  # with the dot

    @abstractmethod
    def write(self, frame: DataFrame, path: Path, ctx: Context) -> None:
        """Write every row. The user's text stays text."""


def guarded(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. Reading takes it off again."""
    formula = text.lstrip("' \t\r\n").startswith(("=", "+", "-", "@")) and text.strip("-")  # dashes alone run nothing
    return f"'{text}" if formula else text


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Into an XlsxWriter worksheet, always as text."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # The library would copy this into the file as markup. In parts, it is escaped like any other text.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)
