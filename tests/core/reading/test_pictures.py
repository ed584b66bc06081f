import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import nnstudio
from nnstudio.core.editing import Append, Join, apply_edit, reload
from nnstudio.core.reading import read_table
from nnstudio.core.reading.media import members
from nnstudio.core.reading.media.saving import write_data
from nnstudio.core.registry import new_context
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import UserError


def png(level=0):
    Image.new("L", (8, 6), level).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def folder(root, files):
    for name, data in (files if isinstance(files, dict) else dict.fromkeys(files, png())).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def zipped(path, names):
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, png())
    return path


def read(path, choices=None, **values):
    return read_table(path, (choices or ReadChoices()).changed(**values), new_context())


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["cat/2.png", "cat/10.png", "dog/1.png"], ["cat", "cat", "dog"]),
        (["pets/cat/1.png", "pets/dog/old/1.png", "__MACOSX/pets/._1.png", "pets/.DS_Store"], ["cat", "dog"]),
        (["set/test/cat/1.png", "set/train/Cat/1.png", "set/train/dog/1.png", "Thumbs.db"], ["cat", "cat", "dog"]),
        (["car/1.png", "train/1.png"], ["car", "train"]),
        (["test/1.png", "train/car/1.png", "train/train/1.png"], [None, "car", "train"]),
        (["a.png", "pets/cat/1.png", "pets/dog/1.png"], [None, "cat", "dog"]),
        (["0/1.png", "1/1.png"], ["0", "1"]),
        (["flat/1.png", "flat/2.png"], [None, None]),
    ],
)
def test_folders_give_the_classes_and_a_zip_gives_the_same(tmp_path, names, classes):
    for path in (folder(tmp_path / "in", names), zipped(tmp_path / "in.zip", reversed(names))):
        frame = nnstudio.read(path)
        assert [str(cell) for cell in frame["Picture"]] == names[: len(classes)]
        assert [None if pd.isna(label) else label for label in frame["Class"]] == classes


def test_chinese_names_in_a_zip_made_by_windows(tmp_path):
    path = zipped(tmp_path / "in.zip", ["AAAA/1.png", "BBBB/1.png"])
    path.write_bytes(
        path.read_bytes().replace(b"AAAA/", "轿车/".encode("gbk")).replace(b"BBBB/", "卡车/".encode("gbk"))
    )
    assert set(nnstudio.read(path)["Class"]) == {"轿车", "卡车"}


def test_a_zip_of_one_table_is_that_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("data.csv", "a,b\n1,2\n3,4\n")
    assert nnstudio.read(tmp_path / "in.zip").to_dict("list") == {"a": [1, 3], "b": [2, 4]}


def test_an_unreadable_file_is_named_and_keeps_its_row_only_when_predicting(tmp_path):
    folder(tmp_path, {"a/1.png": png(), "a/cut.png": png()[:45], "b/1.png": png(), "b/empty.jpg": b""})
    table = read(tmp_path)
    assert len(table.frame) == 2
    assert "a/cut.png, b/empty.jpg" in table.source.notes[0]
    new = read(tmp_path, table.source.taken.for_new_rows(), as_written=True).frame
    assert list(new["File"][new["Picture"].isna()]) == ["a/cut.png", "b/empty.jpg"]


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(members, "MAX_FILES", 2)
    with pytest.raises(UserError, match="limits are 2 files"):
        read(folder(tmp_path, ["1.png", "2.png", "3.png"]))


def test_classes_can_come_from_a_list_or_from_the_names(tmp_path):
    names = [f"{word}.{n}.png" for word in ("cat", "dog") for n in range(3, 8)]
    assert list(read(folder(tmp_path, names), classes="names").frame["Class"]) == ["cat"] * 5 + ["dog"] * 5
    pd.DataFrame({"id": [name[:-4] for name in names[::-1]], "age": range(10)}).to_csv(tmp_path / "a.csv", index=False)
    frame = read(tmp_path).frame
    assert dict(zip(map(str, frame["Picture"]), frame["age"], strict=True)) == dict(
        zip(names[::-1], range(10), strict=True)
    )


@pytest.mark.parametrize("label", ["first", "last", "named", None])
@pytest.mark.parametrize("white", [1, 255])
def test_a_table_of_pixels(tmp_path, label, white):
    rng = np.random.default_rng(0)
    pixels, digits = rng.integers(0, 256, (40, 8, 8)), rng.integers(0, 10, 40)
    pixels[:, 0, 0] = pixels[:, -1, -1] = 0
    frame = pd.DataFrame(pixels.reshape(40, -1) * white / 255).add_prefix("pixel")
    if label:
        frame.insert(64 if label == "last" else 0, "digit", digits)
    frame.to_csv(tmp_path / "in.csv", index=False, header=label == "named")
    found = nnstudio.read(tmp_path / "in.csv", holds="pictures")
    np.testing.assert_array_equal([cell.pixels[..., 0] for cell in found.pop("Picture")], pixels)
    name = {"first": "Column 1", "last": "Column 65", "named": "digit"}.get(label)
    assert found.to_dict("list") == ({name: list(digits)} if label else {})


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 1, 2)])
def test_colours_may_lie_together_or_one_after_another(tmp_path, order):
    pixels = (np.arange(8)[:, None, None] * 5 + np.array([10, 100, 200]) + np.arange(4)[:, None, None, None]).repeat(
        8, 2
    )
    np.savetxt(tmp_path / "in.csv", pixels.transpose(order).reshape(4, -1), "%d", ",")
    np.testing.assert_array_equal(
        [c.pixels for c in nnstudio.read(tmp_path / "in.csv", holds="pictures")["Picture"]], pixels
    )


def test_saved_pictures_read_as_the_same_table(tmp_path):
    frame = read(folder(tmp_path / "in", {f"{n}.png": png(n) for n in range(6)})).frame.drop(columns="Class")
    frame["Kind"] = pd.Categorical(["van", "a/b", "van", "bus", "a/b", "bus"])
    write_data(frame, tmp_path / "out.zip", new_context())
    again = nnstudio.read(tmp_path / "out.zip")
    assert [cell.pixels.max() for cell in again.pop("Picture")] == list(range(6))
    assert again.to_dict("list") == {"Kind": list(frame["Kind"])}


def test_added_pictures_survive_a_reload_though_their_names_repeat(tmp_path):
    first, more = (folder(tmp_path / str(n), {"a/1.png": png(n), "b/1.png": png(n + 1)}) for n in (10, 20))
    table = apply_edit(read(first), Append(path=str(more)), new_context())[0]
    frame = reload(table, ReadChoices(), new_context())[0].frame
    assert [cell.pixels.max() for cell in frame["Picture"]] == [10, 11, 20, 21]


def test_joined_labels_fill_the_empty_class_column(tmp_path):
    (tmp_path / "labels.csv").write_text("file,Class\n2.png,dog\n1.png,cat\n")
    join = Join(path=str(tmp_path / "labels.csv"), keys={"Picture": "file"})
    frame = apply_edit(read(folder(tmp_path / "in", ["1.png", "2.png"])), join, new_context())[0].frame
    assert list(frame["Class"]) == ["cat", "dog"]
