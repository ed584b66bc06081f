"""Tables from DataFrames, and columns from one kind to another."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from nnstudio.core.reading.cells import LONG_INTEGER, Cells, spell
from nnstudio.core.reading.column import Column
from nnstudio.core.reading.columns import RECORDED, given_kinds, read_columns, read_in_doubt, record_unreadable
from nnstudio.core.reading.date_numbers import DATES, lasting
from nnstudio.core.reading.date_parts import join_dates
from nnstudio.core.reading.dates import zone_shift
from nnstudio.core.reading.findings import Findings
from nnstudio.core.reading.grid import values_of
from nnstudio.core.reading.media.gathering import gathered
from nnstudio.core.reading.names import unique_names
from nnstudio.core.reading.unpivoting import unpivoted
from nnstudio.core.registry import new_context
from nnstudio.core.source import ReadChoices, Source
from nnstudio.core.table import Table
from nnstudio.sdk import Array, Kind, Text, UserError, kind_of
from nnstudio.sdk.media import MEDIA

_CLEAN: dict[Any, Kind] = {np.dtype(float): "number", np.dtype(np.int64): "number", np.dtype(DATES): "date"}


def from_frame(
    frame: pd.DataFrame, kinds: Mapping[str, Kind] | None = None, choices: ReadChoices | None = None
) -> Table:
    """Every row and column of `frame`, in order. Clean columns are shared with it, and it is never changed.

    The index is dropped, except for levels that `kinds` names. Parts of dates are joined only if `choices` say so.
    """
    choices, kinds, findings, ctx = choices or ReadChoices(join_dates=False), kinds or {}, Findings(), new_context()
    wanted = [level for level in frame.index.names if level in kinds and level not in frame.columns]
    result = (frame.reset_index(wanted) if wanted else frame).reset_index(drop=True)
    names = unique_names([_name(name) for name in result.columns], range(result.shape[1]), findings)
    result.columns = pd.Index(names, dtype="str")
    given = given_kinds(names, kinds)
    floats = result.select_dtypes("float64")
    endless = set(floats.columns[pd.DataFrame(np.isinf(floats)).any().to_numpy()])
    columns = []
    for name, dtype in zip(names, result.dtypes, strict=True):
        clean = _CLEAN.get(dtype) if isinstance(dtype, np.dtype) else None
        if clean and given.get(name, clean) == clean and name not in endless and not choices.blanks:
            continue
        if kind_of(result[name]) in MEDIA:
            continue
        column = _plain(result[name], choices, findings)
        kind = given.get(name) or _declared_kind(column)
        if kind_of(column) == kind == "date" or (_is_plain_number(column) and kind == "number" and not choices.blanks):
            result[name], failed = _finite(column)
            if len(failed):
                texts = [spell(value) for value in column.to_numpy()[failed[:RECORDED]].tolist()]
                record_unreadable(name, column.to_numpy(), failed, texts, findings)
            continue
        if kind:
            given[name] = kind
        columns.append(Column(name, _cells(column), choices, findings, ctx))
    for name, values in read_columns(columns, given, "comma", ctx).items():
        result[name] = values
    if choices.join_dates:
        result = join_dates(result, given, findings)
    result = unpivoted(result, findings) if choices.unpivot else result
    result = gathered(Text("Table"), result, choices, findings, ctx)
    return Table(result, findings.added_to(Source(Text("Table")), choices))


def convert(column: pd.Series[Any], kind: Kind, choices: ReadChoices | None = None) -> tuple[pd.Series[Any], Array]:
    """`column` as another kind, and the positions of the cells that could not be converted and became blank.

    Raises Ambiguous for dates such as 01/02/2024, unless `choices` give their order.
    """
    if {kind, kind_of(column)} & {*MEDIA}:
        if kind != kind_of(column) and column.count():
            message = Text(
                "“{name}” cannot be changed in that way: recordings and pictures come only from files.",
                name=column.name,
            )
            raise UserError(message)
        return column.astype(object), np.empty(0, int)
    choices, findings = choices or ReadChoices(), Findings()
    plain = _plain(column, choices, findings)
    if kind_of(plain) == kind == "date" or (_is_plain_number(plain) and kind == "number" and not choices.blanks):
        return _finite(plain)
    reader = Column(str(column.name), _cells(plain), choices, findings, new_context())
    values, failed = read_in_doubt(reader, kind, "comma")
    return pd.Series(values, column.index, name=column.name, copy=False), failed


def _name(name: Any) -> str | None:
    if isinstance(name, tuple):
        return " ".join(filter(None, map(_name, name)))
    return None if pd.isna(name) is True else str(name)


def _plain(column: pd.Series[Any], choices: ReadChoices, findings: Findings) -> pd.Series[Any]:
    """Dates as datetime64[us] and numbers as float64 or int64, from pandas' many other dtypes."""
    dtype = column.dtype
    if isinstance(dtype, pd.SparseDtype):
        return _plain(pd.Series(column.to_numpy(), column.index, name=column.name), choices, findings)
    if isinstance(dtype, pd.PeriodDtype):
        return column.dt.to_timestamp().astype(DATES)
    if isinstance(dtype, pd.DatetimeTZDtype):
        written = column.dt.tz_localize(None).astype(DATES)
        zones = (written - column.dt.tz_convert(None).astype(DATES)) / pd.Timedelta(microseconds=1)
        shift = zone_shift(str(column.name), zones.to_numpy(), choices, findings)
        return written - lasting(np.broadcast_to(shift, len(column)))
    if dtype.kind == "M":
        return column.astype(DATES)
    if dtype.kind == "m":
        findings.note(Text("The lengths of time in “{column}” were read as seconds.", column=column.name))
        return column.dt.total_seconds()
    if dtype.kind == "f":
        return column.astype(float)
    if dtype.kind in "iu":
        if not column.hasnans and not (dtype.kind == "u" and (column >= 2**63).any()):
            return column.astype(np.int64)
        return column.astype(object if (column.astype(float).abs() >= LONG_INTEGER).any() else float)
    if pd.api.types.infer_dtype(column, skipna=True) == "boolean":
        return column.astype("category")
    return column


def _is_plain_number(column: pd.Series[Any]) -> bool:
    return column.dtype.kind in "fi"


def _declared_kind(column: pd.Series[Any]) -> Kind | None:
    declared = isinstance(column.dtype, pd.CategoricalDtype) or kind_of(column) != "text"
    return kind_of(column) if declared else None


def _finite(column: pd.Series[Any]) -> tuple[pd.Series[Any], Array]:
    endless = np.isinf(column.to_numpy())
    return (column.mask(endless) if endless.any() else column), np.flatnonzero(endless)


def _cells(column: pd.Series[Any]) -> Cells:
    if column.dtype.kind == "M":
        codes, moments = pd.factorize(column)
        words = [text.removesuffix(" 00:00:00") for text in moments.astype(str).tolist()]
    elif isinstance(column.dtype, pd.CategoricalDtype):
        codes = np.asarray(column.cat.codes, np.int64)
        words = [spell(label) if isinstance(label, float) else str(label) for label in column.cat.categories.tolist()]
    else:
        return Cells.of([values_of(column)])
    return Cells.coded(np.full(len(column), np.nan), np.arange(len(column)), codes, words)
