import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnstudio.core.reading import label_key
from nnstudio.core.reading.numbers import read_number
from nnstudio.core.source import Ambiguous, Unreadable


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1\xa0234,5", 1234.5), ("1'234.5", 1234.5), ("12,34,567", 1234567),
        ("7.3%", 0.073), ("$1,200.50", 1200.5), ("-¥3.5", -3.5), ("3,5 €", 3.5), ("12元", 12), ("1.5万", 15000),
        ("１２．５", 12.5), ("(123)", -123), ("($1.5)", -1.5), ("−2", -2), ("2-", -2), (" 4 ", 4), ("1.5E-3", 0.0015),
    ],
)  # fmt: skip
def test_numbers_as_people_write_them(column, word, value):
    assert column(word, "0") == [value, 0]


@pytest.mark.parametrize("word", ["1,2,3", "1-2", "(5", "1.2.3", "12 34", "1_000", "inf", "0x10", ".", "--5"])
def test_what_only_looks_like_a_number_is_not_one(word):
    assert all(value != value for value in read_number(word))


@given(st.integers(-(10**12), 10**12))
def test_any_amount_reads_back_under_its_own_mark(cents):
    english = f"{cents / 100:,.2f}"
    assert read_number(english)[0] == read_number(english.translate(str.maketrans(",.", ".,")))[1] == cents / 100


@pytest.mark.parametrize("blank", ["", "--", "/", "N/A", "?", "#DIV/0!", "—", "无", "null"])
def test_blanks_leave_a_column_of_numbers_whole(read, blank):
    table = read(f"a,b\n1,1.5\n2,{blank}\n3,2.5\n")
    assert (table.frame["b"].sum(), table.frame["b"].count(), table.source.unreadable) == (4, 2, ())


def test_labels_that_resemble_blanks_stay(column):
    assert column("+", "-", "+", "?") == ["+", "-", "+", None]
    assert column("EU", "NA", "APAC") == ["EU", "NA", "APAC"]
    assert column("None", "Mild", "NA") == ["None", "Mild", None]


def test_an_unreadable_cell_is_recorded(read):
    table = read("a,b\n1,1.5\n2,about 3\n3,2.5\n4,7\n")
    assert table.source.unreadable == (Unreadable("b", 1, "about 3"),)
    assert "about 3" in table.source.notes[0]


def test_codes_and_classes_stay_text(column):
    assert column("007", "12") == ["007", "12"]
    assert column("110101199003071234", "110101199003071235") == ["110101199003071234", "110101199003071235"]
    assert set(column(*["0", "1", "2", "3+"] * 5)) == {"0", "1", "2", "3+"}


def test_given_kinds_win_and_match_loosely(column):
    assert column("12", "1.10", name="Part No", kinds={"part no ": "text", "absent": "date"}) == ["12", "1.10"]
    assert column("007", "A", kinds={"x": "number"}) == [7, None]


def test_a_doubtful_mark_is_asked_about(column):
    with pytest.raises(Ambiguous, match=r"“x”.*1\.234") as caught:
        column("1.234", "5", mark=";")
    answers = [column("1.234", "5", mark=";", **{caught.value.option: value}) for value, _ in caught.value.answers]
    assert answers == [[1.234, 5], [1234, 5]]


def test_another_column_can_settle_the_mark(read):
    table = read("a;b\n1.234;0,5\n2.500;1,25\n")
    assert table.frame["a"].tolist() == [1234, 2500]
    assert "thousands" in table.source.notes[0]


def test_labels_that_differ_in_spaces_or_case_are_one_class(read):
    text = "n,x\n1,Yes\n2,yes \n3,Yes\n4,ＮＯ\n5,No\n6,No\n"
    table = read(text)
    assert table.frame["x"].tolist() == ["Yes"] * 3 + ["No"] * 3
    assert "Yes = yes" in table.source.notes[0]
    assert read(text, **table.source.offers[0].values).frame["x"].nunique() == 4
    assert label_key(" 北 京Ａ") == label_key("北京a")


def test_a_blank_code_is_offered_and_never_assumed(read):
    text = "n;x\n1;2,5\n2;-200\n3;3,5\n4;-200,0\n"
    table = read(text)
    assert table.frame["x"].min() == -200
    assert read(text, **table.source.offers[0].values).frame["x"].count() == 2


def test_temperatures_are_read_without_their_sign_of_degrees(column, read):
    assert column("3℃", "-5°C", "12.5 ℃", "－2°", "4ºC", "41°F") == [3, -5, 12.5, -2, 4, None]
    for first in ("time,", ""):
        rows = "".join(f"{row}," * bool(first) + f"{row + 20},{row + 30},{row + 40}\n" for row in range(9))
        assert list(read(f"{first}20℃,30℃,40℃\n{rows}").frame.columns[-3:]) == ["20℃", "30℃", "40℃"]
    weather = read("日期,最高,最低\n2024-01-01,3℃,-5℃\n2024-01-02,4℃,-6℃\n2024-01-03,5℃,0℃\n").frame
    assert weather["最低"].tolist() == [-5, -6, 0]


@pytest.mark.parametrize("name", ["月份", "Month", "会计期间"])
def test_day_counts_of_excel_are_months_if_they_keep_to_the_calendar(column, name):
    assert str(column(45292, 45323, 45352, 45383, name=name)[1].date()) == "2024-02-01"
    assert str(column(45322, 45351, 45382, 45412, name=name)[1].date()) == "2024-02-29"
    assert column(45292, 45300, 45352, 45383, name=name) == [45292, 45300, 45352, 45383]


@pytest.mark.parametrize(("word", "value"), [("10,742元", 10742), ("￥1,234", 1234), ("1,200万", 12e6)])
def test_a_comma_in_yuan_parts_thousands(word, value):
    assert [each for each in read_number(word) if each == each] == [value]


def test_fahrenheit_is_read_unconverted_and_never_together_with_celsius(column, read):
    assert column("41°F", "-4℉", "50.5 °F", "32ºF", "70华氏度") == [41, -4, 50.5, 32, 70]
    assert column("41°F", "42°F", "43°F", "44°F", "5℃") == [41, 42, 43, 44, None]
    assert column(3, 4.5, 5, 6, "41°F") == [3, 4.5, 5, 6, None]
    assert column(40, 44.5, "41°F", name="气温(℉)") == [40, 44.5, 41]
    mixed = read("n,T\n1,41°F\n2,42°F\n3,5℃\n4,6℃\n")
    assert mixed.frame["T"][0] == "41°F" and any("all in °C or all in °F" in note for note in mixed.source.notes)
