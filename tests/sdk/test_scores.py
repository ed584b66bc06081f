import numpy as np
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics

from nnstudio.sdk.scores import SCORES, class_scores, regression_scores


def test_regression_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    actual = rng.uniform(5, 9, 200)
    predicted = actual + rng.normal(size=200)
    scores = regression_scores(actual, predicted)
    assert scores["rmse"] == pytest.approx(metrics.root_mean_squared_error(actual, predicted))
    assert scores["mae"] == pytest.approx(metrics.mean_absolute_error(actual, predicted))
    assert scores["mape"] == pytest.approx(metrics.mean_absolute_percentage_error(actual, predicted))
    assert scores["r2"] == pytest.approx(metrics.r2_score(actual, predicted))


def test_relative_errors_are_left_out_when_an_actual_value_is_zero():
    assert "mape" not in regression_scores(np.array([0.0, 1, 2]), np.array([0.1, 1, 2]))


@pytest.mark.parametrize("count", [2, 4])
def test_class_scores_match_scikit_learn(count):
    rng = np.random.default_rng(0)
    labels = np.minimum(rng.geometric(0.65, 500) - 1, count - 1)
    votes = rng.integers(1, 6, (500, count)) + 2 * np.eye(count)[labels]  # whole numbers, so that there are ties
    probability = votes / votes.sum(axis=1, keepdims=True)
    scores, said = class_scores(np.eye(count)[labels], probability), probability.argmax(axis=1)
    average = "binary" if count == 2 else "macro"
    assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(labels, said))
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(labels, probability))
    ranked = probability[:, 1] if count == 2 else probability
    assert scores["auc"] == pytest.approx(metrics.roc_auc_score(labels, ranked, multi_class="ovr"))
    expected = metrics.precision_recall_fscore_support(labels, said, average=average)[:3]
    assert [scores["precision"], scores["recall"], scores["f1"]] == pytest.approx(expected)
    if count == 2:
        assert scores["ks"] == pytest.approx(ks_2samp(ranked[labels == 1], ranked[labels == 0]).statistic)
        assert scores["false_alarms"] == pytest.approx(said[labels == 0].mean())


def test_a_score_that_rounds_to_zero_has_no_sign():
    assert SCORES["gini"].show(-1e-5) == "0.000"
