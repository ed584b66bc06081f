import pandas as pd
import pytest

from nnstudio.sdk import UserError

HEAD = "date,site,level,flow\n"
ROWS = "2024-01-01,up,1.5,10\n2024-01-02,down,2.5,20\n2024-01-03,up,3.25,35\n2024-01-04,down,4,41\n"
FIRST, REST = ROWS.split("\n", 1)


def said(table):
    return " ".join(table.source.notes)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Dam readings\n\n" + HEAD + ROWS, "above row 3"),
        ("Dam readings,,,\nExported:,2024-02-01,,\nRows,4,,\n" + HEAD + ROWS, "above row 4"),
        ("Station,North,Year,2024\n\n" + HEAD + ROWS, "above row 3"),
        ("Where,,Readings,\n" + HEAD + ROWS, "above row 2"),
        (HEAD + ",,m,m³/s\n" + ROWS, "units"),
        (HEAD + ",,(米),万立方米\n" + ROWS, "units"),
        (HEAD + ",,-,-\n" + ROWS, "units"),
        (HEAD + ROWS + "Total,,11.25,106\n", "totals"),
        (HEAD + ROWS + ",合计,11.25,106\n,平均,2.8,26.5\n", "totals"),
        (HEAD + FIRST + "\n小计,,1.5,10\n" + REST, "totals"),
        (HEAD + ROWS + "注：水位为日均值,,,\n数据来源：管理处\n", "from row 6"),
        (HEAD + ROWS + "\nPrepared by the office, in spring\n2024-03-01\n", "from row 7"),
        (HEAD + FIRST + "\n,,,\n" + REST, "Empty rows were left out: 3"),
        (HEAD + FIRST + "\n" + HEAD + REST, "repeat the header"),
    ],
)
def test_what_surrounds_the_data_is_left_out_with_a_note(read, text, note):
    table = read(text)
    pd.testing.assert_frame_equal(table.frame, read(HEAD + ROWS).frame)
    assert note in said(table)
    pd.testing.assert_frame_equal(read(text, **dict(table.source.taken)).frame, table.frame)


def test_a_clean_file_has_nothing_to_say(read):
    source = read(HEAD + ROWS).source
    assert (source.notes, source.offers, source.unreadable) == ((), (), ())


def test_captions_above_two_columns_are_not_the_header(read):
    assert list(read("Station:,A1\nLatitude:,30.5\ndate,y\n2021-01-01,1\n2021-01-02,3\n").frame) == ["date", "y"]


def test_empty_columns_go_unless_they_have_a_name(read):
    assert list(read(",a,,b,target,\n,1,,2,,\n,3,,5,,\n").frame) == ["a", "b", "target"]


@pytest.mark.parametrize(
    "text",
    [
        "date,y\n2024-01-01,1\n2024-01-02,\n2024-01-03,\n",
        "name,y\nAnn,1\nBo,2\nChristopher,\n",
        "name,y\nAnn,absent\nBo,2\nCy,3\n",
        "name,y\nAnn,1\nBo,absent\nCy,3\n",
        "name,a,b\nAnn,absent,absent\nBo,2,4\nCy,3,1\n",
        "rating,y\nGood,1\nPoor,2\nAverage,3\n",
        "sex,y\nTotal,1\nMale,2\nTotal,3\n",
        "a,b,c,d\n1,2,3,4\n5,1,7,2\n9,9,1,2\n",
        "colour,size\nred,big\nblue,small\nred,small\n",
    ],
)
def test_odd_rows_of_data_are_kept(read, text):
    table = read(text)
    assert (len(table.frame), ",".join(table.frame)) == (3, text.split("\n")[0])


@pytest.mark.parametrize("text", [ROWS, "1,2,3\n4,5,6\n7,1,2\n3,3,3\n", "a,x\nb,y\na,y\nb,x\n"])
def test_a_file_with_no_header_keeps_its_first_row(read, text):
    table = read(text)
    assert (len(table.frame), table.frame.columns[0], table.source.taken.header) == (4, "Column 1", 0)


