import numpy as np
import pytest
from scipy.special import expit

from nnstudio.core.registry import new_context
from nnstudio.sdk import Dataset, ModelChoice
from nnstudio.sdk.members import blend_weights
from nnstudio.sdk.neural import Network, Objective, predict_network
from nnstudio.sdk.neural.bag import Bag
from nnstudio.testing.problems import easy_problem
from nnstudio_plugins.models.auto.design import design
from nnstudio_plugins.models.auto.family import fit_family
from nnstudio_plugins.models.auto.features import Features
from nnstudio_plugins.models.auto.predicting import predict_blend


def auto(X, Y, task="regression", **options):
    data = Dataset(X, Y.reshape(len(X), -1), task, ("x",) * X.shape[1], ("y",) * (Y.size // len(X)))
    model = new_context().create(ModelChoice(id="auto", options=options))
    state = model.fit(data, new_context())
    return lambda new: model.predict(state, new).squeeze()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_straight_law_is_followed_beyond_the_rows(rng):
    X, far = rng.normal(size=(60, 3)), 4 * rng.normal(size=(50, 3))
    assert auto(X, X @ [0.5, -0.5, 0.2])(far) == pytest.approx(far @ [0.5, -0.5, 0.2], abs=0.1)


def test_a_law_without_noise_is_followed_closely(rng):
    X, new = rng.uniform(-1, 1, (2, 100, 2))
    assert np.abs(auto(X, X[:, 0] * X[:, 1])(new) - new[:, 0] * new[:, 1]).mean() < 0.001


def test_steps_among_useless_inputs_are_learned(rng):
    X, new = rng.normal(size=(2, 1200, 8))

    def law(X):
        return (X[:, 0] > 0.3) * 1.5 + (np.abs(X[:, 1]) < 0.5) - 1

    assert np.abs(auto(X, law(X) + 0.1 * rng.normal(size=1200))(new) - law(new)).mean() < 0.08


def test_probabilities_are_calibrated(rng):
    X, new = rng.normal(size=(2, 2000, 3))

    def chance(X):
        return expit(X[:, 0] * X[:, 1] + X[:, 2] - 1)

    said = auto(X, np.eye(2)[(rng.random(2000) < chance(X)).astype(int)], "classification")(new)[:, 1]
    tenths = np.array_split(np.argsort(said), 10)
    assert np.mean([abs(said[rows].mean() - chance(new)[rows].mean()) for rows in tenths]) < 0.025


@pytest.mark.parametrize(("rows", "inputs", "effort"), [(12, 1, "thorough"), (15, 300, "standard"), (40, 2, "quick")])
def test_tiny_and_wide_tables_do_no_worse_than_a_poor_guess(rng, rows, inputs, effort):
    X, new = rng.normal(size=(rows, inputs)), rng.normal(size=(200, inputs))
    assert np.std(auto(X, X[:, 0] + 0.3 * rng.normal(size=rows), effort=effort)(new) - new[:, 0]) < 1.1


@pytest.mark.parametrize(("task", "outputs"), [("regression", 2), ("classification", 2), ("classification", 3)])
def test_a_bag_has_the_losses_and_gradients_of_its_members(rng, task, outputs):
    data = easy_problem(task, outputs, rows=60)
    network, members = Network.for_shape(data.shape, (4, 3), "relu"), np.split(np.arange(60), 3)
    inputs, weights = np.column_stack([data.X, np.ones(60)]).astype(np.float32), rng.normal(size=(3, network.size))
    bag, slope = (
        Bag(network, lambda rows: inputs[rows], data.Y, members, 20, lambda: None),
        np.zeros(weights.size, np.float32),
    )
    (loss,) = bag.batches(weights.ravel().astype(np.float32), slope, 20, rng)
    losses, slopes = zip(
        *(Objective(network, data.X[rows], data.Y[rows]).gradient(w) for rows, w in zip(members, weights, strict=True)),
        strict=True,
    )
    assert [loss, bag.total(weights.ravel())] == pytest.approx([sum(losses)] * 2, rel=1e-4)
    assert slope == pytest.approx(np.concatenate(slopes), rel=1e-3, abs=1e-3)


def test_independent_errors_are_blended_by_inverse_variance(rng):
    data = easy_problem("regression", 1, rows=20_000)
    guesses = data.Y + rng.normal(size=(3, 20_000, 1)) * np.array([1, 1, 2])[:, None, None]
    assert blend_weights(guesses, data) == pytest.approx([4 / 9, 4 / 9, 1 / 9], abs=0.02)


def test_in_time_order_drift_and_a_curve_are_both_carried_forward(rng):
    X = np.column_stack([np.linspace(-1.7, 1.9, 700), rng.normal(size=700)])
    Y = 0.5 * X[:, :1] + np.abs(X[:, 1:]) - 0.8
    model = new_context().create(ModelChoice(id="auto"))
    state = model.fit(Dataset(X[:600], Y[:600], "regression", ("t", "x"), ("y",), ordered=True), new_context())
    assert np.abs(model.predict(state, X[600:]) - Y[600:]).mean() < 0.1


def test_a_curve_is_found_among_hundreds_of_useless_inputs(rng):
    X, new = rng.normal(size=(2, 400, 300))

    def law(X):
        return np.cos(2 * X[:, 7]) + 0.7 * X[:, 200]

    assert np.std(auto(X, law(X) + 0.1 * rng.normal(size=400))(new) - law(new)) < 0.25


@pytest.mark.parametrize(("task", "outputs"), [("regression", 2), ("classification", 2), ("classification", 3)])
def test_many_rows_at_once_get_what_each_network_gives_in_float64(task, outputs):
    data, X = easy_problem(task, outputs), 2 * easy_problem(task, outputs, rows=2500, seed=1).X
    for plan in design(data.shape, "quick"):
        family = fit_family(plan, data, data.folds(3, np.random.default_rng(0)), new_context())
        seen, network = Features(**family["features"])(X) if family["features"] else X, family["network"]
        expected = np.mean([predict_network(Network.from_state(network), w, seen) for w in family["weights"]], axis=0)
        assert np.abs(predict_blend([family | {"share": 1}], X) - expected).max() < 5e-6
