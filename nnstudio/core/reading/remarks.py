"""Things worth pointing out in a table that has been read. Nothing here changes it."""

import re

import numpy as np
import pandas as pd

from nnstudio.core.reading.cells import spell
from nnstudio.core.reading.findings import Findings, listed
from nnstudio.core.source import ENCODINGS, ReadChoices
from nnstudio.sdk import Array, Context, Text, names_of
from nnstudio.sdk.columns import BLANK_CODES

_CODES = {sign * code for code in BLANK_CODES for sign in (1, -1)} | {-200, -888, -8888}
_YEAR_NAME = re.compile(r"year|年份?|年度|时间|指标", re.I)


@np.errstate(over="ignore")
def remark_on_blank_codes(frame: pd.DataFrame, choices: ReadChoices, findings: Findings, ctx: Context) -> None:
    """A customary code, far from the column's other values."""
    holders: dict[float, list[str]] = {}
    suspects = set()
    for name in names_of(frame, "number"):
        ctx.check()
        values = frame[name].to_numpy()
        for code in {float(np.fmin.reduce(values)), float(np.fmax.reduce(values))} & _CODES:
            holders.setdefault(code, []).append(name)
            others = values[(values != code) & ~np.isnan(values)]
            # 99 and 999 are often real, so they must stand further off.
            if len(others) > 1 and np.abs(others - code).min() > np.ptp(others) * (0.2 if code < 0 else 1):
                suspects.add(code)
    for code in sorted(suspects):
        message = Text(
            "{code} looks like a code for blank in: {columns}.", code=spell(code), columns=listed(holders[code])
        )
        findings.offer(message, Text("Read {code} as blank", code=spell(code)), blanks=[*choices.blanks, spell(code)])


def remark_on_order(frame: pd.DataFrame, findings: Findings) -> None:
    for name in names_of(frame, "date")[:1] or [
        name for name in names_of(frame, "number") if _YEAR_NAME.fullmatch(name)
    ]:
        times = frame[name].dropna()
        if len(times) > 2 and times.is_monotonic_decreasing and times.iloc[0] > times.iloc[-1]:
            findings.note(Text("The rows run newest first by “{column}”. They are kept in that order.", column=name))


@np.errstate(over="ignore", invalid="ignore")
def remark_on_last_row(frame: pd.DataFrame, rows: Array, findings: Findings) -> None:
    """A total with no label shows itself by its sums."""
    if len(frame) < 4:
        return
    columns = (frame[name].to_numpy() for name in names_of(frame, "number"))
    sums = [np.isclose(np.nansum(each[:-1]), each[-1], 1e-4) for each in columns if abs(each[-1]) > abs(each[0]) > 0]
    if sum(sums) * 2 > len(sums) and (len(sums) > 1 or len(frame) > 6):
        message = Text("Row {row} is the sum of the rows above it, so it may be a total.", row=rows[-1])
        findings.offer(message, Text("Leave it out"), last_row=int(rows[-2]))


def remark_on_encoding(frame: pd.DataFrame, encoding: str, findings: Findings) -> None:
    if encoding.lower().startswith("utf"):
        return
    labels = (label for name in names_of(frame, "text") for label in frame[name].cat.categories[:1000].tolist())
    odd = [label for label in labels if not label.isascii()][:3]
    names = sorted(map(str, frame.columns), key=str.isascii)
    message = Text(
        "The file is not Unicode, and was read as {encoding}. If this looks wrong, choose another encoding: {names}.",
        encoding=ENCODINGS.get(encoding, encoding),
        names=listed([*names[:6], *odd], 9),
    )
    findings.notes.insert(0, message)
