import numpy as np
import pandas as pd
import pytest

from nnstudio import UserError
from nnstudio.core.editing.formula_columns import with_formulas
from nnstudio.core.reading import from_frame

COLUMNS = {
    "x": [4, 0, np.nan],
    "水位 [m]": [1, 2, 3],
    "job": ["Clerk", "cook", None],
    "day": ["2024-01-31", "2024-03-03", None],
}
FRAME = from_frame(pd.DataFrame(COLUMNS)).frame


def result(formula):
    return [None if pd.isna(value) else value for value in with_formulas(FRAME, {"new": formula})["new"]]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=1 + 2*3^2 - -X", [23, 19, None]),
        ("-x^2 + 2^-1", [-15.5, 0.5, None]),
        ("10 - 3 - x", [3, 7, None]),
        ("x^0", [1, 1, None]),
        ("[水位 [m]]] * 50%", [0.5, 1, 1.5]),
        ("8 / x", [2, None, None]),
        ("ln(x) / LN(2) + log(100)", [4, None, None]),
        ("ROUND（2.675，2） × 1", [2.68] * 3),
        ("ROUND(-x/8)", [-1, 0, None]),
        ("MAX(x, 1) + AVERAGE(x; 2)", [7, 2, 3]),
        ('IF(x >= 4, "high", "low")', ["high", "low", None]),
        ('IF(x = 0, "", x)', [4, None, None]),
        ('IF(x = "", 9, x)', [4, 0, 9]),
        ('("" ＜＞ day) + (job = "") * 10', [1, 1, 10]),
        ("(3 * 0.1 = 0.3) + (3 * 0.1 > 0.3) + (x ＞＝ 4)", [2, 1, None]),
        ("INT(4.35 * 100) + INT(LOG(1000)) + INT(x - 0.5)", [441, 437, None]),
        ('job = "clerk"', [1, 0, 0]),
        ("IF(ISBLANK(x), 9, x)", [4, 0, 9]),
        ("AND(x, NOT(0)) + OR(x < 0, 1)", [2, 1, None]),
        ("OR(ISBLANK(x), x > 3) + 10 * AND(x > 3, 0)", [1, 0, 1]),
        ("OR(x > 3, 0)", [1, 0, None]),
        ("MONTH(day) * 10 + WEEKDAY(day)", [13, 37, None]),
        ("MONTH(day + 1)", [2, 3, None]),
        ('day - "2024-01-01"', [30, 62, None]),
        ('day > "2024-02-01"', [0, 1, None]),
        ('IF(x, day, "")', [pd.Timestamp("2024-01-31"), None, None]),
    ],
)
def test_formula_gives_what_a_spreadsheet_user_expects(formula, expected):
    assert result(formula) == expected


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("(x + 1", "ends too soon"),
        ("x y", "“y” where it makes no sense"),
        ("1 < x < 3", "cannot be chained"),
        ("height", "no column “height”"),
        ("job + 1", "mix of numbers, text"),
        ("x - AVERAGE(x)", "across a row"),
        ("SQRT(1, 2)", "cannot take 2"),
        ('__import__("os")', "no function __IMPORT__"),
        ("(" * 500 + "1" + ")" * 500, "nested too deeply"),
        ("1+" * 999 + "1", "nested too deeply"),
        ("1" * 3000, "at most 2,000"),
    ],
)
def test_a_wrong_formula_is_explained(formula, words):
    with pytest.raises(UserError, match=words):
        result(formula)
