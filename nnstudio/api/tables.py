"""Tables as the verbs are given them: a DataFrame, or a path."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from pandas import DataFrame

from nnstudio.core.option_checks import validated
from nnstudio.core.reading import from_frame, match_names, read_table
from nnstudio.core.registry import new_context
from nnstudio.core.source import ReadChoices
from nnstudio.core.table import Table
from nnstudio.sdk import Text, UserError, kind_of

FilePath = str | PathLike[str]
Rows = DataFrame | FilePath
Settings = Mapping[str, Any]


def choices_of(table: Rows, reading: Settings) -> ReadChoices:
    """The columns of a DataFrame are taken as they are, unless the caller says otherwise."""
    return validated(ReadChoices, {"join_dates": not isinstance(table, DataFrame), **reading})


def table_of(table: Rows, choices: ReadChoices) -> Table:
    if isinstance(table, DataFrame):
        return from_frame(table, choices.kinds, choices)
    if not isinstance(table, str | PathLike):
        raise UserError(Text("A table must be a DataFrame or a path, not a {kind}.", kind=type(table).__name__))
    return read_table(Path(table), choices, new_context())


def with_labels(table: Rows, choices: ReadChoices, series: tuple[str, ...]) -> Table:
    """The names of series stay text if they were given so, or if as numbers 1.1 and 1.10 could be taken for one."""
    read = table_of(table, choices)
    texts = {
        name: "text"
        for name in match_names(series, read.frame.columns).values()
        if kind_of(column := read.frame[name]) == "number"
        and (name in table and kind_of(table[name]) == "text" if isinstance(table, DataFrame) else (column % 1).any())
    }
    return table_of(table, choices.changed(kinds=texts | choices.kinds)) if texts else read
