"""The flags that several commands share."""

import json
from typing import Annotated, Any

import typer

from nnstudio.sdk import Text, UserError

Sheet = Annotated[str | None, typer.Option(help="The sheet or variable that holds the data.")]
Encoding = Annotated[str | None, typer.Option(help="The encoding of a text file, such as gbk.")]
Header = Annotated[int | None, typer.Option(help="The row with the column names, from 1; 0 for none.")]
Read = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="Another reading choice, such as date_order=day-first.")
]
Write = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="An option of the output format; see the manual.")
]
AnalysisSettings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="An option of a tab, such as ahead.horizon=14.")
]
Tables = Annotated[
    list[str] | None, typer.Option("--table", metavar="SLOT=FILE", help="A further table, such as actuals=may.xlsx.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def pairs(texts: list[str] | None) -> dict[str, str]:
    for text in texts or ():
        if "=" not in text:
            raise UserError(Text("“{text}” should have the form KEY=VALUE.", text=text))
    return {key.strip(): value for key, _, value in (text.partition("=") for text in texts or ())}


def roles(texts: list[str] | None) -> dict[str, list[str]]:
    """A role may be given several times. With no column, it is left empty."""
    found: dict[str, list[str]] = {}
    for text in texts or ():
        ((role, name),) = pairs([text]).items()
        found.setdefault(role, []).extend(filter(None, [name]))
    return found


def settings(texts: list[str] | None) -> dict[str, Any]:
    """Values stay text, which each option reads as its own type, unless they are JSON lists, objects or null."""
    return {key: _structure(value) for key, value in pairs(texts).items()}


def reading(sheet: str | None, encoding: str | None, header: int | None, read: list[str] | None) -> dict[str, Any]:
    return {"sheet": sheet, "encoding": encoding, "header": header} | settings(read)


def _structure(value: str) -> Any:
    try:
        return json.loads(value) if value[:1] in ("[", "{") or value == "null" else value
    except (ValueError, RecursionError):
        return value
