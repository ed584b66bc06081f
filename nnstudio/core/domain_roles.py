"""Which column plays each of a domain's roles."""

from __future__ import annotations

import re
from typing import Any

from pandas import DataFrame, Series

from nnstudio.core.domains import domain_class
from nnstudio.core.names import find_columns, listed
from nnstudio.core.reading import label_key
from nnstudio.core.recipe import Recipe
from nnstudio.sdk import Role, Text, UserError, kind_of, media_names
from nnstudio.sdk.text import spellings

GENERAL = ("target", "time", "series")  # the recipe has a field for each of these


def declared_roles(recipe: Recipe) -> tuple[Role, ...]:
    return domain_class(recipe).roles


def columns_in_role(recipe: Recipe, id: str) -> tuple[str, ...]:
    general = {"target": recipe.targets, "time": tuple(filter(None, [recipe.time])), "series": recipe.series}
    return general[id] if id in general else recipe.roles.get(id, ())


def with_found_roles(recipe: Recipe, frame: DataFrame) -> Recipe:
    """Each role that the user has said nothing about goes to the column that has one of its usual headers.

    A header that is only part of a name counts if it is part of just one.
    """
    taken = {*recipe.targets, *recipe.series, recipe.time, *recipe.ignore, *recipe.include}
    taken.update(*recipe.roles.values())
    keys = {str(name): _key(str(name)) for name in frame.columns}
    roles = [r for r in declared_roles(recipe) if r.id not in recipe.roles and not columns_in_role(recipe, r.id)]
    kinds, ends = (
        {name: kind_of(frame[name]) for name in keys if roles},
        {name: _ends(name) for name in keys if roles},
    )
    found: dict[str, tuple[str, ...]] = {}
    # A title must be the whole of a column's name, as it is on a blank sheet.
    wanted = sorted(((_key(header), role) for role in roles for header in role.headers), key=lambda p: -len(p[0]))
    titles = [(_key(title), role) for role in roles for title in spellings(role.title)]
    for whole in (True, False):
        for header, role in titles + wanted if whole else wanted:
            telling = len(header) >= (4 if header.isascii() else 2)
            names = [
                name
                for name, key in keys.items()
                if name not in taken
                and (
                    role.kind in (None, kinds[name]) or (role.id == "series" and header == key and _codes(frame[name]))
                )
                and (header == key if whole else telling and any(end.startswith(header) for end in ends[name]))
            ]
            if names and (role.many or (len(names) == 1 and role.id not in found)):
                found[role.id] = (*found.get(role.id, ()), *names)
                taken.update(names)
    found = {id: tuple(name for name in keys if name in names) for id, names in found.items()}
    if not recipe.targets and recipe.task != "clustering" and (media := media_names(frame)):
        others = [name for name in keys if name not in (*taken, *media) and kind_of(frame[name]) != "date"]
        found = {"target": tuple(others)} | found if len(others) == 1 else found
    return recipe.changed(
        targets=found.pop("target", recipe.targets),
        time=found.pop("time", [recipe.time])[0],
        series=found.pop("series", recipe.series),
        roles=recipe.roles | found,
    )


def filled_down(frame: DataFrame, recipe: Recipe) -> DataFrame:
    """Ledgers often name a department or a month only in the first row of its block."""
    names = [name for role in declared_roles(recipe) if role.filled_down for name in columns_in_role(recipe, role.id)]
    sparse = [name for name in names if name in frame and frame[name].isna().mean() > 0.3]
    return frame.assign(**{name: frame[name].ffill() for name in sparse}) if sparse else frame


def spelled_roles(recipe: Recipe, present: list[str]) -> dict[str, tuple[str, ...]]:
    known = [role.id for role in declared_roles(recipe) if role.id not in GENERAL]
    for id in recipe.roles:
        if id not in known:
            message = Text(
                "There is no role “{id}” here. The roles are: {known}.", id=id, known=", ".join(known) or "–"
            )
            raise UserError(message)
    return {id: find_columns(names, present) for id, names in recipe.roles.items()}


def check_roles(recipe: Recipe, frame: DataFrame) -> None:
    keys = {recipe.time, recipe.split_column, *recipe.series}
    keys.update(*(recipe.roles.get(role.id, ()) for role in declared_roles(recipe) if role.kind is None))
    for name in media_names(frame):
        if name in keys:
            raise UserError(Text("“{name}” holds recordings or pictures, so it can only be an input.", name=name))
    for role in declared_roles(recipe):
        names = columns_in_role(recipe, role.id)
        values = {"role": role.title, "id": role.id, "names": listed(names)}
        if role.required and not names:
            message = Text(
                "Say which column holds “{role}” (the role {id}). The columns are: {known}.",
                known=listed(list(frame.columns)),
                **values,
            )
            raise UserError(message)
        if role.id in GENERAL:
            continue
        if len(names) > 1 and not role.many:
            raise UserError(Text("“{role}” takes one column, not {names}.", **values))
        for name in names:
            if name in (*recipe.targets, *recipe.series, recipe.time):
                raise UserError(Text("“{name}” cannot be “{role}” too. Choose another column.", name=name, **values))
            if role.kind not in (None, kind_of(frame[name])):
                messages = {
                    "number": Text("“{role}” needs numbers, which “{name}” does not hold.", name=name, **values),
                    "date": Text("“{role}” needs dates, which “{name}” does not hold.", name=name, **values),
                    "text": Text("“{role}” needs text, which “{name}” does not hold.", name=name, **values),
                    "recording": Text("“{role}” needs recordings, which “{name}” does not hold.", name=name, **values),
                    "picture": Text("“{role}” needs pictures, which “{name}” does not hold.", name=name, **values),
                }
                raise UserError(messages[role.kind or "text"])


def _codes(column: Series[Any]) -> bool:
    """Whole numbers that stand for names, as those of accounts do."""
    known = column.dropna()
    return kind_of(column) == "number" and 0 < known.nunique() <= len(known) / 6 and bool((known % 1 == 0).all())


def _ends(name: str) -> list[str]:
    """Its key from each word on, so that “race” is not found in “Grace period”. Chinese has no spaces to go by."""
    name = re.sub(r"\(.*?\)|（.*?）|\[.*?\]", "", name)
    starts = re.finditer(r"(?<![A-Za-z])\w|(?<=[a-z])[A-Z]|[^\x00-\x7f]", name)
    return [_key(name[start.start() :]) for start in starts]


def _key(name: str) -> str:
    """Without its unit in brackets, and without marks between its words."""
    return re.sub(r"[\W_]+", "", re.sub(r"\(.*?\)|\[.*?\]", "", label_key(name)))
