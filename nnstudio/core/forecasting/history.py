"""Rows that continue a run's history."""

from pandas import DataFrame, MultiIndex

from nnstudio.core.inputs import conform
from nnstudio.core.layout import setup_of
from nnstudio.core.names import MissingColumns
from nnstudio.core.reading import match_names
from nnstudio.core.run import RunRecord
from nnstudio.core.table import Table
from nnstudio.sdk import Setup, Study, Text, UserError, names_of
from nnstudio.sdk.text import key_text


def history_rows(run: RunRecord, table: Table, notes: list[str]) -> DataFrame:
    """They need the time, the series, a target, and the inputs that can be neither forecast nor carried on."""
    setup, timeline = setup_of(run.recipe), run.timeline
    optional = (*timeline.companions, *timeline.constants) if timeline else ()
    needed = [*setup.keys, *(seen.name for seen in run.given if seen.name not in optional)]
    rows = conform(run, table, {}, notes, [*needed, *setup.targets[: len(setup.targets) == 1]], rest=True)
    if not any(name in rows for name in setup.targets):
        raise MissingColumns(setup.targets, [name for name in table.frame.columns if name not in rows])
    for name in () if run.recipe.domain else setup.keys:  # a domain may still fill them in
        if (blank := rows[name].isna() & rows.filter(items=setup.targets).notna().any(axis=1)).any():
            values = {"name": name, "count": blank.sum(), "row": int(blank.argmax()) + 1}
            notes.append(
                Text("Actual values with no “{name}” are left out: {count}, the first in row {row}.", **values)
            )
    return rows


def spare_columns(table: Table, conformed: DataFrame) -> DataFrame:
    """Those of the table that the run does not know."""
    return table.frame.drop(columns=list(match_names(list(conformed.columns), table.frame.columns).values()))


def check_keys(run: RunRecord, table: Table, future: DataFrame) -> None:
    """Future drivers may lack the time or the series. Under another heading, those must not be passed over."""
    spare = spare_columns(table, future)
    for seen in (*run.given, *run.others):
        if seen.name in future or seen.name not in (run.recipe.time, *run.recipe.series):
            continue
        if seen.name == run.recipe.time:
            alike = names_of(spare, "date")
        else:
            alike = [name for name in names_of(spare, "text") if spare[name].isin(seen.labels).any()]
        if alike:
            message = Text(
                "The future drivers have “{given}” but no “{name}”. Rename that column to “{name}”, or remove it.",
                given=alike[0],
                name=seen.name,
            )
            raise UserError(message)


def cut_at(past: DataFrame, given: DataFrame, setup: Setup) -> DataFrame:
    """A forecast from an earlier day must not see what came after it."""
    time, series = str(setup.time), list(setup.series)
    actual = given[given.columns.intersection(list(setup.targets))].notna().any(axis=1)
    past = past[past[time] <= given.loc[actual, time].max()] if actual.any() else past
    return past[MultiIndex.from_frame(past[series]).isin(MultiIndex.from_frame(given[series]))] if series else past


def forecast_rows(study: Study, rows: DataFrame, future: DataFrame, notes: list[str]) -> DataFrame:
    """The forecast for each of some later rows, which carry their own drivers."""
    clock, time, series = study.clock, str(study.setup.time), list(study.setup.series)
    assert clock
    if rows[time].hasnans:
        raise UserError(Text("Row {row} has no “{name}”.", row=rows[time].isna().to_numpy().argmax() + 1, name=time))
    first, periods = study.future(1)[time].to_numpy()[:1], clock.periods(rows[time].to_numpy())
    if (early := periods < clock.periods(first)).any():
        message = Text(
            "This model forecasts from {first} on, but row {row} is for {time}. To go on from later actuals, "
            "give them as history on the Forecast tab or to the forecast command.",
            first=key_text(first[0]),
            row=early.argmax() + 1,
            time=key_text(rows[time].iloc[early.argmax()]),
        )
        raise UserError(message)
    closed = ~clock.holds(rows[time].to_numpy())
    ahead = study.forecast(int((periods[~closed] - clock.periods(first)).max(initial=0)) + 1, future=future)
    ahead[time] = clock.periods(ahead[time].to_numpy())
    found = rows[series].assign(**{time: periods}).merge(ahead, how="left", on=[time, *series])
    if closed.any():
        note = Text("Rows on days or at hours that training never had are not forecast: {count}.", count=closed.sum())
        notes.append(note)
    return found.iloc[~closed, -3 * len(study.setup.targets) - 1 :].reindex(found.index)
