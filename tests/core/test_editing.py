from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nnstudio import Run, UserError
from nnstudio.core import engine
from nnstudio.core.editing import (
    AddColumn,
    Append,
    ChangeKind,
    Exclude,
    Join,
    RemoveColumn,
    Rows,
    SetCells,
    apply_edit,
    reload,
)
from nnstudio.core.editing.combining import likely_key
from nnstudio.core.plan import make_plan
from nnstudio.core.problems import find_problems
from nnstudio.core.project import Project
from nnstudio.core.project_file import open_project, save_project
from nnstudio.core.reading import from_frame, read_table
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import new_context
from nnstudio.core.roles import column_roles
from nnstudio.core.source import ReadChoices
from nnstudio.core.table_plots import histogram
from nnstudio.sdk.media import Picture, media_column

LOADS = "day,city,load\n2024-01-01,Xi'an,10\n2024-01-02,Xi'an,20\n2024-01-03,Baoji,30\n"


@pytest.fixture
def file(tmp_path):
    def write(text, name="other.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return str(tmp_path / name)

    return write


@pytest.fixture
def table(file, tmp_path):
    file(LOADS, "loads.csv")
    return read_table(tmp_path / "loads.csv", ReadChoices(), new_context())


def edited(table, *edits):
    for edit in edits:
        table, notes = apply_edit(table, edit, new_context())
    return table, " ".join(notes)


def typing(table, row, column, text):
    return SetCells(rows=Rows.of(table.frame, [row]), columns=(column,), texts=[[text]])


def values(table, name):
    return [None if pd.isna(value) else value for value in table.frame[name]]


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
def test_typing_changes_one_cell_of_a_new_table(table, column, text, expected):
    before = table.frame.copy()
    after = edited(table, typing(table, 1, column, text))[0]
    assert values(after, column) == [before[column][0], expected, before[column][2]]
    assert table.frame.equals(before)


def test_a_word_typed_in_a_number_column_is_refused(table):
    with pytest.raises(UserError, match="“load” needs a number, not “lots”"):
        edited(table, typing(table, 0, "load", "lots"))


def test_a_type_that_no_cell_fits_is_refused(table):
    assert values(edited(table, ChangeKind(column="load", kind="text"))[0], "load") == ["10", "20", "30"]
    with pytest.raises(UserError, match="No cell of “city”"):
        edited(table, ChangeKind(column="city", kind="number"))


def test_excluded_rows_do_not_train(numbers):
    table = from_frame(numbers)
    table = edited(
        table, Exclude(rows=Rows.of(table.frame, [2, 5, 7])), Exclude(rows=Rows.of(table.frame, [5]), excluded=False)
    )[0]
    assert set(range(400)) - set(make_plan(table, Recipe(targets=("y",))).rows) == {2, 7}


def test_a_formula_column_follows_edits_and_new_rows(table, file):
    table = edited(table, AddColumn(name="double", formula="=2*load"))[0]
    table = edited(table, typing(table, 0, "load", "7"), Append(path=file("LOAD,City ,day\n40,baoji,2024-01-04\n")))[0]
    assert values(table, "double") == [14, 40, 60, 80]
    assert values(table, "city")[-1] == "Baoji"


def test_a_model_works_out_its_formula_columns_for_new_rows(numbers):
    table = edited(from_frame(numbers), AddColumn(name="wave", formula="SIN(a+0.5*a)"))[0]
    record = engine.train(table, Recipe(targets=("y",), ignore=("a",), model="ridge"), new_context())
    run = Run(Project(table, record.recipe), record)
    assert run.inputs == ["a", "b", "site"]
    assert np.std(run.predict(numbers).y_predicted - numbers.y) < 1


def test_appending_a_renamed_column_is_not_guessed(table, file):
    with pytest.raises(UserError, match="lack “load” but have “gas”"):
        edited(table, Append(path=file("day,city,gas\n2024-01-04,Baoji,40\n")))


def test_join_keeps_every_row_and_says_which_found_no_match(table, file):
    weather = file("date,T,sky\n2024/1/3,-3,snow\n2024/1/1,-1,sun\n2023/1/1,9,sun\n")
    joined, notes = edited(table, Join(path=weather, keys={"day": "date"}))
    assert values(joined, "T") == [-1, None, -3] and values(joined, "sky") == ["sun", None, "snow"]
    assert "first is row 2" in notes


def test_join_averages_finer_times_and_spreads_coarser_ones(table, file):
    hourly = file("time,T,sky\n2024-01-02 06:00,2,fog\n2024-01-01 06:00,1,sun\n2024-01-01 18:00,3,rain\n")
    joined, notes = edited(table, Join(path=hourly, keys={"day": "time"}))
    assert values(joined, "T") == [2, 2, None] and values(joined, "sky") == ["sun", "fog", None]
    assert "averaged" in notes
    monthly = file("month,price\n2024-01,5\n2024-02,6\n")
    assert values(edited(table, Join(path=monthly, keys={"day": "month"}))[0], "price") == [5, 5, 5]


def test_join_on_a_repeated_key_is_refused_until_a_second_key_settles_it(table, file):
    weather = file("day,town,T\n2024-01-03,XI'AN,1\n2024-01-03,baoji,2\n")
    with pytest.raises(UserError, match=r"Row 2.*same key"):
        edited(table, Join(path=weather, keys={"day": "day"}))
    assert values(edited(table, Join(path=weather, keys={"day": "day", "city": "town"}))[0], "T") == [None, None, 2]


def test_reload_finds_edited_rows_that_have_moved_even_after_saving(table, file, tmp_path):
    table = edited(table, typing(table, 1, "load", "21"))[0]
    table = edited(table, Exclude(rows=Rows.of(table.frame, [2])), AddColumn(name="half", formula="load/2"))[0]
    save_project(Project(table, Recipe()), tmp_path / "p.nnstudio")
    file(LOADS.replace("load\n", "load\n2023-12-31,Baoji,5.5\n"), "loads.csv")
    fresh, notes = reload(open_project(tmp_path / "p.nnstudio").table, ReadChoices(), new_context())
    assert values(fresh, "half") == [2.75, 5, 10.5, 15]
    assert (fresh.excluded, notes) == ((3,), [])


def test_reload_leaves_a_row_that_changed_in_the_file_and_says_so(table, file):
    table = edited(table, typing(table, 1, "load", "21"))[0]
    file(LOADS.replace(",20\n", ",25\n"), "loads.csv")
    fresh, notes = reload(table, ReadChoices(), new_context())
    assert values(fresh, "load") == [10, 25, 30] and "not found again" in notes[0]


def test_reload_does_not_append_rows_that_the_file_has_gained(table, file):
    table = edited(table, Append(path=file("day,city,load\n2024-01-04,Baoji,40\n2024-01-05,Baoji,50\n")))[0]
    file(LOADS + "2024-01-04,Baoji,40\n", "loads.csv")
    assert values(reload(table, ReadChoices(), new_context())[0], "load") == [10, 20, 30, 40, 50]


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


def test_a_formula_that_uses_the_target_is_no_input(numbers):
    table = edited(
        from_frame(numbers), AddColumn(name="half", formula="Y/2+a"), AddColumn(name="more", formula="half*b")
    )[0]
    assert list(make_plan(table, Recipe(targets=("y",))).inputs) == ["a", "b", "site"]
    with pytest.raises(UserError, match="formula of “more” needs “half”"):
        edited(table, RemoveColumn(name="half"))
    assert list(edited(table, RemoveColumn(name="more"), typing(table, 0, "a", "1"))[0].frame)[-1] == "half"


def test_reload_keeps_edits_when_another_column_was_renamed(table, file):
    table = edited(table, typing(table, 1, "load", "21"))[0]
    file(LOADS.replace("city", "town"), "loads.csv")
    assert values(reload(table, ReadChoices(), new_context())[0], "load") == [10, 21, 30]


def test_reload_does_not_drop_a_join_whose_file_is_away(table, file, tmp_path):
    table = edited(table, Join(path=file("day,T\n2024-01-01,1\n"), keys={"day": "day"}))[0]
    (tmp_path / "other.csv").unlink()
    with pytest.raises(UserError, match="which is missing"):
        reload(table, ReadChoices(), new_context())


def test_a_column_of_pictures_cannot_be_made_wholly_blank():
    cells = media_column(Picture("a.png", np.full((2, 2, 1), shade, np.uint8)) for shade in range(2))
    table = from_frame(pd.DataFrame({"Picture": cells, "Class": ["a", "b"]}))
    assert "no histogram" in histogram(table.frame, "Picture").text
    with pytest.raises(UserError, match="Remove the column"):
        apply_edit(table, SetCells(rows=Rows.of(table.frame, [0, 1]), columns=["Picture"], texts=[[""]]), new_context())


def test_codes_that_a_spreadsheet_has_stripped_of_their_zeros_still_match(file, tmp_path):
    file("shop,sales\n007,1\n120,2\n01,3\n001,4\n", "shops.csv")
    shops = read_table(tmp_path / "shops.csv", ReadChoices(), new_context())
    joined = edited(shops, Join(path=file("shop,size\n120,8\n7,9\n1,5\n"), keys={"shop": "shop"}))[0]
    assert joined.frame["size"].fillna(0).tolist() == [9, 8, 0, 0]
    longer = edited(shops, Append(path=file("shop,sales\n7,5\n1,6\n")))[0]
    assert longer.frame["shop"].tolist()[-2:] == ["007", "1"]


def test_reloading_is_refused_if_it_would_lose_rows_from_an_overwritten_file(table, file):
    for day in (4, 5):
        table = edited(table, Append(path=file(f"day,city,load\n2024-01-0{day},Baoji,40\n")))[0]
    with pytest.raises(UserError, match="more than once"):
        reload(table, ReadChoices(), new_context())


def test_a_quarter_covers_its_three_months_but_every_april_does_not(file):
    text = "month,n\n" + "".join(f"2024-{month:02},{month}\n" for month in range(1, 8))
    paths = [file(text, "m.csv"), file("month,rate\n2024Q1,5\n2024Q2,6\n", "q.csv")]
    paths.append(file("month,rain\n2023-04,1\n2024-04,2\n", "a.csv"))
    months, quarters, aprils = (read_table(Path(path), ReadChoices(), new_context()) for path in paths)
    monthly, quarterly = (Join(path=path, keys={"month": "month"}) for path in paths[:2])
    assert values(edited(months, quarterly)[0], "rate") == [5, 5, 5, 6, 6, 6, None]
    assert values(edited(quarters, monthly)[0], "n") == [2, 5]
    assert values(edited(aprils, monthly)[0], "n") == [None, 4]


@pytest.mark.parametrize(
    ("known", "given", "expected"),
    [
        ("TRUE FALSE", "1 0", "TRUE FALSE"),
        ("TRUE FALSE", "1 2", "1 2"),
        ("1.10 2.0 A", "1.1 2", "1.10 2.0"),
        ("1.10 1.1 A", "1.1 A", "1.1 A"),
        ("1.10 1.100 A", "1.1 A", "1.1 A"),
        ("1.10 B A", "1.1 1.10", "1.1 1.10"),
    ],
)
def test_labels_that_a_spreadsheet_has_made_numbers_match_if_only_one_fits(file, known, given, expected):
    table = from_frame(pd.DataFrame({"code": known.split(), "n": 1}), {"code": "text"})
    longer = edited(table, Append(path=file("code,n\n" + "".join(f"{code},2\n" for code in given.split()))))[0]
    assert longer.frame["code"].tolist()[-2:] == expected.split()


@pytest.fixture
def sheet(tmp_path):
    def save(frame, name="sheet.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return read_table(tmp_path / name, ReadChoices(), new_context())

    return save


FLATS = pd.DataFrame(
    {"序号": range(1, 7), "区域": list("东西东西东西"), "面积": range(50, 110, 10), "总价": range(2, 8)}
)


@pytest.mark.parametrize(
    ("newer", "excluded", "prices"),
    [
        (FLATS.drop(columns="区域"), (4,), [2, 3, 9, 5, 6, 7]),
        (FLATS[1:].assign(序号=range(1, 6)), (3,), [3, 9, 5, 6, 7]),
        (FLATS.drop(4).assign(序号=range(1, 6)), (), [2, 3, 9, 5, 7]),
        (FLATS.assign(总价=[2, 3, 8, 5, 6, 7]), (4,), [2, 3, 8, 5, 6, 7]),
    ],
)
def test_edits_outlive_a_deleted_column_and_new_row_numbers(sheet, newer, excluded, prices):
    table = sheet(FLATS)
    table = edited(table, Exclude(rows=Rows.of(table.frame, [4])), typing(table, 2, "总价", "9"))[0]
    sheet(newer)
    table = reload(table, ReadChoices(), new_context())[0]
    assert (table.excluded, values(table, "总价")) == (excluded, prices)


@pytest.mark.parametrize(("rows", "excluded"), [([0, 1, 2], ()), ([3, 0, 1, 2, 0], (4,))])
def test_the_exclusion_of_a_repeat_never_passes_to_the_row_that_it_repeated(sheet, rows, excluded):
    table = sheet(FLATS.iloc[[0, 1, 2, 0]])
    table = edited(table, Exclude(rows=Rows.of(table.frame, [3])))[0]
    sheet(FLATS.iloc[rows])
    assert reload(table, ReadChoices(), new_context())[0].excluded == excluded


def test_reload_keeps_added_answers_that_repeat_by_chance(sheet, tmp_path):
    answers = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (60, 2)), columns=["甲", "乙"])
    sheet(answers[40:], "more.csv")
    table = edited(sheet(answers[:40]), Append(path=str(tmp_path / "more.csv")))[0]
    for held in (40, 50, 60, 60):
        sheet(answers[:held])
        table = reload(table, ReadChoices(), new_context())[0]
        assert table.frame.value_counts().to_dict() == answers.value_counts().to_dict()


