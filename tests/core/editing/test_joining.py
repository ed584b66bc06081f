from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nnstudio import UserError
from nnstudio.core.editing import Append, Join
from nnstudio.core.editing.combining import likely_key
from nnstudio.core.reading import read_table
from nnstudio.core.registry import new_context
from nnstudio.core.source import ReadChoices


def test_join_keeps_every_row_and_says_which_found_no_match(edited, values, table, file):
    weather = file("date,T,sky\n2024/1/3,-3,snow\n2024/1/1,-1,sun\n2023/1/1,9,sun\n")
    joined, notes = edited(table, Join(path=weather, keys={"day": "date"}))
    assert values(joined, "T") == [-1, None, -3] and values(joined, "sky") == ["sun", None, "snow"]
    assert "first is row 2" in notes


def test_join_averages_finer_times_and_spreads_coarser_ones(edited, values, table, file):
    hourly = file("time,T,sky\n2024-01-02 06:00,2,fog\n2024-01-01 06:00,1,sun\n2024-01-01 18:00,3,rain\n")
    joined, notes = edited(table, Join(path=hourly, keys={"day": "time"}))
    assert values(joined, "T") == [2, 2, None] and values(joined, "sky") == ["sun", "fog", None]
    assert "averaged" in notes
    monthly = file("month,price\n2024-01,5\n2024-02,6\n")
    assert values(edited(table, Join(path=monthly, keys={"day": "month"}))[0], "price") == [5, 5, 5]


def test_join_on_a_repeated_key_is_refused_until_a_second_key_settles_it(edited, values, table, file):
    weather = file("day,town,T\n2024-01-03,XI'AN,1\n2024-01-03,baoji,2\n")
    with pytest.raises(UserError, match=r"Row 2.*same key"):
        edited(table, Join(path=weather, keys={"day": "day"}))
    assert values(edited(table, Join(path=weather, keys={"day": "day", "city": "town"}))[0], "T") == [None, None, 2]


def test_codes_that_a_spreadsheet_has_stripped_of_their_zeros_still_match(edited, file, tmp_path):
    file("shop,sales\n007,1\n120,2\n01,3\n001,4\n", "shops.csv")
    shops = read_table(tmp_path / "shops.csv", ReadChoices(), new_context())
    joined = edited(shops, Join(path=file("shop,size\n120,8\n7,9\n1,5\n"), keys={"shop": "shop"}))[0]
    assert joined.frame["size"].fillna(0).tolist() == [9, 8, 0, 0]
    longer = edited(shops, Append(path=file("shop,sales\n7,5\n1,6\n")))[0]
    assert longer.frame["shop"].tolist()[-2:] == ["007", "1"]


def test_a_quarter_covers_its_three_months_but_every_april_does_not(edited, values, file):
    text = "month,n\n" + "".join(f"2024-{month:02},{month}\n" for month in range(1, 8))
    paths = [file(text, "m.csv"), file("month,rate\n2024Q1,5\n2024Q2,6\n", "q.csv")]
    paths.append(file("month,rain\n2023-04,1\n2024-04,2\n", "a.csv"))
    months, quarters, aprils = (read_table(Path(path), ReadChoices(), new_context()) for path in paths)
    monthly, quarterly = (Join(path=path, keys={"month": "month"}) for path in paths[:2])
    assert values(edited(months, quarterly)[0], "rate") == [5, 5, 5, 6, 6, 6, None]
    assert values(edited(quarters, monthly)[0], "n") == [2, 5]
    assert values(edited(aprils, monthly)[0], "n") == [None, 4]


def test_the_suggested_key_is_the_one_that_names_the_rows(flats):
    ours = flats.assign(
        建成=pd.to_datetime(["2020-01-01", "2021-01-01"] * 3), 单价=np.arange(6) / 7, 房号=list("ABCDEF")
    )
    assert likely_key(ours, ours[::-1].assign(序号=range(1, 7))) == ("房号", "房号")
    assert likely_key(ours, ours[["序号"]]) == ("序号", "序号")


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
def test_a_date_covers_its_period_from_either_end_and_a_holiday_only_its_day(
    edited, values, sheet, file, heading, dates, period
):
    days = pd.date_range("2023-01-01", "2024-12-31")
    path = file(f"{heading},n\n" + "".join(f"{date},{n}\n" for n, date in enumerate(dates.split())))
    expected = {pd.Period(date, period): n for n, date in enumerate(dates.split())}
    joined = edited(sheet(pd.DataFrame({"day": days, "load": 1})), Join(path=path, keys={"day": heading}))[0]
    assert values(joined, "n") == [expected.get(each) for each in days.to_period(period)]


def test_months_that_are_dated_by_their_ends_meet_those_dated_by_their_starts(edited, values, sheet, file):
    ends = sheet(pd.DataFrame({"date": pd.date_range("2024", periods=3, freq="ME"), "load": 1}))
    starts = Join(path=file("date,n\n2024-01-01,1\n2024-02-01,2\n"), keys={"date": "date"})
    assert values(edited(ends, starts)[0], "n") == [1, 2, None]
