"""From the checkout to a folder that runs without Python. The same steps serve both systems."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from host import DIST, HERE, ROOT, emptied, run, say, uv

PYTHON = "3.11"


@dataclass(frozen=True)
class Target:
    name: str
    wheel_platform: str
    python: Path
    site_packages: Path
    run: Callable[..., str]  # runs one of that system's programs


def work_folder(system: str) -> Path:
    return ROOT / "build" / system


def reference_folder(system: str) -> Path:
    """For the proofs: the source install's plugins and modules, and projects that were saved on that system."""
    return DIST / "reference" / system


def freeze(target: Target) -> Path:
    work = emptied(work_folder(target.name))
    say("Installing the wheel and its libraries")
    _install(target, work)
    target.run(target.python, HERE / "icons.py", work / "icons")
    say("Freezing")
    places = ["--distpath", work, "--workpath", work / "pyinstaller"]
    target.run(target.python, "-m", "PyInstaller", "--log-level", "WARN", *places, HERE / "nnstudio.spec")
    folder = work / "nnstudio"
    say("Trying the frozen program")
    _try(target, folder / f"nnstudio{target.python.suffix}")
    return folder


def plugin_differences(expected: str, found: str) -> list[str]:
    """What keeps a `plugins list --json` from being the expected one, whole and without errors."""
    wanted, have = ({entry["name"]: entry for entry in json.loads(listing)} for listing in (expected, found))
    return [
        *([] if have else ["no plugins were found"]),
        *(f"{name} is missing" for name in wanted if name not in have),
        *(f"{name} is not in the source install" for name in have if name not in wanted),
        *(f"{name} did not load: {entry['error']}" for name, entry in have.items() if entry["error"]),
        *(
            f"{name} adds other things"
            for name in have
            if name in wanted and have[name]["adds"] != wanted[name]["adds"]
        ),
    ]


def _install(target: Target, work: Path) -> None:
    run(uv(), "build", "--wheel", "--python", sys.executable, "--out-dir", work, ROOT)
    (wheel,) = work.glob("*.whl")
    run(
        *(uv(), "pip", "install", "--python", sys.executable, "--target", target.site_packages),
        *("--python-platform", target.wheel_platform, "--python-version", PYTHON, "--only-binary", ":all:"),
        *("--exact", "--reinstall-package", "nnstudio", "--constraints", ROOT / "constraints.txt"),
        *("--requirements", HERE / "requirements.txt", wheel),
    )


def _try(target: Target, program: Path) -> None:
    reference = emptied(reference_folder(target.name))
    home = {"NNSTUDIO_HOME": str(work_folder(target.name) / "home")}  # without the builder's own plugins
    listing = ["plugins", "list", "--json"]
    expected = target.run(target.python, "-I", "-m", "nnstudio", *listing, env=home)
    if differences := plugin_differences(expected, target.run(program, *listing, env=home)):
        sys.exit(f"The frozen program's plugins are wrong: {'; '.join(differences)}")
    (reference / "plugins.json").write_text(expected, "utf-8")
    (reference / "libraries.txt").write_text(target.run(target.python, HERE / "libraries.py", env=home), "utf-8")
    summary = target.run(program, "example", "general", "-o", reference, "--json", env=home)
    (reference / "general.json").write_text(summary, "utf-8")