def test_new_rows_may_have_a_column_that_was_removed_and_lack_another(sheet, tmp_path):
    sheet(FLATS.drop(columns="总价"), "more.csv")
    table = edited(sheet(FLATS), RemoveColumn(name="序号"), Append(path=str(tmp_path / "more.csv")))[0]
    assert values(table, "总价") == [*range(2, 8), *[None] * 6]


def test_the_suggested_key_is_the_one_that_names_the_rows():
    ours = FLATS.assign(
        建成=pd.to_datetime(["2020-01-01", "2021-01-01"] * 3), 单价=np.arange(6) / 7, 房号=list("ABCDEF")
    )
    assert likely_key(ours, ours[::-1].assign(序号=range(1, 7))) == ("房号", "房号")
    assert likely_key(ours, ours[["序号"]]) == ("序号", "序号")


@pytest.mark.parametrize(("include", "inputs"), [((), {"区域"}), (("面积",), {"区域", "面积", "大户型"})])
def test_what_a_target_is_worked_out_from_is_no_input_unless_asked(sheet, include, inputs):
    made = {"单价": "总价 / 面积", "贵": "单价 > 0.05", "税": "总价 * 3%", "大户型": "面积 > 70"}
    flats = sheet(FLATS.assign(手机=13_800_000_000 + np.arange(6) ** 3))
    table = edited(flats, *(AddColumn(name=name, formula=formula) for name, formula in made.items()))[0]
    roles = column_roles(table, Recipe(targets=("贵",), include=include))
    assert {name for name, role in roles.items() if role.name == "input"} == inputs


