import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.sdk import Picture, media_column
from nnstudio.sdk.pictures.gabor import gabor_responses
from nnstudio.sdk.pictures.haar import KINDS, haar_features, haar_patterns, integral
from nnstudio.testing import new_context
from nnstudio_plugins.preprocessing.textures import Gabor, Gamma, Haar


def stripes(wavelength, angle, phase=0.0, side=32):
    y, x = np.indices((side, side))
    along = x * np.cos(np.radians(angle)) - y * np.sin(np.radians(angle))
    return 0.5 + 0.3 * np.cos(2 * np.pi * along / wavelength + phase)


def table(*images):
    cells = (None if each is None else Picture("a", np.uint8(np.round(255 * each))[..., None]) for each in images)
    return pd.DataFrame({"P": media_column(cells)})


def through(step, frame):
    return step.transform(step.fit(frame, frame[[]], new_context()), frame)


def test_gamma_raises_each_brightness_to_its_power():
    result = through(Gamma(gamma=0.5), table(np.array([[0, 64 / 255, 1]]), None))["P"]
    assert result[0].pixels.ravel().tolist() == [0, 128, 255]
    assert result[1] is None


@pytest.mark.parametrize("angle", [0, 45, 90, 135])
def test_gabor_gives_the_amplitude_of_its_own_stripes_wherever_they_lie(angle):
    images = np.array([stripes(8, angle), stripes(8, angle, 1), stripes(8, angle + 90), stripes(3, angle)])
    assert np.abs(gabor_responses(images, 8, angle))[:, 2, 2] == pytest.approx([0.3, 0.3, 0, 0], abs=0.005)


def test_gabor_ignores_even_brightness_up_to_the_borders():
    assert np.abs(gabor_responses(np.full((1, 21, 18), 0.7), 8, 45)).max() < 1e-12


def test_gabor_step_names_the_width_direction_and_region_of_the_stripes():
    image = np.full((32, 32), 0.5)
    image[:16, 16:] = stripes(4, 90)[:16, 16:]
    result = through(Gabor(regions=2), table(image, None)).drop(columns="P")
    assert result.iloc[0].idxmax() == "P (Gabor 4 px, 90°, region 1-2)"
    assert result.shape == (2, 32)
    assert result.iloc[1].isna().all()


def test_haar_features_equal_sums_taken_pixel_by_pixel():
    images = np.random.default_rng(0).random((3, 9, 11))
    assert integral(images)[1, 4, 7] == pytest.approx(images[1, :4, :7].sum())
    patterns = haar_patterns((9, 11), (2, 3), (1, 2))
    assert set(patterns[:, 0]) == set(range(5))
    for found, (kind, top, left, tall, wide) in zip(haar_features(images, patterns).T, patterns, strict=True):
        mask = np.kron(list(KINDS.values())[kind], np.ones((tall, wide))) / (tall * wide)
        part = images[:, top : top + len(mask), left : left + mask.shape[1]]
        assert found == pytest.approx((part * mask).sum(axis=(1, 2)))


def test_haar_step_finds_an_edge():
    result = through(Haar(blocks=[2]), table(np.repeat([[1.0] * 4 + [0.0] * 4], 8, axis=0), None)).drop(columns="P")
    assert result.iloc[0][result.iloc[0] != 0].to_dict() == {
        "P (Haar left - right, 4×4 px at 1-1)": 1,
        "P (Haar left - right, 4×4 px at 5-1)": 1,
    }
    assert result.iloc[1].isna().all()


@pytest.mark.parametrize("step", [Gamma, Gabor, Haar])
def test_a_picture_of_one_pixel_and_a_table_without_rows_pass(step):
    frame = table(np.ones((1, 1)))
    state = step().fit(frame, frame[[]], new_context())
    assert list(step().transform(state, frame[:0])) == list(step().transform(state, frame))


def test_the_steps_stack_and_tell_textures_of_mixed_sizes_apart():
    rng = np.random.default_rng(0)
    turns = [0, 90] * 15
    frame = table(*(stripes(6, turn, rng.uniform(0, 6), rng.integers(24, 40)) for turn in turns))
    options = {"steps": ["gamma", "gabor", "haar", "scale"], "validation.method": "holdout"}
    run = nnstudio.train(frame.assign(turn=turns), target="turn", model="logistic", options=options)
    assert run.scores["turn"]["accuracy"] == 1
