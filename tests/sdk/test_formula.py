"""What is recorded from NumPy code gives what that code gives."""

import numpy as np
import pytest

from nnstudio.sdk.formula import NoFormula, Recorded, logistic, softmax

KNOTS = np.array([-1.0, 0.0, 0.5, 2.0])
X = np.array([[-2.5, 0.5, 3], [0, -1, 1.5], [2, 2, -0.25], [np.nan, 1, 0.5], [800, -800, 2.5]])


@pytest.mark.parametrize(
    "code",
    [
        lambda X: np.hstack([X[:, 2:], X[:, :1] * 1 + 0, np.ones_like(X[:, :1]), X[:, [1, 1]]]),
        lambda X: np.where((X > 0) & ~(X >= 2) | (X != X), np.fmax(X, 1), np.fmin(X, -1)),
        lambda X: np.round(X) + np.ceil(X) + np.trunc(X) + X % -0.75 + X // 2,
        lambda X: np.searchsorted(KNOTS, X) + 10 * np.searchsorted(KNOTS, X, "right"),
        lambda X: np.interp(X, KNOTS, [3, 1, 4, 5]) + np.clip(X, None, 1),
        lambda X: np.log1p(np.square(X)) + np.expm1(np.tan(X) / 9) + np.exp2(-np.abs(X)) * np.isfinite(X),
        lambda X: X.mean(axis=1, keepdims=True) - X.min(axis=1, keepdims=True) + np.isin(X[:, :1], [0, 2]),
        lambda X: softmax(X @ np.arange(6).reshape(3, 2)) * logistic(X[:, 1:2]),
    ],
)
def test_it_agrees_with_numpy(code):
    np.testing.assert_allclose(Recorded.of_matrix(code, 3)({"X": X})["Y"].reshape(len(X), -1), code(X), atol=1e-12)


@pytest.mark.parametrize(
    "code",
    [
        lambda X: X - X.mean(axis=0), lambda X: X[1:, :], np.cumsum, lambda X: X if X > 0 else -X,
        lambda X: X.astype(int), lambda X: np.concatenate([X, X]), lambda X: np.ones((3, 3)) @ X,
    ],
)  # fmt: skip
def test_what_looks_across_rows_or_branches_is_refused(code):
    with pytest.raises(NoFormula):
        Recorded.of_matrix(code, 3)
