"""A forecasting run as an object that needs only NumPy."""

import numpy as np
from pandas import DataFrame

from nnstudio.core.domain_roles import declared_roles
from nnstudio.core.domains import domain_of
from nnstudio.core.exporting.cells import some_rows
from nnstudio.core.exporting.members import with_member_formulas
from nnstudio.core.exporting.recording import (
    back_through,
    band_names,
    kinds_of,
    stand_ins,
    through,
)
from nnstudio.core.exporting.series import ForecastModel
from nnstudio.core.exporting.stages import after_lookbacks, domain_stage, formula_stage, known_column, lookback_stages
from nnstudio.core.exporting.trial import WHOLE_ROWS, compare, trial_rows
from nnstudio.core.registry import blame, registry
from nnstudio.core.run import RunRecord
from nnstudio.sdk import Domain, Study, kind_of, names_of
from nnstudio.sdk.formula import Recorded
from nnstudio.sdk.portable import arrays_of, frame_of


def forecast_model(
    run: RunRecord, study: Study, history: DataFrame, plans: DataFrame | None, horizon: int | None
) -> ForecastModel:
    setup, timeline, forecaster, domain = run.setup, run.timeline, registry().create(run.model), domain_of(run.recipe)
    assert timeline and setup.time and setup.horizon
    with blame(forecaster):
        state, memory = with_member_formulas(run, forecaster, run.state), forecaster.memory(run.state)
    names = [*timeline.drivers, *timeline.constants, *[setup.time] * (timeline.clock.unit != "number")]
    inputs = through(run.preparation.steps, after_lookbacks(run, names))
    inputs = {name: column for name, column in inputs.items() if name not in (setup.time, f"{setup.time} (days)")}
    targets, steps = stand_ins(run, dict.fromkeys(setup.targets, "number")), run.preparation.target_steps
    required = {name for role in declared_roles(run.recipe) if role.required for name in setup.roles.get(role.id, ())}
    drivers = {
        seen.name: 0 if seen.name in required or not seen.blanks else 0.5 if seen.blanks <= 0.5 else np.inf
        for seen in run.given
        if seen.name in study.drivers
    }
    history = history.reindex(columns=list(dict.fromkeys([*setup.keys, *setup.targets, *kinds_of(run.inputs)])))
    labels = {seen.name: seen.labels for seen in run.inputs}
    labels |= {name: tuple(history[name].dropna().unique()) for name in names_of(history[list(setup.series)], "text")}
    model = ForecastModel(
        known=tuple(known_column(name, kind_of(history[name]), labels.get(name, ())) for name in history.columns),
        needed=(*setup.keys, *drivers, *setup.targets[: len(setup.targets) == 1]),
        drivers=drivers,
        band_names=band_names(run),
        setup=setup,
        timeline=timeline,
        repeats=run.recipe.forecast.repeats,
        formula_columns=formula_stage(run),
        tidies=domain is not None and type(domain).tidy is not Domain.tidy,
        domain=domain_stage(run, study),
        lookbacks=lookback_stages(run),
        steps=Recorded.of(inputs),
        inputs=tuple(inputs),
        target_steps=Recorded.of(through(steps, targets)),
        inverse_steps=Recorded.of(back_through(steps, targets)),
        forecaster=forecaster,
        state=state,
        memory=memory,
        past=arrays_of(history),
        plans={} if plans is None else arrays_of(plans),
        horizon=horizon or setup.horizon,
    )
    future = arrays_of(study.future(setup.horizon)[setup.keys])
    trial = trial_rows([seen for seen in run.given if seen.name in drivers])
    future |= some_rows(trial, np.arange(len(future[setup.time])) % WHOLE_ROWS)
    expected = study.forecast(setup.horizon, future=frame_of(future), fill=False)
    compare(run, model.forecast(setup.horizon, future=future), expected.drop(columns=setup.keys))
    return model