@pytest.mark.parametrize("names", ["0,1,2", "2019,2020,2021", "id,101,205", "Item,2020-01,2020-02"])
def test_numbers_can_be_names(read, names):
    assert ",".join(read(names + "\n7,3.5,9\n8,1.5,2\n1,4,4\n").frame) == names


def test_two_levels_are_joined(read):
    table = read("date,Upstream,,Downstream,\n,level,flow,level,flow\n2024-01-01,1,2,3,4\n2024-01-02,5,3,7,1\n")
    assert list(table.frame) == ["date", "Upstream level", "Upstream flow", "Downstream level", "Downstream flow"]


def test_repeated_names_are_numbered_without_taking_another_name(read):
    assert list(read("a,a,a (2),A\n1,2,3,4\n").frame) == ["a", "a (3)", "a (2)", "A"]


def test_the_user_can_pick_header_rows_and_range(read):
    text = "x,A,A,z\nx,min,max,z\nx,1,2,z\nx,3,4,z\nx,99,99,z\n"
    frame = read(text, header=1, header_rows=2, last_row=4, columns="b:C").frame
    assert frame.to_dict("list") == {"A min": [1, 3], "A max": [2, 4]}


def test_years_across_the_page_can_be_swapped(read):
    text = "指标,2023,2022,2021\n收入,30,20,10\n支出,3.5,--,1.5\n"
    (offer,) = read(text).source.offers
    table = read(text, **offer.values)
    assert table.frame.fillna(0).to_dict("list") == {
        "指标": [2023, 2022, 2021],
        "收入": [30, 20, 10],
        "支出": [3.5, 0, 1.5],
    }
    assert "newest first" in said(table)


@pytest.mark.parametrize(
    ("form", "shown"), [("{}-{:02}", str), ("{}{:02}", str), ("{}.{:02}", str), ("{}.{:02}", float), ("{}.{}", str)]
)
def test_months_across_the_page_become_rows_however_they_are_written(read, form, shown):
    months = pd.date_range("2022-01", "2023-12", freq="MS")
    names = [shown(form.format(month.year, month.month)) for month in months]
    rows = [
        ["科室", *names],
        *([name, *(7 * place % 11 + add for place in range(24))] for name, add in (("内科", 1), ("外科", 20))),
    ]
    frame = read("".join(",".join(map(str, row)) + "\n" for row in rows), unpivot=True).frame
    assert list(frame["月份"]) == list(months.repeat(2))
    assert list(frame["金额"][:4]) == [1, 20, 8, 27]


def test_a_total_with_no_label_is_pointed_out(read):
    text = HEAD + ROWS + ",,11.25,106\n"
    (offer,) = read(text).source.offers
    assert len(read(text, **offer.values).frame) == 4


def test_a_stray_separator_stops_the_reading(read):
    with pytest.raises(UserError, match=r"Row 3 .* more cells"):
        read("city,load\nParis,900\nRome,1,200\nOslo,5\n")


def test_a_missing_separator_is_noted(read):
    assert "too few cells" in said(read("a,b,c\n1,2,3\n4,6\n7,8,9\n"))


@pytest.mark.parametrize(
    ("text", "choices", "words"),
    [
        ("", {}, "is empty"),
        ("\n \n", {}, "no rows"),
        (HEAD, {}, "no rows"),
        (HEAD + ROWS, {"header": 50}, "Row 50 is empty"),
        (HEAD + ROWS, {"columns": "1-3"}, "does not name columns"),
        (HEAD + ROWS, {"columns": "X:Z"}, "are empty"),
        (HEAD + ROWS, {"encoding": "klingon"}, "no encoding"),
    ],
)
def test_refusals_name_the_cause(read, text, choices, words):
    with pytest.raises(UserError, match=words):
        read(text, **choices)
