import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nnstudio
from nnstudio.core.plan import make_plan
from nnstudio.core.reading import from_frame
from nnstudio.core.recipe import Recipe


def plan(frame, target="y", **recipe):
    return make_plan(from_frame(frame), Recipe(targets=(target,), **recipe))


@pytest.mark.parametrize(
    ("spoil", "keywords", "words"),
    [
        (lambda t: t.assign(y=7.0), {}, "“y” is “7” in every row"),
        (lambda t: t.assign(y="good"), {}, "“y” is “good” in every row"),
        (lambda t: t.head(5), {}, "at least 10 rows.*has 5"),
        (lambda t: t.head(0), {}, "at least 10 rows|no rows"),
        (lambda t: t.assign(y=np.nan), {}, "at least 10 rows.*has 0"),
        (lambda t: t[["y"]], {}, "No column is left"),
        (lambda t: t, {"target": "z"}, "no column “z”.*“site”"),
        (lambda t: t, {"target": [], "task": "regression"}, "which column is the target"),
        (lambda t: t, {"ignore": "typo"}, "no column “typo”"),
        (lambda t: t, {"target": ["y", "site"]}, "one column at a time"),
        (lambda t: t, {"target": "site", "task": "regression"}, "holds text"),
        (lambda t: t, {"task": "classification"}, "400 different values"),
        (
            lambda t: t.assign(p=(t.a > 0) * 1, q=(t.a <= 0) * 1),
            {"target": ["p", "q"], "task": "classification"},
            "0/1 column for each class",
        ),
        (lambda t: t, {"options": {"validation.column": "site"}}, "needs “validation.method”"),
        (
            lambda t: t.assign(part=np.repeat([1, 2], [300, 100])),
            {"options": {"validation.method": "column", "validation.column": "part"}},
            "not clear which rows “part”",
        ),
        (lambda t: t, {"task": "magic"}, "regression"),
        (lambda t: t, {"time": "site"}, "holds text"),
        (lambda t: t, {"model": "logistic"}, "target is a number"),
        (lambda t: t, {"model": "nothing"}, "No plugin called “nothing”.*auto"),
        (lambda t: t, {"options": {"steps": ["scale"]}}, "“site” holds text"),
        (lambda t: t, {"options": {"steps": ["encode"]}}, "“b” has blank cells"),
        (lambda t: t.assign(y=t.y * 1e200), {}, "too large"),
    ],
)
def test_bad_input_gets_a_message_that_names_the_cause(numbers, spoil, keywords, words):
    with pytest.raises(nnstudio.UserError, match=words):
        nnstudio.train(spoil(numbers), **{"target": "y"} | keywords)


def test_infinities_count_as_blanks_and_the_user_is_told(numbers):
    numbers.loc[3, "a"], numbers.loc[6, "y"] = np.inf, -np.inf
    run = nnstudio.train(numbers, target="y", model="ridge")
    assert sum("inf”" in note for note in run.notes) == 2
    assert any("do not train: 1, the first is row 7" in note for note in run.notes)
    assert np.isfinite(run.predict(numbers).y_predicted).all()


def test_ids_constants_and_free_text_are_left_out_unless_asked_for(numbers):
    extra = {
        "CustomerID": np.random.default_rng(0).permutation(400) + 1000,
        "序号": np.arange(400) * 3,
        "n": np.arange(1, 401),
        "same": 1,
        "remark": [f"note {k}" for k in range(400)],
    }
    kept = {"humid": np.arange(400) * 7, "ticked": np.where(numbers.a > 0, "x", None), "Phase No": np.arange(400) % 3}
    frame = numbers.assign(**extra, **kept)
    assert list(plan(frame).inputs) == ["a", "b", "site", *kept]
    assert all(any(name in note for note in plan(frame).notes) for name in extra)
    assert "n" in plan(frame, include=("n",)).inputs


def test_a_counter_is_an_input_when_there_is_no_other():
    assert list(plan(pd.DataFrame({"x": np.arange(50), "y": np.sin(np.arange(50))})).inputs) == ["x"]


