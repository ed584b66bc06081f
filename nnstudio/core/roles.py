"""What each column is used for, and why."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pandas import DataFrame, Series

from nnstudio.core.domain_roles import GENERAL, columns_in_role, declared_roles, with_found_roles
from nnstudio.core.domains import domain_class
from nnstudio.core.editing.edit import counts_rows
from nnstudio.core.editing.formula_columns import sources_of, worked_out_from
from nnstudio.core.marks import only_marks_rows
from nnstudio.core.recipe import Recipe
from nnstudio.core.table import Table
from nnstudio.core.targets import other_classes
from nnstudio.sdk import Text, kind_of, names_of
from nnstudio.sdk.media import MEDIA

RoleName = Literal["input", "target", "time", "series", "ignored"]
NAME_LISTS = ("targets", "series", "ignore", "include")  # the recipe's
FEW_REPEATS = 0.02
MOSTLY, MANY = 0.9, 20
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|number|index|row|key|code|phone|unnamed)\b[\W\d]*$)|[a-z](Id|ID|No)$|(序|编|账|帐|卡|单|学|工)号|编码"
    r"|(手机|电话)(号码?)?$|(样本|样品|试样|试件|试验|实验)号$|^(?i:sample|specimen|case)$"
)
_MEASURE_NAME = re.compile(
    r"(?i)(quality|mass|price|plasticity|viscosity|uv|heat|stock|reynolds|rayleigh|grashof|nusselt|prandtl|octane|cetane"
    r"|atomic)[\W_]*(index|number|no)\b"
)
_KNOWN_BEFORE = re.compile(r"(?i)预[测计报]|[计规]划|[去上前昨][年月期日]|forecast|plan(ned)?\b|previous|\blast|\blag")


@dataclass(frozen=True)
class Role:
    name: RoleName
    reason: str = ""  # why it has this role, if that was not the user's choice
    title: str = ""  # of its role in the domain


def column_roles(table: Table, recipe: Recipe) -> dict[str, Role]:
    frame, roles, counters = table.frame, {}, []
    time, tainted = time_column(frame, recipe), worked_out_from(table, recipe.targets)
    sources = sources_of(table, recipe.targets) - {*recipe.targets, *recipe.include, time}
    sources |= worked_out_from(table, sources)
    series = recipe.series or (_series_columns(frame, recipe, time) if recipe.forecasts and time else ())
    played = {name: role for role in declared_roles(recipe) for name in recipe.roles.get(role.id, ())}
    afterwards = domain_class(recipe).afterwards
    rivals = {name for target in recipe.targets for name in other_classes(frame, target)}
    for key, column in frame.items():
        name = str(key)
        if name in recipe.targets:
            roles[name] = Role("target")
        elif name == time:
            reason = Text("The rows follow one another by “{name}”, so the test is on the latest.", name=name)
            roles[name] = Role("time", "" if recipe.time else reason)
        elif name in series:
            reason = Text("Each value of “{name}” is taken as a series of its own.", name=name)
            roles[name] = Role("series", "" if recipe.series else reason)
        elif name in played:
            used = played[name].input and played[name].id not in recipe.unused_roles
            roles[name] = Role("input" if used else "ignored", title=played[name].title)
        elif name in recipe.ignore:
            roles[name] = Role("ignored")
        elif name == recipe.split_column:
            roles[name] = Role("ignored", Text("“{name}” is left out because it splits the rows.", name=name))
        elif name in recipe.include:
            roles[name] = Role("input")
        elif name in tainted:
            roles[name] = Role("ignored", Text("“{name}” is left out because its formula uses the target.", name=name))
        elif name in sources:
            reason = Text(
                "“{name}” is left out because the target is worked out from it, or from the same column. "
                "Make it an input if it will be known when you predict.",
                name=name,
            )
            roles[name] = Role("ignored", reason)
        elif name in rivals:
            reason = Text(
                "“{name}” is left out because it and the target are 0/1 columns of one set of classes.", name=name
            )
            roles[name] = Role("ignored", reason)
        elif afterwards and re.search(afterwards, name, re.I) and not _KNOWN_BEFORE.search(name):
            reason = Text("“{name}” is left out because it is known only once the target is.", name=name)
            roles[name] = Role("ignored", reason)
        elif useless := _no_use(name, column):
            roles[name] = Role("ignored", useless)
        elif recipe.forecasts and time and _part_of_date(column, frame[time]):
            roles[name] = Role("ignored", Text("“{name}” is left out because the time already says it.", name=name))
        elif counts_rows(column) or _counted_rows(column):
            roles[name] = Role("ignored", Text("“{name}” is left out because it only counts the rows.", name=name))
            counters.append(name)
        else:
            roles[name] = Role("input")
    if not recipe.forecasts and not any(role.name == "input" for role in roles.values()):
        # x = 1, 2, 3, ... with nothing else beside the target is a curve to fit.
        roles |= dict.fromkeys(counters, Role("input"))
    return roles


def time_column(frame: DataFrame, recipe: Recipe) -> str | None:
    """The one that was chosen, or else dates by which the rows are sorted, unless they were given another role.

    Neighbouring days are alike, so a test on random days would flatter the model.
    """
    if recipe.time or recipe.split_column or not recipe.targets:
        return recipe.time
    given = {*recipe.targets, *recipe.ignore, *recipe.include}.union(*recipe.roles.values())
    dates = [name for name in names_of(frame, "date") if name not in given]
    needed = recipe.forecasts or any(role.id == "time" and role.required for role in declared_roles(recipe))
    if needed and len(dates) == 1:
        return dates[0]
    for name in dates:
        if not frame[name].hasnans:
            steps = np.sign(np.diff(frame[name].to_numpy().view(np.int64)))
            # Nearly all one way, since a table of several series starts again with each.
            if abs(steps.sum()) >= max(0.8 * np.count_nonzero(steps), 9) and frame[name].nunique() >= 10:
                return name
    return None


def with_role(recipe: Recipe, column: str, role: str) -> Recipe:
    """The recipe in which the user has given one column a role: a RoleName, or the id of one of the domain's."""

    def members(names: tuple[str, ...], wanted: str) -> tuple[str, ...]:
        return tuple(name for name in names if name != column) + (column,) * (role == wanted)

    targets = members(recipe.targets, "target")
    roles = dict(recipe.roles)
    for own in (each for each in declared_roles(recipe) if each.id not in GENERAL):
        if own.id == role or own.id in roles:
            roles[own.id] = members(roles.get(own.id, ()) if own.many or own.id != role else (), own.id)
    return recipe.changed(
        targets=targets,
        task=recipe.task if targets == recipe.targets or recipe.forecasts else None,
        series=members(recipe.series, "series"),
        roles=roles,
        ignore=members(recipe.ignore, "ignored"),
        include=members(recipe.include, "input"),
        time=column if role == "time" else None if recipe.time == column else recipe.time,
    )


