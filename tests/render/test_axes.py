import numpy as np
import pytest

from nnstudio.render.axes import DateAxis, NumberAxis


@pytest.mark.parametrize(
    ("since", "until", "labels"),
    [
        ("2026-01-05T03", "2026-01-25", ["2026-01-12", "2026-01-19"]),
        ("2026-01-05T03", "2026-01-06T02", ["01-05 06:00", "01-05 12:00", "01-05 18:00", "01-06 00:00"]),
        ("2025-11-20", "2026-09-02", ["2026-01", "2026-03", "2026-05", "2026-07", "2026-09"]),
        ("1949-06-01", "2003-01-01", ["1950", "1960", "1970", "1980", "1990", "2000"]),
    ],
)
def test_dates_are_round_and_say_their_month(qtbot, since, until, labels):
    axis = DateAxis("bottom")
    [(_, ticks)] = axis.tickValues(*np.array([since, until], "M8[s]").astype(float), 450)
    assert axis.tickStrings(ticks, 1, 1) == labels


def test_large_amounts_are_written_in_millions(qtbot):
    assert NumberAxis("left").tickStrings([0, 1.5e7, 3e7], 1, 1) == ["0", "15M", "30M"]


def test_in_chinese_they_count_in_wan_and_yi(qtbot, monkeypatch):
    monkeypatch.setattr("nnstudio.sdk.text._language", "zh_CN")
    assert NumberAxis("left").tickStrings([0, 1.5e6, 3e6], 1, 1) == ["0", "150万", "300万"]
    assert NumberAxis("left").tickStrings([5e7, 1e8], 1, 1) == ["0.5亿", "1亿"]
