"""A list beside a folder's files gives each its own class, however it names them."""

import pytest
from PIL import Image

from nnstudio.core.reading import read_table
from nnstudio.core.registry import new_context
from nnstudio.core.source import ReadChoices


@pytest.mark.parametrize(
    ("files", "lines"),
    [
        ("3.png 1.png 2.png", "序号,file,Class 1,3.png,cat 2,1.png,dog 3,2.png,owl"),
        ("3.png 1.png 2.png", "No.,id,Class 1,3,cat 2,1,dog 3,2,owl"),
        ("003.png 001.png 002.png", "id,Class 3,cat 1,dog 2,owl"),
        ("a.png b.png c.png", "a.png,cat b.png,dog c.png,owl"),
        ("i/a.png i/b.png i/c.png", r"path,Class D:\data\i\a.png,cat D:\data\i\b.png,dog D:\data\i\c.png,owl"),
        ("train/a.png train/b.png test/c.png", "file,Class a.png,cat b.png,dog c.png,owl"),
    ],
)
def test_each_file_gets_the_class_of_its_own_row(tmp_path, files, lines):
    folder = tmp_path / "pictures"
    for name in files.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8)).save(folder / name)
    (folder / "list.csv").write_text("\n".join(lines.split()), "utf-8")
    frame = read_table(folder, ReadChoices(), new_context()).frame
    found = {picture.name: label for picture, label in zip(frame["Picture"], frame["Class"], strict=True)}
    assert found == dict(zip(files.split(), ["cat", "dog", "owl"], strict=True))
