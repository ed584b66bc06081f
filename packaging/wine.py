"""Wine, made enough like Windows 10 to run the program."""

import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from host import HERE, cached, conda_environment, need_debian_packages, run

STAND_INS = sorted((HERE / "windows").glob("*.c"))
COMPILER = "x86_64-w64-mingw32-gcc"


@dataclass(frozen=True)
class Wine:
    prefix: Path

    @property
    def settings(self) -> dict[str, str]:
        return {
            "WINEPREFIX": str(self.prefix),
            "WINEARCH": "win64",
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe=;winedbg.exe=;ucrtbase,mscms=n,b",
            "LC_ALL": "C.UTF-8",
        }

    def command(self, *command: str | Path, env: Mapping[str, str] = {}) -> list[str]:
        settings = [f"{name}={value}" for name, value in {**self.settings, **env}.items()]
        return ["env", *settings, "wine", *map(self.path, command)]

    def run(self, *command: str | Path, env: Mapping[str, str] = {}) -> str:
        return run(*self.command(*command, env=env))

    def path(self, argument: str | Path) -> str:
        """A path as Windows programs see it. A str stays as it is."""
        if isinstance(argument, str):
            return argument
        drive = self.prefix / "drive_c"
        inside = f"C:/{argument.relative_to(drive)}" if argument.is_relative_to(drive) else f"Z:{argument}"
        return inside.replace("/", "\\")

    def stop(self) -> None:
        with suppress(RuntimeError):  # nothing was running
            run("wineserver", "--kill", env=self.settings)
        run("wineserver", "--wait", env=self.settings)


def fresh_wine(prefix: Path) -> Wine:
    """A new Windows with nothing installed, copied from one that is made once."""
    need_debian_packages("wine", "wine64", "gcc-mingw-w64-x86-64-win32")
    recipe = run("wine", "--version") + "".join(file.read_text("utf-8") for file in (Path(__file__), *STAND_INS))
    run("cp", "--archive", "--no-target-directory", cached("wine", recipe, _make_prefix), prefix)
    return Wine(prefix)


def _make_prefix(prefix: Path) -> None:
    wine = Wine(prefix)
    wine.run("wineboot", "--init", env={"DISPLAY": ""})
    wine.run("winecfg", "-v", "win10", env={"DISPLAY": ""})
    run("wineserver", "--wait", env=wine.settings)
    for link in filter(Path.is_symlink, prefix.glob("drive_c/users/*/*")):  # Documents is the builder's own home
        link.unlink()
        link.mkdir()
    system = prefix / "drive_c" / "windows" / "system32"
    for source in STAND_INS:
        run(COMPILER, "-shared", "-o", system / f"{source.stem}.dll", source, "-ladvapi32")
    # NumPy needs more of the C library than Wine has. Qt needs ICU, under names without a version.
    libraries = conda_environment("windows-libraries", "win-64", "ucrt", "icu=78") / "Library" / "bin"
    for name in ("ucrtbase.dll", "icuuc78.dll", "icudt78.dll"):
        shutil.copyfile(libraries / name, system / name)
    exports = run("x86_64-w64-mingw32-objdump", "--private-headers", libraries / "icuuc78.dll")
    names = sorted(set(re.findall(r"\b((?:ucnv|UCNV)_\w+)_78\b", exports)))
    forwards = prefix / "icuuc.def"
    forwards.write_text("EXPORTS\n" + "".join(f"{name}=icuuc78.{name}_78\n" for name in names), "utf-8")
    run(COMPILER, "-shared", "-nostdlib", "-Wl,-e,0", "-o", system / "icuuc.dll", forwards)
