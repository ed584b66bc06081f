import pandas as pd
import pytest

from nnstudio.core.editing import Rows, SetCells, apply_edit
from nnstudio.core.reading import read_table
from nnstudio.core.registry import new_context
from nnstudio.core.source import ReadChoices


@pytest.fixture
def file(tmp_path):
    def write(text, name="other.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return str(tmp_path / name)

    return write


@pytest.fixture
def loads():
    return "day,city,load\n2024-01-01,Xi'an,10\n2024-01-02,Xi'an,20\n2024-01-03,Baoji,30\n"


@pytest.fixture
def table(file, loads, tmp_path):
    file(loads, "loads.csv")
    return read_table(tmp_path / "loads.csv", ReadChoices(), new_context())


@pytest.fixture
def sheet(tmp_path):
    def save(frame, name="sheet.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return read_table(tmp_path / name, ReadChoices(), new_context())

    return save


@pytest.fixture
def flats():
    return pd.DataFrame(
        {"序号": range(1, 7), "区域": list("东西东西东西"), "面积": range(50, 110, 10), "总价": range(2, 8)}
    )


@pytest.fixture
def edited():
    def apply(table, *edits):
        for edit in edits:
            table, notes = apply_edit(table, edit, new_context())
        return table, " ".join(notes)

    return apply


@pytest.fixture
def typing():
    def edit(table, row, column, text):
        return SetCells(rows=Rows.of(table.frame, [row]), columns=(column,), texts=[[text]])

    return edit


@pytest.fixture
def values():
    def cells(table, name):
        return [None if pd.isna(value) else value for value in table.frame[name]]

    return cells
