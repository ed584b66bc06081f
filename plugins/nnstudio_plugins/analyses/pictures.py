"""Pictures with the classes that a model gives them: its mistakes, and new ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Array,
    HeldOut,
    Note,
    Picture,
    Plot,
    Series,
    Slot,
    Study,
    Text,
    Tile,
    Tiles,
    View,
    hookimpl,
    media_names,
    names_of,
    option,
    percent,
)

MOST_TILES, MOST_BARS = 120, 8
NEW_PICTURES = Slot("new-pictures", Text("New pictures"), Text("One picture, or a folder or zip of them."))


class Mistakes(sdk.HeldOutAnalysis):
    id = "mistakes"
    title = Text("Mistakes")
    summary = Text(
        "Unseen pictures that were given the wrong class, the surest first. Some may be in the wrong folder."
    )
    tasks = ("classification",)
    needs = "picture"
    in_report = False  # it would hand over the pictures themselves
    order = 9

    class Options(sdk.Options):
        actual: str = option("", Text("Actual class"), Text("Show the mistakes in just this class."))

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        return {"actual": [("", Text("All classes")), *((name, name) for name in study.result.outputs)]}

    def held_out_views(self, study: Study, held: HeldOut) -> list[View]:
        classes, table = study.result.outputs, study.table()
        actual, given, sure = held.actual.argmax(axis=1), held.predicted.argmax(axis=1), held.predicted.max(axis=1)
        cells = table.loc[held.rows, names_of(table, "picture")[0]]
        shown = cells.notna().to_numpy(copy=True)
        if self.options.actual in classes:
            shown &= actual == classes.index(self.options.actual)
        wrong = np.flatnonzero(shown & (actual != given))
        if not len(wrong):
            return [Note(Text("All {count} unseen pictures were given the right class.", count=shown.sum()))]
        tiles = tuple(
            Tile(
                cells.iloc[k].pixels,
                _guess(classes, held.predicted[k]),
                Text("Actual: {name}", name=classes[actual[k]]),
                "alarm",
                row=int(held.rows[k]),
            )
            for k in wrong[np.argsort(-sure[wrong], kind="stable")][:MOST_TILES]
        )
        return [Tiles(Text("Wrong: {count} of {rows} pictures", count=len(wrong), rows=shown.sum()), tiles, 104)]


class ClassifyPicture(sdk.Analysis):
    id = "classify-picture"
    title = Text("New picture")
    summary = Text("Drop a picture here to see its class. To save the classes of many, use “Many rows”.")
    tasks = ("classification",)
    needs = "picture"
    page = "use"
    in_report = False
    slots = (NEW_PICTURES,)
    order = 5

    def views(self, study: Study) -> list[View]:
        rows, classes = study.attached(NEW_PICTURES), study.result.outputs
        if rows is None or not media_names(rows):
            return [Note(Text("Drop a picture on this page, or choose one with “New pictures…”."), "info")]
        name = media_names(rows)[0]
        known = rows[rows[name].notna()]
        chances = study.predict(known[:MOST_TILES])[[f"probability_{each}" for each in classes]].to_numpy()
        pairs: list[tuple[Picture, Array]] = list(zip(known[name], chances, strict=False))
        tiles = tuple(Tile(cell.pixels, _guess(classes, own), cell.name) for cell, own in pairs)
        if len(tiles) > 1:
            return [Tiles(Text("Pictures: {count} of {rows}", count=len(tiles), rows=len(rows)), tiles, 104)]
        best = np.argsort(-chances[0], kind="stable")[:MOST_BARS]
        bars = Series("bars", "", np.arange(len(best)), 100 * chances[0][best])
        names = tuple(classes[k] for k in best)
        return [
            Note(Text("Most likely: {guess}", guess=tiles[0].caption), "lead"),
            Tiles(Text("Picture"), tiles, 280, wide=False),
            Plot(
                Text("Probabilities"), Text("Class"), Text("Probability (%)"), (bars,), categories=names, sideways=True
            ),
        ]


def _guess(classes: Sequence[str], chances: Array) -> str:
    return Text("{name} ({share})", name=classes[int(chances.argmax())], share=percent(chances.max(), 0))


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Mistakes, ClassifyPicture]
