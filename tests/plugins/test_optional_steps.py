from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA

from nnstudio.core.forecasting.panels import prepare_series
from nnstudio.core.pipeline import prepare
from nnstudio.core.plan import make_plan
from nnstudio.core.reading import from_frame
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import new_context, registry
from nnstudio.sdk import StepChoice, UserError
from nnstudio.testing.problems import mixed_columns

IDS = ["quantile", "ordered", "log", "grubbs", "pca", "rough-set", "boltzmann"]
pytestmark = pytest.mark.filterwarnings("error")


def table(**columns):
    frame = pd.DataFrame(columns)
    return frame.astype({name: float if frame[name].dtype.kind in "fib" else "category" for name in frame})


def fitted(id, frame, y=None, **options):
    step = registry().create(StepChoice(id=id, options=options))
    return step, step.fit(frame, pd.DataFrame(index=frame.index) if y is None else table(y=y), new_context())


def applied(id, frame, y=None, **options):
    step, state = fitted(id, frame, y, **options)
    return step.transform_training(state, frame)


@pytest.mark.parametrize("id", IDS)
def test_blank_columns_are_borne_and_columns_not_chosen_pass_through(id):
    frame = mixed_columns(12).assign(empty=np.nan)
    result = applied(id, frame, np.arange(12) % 2, columns=["size", "constant", "empty", "colour", "day"])
    assert result[["weight", "day"]].equals(frame[["weight", "day"]])


@pytest.mark.parametrize("id", IDS)
def test_a_table_of_dates_alone_is_left_as_it_is(id):
    frame = mixed_columns()[["day"]]
    step, state = fitted(id, frame)
    step.views(state)
    assert step.transform(state, frame).equals(frame)


def test_an_unknown_column_is_named():
    with pytest.raises(UserError, match="“sise”"):
        fitted("log", mixed_columns(), columns=["sise"])


def test_choosing_a_text_column_also_chooses_the_columns_made_of_it():
    frame = pd.DataFrame({"a": [1.0, 2, 3], "sex = f": [0.0, 1, 1], "sex = m": [1.0, 0, 0]})
    assert list(applied("pca", frame, columns=["sex"])) == ["a", "PC1"]


def test_quantiles_are_the_normal_scores_of_mid_ranks():
    values = np.random.default_rng(0).poisson(20, 200)
    assert np.allclose(applied("quantile", table(x=values)).x, stats.norm.ppf((stats.rankdata(values) - 0.5) / 200))


def test_quantiles_hold_new_extremes_at_the_ends_and_keep_blanks():
    step, state = fitted("quantile", table(x=[1, 2, 3, 4]), shape="uniform")
    assert np.allclose(step.transform(state, table(x=[-9, np.nan, 99])).x, [1 / 8, np.nan, 7 / 8], equal_nan=True)


def test_log_is_the_natural_logarithm_of_positive_columns_and_skips_yes_or_no():
    frame = table(x=[0.01, 1, 500], flag=[0, 1, 1])
    assert np.allclose(applied("log", frame), frame.assign(x=np.log(frame.x)))


@pytest.mark.parametrize("seen", [[1, 20, 300], [0, 2, 50], [-40, 0.5, 7]])
def test_log_rises_and_is_undone_for_any_number(seen):
    step, state = fitted("log", table(x=seen))
    new = table(x=[-1e9, -3, 0, 1e-4, 0.5, 1e12])
    logs = step.transform(state, new)
    assert (np.diff(logs.x) > 0).all()
    assert np.allclose(step.invert(state, logs), new)
    assert np.isfinite(step.invert(state, table(x=[-1e6, 1e6])).x).all()


def test_grubbs_rejects_what_the_test_done_one_value_at_a_time_does():
    values = np.append(np.random.default_rng(0).standard_t(2, 300), 1e15)
    left = values
    while True:
        n, z = len(left), np.abs(stats.zscore(left, ddof=1))
        if (
            2 * n * stats.t.sf(np.sqrt(n * (n - 2) * z.max() ** 2 / max((n - 1) ** 2 - n * z.max() ** 2, 1e-9)), n - 2)
            > 0.05
        ):
            break
        left = np.delete(left, z.argmax())
    assert len(left) < 298
    assert np.array_equal(applied("grubbs", table(x=values), method="clip").x, values.clip(left.min(), left.max()))


def test_grubbs_interpolates_training_rows_only_and_lists_them():
    frame = table(x=[1, 2, 3, 900, np.nan, 6, 7, 8, 9, 10], rare=[0] * 9 + [4])
    step, state = fitted("grubbs", frame)
    assert step.transform_training(state, frame).equals(frame.replace(900, 4))
    assert step.transform(state, frame).equals(frame)
    assert step.views(state)[0].rows == (("x", "4", 900, 4),)


@pytest.mark.parametrize("horizon", [None, 2])
def test_grubbs_tests_and_mends_each_series_by_itself(horizon):
    sound = np.outer([2000, *range(100, 124)], 1 + np.arange(30) / 100)  # (series, days), each on a straight line
    faulty = sound.copy()
    faulty[3, 7] = 900
    days, wards = np.tile(pd.date_range("2024-01-01", periods=30), 25), [f"w{k // 30:02}" for k in range(750)]
    frame = pd.DataFrame({"day": days, "ward": wards, "x": faulty.ravel() / 2, "y": faulty.ravel()})
    steps = {"steps": ["grubbs", "calendar", "encode"], "target_steps": ["grubbs"], "forecast": {"known": ["x"]}}
    recipe = Recipe(targets=["y"], time="day", series=["ward"], horizon=horizon, **steps)
    plan = make_plan(from_frame(frame), recipe)
    data = (prepare_series if horizon else prepare)(plan, np.arange(750), recipe, new_context()).data
    expected = sound if horizon else sound.T.ravel()
    assert data.Y[..., 0] == pytest.approx(expected)
    assert data.X[..., data.inputs.index("x")][..., : expected.shape[-1]] == pytest.approx(expected / 2)


