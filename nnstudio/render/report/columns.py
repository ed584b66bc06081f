"""The widths of a Word table's columns. Word breaks whatever does not fit, even a number."""

import numpy as np

from nnstudio.render.report.blocks import Table

POINTS, LEAST_POINTS = 8.5, 6.0
EM, PADDING = 3.0, 4.2  # mm: of a Chinese character at POINTS, and of a cell's two margins
SHORT, LONG = 7.0, 28.0  # ems: a text up to SHORT, such as a date, stays on one line; one over LONG always wraps
LEAST_HEADING = 3.0


def fitted_columns(table: Table, width: float) -> tuple[list[float], float]:
    """In mm, with the size of type. Headings and long texts wrap first; then the type shrinks."""
    cells = np.array([max(_ems(text) for text, _ in column) for column in zip(*table.rows, strict=True)])
    headings = np.array([_ems(name) for name in table.header])
    least = np.maximum(np.where(table.numeric, cells, np.minimum(cells, SHORT)), np.minimum(headings, LEAST_HEADING))
    room = (width - PADDING * len(cells)) / EM
    points = float(np.clip(np.floor(2 * POINTS * room / max(least.sum(), 1)) / 2, LEAST_POINTS, POINTS))
    room, ems = room * POINTS / points, least
    for wanted in (np.minimum(cells, LONG), np.minimum(headings, LONG)):
        more = np.maximum(wanted - ems, 0)
        ems = ems + more * np.clip((room - ems.sum()) / max(more.sum(), 1), 0, 1)
    return (PADDING + (ems + 0.01) / (ems + 0.01).sum() * (width - PADDING * len(cells))).tolist(), points


def _ems(text: str) -> float:
    """On the wide side, since the reader's font is not known."""
    return sum(0.32 if c in " .,:-/()" else 1 if c == "%" or c > "⹿" else 0.74 if c.isupper() else 0.6 for c in text)
