"""Sorting pictures into classes, learned from one folder for each."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Domain, Example, Picture, Preset, Role, Text, hookimpl, media_column

FLAWLESS, SCRATCHED, PITTED, RUSTY = SURFACES = Text("Flawless"), Text("Scratched"), Text("Pitted"), Text("Rusty")
PICTURE, CLASS = Text("Picture"), Text("Class")
SIDE, EACH, NEW = 24, 75, 8
# The pixels come last, so that the steps for any other columns leave them alone.
STEPS = ["resize", "calendar", "fill", "encode", "scale", "pixels"]


class ImageClasses(Domain):
    id = "image-classes"
    title = Text("Image classes")
    summary = Text("Sort pictures into classes, learned from one folder of examples for each class.")
    group = Text("Pictures")
    order = 60
    guide = (
        Text("Open a folder or zip that holds one folder of pictures for each class. Sizes and colours may differ."),
        Text("Give it 50 or more pictures of each class, each filled by its subject: they are shrunk to 32 pixels."),
        Text("It knows only your pictures. It suits digits, parts and surfaces; varied photos need thousands."),
    )
    roles = (
        Role(
            "target",
            CLASS,
            Text("The class to learn. For pictures it is the name of their folder."),
            headers=("label", "category", "digit", "类别", "标签", "分类"),
            kind=None,
            required=True,
        ),
    )
    reading: ClassVar[Mapping[str, Any]] = {"holds": "pictures"}
    default_for = "picture"
    tabs = ("mistakes", "classify-picture")
    presets = (
        Preset(
            "photos",
            Text("CNN for photos"),
            {"model.mirror": True},
            Text("It also learns from mirrored pictures. Not for digits, letters or arrows."),
        ),
        Preset(
            "classic",
            Text("Classic CNN, momentum"),
            {"model.trainer": "sgdm", "model.hidden": [64]},
            Text("With a dense layer, trained by momentum 0.9 with weight decay 0.0005."),
        ),
        Preset(
            "bp",
            Text("BP on the pixels"),
            {
                "model": "bp",
                "model.hidden": [100],
                "model.activation": "relu",
                "model.epochs": 20,
                "model.max_fail": 0,
                "model.trainer": "adam",
                "model.trainer.rate": 0.0005,
                "model.trainer.batch_size": 32,
                "model.trainer.anneal": True,
            },
            Text("An ordinary network of 100 hidden units, to which each pixel is a separate input."),
        ),
    )
    comparison = ("bp",)

    def settings(self) -> dict[str, Any]:
        return {"task": "classification", "model": "cnn", "steps": STEPS}

    def example(self) -> Example:
        from pandas import DataFrame

        rng, surfaces = np.random.default_rng(0), [*SURFACES] * (EACH + NEW // len(SURFACES))
        cells = [Picture(f"{number:03}.png", steel(each, rng)) for number, each in enumerate(surfaces, 1)]
        table = DataFrame({str(PICTURE): media_column(cells), str(CLASS): [*map(str, surfaces)]})
        new = table.iloc[-NEW:, :1].reset_index(drop=True)
        name, settings = (
            Text("Steel surfaces (simulated)"),
            {"validation.method": "holdout", "model.filters": [8, 16, 32]},
        )
        example = Example(name, table[:-NEW], (str(CLASS),), new, settings, {"new-pictures": new})
        return example.translated((PICTURE, CLASS, *SURFACES))


def steel(surface: str, rng: np.random.Generator) -> Array:
    """A patch of brushed steel under uneven light, with any flaw at a random place."""
    y, x = np.mgrid[:SIDE, :SIDE] - rng.uniform(4, SIDE - 5, (2, 1, 1))
    light = rng.uniform(135, 185) + rng.normal(0, 0.6) * x + rng.normal(0, 0.6) * y + rng.normal(0, 3, (SIDE, 1))
    strength, colour = rng.uniform(0.25, 0.7), np.full(3, 40.0)
    if surface == SCRATCHED:
        turn = np.exp(1j * rng.uniform(0, np.pi)) * (x + 1j * y)
        cover = np.exp(-((turn.imag / 0.8) ** 2) - (turn.real / rng.uniform(6, 14)) ** 4)
    elif surface == PITTED:
        pits = rng.normal(0, 4, (rng.integers(3, 8), 2))
        cover = np.max([np.exp(-((x - across) ** 2 + (y - down) ** 2) / 1.8) for across, down in pits], axis=0)
    elif surface == RUSTY:
        cover = np.exp(-(((x / rng.uniform(3, 7)) ** 2 + (y / rng.uniform(3, 7)) ** 2) ** 2))
        colour = np.array([150.0, 80, 35])
    else:
        cover = np.zeros_like(x)
    metal = light[..., None] * rng.normal([0.97, 1, 1.04], 0.012)
    pixels = metal + strength * cover[..., None] * (colour - metal) + rng.normal(0, 3, (SIDE, SIDE, 1))
    return np.clip(pixels, 0, 255).astype(np.uint8)


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [ImageClasses]
