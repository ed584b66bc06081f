"""The grids in which the user fixes and bounds inputs, and limits outputs."""

from typing import Any

import numpy as np

from nnstudio.sdk import Array, Cell, Event, Grid, Input, Options, Study, Text, UserError, percent, show
from nnstudio.sdk.text import joined
from nnstudio_plugins.analyses.what_if.space import Space, output_names

A_CHANCE = Text("A chance lies between 0 and 1. For 80%, type 0.8.")


class Limits(Options):
    fixed: float | str | None = None
    least: float | None = None
    most: float | None = None


def bounds(
    study: Study, space: Space, inputs: dict[str, Limits], outputs: dict[str, Limits]
) -> tuple[Array, Array, Array, Array]:
    """The least and most of each input, then of each output. A date stays put, as nobody can choose it."""
    fixed = {name: each.fixed for name, each in inputs.items() if each.fixed is not None}
    for seen in space.inputs:
        if seen.name in fixed:
            _check_fixed(seen, fixed[seen.name])
    if strays := [*sorted(inputs.keys() - space.names), *sorted(outputs.keys() - study.result.outputs)]:
        study.notes.append(Text("This run has no {names}, so the limits set there do not apply.", names=joined(strays)))
    held = [seen.name in fixed or seen.kind == "date" for seen in space.inputs]
    endless = np.full(len(study.result.outputs), np.inf)
    low, high = _ends(space.names, inputs, space.low, space.high)
    stepped = space.whole & (np.ceil(low) <= np.floor(high))
    low, high = np.where(stepped, np.ceil(low), low), np.where(stepped, np.floor(high), high)
    point = space.point(fixed)
    least, most = _ends(study.result.outputs, outputs, -endless, endless)
    return np.where(held, point, low), np.where(held, point, high), least, most


def input_grid(space: Space, limits: dict[str, Limits], best: Array | None) -> Grid:
    rows: list[Any] = []
    for k, seen in enumerate(space.inputs):
        own, found = limits.get(seen.name, Limits()), "" if best is None else space.shown(k, best[k])
        ends: list[Any] = ["", ""]
        if seen.kind == "number":
            ends = [_cell(own.least, seen.low), _cell(own.most, seen.high)]
        fixed = "" if seen.kind == "date" else _cell(own.fixed, "")
        rows.append((seen.name, Cell(found, "total"), fixed, *ends))
    header = (Text("Input"), Text("Best"), Text("Fixed at"), Text("At least"), Text("At most"))
    return Grid(Text("Inputs"), header, tuple(rows), id="inputs", wide=False)


def output_grid(study: Study, limits: dict[str, Limits], best: Array | None) -> Grid:
    rows: list[Any] = []
    for k, (name, title) in enumerate(zip(study.result.outputs, output_names(study), strict=True)):
        own, found = limits.get(name, Limits()), ""
        if best is not None:
            found = percent(best[k]) if study.classes else f"{show(best[k])} ± {show(study.result.margins[k])}"
        rows.append((title, Cell(found, "total"), _cell(own.least, ""), _cell(own.most, "")))
    header = (Text("Output"), Text("Predicted"), Text("At least"), Text("At most"))
    return Grid(Text("Outputs"), header, tuple(rows), id="outputs")


def typed_limits(study: Study, space: Space, event: Event, limits: dict[str, Limits]) -> dict[str, Limits]:
    limits, for_inputs = dict(limits), event.id == "inputs"
    for cell in event.cells:
        name = (space.names if for_inputs else study.result.outputs)[cell.row]
        part = ("fixed", "least", "most")[cell.column - 2 + (not for_inputs)]
        value: float | str | None
        if for_inputs and (seen := space.inputs[cell.row]).labels:
            value = next((each for each in seen.labels if each.casefold() == cell.text.casefold()), cell.text or None)
            _check_fixed(seen, value)
        elif for_inputs:
            value = cell.number_of(name, seen.largest)
        elif study.classes:
            if not 0 <= ((value := cell.number()) or 0) <= 1:
                raise UserError(A_CHANCE)
        else:
            usual = space.outputs(np.vstack([space.typical, space.sample]), study)[:, cell.row]
            value = cell.number_of(name, np.abs(usual).max())
        limits[name] = limits.get(name, Limits()).changed(**{part: value})
    return limits


def _check_fixed(seen: Input, value: float | str | None) -> None:
    """A saved value may date from an earlier run, in which the column had other labels."""
    if seen.labels and value is not None and value not in seen.labels:
        raise UserError(Text("“{name}” can be one of these: {known}.", name=seen.name, known=", ".join(seen.labels)))
    if seen.kind == "number" and isinstance(value, str):
        raise UserError(Text("“{name}” must be fixed at a number, not “{text}”.", name=seen.name, text=value))


def _ends(names: Any, limits: dict[str, Limits], low: Array, high: Array) -> tuple[Array, Array]:
    low, high = low.copy(), high.copy()
    for k, name in enumerate(names):
        own = limits.get(name, Limits())
        low[k], high[k] = low[k] if own.least is None else own.least, high[k] if own.most is None else own.most
        if low[k] > high[k] and own.fixed is None:
            message = Text("“{name}” cannot be at least {low} and at most {high}.", name=name, low=low[k], high=high[k])
            raise UserError(message)
    return low, high


def _cell(typed: float | str | None, otherwise: float | str) -> Cell:
    return Cell(otherwise, "open") if typed is None else Cell(typed, "edited")
