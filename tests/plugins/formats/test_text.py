import pandas as pd
import pytest

from nnstudio.sdk import UserError
from nnstudio_plugins.formats.text import delimited

CLEAN = "city,load,temp\nNew York,1200.5,3\nRome,900,-1.25\nOslo,15,4\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", "，"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\r\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", ",\n").replace("Rome", "Rome\0"),
        CLEAN.replace(",", " ").replace("New York", '"New York"'),
        "\ncity        load    temp\n--------  ------   -----\nNew York  1200.5       3\nRome         900   -1.25\n"
        "Oslo          15       4\n",
    ],
)
def test_separators_and_line_ends(load, text):
    pd.testing.assert_frame_equal(load(text).frame, load(CLEAN).frame)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("load\n1,5\n2,25\n", [1.5, 2.25]),
        ("Peak load\n1\n2\n", [1, 2]),
        ("city\nNew York\nLas Vegas\n", ["New York", "Las Vegas"]),
    ],
)
def test_one_column(load, text, values):
    assert load(text).frame.to_dict("list") == {text.split("\n")[0]: values}


def test_a_gap_in_aligned_text_is_a_blank_in_its_own_column(load):
    frame = load("站点     a     b\n上游           7\n下游站  10     8\nx        2     9\n").frame
    assert frame.fillna({"a": 0}).to_dict("list") == {"站点": ["上游", "下游站", "x"], "a": [0, 10, 2], "b": [7, 8, 9]}


def test_a_gap_that_cannot_be_placed_is_refused(load):
    with pytest.raises(UserError, match="Line 3"):
        load("a b c\n1 22 3\n4 5\n666 7 8\n1 2 3\n")


@pytest.mark.parametrize(
    ("names", "encoding", "told"),
    [
        ("日期,温度(℃)", "gbk", "GBK"),
        ("Température,Débit", "cp1252", "1252"),
        ("日期,温度(℃)", "utf-16", None),
        ("日期,温度(℃)", "utf-8-sig", None),
        ("±,§", "utf-8", None),
    ],
)
def test_encodings(load, names, encoding, told):
    table = load((names + "\n1.5,2" * 300).encode(encoding))
    assert ",".join(table.frame) == names
    assert [told in note and table.frame.columns[0] in note for note in table.source.notes] == [True] * bool(told)


def test_the_user_can_choose_the_encoding(load):
    data = "город,x\nа,1\n".encode("cp1251")
    assert load(data, encoding="cp1251").frame.columns[0] == "город"
    with pytest.raises(UserError, match="do not fit"):
        load(data, encoding="utf-8")


def test_an_open_quote_does_not_swallow_the_file(load):
    with pytest.raises(UserError, match=r"Row 3 .* quotation mark"):
        load('a,b\n1,2\n"3,4\n5,6\n')


@pytest.mark.parametrize("mark", [",", ";"])
@pytest.mark.parametrize(
    "late",
    [
        "007",
        "1.10",
        "A1",
        "--",
        "N/A",
        '"1,234.5"',
        '"two\nlines\nor\nmore"',
        "TRUE",
        "inf",
        " 5 ",
        "1" * 19,
        "5\n",
        "5\n6",
    ],
)
@pytest.mark.parametrize("kinds", [{}, {"b": "text"}])
def test_the_fast_parser_agrees_with_the_careful_one(load, monkeypatch, mark, late, kinds):
    rows = [f"{row}.5,{row * 7}" for row in range(30)]
    rows[20] = f"20.5,{late}"
    text = "\n".join(["a,b", *rows, "Total,1"])
    text = text.translate(str.maketrans(",.", ";,")).replace("1;234", "1.234") if mark == ";" else text
    careful = load(text, kinds=kinds)
    monkeypatch.setattr(delimited, "HEAD_ROWS", 8)
    monkeypatch.setattr(delimited, "PIECE", 52)
    fast = load(text, kinds=kinds)
    pd.testing.assert_frame_equal(fast.frame, careful.frame)
    assert (fast.source.notes, fast.source.unreadable) == (careful.source.notes, careful.source.unreadable)


def test_a_long_row_far_down_is_refused(load):
    with pytest.raises(UserError, match="Row 402"):
        load("a,b\n" + "1,2\n" * 400 + "1,2,3\n1,2\n")


def test_na_among_words_is_a_word_all_through_a_long_file(load):
    regions = ["EU", "NA", "NA", "NA"] * 500
    frame = load("region,load\n" + "".join(f"{region},{k}\n" for k, region in enumerate(regions))).frame
    assert frame["region"].tolist() == regions


def test_small_numbers_keep_their_digits_all_through_a_long_file(load):
    texts = ["0.000000000000000000123", "0.00000000001234567890123"] * 500
    frame = load("size,load\n" + "".join(f"{text},{k}\n" for k, text in enumerate(texts))).frame
    assert frame["size"].tolist() == list(map(float, texts))