def with_columns_in_role(recipe: Recipe, role: str, columns: tuple[str, ...]) -> Recipe:
    """The recipe in which just these columns have the role. It is not found again by itself if there are none."""
    for name in columns_in_role(recipe, role):
        recipe = recipe if name in columns else with_role(recipe, name, "input")
    for name in columns:
        recipe = with_role(recipe, name, role)
    return recipe if role in GENERAL else recipe.changed(roles=recipe.roles | {role: columns})


def with_target(recipe: Recipe, column: str) -> Recipe:
    """The recipe in which this is the only target."""
    return recipe if recipe.targets == (column,) else with_role(recipe.changed(targets=()), column, "target")


def for_columns(recipe: Recipe, frame: DataFrame) -> Recipe:
    """The recipe without the roles of columns that the table no longer has, and with those that new ones suggest."""
    kept: dict[str, Any] = {field: [n for n in getattr(recipe, field) if n in frame] for field in NAME_LISTS}
    kept["roles"] = {id: [name for name in names if name in frame] for id, names in recipe.roles.items()}
    if known := recipe.forecast.known:
        kept["forecast"] = recipe.forecast.changed(known=[name for name in known if name in frame])
    validation = recipe.validation if recipe.validation.column in frame else recipe.validation.changed(column=None)
    recipe = recipe.changed(**kept, validation=validation, time=recipe.time if recipe.time in frame else None)
    return with_found_roles(recipe, frame)


