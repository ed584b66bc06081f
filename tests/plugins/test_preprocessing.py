import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from nnstudio.core.registry import new_context
from nnstudio.sdk import StepChoice


def through(id, known, new=None, **options):
    step = new_context().create(StepChoice(id=id, options=options))
    return step.transform(step.fit(known, known[[]], new_context()), known if new is None else new)


@pytest.mark.parametrize(
    ("options", "peer"),
    [
        ({"method": "zscore"}, StandardScaler()),
        ({"method": "robust"}, RobustScaler()),
        ({"method": "minmax", "low": 0.2, "high": 0.8}, MinMaxScaler((0.2, 0.8))),
    ],
)
def test_scaling_matches_scikit_learn(options, peer):
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(50, 2)), columns=["a", "b"])
    assert through("scale", frame, **options).to_numpy() == pytest.approx(peer.fit_transform(frame))


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_scaling_copes_with_extreme_units(size):
    assert through("scale", pd.DataFrame({"a": [size, 3 * size]})).a.tolist() == pytest.approx([-1, 1])


def test_a_spreadsheets_rounding_errors_are_not_scaled_up():
    known = pd.DataFrame({"a": np.diff(np.arange(1000, 1200) / 10)})
    assert known.a.nunique() > 1
    assert through("scale", known, pd.DataFrame({"a": [0.1, 0.2]})).a.tolist() == pytest.approx([0, 1], abs=1e-9)
    assert through("pca", known).equals(known)


def test_blanks_are_filled_from_the_training_rows_and_marked():
    known, new = pd.DataFrame({"a": [1, 2, 9, np.nan]}), pd.DataFrame({"a": [np.nan, 100]})
    assert through("fill", known, new).to_dict("list") == {"a": [2, 100], "a (blank)": [1, 0]}


def test_unseen_text_counts_as_the_average_and_rare_text_shares_a_column():
    known, new = (pd.DataFrame({"t": pd.Categorical(list(letters))}) for letters in ("aabc", "acz"))
    assert through("encode", known, new, most=1).to_dict("list") == {"t = a": [1, 0, 0.5], "t (other)": [0, 1, 0.5]}


def test_calendar_offers_only_the_cycles_that_the_rows_resolve():
    monthly = pd.DataFrame({"d": pd.date_range("2020-01-01", periods=36, freq="MS")})
    hourly = pd.DataFrame({"d": pd.date_range("2024-01-05", periods=24 * 14, freq="h")})
    assert list(through("calendar", monthly)) == ["d (days)", "d (year sin)", "d (year cos)"]
    assert "d (day sin)" in through("calendar", hourly) and "d (year sin)" not in through("calendar", hourly)
    assert through("calendar", hourly)["d (weekend)"][:96:24].tolist() == [0, 1, 1, 0]


def test_calendar_holds_other_times_at_the_edge_of_the_few_that_it_saw():
    times = pd.bdate_range("2024-01-01", periods=40).repeat(3) + pd.to_timedelta([480, 485, 490] * 40, "min")
    known, new = pd.DataFrame({"d": times}), pd.DataFrame({"d": pd.to_datetime(["2024-02-01", "2024-02-03"])})
    seen, other = through("calendar", known), through("calendar", known, new)
    assert seen["d (day cos)"][:3].tolist() == pytest.approx(np.cos(2 * np.pi * np.array([480, 485, 490]) / 1440))
    for name in ("d (day sin)", "d (day cos)", "d (weekend)"):
        assert other[name].between(seen[name].min(), seen[name].max()).all()
