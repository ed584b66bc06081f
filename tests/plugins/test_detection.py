from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import nnstudio
from nnstudio.core.analysing import views_of, with_analysis_options
from nnstudio.core.registry import new_context
from nnstudio.core.study import RunStudy
from nnstudio.sdk import Picture, Setup, UserError, media_column
from nnstudio.testing.runs import trained_example
from nnstudio_plugins.domains.detection import comparison, drawn, model
from nnstudio_plugins.domains.detection.classes import find_object
from nnstudio_plugins.domains.detection.domain import FaceDetection
from nnstudio_plugins.domains.detection.scenes import Scene
from nnstudio_plugins.domains.detection.stages import Stages
from nnstudio_plugins.domains.detection.windows import merged, overlap, pyramid

QUICK = {"validation.refit": False, "model.rounds": 1, "model.second.trees": 10}
CROWD = np.array([(left, top, width, width * 7 / 6) for left, top, width in drawn.CROWD])


def study_with(**options):
    project = with_analysis_options(trained_example("face-detection"), {f"find.{k}": v for k, v in options.items()})
    return RunStudy(project, project.runs[0], new_context())


def pictures(*sides):
    return media_column(Picture("a", np.zeros((side, side, 1), np.uint8)) for side in sides)


def boxes_in(text):
    return np.array([box.split() for box in text.split("; ")], float)


def test_each_window_holds_the_pixels_under_its_box():
    pixels = np.random.default_rng(0).integers(256, size=(40, 50, 1), dtype=np.uint8)
    levels = list(pyramid(pixels, 21 / 18, 1))
    (windows, boxes), (_, largest) = levels[0], levels[-1]
    left, top, width, height = boxes[37].astype(int)
    assert (width, height) == (18, 21)
    assert np.array_equal(windows[37], pixels[top : top + height, left : left + width].ravel())
    assert 40 / 1.2 < largest[0, 3] <= 40
    assert not list(pyramid(pixels[:10], 21 / 18, 1))


def test_overlaps_are_merged_and_lone_or_inner_windows_dropped():
    around = [[10 + k, 10, 40, 40] for k in (-2, -1, 1, 2)]
    boxes = np.array([*around, *[[20, 20, 10, 10]] * 3, [100, 100, 40, 40]], float)
    found, chances, votes = merged(boxes, np.array([0.6, 0.7, 0.8, 0.6, 0.9, 0.9, 0.9, 1]), 2)
    assert (found.tolist(), chances.tolist(), votes.tolist()) == ([[10, 10, 40, 40]], [0.8], [4])
    assert overlap(np.array([[0, 0, 2, 2]]), np.array([1, 0, 2, 2])) == pytest.approx(1 / 3)


def test_a_second_box_on_one_object_is_a_false_alarm():
    scene = Scene(np.empty(0), np.array([[0, 0, 20, 20]]))
    assert scene.found(np.array([[50, 50, 20, 20], [1, 1, 20, 20], [0, 0, 20, 20]])).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("wanted", "other"),
    [
        ("faces", "non-faces"), ("Face", "NonFace"), ("pos", "neg"), ("positive_images", "trees"), ("1", "0"),
        ("cats", "not_cat"), ("nose", "backgrounds"), ("人脸", "非人脸"), ("正样本", "负样本"), ("螺丝", "背景"),
        ("车", "非车"), ("notebook", "other"),
    ],
)  # fmt: skip
def test_the_object_is_known_by_its_folders_name_even_if_it_is_the_commoner(wanted, other):
    assert find_object(np.array([other, wanted, wanted]), pictures(9, 9, 9), None) == wanted


def test_otherwise_the_object_is_the_chosen_one_or_the_rarer_patches():
    classes = np.array(["a", "a", "b", ""])
    assert find_object(classes, pictures(9, 9, 9, 9), None) == "b"
    assert find_object(classes, pictures(9, 9, 90, 9), None) == "a"
    assert find_object(classes, pictures(9, 9, 9, 9), "A") == "a"
    with pytest.raises(UserError, match="no class “c”"):
        find_object(classes, pictures(9, 9, 9, 9), "c")
    with pytest.raises(UserError, match="two folders"):
        find_object(classes[:2], pictures(9, 9), None)


def test_several_folders_without_the_object_are_one_class():
    frame = pd.DataFrame({"P": pictures(*[9] * 5), "C": pd.Categorical(["face", "sky", "wall", "wall", None])})
    tidied = FaceDetection().tidy(frame, Setup(("C",)), None)
    assert tidied.frame["C"].tolist()[:4] == ["face", "wall", "wall", "wall"]
    assert tidied.frame["C"].isna()[4]


