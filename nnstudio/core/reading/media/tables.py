"""The tables in a folder of recordings. A logger writes thousands alike, so only the first is studied in full."""

import io
from dataclasses import dataclass, replace

import numpy as np

from nnstudio.core.reading.findings import Findings
from nnstudio.core.reading.media.layouts import takes_of
from nnstudio.core.reading.media.logs import even_rate
from nnstudio.core.reading.media.parts import LEAST_SAMPLES, parts_of
from nnstudio.core.reading.media.takes import Take
from nnstudio.core.reading.sheets import sheet_frame
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Context, Importer, Text, UserError
from nnstudio.sdk.formats import Request

_SEPARATORS = {"comma": ",", "semicolon": ";", "bar": "|"}  # others are white space


@dataclass(frozen=True)
class Pattern:
    """A text file of plain numbers below a known header."""

    head: bytes
    separator: str | None
    names: list[str]
    channels: dict[str, int]
    time: str | None

    def take(self, request: Request) -> Take | None:
        """None unless the file is exactly of this kind."""
        body = request.data.removeprefix(self.head)
        if len(body) + len(self.head) != len(request.data) or not body.strip():
            return None
        try:
            text = io.StringIO(body.decode("utf-8-sig"))
            values = np.loadtxt(text, delimiter=self.separator, comments=None, ndmin=2)
        except ValueError:
            return None
        columns = values if len(values) == 1 else values.T
        if len(columns) != len(self.names) or columns.shape[1] < LEAST_SAMPLES or not np.isfinite(values).all():
            return None
        rate = even_rate(columns[self.names.index(self.time)], self.time) if self.time else 0.0
        channels = {title: columns[place].copy() for title, place in self.channels.items()}
        return None if rate is None else Take(request.name, channels, rate)


class TableReader:
    def __init__(self, choices: ReadChoices, findings: Findings, ctx: Context) -> None:
        self._choices, self._findings, self._ctx = choices.changed(holds="recordings"), findings, ctx.silent()
        self._pattern: Pattern | None = None

    def takes(self, importer: Importer, request: Request) -> list[Take]:
        if self._pattern and (take := self._pattern.take(request)):
            return [take]
        choices = self._choices
        frame, sheet, own = sheet_frame(importer, request, choices, self._ctx)
        if not (takes := takes_of(request.name, frame, choices, own, in_folder=True)):
            raise UserError(Text("“{name}” holds no recording.", name=request.name))
        self._findings.taken["layout"] = self._findings.taken.get("layout") or own.taken["layout"]
        if own.unreadable:
            text = own.unreadable[0].text
            self._findings.note(
                Text("In “{name}”, cells such as “{text}” are not numbers.", name=request.name, text=text)
            )
        takes = _in_file(request.name, takes, own.taken["layout"], sheet.rate)
        if "separator" in own.taken and len(takes) == 1 and not (takes[0].others or choices.blanks or choices.last_row):
            parts, names = parts_of(frame, choices), list(frame.columns)[: 1 if len(frame) == 1 else None]
            lines = own.taken["header"] and own.taken["header"] + own.taken["header_rows"] - 1
            pattern = Pattern(
                b"".join(request.data.splitlines(keepends=True)[:lines]),
                _SEPARATORS.get(own.taken["separator"]),
                names,
                {
                    title: names.index(name)
                    for title, name in zip(takes[0].channels, parts.samples, strict=False)
                    if name in names
                },
                parts.time if parts.time in names else None,
            )
            self._pattern = pattern if _same(pattern.take(request), takes[0]) else self._pattern
        return takes


def _in_file(name: str, takes: list[Take], layout: str, rate: float) -> list[Take]:
    """Recordings that share a file were made together, and so count as parts of one."""
    apart = layout != "log" and len(takes) > 1
    return [
        replace(
            take,
            name=f"{name}: {take.name}" if apart else take.name if len(takes) > 1 else name,
            rate=rate or take.rate,
            source=name if len(takes) > 1 else "",
            start=take.start + at * take.length * apart,
            others={} if layout == "columns" else take.others,
        )
        for at, take in enumerate(takes)
    ]


def _same(quick: Take | None, full: Take) -> bool:
    if quick is None or (quick.rate, list(quick.channels)) != (full.rate, list(full.channels)):
        return False
    pairs = zip(quick.channels.values(), full.channels.values(), strict=True)
    return all(one.shape == other.shape and np.allclose(one, other, 1e-12, 0) for one, other in pairs)
