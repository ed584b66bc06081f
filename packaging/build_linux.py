"""Builds the .deb and the portable archive in dist/: python3 packaging/build_linux.py"""

import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from freezing import PYTHON, Target, freeze
from host import DEB, HERE, PORTABLE, ROOT, VERSION, check_size, conda_environment, need_debian_packages, run, say

# Ubuntu 22.04's versions. conda-forge's Python is frozen in place of the builder's own, which would need newer ones.
NEWEST_SYMBOLS = {"GLIBC": (2, 35), "GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13), "GCC": (12, 0, 0)}
# Qt needs these small libraries and many desktops lack them, so the portable archive brings its own.
XCB_HELPERS = ("xcb-util-cursor", "xcb-util-keysyms", "xcb-util-wm")
# Debian package: the libraries that the program takes from it
SYSTEM = {
    "libc6": "ld-linux-x86-64 libc libdl libm libpthread librt libutil",
    "libstdc++6": "libstdc++",
    "libgcc-s1": "libgcc_s",
    "libdbus-1-3": "libdbus-1",
    "libegl1": "libEGL",
    "libgl1": "libGL",
    "libfontconfig1": "libfontconfig",
    "libfreetype6": "libfreetype",
    "libglib2.0-0": "libglib-2.0 libgthread-2.0",
    "libwayland-client0": "libwayland-client",
    "libwayland-cursor0": "libwayland-cursor",
    "libx11-6": "libX11",
    "libx11-xcb1": "libX11-xcb",
    "libxcb1": "libxcb",
    "libxkbcommon0": "libxkbcommon",
    "libxkbcommon-x11-0": "libxkbcommon-x11",
    **{
        f"libxcb-{part[:-1]}{part[-1]}": f"libxcb-{part[:-1]}"
        for part in ["randr0", "render0", "shape0", "shm0", "sync1", "xfixes0", "xkb1"]
    },
}
CONTROL = """\
Package: nnstudio
Version: {version}
Architecture: amd64
Maintainer: NN Studio
Installed-Size: {kibibytes}
Depends: {depends}
Recommends: fonts-noto-cjk
Section: science
Priority: optional
Description: build neural-network models by pointing and clicking
 Drop a spreadsheet on NN Studio, click the column to predict, press Train, and
 read how well the model does on rows that it has not seen.
"""


def main() -> None:
    os.umask(0o022)
    need_debian_packages("binutils", "xz-utils", *SYSTEM)
    prefix = conda_environment("linux-python", "linux-64", f"python={PYTHON}", *XCB_HELPERS)

    def run_there(*command: str | Path, env: Mapping[str, str] = {}) -> str:
        # The library path is for PyInstaller, which finds the xcb helpers by it.
        return run(*command, env={"LD_LIBRARY_PATH": str(prefix / "lib"), "PYTHONDONTWRITEBYTECODE": "", **env})

    site_packages = prefix / "lib" / f"python{PYTHON}" / "site-packages"
    folder = freeze(Target("linux", "x86_64-manylinux_2_35", prefix / "bin" / "python", site_packages, run_there))
    # conda-forge leaves 25 MB of debugging symbols in Python.
    run("strip", "--strip-debug", *folder.glob("_internal/libpython*"), *folder.glob("_internal/python3*/*/*.so"))
    files = [file for file in folder.rglob("*") if file.is_file()]
    headers = run("objdump", "--private-headers", *filter(_is_elf, files))
    if problems := unmet_needs(headers, {file.name for file in files}):
        sys.exit(f"The program would not start everywhere. It needs {', '.join(problems)}.")
    say("Packing")
    run(
        "tar",
        "--create",
        "--file",
        PORTABLE,
        "--use-compress-program",
        "xz -T0 -3",
        "--owner=0",
        "--group=0",
        "--directory",
        folder.parent,
        folder.name,
    )
    check_size(PORTABLE)
    run("dpkg-deb", "--root-owner-group", "-Zxz", "-z3", "--build", _package_tree(folder), DEB)
    check_size(DEB)


def unmet_needs(headers: str, bundled: set[str]) -> list[str]:
    """From objdump's headers: libraries that are neither bundled nor declared, and symbols that are too new."""
    declared = " ".join(SYSTEM.values()).split()
    libraries = set(re.findall(r"NEEDED +(\S+)", headers)) - bundled
    symbols = set(re.findall(rf"0x\w+ 0x\w+ \d+ ({'|'.join(NEWEST_SYMBOLS)})_([\d.]+)$", headers, re.MULTILINE))
    return sorted(
        [library for library in libraries if library.partition(".so")[0] not in declared]
        + [f"{name}_{at}" for name, at in symbols if tuple(map(int, at.split("."))) > NEWEST_SYMBOLS[name]]
    )


def _is_elf(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(4) == b"\x7fELF"


def _package_tree(folder: Path) -> Path:
    """The desktop's caches need no scripts here: their packages have triggers on these folders."""
    tree = folder.parent / "deb"

    def place(path: str) -> Path:
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        return tree / path

    shutil.copytree(folder, place("opt/nnstudio"), symlinks=True, copy_function=os.link)
    place("usr/bin/nnstudio").symlink_to("/opt/nnstudio/nnstudio")
    copies = {
        "applications/nnstudio.desktop": HERE / "linux" / "nnstudio.desktop",
        "mime/packages/nnstudio.xml": HERE / "linux" / "nnstudio.xml",
        "doc/nnstudio/copyright": folder / "THIRD-PARTY-NOTICES.txt",
        "icons/hicolor/scalable/apps/nnstudio.svg": ROOT / "resources" / "nnstudio_resources" / "icons" / "app.svg",
        **{f"icons/hicolor/{png.stem}x{png.stem}/apps/nnstudio.png": png for png in folder.parent.glob("icons/*.png")},
    }
    for path, source in copies.items():
        shutil.copyfile(source, place(f"usr/share/{path}"))
    floors = {"libc6": " (>= {}.{})".format(*NEWEST_SYMBOLS["GLIBC"])}
    depends = ", ".join(package + floors.get(package, "") for package in SYSTEM)
    kibibytes = run("du", "--summarize", "-k", tree).split()[0]
    place("DEBIAN/control").write_text(CONTROL.format(version=VERSION, kibibytes=kibibytes, depends=depends), "utf-8")
    return tree


if __name__ == "__main__":
    main()
