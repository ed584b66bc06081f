"""The tab that finds the object in new pictures, and the columns that it adds to their predictions."""

from __future__ import annotations

from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Box, Grid, Note, Picture, Slot, Study, Text, Tile, Tiles, View, option, percent
from nnstudio_plugins.domains.detection.classes import object_class
from nnstudio_plugins.domains.detection.model import DOMAIN, Detector, picture_column
from nnstudio_plugins.domains.detection.stages import FEWEST, LEAST_LOWER, LOWER, UPPER, Finding, Scan, Stages
from nnstudio_plugins.domains.detection.windows import box_shape

if TYPE_CHECKING:
    from pandas import DataFrame

SCENES = Slot("scenes", Text("Pictures"), Text("A picture to search, or a folder or zip of them."))
STAGES = (Text("Template"), Text("Gabor + BP"), Text("Haar + AdaBoost"))
MOST_LISTED = 500


class DetectorTab(sdk.Analysis):
    tasks = ("classification",)
    domains = (DOMAIN,)
    needs = "picture"
    order = 1

    def applies(self, study: Study) -> bool:
        return isinstance(study.model.plugin, Detector)


class Find(DetectorTab):
    id = "find"
    title = Text("Find")
    summary = Text("Drop a picture here. Windows between the two thresholds are doubtful, and go on to AdaBoost.")
    page = "use"
    slots = (SCENES,)

    class Options(sdk.Options):
        picture: int = option(0, Text("Show"), Text("Which of the pictures to search."), ge=0)
        lower: float = option(
            LOWER,
            Text("Reject below"),
            Text("The network drops windows with less chance than this. Raise it for fewer false alarms."),
            ge=LEAST_LOWER,
            le=1,
            slider=0.01,
        )
        upper: float = option(
            UPPER,
            Text("Accept above"),
            Text("The network accepts windows with more chance than this, without asking AdaBoost."),
            ge=LEAST_LOWER,
            le=1,
            slider=0.01,
        )
        fewest: int = option(
            FEWEST,
            Text("Windows a box"),
            Text("A box needs this many accepted windows on top of each other. Fewer finds more, rightly or not."),
            ge=1,
            le=50,
            advanced=True,
        )

    def choices(self, study: Study) -> dict[str, Any]:
        names = [picture.name for picture in _pictures(study)[:MOST_LISTED]]
        return {"picture": list(enumerate(names)) * (len(names) > 1)}

    def views(self, study: Study) -> list[View]:
        if not (pictures := _pictures(study)):
            return [Note(Text("Drop a picture on this page, or choose one with “Pictures…”."), "info")]
        picture = pictures[self.options.picture if self.options.picture < len(pictures) else 0]
        stages, key = Stages(study.model.plugin, study.model.state), sha256(picture.pixels.tobytes()).hexdigest()
        scan = study.remembered(f"scan {key} {picture.pixels.shape}", lambda: stages.scan(picture.pixels, study.ctx))
        found = self.found(stages, scan)
        boxes = tuple(Box(x, y, w, h, str(number + 1)) for number, (x, y, w, h) in enumerate(found.boxes.tolist()))
        title = Text("“{name}” found: {count}", name=object_class(study.setup), count=len(boxes))
        width, height = np.round(picture.shrunk * box_shape(stages.state["tallness"])).astype(int)
        detail = Text("The smallest that it can find here: {width} × {height} pixels", width=width, height=height)
        header = (
            Text("Box"),
            Text("Left"),
            Text("Top"),
            Text("Width"),
            Text("Height"),
            Text("Chance"),
            Text("Windows"),
        )
        lines = zip(_in_file(found.boxes, picture), found.chances, found.votes.tolist(), strict=True)
        rows: tuple[Any, ...] = tuple(
            (k + 1, *box, percent(chance, 0), votes) for k, (box, chance, votes) in enumerate(lines)
        )
        views: list[View] = [
            Tiles(title, (Tile(picture.pixels, picture.name, detail, boxes=boxes),), 400, wide=False),
            Grid(
                Text("Windows at each stage"),
                (Text("Stage"), Text("Seen"), Text("Rejected"), Text("Accepted")),
                tuple((stage, *counts) for stage, counts in zip(STAGES, found.counts.tolist(), strict=True)),
            ),
            Grid(Text("Boxes, in the file's own pixels"), header, rows),
        ]
        if self.options.lower > self.options.upper:
            views.append(Note(Text("The thresholds have crossed, so “Reject below” serves as both."), "info"))
        return views

    def found(self, stages: Stages, scan: Scan) -> Finding:
        options = self.options
        return stages.find(scan, options.lower, max(options.lower, options.upper), options.fewest)

    def columns(self, study: Study, rows: DataFrame, outputs: Array) -> dict[str, Any]:
        """A scene's class is whether anything was found in it. A patch keeps its own, and has no count."""
        stages, cells = Stages(study.model.plugin, study.model.state), rows[picture_column(rows)]
        wanted, chances = stages.state["object"], outputs[:, stages.state["object"]].copy()
        counts, boxes, is_object = np.full(len(rows), np.nan), [""] * len(rows), chances > 0.5
        for row, cell in enumerate(cells):
            study.ctx.report(row / len(rows))
            if isinstance(cell, Picture) and not _is_patch(cell, study.learned["patch"], stages.state["tallness"]):
                found = self.found(stages, stages.scan(cell.pixels, study.ctx))
                places = _in_file(found.boxes, cell)
                chances[row], is_object[row] = found.chances.max(initial=0), bool(places)
                counts[row], boxes[row] = len(places), "; ".join(" ".join(map(str, box)) for box in places)
        if np.isnan(counts).all():
            return {}
        from pandas import Index, array

        names = study.result.outputs
        return {
            f"{study.result.targets[0]}_predicted": Index(study.classes).take(np.where(is_object, wanted, 1 - wanted)),
            f"probability_{names[wanted]}": chances,
            f"probability_{names[1 - wanted]}": 1 - chances,
            "found": array(counts, "Int64"),
            "boxes": boxes,
        }


def _pictures(study: Study) -> list[Picture]:
    rows = study.attached(SCENES)
    return [] if rows is None else [cell for name in sdk.names_of(rows, "picture") for cell in rows[name].dropna()]


def _in_file(boxes: Array, picture: Picture) -> list[list[int]]:
    return np.round(boxes * picture.shrunk).astype(int).tolist()


def _is_patch(picture: Picture, longest: float, tallness: float) -> bool:
    """Whether it is too small to search, or has about the size and shape of the training patches."""
    height, width = picture.pixels.shape[:2]
    alike = max(height, width) * picture.shrunk <= 1.5 * longest and 0.8 < height / width / tallness < 1.25
    return alike or bool((box_shape(tallness, 2) > (width, height)).all())
