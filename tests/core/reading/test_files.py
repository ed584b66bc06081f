import gzip

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nnstudio
from nnstudio.core.reading import opening, read_pasted, read_table
from nnstudio.core.registry import PluginFailure, Registry, new_context
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Cancelled, Importer, UserError, formats, hookimpl


def read_bytes(tmp_path, data):
    (tmp_path / "table.dat").write_bytes(data)
    return read_table(tmp_path / "table.dat", ReadChoices(), new_context())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("名称\t值\r\n甲, 乙\t1.5\r\n丙\t2\r\n", {"名称": ["甲, 乙", "丙"], "值": [1.5, 2]}),
        ("1,5\n2,25\n", {"Column 1": [1.5, 2.25]}),
        ("a,b\n1,2\n", {"a": [1], "b": [2]}),
    ],
)
def test_pasted_rows(text, expected):
    table = read_pasted(text, ReadChoices(), new_context())
    assert (table.frame.to_dict("list"), table.source.path) == (expected, None)


CELLS = [
    "",
    "a",
    "B c",
    "1",
    "2.5",
    "3,5",
    "007",
    "--",
    "Total",
    "2020",
    "2021",
    "1/2/2024",
    "8:30",
    "year",
    "month",
    '"',
    "m",
]


@settings(max_examples=250)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=7),
    st.sampled_from([",", ";", "\t", "  "]),
    st.sampled_from([{}, {}, {"transpose": True}, {"header": 0}, {"header": 2}, {"header_rows": 2}, {"blanks": ["1"]}]),
)
def test_any_jumble_gives_a_proper_table_or_a_plain_message(rows, mark, choices):
    try:
        frame = read_pasted("\n".join(map(mark.join, rows)), ReadChoices(**choices), new_context()).frame
    except UserError as error:
        assert not isinstance(error, PluginFailure)
    else:
        assert frame.columns.is_unique and frame.index.equals(pd.RangeIndex(len(frame))) and frame.size
        assert set(map(str, frame.dtypes)) <= {"float64", "int64", "category", "datetime64[us]"}


def test_a_few_lines_make_an_importer_and_a_broken_one_does_not_stop_it(tmp_path, monkeypatch):
    class Colons(Importer):
        id = title = "colons"

        def recognises(self, data):
            return b"::" in data

        def read(self, request, ctx):
            return formats.Sheet(line.split("::") for line in request.decoded()[0].splitlines())

    class Broken(Colons):
        id, order = "broken", 1

        def recognises(self, data):
            raise KeyError

    class Module:
        @hookimpl
        def nnstudio_plugins(self):
            return [Colons, Broken]

    plugins = Registry()
    plugins.add("colons", Module)
    monkeypatch.setattr(opening, "registry", lambda: plugins)
    frame = read_bytes(tmp_path, "Report\nmonth::cost\n2021年5月::¥1,200.5\nTotal::1200.5\n".encode()).frame
    assert frame.to_dict("list") == {"month": [pd.Timestamp("2021-05")], "cost": [1200.5]}


def test_gzip_is_unpacked(tmp_path):
    packed = gzip.compress(b"a,b\n1,2\n")
    assert read_bytes(tmp_path, packed).frame.to_dict("list") == {"a": [1], "b": [2]}
    with pytest.raises(UserError, match="damaged"):
        read_bytes(tmp_path, packed[:-9])


@pytest.mark.parametrize("data", [b"%PDF-1.7\n", b"<html><table>", b'[{"a": 1}]', bytes(range(256))])
def test_other_files_are_not_taken_for_tables(tmp_path, data):
    with pytest.raises(UserError, match="not a table"):
        read_bytes(tmp_path, data)


@pytest.mark.parametrize(
    ("module", "limit", "pack", "words"),
    [
        (opening, "MAX_FILE_BYTES", bytes, "larger than"),
        (formats, "MAX_UNPACKED_BYTES", gzip.compress, "unpacks to more"),
        (formats, "MAX_CELLS", bytes, "too large"),
        (formats, "MAX_COLUMNS", bytes, "too large"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, module, limit, pack, words):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(UserError, match=words):
        read_bytes(tmp_path, pack(b"a,b,c\n1,2,3\n"))


@pytest.mark.parametrize(("name", "words"), [("absent.csv", "no file"), (".", "holds no pictures")])
def test_a_wrong_path_is_explained(tmp_path, name, words):
    with pytest.raises(UserError, match=words):
        read_table(tmp_path / name, ReadChoices(), new_context())


def test_progress_rises_to_the_end_and_cancel_stops_it():
    text, seen = "a,b\n" + "1,2\n" * 500, []
    ctx = new_context(listener=lambda progress: seen.append(progress.fraction))
    read_pasted(text, ReadChoices(), ctx)
    assert seen == sorted(seen) and seen[-1] == 1
    ctx.control.cancel = True
    with pytest.raises(Cancelled):
        read_pasted(text, ReadChoices(), ctx)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("Account code", ["1.1", "1.10", "2"], "category"),
        ("Ward", [f"3.{k}" for k in range(1, 13)], "category"),
        ("Depth", ["1.1", "1.10", "2"], "float64"),
        ("Line voltage", ["1.1", "1.10", "1.05"], "float64"),
    ],
)
def test_item_numbers_stay_apart(tmp_path, name, cells, kind):
    (tmp_path / "items.csv").write_text(f"{name},y\n" + "".join(f"{cell},5\n" for cell in cells * 4))
    column = nnstudio.read(tmp_path / "items.csv")[name]
    assert column.dtype == kind and (kind == "float64" or column.tolist() == cells * 4)
