import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.pipeline import prepare
from nnstudio.core.plan import make_plan
from nnstudio.core.reading import from_frame
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import new_context
from nnstudio.core.settings import with_settings
from nnstudio.core.splits import make_splits
from nnstudio.sdk import Picture, Preprocessor, Recording, media_column
from nnstudio.testing.comparing import reopened


class Level(Preprocessor):
    id = title = "level"

    def fit(self, columns, targets, ctx):
        return {}

    def transform(self, state, columns):
        return columns.assign(**{"Recording (level)": [cell.samples.mean() for cell in columns["Recording"]]})


def windows(recordings, each=20):
    """In a shuffled order. `recordings` says how many each class has."""
    rng = np.random.default_rng(0)
    rows = [
        (Recording("", rng.normal(level, 1, 8), 100.0, f"{name}{number}", 8 * at), name)
        for level, (name, count) in enumerate(recordings.items())
        for number in range(count)
        for at in range(each)
    ]
    cells, classes = zip(*(rows[k] for k in rng.permutation(len(rows))), strict=True)
    return pd.DataFrame({"Recording": media_column(cells), "Class": classes})


def planned(frame, **settings):
    recipe = with_settings(Recipe(targets=("Class",)), settings)
    plan = make_plan(from_frame(frame), recipe)
    return plan, recipe, make_splits(plan, recipe)


def places(plan, rows):
    return {(cell.source, cell.start // 8) for cell in plan.given["Recording"].iloc[rows]}


@pytest.mark.parametrize("method", ["auto", "holdout", "kfold", "each"])
@pytest.mark.parametrize("count", [2, 6])
def test_windows_of_one_recording_stay_on_one_side_and_every_class_is_learned(method, count):
    plan, _, splits = planned(windows(dict.fromkeys("abc", count)), **{"validation.method": method})
    for split in splits:
        learned, tested = ({source for source, _ in places(plan, rows)} for rows in (split.train, split.test))
        assert tested and not learned & tested
        assert {source[0] for source in learned} == set("abc")


def test_a_class_with_one_recording_is_tested_on_its_end_after_a_gap():
    plan, _, (split,) = planned(windows({"a": 1, "b": 1, "c": 3}), **{"validation.test_share": 0.3})
    learned, tested = places(plan, split.train), places(plan, split.test)
    for source in ("a0", "b0"):
        assert {at for name, at in learned if name == source} == set(range(14))
        assert {at for name, at in tested if name == source} == set(range(15, 20))
    whole = {name for name, _ in tested if name[0] == "c"}
    assert len(whole) == 1 and not whole & {name for name, _ in learned}


def test_a_log_is_tested_on_the_latest_windows_of_each_class():
    cells = media_column(Recording("", np.zeros(8), 1.0, "log", 8 * at) for at in range(40))
    (split,) = planned(pd.DataFrame({"Recording": cells, "Class": ["sound"] * 20 + ["faulty"] * 20}))[2]
    assert split.train.tolist() == [*range(16), *range(20, 36)]
    assert split.test.tolist() == [17, 18, 37, 38, 39]


def test_a_model_validates_on_stretches_if_whole_recordings_are_too_few(install):
    install(Level)
    plan, recipe, splits = planned(windows({"a": 2, "b": 2}), steps=["level"])
    data = prepare(plan, splits[0].train, recipe, new_context()).data
    learn, check = data.split(0.3, np.random.default_rng(0))
    assert set(data.labels[learn]) == set(data.labels[check]) == {0, 1}
    assert not set(data.groups[learn]) & set(data.groups[check])


def test_cells_are_saved_whole():
    pixels = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)
    cells = [Picture("猫.png", pixels[:, ::-1], 2.5), None, Picture("b", pixels[..., :1])]
    sounds = [None, Recording("r", np.array([1.5, 2]), 50.0, "log", 7), None]
    frame = reopened({"frame": pd.DataFrame({"p": media_column(cells), "r": media_column(sounds)})})["frame"]
    assert [str(cell) for cell in frame["p"]] == ["猫.png", "None", "b"] and frame["p"][0].shrunk == 2.5
    assert np.array_equal(frame["p"][0].pixels, pixels[:, ::-1]) and frame["p"][2].pixels.shape == (2, 4, 1)
    sound = frame["r"][1]
    assert (sound.samples.tolist(), sound.rate, sound.source, sound.start) == ([1.5, 2], 50, "log", 7)


@pytest.mark.parametrize("others", [{}, {"Speed": np.arange(120) % 7}, {"Recording (Hz)": np.arange(120) % 7}])
def test_recordings_that_no_step_measures_are_named(others):
    with pytest.raises(nnstudio.UserError, match="“Recording” holds recordings"):
        nnstudio.train(windows({"a": 3, "b": 3}).assign(**others), target="Class", domain="general")


def test_a_second_column_of_recordings_is_measured_or_refused(install):
    install(Level)
    frame = windows({"a": 3, "b": 3}).assign(Other=lambda rows: rows["Recording"])
    plan, recipe, _ = planned(frame, steps=["level"])
    with pytest.raises(nnstudio.UserError, match="“Other” holds recordings"):
        prepare(plan, np.arange(120), recipe, new_context())


@pytest.mark.parametrize(
    "role",
    [{"time": "Recording"}, {"series": ["Recording"]}, {"validation": {"method": "groups", "column": "Recording"}}],
)
def test_recordings_cannot_order_or_split_the_rows(role):
    with pytest.raises(nnstudio.UserError, match="only be an input"):
        planned(windows({"a": 2, "b": 2}), **role)
