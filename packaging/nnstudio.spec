# PyInstaller's recipe for both systems. build_linux.py and build_windows.py run it.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata

from nnstudio import __version__

sys.path.append(SPECPATH)
import contents
import notices

found = Analysis(
    [str(Path(SPECPATH, "frozen_main.py"))],
    hiddenimports=contents.modules(),
    datas=[*contents.data_files(), *copy_metadata("nnstudio", recursive=True)],
    excludes=list(contents.LEFT_OUT_MODULES),
)
files = [entry for entry in found.binaries + found.datas if contents.keeps(*entry)]
archive = PYZ(found.pure)


def program(name, **settings):
    return EXE(archive, found.scripts, exclude_binaries=True, name=name, upx=False, **settings)


def windows_details(name):
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    strings = {
        "ProductName": "NN Studio",
        "FileDescription": "NN Studio",
        "ProductVersion": __version__,
        "FileVersion": __version__,
        "OriginalFilename": f"{name}.exe",
    }
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in strings.items()])
    parts = [info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])]
    version = info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), parts)
    return {"version": version, "icon": str(Path(DISTPATH, "icons", "nnstudio.ico"))}


if sys.platform == "win32":
    consoles = {"nnstudio": True, "NN Studio": False}
    programs = [program(name, console=console, **windows_details(name)) for name, console in consoles.items()]
else:
    programs = [program("nnstudio")]
COLLECT(*programs, files, name="nnstudio", upx=False)

sources = [source for _, source, _ in [*files, *found.pure, *found.scripts]]
text = notices.notices(sources, notices.installed_components())
Path(DISTPATH, "nnstudio", "THIRD-PARTY-NOTICES.txt").write_text(text, "utf-8")