def test_a_column_that_is_made_text_gets_back_the_words_among_its_numbers(sheet):
    floors = [*map(str, range(1, 13)), "地下室", None]
    table = sheet(pd.DataFrame({"楼层": floors, "总价": range(14)}))
    assert values(table, "楼层")[12] is None
    assert values(edited(table, ChangeKind(column="楼层", kind="text"))[0], "楼层") == floors


@pytest.mark.parametrize("remark", ["返工", 3, pd.Timestamp("2024-03-05")])
def test_an_empty_column_takes_the_type_of_the_added_rows(sheet, tmp_path, remark):
    sheet(FLATS.assign(备注=remark), "more.csv")
    table = edited(sheet(FLATS.assign(备注=None)), Append(path=str(tmp_path / "more.csv")))[0]
    assert values(table, "备注") == [None] * 6 + [remark] * 6


def test_added_rows_get_the_joined_columns_also_through_a_formula_and_on_reload(table, file):
    weather = file("date,T,load\n2024-01-01,-1,low\n2024-01-04,-4,high\n2024-01-05,-5,low\n", "weather.csv")
    table = edited(
        table,
        Join(path=weather, keys={"day": "date"}),
        AddColumn(name="cold", formula="-T"),
        Join(path=file("cold,price\n1,7\n4,8\n5,9\n", "prices.csv"), keys={"cold": "cold"}),
    )[0]
    table = edited(table, typing(table, 0, "price", ""))[0]
    more = file("day,city,load,T,remark\n2024-01-04,Baoji,40,,a\n2024-01-05,Baoji,50,-1,b\n2024-01-06,Baoji,60,,c\n")
    longer, notes = edited(table, Append(path=more))
    for each in (longer, reload(longer, ReadChoices(), new_context())[0]):
        assert values(each, "T") == [-1, None, None, -4, -1, None]
        assert values(each, "load (2)") == ["low", None, None, "high", "low", None]
        assert values(each, "price") == [None, None, None, 8, 7, None]
    assert "first is row 6" in notes and "are blank in" not in notes


