"""Builds setup.exe in dist/, on Windows or, through Wine, on Debian: python3 packaging/build_windows.py"""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from freezing import PYTHON, Target, freeze
from host import (
    CACHE,
    HERE,
    ON_WINDOWS,
    SETUP,
    VERSION,
    check_size,
    conda_environment,
    emptied,
    need_debian_packages,
    run,
    say,
)
from wine import fresh_wine


def main() -> None:
    if not ON_WINDOWS:
        need_debian_packages("nsis")
    folder = freeze(_target())
    say("Packing")
    removals = folder.parent / "removals.nsh"
    removals.write_text(removal_commands(folder), "utf-8")
    values = {"VERSION": VERSION, "WORK": folder.parent, "SETUP": SETUP}
    # Debian's 64-bit Wine runs no 32-bit program, and NSIS for Windows makes only those.
    target = "x86-unicode" if ON_WINDOWS else "amd64-unicode"
    defines = [f"-D{name}={value}" for name, value in values.items()]
    script = HERE / "windows" / "setup.nsi"
    run("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", f"-XTarget {target}", *defines, script)
    check_size(SETUP)


def removal_commands(folder: Path) -> str:
    """Each installed file by name, and each folder if that leaves it empty: the user's own files there stay."""
    lines = []
    for path in sorted(folder.rglob("*"), reverse=True):  # a folder comes after what it holds
        name = str(PureWindowsPath(path.relative_to(folder))).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def _target() -> Target:
    prefix = conda_environment("windows-python", "win-64", f"python={PYTHON}")
    folders = [prefix, prefix / "Library" / "bin"]
    if ON_WINDOWS:
        runner, settings = run, {"PATH": ";".join([*map(str, folders), os.environ["SYSTEMROOT"] + r"\System32"])}
    else:
        # micromamba puts pip where Linux would have it, and to Windows `lib` and `Lib` are one name.
        shutil.rmtree(prefix / "lib", ignore_errors=True)
        wine = fresh_wine(emptied(CACHE / "wine-building"))
        runner, settings = wine.run, {"WINEPATH": ";".join(map(wine.path, folders)), "DISPLAY": ""}

    def run_there(*command: str | Path, env: Mapping[str, str] = {}) -> str:
        return runner(*command, env={**settings, "PYTHONDONTWRITEBYTECODE": "", **env})

    return Target(
        "windows", "x86_64-pc-windows-msvc", prefix / "python.exe", prefix / "Lib" / "site-packages", run_there
    )


if __name__ == "__main__":
    main()
