"""Finds the rows that name the columns, below any titles."""

import re
from dataclasses import dataclass

import numpy as np

from nnstudio.core.reading.date_words import months_with_points
from nnstudio.core.reading.grid import Grid
from nnstudio.core.reading.numbers import read_number
from nnstudio.core.reading.survey import DATE, EMPTY, NUMBER, TEXT, Rows
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Array, Text, UserError

MOST_LEVELS = 4
_UNIT = (
    r"[kmgtcdµμunh]?(?:m|g|l|w|wh|va|var|v|a|pa|j|n|hz|s|t|mol|bar|cf|nm)|"
    r"min|h|hrs?|d|days?|years?|sec|deg ?[cf]?|[°º] ?[cfk]?|"
    r"[cfk℃℉%‰$€£¥￥㎡]|pp[mb]|rpm|psi|ft|in|lbs?|mph|db|usd|eur|rmb|cny|pcs|units?|text|yyyy.*|hh:mm.*|"
    r"单位|[万亿千百]*(?:[元吨人个次件台户度米克升瓦天岁年月日时秒]|美元|人次|[毫厘千]米|[平立]方米|公[里斤顷]|毫[克升]|千瓦时?|小时|分钟|摄氏度)"
)
_UNITS = re.compile(rf"[(（\[].*[)）\]]|(?:{_UNIT})[23²³]?(?:[/·*](?:{_UNIT})[23²³]?)*", re.I)


@dataclass(frozen=True)
class Header:
    """Positions in the grid."""

    rows: range  # the names; empty if there are none
    data: int  # the first row of data; any rows between the two are units
    groups: int | None = None  # a row of group names above, which the names did not need

    @property
    def start(self) -> int:
        return self.rows.start if self.rows else self.data


def find_header(grid: Grid, top: Rows, choices: ReadChoices) -> Header:
    if choices.header == 0:
        return Header(range(0), _below_titles(top))
    if choices.header:
        return _chosen(grid, top, choices.header, choices.header_rows)
    first = _first_named_row(grid, top)
    if first is None:
        return Header(range(0), _below_titles(top))
    last = _last_level(grid, top, first, 0)
    while first and last - first + 1 < MOST_LEVELS and _is_level_above(grid, top, first - 1):
        first -= 1
    if choices.header_rows:
        return _chosen(grid, top, int(grid.rows[first]), choices.header_rows)
    data = last + 1 + _is_units(top, last + 1)
    if first < last and _stands_alone(top, last):
        return Header(range(last, last + 1), data, groups=last - 1)
    return Header(range(first, last + 1), data)


def _chosen(grid: Grid, top: Rows, row: int, count: int | None) -> Header:
    first, end = (int(found) for found in np.searchsorted(grid.rows, [row, row + (count or 1)]))
    if first == end:
        raise UserError(Text("Row {row} is empty, so it cannot be the header. Choose another row.", row=row))
    near = top.others(grid, np.arange(first, min(first + 12, len(grid.rows))))
    if count is None and not _stands_alone(near, 0):
        end = first + _last_level(grid, near, 0, first) + 1
    return Header(range(first, end), end + _is_units(near, end - first))


def _wide(top: Rows) -> Array:
    """Rows that reach across the table. The corner above a column of row names is often empty."""
    used = np.flatnonzero(top.usual != EMPTY)
    corner = top.sorts[:, used[0]] == EMPTY if len(used) else 0
    return top.filled + corner >= 0.7 * len(used)


def _naming(top: Rows) -> Array:
    """Rows with words where the data have values, other than captions such as “Exported: today”."""
    colons = np.array([sum(text.endswith((":", "：")) for text in row) for row in top.texts])
    return (top.strangers >= np.maximum(top.values, 1)) & ~((colons == 1) & (top.filled <= 2))


def _below_titles(top: Rows) -> int:
    title = (top.filled == 1) & (top.sorts == TEXT).any(axis=1) & ~_wide(top)
    return int(title.argmin())


def _first_named_row(grid: Grid, top: Rows) -> int | None:
    wide = _wide(top)
    if not top.valued.any():
        return _first_row_of_text_table(top, int(wide.argmax()))
    naming, data = _naming(top), top.values > top.strangers
    # Blocks are parted by empty rows. A short one above the table holds details of the export.
    block = np.cumsum(np.diff(grid.rows[: len(wide)], prepend=0) > 1)
    size = np.bincount(block, data & wide)
    named = np.flatnonzero(naming & wide)
    for row in named.tolist():
        later = named[block[named] > block[row]]
        later = later[(top.values[later] == 0) & (block[later] > block[later - 1])]
        if size[block[row]] < 5 and any(size[block[other]] >= max(size[block[row]], 1) for other in later):
            continue
        if np.count_nonzero((data & wide & (block == block[row]))[:row]) < 3 and (data & wide)[:row].sum() < 8:
            axis = row + 1 < len(wide) and not _stands_alone(top, row) and _is_axis(top, row + 1, only_years=True)
            return row + axis
        break
    first = int((data & wide).argmax())
    if top.strangers[first] or _is_axis(top, first):
        return first
    above = np.flatnonzero((naming & (top.filled >= 2))[:first])
    return int(above[-1]) if len(above) else None


