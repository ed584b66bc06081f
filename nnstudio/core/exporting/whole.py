"""What exporters are given: a run as formulas, or as an object that needs only NumPy."""

from contextlib import suppress

import numpy as np
from pandas import DataFrame

from nnstudio.core.exporting.cells import some_rows
from nnstudio.core.exporting.forecasts import forecast_model
from nnstudio.core.exporting.recording import (
    band_names,
    kinds_of,
    predictions,
    stand_ins,
    whole_run,
)
from nnstudio.core.exporting.rows import RowModel, TimeModel
from nnstudio.core.exporting.series import ForecastModel
from nnstudio.core.exporting.stages import after_lookbacks, domain_stage, formula_stage, known_columns, lookback_stages
from nnstudio.core.exporting.trial import ROWS, WHOLE_ROWS, compare, spreads, trial_rows
from nnstudio.core.layout import setup_of
from nnstudio.core.lookback import lookbacks
from nnstudio.core.run import RunRecord
from nnstudio.sdk import Study, Text, UserError, fresh_name
from nnstudio.sdk.formula import NoFormula, Recorded
from nnstudio.sdk.formula.nodes import in_order
from nnstudio.sdk.formula.recorded import RunFormula
from nnstudio.sdk.portable import Arrays, arrays_of, frame_of

ENDS = ("lower", "upper")
# Of a forecast: its history, and the future drivers and the horizon if the project has them.
Ahead = tuple[DataFrame, DataFrame | None, int | None]


def run_formula(run: RunRecord, study: Study) -> RunFormula:
    if study.media:
        raise NoFormula(Text("A model of recordings or pictures cannot be exported. Use “nnstudio predict” or Python."))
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
        return forecast_model(run, study, *ahead)
    try:
        formula = study.formula()
        given = tuple(each for each in known_columns(run) if each.name in kinds_of(run.given))
        return RowModel(given, sum(band_names(run).values(), ()), formula)
    except NoFormula:
        if run.result.task == "clustering" or study.media:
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
    names, steps = tuple(seen.name for seen in used), lookback_stages(run)
    columns = after_lookbacks(run, list(names))
    lost = fresh_name("share of lost inputs", columns)
    given_setup, kept = setup_of(run.recipe), {} if run.past is None else arrays_of(run.past)
    needed = tuple(dict.fromkeys([*kinds_of(run.given), *(given_setup.keys if steps else ())]))
    domain = domain_stage(run, study)
    carried = domain and "past" in domain.arguments  # the domain brings the earlier rows itself
    past = {} if carried else {name: values for name, values in kept.items() if name not in given_setup.targets}
    ends = {*sum(band_names(run).values(), ()), *(f"{name}_{end}" for name in given_setup.targets for end in ENDS)}
    model = TimeModel(
        known=tuple(each for each in known_columns(run) if each.name not in given_setup.targets),
        needed=needed,
        used=names,
        never_blank=tuple(seen.name for seen in used if not seen.blanks),
        band_names=tuple(sorted(ends)),
        given_setup=given_setup,
        setup=setup,
        formula_columns=formula_stage(run),
        domain=domain,
        lookbacks=steps,
        formula=Recorded.of(predictions(run, columns, stand_ins(run, {lost: "number"})[lost])),
        lost_name=lost,
        past=past,
    )
    rows = trial_rows([seen for seen in (*run.given, *run.others) if seen.name in needed])
    if past:  # rows that go on from the kept ones
        times = np.unique(past[str(setup.time)])
        rows[str(setup.time)] = times[-1] + (times[-1] - times[0]) // len(times) * np.arange(1, ROWS + 1)
        labels = (seen.name for seen in run.others if seen.name in past and seen.name != setup.time)
        rows |= {name: past[name][-1:].repeat(ROWS) for name in (*labels, *given_setup.series)}
    rows, expected = _tried(study, rows)
    compare(run, model.predict(rows, bands=True), expected)
    return model