def _series_columns(frame: DataFrame, recipe: Recipe, time: str) -> tuple[str, ...]:
    """If times repeat, the fewest text columns that tell those rows apart."""
    given = {*recipe.targets, *recipe.ignore, *recipe.include}.union(*recipe.roles.values())
    free = [name for name in names_of(frame, "text") if name not in given and frame[name].nunique() <= len(frame) / 4]
    chosen: list[str] = []

    def repeats(*more: str) -> float:
        return float(frame.duplicated([time, *chosen, *more]).mean())

    while recipe.forecast.repeats == "auto" and repeats() > FEW_REPEATS:
        if len(chosen) == min(len(free), 3):
            return ()
        chosen.append(min((name for name in free if name not in chosen), key=repeats))
    return tuple(chosen)


def _part_of_date(column: Series[Any], times: Series[Any]) -> bool:
    """Such as the month or the weekday, by name or number. Nobody should have to type those for the future."""
    if kind_of(column) == "date":
        return True
    rows = np.linspace(0, len(column) - 1, min(len(column), 5000)).astype(int)
    column, times = column.iloc[rows], times.iloc[rows]
    if kind_of(times) != "date":
        return kind_of(column) == kind_of(times) == "number" and (column - times).nunique() == 1
    distinct = column.nunique()
    parts = (getattr(times.dt, part) for part in ("year", "quarter", "month", "day", "day_of_week", "hour"))
    if kind_of(column) == "number":
        return any((column - part).nunique() == 1 for part in parts)
    return any(part.nunique() == distinct == len(set(zip(part, column, strict=True))) for part in parts)


def _no_use(name: str, column: Series[Any]) -> str:
    kind, filled = kind_of(column), int(column.count())
    if not filled:
        return Text("“{name}” is left out because it is empty.", name=name)
    if kind in MEDIA:
        return ""
    distinct = column.nunique() if kind == "text" else 1 if column.min() == column.max() else None
    # One value and some blanks is a tick box, and does tell rows apart.
    if distinct == 1 and filled == len(column):
        return Text("“{name}” is left out because it is the same in every row.", name=name)
    if kind == "text" and distinct and (distinct == filled >= 10 or distinct > max(20, filled / 2)):
        return Text("“{name}” is left out because nearly every row has a text of its own.", name=name)
    if kind == "number" and _is_serial(name, column):
        return Text("“{name}” is left out because it looks like a serial number.", name=name)
    if only_marks_rows(column):
        return Text(
            "“{name}” is left out because it marks rows for training and testing. "
            "To test on its rows, set “Test on” to “Rows that a column marks”.",
            name=name,
        )
    return ""


def _is_serial(name: str, column: Series[Any]) -> bool:
    """A few numbers may come twice, and 序号 often starts again with each class."""
    if not _ID_NAME.search(name) or _MEASURE_NAME.search(name) or (column.dropna() % 1).any():
        return False
    distinct, filled = column.nunique(), column.count()
    return name == "序号" or distinct == filled or distinct > max(MANY, MOSTLY * filled)


def _counted_rows(column: Series[Any]) -> bool:
    """1, 2, 3, ... of which a few rows have been deleted since. In a sorted table it would give the answer away."""
    if kind_of(column) != "number" or len(column) < MANY or column.iloc[0] not in (0, 1, 2):
        return False
    steps = np.diff(column.to_numpy(float))
    return bool((steps >= 1).all() and not (steps % 1).any() and len(steps) >= MOSTLY * steps.sum())
