"""What ./run and run.cmd do: make the environment if it is missing or stale, then start the program."""

import hashlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from system_packages import install_qt_libraries, install_venv_module, say

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
COMMANDS_WITHOUT_QT = {
    "inspect", "train", "predict", "forecast", "analyse", "export", "example", "plugins", "lint", "--help", "--version",
}  # fmt: skip
LINTERS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def prepare(for_development: bool) -> None:
    wanted = hashlib.sha256(
        b"".join([bytes(ROOT), *((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))])
    ).hexdigest()
    stamp = ENVIRONMENT / ("installed-dev" if for_development else "installed")
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if not any(PROGRAMS.glob("pip*")):
        say(f"Making a Python environment in {ENVIRONMENT}")
        if not find_spec("ensurepip"):
            install_venv_module()
        set_up(sys.executable, "-m", "venv", ENVIRONMENT)
    say("Installing NN Studio and its libraries there. The first time takes a minute or two.")
    project = ".[dev]" if for_development else "."
    set_up(PROGRAMS / "python", "-m", "pip", "install", "--quiet", "-c", "constraints.txt", "--editable", project)
    # Imports are several times slower without bytecode, and Python may be set never to write it by itself.
    set_up(PROGRAMS / "python", "-m", "compileall", "-q", "nnstudio", "plugins", "resources")
    for done in {stamp, ENVIRONMENT / "installed"}:
        done.write_text(wanted)


def set_up(*command: str | Path) -> None:
    # Standard output belongs to the command that the user asked for.
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("Setting up failed; the lines above say why. Put that right, then run this again.")


def main(arguments: list[str]) -> int:
    command = arguments[0] if arguments else ""
    if command not in COMMANDS_WITHOUT_QT:
        install_qt_libraries(screen=bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")))
    prepare(for_development=command in ("test", "lint"))
    if command == "test":
        return subprocess.call([PROGRAMS / "pytest", *arguments[1:]], cwd=ROOT)
    if command == "lint":
        failed = [name for name, *flags in LINTERS if subprocess.call([PROGRAMS / name, *flags], cwd=ROOT)]
        return len(failed)
    program = str(PROGRAMS / "nnstudio")
    if os.name != "nt":
        os.execv(program, [program, *arguments])
    return subprocess.call([program, *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