def test_inputs_that_give_the_answer_away_are_flagged(mixes):
    assert list(plan(mixes.assign(fahrenheit=1.8 * mixes.y + 32)).leaks) == ["fahrenheit"]
    assert list(plan(mixes.assign(code=mixes.grade.str[0]), "grade").leaks) == ["y", "code"]


@pytest.mark.parametrize(
    ("values", "task", "outputs"),
    [
        ([0, 1], "classification", ("0", "1")),
        ([1.0, 2.5], "classification", ("1", "2.5")),
        ([True, False], "classification", ("False", "True")),
        (["b", "a", "c"], "classification", ("a", "b", "c")),
        ([1, 2, 3], "regression", ("y",)),
    ],
)
def test_task_is_inferred(numbers, values, task, outputs):
    found = plan(numbers.assign(y=np.resize(values, 400)))
    assert (found.task, found.outputs) == (task, outputs)


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        *(
            (name, [1, 2, 5], "classification")
            for name in ("Class", "fault_type", "故障类型", "类别编号", "Label (1-5)")
        ),
        *((name, [1, 2, 5], "regression") for name in ("Class size", "Rooms", "Prototype")),
        ("label", [1, 2, 2.5], "regression"),
        ("label", range(90), "regression"),
    ],
)
def test_codes_are_classes_if_the_heading_says_so(numbers, name, values, task):
    assert plan(numbers.assign(**{name: np.resize(values, 400)}), name).task == task


@pytest.mark.parametrize("target", ["p", "q", "r"])
def test_the_other_columns_of_a_one_hot_target_are_no_inputs(numbers, target):
    rng = np.random.default_rng(0)
    classes = dict(zip("pqr", np.eye(3)[rng.integers(3, size=400)].T, strict=True))
    table = numbers[["a"]].assign(before=rng.integers(2, size=400), **classes, after=rng.integers(2, size=400))
    assert list(plan(table, target).inputs) == ["a", "before", "after"]


@pytest.mark.parametrize(
    ("name", "values", "used"),
    [
        ("ID", np.r_[101:500, 499], False),
        ("样本号", np.arange(400) * 3, False),
        ("序号", np.r_[1:301, 1:101], False),
        ("试样", np.delete(np.arange(1, 404), [7, 90, 91]), False),
        ("set", np.resize(["Train", "Train", "Test"], 400), False),
        ("Reynolds number", np.arange(400) * 37 + 2000, True),
        ("Week number", np.arange(400) % 52 + 1, True),
        ("Travel", np.resize(["Train", "Bus"], 400), True),
    ],
)
def test_what_only_numbers_or_marks_the_rows_is_no_input(numbers, name, values, used):
    assert (name in plan(numbers.assign(**{name: values})).inputs) == used


cells = st.one_of(st.floats(), st.sampled_from([0.0, 1.0, 2.0, np.nan]))


@given(st.lists(st.tuples(cells, st.sampled_from(["a", "b", None]), cells), min_size=12, max_size=24), st.booleans())
def test_any_small_table_gives_finite_predictions_or_a_message(rows, auto):
    frame = pd.DataFrame(rows, columns=["x", "t", "y"])
    options = {"validation.method": "holdout"}
    try:
        predicted = nnstudio.train(frame, target="y", model="auto" if auto else "bp", options=options).predict(frame)
    except nnstudio.UserError as error:
        assert "failed" not in str(error)
    else:
        assert np.isfinite(predicted.y_predicted).all()


@pytest.mark.parametrize("order", [1, -1])
def test_sorted_dates_put_the_test_last_unless_they_are_made_a_plain_input(numbers, order):
    table = numbers.assign(day=pd.date_range("2024-01-01", periods=400)[::order])
    assert plan(table).time == "day" and plan(table).rows[-1] == range(400)[::order][-1]
    assert plan(table, include=("day",)).time is None
    assert plan(table.sample(frac=1, random_state=0)).time is None
