"""Picks the window or a command."""

import sys

if __name__ == "__main__" and not sys.flags.safe_path and not getattr(sys, "frozen", False):
    del sys.path[0]  # `python -m` puts the current folder there, and no code may come from it

import atexit
import gc
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated


def main() -> None:
    arguments = sys.argv[1:]
    gc.set_threshold(50_000)  # starting makes objects by the hundred thousand, and no garbage
    if len(arguments) == 2 and arguments[0] == "--probe":
        from nnstudio.core.plugin_probe import answer

        answer(Path(arguments[1]))
    if arguments[:1] == ["--safe-mode"]:
        from nnstudio.core.plugin_watch import SAFE_MODE

        os.environ[SAFE_MODE] = arguments.pop(0)

    from nnstudio.core.language import spoken, starting_language
    from nnstudio.sdk.text import set_language, tr

    set_language("en" if "--json" in arguments else starting_language())  # JSON is for programs
    # No command has a dot or a slash in its name.
    if not arguments or (len(arguments) == 1 and arguments[0][:1] != "-" and set(arguments[0]) & set("./\\")):
        sys.exit(_window(Path(arguments[0]) if arguments else None))

    import typer

    from nnstudio.cli import app, run

    pictures = typer.Option(help=tr("Save a picture of each page in this folder."))
    speech = typer.Option(help=tr("The window's language, such as zh_CN."))

    @app.command(help=tr("Drive the real window through a whole job, and say whether it worked."))
    def selftest(
        screenshots: Annotated[Path | None, pictures] = None,
        language: Annotated[str, speech] = "en",
    ) -> None:
        if not _has_display():
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        _need_qt()
        from nnstudio.gui.selftest import run_selftest

        raise typer.Exit(run_selftest(screenshots, spoken(language)))

    run(arguments)


def _window(file: Path | None) -> int:
    from nnstudio.core.registry import registry
    from nnstudio.sdk import UserError
    from nnstudio.sdk.text import tr

    if not _has_display():
        sys.exit(tr("There is no display, so the window cannot open. Commands work without one: see nnstudio --help."))
    # A job may still be computing at the end, and OpenBLAS hangs or crashes if it is unloaded under it. So the process
    # ends at once, after the exit handlers of Qt and the plugins, which run in the reverse order of their making.
    status = 1
    atexit.register(lambda: os._exit(status))
    # Before Qt, which reads the source of every module that is imported after it. The window reports any failure.
    with suppress(UserError):
        registry()
    _need_qt()
    from nnstudio.gui.application import run_window

    status = run_window(file)
    return status


def _has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def _need_qt() -> None:
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        from nnstudio.sdk.text import tr

        sys.exit(tr("The window needs a system library that is missing ({error}). The README lists them.", error=error))


if __name__ == "__main__":
    main()
