"""MATLAB .mat files. Variables of the same length stand side by side as one table."""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from nnstudio.sdk import Array, Context, Importer, Plugin, Stopped, Text, UserError, hookimpl
from nnstudio.sdk.formats import RATE, Request, Sheet

_MATRIX, _COMPRESSED = 14, 15
_SORTS = {*range(1, 8), 9, *range(12, 19)}
_CHAR, _SPARSE, _LAST_NUMERIC, _COMPLEX = 4, 5, 15, 0x800
_DEEPEST = 50
_CONTAINERS = (1, 2, 3)  # cell, struct, object
_DAY_OF_1970 = 719_529  # as MATLAB's datenum counts


class MatImporter(Importer):
    id = "mat"
    title = Text("MATLAB (.mat)")
    suffixes = (".mat",)

    def recognises(self, data: bytes) -> bool:
        return bool(re.match(rb"MATLAB \d\.\d MAT-file", data))

    def read(self, request: Request, ctx: Context) -> Sheet:
        import pandas as pd

        variables = dict(_tables(_load(request, ctx), ""))
        scalars = {name: variables.pop(name).item() for name in list(variables) if variables[name].size == 1}
        rates = [value for name, value in scalars.items() if RATE.fullmatch(name.rpartition(".")[2]) or name == "rate"]
        if not variables:
            message = Text(
                "“{name}” holds no vector or matrix. In MATLAB, save a table with writetable, or a matrix with save.",
                name=request.name,
            )
            raise UserError(message)
        # MATLAB's network tools keep one case in each column, so the longer side is taken for the rows.
        turned = {name for name, value in variables.items() if value.shape[1] > value.shape[0]}
        if request.gathers:  # unless a label for each recording or picture shows otherwise
            labels = {value.size for value in variables.values() if 1 in value.shape}
            turned ^= {n for n, v in variables.items() if min(v.shape) in labels and max(v.shape) not in labels}
        variables = {name: value.T if name in turned else value for name, value in variables.items()}
        groups: dict[int, list[str]] = {}
        for name, value in variables.items():
            groups.setdefault(len(value), []).append(name)
        sheets = {" + ".join(names): names for names in groups.values()} | {name: [name] for name in variables}
        chosen = request.pick_sheet(list(sheets)) or max(
            sheets, key=lambda s: sum(variables[n].size for n in sheets[s])
        )
        request.check_size(len(variables[sheets[chosen][0]]), sum(variables[name].shape[1] for name in sheets[chosen]))
        columns = [column for name in sheets[chosen] for column in _columns(name, variables[name])]
        notes = [
            Text("“{name}” is wider than it is long, so each of its columns was read as a row.", name=name)
            for name in sheets[chosen]
            if name in turned and variables[name].shape[1] > 1
        ]
        if others := [name for name in variables if name not in sheets[chosen]]:
            notes.append(Text("These variables were not read: {names}.", names=", ".join(others[:20])))
        frame = pd.DataFrame({index: values for index, (_, values) in enumerate(columns)}, copy=False)
        rate = next((float(rate) for rate in rates if 0 < rate < np.inf), 0.0)
        names = [name for name, _ in columns]
        return Sheet([frame], names, sheets=list(sheets), taken={"sheet": chosen}, notes=notes, rate=rate)


def _load(request: Request, ctx: Context) -> dict[str, Any]:
    from scipy.io import loadmat

    if request.data.startswith(b"MATLAB 7.3"):
        message = Text("“{name}” is in MATLAB's 7.3 format. Save it again with the option -v7.", name=request.name)
        raise UserError(message)
    try:
        _check(request, ctx)
        return loadmat(io.BytesIO(request.data), spmatrix=False)
    except (UserError, Stopped):
        raise
    except Exception as error:  # SciPy meets damage with whatever error its parser runs into
        raise request.damaged() from error


