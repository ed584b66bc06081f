"""What each column of the training table is for, once the domain has tidied it."""

from dataclasses import dataclass

import numpy as np
from pandas import DataFrame

from nnstudio.core.domain_roles import check_roles, filled_down, spelled_roles, with_found_roles
from nnstudio.core.domains import domain_of
from nnstudio.core.names import find_columns, listed
from nnstudio.core.reading import convert
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import blame
from nnstudio.core.roles import NAME_LISTS, Role, column_roles
from nnstudio.core.table import Table
from nnstudio.sdk import Setup, State, Text, Tidied, UserError, kind_of


@dataclass(frozen=True, eq=False)
class Layout:
    recipe: Recipe  # with the columns that were found without being named
    roles: dict[str, Role]
    given: DataFrame  # before tidying
    excluded: tuple[int, ...]
    tidied: Tidied
    setup: Setup  # after tidying
    notes: tuple[str, ...]

    @property
    def inputs(self) -> list[str]:
        return [name for name, role in self.roles.items() if role.name == "input" and name in self.tidied.frame]


def spelled(recipe: Recipe, table: Table) -> Recipe:
    """The recipe with its columns as the table spells them."""
    present = list(table.frame.columns)
    names = {field: find_columns(getattr(recipe, field), present) for field in NAME_LISTS}
    if recipe.split_column:
        column = find_columns([recipe.split_column], present)[0]
        recipe = recipe.changed(validation=recipe.validation.changed(column=column))
    if known := recipe.forecast.known:
        recipe = recipe.changed(forecast=recipe.forecast.changed(known=list(find_columns(known, present))))
    time = None if recipe.time is None else find_columns([recipe.time], present)[0]
    return recipe.changed(**names, time=time, roles=spelled_roles(recipe, present))


def lay_out(table: Table, asked: Recipe) -> Layout:
    recipe = with_found_roles(asked, table.frame)
    if not recipe.targets and (recipe.forecasts or recipe.task not in (None, "clustering")):
        known = listed(list(table.frame.columns))
        raise UserError(Text("Say which column is the target to predict: {known}.", known=known))
    roles = column_roles(table, recipe)
    time, series = ([name for name, role in roles.items() if role.name == wanted] for wanted in ("time", "series"))
    recipe = recipe.changed(time=next(iter(time), recipe.time), series=recipe.series or series)
    check_roles(recipe, table.frame)
    if recipe.horizon and not recipe.forecasts:
        raise UserError(Text("A horizon is for forecasting. Leave it out, or choose that task."))
    if recipe.forecasts and recipe.time is None:
        raise UserError(Text("A forecast needs a time column: dates, years or period numbers. Say which it is."))
    frame = filled_down(as_floats(table.frame, but=recipe.series), recipe)
    if recipe.time:
        frame = with_times(frame, recipe.time, recipe.forecasts)
    frame = without_targets(frame, table.excluded, recipe.targets)
    tidied = tidy(frame, recipe, None)
    roles |= {name: Role("ignored", why) for name, why in tidied.ignored.items() if name not in recipe.include}
    notes = list(dict.fromkeys(role.reason for role in roles.values() if role.reason)) + [
        Text("“{name}” is taken as “{role}”.", name=name, role=roles[name].title)
        for id in recipe.roles
        if id not in asked.roles
        for name in recipe.roles[id]
        if name != roles[name].title
    ]
    setup = tidied.setup or setup_of(recipe)
    return Layout(recipe, roles, frame, table.excluded, tidied, setup, (*tidied.notes, *notes))


def setup_of(recipe: Recipe) -> Setup:
    roles = {id: names for id, names in recipe.roles.items() if names}
    options = recipe.domain.options if recipe.domain else {}
    return Setup(recipe.targets, recipe.time, recipe.series, recipe.horizon, roles, options)


def tidy(frame: DataFrame, recipe: Recipe, learned: State | None) -> Tidied:
    if (domain := domain_of(recipe)) is None:
        return Tidied(frame)
    with blame(domain):
        return domain.tidy(frame.copy(deep=False), setup_of(recipe), learned)


def without_targets(frame: DataFrame, rows: tuple[int, ...], targets: tuple[str, ...]) -> DataFrame:
    """An excluded row does not train, but its inputs still feed lags and averages."""
    excluded = np.isin(np.arange(len(frame)), rows)
    return frame.assign(**{name: frame[name].mask(excluded) for name in targets if name in frame}) if rows else frame


def as_floats(frame: DataFrame, but: tuple[str, ...] = ()) -> DataFrame:
    """Preprocessors are promised float64."""
    whole = [name for name, dtype in frame.dtypes.items() if dtype.kind == "i" and name not in but]
    return frame.assign(**{str(name): frame[name].to_numpy(float) for name in whole}) if whole else frame


def with_times(frame: DataFrame, name: str, forecasting: bool) -> DataFrame:
    """To be forecast, 202412 must be followed by 202501."""
    column = frame[name]
    if kind_of(column) == "text":
        unreadable = convert(column, "date")[1]
        if not len(unreadable):
            raise UserError(Text("The time column “{name}” holds text. Make its type Date.", name=name))
        message = Text(
            "The time column “{name}” holds text: row {row} has “{value}”. "
            "Choose dates, such as 2024-12-31, or numbers.",
            name=name,
            row=unreadable[0] + 1,
            value=str(column.iloc[unreadable[0]]),
        )
        raise UserError(message)
    known = column.dropna()
    if (
        forecasting
        and kind_of(column) == "number"
        and any(known.between(1900 * k, 2200 * k).all() for k in (100, 10**4))
    ):
        dates, unreadable = convert(column, "date")
        if not len(unreadable):
            return frame.assign(**{name: dates})
    return frame
