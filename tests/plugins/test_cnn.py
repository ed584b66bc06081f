from math import prod

import numpy as np
import pandas as pd
import pytest
from scipy.signal import correlate
from scipy.special import softmax

import nnstudio
from nnstudio.core.registry import new_context
from nnstudio.sdk import ModelChoice, Picture, Shape, Stopped, TrainerChoice, UserError, media_column
from nnstudio.sdk.neural import Network, Objective, predict_network
from nnstudio.sdk.pictures.sizing import Size, pixel_names
from nnstudio_plugins.models.cnn.network import ConvNetwork
from nnstudio_plugins.models.cnn.objective import OnPictures, Variation
from nnstudio_plugins.models.cnn.propagation import ConvPass

# The picture, filters, kernel, pool, dense layers, classes, and columns beside the picture.
DESIGNS = [
    (Size(8, 8, 1), (3, 2), 3, 2, (), 3, 0),
    (Size(7, 5, 3), (2, 3), 3, 2, (4,), 2, 2),
    (Size(6, 7, 1), (2, 2), 5, 3, (3, 3), 3, 1),
    (Size(3, 4, 3), (2, 4), 1, 1, (), 2, 0),
    (Size(1, 2, 1), (2, 2, 2), 3, 2, (), 3, 0),
]


def problem(picture, filters, kernel, pool, hidden, classes, others, rows=5):
    rng, inputs, outputs = np.random.default_rng(0), prod(picture) + others, classes if classes > 2 else 1
    stages = {"picture": picture, "filters": filters, "kernel": kernel, "pool": pool}
    network = ConvNetwork(inputs, hidden, outputs, "relu", classes=True, **stages)
    X = rng.normal(size=(rows, inputs)).astype(np.float32).astype(float)
    X[0] = 0.5  # a flat picture, whose pools are all ties
    return network, rng.normal(0.1, 0.4, network.size), X, np.eye(classes)[np.arange(rows) % classes]


