import holidays
import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core import analysing
from nnstudio.core.registry import new_context
from nnstudio.core.study import RunStudy
from nnstudio.sdk import Entry, Event, Grid, Note, StepChoice, UserError
from nnstudio_plugins.preprocessing.holidays.almanac import Almanac

STEPS = ["holidays", "calendar", "fill", "encode", "scale"]


def marks(dates, **options):
    ctx, columns = new_context(), pd.DataFrame({"day": dates})
    step = ctx.create(StepChoice(id="holidays", options=options))
    made = step.transform(step.fit(columns, columns[[]], ctx), columns).set_index("day")
    return made.rename(columns=lambda name: name[5:-1])


def marked(column):
    return column.index[column == 1].strftime("%m-%d").tolist()


@pytest.mark.parametrize("country", ["CN", "china", " 中国 ", "CHN"])
def test_chinas_make_up_workdays_are_those_of_the_state_councils_notice_for_2024(country):
    made = marks(pd.date_range("2024-01-01", "2024-12-31"), country=country)
    assert marked(made["make-up workday"]) == ["02-04", "02-18", "04-07", "04-28", "05-11", "09-14", "09-29", "10-12"]
    assert {"02-12", "02-16", "10-07"} <= set(marked(made["holiday"]))
    assert marked(made["Spring Festival +1 days"]) == ["02-11"]


@pytest.mark.parametrize("country", ["AE", "SA", "CN", "HK", "RU"])
def test_days_off_are_the_librarys_also_where_the_weekend_has_moved(country):
    days, rules = Almanac(country).days(2012, 2026), holidays.country_holidays(country, years=range(2012, 2027))
    assert days.off.tolist() == [not rules.is_working_day(day) for day in days.dates.tolist()]


def test_holidays_are_named_in_the_users_language_and_with_no_warning(recwarn):
    assert "Christmas Day" in Almanac("DE").days(2024, 2024).names.values()
    assert Almanac("IN").days(1999, 1999).holiday.any() and not recwarn


def test_a_province_and_the_users_own_days_are_added():
    days = pd.date_range("2023-01-01", "2023-12-31")
    assert "08-07" not in marked(marks(days, country="CA")["holiday"])
    made = marks(days, country="CA", subdivision="saskatchewan", days_off="2023/3/2, 12-27", workdays=["2023-12-25"])
    assert {"08-07", "03-02", "12-27"} <= set(marked(made["holiday"])) and "12-25" not in marked(made["holiday"])
    assert "03-03" in marked(made["bridge day"])


def test_a_month_has_its_share_of_days_off_and_hours_have_their_days():
    months = marks(pd.date_range("2023-01-31", periods=24, freq="ME"), country="US")
    assert months.loc["2023-07-31", "day off"] == pytest.approx(11 / 31)
    hours = marks(pd.date_range("2023-07-03", periods=72, freq="h"), country="US")
    assert hours["holiday"].tolist() == [0] * 24 + [1] * 24 + [0] * 24


def test_blank_and_absurd_dates_are_no_holidays():
    made = marks(pd.to_datetime(["2023-07-04", None, "2023-07-05", "2023-07-06", "2023-07-07"]), country="US")
    assert made["holiday"].tolist() == [1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"country": "Atlantis"}, "No holidays are known"),
        ({"country": "CA", "subdivision": "XX"}, "one of: AB"),
        ({"subdivision": "SK"}, "which country"),
        ({"days_off": ["2023-02-30"]}, "is not a day"),
    ],
)
def test_mistakes_are_explained(options, words):
    with pytest.raises(UserError, match=words):
        marks(pd.date_range("2023-01-01", periods=9), **options)


def test_a_day_marked_in_the_calendar_reaches_the_next_runs_forecast():
    days = pd.date_range("2022-01-01", "2023-12-10")
    closed = days.isin(pd.to_datetime(["2022-07-04", "2022-09-05", "2022-11-24", "2023-07-04", "2023-09-04"]))
    table = pd.DataFrame({"day": days, "sales": 100 - 50 * closed + np.random.default_rng(0).normal(size=len(days))})
    job = {"target": "sales", "time": "day", "horizon": 3, "model": "ridge"}
    options = {
        "steps": STEPS,
        "validation.method": "holdout",
        "steps.holidays.days_off": list(map(str, days[closed].date)),
    }
    run = nnstudio.train(table, **job, options=options)
    project, _ = analysing.respond(run._study(), "holiday-calendar", Event("days_off", (Entry(2, 1),)))
    views = analysing.views_of(RunStudy(project, run._record, new_context()), "holiday-calendar")
    assert isinstance(views[0], Note) and "Train again" in views[0].text
    assert next(view for view in views if isinstance(view, Grid)).rows[2][1].value == "12-12 holiday"
    again = nnstudio.train(
        table, **job, options=options | {"steps.holidays.days_off": project.recipe.steps[0].options["days_off"]}
    )
    assert again.forecast()["sales_predicted"].tolist() == pytest.approx([100, 50, 100], abs=4)
