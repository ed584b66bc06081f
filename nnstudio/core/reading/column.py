"""Decides whether one column holds numbers, dates or text, and reads it so."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nnstudio.core.reading.blanks import NO_NUMBER, without_blanks, without_codes
from nnstudio.core.reading.cells import LONG_INTEGER, Cells
from nnstudio.core.reading.date_numbers import DATES, dates_from_numbers, evident_dates
from nnstudio.core.reading.date_words import YEAR_POINT_MONTH, is_date, months_with_points
from nnstudio.core.reading.dates import Moments, read_moments
from nnstudio.core.reading.degrees import in_the_other_unit
from nnstudio.core.reading.findings import Findings, excerpt
from nnstudio.core.reading.labels import as_labels
from nnstudio.core.reading.numbers import MARKS, Readings, is_number, read_number, which_mark
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Array, Context, Kind, Text

_CODE_NAME = re.compile(r"\b(?:code|account|line|item|id|no)\b|编码|代码|编号|序号|科目", re.I)
_ITEM = re.compile(r"\d+(?:\.[1-9]\d?)?")
_CODE = re.compile(r"0\d+|\d{16,}")
_MONTH_NAME = re.compile(r"\b(?:date|month|period)\b|日期|时间|月份|年月", re.I)
STEP = 10_000  # words between two checks for Cancel


@dataclass(eq=False)
class Column:
    name: str
    written: Cells
    choices: ReadChoices
    findings: Findings
    ctx: Context
    stored_mark: str = "point"  # under which the importer parsed the stored numbers
    respelled: Callable[[], Cells] | None = None  # the same cells, all as words

    def read(self, kind: Kind | None) -> tuple[Any, Array]:
        """The values, and the rows whose cells could not be read. Raises Ambiguous before it notes anything."""
        chosen = kind or self._evident_kind()
        if chosen == "text":
            cells = without_blanks(without_codes(self._as_written(), self.choices.blanks))
            return as_labels(self.name, cells, self.choices.merge_labels, self.findings), np.empty(0, int)
        values = self._dates() if chosen == "date" else self._numbers()
        blank = np.isnan(values)
        failed = np.flatnonzero(blank & self._cells.filled()) if blank.any() else np.empty(0, int)
        if len(failed) and self.choices.as_written and not kind:
            return self.read("text")
        if chosen == "number" and not kind and (dates := evident_dates(self.name, values)) is not None:
            self.findings.note(Text("The numbers in “{column}” were read as dates.", column=self.name))
            return dates, failed
        return (_whole(values) if chosen == "number" and not blank.any() else values), failed

    @cached_property
    def _cells(self) -> Cells:
        cells = without_codes(self.written, self.choices.blanks)
        return cells.without(NO_NUMBER.__contains__) if not NO_NUMBER.isdisjoint(cells.words) else cells

    @cached_property
    def _readings(self) -> Readings:
        values = self._in_steps(lambda words: np.array([read_number(w) for w in words]), 2)
        values[in_the_other_unit(self.name, self._cells, self.choices.fahrenheit, self.findings)] = np.nan
        return Readings(self._cells.words, values)

    @cached_property
    def _moments(self) -> Moments:
        return Moments(self._cells.words, self._in_steps(read_moments, 5))

    @cached_property
    def _months_with_points(self) -> Cells | None:
        """2021.01 to 2021.12 below a name such as 月份, respelled as 2021-01."""
        if not _MONTH_NAME.search(self.name):
            return None
        filled = self._cells.filled()
        if not any(map(YEAR_POINT_MONTH.fullmatch, self._cells.texts(np.flatnonzero(filled)[:1]))):
            return None
        cells = Cells.of([np.where(filled, np.array(self._as_written().texts(np.arange(len(filled))), object), "")])
        months = months_with_points(cells.words)
        return replace(cells, words=[months[word] for word in cells.words]) if months.keys() == {*cells.words} else None

    def _in_steps(self, read: Callable[[list[str]], Array], width: int) -> Array:
        words, parts = self._cells.words, [np.empty((0, width))]
        for start in range(0, len(words), STEP):
            self.ctx.check()
            parts.append(read(words[start : start + STEP]))
        return np.concatenate(parts)

    def _as_written(self) -> Cells:
        return self.respelled() if self.respelled and not np.isnan(self.written.numbers).all() else self.written

    def _evident_kind(self) -> Kind:
        cells = self._cells
        stored, counts = int(np.count_nonzero(~np.isnan(cells.numbers))), cells.counts()
        if self._holds_numbered_items():
            return "text"
        if self._months_with_points:
            return "date"
        if not cells.words:
            return "number" if stored or not without_blanks(self.written).words else "text"
        # A sample spares a million names from being tried as numbers and as dates.
        sample = cells.words[:: len(cells.words) // 50 + 1]
        if any(not is_number(word) and is_date(word) for word in sample):
            # Excel's day counts may stand among its dates, where a cell has lost its format.
            serials = np.count_nonzero((cells.numbers > 20_000) & (cells.numbers < 73_051))
            dates = counts @ self._moments.readable
            if _mostly(dates + serials, len(cells.at) + stored - dates - serials) and dates * 10 >= serials:
                return "date"
        return "number" if (stored or any(map(is_number, sample))) and self._holds_numbers(stored) else "text"

    def _holds_numbered_items(self) -> bool:
        """Item 1.10 is not item 1.1. Spelling a column again is slow, so its name or its values must suggest this."""
        first = np.append(self._cells.numbers[:5000], [read_number(word)[0] for word in self._cells.words[:100]])
        first = first[np.abs(first) < 1e15]
        whole = first == np.floor(first)
        if whole.all():
            return False
        up_to_nine = np.round(np.unique(np.floor(first))[:20, None] + np.arange(1, 10) / 10, 1)
        counted = not whole.any() and np.isin(up_to_nine, first).all(axis=1).any()
        if not (counted or _CODE_NAME.search(self.name)):
            return False
        words = set(self._as_written().words)
        tenths = sorted(word for word in words if word.endswith(".10") and word[:-1] in words)
        if not (tenths and all(map(_ITEM.fullmatch, words))):
            return False
        self.findings.note(
            Text("“{column}” holds codes such as {value}, so it is text.", column=self.name, value=tenths[0])
        )
        return True

    def _holds_numbers(self, stored: int) -> bool:
        cells, readable = self._cells, self._readings.readable()
        good, bad = stored + int(cells.counts() @ readable), int(cells.counts() @ ~readable)
        code = next(filter(_CODE.fullmatch, cells.words), None)
        if not bad and not code:
            return True
        values = np.append(cells.numbers, np.fmax(*self._readings.values.T))
        values = values[np.isfinite(values)]
        whole = bool((values == np.floor(values)).all())
        if code and whole and (code[0] == "0" or np.median(values) >= LONG_INTEGER):
            if not bad:
                message = Text("“{column}” holds codes such as {value}, so it is text.", column=self.name, value=code)
                self.findings.note(message)
            return False
        if whole and len(np.unique(values)) <= 10:
            # 1, 2, 3 and "other" are classes, unless the word is rare enough to be a slip.
            numbers = bad * 100 <= good or (bad == 1 and good >= 4)
        else:
            numbers = _mostly(good, bad) or (int(np.count_nonzero(~readable)) <= 3 and len(np.unique(values)) > 10)
        if not numbers and good >= bad:
            value = excerpt(cells.words[readable.argmin()])
            message = Text(
                "“{column}” is text, because it has values such as “{value}” among its numbers.",
                column=self.name,
                value=value,
            )
            self.findings.note(message)
        return bool(numbers)

    def _numbers(self) -> Array:
        cells, readings = self._cells, self._readings
        shown, doubtful = readings.shown_mark(cells.counts()), readings.doubtful()
        mark = shown or (self.choices.decimal if doubtful else self.stored_mark)
        if mark is None:
            raise which_mark(self.name, doubtful or "")
        if shown:
            self.findings.settle("decimal", shown)
        if mark != self.stored_mark and (written := self._as_written()) is not self.written:
            return replace(self, written=written, stored_mark=mark, respelled=None)._numbers()
        self._note_percentages()
        # In place, since copying costs as much as parsing. Reading is over, and `Cells.texts` prefers the words.
        values = cells.numbers
        values[cells.at] = readings.values[cells.codes, MARKS.index(mark)]
        endless = np.isinf(values)
        return np.where(endless, np.nan, values) if endless.any() else values

    def _note_percentages(self) -> None:
        signed = np.array([word.rstrip(")").endswith(("%", "％")) for word in self._cells.words], bool)
        if not signed.any():
            return
        self.findings.note(Text("The percentages in “{column}” were read as fractions: 5% is 0.05.", column=self.name))
        if (np.abs(self._cells.numbers) > 1).any() or (np.abs(self._readings.values[~signed]) > 1).any():
            message = Text("Only some numbers in “{column}” have a % sign. Check the others.", column=self.name)
            self.findings.note(message)

    def _dates(self) -> Array:
        if months := self._months_with_points:
            return replace(self, written=months, respelled=None)._dates()
        cells = self._cells
        dates = np.full(len(cells.numbers), np.datetime64("NaT", "us"), DATES)
        dates[cells.at] = self._moments.dates(self.name, self.choices, self.findings)[cells.codes]
        numbers = cells.numbers.copy()
        others = np.full(len(cells.words), np.nan)
        unread = np.flatnonzero(~self._moments.readable)
        others[unread] = [np.fmin(*read_number(cells.words[index])) for index in unread.tolist()]
        numbers[cells.at] = others[cells.codes]
        if len(rows := np.flatnonzero(~np.isnan(numbers))):
            # Among written dates, a small number is a slip and not a day in 1900.
            plausible = rows[numbers[rows] > 20_000] if len(unread) < len(cells.words) else rows
            dates[plausible] = dates_from_numbers(numbers[plausible])
        return dates


def _mostly(good: int, bad: int) -> bool:
    return bool(good >= 4 * bad or (bad == 1 and good >= 2))


def _whole(values: Array) -> Array:
    """As int64 if nothing is lost, so that 3 and 3.0 give the same table."""
    for part in (values[:100], values):
        if (part != np.floor(part)).any() or np.abs(part).max(initial=0) >= LONG_INTEGER:
            return values
    return values.astype(np.int64)
