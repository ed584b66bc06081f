"""The pre-dated grid in which the user types a forecast's future drivers."""

import math
from typing import Any

from nnstudio.sdk.analysis import Event, Response
from nnstudio.sdk.columns import kind_of
from nnstudio.sdk.study import FUTURE, Study
from nnstudio.sdk.text import Text, key_texts, show
from nnstudio.sdk.views import Cell, Grid

DRIVERS = "drivers"  # the grid's id
MOST_CELLS = 50_000


def driver_grid(study: Study) -> Grid | None:
    """None if the run has no drivers, or if there are so many cells that they must come from a file."""
    rows, keys = study.future(), study.setup.keys
    names = [str(name) for name in rows.columns[len(keys) :]]
    if not names or rows.size > MOST_CELLS:
        return None
    optional = Text("Optional: if it is left empty, the model uses what it expects.")

    def cell(name: str, value: object) -> Cell:
        if not (isinstance(value, float) and math.isnan(value)):
            return Cell(value if isinstance(value, float) else show(value), "open")
        return (
            Cell("", "open", optional) if name in study.companions else Cell("", "missing", Text("Type or paste it."))
        )

    columns = [*(key_texts(rows[key]) for key in keys), *([cell(name, each) for each in rows[name]] for name in names)]
    cells: Any = tuple(zip(*columns, strict=True))
    hint = Text("type or paste in the tinted cells")
    return Grid(Text("Future drivers"), (*keys, *names), cells, id=DRIVERS, hint=hint)


def typed_drivers(study: Study, event: Event) -> Response:
    """Rows that were given for periods beyond the grid stay."""
    from pandas import concat

    rows, time = study.future(), str(study.setup.time)
    kinds = {seen.name: seen.kind for seen in study.inputs}
    rows = rows.astype({name: object for name in rows.columns if kinds.get(name) == "text"})
    for cell in event.cells:
        number = kinds[str(rows.columns[cell.column])] == "number"
        rows.iat[cell.row, cell.column] = cell.number() if number else cell.text or None
    given = study.attached(FUTURE)
    if given is not None and time in given and kind_of(given[time]) == kind_of(rows[time]):
        assert study.clock
        last = study.clock.periods(given[time].dropna().to_numpy()).max(initial=0)
        count = int(last - study.clock.periods(rows[time].to_numpy()).min()) + 1
        further = study.future(min(count, 10_000)) if count > 0 else rows
        rows = concat([rows, further[further[time] > rows[time].max()]], ignore_index=True)
    return Response(tables={FUTURE.id: rows})
