"""The machine that builds: its folders, and the programs that it must have."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST = ROOT / "dist"
# Outside the checkout, so that every checkout shares it. Deleting it is safe.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nnstudio-packaging"
ON_WINDOWS = os.name == "nt"
VERSION = re.findall(r'__version__ = "(.+)"', (ROOT / "nnstudio" / "__init__.py").read_text("utf-8"))[0]
DEB = DIST / f"nnstudio_{VERSION}_amd64.deb"
PORTABLE = DIST / f"nnstudio-{VERSION}-linux-x86_64.tar.xz"
SETUP = DIST / f"nnstudio-{VERSION}-setup.exe"
LARGEST_MB = 130


def run(*command: str | Path, env: Mapping[str, str] = {}) -> str:
    """The program's output. It goes through pipes, because Python under Wine dies if its output is a plain file."""
    done = subprocess.run(
        command, env=os.environ | env, input="", capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        said = (done.stdout + done.stderr)[-4000:]
        raise RuntimeError(f"{shlex.join(map(str, command))} ended with {done.returncode}:\n{said}")
    return done.stdout


def say(message: str) -> None:
    print(message, flush=True)


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def cached(name: str, recipe: str, make: Callable[[Path], object]) -> Path:
    """A folder that `make` creates, and creates again if the recipe changes or it did not finish."""
    folder, stamp = CACHE / name, CACHE / f"{name}.made"
    if not (folder.exists() and stamp.exists() and stamp.read_text("utf-8") == recipe):
        say(f"Making {folder}")
        stamp.unlink(missing_ok=True)
        emptied(folder).rmdir()
        make(folder)
        stamp.write_text(recipe, "utf-8")
    return folder


def need_debian_packages(*names: str) -> None:
    states = run("dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n").splitlines()
    if missing := [name for name in names if f"{name} installed" not in states]:
        say(f"Installing {' '.join(missing)}")
        apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        apt.append("-oDPkg::Lock::Timeout=600")
        subprocess.call([*apt, "update", "-qq"])  # one source that is out of reach need not stop the install
        run(*apt, "install", "--yes", "--no-install-recommends", *missing)


def conda_environment(name: str, platform: str, *packages: str) -> Path:
    def make(folder: Path) -> None:
        if not shutil.which("micromamba"):
            sys.exit("This needs micromamba on the PATH: https://mamba.readthedocs.io says how to install it.")
        channel = ["--override-channels", "--channel", "conda-forge"]
        run("micromamba", "create", "--yes", "--platform", platform, *channel, "--prefix", folder, *packages)

    return cached(name, " ".join(packages), make)


def uv() -> Path:
    folder = conda_environment("uv", "win-64" if ON_WINDOWS else "linux-64", "uv")
    return folder / ("Library/bin/uv.exe" if ON_WINDOWS else "bin/uv")


def check_size(installer: Path) -> None:
    megabytes = installer.stat().st_size / 1e6
    say(f"{installer}: {megabytes:.1f} MB")
    if megabytes > LARGEST_MB:
        sys.exit(f"That is over the limit of {LARGEST_MB} MB.")
