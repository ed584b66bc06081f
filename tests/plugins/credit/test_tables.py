import numpy as np
import pandas as pd
import pytest

from nnstudio import UserError
from nnstudio_plugins.domains.credit.vintages import months_to_mature


@pytest.mark.parametrize(
    ("bad", "good", "chosen"), [(1, 0, None), (0, 1, None), (2, 1, "2.0"), ("坏", "好", None), (True, False, "true")]
)
def test_any_spelling_of_the_outcome_gives_the_same_scores(accounts, train, bad, good, chosen):
    table = accounts(1000)
    spelled = table.assign(y=table.y.map({"bad": bad, "good": good}))
    ours = train(spelled, preset="scorecard", options={"domain.bad_class": chosen}).predict(table[:50])
    plain = train(table, preset="scorecard").predict(table[:50])
    assert np.allclose(ours[f"probability_{bad}"], plain.probability_bad, atol=1e-4)
    assert (ours.score - plain.score).abs().max() <= 1


def test_the_bad_class_may_be_the_commoner_and_is_never_a_blind_guess(accounts, train):
    table = accounts(1000, base=0.2)
    coded = table.assign(y=table.y.map({"bad": "B", "good": "A"}))
    with pytest.raises(UserError, match="“A” and “B” about equally often"):
        train(coded)
    told = train(table, preset="scorecard")
    assert "y = bad is taken as the bad outcome" in " ".join(told.notes) and "= bad" in told.verdict
    assert "= B" in train(coded, preset="scorecard", options={"domain.bad_class": "B"}).verdict
    scored = told.predict(table[:100])
    assert scored.score.corr(scored.probability_bad) < -0.9


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t[:100], {}, "at least 30 of each"),
        (lambda t: t.assign(y="good"), {}, "only the value “good”"),
        (lambda t: t.assign(y=t.y.mask(t.age > 60, "current")), {}, "3 different values"),
        (lambda t: t, {"domain.bad_class": "late"}, "set to “late”, but the target holds “bad” and “good”"),
        (lambda t: t.assign(y=(t.y == "bad") * 1), {"task": "regression"}, "as classes, not as a number"),
        (lambda t: t, {"domain.months_to_judge": 6}, "which column holds the application date"),
    ],
)
def test_unusable_tables_are_told_what_they_need(accounts, train, change, options, message):
    with pytest.raises(UserError, match=message):
        train(change(accounts()), options=options)


def test_identifiers_leaks_and_sensitive_columns_are_not_inputs(accounts, train):
    table, rng = accounts(), np.random.default_rng(1)
    bad, count = table.y == "bad", len(table)
    table = table.assign(
        phone_bill=rng.integers(0, 900, count),
        customer_id=rng.integers(0, 1200, count),
        contract=rng.choice(10**8, count, replace=False) + 6 * 10**8,
        recovered=np.where(bad & (rng.random(count) < 0.3), rng.uniform(1, 900, count), 0),
        written_off=np.where(bad & (rng.random(count) < 0.5), "yes", None),
        days_late=np.where(bad, rng.uniform(60, 200, count), rng.uniform(0, 70, count)).round(),
        last_paid=pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, count), "D"),
    )
    assert train(table, preset="scorecard").inputs == ["income", "debt", "age", "arrears", "job", "phone_bill"]
    insisted = train(table, preset="scorecard", include=["recovered"], roles={"sensitive": ["age"]})
    assert insisted.inputs == ["income", "debt", "arrears", "job", "sex", "phone_bill", "recovered"]
    assert "“recovered” all but gives the outcome away" in insisted.notes[0]


def test_the_test_is_on_the_latest_accounts_that_are_old_enough(accounts, train):
    table = accounts(3600)
    months = np.random.default_rng(1).integers(0, 36, len(table))
    table["申请日期"] = (np.datetime64("2021-01") + months).astype("datetime64[us]")
    run = train(table, preset="scorecard", options={"domain.months_to_judge": 6})
    tested = months[run._record.result.held_out.rows]
    assert tested.max() == 29 and len(tested) == ((months >= tested.min()) & (months <= 29)).sum()
    assert "申请日期" not in run.inputs and len(run.predict(accounts(5))) == 5


def test_the_date_of_a_default_is_not_taken_for_that_of_the_application(accounts, train):
    table = accounts()
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(table)) * 37 % 300, "D")
    run = train(table.assign(**{"Charge-off date": days.where(table.y == "bad")}), preset="scorecard")
    assert run.scores == train(table, preset="scorecard").scores and "cannot be the application date" in run.notes[0]


def test_a_borrowers_name_is_no_input_even_if_borrowers_come_back(accounts, train):
    table = accounts()
    names = [f"王{chr(0x4E00 + row % 500)}" for row in range(len(table))]
    run = train(table.assign(**{"客户姓名": names, "Borrower name": names, "产品名称": table.job}), preset="scorecard")
    assert {"客户姓名", "Borrower name", "产品名称"} & set(run.inputs) == {"产品名称"}


def test_one_mistyped_year_does_not_make_young_accounts_old(accounts, train):
    dates = pd.Series(pd.date_range("2020-01-01", periods=1500))
    table = accounts().assign(date=dates.mask(dates.index == 7, pd.Timestamp("2202-01-08")))
    run = train(table, preset="scorecard", options={"domain.months_to_judge": 6})
    assert f"The {(dates >= '2023-09').sum() + 1} accounts of the last 6 months" in " ".join(run.notes)


def test_young_accounts_are_found_by_their_falling_default_rate_and_not_by_chance():
    rng = np.random.default_rng(0)
    ages = rng.integers(0, 48, 8000)
    assert 9 <= months_to_mature(ages, rng.random(8000) < 0.15 * np.minimum(ages / 12, 1)) <= 15
    assert not any(months_to_mature(ages, rng.random(8000) < 0.15) for _ in range(30))


def test_oversampled_defaults_are_corrected_to_the_true_rate(accounts, train):
    population = accounts(30_000, base=-3.6)
    bad = population.y == "bad"
    sample = pd.concat([population[bad][:1000], population[~bad][:1500]], ignore_index=True)
    run = train(sample, preset="scorecard", options={"domain.true_rate": 100 * bad.mean()})
    scored = run.predict(population, options={"cut-off.reasons": "never"})
    assert scored.probability_bad.mean() == pytest.approx(bad.mean(), rel=0.1)
    assert ((scored.y_predicted == "bad") == (scored.probability_bad > 0.5)).all()
    approved = float(run.analyse("cut-off")[0].items[1].value[:-1]) / 100
    assert approved == pytest.approx((scored.decision == "Approve").mean(), abs=0.03)
    assert run.analyse("why", tables={"new-rows": population[:1]})[0].items[0].value == (
        f"{scored.probability_bad[0]:.1%}"
    )


def test_a_model_that_weighs_the_classes_equally_is_recalibrated(accounts, train):
    options = {"steps": ["fill", "encode", "scale"], "model.balance": True, "model.hidden": [2], "model.epochs": 15}
    new = accounts(5000, seed=1)
    scored = train(accounts(3000), model="bp", options=options).predict(new, options={"cut-off.reasons": "never"})
    assert scored.probability_bad.mean() == pytest.approx((new.y == "bad").mean(), abs=0.04)