def _first_row_of_text_table(top: Rows, row: int) -> int | None:
    """With no numbers to go by, the first row is data only if its words come again further down."""
    names = top.texts[row]
    below = [other for other in top.texts[row + 1 :] if other != names or len(names) == 1]
    again = sum(any(other[index] == name for other in below) for index, name in enumerate(names) if name)
    return None if again * 2 > top.filled[row] else row


def _is_axis(top: Rows, row: int, only_years: bool = False) -> bool:
    """Whether a row of numbers names the columns: years, months, or even steps such as 0, 1, 2."""

    def steps(index: int) -> tuple[bool, bool]:
        cells = np.flatnonzero((top.sorts[index] == NUMBER) & (top.usual == NUMBER))
        words = [top.texts[index][cell] for cell in cells]
        if len(months := months_with_points(words)) == len(words):
            words = [months[word].replace("-", "") for word in words]
        numbers = np.array([np.fmin(*read_number(word)) for word in words])
        gaps = np.diff(numbers) if (np.abs(numbers) < 1e15).all() else numbers[:0]
        if len(gaps) == 0 or not ((gaps > 0).all() or (gaps < 0).all()):
            return False, False
        years = numbers / (1, 100, 10_000)[int(np.searchsorted([1e5, 1e7], numbers[0]))]
        dated = ((years >= 1900) & (years <= 2100) & (numbers % 1 == 0)).all()
        even = np.allclose(gaps, gaps[0]) and (len(gaps) >= 3 or (numbers[0] == 0 and gaps[0] == 1 and len(gaps) > 1))
        return bool(dated and (len(gaps) > 1 or abs(gaps[0]) == 1)), bool(even and not only_years)

    if row + 1 >= len(top.texts) or ((top.sorts[row] == DATE) & (top.usual == DATE)).any():
        return False
    return any(here and not below for here, below in zip(steps(row), steps(row + 1), strict=True))


def _stands_alone(top: Rows, row: int) -> bool:
    """Whether one row gives every column a name of its own."""
    names = [
        text for text, used in zip(top.texts[row], (top.sorts[row + 1 :] != EMPTY).any(axis=0), strict=True) if used
    ]
    above = top.texts[row - 1] if row else []
    merged_down = any(text and text == upper for text, upper in zip(top.texts[row], above, strict=False))
    corner_above = bool(above and above[0] and not top.texts[row][0])
    return all(names[1:]) and len(set(names)) == len(names) and not merged_down and not corner_above


def _last_level(grid: Grid, top: Rows, row: int, offset: int) -> int:
    """The lowest row of a header that includes `row`. `top` starts at position `offset` of the grid."""
    first, naming = row, _naming(top)
    while row + 2 < len(top.texts) and row - first + 1 < MOST_LEVELS:
        below = row + 1
        if not naming[below] or top.values[below] or _is_units(top, below):
            break
        many_names = top.strangers[below] >= min(2, np.count_nonzero(top.usual != EMPTY))
        touching = grid.rows[offset + below] == grid.rows[offset + row] + 1
        if _stands_alone(top, row) or not touching:
            # Otherwise it is a first row of data with words for values.
            if not (many_names and top.filled[below] >= top.filled[row] and _distinct(top.texts[below])):
                break
        elif top.strangers[below] < 2 and not _fills_gap(top.texts[row], top.texts[below]):
            break
        row = below
    return row


def _distinct(texts: list[str]) -> bool:
    names = [text for text in texts if text]
    return len(set(names)) == len(names)


def _fills_gap(upper: list[str], lower: list[str]) -> bool:
    return any(bool(low) and not up for up, low in zip(upper[1:], lower[1:], strict=True))


def _is_level_above(grid: Grid, top: Rows, row: int) -> bool:
    touching = grid.rows[row] + 1 == grid.rows[row + 1]
    captions = sum(bool(re.search("[:：]", text)) for text in top.texts[row]) * 3 >= top.filled[row]
    # A lone name above the first column is a title; further right it heads a group.
    spread = top.filled[row] >= 2 or top.sorts[row, int((top.usual != EMPTY).argmax())] == EMPTY
    return bool(touching and spread and not captions and not (top.values[row] and top.filled[row] < 3))


def _is_units(top: Rows, row: int) -> bool:
    if row + 1 >= len(top.texts) or top.values[row]:
        return False
    if len(top.usual) > 1 and not "".join(top.texts[row]).strip("-–—=_"):  # no units, or a ruled line
        return True
    cells = list(zip(top.texts[row], top.sorts[row], top.valued, strict=True))
    words = [text for text, sort, valued in cells if sort == TEXT and valued]
    units = sum(len(word) < 40 and bool(_UNITS.fullmatch(word)) for word in words)
    # Single letters name the columns of a group (A, B, C) as often as they are units.
    letters = all(len(word) == 1 and word.isascii() and word.isalpha() for word in words)
    return units * 2 > len(words) and (not letters or (row > 0 and _stands_alone(top, row - 1)) or units == len(words))
