"""Where a table came from and how it was read."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from nnstudio.sdk import Kind, Label, Options, Text, UserError, option

# For the window's list. `ReadChoices.encoding` takes any other name that Python knows too.
ENCODINGS = {
    "utf-8": Text("UTF-8"),
    "utf-16": Text("UTF-16"),
    "gb18030": Text("Simplified Chinese (GBK)"),
    "cp1252": Text("Western European (Windows-1252)"),
    "big5": Text("Traditional Chinese (Big5)"),
    "cp932": Text("Japanese (Shift JIS)"),
    "cp949": Text("Korean (EUC-KR)"),
    "cp1250": Text("Central European (Windows-1250)"),
    "cp1251": Text("Cyrillic (Windows-1251)"),
}
FOLDER = Text("Folder of files")  # the format of a folder or a zip
DATE_ORDERS = {
    "day-first": Text("Day first (31/12/2024)"),
    "month-first": Text("Month first (12/31/2024)"),
    "year-first": Text("Year first (24/12/31)"),
}
Layout = Literal["rows", "columns", "log"]
LAYOUTS = {
    "rows": Text("One in each row"),
    "columns": Text("One in each column"),
    "log": Text("A log, cut into pieces"),
}


class Likeness(Options):
    """What the recordings or pictures of a table have in common, to which those of new rows are brought."""

    columns: list[str]
    others: list[str]  # the ordinary columns, which are never taken for samples
    layout: Layout | None
    rate: float
    length: int  # in samples; 0 if they differ
    levels: tuple[float, float] | None = None  # the numbers that stood for black and white in a table of pixels


class ReadChoices(Options):
    """How to read a file. None means: work it out from the content. Rows count from 1, as a spreadsheet shows them."""

    holds: Literal["values", "recordings", "pictures"] | None = option(
        None,
        Text("The file holds"),
        Text("Whether the numbers are ordinary columns, the samples of recordings or the pixels of pictures."),
        labels={"values": Text("An ordinary table"), "recordings": Text("Recordings"), "pictures": Text("Pictures")},
    )
    layout: Layout | None = option(
        None, Text("Recordings"), Text("How the table holds its recordings."), labels=LAYOUTS
    )
    rate: float | None = option(
        None, Text("Sampling rate (Hz)"), Text("Samples a second, for files that do not give it themselves."), gt=0
    )
    window: int | None = option(
        None,
        Text("Window (samples)"),
        Text("Long recordings are cut into rows of this length; 0 keeps them whole."),
        ge=0,
    )
    picture_side: int | None = option(
        None,
        Text("Picture size (pixels)"),
        Text("Larger pictures are shrunk until their longer side is this."),
        ge=8,
        le=4096,
    )
    classes: Literal["folders", "names"] | None = option(
        None,
        Text("Classes from"),
        Text("What gives each file its class."),
        labels={"folders": Text("The folders' names"), "names": Text("The files' names")},
    )
    sheet: str | None = option(None, Text("Sheet"), Text("The sheet or variable that holds the data."))
    encoding: str | None = option(None, Text("Encoding"), Text("How the file stores letters."))
    header: int | None = option(None, Text("Header row"), Text("The row with the column names; 0 for none."), ge=0)
    header_rows: int | None = option(
        None, Text("Rows in the header"), Text("How many rows the column names take up."), advanced=True, ge=1, le=10
    )
    last_row: int | None = option(
        None, Text("Last row"), Text("The last row of the file that holds data."), advanced=True, ge=1
    )
    columns: str | None = option(
        None, Text("Columns"), Text("The columns to read, by letter, such as B:F or A,C:F."), advanced=True
    )
    separator: Literal["comma", "semicolon", "tab", "bar", "wide-comma", "spaces", "none"] | None = option(
        None,
        Text("Separator"),
        Text("What stands between the cells of a text file."),
        advanced=True,
        labels={
            "comma": Text("Comma"),
            "semicolon": Text("Semicolon"),
            "tab": Text("Tab"),
            "bar": Text("Vertical bar"),
            "wide-comma": Text("Chinese comma (，)"),
            "spaces": Text("Spaces"),
            "none": Text("Nothing (one column)"),
        },
    )
    decimal: Literal["point", "comma"] | None = option(
        None,
        Text("Decimal mark"),
        Text("Whether one and a half is written 1.5 or 1,5."),
        advanced=True,
        labels={"point": Text("Point (1.5)"), "comma": Text("Comma (1,5)")},
    )
    date_order: Literal["day-first", "month-first", "year-first"] | None = option(
        None,
        Text("Date order"),
        Text("Whether 01/02/2024 is in February or in January."),
        labels=DATE_ORDERS,
    )
    time_zones: Literal["as-written", "utc"] | None = option(
        None,
        Text("Time zones"),
        Text("What to do with times such as 08:00+02:00."),
        advanced=True,
        labels={"as-written": Text("Keep the time as written"), "utc": Text("Convert to UTC")},
    )
    transpose: bool = option(
        False, Text("Swap rows and columns"), Text("For a table whose years or cases run across the page.")
    )
    blanks: list[str] = option(
        [], Text("Codes for blank"), Text("More values that mean “not measured”, such as -999."), advanced=True
    )
    join_dates: bool = option(
        True,
        Text("Join the parts of dates"),
        Text("Make one date from separate columns for date and time, or for year and month."),
        advanced=True,
    )
    merge_labels: bool = option(
        True,
        Text("Merge similar labels"),
        Text("Count labels that differ only in spaces or capitals as one."),
        advanced=True,
    )
    kinds: dict[str, Kind] = Field(default_factory=dict)  # columns whose kind is given; absent names are passed over
    keep: list[str] = Field(default_factory=list)  # columns that are never taken for samples or pixels
    only: list[str] = Field(default_factory=list)  # of a folder: the files and folders in it that were dropped
    like: Likeness | None = None  # for new rows
    fahrenheit: list[str] | None = None  # the columns in °F, so that new rows in another unit are not taken for them
    unpivot: bool | None = None  # headings that are months or quarters become rows
    as_written: bool = False  # a column with any unreadable cell stays text, so that it can be written back whole

    @property
    def gathers(self) -> bool:
        return self.holds in ("recordings", "pictures")

    def for_new_rows(self) -> "ReadChoices":
        """Only what gives cells their meaning, so that another file can be read as this one was."""
        kept = (
            "date_order",
            "time_zones",
            "blanks",
            "join_dates",
            "merge_labels",
            "holds",
            "window",
            "picture_side",
            "like",
            "fahrenheit",
            "unpivot",
        )
        return ReadChoices(**{name: getattr(self, name) for name in kept})


class Ambiguous(UserError):
    """The file can be read in more than one way. Setting `option` of ReadChoices to one of `answers` settles it."""

    def __init__(self, message: str, option: str, answers: tuple[tuple[Any, Label], ...]) -> None:
        super().__init__(message)
        self.option = option
        self.answers = answers  # (value, label)


@dataclass(frozen=True)
class Offer:
    """Another way to read the file: `choices.changed(**offer.values)`."""

    message: Label
    button: Label
    values: dict[str, Any]


@dataclass(frozen=True)
class Unreadable:
    """A cell that is blank in the table because it did not hold its column's kind of value."""

    column: str
    row: int  # of the table as read, from 0
    text: str


@dataclass(frozen=True)
class Source:
    name: Label  # for titles: the file's name
    path: str | None = None  # None for pasted rows and DataFrames
    format: Label = ""  # the importer's title
    asked: ReadChoices | None = None  # what the user chose
    taken: ReadChoices | None = None  # what was used
    sheets: tuple[str, ...] = ()
    notes: tuple[Label, ...] = ()  # whatever was dropped, merged or assumed
    offers: tuple[Offer, ...] = ()
    unreadable: tuple[Unreadable, ...] = ()  # the first of each column; the notes count them all
    periods: dict[str, int] = field(default_factory=dict)  # the months in each date of a column that gave no days
