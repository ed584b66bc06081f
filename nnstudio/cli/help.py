"""The commands' help and usage errors in the user's language. Typer knows only English."""

import sys
from collections.abc import Iterator
from io import StringIO
from typing import Any

import typer
from typer.main import get_command

from nnstudio.sdk.phrases import pattern_of, recognised
from nnstudio.sdk.text import Text, restored, translate

# Typer's own words, which it has no way to translate.
PHRASES = (
    Text("Usage: {usage}"),
    Text("Arguments:"),
    Text("Options:"),
    Text("Commands:"),
    Text("Show this message and exit."),
    Text("[required]"),
    Text("[default: {value}]"),
    Text("Try '{command}' for help."),
    Text("Error: Missing argument '{name}'."),
    Text("Error: Missing option '{name}'."),
    Text("Error: Missing command."),
    Text("Error: No such option: {name}"),
    Text("Error: No such command '{name}'."),
    Text("Error: Option '{name}' requires an argument."),
    Text("Error: Invalid value for '{name}': {reason}"),
    Text("Input should be a valid integer, unable to parse string as an integer"),
)


def help_texts(app: typer.Typer) -> list[str]:
    return [part.help for part in _parts(get_command(app)) if part.help]


def run_translated(app: typer.Typer, arguments: list[str]) -> None:
    command = get_command(app)
    for part in _parts(command):
        part.help = part.help and translate(restored(part.help, {}))
        if hasattr(part, "get_help"):
            part.get_help = lambda ctx, original=part.get_help: _reworded(original(ctx))
    try:
        sys.exit(command.main(arguments, "nnstudio", standalone_mode=False) or 0)
    except typer.TyperException as error:
        usage_error: Any = error
        usage_error.show(shown := StringIO())
        print(_reworded(shown.getvalue()), end="", file=sys.stderr)
        sys.exit(usage_error.exit_code)


def _parts(command: Any) -> Iterator[Any]:
    """It, its options and arguments, and the same of the commands under it."""
    yield from (command, *command.params)
    for each in getattr(command, "commands", {}).values():
        yield from _parts(each)


def _reworded(text: str) -> str:
    for phrase in PHRASES:
        text = pattern_of(phrase.template).sub(lambda match: translate(recognised(match[0], PHRASES)), text)
    return text