def test_added_rows_say_why_they_could_not_be_joined(table, file, tmp_path):
    table = edited(table, Join(path=file("day,T\n2024-01-01,1\n", "weather.csv"), keys={"day": "day"}))[0]
    (tmp_path / "weather.csv").unlink()
    longer, notes = edited(table, Append(path=file("day,city,load\n2024-01-04,Baoji,40\n")))
    assert values(longer, "load")[-1] == 40 and "could not be joined to “weather.csv”. There is no file" in notes


def test_added_rows_that_are_numbered_anew_do_not_take_the_values_of_the_first(sheet, file, tmp_path):
    floors = Join(path=file("序号,楼层\n1,3\n7,9\n"), keys={"序号": "序号"})
    sheet(FLATS[:2].assign(序号=[1, 7], 总价=0), "more.csv")
    assert values(edited(sheet(FLATS), floors, Append(path=str(tmp_path / "more.csv")))[0], "楼层")[6:] == [None, 9]


def test_keeping_every_row_gives_the_same_whether_rows_are_added_before_or_after(table, file):
    readings = file("day,shift\n2024-01-02,1\n2024-01-05,2\n2024-01-05,3\n2024-01-09,4\n", "readings.csv")
    more = Append(path=file("day,city,load\n2024-01-04,Baoji,40\n2024-01-05,Hanzhong,50\n2024-01-02,Baoji,60\n"))
    join = Join(path=readings, keys={"day": "day"}, every_row=True)
    before, after = (edited(table, *edits)[0].frame for edits in ((more, join), (join, more)))
    assert sorted(before.to_csv(index=False).split()) == sorted(after.to_csv(index=False).split())


