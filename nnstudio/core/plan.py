"""A table and a recipe as a problem to solve: which rows, which columns and which task. Bad input ends here."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pandas import Categorical, DataFrame, Index, Series

from nnstudio.core.copies import copy_numbers
from nnstudio.core.domain_roles import declared_roles
from nnstudio.core.forecasting.lattice import Lattice, first_lattice
from nnstudio.core.layout import Layout, as_floats, lay_out
from nnstudio.core.leaks import leak_warnings
from nnstudio.core.lookback import lookbacks, with_lookbacks
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import registry
from nnstudio.core.run import Timeline
from nnstudio.core.slips import without_slips
from nnstudio.core.table import Table
from nnstudio.core.targets import ClassValue, as_classes, as_numbers, task_of
from nnstudio.core.windows import Windows
from nnstudio.sdk import Array, Setup, Task, Text, UserError, kind_of, media_names

FEWEST_ROWS, FEWEST_GROUPS = 10, 3


@dataclass(frozen=True, eq=False)
class Plan:
    """Its arrays and frames hold only the rows that can train, in time order if there is a time column."""

    layout: Layout
    setup: Setup
    task: Task
    outputs: tuple[str, ...]  # the targets, or the classes
    classes: tuple[ClassValue, ...]  # as the user wrote them
    rows: Array  # positions in the table
    given: DataFrame  # the input columns
    inputs: DataFrame  # those that the steps get: with the lookback steps' columns, and without a forecast's companions
    Y: Array  # in the user's units, or a 0/1 column for each class; of several targets, some may be NaN
    answers: DataFrame  # the targets as preprocessors see them
    times: Array | None
    marks: Series[Any] | None  # the column that splits the rows; with no name, it tells which rows are copies
    notes: tuple[str, ...]  # what was left out
    warnings: tuple[str, ...]
    leaks: dict[str, str]  # a warning for each input that gives the answer away
    timeline: Timeline | None = None
    lattice: Lattice | None = None  # of a forecast
    cells: Array | None = None  # each row's place in it
    windows: Windows | None = None  # if rows were cut from the same recording, and no column splits them

    @property
    def targets(self) -> tuple[str, ...]:
        return self.setup.targets

    @property
    def time(self) -> str | None:
        return self.setup.time


def make_plan(table: Table, recipe: Recipe) -> Plan:
    return plan_of(lay_out(table, recipe), recipe)


def plan_of(layout: Layout, recipe: Recipe) -> Plan:
    """The columns are the layout's, and the steps the recipe's."""
    frame, setup, notes, steps = layout.tidied.frame, layout.setup, list(layout.notes), lookbacks(recipe.steps)
    lattice, timeline, warnings = None, None, layout.tidied.warnings
    if recipe.forecasts:
        task_of(frame[list(setup.targets)], "forecasting")
        wanted = layout.inputs if getattr(registry().find("model", recipe.model.id), "uses_inputs", True) else []
        lattice, timeline = first_lattice(frame, setup, wanted, steps, recipe, notes)
        if layout.inputs and not wanted:
            notes.append(
                Text(
                    "{model} forecasts from the series alone, so no input is used.",
                    model=registry().title(recipe.model),
                )
            )
        setup = replace(setup, horizon=lattice.horizon)
        frame, inputs = lattice.frame, lattice.inputs
        rows = np.flatnonzero(frame[list(setup.targets)].notna().any(axis=1))
        rows = rows[np.argsort(rows % lattice.periods, kind="stable")]
        names = [*timeline.drivers, *timeline.companions, *timeline.constants]
    else:
        rows, names = _usable_rows(frame, frame.index.isin(layout.excluded), setup, notes), _input_names(layout)
        frame, slips = without_slips(frame, setup.targets, recipe)
        if slips:
            rows, warnings = rows[frame[list(setup.targets)].iloc[rows].notna().any(axis=1)], (*warnings, *slips)
        inputs = with_lookbacks(as_floats(frame), names, steps, setup)
    positions = frame.index.to_numpy()[rows]
    targets, given, inputs = (rows_of(each, rows) for each in (frame[list(setup.targets)], frame[names], inputs))
    task = task_of(targets, "forecasting" if recipe.forecasts else recipe.task)
    classes: tuple[ClassValue, ...] = ()
    if task == "classification":
        outputs, classes, Y = as_classes(targets.iloc[:, 0])
        targets = DataFrame({setup.targets[0]: Categorical.from_codes(Y.argmax(axis=1), Index(outputs))})
    else:
        outputs, Y = setup.targets, as_numbers(targets)
    leaks = leak_warnings(given.drop(columns=list(timeline.companions if timeline else ())), targets, bool(classes))
    times = frame[setup.time].to_numpy()[rows] if setup.time else None
    marks = layout.given[recipe.split_column].iloc[positions] if recipe.split_column else None
    if marks is None and times is None:
        marks = _repeats(frame.iloc[rows], layout.recipe)
    windows = Windows.among(given, Y.argmax(axis=1) if classes else None) if marks is None else None
    if marks is None and times is None and not steps:
        marks = copy_numbers(given, targets)
    return Plan(
        layout, setup, task, outputs, classes, positions, as_floats(given), inputs, Y, targets, times, marks,
        tuple(notes), warnings, leaks, timeline, lattice, rows if lattice else None, windows,
    )  # fmt: skip


def rows_of(frame: DataFrame, rows: Array) -> DataFrame:
    """Numbered from 0. No copy is made if they are all the rows, in order."""
    whole = len(rows) == len(frame) and (np.diff(rows) > 0).all()
    return (frame if whole else frame.iloc[rows]).reset_index(drop=True)


def _repeats(frame: DataFrame, recipe: Recipe) -> Series[Any] | None:
    """A number for each firm, trial or setting, if the domain knows of such and some have several rows."""
    names = [name for role in declared_roles(recipe) if role.together for name in recipe.roles.get(role.id, ())]
    if not names:
        return None
    groups = frame.groupby(names, dropna=False, observed=True).ngroup()
    return groups.rename(", ".join(names)) if FEWEST_GROUPS <= groups.nunique() < len(frame) else None


def _input_names(layout: Layout) -> list[str]:
    frame, setup = layout.tidied.frame, layout.setup
    dated = setup.time is not None and kind_of(frame[setup.time]) == "date" and not media_names(frame)
    wanted = {*layout.inputs, *setup.series, *[setup.time] * dated}
    names = [str(name) for name in frame.columns if name in wanted]
    if not names and setup.time and setup.time not in setup.targets:
        return [setup.time]
    if not names:
        raise UserError(Text("No column is left to predict from. Make at least one column an input."))
    return names


def _usable_rows(frame: DataFrame, excluded: Array, setup: Setup, notes: list[str]) -> Array:
    """A row trains if it has its time and at least one target."""
    usable = np.ones(len(frame), bool) if setup.targets else ~excluded  # those have no targets left anyway
    for names in filter(None, [setup.targets, (setup.time,) if setup.time else ()]):
        blank = frame[list(names)].isna().all(axis=1).to_numpy() & usable
        usable &= ~blank
        if (blank := blank & ~excluded).any():
            values = {"name": names[0], "count": blank.sum(), "row": frame.index[int(blank.argmax())] + 1}
            notes.append(
                Text("Rows with no “{name}” do not train: {count}, the first is row {row}.", **values)
                if len(names) == 1
                else Text("Rows with none of the targets do not train: {count}, the first is row {row}.", **values)
            )
    if usable.sum() < FEWEST_ROWS:
        raise UserError(
            Text(
                "Training and testing need at least {fewest} rows with a value to predict, and this table has {count}. "
                "Add more rows.",
                fewest=FEWEST_ROWS,
                count=usable.sum(),
            )
        )
    rows = np.flatnonzero(usable)
    return rows if setup.time is None else rows[np.argsort(frame[setup.time].to_numpy()[rows], kind="stable")]
