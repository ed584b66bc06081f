"""The steps in their order. What is decided for the training table is kept, and holds for later rows too."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Setup, State, Text, Tidied, UserError, names_of, percent
from nnstudio_plugins.domains.hospital import words
from nnstudio_plugins.domains.hospital.fiscal import Fiscal
from nnstudio_plugins.domains.hospital.reading import cumulative
from nnstudio_plugins.domains.hospital.reading.absences import absences
from nnstudio_plugins.domains.hospital.reading.cells import Cells, cells_of
from nnstudio_plugins.domains.hospital.reading.columns import Columns, check_sums, names_in, with_mergers
from nnstudio_plugins.domains.hospital.reading.dates import abnormal, dated, step_of, unfinished
from nnstudio_plugins.domains.hospital.reading.partial import partly_booked
from nnstudio_plugins.domains.hospital.reading.totals import totals_among

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_DRIVERS = 12  # that are taken without being asked for
BOOKED = " (booked)"  # after a target's name: its amounts as they were, in abnormal periods and closed departments too


def tidy(frame: DataFrame, setup: Setup, options: Any, learned: State | None) -> Tidied:
    frame, setup = dated(frame, setup, options.year_start or 1)
    tidied, partial = _tidy(frame, setup, options, learned)
    if partial is None or options.last_complete:
        return tidied
    (period, share), fiscal = partial, Fiscal(tidied.learned["step"], tidied.learned["start"])
    tidied = _tidy(frame[fiscal.periods(frame[str(setup.time)].to_numpy()) != period], setup, options, learned)[0]
    message = Text(
        "{period} is left out as only partly booked: its amounts are about {share} of the usual. "
        "If they are final, turn on “Last period is complete”.",
        period=fiscal.labels(year := fiscal.year(period))[period - fiscal.first(year)],
        share=percent(share, 0),
    )
    return replace(tidied, warnings=(message, *tidied.warnings))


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
    # Until the ledger has shown where its year begins.
    fiscal = Fiscal(learned["step"], learned.get("start", options.year_start or 1))
    merged = with_mergers(frame, columns, options.mergers, training)
    cells = cells_of(merged, setup, fiscal, columns, names_in(frame, columns.department), notes)
    if training:
        learned["restarts"] = _restarts(cells, targets, fiscal, options.to_date, notes)
        learned["start"] = options.year_start or next(filter(None, map(learned["restarts"].get, targets)), 1)
        learned["last"] = str(cells.months[np.flatnonzero(cells.known(targets).any(axis=0))[-1]])
        fiscal = replace(fiscal, start=learned["start"])
    told, warnings = _settle(cells, targets, fiscal, learned, training)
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
    tidied = Tidied(cells.rows(targets), setup, learned, _no_drivers(frame, setup), tuple(notes), tuple(warnings))
    partial = partly_booked(np.concatenate([cells.values[name] for name in targets]), fiscal.per_year)
    return tidied, partial and (int(fiscal.periods(cells.months)[partial[0]]), partial[1])


def _no_drivers(frame: DataFrame, setup: Setup) -> dict[str, str]:
    """A few years cannot tell the effects of dozens of columns apart, and most of those are other amounts."""
    named = {*setup.keys, *setup.targets}.union(*setup.roles.values())
    texts, numbers = ([name for name in names_of(frame, kind) if name not in named] for kind in ("text", "number"))
    ignored: dict[str, str] = {name: Text("“{name}” is left out because it is text.", name=name) for name in texts}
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
            labels, months = names_in(rows, [name]), rows[time].to_numpy().astype("datetime64[M]").astype(np.int64)
            sums = rows[targets].sum(axis=1).groupby([labels, months], sort=False).sum().unstack(fill_value=0)
            order = list(dict.fromkeys(labels))
            found = totals_among(order, sums.loc[order].to_numpy() * (not by_name))
            totals[name] = [*totals.get(name, []), *found]
            rows = rows[~np.isin(labels, found)]
    across = totals_among(targets, rows.groupby(time)[targets].sum().to_numpy().T)
    # The same amounts again, as running totals.
    across += [name for name in targets if words.is_cumulative(name) and not all(map(words.is_cumulative, targets))]
    step = step_of(rows[time].to_numpy()[rows[targets].notna().any(axis=1)], time)
    return {"columns": asdict(Columns.of(rows, setup)), "totals": totals, "total_columns": across, "step": step}


def _without_totals(frame: DataFrame, totals: dict[str, list[str]], notes: list[str]) -> DataFrame:
    for name, labels in totals.items():
        if labels:
            frame = frame[~np.isin(names_in(frame, [name]), labels)]
            message = Text(
                "Totals in “{name}” are left out, so as not to count twice: {names}.", name=name, names=_listed(labels)
            )
            notes.append(message)
    return frame


def _restarts(cells: Cells, targets: list[str], fiscal: Fiscal, to_date: bool | None, notes: list[str]) -> State:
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


def _settle(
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
        if start := learned["restarts"].get(name):
            own, nil = Fiscal(fiscal.step, start), found.nil if found else np.zeros(values.shape, bool)
            values = cumulative.by_period(values, own.periods(cells.months) % own.per_year == 0, nil)
        if found:
            values = cells.values[name + BOOKED] = np.where(found.nil | (found.ended & (not training)), 0.0, values)
            # A model is not scored on what has closed: anyone would know to budget nothing for it.
            values = np.where(found.closed[:, None] & ~np.isnan(values) & (not training), 0.0, values)
            full = names if len(targets) == 1 else np.array([f"{each} / {name}".lstrip(" /") for each in names])
            for listed, chosen in ((occasional, found.nil.any(axis=1)), (closed, found.closed), (silent, found.silent)):
                listed += full[chosen].tolist()
        cells.values[name] = values
    sparse = Text("These are booked only now and then, so a blank counts as 0: {names}.", names=_listed(occasional))
    stopped = Text("These have stopped, so they are forecast as 0: {names}.", names=_listed(closed))
    blank = Text(
        "These have only blanks lately, and are taken to go on: {names}. If one has closed, delete those rows.",
        names=_listed(silent),
    )
    return [sparse] * bool(occasional), [*[stopped] * bool(closed), *[blank] * bool(silent)]


def _listed(names: Any) -> str:
    return ", ".join(map(str, names[:6])) + ", …" * (len(names) > 6)