@pytest.mark.parametrize(
    ("heading", "dates", "period"),
    [
        ("date", "2024-01-31 2024-02-29 2024-03-31", "M"),
        ("date", "2024-02-29 2024-03-29 2024-04-30", "M"),
        ("date", "2024-01-01 2024-02-01 2024-03-01 2024-11-01", "M"),
        ("date", "2024-03-31 2024-06-30 2024-09-30", "Q"),
        ("date", "2023-12-31 2024-12-31", "Y"),
        ("date", "2023-01-01 2024-01-01", "Y"),
        ("date", "2024-01-01 2024-05-01 2024-10-01", "D"),
        ("date", "2024-01-01 2024-05-01 2024-06-01 2024-10-01", "D"),
        ("date", "2023-10-01 2024-10-01", "D"),
        ("date", "2024-05-31 2024-10-31", "D"),
        ("date", "2024-01-01", "D"),
        ("date", "2024-01", "M"),
        ("date", "2024-01 2024-05 2024-10", "M"),
        ("date", "202401 202405", "M"),
        ("date", "2024Q1 2024Q4", "Q"),
        ("date", "2021 2024", "Y"),
        ("月份", "2024-01-01 2024-05-01 2024-10-01", "M"),
    ],
)
def test_a_date_covers_its_period_from_either_end_and_a_holiday_only_its_day(sheet, file, heading, dates, period):
    days = pd.date_range("2023-01-01", "2024-12-31")
    path = file(f"{heading},n\n" + "".join(f"{date},{n}\n" for n, date in enumerate(dates.split())))
    expected = {pd.Period(date, period): n for n, date in enumerate(dates.split())}
    joined = edited(sheet(pd.DataFrame({"day": days, "load": 1})), Join(path=path, keys={"day": heading}))[0]
    assert values(joined, "n") == [expected.get(each) for each in days.to_period(period)]


def test_months_that_are_dated_by_their_ends_meet_those_dated_by_their_starts(sheet, file):
    ends = sheet(pd.DataFrame({"date": pd.date_range("2024", periods=3, freq="ME"), "load": 1}))
    starts = Join(path=file("date,n\n2024-01-01,1\n2024-02-01,2\n"), keys={"date": "date"})
    assert values(edited(ends, starts)[0], "n") == [1, 2, None]


def test_a_column_in_fahrenheit_takes_no_celsius_whether_typed_or_added(table, file):
    table = edited(table, Join(path=file("day,T\n2024-01-01,41°F\n", "weather.csv"), keys={"day": "day"}))[0]
    more = Append(path=file("day,city,load,T\n2024-01-04,Baoji,40,50℉\n"))
    assert values(edited(table, typing(table, 1, "T", "45°F"), more)[0], "T") == [41, 45, None, 50]
    for edit in (typing(table, 1, "T", "5℃"), Append(path=file("day,city,load,T\n2024-01-04,Baoji,40,5℃\n"))):
        with pytest.raises(UserError, match="5℃"):
            edited(table, edit)
