"""A vehicle's type, from a table of its measures or from a side view."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Domain, Example, Picture, Role, Text, hookimpl, media_column
from nnstudio.sdk.application import classic_bp
from nnstudio.sdk.text import translate

if TYPE_CHECKING:
    from pandas import DataFrame

# In metres: the length and the height; then the top edge from nose to tail, as shares of those.
BODIES = {
    Text("Car"): (4.5, 1.5, ((0, 0.5), (0.24, 0.64), (0.4, 1), (0.7, 1), (0.85, 0.7), (1, 0.66))),
    Text("Van"): (5.0, 2.0, ((0, 0.46), (0.14, 0.6), (0.3, 1), (0.8, 1), (0.96, 0.9), (1, 0.6))),
    Text("Bus"): (9.5, 3.1, ((0, 0.6), (0.02, 0.94), (0.1, 1), (0.8, 1), (0.97, 1), (1, 0.9))),
    Text("Lorry"): (7.0, 2.8, ((0, 0.55), (0.06, 1), (0.26, 1), (0.27, 0.62), (0.9, 0.62), (1, 0.62))),
}
WIDTH, HEIGHT, EACH = 128, 64, 50
TYPE = Role(
    "target",
    Text("Vehicle type"),
    Text("The class to learn. For pictures it is the name of their folder."),
    headers=("class", "type", "vehicle class", "label", "车型", "类别", "车辆类型"),
    kind=None,
    required=True,
)
THREE = {"steps.silhouette.measures": "classic"}


class VehicleType(Domain):
    id = "vehicle-type"
    title = Text("Vehicle recognition")
    summary = Text("Tell cars, vans, buses and lorries apart, from measures of their outlines or from side views.")
    group = Text("Pictures")
    order = 61
    guide = (
        Text("Give it a table with a row of measures for each vehicle, or a folder of side views for each type."),
        Text("A side view must show one whole vehicle on a plain background. It may face either way."),
        Text("To check the outlines that it finds, select the first step on the Model page and press Preview."),
    )
    roles = (TYPE,)
    reading: ClassVar = {"picture_side": 128}
    tabs = ("mistakes", "classify-picture")
    presets = (
        classic_bp(
            "classic",
            Text("Classic BP, momentum"),
            Text("Eight hidden units. Of a side view it takes three ratios."),
            8,
            {"model.trainer": "gdm", "model.trainer.rate": 0.5, "model.max_fail": 0, **THREE},
        ),
        classic_bp(
            "classic-cg",
            Text("Classic BP, conjugate gradient"),
            Text("The same network with a quicker trainer."),
            8,
            {"model.trainer": "cgf", **THREE},
        ),
    )
    comparison = ("classic", "classic-cg")

    def settings(self) -> dict[str, Any]:
        return {"task": "classification", "steps": ["silhouette", "calendar", "fill", "encode", "scale"]}

    def blank_sheet(self) -> DataFrame:
        from pandas import DataFrame

        names = (Text("Roof to length"), Text("Roof to height"), Text("Front to back"), TYPE.title)
        return DataFrame(columns=[translate(name) for name in names])

    def example(self) -> Example:
        from pandas import DataFrame

        rng, types = np.random.default_rng(0), [*BODIES] * (EACH + 2)
        cells = [Picture(f"{number + 1:03}.png", side_view(*BODIES[each], rng)) for number, each in enumerate(types)]
        table, known = DataFrame({"Picture": media_column(cells), str(TYPE.title): [*map(str, types)]}), 4 * EACH
        new = table[["Picture"]][known:].reset_index(drop=True)
        name = Text("{title} (simulated)", title=self.title)
        example = Example(name, table[:known], (str(TYPE.title),), new, tables={"new-pictures": new})
        return example.translated([Text("Picture"), TYPE.title, *BODIES])


def side_view(length: float, height: float, top: tuple[tuple[float, float], ...], rng: np.random.Generator) -> Array:
    """A body of about these proportions on two wheels, at any distance and facing either way."""
    scale = rng.uniform(0.6, 0.9) * WIDTH
    tall = min(scale * height / length * rng.lognormal(0, 0.12), HEIGHT - 10)
    x = (np.arange(WIDTH) - rng.uniform(2, WIDTH - scale - 2)) / scale
    y = (HEIGHT - rng.uniform(3, 7) - np.arange(HEIGHT)[:, None]) / tall
    along, up = np.array(top).T
    along[1:-1] = np.sort(np.clip(along[1:-1] + rng.normal(0, 0.04, len(along) - 2), 0, 1))
    up = np.minimum(up + rng.normal(0, 0.07, len(up)), 1)
    radius = 0.14 * np.sqrt(length) / height
    body = (y > radius) & (y < np.interp(x, along, up, 0, 0))
    wheels = [np.hypot((x - at) * scale / tall, y - radius) < radius for at in rng.normal([0.19, 0.78], 0.02)]
    pixels = np.where(body[..., None], rng.uniform(20, 120, 3), rng.uniform(205, 240))
    pixels[np.any(wheels, axis=0)] = 35
    return np.clip(pixels + rng.normal(0, 4, (HEIGHT, WIDTH, 1)), 0, 255).astype(np.uint8)[:, :: rng.choice([1, -1])]


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [VehicleType]
