"""From what was written to each period's own amount: running totals, and blanks that mean zero."""

from typing import Any

import numpy as np

from nnstudio.sdk import State, Text, UserError
from nnstudio_plugins.domains.hospital import words
from nnstudio_plugins.domains.hospital.fiscal import Fiscal
from nnstudio_plugins.domains.hospital.reading import cumulative
from nnstudio_plugins.domains.hospital.reading.absences import absences
from nnstudio_plugins.domains.hospital.reading.cells import Cells
from nnstudio_plugins.domains.hospital.reading.columns import names_in

BOOKED = " (booked)"  # after a target's name: its amounts as they were, in abnormal periods and closed departments too


def restarts(cells: Cells, targets: list[str], fiscal: Fiscal, to_date: bool | None, notes: list[str]) -> State:
    """For each column of year-to-date figures, the month in which they start again."""
    found, phases = {}, fiscal.periods(cells.months) % fiscal.per_year
    for name, values in cells.values.items():
        if name not in targets and not (values > fiscal.per_year).any():
            continue  # the number of the month also rises through each year
        seen, named = cumulative.evidence(values, phases, fiscal.per_year), words.is_cumulative(name)
        sure = seen.share >= (0.5 if named else cumulative.SURE) and (named or seen.restart is not None)
        if name in targets and to_date is None and not sure and (named or seen.share >= cumulative.DOUBTFUL):
            message = Text(
                "“{name}” may hold year-to-date (累计) figures, but that is not certain. "
                "Set “Year-to-date amounts” to Yes or No (domain.to_date).",
                name=name,
            )
            raise UserError(message)
        if to_date if name in targets and to_date is not None else sure:
            shift = (seen.restart or 0) * (seen.share >= cumulative.DOUBTFUL)
            found[name] = (fiscal.start - 1 + shift * fiscal.step) % 12 + 1
            notes.append(Text("“{name}” holds year-to-date figures, so each period's own amount is used.", name=name))
    return found


def settle(
    cells: Cells, targets: list[str], fiscal: Fiscal, learned: State, training: bool
) -> tuple[list[str], list[str]]:
    """Turn running totals into amounts, and absences into zeros where they mean that. Gives notes and warnings."""
    judged, names = cells.months <= np.datetime64(learned["last"]), names_in(cells.labels, list(cells.labels.columns))
    # A row with no amount at all may be one that the user has excluded.
    withheld = (cells.source >= 0) & ~cells.known(targets)
    departments = names_in(cells.labels, learned["columns"]["department"])
    occasional, closed, silent = (list[str]() for _ in range(3))
    for name, values in list(cells.values.items()):
        found = absences(values, judged, withheld, departments, fiscal.per_year) if name in targets else None
        booked = values
        if start := learned["restarts"].get(name):
            own, nil = Fiscal(fiscal.step, start), found.nil if found else np.zeros(values.shape, bool)
            values, booked = cumulative.by_period(values, own.periods(cells.months) % own.per_year == 0, nil)
        if found:
            nothing = found.nil | (found.ended & (not training))
            values = np.where(nothing, 0.0, values)
            cells.values[name + BOOKED] = np.where(nothing & np.isnan(booked), 0.0, booked)
            # A model is not scored on what has closed: anyone would know to budget nothing for it.
            values = np.where(found.closed[:, None] & ~np.isnan(values) & (not training), 0.0, values)
            full = names if len(targets) == 1 else np.array([f"{each} / {name}".lstrip(" /") for each in names])
            for listed, chosen in ((occasional, found.nil.any(axis=1)), (closed, found.closed), (silent, found.silent)):
                listed += full[chosen].tolist()
        cells.values[name] = values
    sparse = Text("These are booked only now and then, so a blank counts as 0: {names}.", names=first_few(occasional))
    stopped = Text("These have stopped, so they are forecast as 0: {names}.", names=first_few(closed))
    blank = Text(
        "These have only blanks lately, and are taken to go on: {names}. If one has closed, delete those rows.",
        names=first_few(silent),
    )
    return [sparse] * bool(occasional), [*[stopped] * bool(closed), *[blank] * bool(silent)]


def first_few(names: Any) -> str:
    """As many as fit on about a line."""
    count = max(int(np.searchsorted(np.cumsum([len(str(name)) + 2 for name in names[:6]]), 80)), 1)
    shown = ", ".join(map(str, names[:count]))
    return Text("{names} and {count} more", names=shown, count=len(names) - count) if len(names) > count else shown
