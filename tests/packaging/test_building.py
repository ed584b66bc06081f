import json
import sys
from importlib.metadata import distribution
from pathlib import Path, PurePosixPath

import pytest
from PySide6.QtGui import QImageReader

HEADERS = """
  NEEDED               libQt6Core.so.6
  NEEDED               libc.so.6
  NEEDED               libgtk-3.so.0
Version definitions:
2 0x00 0x0297f871 GLIBCXX_3.4.33
Version References:
  required from libc.so.6:
    0x069691b4 0x00 07 GLIBC_2.4
    0x069691b5 0x00 06 GLIBC_2.35
    0x069691b6 0x00 05 GLIBC_2.36
    0x0297f841 0x00 04 GLIBCXX_3.4.31
"""


def listing(**errors):
    return json.dumps(
        [{"name": name, "error": error, "adds": [] if error else [name]} for name, error in errors.items()]
    )


def test_a_library_or_symbol_that_ubuntu_22_04_may_lack_is_found(script):
    needs = script("build_linux").unmet_needs(HEADERS, {"libQt6Core.so.6"})
    assert needs == ["GLIBCXX_3.4.31", "GLIBC_2.36", "libgtk-3.so.0"]


def test_a_frozen_plugin_list_must_be_whole_and_never_empty(script):
    differences = script("freezing").plugin_differences
    assert differences(listing(a=None), listing(a=None)) == []
    assert differences(listing(), listing()) == ["no plugins were found"]
    assert differences(listing(a=None, b=None), listing(a=None)) == ["b is missing"]
    assert differences(listing(a="broken"), listing(a="broken")) == ["a did not load: broken"]


def test_the_uninstaller_names_each_file_and_removes_folders_last(script, tmp_path):
    (tmp_path / "lib" / "deep").mkdir(parents=True)
    for name in ("lib/deep/$a.dll", "lib/b.txt", "lib.exe"):
        (tmp_path / name).touch()
    assert script("build_windows").removal_commands(tmp_path).splitlines() == [
        r'Delete "$INSTDIR\lib.exe"',
        r'Delete "$INSTDIR\lib\deep\$$a.dll"',
        r'RMDir "$INSTDIR\lib\deep"',
        r'Delete "$INSTDIR\lib\b.txt"',
        r'RMDir "$INSTDIR\lib"',
    ]


def test_libraries_are_taken_whole_but_for_their_tests(script):
    files = "holidays/countries/china.py scipy/__init__.py scipy/tests/test_a.py scipy/a.pyi a.libs/b.so tkinter/ttk.py"
    names = script("contents").module_names(map(PurePosixPath, files.split()))
    assert list(names) == ["holidays.countries.china", "scipy"]


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("PySide6/Qt6Core.dll", True),
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/translations/qtbase_zh_CN.qm", True),
        ("PySide6/Qt/lib/libicuuc.so.73", True),
        ("libxcb-cursor.so.0", True),
        ("PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so", False),
        ("icuuc.dll", False),
        ("api-ms-win-crt-math-l1-1-0.dll", False),
        ("libstdc++.so.6", False),
    ],
)
def test_stand_ins_and_the_desktops_own_libraries_stay_out(script, name, kept):
    assert script("contents").keeps(name, str(Path(sys.prefix, name)), "BINARY") == kept


def test_notices_cover_what_was_frozen_and_a_missing_licence_stops_the_build(script, tmp_path):
    notices = script("notices")
    (tmp_path / "LICENSE").write_text("Permission is granted.")
    licensed = notices.Component("left-pad", "1.0", "MIT", [tmp_path / "LICENSE"], {Path("pad.py")})
    bare = notices.Component("mystery", "2.0", "?", [], {Path("mystery.py")})
    text = notices.notices(["pad.py"], [licensed, bare])
    assert "left-pad 1.0: MIT" in text and "Permission is granted." in text and "mystery" not in text
    with pytest.raises(LookupError, match="mystery"):
        notices.notices(["pad.py", "mystery.py"], [licensed, bare])


def test_qt_reads_every_size_back_from_the_windows_icon(script, tmp_path):
    script("icons").write_icons(tmp_path)
    reader, widths = QImageReader(str(tmp_path / "nnstudio.ico")), []
    for index in range(reader.imageCount()):
        reader.jumpToImage(index)
        widths.append(reader.read().width())
    assert widths == [16, 24, 32, 48, 64, 128, 256]


def test_predictions_from_the_other_system_may_differ_by_rounding_only(script, tmp_path):
    (tmp_path / "one.csv").write_text("a,b\n1.0000000001,yes\n2,yes\n")
    (tmp_path / "other.csv").write_text("a,b\n1,yes\n2.001,no\n")
    assert script("journey").differing_cells(tmp_path / "one.csv", tmp_path / "other.csv") == [
        ("2", "2.001"),
        ("yes", "no"),
    ]


def test_every_package_has_a_real_folder_for_paths_that_go_through_it(script, monkeypatch):
    monkeypatch.setattr(script("contents"), "whole_distributions", lambda: [distribution("python-docx")])
    files = {Path(folder, Path(file).name).as_posix() for file, folder in script("contents").data_files()}
    assert {"docx/parts/__init__.py", "docx/templates/default-footer.xml"} <= files
    assert "docx/parts/hdrftr.py" not in files
