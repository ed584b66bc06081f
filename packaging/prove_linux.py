"""Installs the .deb in a clean root and uses it as an ordinary user: sudo python3 packaging/prove_linux.py"""

import os
import platform
import shutil
import statistics
import sys
import time
from argparse import ArgumentParser
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from host import CACHE, DEB, PORTABLE, ROOT, cached, emptied, need_debian_packages, run, say
from journey import Installed, Proof, plugins_lost, require, same_plugins, use
from screen import Screen, running, virtual_screen, wait_until

USER = "user"
FIRST_WINDOW_SECONDS = 1.5
# What a desktop has and the .deb does not ask for. It comes late, so that it cannot hide a missing dependency.
DESKTOP = ("libglib2.0-bin", "shared-mime-info", "desktop-file-utils")


@dataclass(frozen=True)
class Root:
    """A system with no Python and no Qt. Its programs see only its files, and end with the command that began them."""

    folder: Path
    display: str

    def command(self, user: str, *command: str | Path) -> list[str | Path]:
        inside = [part if isinstance(part, str) else f"/{part.relative_to(self.folder)}" for part in command]
        return [
            *("unshare", "--pid", "--kill-child", "--mount-proc", f"--root={self.folder}"),
            *("setpriv", "--reuid", user, "--regid", user, "--init-groups", "--reset-env"),
            *("env", "LANG=C.UTF-8", "DEBIAN_FRONTEND=noninteractive", f"DISPLAY={self.display}", *inside),
        ]

    def as_root(self, *command: str | Path) -> str:
        return run(*self.command("root", *command))

    def as_user(self, *command: str | Path) -> str:
        return run(*self.command(USER, *command))

    def install(self, *packages: str | Path) -> None:
        self.as_root(
            "apt-get", "install", "--yes", "--no-install-recommends", "-oDpkg::Options::=--force-unsafe-io", *packages
        )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--first-window", action="store_true", help="only install it and time its start")
    only_timing = parser.parse_args().first_window
    if os.geteuid():
        sys.exit("Making a clean root takes an administrator. Run this with sudo.")
    os.umask(0o022)
    proof = Proof(emptied(ROOT / "build" / "proof-linux"))
    with virtual_screen(proof.pictures) as screen:
        root = _clean_root(screen)
        documents = root.folder / "home" / USER / "我的 文档"
        root.as_user("mkdir", documents)
        deb = Path(shutil.copy(DEB, root.folder / "tmp"))
        folder, home = root.folder / "opt/nnstudio", documents.parent / ".local/share/nnstudio"
        program = Installed("linux", partial(root.as_user, "nnstudio"), folder, documents, home)

        with proof.step("the .deb installs, and brings no Python"):
            root.install(deb, "fonts-noto-cjk")
            require(not any(root.folder.glob("usr/bin/python*")), "the root has a Python")
        with proof.step(f"the first window is drawn within {FIRST_WINDOW_SECONDS} s"):
            seconds = [_first_window(root, screen) for _ in range(5)]
            say(f"        {', '.join(f'{taken:.2f}' for taken in seconds)} s")
            require(statistics.median(seconds) <= FIRST_WINDOW_SECONDS, "it took longer; is the machine busy?")
        if not only_timing:
            _use_and_remove(program, root, screen, proof)
    shutil.rmtree(root.folder)
    proof.finish()


def _use_and_remove(program: Installed, root: Root, screen: Screen, proof: Proof) -> None:
    use(program, proof)
    with (
        proof.step("without its plugins, the window says so"),
        plugins_lost(program),
        running(*root.command(USER, "nnstudio")) as window,
    ):
        screen.wait_for("NN Studio")
        screen.picture("no-plugins")
        screen.press("Return")
        require(window.wait(30), "it ended as if all were well")
    with proof.step("a project opens by its file type"):
        _double_click(root, screen, program.documents / "examples" / "general.nnstudio")
    with proof.step("installing over it leaves it whole"):
        root.install("--reinstall", root.folder / "tmp" / DEB.name)
        same_plugins(program)
    with proof.step("uninstalling removes the program and keeps the user's files"):
        root.as_root("apt-get", "purge", "--yes", "nnstudio")
        left = [file for top in ("opt", "usr", "etc") for file in (root.folder / top).rglob("*nnstudio*")]
        require(not left, f"these were left: {left[:10]}")
        require(any(program.documents.glob("examples/*.nnstudio")), "the projects are gone")
    with proof.step("the portable archive passes selftest from the user's folder"):
        run("tar", "--extract", "--file", PORTABLE, "--directory", program.documents)
        root.as_user(program.documents / "nnstudio" / "nnstudio", "selftest")


def _clean_root(screen: Screen) -> Root:
    """Of the release that this machine runs."""
    need_debian_packages("mmdebstrap")
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    base = cached("root", release, lambda folder: run("mmdebstrap", "--variant=minbase", release, folder))
    root = Root(emptied(CACHE / "root-proving"), screen.display)
    run("cp", "--archive", "--no-target-directory", base, root.folder)
    shutil.copyfile("/etc/resolv.conf", root.folder / "etc" / "resolv.conf")
    root.as_root("apt-get", "update")
    root.as_root("useradd", "--create-home", "--user-group", USER)
    return root


def _first_window(root: Root, screen: Screen) -> float:
    wait_until(lambda: not screen.shows_text(), "the screen is not empty")
    began = time.monotonic()
    with running(*root.command(USER, "nnstudio")) as window:
        wait_until(screen.shows_text, "there is no window", every=0.02)
        seconds = time.monotonic() - began
        screen.picture("first-window")
        screen.close("NN Studio")
        require(not window.wait(30), "it crashed as it closed")
    return seconds


def _double_click(root: Root, screen: Screen, project: Path) -> None:
    root.install(*DESKTOP)
    root.as_user("desktop-file-validate", "/usr/share/applications/nnstudio.desktop")
    # gio ends at once, and the pipe keeps the command going for as long as the window.
    with running(*root.command(USER, "sh", "-c", 'gio open "$0" | cat', project)):
        screen.wait_for(project.stem)
        screen.picture("double-click")
        screen.close(project.stem)


if __name__ == "__main__":
    main()
