"""What goes into the frozen program.

PyInstaller follows import statements. That misses entry points, the countries that `holidays` loads by name, and
whatever a stranger's plugin will import. So NN Studio, each library that pyproject.toml names and those
that are promised to plugins are taken whole, less their tests.
"""

import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.machinery import all_suffixes
from importlib.metadata import Distribution, distribution, packages_distributions
from pathlib import Path, PurePath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from nnstudio.core.plugin_folder import FROZEN_LIBRARIES

# Plugins use no Qt, so following the window's imports is enough, and leaves out 200 MB.
QT = {"pyside6-essentials", "pyqtgraph"}
LEFT_OUT_MODULES = (
    *(name for name in sys.stdlib_module_names if name not in FROZEN_LIBRARIES and not name.startswith("_")),
    *("test", "_tkinter", "_curses", "_curses_panel", "_crypt", "_msi", "_ctypes_test", "_testbuffer", "_testcapi"),
    *("setuptools", "pkg_resources", "_distutils_hack", "PyInstaller", "numpy.distutils", "onnx.backend"),
    *("PySide6.QtNetwork", "pyqtgraph.examples", "pyqtgraph.opengl"),
    *("PIL._avif", "PIL.AvifImagePlugin", "PIL._imagingtk", "PIL.ImageTk", "PIL.ImageQt", "PIL._tkinter_finder"),
)
LEFT_OUT_FOLDERS = {
    "test",
    "tests",
    "__pycache__",
    "__pyinstaller",
    "_pyinstaller",
    "_examples",
    "_build_utils",
    "include",
}
# Each __init__.py counts as data so that its folder exists: python-docx reads parts/../templates.
NOT_DATA = re.compile(r"^(?!__init__\.py$).*\.(py[cix]?|px[di]|tp|c|cc|cpp|h|a|lib|build|pot?|proto|so|pyd|dll)$")
QT_PLUGINS = re.compile(
    r"platforms/(lib)?q(windows|xcb|wayland|offscreen)\.|imageformats/(lib)?q(svg|jpeg|ico)\.|iconengines/"
    r"|platforminputcontexts/lib(compose|ibus)|platformthemes/libqxdg|wayland-decoration|wayland-shell.*/libxdg"
)
LEFT_OUT_FILES = re.compile(
    # Qt's parts that only the plugins left out above would load, and its other languages
    r"qt6(qml|quick|pdf|virtualkeyboard|network|eglfs|wlshell)|opengl32sw|pyside6/.*translations/(?!qtbase_zh_cn)"
    # Windows 10 has these. The copies in reach of a build are Wine's stand-ins.
    r"|(^|/)(ucrtbase|api-ms-win-.*|bcryptprimitives|icu(uc|dt)?\d*|mscms)\.dll$"
    # Every Linux desktop has these, and its graphics drivers need its own.
    r"|^lib(stdc\+\+|gcc_s|xcb|xcb-(shm|render|randr|shape|sync|xfixes|xkb|glx)|xau|xdmcp)\.so"
    # says where the wheel was on the machine that built it
    r"|direct_url\.json$|uv_cache\.json$|dist-info/sboms/"
)


def whole_distributions() -> list[Distribution]:
    ours = distribution("nnstudio")
    needs = [Requirement(line) for line in ours.requires or ()]
    names = [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    owners = packages_distributions()
    names += [owner for library in FROZEN_LIBRARIES for owner in owners.get(library, ())]
    return [ours, *map(distribution, sorted(set(map(canonicalize_name, names)) - QT))]


def modules() -> list[str]:
    library = Path(sysconfig.get_path("stdlib"))
    packages = [library / name for name in sys.stdlib_module_names]
    standard = [file.relative_to(library) for package in packages for file in package.rglob("*.py")]
    installed = [file for whole in whole_distributions() for file in whole.files or ()]
    top = [PurePath(f"{name}.py") for name in sys.stdlib_module_names]
    return sorted(set(module_names([*top, *standard, *installed])))


def data_files() -> list[tuple[str, str]]:
    """(file, folder in the bundle). Our own sources count: templates are among them, and tracebacks quote them."""
    return [
        (str(file.locate()), str(file.parent))
        for whole in whole_distributions()
        for file in whole.files or ()
        if file.parts[0].isidentifier()
        and file.parts[0] != "bin"
        and (file.suffix != ".pyc" if whole.name == "nnstudio" else _wanted(file) and not NOT_DATA.search(file.name))
    ]


def module_names(files: Iterable[PurePath]) -> Iterator[str]:
    for file in files:
        stem, dot, suffix = file.name.partition(".")
        parts = [*file.parent.parts, stem]
        is_module = dot + suffix in all_suffixes() and stem not in ("__main__", "conftest")
        if is_module and all(part.isidentifier() for part in parts) and _wanted(file):
            yield ".".join(parts).removesuffix(".__init__")


def keeps(name: str, source: str, kind: str) -> bool:
    """Whether a file that PyInstaller found stays. The system's own libraries never do."""
    name = PurePath(name).as_posix().lower()
    if LEFT_OUT_FILES.search(name) or (re.match(r"pyside6/(qt/)?plugins/", name) and not QT_PLUGINS.search(name)):
        return False
    return kind != "BINARY" or Path(source).is_relative_to(sys.prefix)


def _wanted(file: PurePath) -> bool:
    dotted = ".".join(file.parts)
    return LEFT_OUT_FOLDERS.isdisjoint(file.parts) and not any(dotted.startswith(f"{n}.") for n in LEFT_OUT_MODULES)
