import pandas as pd
import pytest

from nnstudio import UserError
from nnstudio.core.editing import AddColumn, Append, Join, RemoveColumn, reload
from nnstudio.core.reading import from_frame
from nnstudio.core.registry import new_context
from nnstudio.core.source import ReadChoices


def test_appending_a_renamed_column_is_not_guessed(edited, table, file):
    with pytest.raises(UserError, match="lack “load” but have “gas”"):
        edited(table, Append(path=file("day,city,gas\n2024-01-04,Baoji,40\n")))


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
def test_labels_that_a_spreadsheet_has_made_numbers_match_if_only_one_fits(edited, file, known, given, expected):
    table = from_frame(pd.DataFrame({"code": known.split(), "n": 1}), {"code": "text"})
    longer = edited(table, Append(path=file("code,n\n" + "".join(f"{code},2\n" for code in given.split()))))[0]
    assert longer.frame["code"].tolist()[-2:] == expected.split()


def test_new_rows_may_have_a_column_that_was_removed_and_lack_another(edited, values, flats, sheet, tmp_path):
    sheet(flats.drop(columns="总价"), "more.csv")
    table = edited(sheet(flats), RemoveColumn(name="序号"), Append(path=str(tmp_path / "more.csv")))[0]
    assert values(table, "总价") == [*range(2, 8), *[None] * 6]


@pytest.mark.parametrize("remark", ["返工", 3, pd.Timestamp("2024-03-05")])
def test_an_empty_column_takes_the_type_of_the_added_rows(edited, values, flats, sheet, tmp_path, remark):
    sheet(flats.assign(备注=remark), "more.csv")
    table = edited(sheet(flats.assign(备注=None)), Append(path=str(tmp_path / "more.csv")))[0]
    assert values(table, "备注") == [None] * 6 + [remark] * 6


def test_added_rows_get_the_joined_columns_also_through_a_formula_and_on_reload(edited, typing, values, table, file):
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


def test_added_rows_say_why_they_could_not_be_joined(edited, values, table, file, tmp_path):
    table = edited(table, Join(path=file("day,T\n2024-01-01,1\n", "weather.csv"), keys={"day": "day"}))[0]
    (tmp_path / "weather.csv").unlink()
    longer, notes = edited(table, Append(path=file("day,city,load\n2024-01-04,Baoji,40\n")))
    assert values(longer, "load")[-1] == 40 and "could not be joined to “weather.csv”. There is no file" in notes


def test_added_rows_that_are_numbered_anew_do_not_take_the_values_of_the_first(
    edited, values, flats, sheet, file, tmp_path
):
    floors = Join(path=file("序号,楼层\n1,3\n7,9\n"), keys={"序号": "序号"})
    sheet(flats[:2].assign(序号=[1, 7], 总价=0), "more.csv")
    assert values(edited(sheet(flats), floors, Append(path=str(tmp_path / "more.csv")))[0], "楼层")[6:] == [None, 9]


def test_keeping_every_row_gives_the_same_whether_rows_are_added_before_or_after(edited, table, file):
    readings = file("day,shift\n2024-01-02,1\n2024-01-05,2\n2024-01-05,3\n2024-01-09,4\n", "readings.csv")
    more = Append(path=file("day,city,load\n2024-01-04,Baoji,40\n2024-01-05,Hanzhong,50\n2024-01-02,Baoji,60\n"))
    join = Join(path=readings, keys={"day": "day"}, every_row=True)
    before, after = (edited(table, *edits)[0].frame for edits in ((more, join), (join, more)))
    assert sorted(before.to_csv(index=False).split()) == sorted(after.to_csv(index=False).split())
