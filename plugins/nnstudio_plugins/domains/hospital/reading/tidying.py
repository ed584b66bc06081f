"""The steps in their order. What is decided for the training table is kept, and holds for later rows too."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Setup, State, Text, Tidied, names_of, percent
from nnstudio_plugins.domains.hospital import words
from nnstudio_plugins.domains.hospital.fiscal import Fiscal
from nnstudio_plugins.domains.hospital.reading.cells import cells_of
from nnstudio_plugins.domains.hospital.reading.columns import Columns, check_sums, names_in, with_mergers
from nnstudio_plugins.domains.hospital.reading.dates import abnormal, dated, step_of, unfinished
from nnstudio_plugins.domains.hospital.reading.partial import (
    first_unbooked,
    partly_booked,
    unbooked_note,
    without_zeros,
)
from nnstudio_plugins.domains.hospital.reading.settling import BOOKED, first_few, restarts, settle
from nnstudio_plugins.domains.hospital.reading.totals import totals_among

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_DRIVERS = 12  # that are taken without being asked for


def tidy(frame: DataFrame, setup: Setup, options: Any, learned: State | None) -> Tidied:
    # A budget, last year's amount or a running total is no further amount beside the period's own.
    own = tuple(name for name in setup.targets if not words.is_restated(name))
    frame, setup = dated(frame, replace(setup, targets=own or setup.targets), options.year_start or 1)
    if (month := None if options.last_complete else first_unbooked(frame, setup)) is not None:
        frame = without_zeros(frame, setup, month)
    tidied, partial = _tidy(frame, setup, options, learned)
    # A running total that stands still shows as 0 only now.
    running = month is None and tidied.learned.get("restarts") and not options.last_complete
    if running and (month := first_unbooked(tidied.frame, setup)) is not None:
        frame = frame[~(frame[str(setup.time)] >= month)]
        tidied, partial = _tidy(frame, setup, options, learned)
    warnings = [] if month is None else [unbooked_note(month)]
    if partial is None or options.last_complete:
        return replace(tidied, warnings=(*warnings, *tidied.warnings))
    (period, share), fiscal = partial, Fiscal(tidied.learned["step"], tidied.learned["start"])
    tidied = _tidy(frame[fiscal.periods(frame[str(setup.time)].to_numpy()) != period], setup, options, learned)[0]
    message = Text(
        "{period} is left out as only partly booked: its amounts are about {share} of the usual. "
        "If they are final, turn on “Last period is complete”.",
        period=fiscal.labels(year := fiscal.year(period))[period - fiscal.first(year)],
        share=percent(share, 0),
    )
    return replace(tidied, warnings=(*warnings, message, *tidied.warnings))


def _tidy(
    frame: DataFrame, setup: Setup, options: Any, learned: State | None
) -> tuple[Tidied, tuple[int, float] | None]:
    """With the last period and its share of the usual amounts, if it is only partly booked."""
    training, notes = learned is None, list[str]()
    targets = [name for name in setup.targets if name in frame]
    if not targets or any(name not in names_of(frame, "number") for name in targets):
        return Tidied(frame, setup), None  # future drivers; or text, which the engine has the words for
    unplaced, frame = _unplaced(frame, setup, targets), _placed(frame, setup, targets, notes)
    if not frame[targets].count().any():
        return Tidied(frame, setup), None
    learned = dict(learned or _first_look(frame, setup))
    columns = Columns(**learned["columns"])
    frame = _without_totals(frame, learned["totals"], notes)
    if not training:
        frame = _without_totals(frame, _new_totals(frame, setup, targets, learned["labels"]), notes)
    # Until the ledger has shown where its year begins.
    fiscal = Fiscal(learned["step"], learned.get("start", options.year_start or 1))
    merged = with_mergers(frame, columns, options.mergers, training)
    cells = cells_of(merged, setup, fiscal, columns, names_in(frame, columns.department), notes)
    if training:
        learned["restarts"] = restarts(cells, targets, fiscal, options.to_date, notes)
        learned["start"] = options.year_start or next(filter(None, map(learned["restarts"].get, targets)), 1)
        learned["last"] = str(cells.months[np.flatnonzero(cells.known(targets).any(axis=0))[-1]])
        fiscal = replace(fiscal, start=learned["start"])
    told, warnings = settle(cells, targets, fiscal, learned, training)
    notes, warnings = notes + told, unplaced + warnings
    if (odd := abnormal(options.abnormal, cells.months)).any():
        notes.append(Text("Abnormal periods that are left out of the learning: {count}.", count=odd.sum()))
    for name in targets:
        cells.values[name] = np.where(odd, np.nan, cells.values[name])
    known = fiscal.periods(cells.months[cells.known(targets).any(axis=0)])
    if training and len(known):
        sizes = np.abs(np.concatenate([cells.values[name].ravel() for name in targets]))
        learned["size"] = float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 1.0
        to_year_end = fiscal.first(fiscal.year(int(known[-1])) + 2) - 1 - known[-1]
        setup = replace(setup, horizon=setup.horizon or int(min(to_year_end, known[-1] - known[0] + 1)))
        if len(known) < 1.5 * fiscal.per_year:
            warnings.append(Text("With under a year and a half of history, growth and seasons are little known."))
    tidied = Tidied(
        cells.rows([*targets, *(name + BOOKED for name in targets)]),
        setup,
        learned,
        _no_drivers(frame, setup),
        tuple(notes),
        tuple(warnings),
    )
    partial = partly_booked(np.concatenate([cells.values[name] for name in targets]), fiscal.per_year)
    return tidied, partial and (int(fiscal.periods(cells.months)[partial[0]]), partial[1])


def _no_drivers(frame: DataFrame, setup: Setup) -> dict[str, str]:
    """A few years cannot tell the effects of dozens of columns apart, and most of those are other amounts."""
    named = {*setup.keys, *setup.targets}.union(*setup.roles.values())
    texts, numbers = ([name for name in names_of(frame, kind) if name not in named] for kind in ("text", "number"))
    ignored: dict[str, str] = {name: Text("“{name}” is left out because it is text.", name=name) for name in texts}
    for name in [name for name in numbers if words.is_restated(name) or words.is_plain_total(name)]:
        ignored[name] = Text("“{name}” is left out because it is a total, a budget or last year's figure.", name=name)
        numbers.remove(name)
    crowd = Text(
        "The {count} columns of numbers that have no role are left out. Make the few that drive the amounts inputs.",
        count=len(numbers),
    )
    return ignored | dict.fromkeys(numbers if len(numbers) > MOST_DRIVERS else (), crowd)


def _unplaced(frame: DataFrame, setup: Setup, targets: list[str]) -> list[str]:
    """Warnings of amounts that the budget will lack. A row of totals needs no name for the rest."""
    lost = frame[frame[setup.keys].isna().any(axis=1) & frame[targets].notna().any(axis=1)]
    lost = lost.loc[[not any(words.is_total(str(cell)) for cell in row) for row in lost[setup.keys].to_numpy()]]
    return [
        Text(
            "Rows with no “{name}” are not counted: {count}, the first is row {row}. Fill it in, if they should be.",
            name=name,
            count=len(blank),
            row=blank[0] + 1,
        )
        for name in setup.keys
        if len(blank := lost.index[lost[name].isna()])
    ]


def _placed(frame: DataFrame, setup: Setup, targets: list[str], notes: list[str]) -> DataFrame:
    """The rows that say where and when they belong."""
    booked = frame[targets].notna().any(axis=1).to_numpy()
    placed = frame[setup.keys].notna().all(axis=1).to_numpy()
    times, early = frame[str(setup.time)].to_numpy(), np.zeros(len(frame), bool)
    early[placed & booked] = unfinished(times[placed & booked])
    if early.any():
        month = str(times[early][0].astype("datetime64[M]"))
        notes.append(Text("The month {month} is not complete, so it is left out.", month=month))
    return frame[placed & ~early]


def _first_look(frame: DataFrame, setup: Setup) -> State:
    time, targets = str(setup.time), list(setup.targets)
    check_sums(frame, setup)
    totals, rows = dict[str, list[str]](), frame
    # Those that say what they are go first, since they would spoil the sums of the other columns.
    for by_name in (True, False):
        for name in setup.series:
            labels, found = names_in(rows, [name]), _totals_in(rows, name, time, targets, by_name)
            totals[name] = [*totals.get(name, []), *found]
            rows = rows[~np.isin(labels, found)]
    across = totals_among(targets, rows.groupby(time)[targets].sum().to_numpy().T)
    step = step_of(rows[time].to_numpy()[rows[targets].notna().any(axis=1)], time)
    return {
        "columns": asdict(Columns.of(rows, setup)),
        "labels": {name: np.unique(names_in(rows, [name])).tolist() for name in setup.series},
        "totals": totals,
        "total_columns": across,
        "step": step,
    }


def _totals_in(rows: DataFrame, name: str, time: str, targets: list[str], by_name: bool) -> list[str]:
    labels, months = names_in(rows, [name]), rows[time].to_numpy().astype("datetime64[M]").astype(np.int64)
    sums = rows[targets].sum(axis=1).groupby([labels, months], sort=False).sum().unstack(fill_value=0)
    order = list(dict.fromkeys(labels))
    restated = list(filter(words.is_plain_restated, order))  # as in a column that says 预算 or 实际
    if order := [label for label in order if label not in restated]:
        return restated + totals_among(order, sums.loc[order].to_numpy() * (not by_name))
    return []


def _new_totals(rows: DataFrame, setup: Setup, targets: list[str], known: dict[str, list[str]]) -> dict[str, list[str]]:
    """Later actuals may come with totals that the first ledger did not have."""
    time, totals = str(setup.time), dict[str, list[str]]()
    for by_name in (True, False):
        for name, old in known.items():
            labels = names_in(rows, [name])
            if (new := ~np.isin(labels, old)).any():
                beside = rows if by_name else rows[rows[time].isin(rows[time][new])]
                found = [label for label in _totals_in(beside, name, time, targets, by_name) if label not in old]
                totals[name], rows = [*totals.get(name, []), *found], rows[~np.isin(labels, found)]
    return totals


def _without_totals(frame: DataFrame, totals: dict[str, list[str]], notes: list[str]) -> DataFrame:
    for name, labels in totals.items():
        if labels:
            frame = frame[~np.isin(names_in(frame, [name]), labels)]
            message = Text(
                "Totals in “{name}” are left out, so as not to count twice: {names}.",
                name=name,
                names=first_few(labels),
            )
            notes.append(message)
    return frame
