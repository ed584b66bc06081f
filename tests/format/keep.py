"""Saves a project of each kind, with new rows and their predictions, in a folder named for the format's version.

Run it once for each version. The files of a released version are never written again.
"""

from dataclasses import replace
from pathlib import Path

from nnstudio.api import Run
from nnstudio.core import engine
from nnstudio.core.examples import example_project
from nnstudio.core.project_file import FORMAT
from nnstudio.core.reading.media.saving import write_data
from nnstudio.core.registry import new_context
from nnstudio.core.settings import with_settings
from nnstudio.core.writing import write_table

# A domain's simulated example, how many of its rows to keep so that the file is small, and settings.
KINDS = {
    "regression": ("general", 100, {"model.effort": "quick"}),
    "classification": ("small-loan-risk", 200, {"model": "bp"}),
    "clustering": (
        "general",
        100,
        {"targets": [], "ignore": ["Strength (MPa)"], "task": "clustering", "model": "kmeans"},
    ),
    "forecasting": ("economic-growth", None, {}),
    "hospital": ("hospital-budget", None, {}),
    "dam": ("dam-deformation", None, {}),
    "credit": ("credit-default", 1000, {}),
    "gas": ("gas-load", 400, {"model": "bp", "model.hidden": [4]}),
    "recordings": ("gas-regulator-fault", 45, {}),
    "pictures": ("image-classes", 40, {"model.filters": [4, 8], "model.epochs": 5}),
    "detector": ("face-detection", 40, {}),
}


def keep(kind, domain, count, settings, folder):
    (project, example), ctx = example_project(domain), new_context()
    frame = project.table.frame
    if count:
        frame = frame[-count:] if project.recipe.forecasts else frame.sample(count, random_state=0).sort_index()
        frame = frame.reset_index(drop=True)
    recipe = with_settings(project.recipe, settings | {"validation.method": "holdout"})
    project = replace(project, table=replace(project.table, frame=frame), recipe=recipe)
    project = project.with_run(engine.train(project.table, recipe, ctx))
    run, rows = (
        Run(project, project.run),
        folder / f"{kind}-rows.{'zip' if 'picture' in project.table.media else 'csv'}",
    )
    run.save(folder / f"{kind}.nnstudio")
    forecasts = run.task == "forecasting"
    write_data(example.new_rows if forecasts else example.new_rows[:4], rows, ctx)
    predicted = run.forecast(future=rows, fill=True) if forecasts else run.predict(rows)
    write_table(predicted[:40], folder / f"{kind}-expected.csv", ctx)


if __name__ == "__main__":
    (folder := Path(__file__).with_name(str(FORMAT))).mkdir()
    for kind, case in KINDS.items():
        keep(kind, *case, folder)