def test_grubbs_spares_a_column_of_mostly_zeros():
    frame = table(x=[0] * 97 + [5, 20, 90])
    assert applied("grubbs", frame).equals(frame)


@pytest.mark.parametrize("standardise", [True, False])
def test_components_are_scikit_learns_at_unit_size(standardise):
    X = load_wine().data[:, :12]
    expected = PCA(0.95).fit_transform(stats.zscore(X) if standardise else X)
    result = applied("pca", pd.DataFrame(X).add_prefix("x"), standardise=standardise)
    assert np.allclose(result, expected / np.sqrt(expected.var(axis=0).mean()))


@pytest.mark.parametrize("typed", ["very low, mid, high; 差 中 良 优", "High > mid > very low；差/中/良/优"])
def test_typed_orders_find_their_columns_and_blanks_get_the_average(typed):
    frame = table(a=["high", "Very low", None, "mid"], b=["优", "差", "良", "中"], c=list("wxyz"))
    assert applied("ordered", frame, grades=typed).equals(frame.assign(a=[3.0, 1, 2, 2], b=[4.0, 1, 3, 2]))


def test_typed_grades_match_whatever_their_spaces_and_widths():
    frame = table(a=["Ⅲ类", "Ⅰ类", "Ⅱ类"], b=["２级", "3级", "1 级"])
    result = applied("ordered", frame, grades="I类, II类, III类; 1级，2级，3级")
    assert result.to_dict("list") == {"a": [3, 1, 2], "b": [2, 3, 1]}


@pytest.mark.parametrize("y", [[9, 1, 2], ["yes", "no", "no"]])
def test_an_order_is_learned_from_numbers_or_classes(y):
    scores = applied("ordered", table(x=["a", "b", "c"] * 4), y * 4).x
    assert list(scores[:3]) == [3, 1, 2]


def test_rare_values_do_not_give_the_target_away():
    y = np.random.default_rng(0).normal(size=900)
    result = applied("ordered", table(single=[f"n{k}" for k in range(900)], few=[f"n{k // 3}" for k in range(900)]), y)
    assert result.single.nunique() == 1
    assert np.corrcoef(result.few, y)[0, 1] ** 2 < 0.06


@pytest.mark.parametrize(
    ("options", "advice"),
    [({}, "Type it in"), ({"grades": "p, q"}, "fits no text"), ({"grades": "p, q", "columns": ["x"]}, "fit “x”")],
)
def test_a_missing_or_wrong_order_is_explained(options, advice):
    with pytest.raises(UserError, match=advice):
        fitted("ordered", table(x=["a", "b"]), **options)


def test_the_reduct_finds_an_exclusive_or_and_ignores_serial_numbers():
    a, b, noise = np.array(list(product([0, 1], repeat=3)) * 5).T
    frame = table(serial=[f"n{k}" for k in range(40)], noise=noise, a=a, copy=a, b=b)
    step, state = fitted("rough-set", frame, np.where(a ^ b, "yes", "no"))
    assert list(step.transform(state, frame)) == ["a", "b"]
    assert step.views(state)[1].rows == (("a", 0), ("b", 1))


def test_the_reduct_keeps_the_dependency_and_has_no_spare_column():
    rng = np.random.default_rng(0)
    frame, y = pd.DataFrame(rng.integers(0, 3, (40, 9))).add_prefix("x").astype(float), rng.choice(["p", "q"], 40)

    def dependency(names):
        return (frame.assign(y=y).groupby(names).y.transform("nunique") == 1).mean()

    state = fitted("rough-set", frame, y)[1]
    assert state["dependency"] == dependency(state["kept"]) == dependency(list(frame))
    assert all(dependency([name for name in state["kept"] if name != spare]) < 1 for spare in state["kept"])
    assert len(fitted("rough-set", frame, y, most=2)[1]["kept"]) == 2


def test_without_a_target_the_reduct_drops_columns_that_repeat_others():
    a, b = np.random.default_rng(0).random((2, 90))
    assert list(applied("rough-set", table(a=a, again=10 * a, b=b))) == ["a", "b"]


def test_the_boltzmann_machine_nears_the_exact_likelihood_of_the_source():
    rng = np.random.default_rng(0)
    V = 1.0 * (np.repeat(rng.random((600, 2)) < 0.5, 3, axis=1) ^ (rng.random((600, 6)) < 0.05))
    state = fitted("boltzmann", pd.DataFrame(V).add_prefix("x"))[1]

    def log_weight(v):
        return v @ state["visible_bias"] + np.logaddexp(0, v @ state["weights"] + state["hidden_bias"]).sum(axis=1)

    likelihood = log_weight(V).mean() - special.logsumexp(log_weight(np.array(list(product([0, 1], repeat=6)))))
    assert likelihood > -stats.entropy(np.unique(V, axis=0, return_counts=True)[1]) - 0.2


def test_a_boltzmann_feature_finds_the_cause_that_number_columns_share():
    rng = np.random.default_rng(0)
    cause = rng.choice([-1, 1], 300)
    frame = pd.DataFrame(100 + cause[:, None] + rng.normal(size=(300, 8))).add_prefix("x")
    result = applied("boltzmann", frame, features=1, keep=False)
    assert list(result) == ["RBM1"]
    assert abs(np.corrcoef(result.RBM1, cause)[0, 1]) > 0.97
