"""A tree of JSON values, Texts, NumPy arrays and tables as a zip file. Reading one runs no code."""

import json
import math
from dataclasses import fields, is_dataclass
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from pandas import Categorical, DataFrame, Index, RangeIndex, Series
from pydantic import BaseModel

from nnstudio.core.stored_media import packed, unpacked
from nnstudio.sdk import Array, Text, UserError, kind_of
from nnstudio.sdk.media import MEDIA
from nnstudio.sdk.text import restored

INDEX = "project.json"
LARGEST_INDEX = 512 * 2**20
LARGEST_UNPACKED = 16 * 2**30
LARGEST_PACKED_ARRAY = 2**20  # larger ones are stored as they are: packing runs at only some 30 MB a second


def write_archive(file: IO[bytes], tree: Any) -> None:
    arrays: list[Array] = []
    index = json.dumps(_encode(tree, arrays), allow_nan=False)
    with ZipFile(file, "w") as archive:
        archive.writestr(ZipInfo(INDEX), index, ZIP_DEFLATED, 1)
        for number, array in enumerate(arrays):
            member = ZipInfo(f"arrays/{number}.npy")
            member.compress_type = ZIP_DEFLATED if array.nbytes <= LARGEST_PACKED_ARRAY else ZIP_STORED
            with archive.open(member, "w", force_zip64=array.nbytes > 2**30) as out:
                np.lib.format.write_array(out, array, allow_pickle=False)


def read_archive(file: IO[bytes]) -> Any:
    with ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > LARGEST_UNPACKED or archive.getinfo(INDEX).file_size > LARGEST_INDEX:
            raise UserError(Text("This project unpacks to {size} MB, more than can be opened.", size=size // 2**20))
        arrays: dict[int, Array] = {}

        def decode(node: dict[str, Any]) -> Any:
            if "$array" in node:
                if (number := node["$array"]) not in arrays:
                    with archive.open(f"arrays/{number:d}.npy") as member:
                        arrays[number] = np.lib.format.read_array(member, allow_pickle=False)
                        member.read()  # the checksum is tested at the end
                return arrays[number]
            if "$frame" in node:
                return _frame(node["$frame"], node["index"])
            if "$text" in node:
                return restored(str(node["$text"]), node["values"], str(node["package"]))
            return float(node["$float"]) if "$float" in node else dict(node["$pairs"]) if "$pairs" in node else node

        return json.loads(archive.read(INDEX), object_hook=decode)


def _encode(node: Any, arrays: list[Array]) -> Any:
    if isinstance(node, Text):
        return {"$text": node.template, "values": _encode(node.values, arrays), "package": node.package}
    if isinstance(node, np.generic):
        node = node.item()
    if isinstance(node, float) and not math.isfinite(node):
        return {"$float": str(node)}
    if node is None or isinstance(node, str | int | float):
        return node
    if isinstance(node, np.ndarray) and not node.dtype.hasobject:
        arrays.append(node)
        return {"$array": len(arrays) - 1}
    if isinstance(node, DataFrame):
        index = None if node.index.equals(RangeIndex(len(node))) else node.index.to_numpy()
        columns = [_column(str(name), column) for name, column in node.items()]
        return {"$frame": _encode(columns, arrays), "index": _encode(index, arrays)}
    if isinstance(node, list | tuple):
        return [_encode(item, arrays) for item in node]
    if isinstance(node, BaseModel):
        node = dict(node)
    elif is_dataclass(node):
        node = {field.name: getattr(node, field.name) for field in fields(node)}
    if not isinstance(node, dict):
        raise TypeError(f"a {type(node).__name__} cannot be saved; use JSON values and NumPy arrays of numbers")
    # A column may be called "$array".
    if all(isinstance(key, str) and not key.startswith("$") for key in node):
        return {key: _encode(value, arrays) for key, value in node.items()}
    return {"$pairs": [[_encode(key, arrays), _encode(value, arrays)] for key, value in node.items()]}


def _column(name: str, column: "Series[Any]") -> dict[str, Any]:
    """`values` are numbers, dates, or for text each row's position in `labels` (-1 for a blank)."""
    if kind_of(column) in MEDIA:
        return {"name": name, "media": packed(column.to_numpy())}
    if kind_of(column) != "text":
        return {"name": name, "values": column.to_numpy(), "labels": None}
    text = column.astype("category").cat
    return {"name": name, "values": text.codes.to_numpy(), "labels": [str(label) for label in text.categories]}


def _frame(stored: list[dict[str, Any]], index: Array | None) -> DataFrame:
    columns: dict[str, Any] = {}
    for column in stored:
        if "media" in column:
            columns[str(column["name"])] = unpacked(column["media"])
            continue
        name, values, labels = str(column["name"]), column["values"], column["labels"]
        if labels is None and values.dtype.kind not in "fiM":
            raise ValueError(f"a column of {values.dtype}")
        columns[name] = values if labels is None else Categorical.from_codes(values, Index(labels, dtype=str))
    return DataFrame(columns, index, copy=False)
