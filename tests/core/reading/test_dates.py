import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas import DataFrame, Timestamp

from nnstudio.core.reading import convert, read_table
from nnstudio.core.registry import new_context
from nnstudio.core.source import Ambiguous, ReadChoices


@pytest.mark.parametrize(
    ("word", "date"),
    [
        ("2021/1/2", "2021-01-02"), ("2021.1.2", "2021-01-02"), ("2021年1月2日", "2021-01-02"),
        ("2021年5月", "2021-05"),
        ("20210102", "2021-01-02"), ("Dec 2018", "2018-12"), ("Dec-18", "2018-12"), ("2021Q2", "2021-04"),
        ("2021年第三季度", "2021-07"), ("31 Jan 2024", "2024-01-31"), ("Monday, January 8th, 2024", "2024-01-08"),
        ("31.01.2024", "2024-01-31"), ("1/31/2024 1:05 PM", "2024-01-31 13:05"), ("2021-01-02 24:00", "2021-01-03"),
        ("2014-10-19 08:51:30'", "2014-10-19 08:51:30"), ("2021年1月2日 下午3时5分", "2021-01-02 15:05"),
        ("2021-01-02T03:04:05.25Z", "2021-01-02 03:04:05.25"), ("2021-01-02 03:04+08:00", "2021-01-02 03:04"),
    ],
)  # fmt: skip
def test_dates_as_people_write_them(column, word, date):
    assert column(word, word, word) == [Timestamp(date)] * 3


@pytest.mark.parametrize("word", ["Sep 30", "1001-01", "12-34-5678", "1.2.3", "08:30", "now"])
def test_what_only_looks_like_a_date_stays_text(column, word):
    assert column(word, word) == [word, word]


def test_numbers_are_dates_only_under_a_telling_name(column):
    assert column("45292", "45293.5", name="Date") == [Timestamp("2024-01-01"), Timestamp("2024-01-02 12:00")]
    assert column("202112", "202201", name="月份") == [Timestamp("2021-12"), Timestamp("2022-01")]
    for january, october in [("2021.01", "2021.10"), ("2021.01", "2021.1"), ("2021.1", "2021.10")]:
        assert column(january, october, name="月份") == [Timestamp("2021-01"), Timestamp("2021-10")]
    assert column("2021.1", "2021.2", name="period") == [2021.1, 2021.2]
    assert column("45292", "45293", name="income") == [45292, 45293]
    assert column("20210101", "20210102", "20210103", name="学号")[0] == 20210101


def test_the_whole_column_settles_the_order(column):
    assert column("01/02/2024", "13/02/2024")[0] == Timestamp("2024-02-01")
    assert column("01/02/2024", "01/13/2024")[0] == Timestamp("2024-01-02")
    assert column("01/02/24", "13/02/24", "28/02/24")[0] == Timestamp("2024-02-01")


@pytest.mark.parametrize("words", [("01/02/2024", "01/03/2024"), ("13/01/2024", "01/13/2024", "01/02/2024")])
def test_an_open_order_is_asked_about(column, words):
    with pytest.raises(Ambiguous, match="“x”") as caught:
        column(*words)
    assert (caught.value.option, [value for value, _ in caught.value.answers]) == (
        "date_order",
        ["day-first", "month-first"],
    )
    assert Timestamp("2024-02-01") in column(*words, date_order="day-first", kinds={"x": "date"})


def test_another_column_can_settle_the_order(read):
    assert read("a,b\n01/02/2024,25/02/2024\n").frame["a"][0] == Timestamp("2024-02-01")


def test_an_impossible_date_is_recorded(read):
    table = read("a,b\n2023-02-27,1\n2023-02-30,2\n2023-03-01,4\n")
    assert [(cell.row, cell.text) for cell in table.source.unreadable] == [(1, "2023-02-30")]


def test_a_change_of_zone_keeps_the_rows_evenly_spaced(read):
    table = read("t,y\n2021-10-31T02:00+02:00,1\n2021-10-31T02:00+01:00,5\n")
    assert table.frame["t"].tolist() == [Timestamp("2021-10-31 00:00"), Timestamp("2021-10-31 01:00")]
    later = read("t,y\n2021-12-01T02:00+01:00,1\n", **dict(table.source.taken.for_new_rows()))
    assert later.frame["t"][0] == Timestamp("2021-12-01 01:00")


@pytest.mark.parametrize(
    ("text", "name", "date"),
    [
        ("日期,时段,y\n2024/3/1,23:45-24:00,1\n", "日期", "2024-03-01 23:45"),
        ("Date;Time;y\n13/03/2004;18.00.00;1\n", "Date", "2004-03-13 18:00"),
        ("日期,时间,y\n2021/1/2,8:30,1\n", "日期", "2021-01-02 08:30"),
        ("year,month,y\n2021,May,1\n", "Date", "2021-05"),
        ("Year,Quarter,y\n2021,3,1\n", "Date", "2021-07"),
        ("年,月,日,时,y\n2021,05,06,7,1\n", "日期", "2021-05-06 07:00"),
    ],
)
def test_parts_in_separate_columns_are_joined(read, text, name, date):
    assert read(text).frame[name][0] == Timestamp(date)
    assert Timestamp(date) not in read(text, join_dates=False).frame.iloc[0].tolist()


@given(
    st.lists(
        st.datetimes(Timestamp("1900").to_pydatetime(), Timestamp("2100").to_pydatetime()), min_size=1, max_size=4
    ),
    st.sampled_from(["%Y-%m-%d %H:%M:%S.%f", "%d/%m/%Y %H:%M:%S.%f", "%b %d, %Y %I:%M:%S.%f %p"]),
)
def test_any_moment_reads_back(moments, form):
    words = pd.Series([moment.strftime(form) for moment in moments])
    assert convert(words, "date", ReadChoices(date_order="day-first"))[0].tolist() == moments


def test_months_with_points_that_excel_stored_as_numbers_are_dates(tmp_path):
    DataFrame({"月份": [2021.09, 2021.1, None, 2022.01], "收入": [5, 3, 8, 1]}).to_excel(
        path := tmp_path / "a.xlsx", index=False
    )
    table = read_table(path, ReadChoices(), new_context())
    assert table.frame["月份"].dropna().tolist() == [Timestamp("2021-09"), Timestamp("2021-10"), Timestamp("2022-01")]