def test_a_table_without_pictures_and_a_further_step_are_refused(numbers):
    with pytest.raises(UserError, match="one column of pictures"):
        nnstudio.train(numbers, target="y", domain="face-detection")
    with pytest.raises(UserError, match="the only step"):
        options = {"steps": ["gamma", "detector-window"]}
        nnstudio.train(FaceDetection().example().table[80:100], domain="face-detection", options=options)


def test_scenes_get_counts_and_boxes_in_the_files_pixels_and_patches_a_class():
    rows = FaceDetection().example().new_rows["Picture"].tolist()
    blank = Picture("blank", np.full((100, 100, 1), 200, np.uint8))
    cells = [replace(rows[0], shrunk=3), *rows[1:], blank, None, *pictures(1)]
    cells.append(Picture("close-up", rows[1].pixels.repeat(3, axis=0).repeat(3, axis=1)))
    result = study_with().predict(pd.DataFrame({"Picture": media_column(cells)}))
    classes = result["Class_predicted"].astype(object).fillna("").tolist()
    assert classes == ["face", "face", "background", "background", "", "background", "face"]
    assert result["found"].fillna(-1).tolist() == [6, -1, -1, 0, -1, -1, 1]
    assert all(overlap(boxes_in(result["boxes"][0]), 3 * box).max() > 0.6 for box in CROWD)


def test_every_window_is_accounted_for_and_the_sliders_do_not_scan_again(monkeypatch):
    def counts(**options):
        return np.array([row[1:] for row in views_of(study_with(**options), "find")[1].rows])

    usual = counts()
    monkeypatch.delattr(Stages, "scan")
    wide, none = counts(lower=0.01, upper=1), counts(lower=0.7, upper=0.3)
    for each in (usual, wide, none):
        assert each[:, 1:].sum() == each[0, 0] > 40_000
        assert each[1:, 0].tolist() == (each[:, 0] - each[:, 1:].sum(axis=1))[:2].tolist()
    assert wide[2, 0] > usual[2, 0] > none[2, 0] == 0


def test_the_cascade_beats_the_template_and_has_no_more_false_alarms_than_any_stage():
    rows = views_of(study_with(), "detector-stages")[0].rows
    found, alarms = ([row[column] for row in rows] for column in (1, 3))
    assert found[0] >= 16 > found[1]
    assert alarms[0] == min(alarms) < alarms[1]


def test_any_object_from_a_folder_is_tested_only_on_pictures_that_training_never_saw(tmp_path, monkeypatch):
    """Signs twice as wide as high, with large backgrounds as the only negatives."""
    rng = np.random.default_rng(1)

    def with_sign(pixels, left, top, height):
        sign = np.full((8, 16, 3), rng.uniform(190, 250), np.uint8)
        sign[2:6, 2:5] = sign[3:5, 7:14] = rng.uniform(0, 80)
        pixels[top : top + height, left : left + 2 * height] = Image.fromarray(sign).resize((2 * height, height))
        return pixels

    files = {f"patches/路牌/{k}.png": with_sign(drawn.drawing((44, 22), (), rng), 2, 1, 20) for k in range(30)}
    files |= {f"patches/街道/{k}.png": drawn.drawing((100, 80), (), rng) for k in range(10)}
    files["scenes/street.png"] = with_sign(drawn.drawing((200, 150), (), rng), 90, 60, 36)
    for name, pixels in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / name)

    def spy(module, name, first):
        seen, real = set(), getattr(module, name)

        def call(*given):
            seen.update(pixels.tobytes() for pixels in (*given[first], *given[first + 1]))
            return real(*given)

        monkeypatch.setattr(module, name, call)
        return seen

    learned, tested = spy(model, "train", 1), spy(comparison, "compose", 0)
    nnstudio.train(tmp_path / "patches", domain="face-detection", options=QUICK).save(
        tmp_path / "signs.nnstudio", data=False
    )
    assert (len(learned), len(tested), len(learned | tested)) == (32, 8, 40)
    result = nnstudio.load(tmp_path / "signs.nnstudio").predict(tmp_path / "scenes")
    assert (result["Class_predicted"][0], result["found"][0]) == ("路牌", 1)
    assert overlap(boxes_in(result["boxes"][0]), np.array([90, 60, 72, 36]))[0] > 0.6
