from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss

import nnstudio
from nnstudio.core.registry import new_context, registry
from nnstudio.sdk import ModelChoice, Shape, TrainerChoice
from nnstudio.sdk.neural import Limits, Network, predict_network, train_network
from nnstudio.testing.problems import easy_problem
from nnstudio_plugins.models.bp import evolved, model
from nnstudio_plugins.models.bp.population import Scorer, quick_tanh

DATA = easy_problem("regression", 1, rows=120)


def create(id, **options):
    return new_context().create(ModelChoice(id=id, options=options))


def fit(id, data=DATA, **options):
    """The state, and the records of training that would go in the run."""
    finished = []
    return create(id, **options).fit(data, new_context().keeping(finished)), finished


def test_by_default_it_is_one_plain_training():
    lm = new_context().create(TrainerChoice(id="lm"))
    weights = train_network(Network(3, (10,), 1), DATA, lm, Limits(), new_context())
    assert np.array_equal(fit("bp")[0]["members"][0]["weights"], weights)


@pytest.mark.parametrize(("id", "more"), [("bp", {}), ("ga-bp", {"generations": 3})])
@pytest.mark.parametrize("data", [DATA, easy_problem("classification", 3, rows=60)], ids=lambda data: data.task)
def test_the_best_start_is_delivered_with_its_own_history(id, more, data):
    state, (learning,) = fit(id, data, restarts=4, epochs=4, **more)
    errors = state["tried"][2]
    assert len(set(errors)) == 4
    assert learning.column("validation_error")[learning.best_epoch] == pytest.approx(errors.min(), rel=1e-3, abs=1e-7)
    assert np.array_equal(learning.diagram.weights[0].ravel()[:3], state["members"][0]["weights"][:3])


def test_all_sizes_are_judged_on_the_same_whole_groups(monkeypatch):
    held, groups = [], np.arange(120) // 7

    def spy(network, data, trainer, limits, *rest):
        held.append(data.take(data.split(limits.validation_share, np.random.default_rng(len(held)))[1]))
        return train_network(network, data, trainer, limits, *rest)

    monkeypatch.setattr(model, "train_network", spy)
    state, _ = fit("bp", replace(DATA, groups=groups), find_size=True, restarts=2, epochs=5)
    assert len(held) == 20 and all(np.array_equal(rows.X, held[0].X) for rows in held)
    assert np.isin(groups, held[0].groups).sum() == len(held[0].X)
    (plot,) = create("bp").views(state, DATA)
    _, validation, kept = plot.series
    assert validation.x.tolist() == list(range(3, 13))  # sqrt(3 + 1) + 1..10
    assert state["members"][0]["network"]["hidden"] == [validation.x[validation.y.argmin()]] == kept.x.tolist()
    assert np.mean((create("bp").predict(state, held[0].X) - held[0].Y) ** 2) == pytest.approx(kept.y[0], rel=1e-3)


def test_without_a_validation_stop_the_chosen_network_finishes_on_all_rows():
    state, (learning,) = fit("bp", restarts=2, trainer="br", epochs=10)
    error = np.mean((create("bp").predict(state, DATA.X) - DATA.Y) ** 2)
    assert learning.column("train_error")[-1] == pytest.approx(error, rel=1e-3)


@pytest.mark.parametrize("max_fail", [0, 6])
def test_stop_keeps_the_best_of_the_networks_so_far(max_fail):
    def listen(progress):
        ctx.control.stop |= "Network 3 of 9" in progress.stages

    ctx = new_context(listener=listen)
    state = create("bp", restarts=9, epochs=5, max_fail=max_fail).fit(DATA, ctx)
    assert state["tried"].shape[1] == 2


def test_stop_during_the_search_keeps_its_best_weights():
    def listen(progress):
        ctx.control.stop |= progress.plot is not None

    ctx = new_context(listener=listen)
    state = create("ga-bp", max_fail=0).fit(DATA, ctx)
    error = np.mean((create("ga-bp").predict(state, DATA.X) - DATA.Y) ** 2)
    assert state["fitness"][0] == pytest.approx([error], rel=1e-3)


@pytest.mark.parametrize(
    ("id", "options"),
    [("ga-bp", {"trainer": "gdx"}), ("pso-bp", {"trainer": "adam"}), ("ga-bp", {"search": "fish-bee"})],
)
def test_the_trainer_starts_where_the_search_ended(id, options):
    state, (learning,) = fit(id, generations=20, epochs=3, **options)
    best, mean = create(id).views(state, DATA)[0].series
    assert len(best.y) == 20 and (np.diff(best.y) <= 0).all() and (best.y <= mean.y).all()
    assert best.y[-1] < 0.5 * best.y[0]
    assert learning.column("train_error")[0] == pytest.approx(best.y[-1], rel=1e-3)


def test_the_search_never_sees_the_validation_rows(monkeypatch):
    seen = []
    monkeypatch.setattr(evolved, "Scorer", lambda *given: seen.append(given[1].X) or Scorer(*given))
    fit("ga-bp", replace(DATA, ordered=True), generations=2, epochs=1)
    assert np.array_equal(seen[0], DATA.X[:102])


@pytest.mark.parametrize(("task", "outputs"), [("regression", 2), ("classification", 2), ("classification", 3)])
@pytest.mark.parametrize(
    "design", [((10,), "tansig"), ((4, 7, 3, 5), "tansig", True), ((6, 2), "silu"), ((3,), "logsig", True), ((),)]
)
@pytest.mark.parametrize("fitted", [False, True])
def test_stacked_errors_equal_those_of_each_network_alone(task, outputs, design, fitted, monkeypatch):
    monkeypatch.setattr("nnstudio_plugins.models.bp.population.FIT_TANH", fitted)
    data = easy_problem(task, outputs, rows=2501)
    network = Network.for_shape(data.shape, *design)
    population = np.random.default_rng(0).uniform(-1, 1, (9, network.size))
    error = log_loss if network.classes else lambda actual, predicted: np.mean((actual - predicted) ** 2)
    alone = [error(data.Y, predict_network(network, weights, data.X)) for weights in population]
    assert Scorer(network, data)(population) == pytest.approx(alone, rel=3e-4)


def test_the_quick_tanh_keeps_its_stated_accuracy():
    x = np.append(np.linspace(-12, 12, 20_001), [-1e30, 1e30]).astype(np.float32)
    exact = np.tanh(x.astype(float))
    quick_tanh(x, *np.empty((2, len(x)), np.float32))
    assert np.abs(x - exact).max() < 5e-5


def test_a_search_that_would_take_too_long_is_refused_unless_limited():
    shape = Shape("regression", 10**6, tuple("abcdefgh"), ("y",))
    assert "time limit" in create("ga-bp", generations=5000).unsuitable(shape, new_context())
    assert create("ga-bp", generations=5000, time_limit=60).unsuitable(shape, new_context()) is None


def test_the_classic_preset_divides_70_15_15_and_scales_to_plus_or_minus_one(numbers, monkeypatch):
    seen = []
    monkeypatch.setattr(model, "train_network", lambda *given: seen.append(given) or train_network(*given))
    (preset,) = registry().find("model", "bp").presets
    nnstudio.train(numbers, target="y", model="bp", options=preset.settings)
    ((network, data, trainer, limits, *_),) = seen
    assert (network.hidden, trainer.id) == ((10,), "lm")
    assert [len(rows) for rows in data.split(limits.validation_share, np.random.default_rng(0))] == [280, 60]
    both = np.hstack([data.X, data.Y])
    assert np.allclose(both.min(axis=0), -1) and np.allclose(both.max(axis=0), 1)
