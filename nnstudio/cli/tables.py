"""The command that shows how a table is read."""

from pathlib import Path
from typing import Annotated

import typer

from nnstudio.cli.arguments import Encoding, Header, Json, Read, Sheet, Write, reading, settings
from nnstudio.cli.output import ProgressLines, print_json, print_table
from nnstudio.core.atomic import check_output
from nnstudio.core.option_checks import validated
from nnstudio.core.registry import new_context
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import show
from nnstudio.sdk.text import tr, translate


def inspect(
    file: Path,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write the table as understood.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    header: Header = None,
    read: Read = None,
    write: Write = None,
    as_json: Json = False,
) -> None:
    """Say how a file is read, and what each column holds."""
    from nnstudio.core.reading import read_table
    from nnstudio.core.reading.media.saving import write_data
    from nnstudio.core.recipe import Recipe
    from nnstudio.core.roles import column_roles
    from nnstudio.core.summary import describe_source, statistics, summarise

    if output:
        check_output(output, file)
    ctx = new_context(listener=ProgressLines())
    table = read_table(file, validated(ReadChoices, reading(sheet, encoding, header, read)), ctx)
    source, roles, summaries = table.source, column_roles(table, Recipe()), summarise(table.frame, ctx)
    notes = [translate(note) for note in (*source.notes, *(role.reason for role in roles.values() if role.reason))]
    for offer in source.offers:
        flags = " ".join(f"--read {key}={_flag(value)}" for key, value in offer.values.items())
        notes.append(f"{translate(offer.message)} ({flags})")
    if output:
        write_data(table.frame, output, ctx, settings(write))
    if as_json:
        columns = [
            {"name": name, "type": each.kind, "blanks": each.blanks, "role": roles[name].name}
            for name, each in summaries.items()
        ]
        taken = source.taken.model_dump(mode="json") if source.taken else {}
        print_json(
            {"format": source.format, "read": taken, "rows": len(table.frame), "columns": columns, "notes": notes}
        )
        return
    print(describe_source(table), *notes, "", sep="\n")
    grid = statistics(summaries)
    print_table([grid.header, *([show(cell) for cell in row] for row in grid.rows)])
    if output:
        print(tr("Saved {path}", path=output))


def _flag(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
