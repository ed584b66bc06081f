"""New actuals continue the history that a run was trained on."""

import pandas as pd
import pytest

from nnstudio.core.reading import from_frame
from nnstudio.core.study import RunStudy
from nnstudio.sdk import ACTUALS

KEYS = ["月份", "科室", "项目"]


def with_actuals(run, actuals):
    return run._study(tables={"actuals": actuals}).history()


def loaded(run, *files):
    """The history, once each has been loaded in turn as new actuals."""
    study = run._study()
    for file in files:
        actuals = study.after_earlier_rows(ACTUALS, from_frame(file))
        study = RunStudy(study.project.with_attached("actuals", actuals), study.run, study.ctx)
    return study.history()


@pytest.mark.parametrize(("column", "name"), [("科室", "合计"), ("科室", "本院"), ("项目", "小计")])
def test_totals_that_only_the_new_actuals_have_are_left_out(
    amounts, train, ledger, actuals, whole_ledger, column, name
):
    totals = actuals.groupby([key for key in KEYS if key != column], as_index=False)["金额"].sum()
    assert amounts(with_actuals(train(ledger), pd.concat([actuals, totals.assign(**{column: name})]))) == amounts(
        whole_ledger
    )


def test_a_department_that_only_the_new_actuals_have_is_kept(amounts, train, ledger, actuals):
    later = pd.concat([actuals, actuals[actuals["科室"] == "内科"].assign(科室="眼科")])
    assert amounts(with_actuals(train(ledger), later)) == amounts(pd.concat([ledger, later]))


def test_daily_entries_may_go_on_in_the_middle_of_a_month(amounts, train, whole_ledger):
    days = [whole_ledger.assign(月份=whole_ledger["月份"] + pd.Timedelta(days=day)) for day in range(0, 28, 3)]
    entries = pd.concat(days)[[*KEYS, "金额"]].sort_values("月份", kind="stable")
    early = entries["月份"] < "2025-09-15"
    expected = {key: 10 * amount for key, amount in amounts(whole_ledger).items()}
    run, later = train(entries[early]), entries[~early]
    assert amounts(with_actuals(run, later)) == pytest.approx(expected)
    days = [later[later["月份"] == f"2025-09-{day}"] for day in range(16, 29, 3)]
    assert amounts(loaded(run, *days)) == pytest.approx(
        {key: v for key, v in expected.items() if key[0] < days[0]["月份"].max()}
    )


def test_a_file_for_each_department_and_a_late_correction_keep_the_other_actuals(
    amounts, train, ledger, actuals, whole_ledger
):
    wrong = actuals.assign(金额=actuals["金额"].mask(actuals.index == actuals.index[0], 1.0))
    correction = actuals[:1].assign(月份=pd.Timestamp("2025-10-31"))
    found = amounts(loaded(train(ledger), *(rows for _, rows in wrong.groupby("科室")), correction))
    assert {(f"{key[0]:%Y%m}", *key[1:]): v for key, v in found.items()} == {
        (f"{key[0]:%Y%m}", *key[1:]): v for key, v in amounts(whole_ledger).items()
    }