def by_scipy(network, weights, row):
    pixels, layers, pool, kernel = prod(network.picture), network.layers(weights), network.pool, network.kernel
    maps = row[:pixels].reshape(network.picture)
    for layer in layers[: len(network.filters)]:
        edges = [(kernel // 2, kernel // 2 + -side % pool) for side in maps.shape[:2]]
        padded = np.pad(maps, [*edges, (0, 0)])
        sums = np.dstack([correlate(padded, w[:-1].reshape(kernel, kernel, -1), "valid") + w[-1] for w in layer])
        maps = np.maximum(sums, 0).reshape(len(sums) // pool, pool, -1, pool, len(layer)).max(axis=(1, 3))
    units = np.r_[maps.swapaxes(1, 2).ravel(), row[pixels:]]
    for layer in layers[len(network.filters) :]:
        units = np.maximum(sums := layer @ np.r_[units, 1], 0)
    return softmax(sums if len(sums) > 1 else np.r_[0, sums])


@pytest.mark.parametrize("design", DESIGNS)
def test_the_forward_pass_agrees_with_scipy(design):
    network, weights, X, _ = problem(*design)
    expected = np.array([by_scipy(network, weights, row) for row in X])
    assert predict_network(network, weights, X, ConvPass, 2) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_gradient_agrees_with_finite_differences(design):
    network, weights, X, Y = problem(*design)
    objective = OnPictures(network, X, Y, Variation())
    objective.sharpen()
    steps = 1e-6 * np.eye(network.size)
    expected = [(objective.total(weights + step) - objective.total(weights - step)) / 4e-6 for step in steps]
    assert np.abs(network.layers(np.array(expected))[0]).max() > 1e-3
    assert objective.gradient(weights)[1] == pytest.approx(expected, abs=1e-6)


def test_batches_add_up_to_the_gradient_with_any_number_of_threads():
    network, weights, X, Y = problem(Size(24, 24, 1), (16, 32), 3, 2, (), 3, 0, rows=70)
    weights, slope, sums = (weights / 10).astype(np.float32), np.zeros(network.size, np.float32), []
    for threads in (1, 2):
        objective = OnPictures(network, X, Y, Variation(), threads=threads)
        sums.append(sum(slope.copy() for _ in objective.batches(weights, slope, 32, np.random.default_rng(0))))
    assert np.array_equal(*sums)
    assert sums[0] == pytest.approx(objective.gradient(weights)[1], rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(("mirror", "columns"), [(False, {1, 2, 3, 4, 5}), (True, {*range(1, 6), *range(14, 19)})])
def test_pictures_are_shifted_within_the_limit_and_mirrored_only_if_asked(mirror, columns):
    pictures = np.zeros((300, 10, 20, 3))
    pictures[:, 4, 3, 2] = 1
    _, down, across, colour = np.nonzero(Variation(0.12, mirror).of(pictures, np.random.default_rng(0)))
    assert (len(down), set(down), set(across), set(colour)) == (300, {3, 4, 5}, columns, {2})


def test_momentum_on_batches_follows_the_published_rule():
    rng = np.random.default_rng(0)
    X, Y, ctx = rng.normal(size=(20, 2)), rng.normal(size=(20, 1)), new_context()
    trainer = ctx.create(TrainerChoice(id="sgdm", options={"anneal": False, "decay": 0.05}))
    epochs = trainer.epochs(Objective(Network(2, (), 1), X, Y), np.ones(3), 9, rng)
    A, weights, velocity = np.c_[X, np.ones(20)], np.ones(3), 0
    for _ in range(9):
        velocity = 0.9 * velocity - 0.01 * (0.05 * weights + A.T @ (A @ weights - Y[:, 0]) / 20)
        weights = weights + velocity
        assert next(epochs).weights == pytest.approx(weights, rel=1e-5)


def slashes(count, seed):
    """Strokes at any place, whose two classes are each other's mirror image."""
    rng, cells = np.random.default_rng(seed), []
    for number in range(count):
        pixels, (top, left) = rng.integers(0, 60, (12, 12, 1), np.uint8), rng.integers(1, 7, 2)
        pixels[top + np.arange(5), left + np.arange(5)[:: 1 if number % 2 else -1]] = 255
        cells.append(Picture(str(number), pixels))
    return pd.DataFrame({"Picture": media_column(cells), "Class": np.arange(count) % 2})


def train(table, **options):
    options = {"validation.method": "holdout", "validation.refit": False, "model.filters": [4, 8]} | options
    return nnstudio.train(table, target="Class", domain="image-classes", options=options)


@pytest.mark.parametrize("trainer", [{}, {"model.trainer": "sgdm"}, {"model.trainer": "scg"}, {"model.max_fail": 20}])
def test_it_tells_mirror_images_apart_by_default(trainer):
    assert train(slashes(120, 0), **trainer).scores["Class"]["accuracy"] > 0.9


def test_columns_beside_the_picture_count_and_a_missing_picture_is_borne():
    table = slashes(120, 0).assign(Weight=np.arange(120) // 60 * 5000.0 + np.arange(120) % 7)
    table["Class"] += 2 * (table.Weight > 100)
    table.loc[3, "Picture"] = None
    assert train(table, **{"model.epochs": 150}).scores["Class"]["accuracy"] > 0.85


def refusal(inputs, rows=100, **options):
    ctx, shape = new_context(), Shape("classification", rows, tuple(inputs), ("a", "b"))
    return ctx.create(ModelChoice(id="cnn", options=options)).refusal(shape, ctx)


def test_it_says_why_it_cannot_serve():
    small, large = pixel_names("P", Size(32, 32, 3)), pixel_names("Q", Size(128, 128, 1))
    assert refusal(small, 50_000) is None and refusal(large, 4000) is None
    assert "needs pictures" in refusal(["a", "b"]) and "needs pictures" in refusal(small[1:])
    assert "one picture" in refusal(small + large)
    assert "shorter side" in refusal(large, 50_000) and "too large" in refusal(large, pool=1)
    assert all("curvature" in refusal(small, trainer=id) for id in ("lm", "br"))
    assert "too many for BFGS" in refusal(small, trainer="bfg")
    with pytest.raises(UserError, match="must be odd"):
        refusal(small, kernel=4)


def test_stop_is_heard_within_an_epoch():
    (network, _, X, Y), ctx = problem(*DESIGNS[0], rows=200), new_context()
    objective = OnPictures(network, X, Y, Variation(), ctx.check)
    batches = objective.batches(*np.zeros((2, network.size), np.float32), 32, ctx.rng())
    next(batches)
    ctx.control.stop = True
    with pytest.raises(Stopped):
        next(batches)


def test_it_is_not_sure_of_what_it_has_only_learned_by_heart():
    table = slashes(100, 0).assign(Class=np.random.default_rng(0).integers(0, 2, 100))
    options = {"model.filters": [16], "model.shift": 0, "model.epochs": 200, "validation.test_share": 0.5}
    usual, unsmoothed = (train(table, **options, **more).scores["Class"] for more in ({}, {"model.smoothing": 0}))
    assert usual["log_loss"] < 0.9 * unsmoothed["log_loss"]
