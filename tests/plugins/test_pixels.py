import numpy as np
import pandas as pd
import pytest

from nnstudio.core.registry import new_context
from nnstudio.sdk import Picture, StepChoice, UserError, media_column
from nnstudio.sdk.pictures.sizing import Size, find_pixels, pixel_names, stacked, usual_size


def plain(height, width, colour):
    return Picture("p", np.full((height, width, len(colour)), colour, np.uint8))


def through(id, cells, new=None, **options):
    ctx = new_context()
    step, (frame, other) = (
        ctx.create(StepChoice(id=id, options=options)),
        (pd.DataFrame({"P": media_column(each)}) for each in (cells, new or cells)),
    )
    return step.transform(step.fit(frame, frame[[]], ctx), other)


def test_mixed_pictures_become_one_array():
    result = stacked([plain(9, 30, [51]), plain(2, 2, [255, 0, 0]), None], Size(4, 5, 3))
    assert result[0] == pytest.approx(0.2) and (result[1] == [1, 0, 0]).all() and np.isnan(result[2]).all()
    assert stacked([plain(2, 2, [255, 0, 0])], Size(1, 1, 1)) == pytest.approx(0.299, abs=0.003)  # ITU-R 601


def test_shrinking_averages_fine_detail():
    stripes = Picture("p", np.tile([[0], [255]], (64, 32, 1)).astype(np.uint8))
    assert stacked([stripes], Size(8, 8, 1)) == pytest.approx(0.5, abs=0.03)


def test_the_usual_size_keeps_proportions_and_only_true_colour():
    photos = [plain(96, 128, [9, 9, 9]), plain(96, 128, [7]), plain(128, 96, [7]), None]
    assert usual_size(photos) == (24, 32, 1) and usual_size(photos, 64) == (48, 64, 1)
    assert usual_size([plain(8, 6, [1, 2, 3])]) == (8, 6, 3)
    assert usual_size([plain(1, 128, [0])]) == (1, 32, 1)


def test_new_pictures_take_the_size_of_those_learned_from():
    resized = through("resize", [plain(60, 120, [1, 2, 3])], [plain(5, 5, [9]), None], side=16, grey=True).P
    assert resized[0].pixels.shape == (8, 16, 1) and resized[1] is None


def test_each_pixel_is_named_for_its_place_and_all_share_one_scale():
    pixels = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
    made = through("pixels", [Picture("p", pixels), None]).drop(columns="P")
    assert made["P (row 2, column 1, green)"].tolist() == pytest.approx([(10 - 8.5) / pixels.std(), 0], rel=1e-5)
    assert find_pixels(["age", *made, "sex"]) == [(slice(1, 19), Size(2, 3, 3))]


def test_a_column_that_only_looks_like_a_pixel_hides_no_picture():
    names = pixel_names("P", Size(2, 2, 1))
    assert find_pixels([*names, "Seat (row 9999, column 9999)"]) == [(slice(0, 4), Size(2, 2, 1))]
    assert find_pixels(names[1:]) == []


def test_too_many_pixels_are_refused():
    with pytest.raises(UserError, match="shorter side"):
        through("pixels", [plain(128, 128, [1, 2, 3])] * 5000)
