"""Runs setup.exe in a fresh Wine prefix, or on Windows itself, and uses it: python3 packaging/prove_windows.py"""

import os
import shutil
import struct
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from host import CACHE, ON_WINDOWS, ROOT, SETUP, VERSION, cached, emptied, need_debian_packages, run
from journey import Installed, Proof, plugins_lost, require, same_plugins, use
from screen import Screen, running, virtual_screen, wait_until
from wine import Wine, fresh_wine

LISTED = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\NNStudio"
KEYS = (LISTED, r"HKCU\Software\Classes\.nnstudio", r"HKCU\Software\Classes\NNStudio.Project")
SHORTCUT = "Microsoft/Windows/Start Menu/Programs/NN Studio.lnk"


@dataclass(frozen=True)
class Windows:
    run: Callable[..., str]
    path: Callable[[Path], str]
    place: Path  # an empty folder to work in
    roaming: Path  # %APPDATA%

    @property
    def program(self) -> Installed:
        folder = self.place / "我的 程序" / "NN Studio"
        home = self.roaming.parent / "Local" / "nnstudio"
        return Installed("windows", partial(self.run, folder / "nnstudio.exe"), folder, self.place / "我的 文档", home)

    def install(self) -> None:
        # NSIS takes the rest of the line as the folder, and it must have no quotes.
        self.run(self.place / SETUP.name, "/S", *f"/D={self.path(self.program.folder)}".split(" "))

    def key(self, name: str) -> str:
        with suppress(RuntimeError):  # there is no such key
            return self.run("reg", "query", name, "/s")
        return ""


def main() -> None:
    proof = Proof(emptied(ROOT / "build" / "proof-windows"))
    os.environ.pop("NNSTUDIO_HOME", None)
    if ON_WINDOWS:
        windows = Windows(run, str, Path(tempfile.mkdtemp()), Path(os.environ["APPDATA"]))
        if windows.key(LISTED) or windows.program.home.exists():
            sys.exit("This user has NN Studio, and the proof would remove it. Use a fresh account.")
        _install_and_use(windows, proof)
        _upgrade_and_uninstall(windows, proof)
    else:
        with virtual_screen(proof.pictures) as screen:
            os.environ["DISPLAY"] = screen.display
            wine = _isolated_wine()
            (roaming,) = wine.prefix.glob("drive_c/users/*/AppData/Roaming")
            windows = Windows(wine.run, wine.path, emptied(wine.prefix / "drive_c" / "proof"), roaming)
            try:
                _install_and_use(windows, proof)
                _click(windows, wine, screen, proof)
                _upgrade_and_uninstall(windows, proof)
                for language in ("en_US", "zh_CN"):
                    with proof.step(f"setup's pages, the Start menu and the uninstaller work in {language}"):
                        _pages(windows, wine, screen, language)
            finally:
                wine.stop()
        shutil.rmtree(wine.prefix)
    proof.finish()


def _isolated_wine() -> Wine:
    wine = fresh_wine(emptied(CACHE / "wine-proving"))
    (wine.prefix / "dosdevices" / "z:").unlink()  # so that it sees neither the checkout nor a Python
    for font in ("Tahoma", "Segoe UI", "SimSun", "宋体", "Microsoft YaHei UI"):
        wine.run("reg", "add", r"HKCU\Software\Wine\Fonts\Replacements", "/v", font, "/d", "Noto Sans CJK SC", "/f")
    return wine


def _install_and_use(windows: Windows, proof: Proof) -> None:
    program = windows.program
    program.documents.mkdir()
    shutil.copy(SETUP, windows.place)
    with proof.step("setup.exe installs under a path with spaces and Chinese"):
        windows.install()
        require((windows.roaming / SHORTCUT).exists(), "there is no Start-menu entry")
        require(all(map(windows.key, KEYS)) and VERSION in windows.key(LISTED), "the registry lacks an entry")
    with proof.step("only the command line has a console"):
        consoles = [_has_console(program.folder / name) for name in ("NN Studio.exe", "nnstudio.exe")]
        require(consoles == [False, True], f"the window and the command line have consoles: {consoles}")
    use(program, proof)