def _check(request: Request, ctx: Context) -> None:
    """SciPy would unpack any amount, and a damaged tag or deep nesting crashes it."""
    order, size = "<II" if request.data[126:128] == b"IM" else ">II", 0
    waiting = [(memoryview(request.data)[128:], 0)]
    while waiting:
        ctx.check()
        elements, depth = waiting.pop()
        if depth > _DEEPEST:
            raise ValueError(depth)
        for sort, content in _elements(elements, order):
            if sort == _MATRIX:
                _check_matrix(list(_elements(content, order)), order)
                waiting.append((content, depth + 1))
            elif sort == _COMPRESSED:
                unpacker = zlib.decompressobj()
                for start in range(0, len(content), 1 << 15):
                    ctx.check()
                    size += len(unpacker.decompress(content[start : start + (1 << 15)]))
                    request.check_size(unpacked=size)
                waiting.append((memoryview(zlib.decompress(content)), depth + 1))


def _check_matrix(parts: list[tuple[int, memoryview]], order: str) -> None:
    """After its flags, shape and name, an array must have the parts that they promise."""
    flags = struct.unpack_from(order, parts[0][1])[0] if parts else 0
    if _CHAR <= (array_class := flags & 0xFF) <= _LAST_NUMERIC:
        expected = (6 if array_class == _SPARSE else 4) + bool(flags & _COMPLEX)
        if len(parts) != expected or len(parts[1][1]) < 8 or any(sort in (_MATRIX, _COMPRESSED) for sort, _ in parts):
            raise ValueError(flags)
    elif array_class in _CONTAINERS and np.frombuffer(parts[1][1], f"{order[0]}u4").prod(dtype=float) > len(parts):
        raise ValueError(flags)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    place = 0
    while place < len(data):
        sort, length = struct.unpack_from(order, data, place)
        if sort >> 16:  # a value of up to four bytes shares its tag's place
            sort, length = sort & 0xFFFF, 0
        start, place = place + 8, place + 8 + length
        if sort not in _SORTS or place > len(data):
            raise ValueError(sort)
        yield sort, data[start:place]
        place += 0 if sort == _COMPRESSED else -length % 8


def _tables(variables: dict[str, Any], prefix: str) -> Iterator[tuple[str, Array]]:
    """The numbers, and the vectors and matrices of numbers or text, also inside structs."""
    for name, value in variables.items():
        if type(value) is not np.ndarray or name.startswith("__"):
            continue
        if value.dtype.names and value.size == 1:
            yield from _tables({field: value[field].item() for field in value.dtype.names}, f"{prefix}{name}.")
        elif value.size > 1 and value.dtype.kind == "U":
            yield prefix + name, value.reshape(-1, 1)
        elif value.size and value.ndim == 2 and value.dtype.kind in "fiub":
            yield prefix + name, value
        elif value.size > 1 and value.ndim == 2 and value.dtype.kind == "O" and all(map(_is_cell, value.flat)):
            cells = [cell.item() if cell.size else None for cell in value.flat]
            yield prefix + name, np.array(cells, object).reshape(value.shape)


def _is_cell(value: Any) -> bool:
    return type(value) is np.ndarray and value.size <= 1 and value.dtype.kind in "fiubU"


def _columns(name: str, matrix: Array) -> Iterator[tuple[str, Array]]:
    for index, values in enumerate(matrix.astype(matrix.dtype.newbyteorder("="), copy=False).T, 1):
        timed = values.dtype.kind in "fiu" and re.search("time|date|^t$", name, re.I)
        if timed and (np.isnan(values) | (np.abs(values - float(_DAY_OF_1970)) < 50_000)).all():
            # A datenum is good to about ten microseconds, so finer digits are noise.
            milliseconds = np.round((values - float(_DAY_OF_1970)) * 86_400_000)
            values = np.datetime64(0, "us") + milliseconds.astype("timedelta64[ms]")
        yield (name if matrix.shape[1] == 1 else f"{name}_{index}"), values


@hookimpl
def nnstudio_plugins() -> list[type[Plugin]]:
    return [MatImporter]
