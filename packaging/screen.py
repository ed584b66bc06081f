"""A virtual screen for the proofs, with a window manager, a keyboard and a camera."""

import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from host import need_debian_packages, run

WIDTH, HEIGHT = 1366, 768


@dataclass(frozen=True)
class Screen:
    display: str
    folder: Path

    def titles(self) -> list[str]:
        with suppress(RuntimeError):  # until there is a window
            return [line.split(maxsplit=3)[-1] for line in self._run("wmctrl", "-l").splitlines()]
        return []

    def wait_for(self, title: str) -> None:
        try:
            wait_until(lambda: any(title in shown for shown in self.titles()), f"no window is called “{title}”")
            wait_until(self.shows_text, f"the window “{title}” is blank")
        except RuntimeError as error:
            self.picture(name := f"failed-{time.strftime('%H%M%S')}")
            raise RuntimeError(f"{error}. The windows are {self.titles()}: see {name}.png") from error

    def shows_text(self) -> bool:
        """Whether the middle third has the many shades of drawn text, and is not just a blank window."""
        third = 4 * WIDTH * (HEIGHT // 3)
        return len(set((self.folder / "Xvfb_screen0").read_bytes()[-2 * third : -third : 4])) > 10

    def press(self, key: str) -> None:
        self._run("xdotool", "key", key)

    def close(self, title: str) -> None:
        self._run("wmctrl", "-c", title)
        wait_until(lambda: not any(title in shown for shown in self.titles()), f"“{title}” did not close")

    def picture(self, name: str) -> None:
        time.sleep(2)  # for the window to finish drawing
        run("convert", f"xwd:{self.folder / 'Xvfb_screen0'}", "-trim", "+repage", self.folder / f"{name}.png")

    def _run(self, *command: str) -> str:
        return run(*command, env={"DISPLAY": self.display, "LC_ALL": "C.UTF-8"})


@contextmanager
def virtual_screen(folder: Path) -> Iterator[Screen]:
    """Its pictures go in `folder`."""
    need_debian_packages("xvfb", "openbox", "wmctrl", "xdotool", "imagemagick", "fonts-noto-cjk")
    options = f"-displayfd 1 -nolisten tcp -noreset -nocursor -screen 0 {WIDTH}x{HEIGHT}x24".split()
    with running("Xvfb", *options, "-fbdir", folder) as server:
        assert server.stdout
        display = f":{int(server.stdout.readline())}"
        with running("env", f"DISPLAY={display}", "openbox"):
            yield Screen(display, folder)


@contextmanager
def running(*command: str | Path) -> Iterator[subprocess.Popen[bytes]]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(2)
            process.kill()  # unshare ignores the polite request


def wait_until(holds: Callable[[], object], otherwise: str, seconds: float = 90, every: float = 0.3) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            raise RuntimeError(f"After {seconds:g} s, {otherwise}")
        time.sleep(every)
