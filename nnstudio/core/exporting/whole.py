"""What exporters are given: a run as formulas, or as an object that needs only NumPy."""

from contextlib import suppress

import numpy as np
from pandas import DataFrame

from nnstudio.core.domain_roles import declared_roles, domain_of
from nnstudio.core.exporting.cells import Column, some_rows
from nnstudio.core.exporting.formula_columns import with_formula_columns
from nnstudio.core.exporting.members import with_member_formulas
from nnstudio.core.exporting.recording import (
    back_through,
    band_names,
    kinds_of,
    predictions,
    stand_ins,
    through,
    whole_run,
)
from nnstudio.core.exporting.rows import RowModel, TimeModel
from nnstudio.core.exporting.series import ForecastModel
from nnstudio.core.exporting.trial import ROWS, WHOLE_ROWS, compare, spreads, trial_rows
from nnstudio.core.layout import setup_of
from nnstudio.core.lookback import lookbacks, with_lookbacks
from nnstudio.core.registry import blame, registry
from nnstudio.core.run import RunRecord
from nnstudio.sdk import Domain, Study, Text, UserError, fresh_name, kind_of, names_of
from nnstudio.sdk.formula import Columns, NoFormula, Recorded
from nnstudio.sdk.formula.nodes import in_order
from nnstudio.sdk.formula.recorded import RunFormula
from nnstudio.sdk.portable import Arrays, Portable, arrays_of, frame_of

ENDS = ("lower", "upper")
# Of a forecast: its history, and the future drivers and the horizon if the project has them.
Ahead = tuple[DataFrame, DataFrame | None, int | None]


def run_formula(run: RunRecord, study: Study) -> RunFormula:
    if run.result.task == "clustering":
        raise NoFormula(Text("A model that finds groups cannot be exported. Save its groups from the Use page."))
    if run.timeline:
        raise NoFormula(Text("A forecast works from its history, which only the Python export can carry."))
    if lookbacks(run.recipe.steps):
        raise NoFormula(Text("This model looks at earlier rows, which only the Python export can carry."))
    recorded = whole_run(run, study)
    if any(node.op == "call" for node in in_order(recorded.results.values())):
        raise NoFormula(Text("A step of this run has code of its own, which only the Python export can carry."))
    rows, expected = _tried(study, trial_rows(run.given))
    compare(run, results := recorded(rows), expected)
    return RunFormula(recorded.results, recorded.labels, tuple(run.given), band_names(run), rows, spreads(run, results))


def run_portable(run: RunRecord, study: Study, ahead: Ahead | None) -> RowModel | TimeModel | ForecastModel:
    if ahead:
        return _forecast_model(run, study, *ahead)
    try:
        given = tuple(each for each in _known(run) if each.name in kinds_of(run.given))
        return RowModel(given, sum(band_names(run).values(), ()), study.formula())
    except NoFormula:
        if run.result.task == "clustering":
            raise
    return _time_model(run, study)


def _tried(study: Study, rows: Arrays) -> tuple[Arrays, DataFrame]:
    """With what the run predicts for them. One with no step that fills blanks takes only whole rows."""
    with suppress(UserError):
        return rows, study.predict(frame_of(rows))
    rows = some_rows(rows, slice(WHOLE_ROWS))
    return rows, study.predict(frame_of(rows))


def _time_model(run: RunRecord, study: Study) -> TimeModel:
    setup, used = run.setup, [seen for seen in run.inputs if seen.used]
    names, steps = tuple(seen.name for seen in used), _lookbacks(run)
    columns = _after_lookbacks(run, list(names))
    lost = fresh_name("share of lost inputs", columns)
    given_setup, kept = setup_of(run.recipe), {} if run.past is None else arrays_of(run.past)
    needed = tuple(dict.fromkeys([*kinds_of(run.given), *(given_setup.keys if steps else ())]))
    past = {name: values for name, values in kept.items() if name not in given_setup.targets}
    ends = {*sum(band_names(run).values(), ()), *(f"{name}_{end}" for name in given_setup.targets for end in ENDS)}
    model = TimeModel(
        _known(run), needed, names, tuple(seen.name for seen in used if not seen.blanks), tuple(sorted(ends)),
        given_setup, setup, _formula_columns(run), _domain_work(run, study), steps,
        Recorded.of(predictions(run, columns, stand_ins(run, {lost: "number"})[lost])), lost, past,
    )  # fmt: skip
    rows = trial_rows([seen for seen in (*run.given, *run.others) if seen.name in needed])
    if past:  # rows that go on from the kept ones
        times = np.unique(past[str(setup.time)])
        rows[str(setup.time)] = times[-1] + (times[-1] - times[0]) // len(times) * np.arange(1, ROWS + 1)
        labels = (seen.name for seen in run.others if seen.name in past and seen.name != setup.time)
        rows |= {name: past[name][-1:].repeat(ROWS) for name in (*labels, *given_setup.series)}
    rows, expected = _tried(study, rows)
    compare(run, model.predict(rows, bands=True), expected)
    return model


