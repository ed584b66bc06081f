"""Ledgers with a column for each month or quarter, such as 2022年1月."""

import numpy as np
import pandas as pd

from nnstudio.core.reading.date_numbers import DATES, dates_from_numbers
from nnstudio.core.reading.date_words import ORDERS, months_in, months_with_points, read_moment
from nnstudio.core.reading.findings import Findings, listed
from nnstudio.sdk import Array, Text, fresh_name, kind_of, names_of


def periods_across(frame: pd.DataFrame) -> dict[str, np.datetime64]:
    """The headings that are periods, unless the rows have dates of their own."""
    names = [] if names_of(frame, "date") else [str(name) for name in frame.columns]
    return {name: date for name, date in zip(names, _dates_of(names), strict=True) if not np.isnat(date)}


def unpivoted(frame: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """A row for each row and period. Unlike a swap, this keeps the department and the line apart."""
    if not (dates := periods_across(frame)):
        return frame
    names, across = [str(name) for name in frame.columns], list(dates)
    # Numbers among the periods or after them are totals and averages, which would give the amounts away.
    later = names[names.index(across[0]) :]
    sums = [name for name in later if name not in across and kind_of(frame[name]) == "number"]
    rest = frame.drop(columns=[*across, *sums])
    time, amount = (
        fresh_name(name, rest.columns)
        for name in (("Month", "Amount") if "".join(names).isascii() else ("月份", "金额"))
    )
    amounts = pd.concat([frame[name] for name in across], ignore_index=True)
    result = rest.iloc[np.tile(np.arange(len(frame)), len(across))].reset_index(drop=True)
    result[time] = np.repeat([*dates.values()], len(frame))
    result[amount] = amounts if kind_of(amounts) == "number" else amounts.astype(str).astype("category")
    message = Text(
        "The columns {names} became rows of “{time}” and “{amount}”.", names=listed(across, 3), time=time, amount=amount
    )
    findings.note(message)
    if sums:
        findings.note(Text("Other numbers beside the periods were left out: {names}.", names=listed(sums)))
    findings.offers = [offer for offer in findings.offers if "transpose" not in offer.values]
    findings.unreadable = [cell for cell in findings.unreadable if cell.column in rest]
    return result


def _dates_of(names: list[str]) -> Array:
    """NaT for a heading that is no date, or a whole year. 1/2/2022 is read in the order that gives the most months."""
    respelled = months_with_points(names)
    names = [respelled.get(name, name) for name in names]
    days = np.array([read_moment(name)[: len(ORDERS)] for name in names]).reshape(-1, len(ORDERS))
    dates = max(days.T.astype("M8[D]"), key=lambda each: len(np.unique(each.astype("M8[M]")))).astype(DATES)
    for place, name in enumerate(names):
        if (months := months_in([name])) == 12:
            dates[place] = None
        elif months and name.isdecimal():
            dates[place] = dates_from_numbers(np.array([float(name)]))[0]
    return dates
