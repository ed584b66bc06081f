"""The commands that forecast with a trained project, analyse it, export it and report on it."""

from pathlib import Path
from typing import Annotated

import typer

from nnstudio.cli import arguments
from nnstudio.cli.arguments import AnalysisSettings, Encoding, Header, Json, Read, Sheet, Tables, Write
from nnstudio.cli.output import ProgressLines, print_json, print_notes, print_table
from nnstudio.core.atomic import check_output
from nnstudio.core.language import spoken
from nnstudio.core.registry import new_context
from nnstudio.sdk import Figures, Grid, HeatMap, Note, Plot, Text, UserError, show
from nnstudio.sdk.text import set_language, tr, translate

MOST_PRINTED = 40


def forecast(
    project: Path,
    output: Annotated[Path, typer.Option("-o", "--output", help="The .csv or .xlsx file to write.")],
    horizon: Annotated[int | None, typer.Option(metavar="N", help="Periods ahead; else as in training.")] = None,
    history: Annotated[Path | None, typer.Option(metavar="FILE", help="Actuals that have come since.")] = None,
    future: Annotated[Path | None, typer.Option(metavar="FILE", help="The drivers' future values.")] = None,
    fill: Annotated[bool, typer.Option("--fill", help="Forecast missing drivers first.")] = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    header: Header = None,
    read: Read = None,
    write: Write = None,
    as_json: Json = False,
) -> None:
    """Forecast the periods after the last actual value, with no retraining."""
    from nnstudio.api import Run
    from nnstudio.core.project_file import open_trained
    from nnstudio.core.writing import write_table

    check_output(output, *filter(None, [history, future]))
    reading = arguments.reading(sheet, encoding, header, read)
    run = Run(*open_trained(project, output))
    rows = run.forecast(horizon, history=history, future=future, fill=fill or None, **reading)
    write_table(rows, output, new_context(), arguments.settings(write))
    if as_json:
        print_json({"rows": len(rows), "columns": list(rows), "notes": rows.attrs["notes"], "files": [str(output)]})
    else:
        print_notes(rows.attrs["notes"])
        print(tr("Saved {count} rows in {path}", count=len(rows), path=output))


def analyse(
    project: Path,
    analysis: Annotated[str | None, typer.Argument(help="The tab's id. With none, they are listed.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Save one of its tables in this file.")] = None,
    view: Annotated[int, typer.Option(metavar="N", help="Which table or plot to save, from 1.")] = 1,
    settings: AnalysisSettings = None,
    tables: Tables = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    header: Header = None,
    read: Read = None,
    as_json: Json = False,
) -> None:
    """Print what one of the window's tabs shows."""
    from nnstudio.api import Run
    from nnstudio.core.project_file import open_trained
    from nnstudio.core.summary import frame_of
    from nnstudio.core.writing import write_table

    run, files = Run(*open_trained(project, output)), arguments.pairs(tables)
    if analysis is None:
        print_json(run.analyses) if as_json else print(*run.analyses, sep="\n")
        return
    reading = arguments.reading(sheet, encoding, header, read)
    views = run.analyse(analysis, options=arguments.settings(settings), tables=files, **reading)
    frames = [(each, frame_of(each)) for each in views if isinstance(each, Grid | HeatMap | Plot)]
    if output:
        check_output(output, *map(Path, files.values()))
        if not 1 <= view <= len(frames):
            raise UserError(
                Text("This tab has {count} tables and plots, so no number {view}.", count=len(frames), view=view)
            )
        write_table(frames[view - 1][1].infer_objects(), output, new_context())
    notes = [translate(each.text) for each in views if isinstance(each, Note)]
    figures = {
        translate(f.title): translate(f.value) for each in views if isinstance(each, Figures) for f in each.items
    }
    if as_json:
        import json

        listed = [
            {"title": translate(each.title), "rows": json.loads(frame.to_json(orient="records", date_format="iso"))}
            for each, frame in frames
        ]
        print_json({"notes": notes, "figures": figures, "tables": listed})
        return
    print(*notes, *(f"{title}: {value}" for title, value in figures.items()), sep="\n")
    for number, (each, frame) in enumerate(frames, 1):
        print(f"\n{number}. {translate(each.title)}")
        if not isinstance(each, Plot):
            print_table(
                [list(frame.columns), *([show(c) for c in row] for row in frame[:MOST_PRINTED].itertuples(index=False))]
            )
            print(*["…"] * (len(frame) > MOST_PRINTED), end="")


def export(
    project: Path,
    format: Annotated[str, typer.Option(metavar="ID", help="Such as excel, python or onnx; see the manual.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The file to write.")],
    settings: AnalysisSettings = None,
    tables: Tables = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    header: Header = None,
    read: Read = None,
) -> None:
    """Write the model, or a domain's workbook, for use in another program."""
    from nnstudio import api

    files, reading = arguments.pairs(tables), arguments.reading(sheet, encoding, header, read)
    check_output(output, project)
    api.load(project).export(format, output, options=arguments.settings(settings), tables=files, **reading)
    print(tr("Saved {path}", path=output))


def report(
    project: Path,
    output: Annotated[Path, typer.Option("-o", "--output", help="The .html, .pdf or .docx file to write.")],
    settings: AnalysisSettings = None,
    language: Annotated[str | None, typer.Option(help="The report's language, such as zh_CN.")] = None,
) -> None:
    """Write a report on the data, the method and the results."""
    from nnstudio.core.analysing import with_analysis_options
    from nnstudio.core.project_file import open_trained
    from nnstudio.core.report import report_of
    from nnstudio.core.study import RunStudy
    from nnstudio.render.report import check_report_path, write_offscreen

    check_report_path(output)
    if language:
        set_language(spoken(language))
    opened, run = open_trained(project, output)
    study = RunStudy(
        with_analysis_options(opened, arguments.settings(settings)), run, new_context(listener=ProgressLines())
    )
    write_offscreen(report_of(study, project.stem), output)
    print(tr("Saved {path}", path=output))
