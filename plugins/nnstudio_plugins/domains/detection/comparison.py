"""The cascade beside each of its stages alone, on scenes composed of patches that were held out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from time import perf_counter

import numpy as np

from nnstudio.sdk import Array, Box, Cell, Context, Grid, Note, Study, Text, Tile, Tiles, UserError, View, percent
from nnstudio.sdk.pictures.sizing import Size
from nnstudio_plugins.domains.detection.classes import class_names, object_class
from nnstudio_plugins.domains.detection.find import STAGES, DetectorTab, Find
from nnstudio_plugins.domains.detection.model import picture_column, split_pictures
from nnstudio_plugins.domains.detection.scenes import ACROSS, DOWN, Scene, compose
from nnstudio_plugins.domains.detection.stages import Stages
from nnstudio_plugins.domains.detection.windows import merged

SCENE = Size(240, 320, 1)
MOST_SCENES, SHOWN = 8, 4
Search = Callable[[Stages, Array], Array]  # from a scene's pixels to boxes


@dataclass(frozen=True)
class Tally:
    scenes: list[Scene]
    boxes: list[Array]
    seconds: float  # a scene

    @property
    def objects(self) -> int:
        return sum(len(scene.objects) for scene in self.scenes)

    @property
    def found(self) -> int:
        return sum(int(scene.found(boxes).sum()) for scene, boxes in zip(self.scenes, self.boxes, strict=True))

    @property
    def false_alarms(self) -> int:
        return sum(map(len, self.boxes)) - self.found


class Comparison(DetectorTab):
    id = "detector-stages"
    title = Text("Stages")
    summary = Text("The cascade beside each stage alone, on scenes composed of patches that it had not seen.")

    def applies(self, study: Study) -> bool:
        return super().applies(study) and study.result.held_out is not None

    def views(self, study: Study) -> list[View]:
        find = study.analysis(Find.id)
        settings = find.options.model_dump(exclude={"picture"})
        whole = study.remembered(f"cascade {settings}", lambda: cascade(study, find))
        tallies = {Text("Cascade"): whole}
        for index, stage in enumerate(STAGES):
            search = partial(_alone, index, settings["fewest"], study.ctx)
            tally = study.remembered(f"stage {index} {settings['fewest']}", partial(_tally, study, search))
            tallies[Text("{stage} alone", stage=stage)] = tally
        header = (
            Text("Method"), Text("Found"), Text("Detection rate"), Text("False boxes"), Text("Time a scene (ms)")
        )  # fmt: skip
        rows = tuple(
            (
                Cell(name, "total" if tally is whole else ""),
                tally.found,
                percent(tally.found / tally.objects, 0),
                tally.false_alarms,
                round(1000 * tally.seconds),
            )
            for name, tally in tallies.items()
        )
        title = Text("Objects: {count}, in {scenes} scenes of 320 × 240", count=whole.objects, scenes=len(whole.scenes))
        note = Text(
            "The cascade has the thresholds of the Find tab. Alone, a stage judges every window: the template accepts "
            "those that match as well as the median training patch, and the others those with over 50% chance."
        )
        tiles = tuple(map(_tile, whole.scenes[:SHOWN], whole.boxes))
        return [Grid(title, header, rows), Tiles(Text("What the cascade found"), tiles, 212), Note(note)]


def cascade(study: Study, find: Find) -> Tally:
    return _tally(study, lambda stages, pixels: find.found(stages, stages.scan(pixels, study.ctx)).boxes)


def _alone(stage: int, fewest: int, ctx: Context, stages: Stages, pixels: Array) -> Array:
    judge, least = ((stages.match, stages.state["usual_match"]), (stages.network, 0.5), (stages.boosted, 0.5))[stage]
    judged = [(boxes, judge(windows)) for windows, boxes in stages.levels(pixels, ctx)]
    boxes, scores = map(np.concatenate, zip(*judged, strict=True))
    return merged(boxes[scores > least], scores[scores > least], fewest)[0]


def _tally(study: Study, search: Search) -> Tally:
    tests = list(islice(_tests(study), MOST_SCENES))
    if not tests:
        raise UserError(Text("The test rows need patches of the object and pictures without it. Add more of each."))
    began = perf_counter()
    boxes = [search(stages, scene.pixels) for stages, scene in tests]
    return Tally([scene for _, scene in tests], boxes, (perf_counter() - began) / len(tests))


def _tests(study: Study) -> Iterator[tuple[Stages, Scene]]:
    """Scenes of each split's test rows alone, with the model of that split."""
    rng, each = study.ctx.rng(), ACROSS * DOWN
    for model, rows in study.tested():
        wanted = class_names(rows[study.setup.targets[0]]) == object_class(study.setup)
        objects, others = split_pictures(rows[picture_column(rows)].to_numpy(), wanted)
        objects = [objects[k] for k in rng.permutation(len(objects))] if others else []
        for first in range(0, len(objects), each):
            scene = compose(objects[first : first + each], others, model.state["tallness"], SCENE, rng)
            yield Stages(model.plugin, model.state), scene


def _tile(scene: Scene, boxes: Array) -> Tile:
    right = scene.found(boxes)
    drawn = tuple(
        Box(x, y, w, h, "" if hit else Text("false alarm"), int(not hit))
        for (x, y, w, h), hit in zip(boxes.tolist(), right, strict=True)
    )
    caption = Text("Found {found} of {count}", found=right.sum(), count=len(scene.objects))
    return Tile(scene.pixels, caption, Text("False alarms: {count}", count=(~right).sum()), boxes=drawn)
