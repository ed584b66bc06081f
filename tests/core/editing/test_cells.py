import numpy as np
import pandas as pd
import pytest

from nnstudio import UserError
from nnstudio.core.editing import Append, ChangeKind, Exclude, Join, Rows, SetCells, apply_edit
from nnstudio.core.plan import make_plan
from nnstudio.core.problems import find_problems
from nnstudio.core.reading import from_frame
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import new_context
from nnstudio.core.table_plots import histogram
from nnstudio.sdk.media import Picture, media_column


@pytest.mark.parametrize(
    ("column", "text", "expected"),
    [
        ("load", "1,234.5", 1234.5),
        ("load", "", None),
        ("day", "2025年3月1日", pd.Timestamp("2025-03-01")),
        ("day", " ", None),
        ("city", "Hanzhong", "Hanzhong"),
        ("city", " baoji", "Baoji"),
        ("city", "", None),
    ],
)
def test_typing_changes_one_cell_of_a_new_table(edited, typing, values, table, column, text, expected):
    before = table.frame.copy()
    after = edited(table, typing(table, 1, column, text))[0]
    assert values(after, column) == [before[column][0], expected, before[column][2]]
    assert table.frame.equals(before)


def test_a_word_typed_in_a_number_column_is_refused(edited, typing, table):
    with pytest.raises(UserError, match="“load” needs a number, not “lots”"):
        edited(table, typing(table, 0, "load", "lots"))


def test_a_type_that_no_cell_fits_is_refused(edited, values, table):
    assert values(edited(table, ChangeKind(column="load", kind="text"))[0], "load") == ["10", "20", "30"]
    with pytest.raises(UserError, match="No cell of “city”"):
        edited(table, ChangeKind(column="city", kind="number"))


def test_excluded_rows_do_not_train(edited, numbers):
    table = from_frame(numbers)
    table = edited(
        table, Exclude(rows=Rows.of(table.frame, [2, 5, 7])), Exclude(rows=Rows.of(table.frame, [5]), excluded=False)
    )[0]
    assert set(range(400)) - set(make_plan(table, Recipe(targets=("y",))).rows) == {2, 7}


def test_problems_point_at_their_cells(numbers):
    numbers.loc[10, "a"], numbers.loc[20, "y"] = 999, np.inf
    numbers.loc[399] = numbers.loc[1]
    found = {
        (each.column, each.message.split()[0]): each.rows.tolist()
        for each in find_problems(from_frame(numbers), new_context())
    }
    expected = {
        ("y", "“y”"): [20],
        ("a", "Values"): [10],
        ("b", "Blank"): list(range(0, 400, 25)),
        (None, "Rows"): [399],
    }
    assert found == expected


def test_a_column_of_pictures_cannot_be_made_wholly_blank():
    cells = media_column(Picture("a.png", np.full((2, 2, 1), shade, np.uint8)) for shade in range(2))
    table = from_frame(pd.DataFrame({"Picture": cells, "Class": ["a", "b"]}))
    assert "no histogram" in histogram(table.frame, "Picture").text
    with pytest.raises(UserError, match="Remove the column"):
        apply_edit(table, SetCells(rows=Rows.of(table.frame, [0, 1]), columns=["Picture"], texts=[[""]]), new_context())


def test_a_column_that_is_made_text_gets_back_the_words_among_its_numbers(edited, values, sheet):
    floors = [*map(str, range(1, 13)), "地下室", None]
    table = sheet(pd.DataFrame({"楼层": floors, "总价": range(14)}))
    assert values(table, "楼层")[12] is None
    assert values(edited(table, ChangeKind(column="楼层", kind="text"))[0], "楼层") == floors


def test_a_column_in_fahrenheit_takes_no_celsius_whether_typed_or_added(edited, typing, values, table, file):
    table = edited(table, Join(path=file("day,T\n2024-01-01,41°F\n", "weather.csv"), keys={"day": "day"}))[0]
    more = Append(path=file("day,city,load,T\n2024-01-04,Baoji,40,50℉\n"))
    assert values(edited(table, typing(table, 1, "T", "45°F"), more)[0], "T") == [41, 45, None, 50]
    for edit in (typing(table, 1, "T", "5℃"), Append(path=file("day,city,load,T\n2024-01-04,Baoji,40,5℃\n"))):
        with pytest.raises(UserError, match="5℃"):
            edited(table, edit)