def _click(windows: Windows, wine: Wine, screen: Screen, proof: Proof) -> None:
    project = windows.program.documents / "examples" / "general.nnstudio"
    with proof.step("a project opens by its file type, and setup leaves the running program alone"):
        for key in KEYS[1:]:  # Windows looks for file types among the user's too; Wine only among the machine's
            wine.run("reg", "copy", key, key.replace("HKCU", "HKLM"), "/s", "/f")
        with running(*wine.command("start", "/wait", project)) as opened:
            screen.wait_for(project.stem)
            screen.picture("double-click")
            with running(*wine.command(windows.place / SETUP.name, "/S")) as setup:
                require(setup.wait(300) == 2, "setup did not refuse")
            screen.close(project.stem)
            opened.wait(60)
        same_plugins(windows.program)
    window = wine.command(windows.program.folder / "NN Studio.exe")
    with (
        proof.step("without its plugins, the window says so"),
        plugins_lost(windows.program),
        running(*window) as shown,
    ):
        screen.wait_for("NN Studio")
        screen.picture("no-plugins")
        screen.press("Return")
        require(shown.wait(30), "it ended as if all were well")


def _upgrade_and_uninstall(windows: Windows, proof: Proof) -> None:
    folder = windows.program.folder
    own = [folder / "_internal" / "notes.txt", folder / "我的.nnstudio"]
    with proof.step("installing over it replaces it in place, and keeps the user's files"):
        for file in own:
            file.write_text("mine")
        (folder / "THIRD-PARTY-NOTICES.txt").write_text("old")
        windows.run(windows.place / SETUP.name, "/S")
        require((folder / "THIRD-PARTY-NOTICES.txt").stat().st_size > len("old"), "an old file stayed")
        same_plugins(windows.program)
    with proof.step("uninstalling removes only what was installed"):
        windows.run(folder / "Uninstall.exe", "/S")
        wait_until(lambda: not any(map(windows.key, KEYS)), "the registry still has an entry", every=2)
        left = sorted(folder.rglob("*"))
        require(left == sorted([folder / "_internal", *own]), f"what is left is {left[:10]}")
        require(not (windows.roaming / SHORTCUT).exists(), "the Start-menu entry stayed")


def _pages(windows: Windows, wine: Wine, screen: Screen, language: str) -> None:
    """Press Enter on every page, as most people do."""
    need_debian_packages("locales")
    locales = cached(
        f"locale-{language}",
        "",
        lambda folder: run("localedef", "-i", language, "-f", "UTF-8", emptied(folder) / f"{language}.UTF-8"),
    )
    spoken = {"LOCPATH": str(locales), "LC_ALL": f"{language}.UTF-8"}
    folder = windows.roaming.parent / "Local" / "Programs" / "NN Studio"
    wine.stop()  # the first program to start sets the language
    with running(*wine.command(windows.place / SETUP.name, env=spoken)):
        screen.wait_for("NN Studio")
        for page in ("welcome", "folder"):
            screen.picture(f"setup-{language}-{page}")
            screen.press("Return")
        screen.picture(f"setup-{language}-progress")
        wait_until((windows.roaming / SHORTCUT).exists, "it is not installed", seconds=300)
        screen.picture(f"setup-{language}-finish")
        screen.press("Return")
        wait_until(lambda: screen.titles() == ["NN Studio"], "setup did not start the program")
        screen.close("NN Studio")
    with running(*wine.command("start", "/wait", windows.roaming / SHORTCUT, env=spoken)):
        screen.wait_for("NN Studio")
        screen.picture(f"start-menu-{language}")
        screen.close("NN Studio")
    wine.stop()
    with running(*wine.command(folder / "Uninstall.exe", env=spoken)):
        screen.wait_for("NN Studio")
        screen.picture(f"uninstall-{language}")
        screen.press("Return")
        wait_until(lambda: not folder.exists(), "the program's folder is still there")
        screen.picture(f"uninstall-{language}-finish")
        screen.press("Return")
        wait_until(lambda: not screen.titles(), "the uninstaller is still open")


def _has_console(program: Path) -> bool:
    """By the subsystem in its PE header."""
    content = program.read_bytes()
    (header,) = struct.unpack_from("<I", content, 0x3C)
    return struct.unpack_from("<H", content, header + 92) == (3,)


if __name__ == "__main__":
    main()
