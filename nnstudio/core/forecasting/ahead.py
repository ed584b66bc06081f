"""Forecasting the periods after a history, with no retraining."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pandas import DataFrame, concat

from nnstudio.core.editing.formula_columns import with_formulas
from nnstudio.core.forecasting.bands import margins, sizes_of
from nnstudio.core.forecasting.drivers import filled, missing_cells
from nnstudio.core.forecasting.irregular import gap_notes, placed
from nnstudio.core.forecasting.lattice import Lattice, lead_start, regular
from nnstudio.core.forecasting.panels import first_needed, floors_after, in_user_units, panel_of
from nnstudio.core.forecasting.plans import Ahead, over_skipped_hour, put, with_plans
from nnstudio.core.lookback import lookbacks
from nnstudio.core.names import listed
from nnstudio.core.prediction import FLAGS, doubts_about, flags
from nnstudio.core.recipe import LONGEST_HORIZON
from nnstudio.core.registry import blame
from nnstudio.core.run import RunRecord, Timeline
from nnstudio.sdk import Array, Context, Text, UserError
from nnstudio.sdk.scenarios import Change, changed
from nnstudio.sdk.threads import own_threads


def ahead_of(run: RunRecord, history: DataFrame, future: DataFrame | None, horizon: int | None) -> Ahead:
    """Rows of the history after its last actual value are plans, as those of `future` are, which come first."""
    timeline, setup, notes = run.timeline, run.setup, list[str]()
    assert timeline and setup.time and setup.horizon
    horizon, clock, targets = setup.horizon if horizon is None else horizon, timeline.clock, list(setup.targets)
    if not 1 <= horizon <= LONGEST_HORIZON:
        raise UserError(Text("The horizon must be from 1 to {most} periods.", most=LONGEST_HORIZON))
    names = list(dict.fromkeys([*setup.keys, *targets, *(seen.name for seen in run.inputs)]))
    history = placed(history.reindex(columns=names), setup, clock, notes)
    periods = clock.periods(history[setup.time].to_numpy())
    actual = periods[history[targets].notna().any(axis=1)]
    if not len(actual):
        raise UserError(Text("The history has no value of {names} to forecast from.", names=listed(targets)))
    fed = periods[history[[*timeline.drivers, *timeline.companions]].notna().any(axis=1)]
    start, origin, repeats = lead_start(actual.min(), fed), actual.max() + 1, run.recipe.forecast.repeats
    lattice = regular(history, setup, timeline, start, origin + horizon, repeats, notes)
    lattice = replace(_without_ended(lattice, int(origin - start), setup.horizon, notes), horizon=horizon)
    ahead = Ahead(lattice, (*notes, *_new_gaps(lattice, run)))
    return over_skipped_hour(ahead if future is None else with_plans(ahead, future, run, int(origin)), timeline.drivers)


@own_threads()
def forecast(run: RunRecord, ahead: Ahead, changes: Sequence[Change], fill: bool, ctx: Context) -> DataFrame:
    timeline, targets, coming = run.timeline, run.setup.targets, ahead.coming
    assert timeline and timeline.bands
    lattice, given = ahead.lattice, ahead.rows(run)
    horizon, count = lattice.horizon, len(lattice.keys)
    missing = missing_cells(run, given, fill)
    rows = changed(filled(lattice, given, missing, ctx), changes)
    values = _forecast(run, lattice, coming, rows, ctx)
    companions = list(timeline.companions)
    expected = DataFrame(values[:, len(targets) :], columns=companions)
    if any(change.column in companions for change in changes):
        # What is not known in advance is changed from what the model expects of it.
        rows = changed(filled(lattice, given, missing, ctx).fillna(expected), changes)
        values = _forecast(run, lattice, coming, rows, ctx)
    predicted, steps = values[:, : len(targets)], np.tile(np.arange(1, horizon + 1), count)
    sizes = sizes_of(timeline.bands, lattice.keys, lattice.values(run.setup.targets), lattice.clock.seasons)
    widths = margins(timeline.bands, predicted, steps, *sizes.repeat(horizon, axis=1))
    floors = _floors(lattice, timeline)
    added = {}
    for k, name in enumerate(targets):
        added[f"{name}_predicted"] = predicted[:, k]
        added[f"{name}_lower"] = np.maximum(predicted[:, k] - widths[:, k], floors[k])
        added[f"{name}_upper"] = predicted[:, k] + widths[:, k]
    doubts = doubts_about(
        [seen for seen in run.inputs if seen.name in timeline.drivers and not seen.formula], rows, None
    )
    doubts |= {Text("{name} was itself forecast", name=name): cells for name, cells in missing.items()}
    doubts[Text("Further ahead than was tested")] = steps > len(timeline.bands.widths)
    outcome = DataFrame(added | {FLAGS: flags(doubts, len(rows))})
    rows = rows.fillna(expected) if companions else rows
    return concat([rows.drop(columns=rows.columns.intersection(outcome.columns)), outcome], axis=1)


def _forecast(run: RunRecord, lattice: Lattice, coming: Array, rows: DataFrame, ctx: Context) -> Array:
    """(series * horizon, targets + companions)"""
    timeline, targets, model = run.timeline, run.setup.targets, ctx.create(run.model)
    assert timeline
    frame = put(lattice.frame, coming, rows.drop(columns=run.setup.keys))
    if formulas := {seen.name: seen.formula for seen in run.inputs if seen.formula}:
        frame = put(frame, coming, with_formulas(frame.iloc[coming].reset_index(drop=True), formulas)[list(formulas)])
    lattice = replace(lattice, frame=frame).with_inputs(timeline, lookbacks(run.recipe.steps))
    known = lattice.periods - lattice.horizon
    floors, Y = _floors(lattice, timeline), lattice.values(targets)
    with blame(model):
        start = first_needed(Y[:, :known], model.memory(run.state))
    lattice, known = lattice.cut(np.arange(len(lattice.keys)), start), known - start
    whole = panel_of(lattice, timeline, run.preparation)
    panel = replace(whole, Y=whole.Y[:, :known], plans=whole.Y[:, known:, len(targets) :])
    with blame(model), np.errstate(all="ignore"):
        values = np.array(model.forecast(run.state, panel), float).reshape(len(panel.Y), panel.horizon, -1)
    own = values[..., : len(targets)]
    own[:] = in_user_units(
        own, np.asarray(~np.isnan(Y).all(axis=1, keepdims=True)), model, run.preparation, floors, targets
    )
    return values.reshape(len(coming), -1)


def _new_gaps(lattice: Lattice, run: RunRecord) -> list[str]:
    """Those since training, which has told of its own."""
    time, first = str(run.setup.time), 0
    if run.past is not None and run.past[time].dtype.kind == lattice.times.dtype.kind:
        trained = run.past[time][run.past.filter(items=run.recipe.targets).notna().any(axis=1)].to_numpy()
        first = max(int(np.searchsorted(lattice.times, trained.max(), "right")) - 1, 0)
    return gap_notes(lattice.values(run.setup.targets)[:, first:], lattice.times[first:], lattice.clock)


def _floors(lattice: Lattice, timeline: Timeline) -> Array:
    return np.where(timeline.never_negative, floors_after(lattice.values(lattice.setup.targets))[-1], -np.inf)


def _without_ended(lattice: Lattice, known: int, horizon: int, notes: list[str]) -> Lattice:
    """A department that has closed is not forecast."""
    recent = max(horizon, *lattice.clock.seasons[:1], 3)
    alive = ~np.isnan(lattice.values(lattice.setup.targets)[:, max(known - recent, 0) : known]).all(axis=(1, 2))
    if alive.all():
        return lattice
    message = Text(
        "Series with no value in the last {count} {periods} are not forecast: {names}.",
        count=recent,
        periods=lattice.clock.plural,
        names=listed([" / ".join(lattice.keys[series]) for series in np.flatnonzero(~alive)]),
    )
    notes.append(message)
    return lattice.cut(np.flatnonzero(alive))
