import pandas as pd

from nnstudio.render.table_model import FrameModel


def test_midnight_shows_its_time_only_in_a_column_with_other_hours(qapp):
    model, days = FrameModel(), pd.to_datetime(["2024-03-01", "2024-03-02", None])
    model.show_frame(pd.DataFrame({"day": days, "hour": days + pd.to_timedelta([0, 1, 2], "h")}))
    assert [model.text(0, column) for column in range(2)] == ["2024-03-01", "2024-03-01 00:00:00"]


def test_a_number_that_was_rounded_up_to_zero_has_no_minus_sign(qapp):
    model = FrameModel()
    model.show_frame(pd.DataFrame({"x": [round(-0.001, 2)]}))
    assert model.text(0, 0) == "0"
