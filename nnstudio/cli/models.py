"""The commands that train and predict. Each imports the engine itself, so that --help is quick."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nnstudio.cli import arguments
from nnstudio.cli.arguments import AnalysisSettings, Encoding, Header, Json, Read, Sheet, Write
from nnstudio.cli.output import ProgressLines, print_json, print_notes, print_table
from nnstudio.core.atomic import check_output
from nnstudio.core.folders import PROJECT_SUFFIX
from nnstudio.core.option_checks import validated
from nnstudio.core.registry import new_context
from nnstudio.core.source import ReadChoices
from nnstudio.sdk import Text, UserError, show
from nnstudio.sdk.scores import SCORES
from nnstudio.sdk.text import tr, translate

if TYPE_CHECKING:
    from nnstudio.api import Run

MOST_PRINTED = 10  # targets; --json has them all


def train(
    file: Path,
    output: Annotated[Path, typer.Option("-o", "--output", help="The project file to write.")],
    target: Annotated[list[str] | None, typer.Option(metavar="COL", help="A column to predict; may repeat.")] = None,
    task: Annotated[
        str | None, typer.Option(help="regression, classification, forecasting or clustering; else it is inferred.")
    ] = None,
    time: Annotated[str | None, typer.Option(metavar="COL", help="Test on the latest rows by this column.")] = None,
    series: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="A column that tells the series apart; may repeat.")
    ] = None,
    horizon: Annotated[int | None, typer.Option(metavar="N", help="Forecast this many periods ahead.")] = None,
    role: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=COL", help="A column's role in the domain; may repeat.")
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COL", help="A column to leave out; may repeat.")] = None,
    include: Annotated[list[str] | None, typer.Option(metavar="COL", help="Use a column that is left out.")] = None,
    domain: Annotated[str | None, typer.Option(metavar="ID", help="Start from this domain's settings.")] = None,
    model: Annotated[
        str | None, typer.Option(metavar="ID", help="The model: auto unless given, or all to compare.")
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="ID", help="A named set-up, such as matlab-classic; all compares a domain's.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="An option, such as model.hidden=20,10.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model.")] = 0,
    sheet: Sheet = None,
    encoding: Encoding = None,
    header: Header = None,
    read: Read = None,
    as_json: Json = False,
) -> None:
    """Train a model on a table, score it on unseen rows, and save the project."""
    from nnstudio import api
    from nnstudio.core.project_file import check_project_path

    check_output(output, file)
    check_project_path(output)
    run = api.train(
        file,
        target=target or (),
        task=task,
        time=time,
        series=series or (),
        horizon=horizon,
        roles=arguments.roles(role),
        ignore=ignore or (),
        include=include or (),
        domain=domain,
        model=model,
        preset=preset,
        options=arguments.settings(settings),
        seed=seed,
        progress=ProgressLines(),
        **arguments.reading(sheet, encoding, header, read),
    )
    run.save(output)
    _print_run(run, [output], as_json)


def predict(
    project: Path,
    file: Path,
    output: Annotated[Path, typer.Option("-o", "--output", help="The .csv or .xlsx file to write.")],
    renamed: Annotated[
        list[str] | None, typer.Option("--map", metavar="INPUT=COL", help="The column that holds a model's input.")
    ] = None,
    settings: AnalysisSettings = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    header: Header = None,
    read: Read = None,
    write: Write = None,
    as_json: Json = False,
) -> None:
    """Add a project's predictions to every row of a table."""
    from nnstudio.core import prediction
    from nnstudio.core.analysing import with_analysis_options
    from nnstudio.core.project_file import open_trained
    from nnstudio.core.reading import read_table
    from nnstudio.core.study import RunStudy
    from nnstudio.core.writing import write_table

    check_output(output, file)
    opened, run = open_trained(project, output)
    mapping, ctx = arguments.pairs(renamed), new_context(listener=ProgressLines())
    opened = with_analysis_options(opened, arguments.settings(settings))
    choices = validated(ReadChoices, arguments.reading(sheet, encoding, header, read))
    table = read_table(file, prediction.choices_for(run, choices, mapping), ctx.part(0, 3, Text("Reading…")))
    predicted = RunStudy(opened, run, ctx.part(1, 3, Text("Predicting"))).prediction(table, mapping)
    write_table(predicted.beside(table.frame), output, ctx.part(2, 3, Text("Saving")), arguments.settings(write))
    notes = [*table.source.notes, *predicted.notes]
    if as_json:
        print_json({"rows": len(table.frame), "columns": list(predicted.added), "notes": notes, "files": [str(output)]})
    else:
        print_notes(notes)
        print(tr("Saved {count} rows in {path}", count=len(table.frame), path=output))


def example(
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder to write in.")],
    domain: Annotated[str, typer.Argument(help="The domain's id.")] = "general",
    as_json: Json = False,
) -> None:
    """Write a domain's example data, its trained project and its predictions."""
    from nnstudio.api import Run
    from nnstudio.core import engine
    from nnstudio.core.examples import example_project
    from nnstudio.core.reading.media.saving import data_suffix, write_data
    from nnstudio.core.writing import write_table

    project, sample = example_project(domain)
    ends = (f"-data{data_suffix(sample.table)}", f"-new-rows{data_suffix(sample.new_rows)}", "-predictions.csv")
    files = [output / f"{domain}{end}" for end in (*ends, PROJECT_SUFFIX)]
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = Text("The folder “{folder}” cannot be made ({reason}).", folder=output, reason=error.strerror)
        raise UserError(message) from error
    assert project.table
    ctx = new_context(listener=ProgressLines())
    project = project.with_run(engine.train(project.table, project.recipe, ctx))
    run = Run(project, project.runs[0])
    predictions = run.forecast(future=sample.new_rows) if run.task == "forecasting" else run.predict(sample.new_rows)
    write_data(sample.table, files[0], ctx)
    write_data(sample.new_rows, files[1], ctx)
    write_table(predictions, files[2], ctx)
    run.save(files[-1])
    if not as_json:
        print(translate(sample.name))
    _print_run(run, files, as_json)


def _print_run(run: Run, files: list[Path], as_json: bool) -> None:
    board = run.leaderboard
    if as_json:
        fields = ("task", "inputs", "verdict", "scores", "baselines", "notes", "recipe")
        print_json(
            {name: getattr(run, name) for name in fields}
            | {"leaderboard": board.to_dict("records")}
            | {"files": [str(file) for file in files]}
        )
        return
    print(run.verdict, *run.notes, sep="\n")
    for target, scores in list(run.scores.items())[:MOST_PRINTED]:
        columns = [scores, *(baseline[target] for baseline in run.baselines.values())]
        rows = [[SCORES[id].title, *(SCORES[id].show(c[id]) if id in c else "–" for c in columns)] for id in scores]
        print()
        print_table([[target, tr("This model"), *run.baselines], *rows])
    if board.iloc[:, 0].nunique() > 1:
        print()
        print_table([list(board.columns), *([show(cell) for cell in row] for row in board.itertuples(index=False))])
    print("", *(tr("Saved {path}", path=file) for file in files), sep="\n")
