"""The command line: arguments in, text out. See docs/command-line.md."""

import io
import sys
from typing import Annotated

import typer

from nnstudio import __version__
from nnstudio.cli import models, plugins, tables, using
from nnstudio.cli.help import run_translated
from nnstudio.cli.output import explain
from nnstudio.sdk import UserError

app = typer.Typer(
    name="nnstudio",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    help="Build neural-network models from tables. With no command, or only a FILE, it opens the window.",
)
for command in (
    tables.inspect,
    models.train,
    models.predict,
    using.forecast,
    using.analyse,
    using.export,
    using.report,
    models.example,
):
    app.command()(command)
app.add_typer(plugins.app)


@app.callback(invoke_without_command=True)
def options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        print(f"NN Studio {__version__}")
        raise typer.Exit


def run(arguments: list[str]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack the letters of a column's name
    try:
        run_translated(app, arguments)
    except UserError as error:
        sys.exit(explain(error))