def _forecast_model(
    run: RunRecord, study: Study, history: DataFrame, plans: DataFrame | None, horizon: int | None
) -> ForecastModel:
    setup, timeline, forecaster, domain = run.setup, run.timeline, registry().create(run.model), domain_of(run.recipe)
    assert timeline and setup.time and setup.horizon
    with blame(forecaster):
        state, memory = with_member_formulas(run, forecaster, run.state), forecaster.memory(run.state)
    names = [*timeline.drivers, *timeline.constants, *[setup.time] * (timeline.clock.unit != "number")]
    inputs = through(run.preparation.steps, _after_lookbacks(run, names))
    inputs = {name: column for name, column in inputs.items() if name not in (setup.time, f"{setup.time} (days)")}
    targets, steps = stand_ins(run, dict.fromkeys(setup.targets, "number")), run.preparation.target_steps
    required = {name for role in declared_roles(run.recipe) if role.required for name in setup.roles.get(role.id, ())}
    drivers = {
        seen.name: 0 if seen.name in required or not seen.blanks else 0.5 if seen.blanks <= 0.5 else np.inf
        for seen in run.given
        if seen.name in study.drivers
    }
    needed = (*setup.keys, *drivers, *setup.targets[: len(setup.targets) == 1])
    past = arrays_of(history.reindex(columns=list(dict.fromkeys([*setup.keys, *setup.targets, *kinds_of(run.inputs)]))))
    labels = {seen.name: seen.labels for seen in run.inputs}
    labels |= {name: tuple(history[name].dropna().unique()) for name in names_of(history[list(setup.series)], "text")}
    known = tuple(
        Column(name, kind_of(frame_of({name: v[:0]})[name]), labels.get(name, ())) for name, v in past.items()
    )
    model = ForecastModel(
        known, needed, drivers, band_names(run), setup, timeline, run.recipe.forecast.repeats, _formula_columns(run),
        domain is not None and type(domain).tidy is not Domain.tidy, _domain_work(run, study), _lookbacks(run),
        Recorded.of(inputs), tuple(inputs), Recorded.of(through(steps, targets)),
        Recorded.of(back_through(steps, targets)), forecaster, state, memory, past,
        {} if plans is None else arrays_of(plans), horizon or setup.horizon,
    )  # fmt: skip
    future = arrays_of(study.future(setup.horizon)[setup.keys])
    trial = trial_rows([seen for seen in run.given if seen.name in drivers])
    future |= some_rows(trial, np.arange(len(future[setup.time])) % WHOLE_ROWS)
    expected = study.forecast(setup.horizon, future=frame_of(future), fill=False)
    compare(run, model.forecast(setup.horizon, future=future), expected.drop(columns=setup.keys))
    return model


def _known(run: RunRecord) -> tuple[Column, ...]:
    return tuple(Column(seen.name, seen.kind, seen.labels) for seen in (*run.inputs, *run.others))


def _formula_columns(run: RunRecord) -> Recorded | None:
    columns = with_formula_columns(stand_ins(run, kinds_of(run.given)), run.inputs)
    made = {seen.name: columns[seen.name] for seen in run.inputs if seen.formula}
    return Recorded.of(made) if made else None


def _domain_work(run: RunRecord, study: Study) -> Portable | None:
    if (domain := domain_of(run.recipe)) is None:
        return None
    with blame(domain):
        return domain.portable(study)


def _lookbacks(run: RunRecord) -> tuple[Portable, ...]:
    return tuple(step.portable(run.setup) for step in lookbacks(run.recipe.steps))


def _after_lookbacks(run: RunRecord, names: list[str]) -> Columns:
    """Stand-ins for the columns that the fitted steps get."""
    rows = frame_of(some_rows(trial_rows([*run.inputs, *run.others]), slice(2)))
    columns = with_lookbacks(rows, names, lookbacks(run.recipe.steps), run.setup)
    return stand_ins(run, {str(name): kind_of(column) for name, column in columns.items()})
