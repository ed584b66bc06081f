"""The commands about plugins."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from nnstudio.cli.arguments import Json
from nnstudio.cli.output import print_json, print_table
from nnstudio.core import plugin_install
from nnstudio.core.plugin_listing import OFF, ORIGINS, load_time, state
from nnstudio.core.plugin_template import Kind, new_package
from nnstudio.core.registry import Entry, registry
from nnstudio.sdk import Text, UserError
from nnstudio.sdk.text import tr, translate

app = typer.Typer(name="plugins", help="List, write and install plugins.", no_args_is_help=True, rich_markup_mode=None)
Name = Annotated[str, typer.Argument(metavar="NAME", help="As in the list.")]
Source = Annotated[Path, typer.Argument(metavar="PATH", help="A wheel, a .zip, a folder or a .py file.")]


@app.command("list")
def list_plugins(as_json: Json = False) -> None:
    """List each plugin, what it adds, and why it did not load if it did not."""
    entries = registry().entries
    if as_json:
        print_json([_record(entry) for entry in entries])
        return
    header = Text("Plugin"), Text("Version"), Text("Origin"), Text("State"), Text("Load time"), Text("Adds")
    rows = [
        (each.name, each.version, ORIGINS[each.package.origin], state(each), load_time(each), _adds(each))
        for each in entries
    ]
    print_table([header, *rows])
    for entry in entries:
        if entry.error:
            print(f"\n{entry.name}: {translate(entry.error)}")


@app.command()
def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="Its name, and that of the folder to make.")],
    kind: Annotated[Kind, typer.Option(help="What it adds.")] = "model",
) -> None:
    """Write a working plugin package, with its tests, to start from."""
    new_package(name, kind)
    print(tr("Wrote {path}. Change it as you like, then run: nnstudio plugins check {path}", path=name))


@app.command()
def check(path: Source) -> None:
    """Run a plugin's code through the conformance suite, and say how to fix each failure. It is not installed."""
    from nnstudio.testing.packages import check_package

    if not check_package(path, print):
        raise typer.Exit(1)


@app.command()
def install(
    path: Source, yes: Annotated[bool, typer.Option("--yes", "-y", help="I trust it: do not ask.")] = False
) -> None:
    """Install a plugin for this user. A plugin is program code, so this asks first."""
    question = plugin_install.question(path)
    print(translate(plugin_install.WARNING), file=sys.stderr)
    if not (yes or _agrees(question)):
        raise UserError(Text("Nothing was installed. To install without being asked, add --yes."))
    package = plugin_install.install(path)
    print(tr("Installed “{name}” in {path}", name=package.name, path=package.path))


@app.command()
def remove(name: Name) -> None:
    """Delete an installed plugin. Projects that use it still open."""
    print(tr("Removed “{name}”.", name=plugin_install.remove(name).name))


@app.command()
def enable(name: Name) -> None:
    """Load a plugin again that you or safe mode switched off."""
    print(tr("Enabled “{name}”.", name=plugin_install.set_enabled(name, True).name))


@app.command()
def disable(name: Name) -> None:
    """Keep a plugin, but do not load it."""
    print(tr("Disabled “{name}”.", name=plugin_install.set_enabled(name, False).name))


def _agrees(question: str) -> bool:
    try:
        return bool(sys.stdin) and typer.confirm(translate(question), err=True)
    except typer.Abort:
        return False


def _adds(entry: Entry) -> str:
    return ", ".join(f"{cls.kind} {cls.id}" for cls in entry.classes)


def _record(entry: Entry) -> dict[str, object]:
    return {
        "name": entry.name,
        "error": None if entry.classes else entry.error or OFF,
        "package": entry.package.name,
        "version": entry.version,
        "origin": entry.package.origin,
        "seconds": round(entry.seconds, 4),
        "adds": [
            {"kind": cls.kind, "id": cls.id, "title": cls.title, "version": str(cls.version)} for cls in entry.classes
        ],
    }
