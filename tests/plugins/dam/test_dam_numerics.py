import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import BayesianRidge

from nnstudio.sdk.neural import predict_network
from nnstudio_plugins.domains.dam import evidence
from nnstudio_plugins.domains.dam.basis import LoadBasis
from nnstudio_plugins.domains.dam.parts import drift_of
from nnstudio_plugins.domains.dam.scatter import half_width
from nnstudio_plugins.domains.dam.states import Rule, judge
from nnstudio_plugins.domains.dam.terms import fading_mean, recent_mean


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_averages_match_pandas_on_a_century_of_days(rng):
    values = pd.Series(rng.normal(5, 10, 36_500))
    days = np.arange(len(values), dtype=float)
    assert np.allclose(fading_mean(values.to_numpy(), days, 2), values.ewm(halflife=2).mean(), atol=1e-8)
    assert np.allclose(recent_mean(values.to_numpy(), days, 15), values.rolling(15, min_periods=1).mean())


def test_weekly_and_daily_stretches_weigh_alike():
    days = np.append(np.arange(0, 71, 7), np.arange(71, 141)).astype(float)
    assert recent_mean(np.where(days > 70, 10.0, 0), days, 140)[-1] == pytest.approx(5)


def test_whitening_is_generalised_least_squares(rng):
    days, columns = np.cumsum(rng.integers(1, 60, 50)).astype(float), rng.normal(size=(50, 3))
    lasting = evidence.LASTING_SHARE * np.exp(-np.abs(days - days[:, None]) / evidence.LASTING_DAYS)
    factor = np.linalg.cholesky(lasting + (1 - evidence.LASTING_SHARE) * np.eye(50))
    assert np.allclose(evidence.whitened(columns, days), np.linalg.solve(factor, columns))


def test_one_decay_matches_scikit_learns_bayesian_ridge(rng):
    X = rng.normal(size=(60, 20))
    y = X @ rng.normal(0, 0.15, 20) + rng.normal(0, 0.7, 60)
    both = np.column_stack([np.ones(60), X, y])
    weights = evidence.evidence_weights(both.T @ both, np.append(0, np.ones(20, int)), 60)
    assert np.allclose(weights[1:], BayesianRidge().fit(X, y).coef_, atol=0.005)


def test_the_basis_is_a_plain_network_that_never_sees_the_age(rng):
    X = rng.normal(3, 2, size=(40, 5))
    basis = LoadBasis.drawn(X, ["H", "H²", "T fading 2 d", "sin s", "t"], 2, rng)
    weights = rng.normal(size=(3, len(basis.groups)))
    older = X + np.array([0, 0, 0, 0, 50])
    assert np.allclose(predict_network(*basis.network(weights), older), basis(X) @ weights.T)


def test_a_band_is_that_of_normal_errors_despite_a_slip(rng):
    errors = rng.normal(0, 2, 4000)
    errors[3990] = 9999
    assert half_width(errors, np.arange(4000) / 4) == pytest.approx(1.96 * 2, rel=0.05)


@pytest.mark.parametrize(
    ("verdict", "shape"),
    [
        ("No clear drift", lambda years: 0 * years),
        ("Steady", lambda years: -0.3 * years),
        ("Settling", lambda years: 4 * (1 - np.exp(-years / 3))),
        ("Speeding up", lambda years: 0.03 * years**2),
        ("Reversed", lambda years: np.minimum(years, 7.5 - 0.5 * years)),
    ],
)
def test_drift_is_named_for_its_shape(verdict, shape, rng):
    times = pd.date_range("2010", periods=520, freq="7D").to_numpy()
    said = [drift_of(times, shape(np.arange(520) / 52) + rng.normal(0, 0.3, 520)).verdict for _ in range(20)]
    assert said.count(verdict) >= 17


def test_creep_that_ended_long_ago_has_settled(rng):
    times, years = pd.date_range("2000", periods=1040, freq="7D").to_numpy(), np.arange(1040) / 52
    assert drift_of(times, 4 * (1 - np.exp(-years / 3)) + rng.normal(0, 0.3, 1040)).verdict == "Settling"


def test_two_years_do_not_tell_the_drift():
    assert drift_of(pd.date_range("2010", periods=700).to_numpy(), np.arange(700.0)).verdict == "Too short to tell"


def states(departures, days=None, **rule):
    days = np.arange(len(departures)) if days is None else np.array(days)
    judged = judge("a", np.array(departures, float), np.zeros(len(days)), 1.0, days.astype(float), Rule(**rule))
    return "".join(state[:1] or "-" for state in judged.states)


def test_an_alarm_needs_a_run_on_one_side_or_one_far_reading():
    assert states([0.9, 1.1, 1.1, np.nan, 1.1, 1.1, 0, 1.1, -1.1, 1.1, -2.1]) == "nww-aanwwwa"
    assert states([1.1, 1.1, 2.5], in_a_row=2, far=3) == "waa"


def test_a_run_is_counted_in_days_and_in_time_order():
    assert states([1.1] * 4, days=[1, 1, 1, 2]) == "wwww"
    assert states([1.1] * 3, days=[9, 5, 1]) == "aww"


def test_a_design_limit_alarms_inside_the_band():
    assert states([0.4, 0.6, -0.9], limits={"a": (None, 0.5)}) == "nan"
