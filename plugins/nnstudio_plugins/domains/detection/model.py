"""The detector as a model, and the step that gives it each picture as one window."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Context, Dataset, Grid, ModelChoice, Picture, State, Text, UserError, View, option
from nnstudio.sdk.pictures.sizing import pixel_names, stacked
from nnstudio_plugins.domains.detection.classes import object_class
from nnstudio_plugins.domains.detection.stages import Stages
from nnstudio_plugins.domains.detection.training import train
from nnstudio_plugins.domains.detection.windows import PIXELS, WINDOW

if TYPE_CHECKING:
    from pandas import DataFrame

DOMAIN = "face-detection"
NETWORK = {
    "hidden": [32],
    "activation": "relu",
    "trainer": {"id": "adam", "options": {"rate": 0.02, "anneal": True, "shrink": 0.5}},
    "epochs": 20,
    "max_fail": 0,
}


class Window(sdk.Preprocessor):
    id = "detector-window"
    title = Text("Detector's window")
    summary = Text("Brings each picture to the detector's 21 × 18 grey pixels.")
    domains = (DOMAIN,)
    needs = "picture"
    order = 9

    def fit(self, columns: DataFrame, targets: DataFrame, ctx: Context) -> State:
        return {"name": picture_column(columns)}

    def transform(self, state: State, columns: DataFrame) -> DataFrame:
        from pandas import DataFrame

        return DataFrame(_inputs(columns[state["name"]].to_numpy()), columns.index, pixel_names(state["name"], WINDOW))


class Detector(sdk.Model):
    id = "detector"
    title = Text("Two-threshold detector")
    summary = Text("A template drops the background, a network settles most other windows, and AdaBoost the doubtful.")
    tasks = ("classification",)
    domains = (DOMAIN,)
    needs = "picture"
    order = 1

    class Options(sdk.Options):
        mirror: bool = option(
            True, Text("Learn mirror images"), Text("Turn this off if left and right matter, as in letters or arrows.")
        )
        rounds: int = option(
            2,
            Text("Rounds of hard negatives"),
            Text("How often the network is trained again with the background that it mistook for the object."),
            ge=0,
            le=10,
        )
        gamma: float = option(
            0.5, Text("Gamma"), Text("Under 1 lightens the shadows first. 1 changes nothing."), ge=0.1, le=3
        )
        components: int = option(
            100,
            Text("Principal components"),
            Text("How many numbers sum up a window's Gabor responses for the network."),
            ge=2,
            le=200,
        )
        network: ModelChoice = option(
            {"id": "bp", "options": NETWORK},
            Text("Model of the Gabor components"),
            Text("It sees every window that passes the template."),
            advanced=True,
        )
        second: ModelChoice = option(
            {"id": "adaboost", "options": {"trees": 50, "depth": 3, "features": 8}},
            Text("Model of the Haar features"),
            Text("It decides the windows between the two thresholds."),
            advanced=True,
        )

    def fit(self, data: Dataset, ctx: Context) -> State:
        cells = next(iter(data.media.values()), None)
        if cells is None or not np.array_equal(data.X, _inputs(cells)):
            raise UserError(
                Text("The detector prepares its own pictures. Make “{step}” the only step.", step=Window.title)
            )
        wanted = data.outputs.index(object_class(ctx.setup))
        objects, others = split_pictures(cells, data.Y[:, wanted] > 0)
        if not objects or not others:
            message = Text(
                "The training rows need pictures of “{name}” and pictures without it. Add more of the rarer kind.",
                name=data.outputs[wanted],
            )
            raise UserError(message)
        return train(self, objects, others, ctx) | {"object": wanted}

    def predict(self, state: State, X: Array) -> Array:
        stages = Stages(self, state)
        chances = stages.chances(stages.corrected(np.round(255 * X).astype(np.uint8)))[:, None]
        return np.where(np.arange(2) == state["object"], chances, 1 - chances)

    def views(self, state: State, data: Dataset) -> list[View]:
        template = state["template"].reshape(WINDOW)
        pixels = np.interp(template, [template.min(), template.max()], [0, 255]).astype(np.uint8)
        caption = Text("Least correlation: {value}", value=round(state["least_match"], 2))
        header = (Text("Round"), Text("Learned"), Text("Tried"), Text("Mistaken"))
        rows = tuple((number + 1, *counts) for number, counts in enumerate(state["rounds"].tolist()))
        return [
            sdk.Tiles(Text("Template"), (sdk.Tile(pixels, caption),), 168, wide=False),
            Grid(Text("Negative windows in training"), header, rows),
        ]


def picture_column(frame: DataFrame) -> str:
    names = sdk.names_of(frame, "picture")
    if len(names) != 1:
        message = Text(
            "A detector needs one column of pictures. Open a folder or zip that has a folder of patches of the object, "
            "and a folder of pictures without it."
        )
        raise UserError(message)
    return names[0]


def split_pictures(cells: Array, wanted: Array) -> tuple[list[Array], list[Array]]:
    """The pixels of the wanted cells, and of the others."""
    objects, others = ([c.pixels for c in cells[rows] if isinstance(c, Picture)] for rows in (wanted, ~wanted))
    return objects, others


def _inputs(cells: Array) -> Array:
    """A blank is black, which is no object."""
    return np.nan_to_num(stacked(cells, WINDOW)).reshape(len(cells), PIXELS).astype(float)
