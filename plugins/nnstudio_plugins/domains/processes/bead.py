"""The bead's cross-section, beside the What if tab's sliders."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Dials, Event, Figure, Figures, Note, Plot, Response, Series, Study, Text, View, option
from nnstudio.sdk.options import AnalysisChoice

SIZES = {"width": "width|wide|宽", "height": "height|high|reinforce|高", "depth": "depth|deep|penetrat|深"}
ACROSS = np.linspace(-1, 1, 41)


def _size_option(title: str) -> Any:
    return option(None, title, Text("The target that holds this size of the bead."), labels={"": Text("None")})


class Bead(sdk.Analysis):
    id = "bead"
    title = Text("Bead")
    summary = Text("Drag a setting. The sizes are predicted; the outline between them is drawn as two parabolas.")
    tasks = ("regression",)
    domains = ("weld-bead",)
    page = "use"
    order = 5

    class Options(sdk.Options):
        target: str | None = option(None, Text("Curves show"), Text("Which size is drawn above the sliders."))
        width: str | None = _size_option(Text("Width"))
        height: str | None = _size_option(Text("Height"))
        depth: str | None = _size_option(Text("Depth"))
        values: dict[str, float | str] = sdk.kept({})

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        """The sizes are asked for only if a target's name does not say which it is."""
        names = [(name, name) for name in study.result.targets]
        unclear = len(set(_named(study).values())) < min(len(names), len(SIZES))
        return {"target": names * (len(names) > 1)} | dict.fromkeys(SIZES, names * unclear)

    def views(self, study: Study) -> list[View]:
        targets, margins = study.result.targets, study.result.margins
        options = {"target": self.options.target, "values": self.options.values}
        profiler = study.ctx.create(AnalysisChoice(id="profiler", options=options))
        figures, dials, *rest = profiler.views(study)
        assert isinstance(dials, Dials)
        outputs = profiler.predicted(study)
        sizes = tuple(
            Figure(name, f"{value:z.2f} ± {margin:z.2f}", Text("With its 95% band, from the errors on unseen rows."))
            for name, value, margin in zip(targets, outputs, margins, strict=True)
        )
        chosen = _named(study) | {size: name for size in SIZES if (name := getattr(self.options, size)) in targets}
        picture: View = Note(
            Text("To draw the bead, choose the target that is its width, and its height or depth."), "info"
        )
        if "width" in chosen and len(chosen) > 1:
            picture = _section(study, outputs, {size: targets.index(name) for size, name in chosen.items()})
        return [Figures((*sizes, figures.items[-1])), picture, replace(dials, wide=False), *rest]

    def respond(self, study: Study, event: Event) -> Response:
        return Response({"values": {}})


def _named(study: Study) -> dict[str, str]:
    found = {
        size: [name for name in study.result.targets if re.search(words, name, re.I)] for size, words in SIZES.items()
    }
    return {size: names[0] for size, names in found.items() if len(names) == 1}


def _section(study: Study, outputs: Array, positions: dict[str, int]) -> Plot:
    held = study.result.held_out
    seen = held.actual if held else outputs[None]
    signs = np.where(np.nanmedian(seen, axis=0) < 0, -1, 1)  # some record the depth as a negative number

    def sizes(values: Array) -> list[float]:
        return [max(float(values[positions[size]]), 0) if size in positions else 0 for size in SIZES]

    def outline(values: Array) -> tuple[Array, Array]:
        width, height, depth = sizes(values)
        return np.append(ACROSS, -ACROSS) * width / 2, np.append(height * (1 - ACROSS**2), -depth * (1 - ACROSS**2))

    widest = np.nanmax(signs * seen, axis=0) + study.result.margins
    width, _, depth = sizes(widest)
    (x, y), half = outline(signs * outputs), len(ACROSS)
    # The plate is as large as the largest bead, so that the axes hold still while a slider moves.
    plate = np.array([-0.55, 0.55]) * width
    series = (
        Series("band", Text("Plate"), plate, np.full(2, -1.15 * depth), upper=np.zeros(2), colour=0),
        Series("band", "", x[:half], y[half:], upper=y[:half], colour=1),
        Series("line", Text("Bead"), x, y, colour=1),
        Series("guide", Text("At most (95%)"), *outline(signs * outputs + study.result.margins)),
    )
    return Plot(Text("Cross-section"), Text("Across the weld"), Text("Above the plate"), series, to_scale=True)
