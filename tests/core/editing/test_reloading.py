import numpy as np
import pandas as pd
import pytest

from nnstudio import UserError
from nnstudio.core.editing import AddColumn, Append, Exclude, Join, Rows, reload
from nnstudio.core.project import Project
from nnstudio.core.project_file import open_project, save_project
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import new_context
from nnstudio.core.source import ReadChoices


def test_reload_finds_edited_rows_that_have_moved_even_after_saving(
    edited, typing, values, loads, table, file, tmp_path
):
    table = edited(table, typing(table, 1, "load", "21"))[0]
    table = edited(table, Exclude(rows=Rows.of(table.frame, [2])), AddColumn(name="half", formula="load/2"))[0]
    save_project(Project(table, Recipe()), tmp_path / "p.nnstudio")
    file(loads.replace("load\n", "load\n2023-12-31,Baoji,5.5\n"), "loads.csv")
    fresh, notes = reload(open_project(tmp_path / "p.nnstudio").table, ReadChoices(), new_context())
    assert values(fresh, "half") == [2.75, 5, 10.5, 15]
    assert (fresh.excluded, notes) == ((3,), [])


def test_reload_leaves_a_row_that_changed_in_the_file_and_says_so(edited, typing, values, loads, table, file):
    table = edited(table, typing(table, 1, "load", "21"))[0]
    file(loads.replace(",20\n", ",25\n"), "loads.csv")
    fresh, notes = reload(table, ReadChoices(), new_context())
    assert values(fresh, "load") == [10, 25, 30] and "not found again" in notes[0]


def test_reload_does_not_append_rows_that_the_file_has_gained(edited, values, loads, table, file):
    table = edited(table, Append(path=file("day,city,load\n2024-01-04,Baoji,40\n2024-01-05,Baoji,50\n")))[0]
    file(loads + "2024-01-04,Baoji,40\n", "loads.csv")
    assert values(reload(table, ReadChoices(), new_context())[0], "load") == [10, 20, 30, 40, 50]


def test_reload_keeps_edits_when_another_column_was_renamed(edited, typing, values, loads, table, file):
    table = edited(table, typing(table, 1, "load", "21"))[0]
    file(loads.replace("city", "town"), "loads.csv")
    assert values(reload(table, ReadChoices(), new_context())[0], "load") == [10, 21, 30]


def test_reload_does_not_drop_a_join_whose_file_is_away(edited, table, file, tmp_path):
    table = edited(table, Join(path=file("day,T\n2024-01-01,1\n"), keys={"day": "day"}))[0]
    (tmp_path / "other.csv").unlink()
    with pytest.raises(UserError, match="which is missing"):
        reload(table, ReadChoices(), new_context())


def test_reloading_is_refused_if_it_would_lose_rows_from_an_overwritten_file(edited, table, file):
    for day in (4, 5):
        table = edited(table, Append(path=file(f"day,city,load\n2024-01-0{day},Baoji,40\n")))[0]
    with pytest.raises(UserError, match="more than once"):
        reload(table, ReadChoices(), new_context())


@pytest.mark.parametrize(
    ("newer", "excluded", "prices"),
    [
        (lambda flats: flats.drop(columns="区域"), (4,), [2, 3, 9, 5, 6, 7]),
        (lambda flats: flats[1:].assign(序号=range(1, 6)), (3,), [3, 9, 5, 6, 7]),
        (lambda flats: flats.drop(4).assign(序号=range(1, 6)), (), [2, 3, 9, 5, 7]),
        (lambda flats: flats.assign(总价=[2, 3, 8, 5, 6, 7]), (4,), [2, 3, 8, 5, 6, 7]),
    ],
)
def test_edits_outlive_a_deleted_column_and_new_row_numbers(
    edited, typing, values, flats, sheet, newer, excluded, prices
):
    table = sheet(flats)
    table = edited(table, Exclude(rows=Rows.of(table.frame, [4])), typing(table, 2, "总价", "9"))[0]
    sheet(newer(flats))
    table = reload(table, ReadChoices(), new_context())[0]
    assert (table.excluded, values(table, "总价")) == (excluded, prices)


@pytest.mark.parametrize(("rows", "excluded"), [([0, 1, 2], ()), ([3, 0, 1, 2, 0], (4,))])
def test_the_exclusion_of_a_repeat_never_passes_to_the_row_that_it_repeated(edited, flats, sheet, rows, excluded):
    table = sheet(flats.iloc[[0, 1, 2, 0]])
    table = edited(table, Exclude(rows=Rows.of(table.frame, [3])))[0]
    sheet(flats.iloc[rows])
    assert reload(table, ReadChoices(), new_context())[0].excluded == excluded


def test_reload_keeps_added_answers_that_repeat_by_chance(edited, sheet, tmp_path):
    answers = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (60, 2)), columns=["甲", "乙"])
    sheet(answers[40:], "more.csv")
    table = edited(sheet(answers[:40]), Append(path=str(tmp_path / "more.csv")))[0]
    for held in (40, 50, 60, 60):
        sheet(answers[:held])
        table = reload(table, ReadChoices(), new_context())[0]
        assert table.frame.value_counts().to_dict() == answers.value_counts().to_dict()
