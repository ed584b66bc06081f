"""The card that finds faces, or any object, from the user's own patches."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Conclusion, Example, Figure, Picture, Setup, State, Study, Text, Tidied, UserError, option
from nnstudio_plugins.domains.detection import drawn
from nnstudio_plugins.domains.detection.classes import class_names, find_object, object_class
from nnstudio_plugins.domains.detection.comparison import cascade
from nnstudio_plugins.domains.detection.find import SCENES, Find
from nnstudio_plugins.domains.detection.model import DOMAIN, Detector, Window, picture_column
from nnstudio_plugins.domains.detection.windows import LONGEST_SIDE

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_TALLNESS = 8
WORDS = (Text("Picture"), Text("Class"), Text("face"), Text("background"))


class FaceDetection(sdk.Domain):
    id = DOMAIN
    title = Text("Face and object detection")
    summary = Text("Find faces, or any object, in pictures and draw boxes round them. It learns from your own patches.")
    group = Text("Pictures")
    order = 62
    guide = (
        Text(
            "Give it a folder with two folders inside: patches cut closely round the object, and pictures without it."
        ),
        Text("Use 100 patches or more, cut alike. Large pictures without the object are best against false alarms."),
        Text("It finds an upright object seen from one side, from about 20 pixels across. It cannot tell who is who."),
    )
    reading: ClassVar[dict[str, Any]] = {"holds": "pictures", "picture_side": LONGEST_SIDE}
    tabs = ("mistakes",)
    headings = (Text("found"), Text("boxes"))
    without_tabs = ("classify-picture", "grades", "more-data", "worst")
    presets = (
        sdk.Preset(
            "classic",
            Text("Classic detector"),
            {
                "model.network": {"id": "bp", "options": {"trainer": "scg"}},
                "model.second.depth": 1,
                "model.second.trees": 150,
            },
            Text(
                "The same three stages, with ten tanh units in the network and one Haar feature in each weak learner."
            ),
        ),
    )
    comparison = ("classic",)

    class Options(sdk.Options):
        object: str | None = option(
            None,
            Text("Object to find"),
            Text("The folder of its patches. Automatic goes by the folders' names, or else takes the rarer patches."),
        )

    def settings(self) -> dict[str, Any]:
        return {"task": "classification", "steps": [Window.id], "model": Detector.id, "validation.method": "holdout"}

    def choices(self, frame: DataFrame, setup: Setup) -> dict[str, Any]:
        names = np.unique(class_names(frame[setup.targets[0]])).tolist() if setup.targets else []
        return {"object": [(name, name) for name in names[:50] if name]}

    def tidy(self, frame: DataFrame, setup: Setup, learned: State | None) -> Tidied:
        if learned is not None or not setup.targets:
            return Tidied(frame)
        cells, target = frame[picture_column(frame)].to_numpy(), setup.targets[0]
        classes = class_names(frame[target])
        wanted = find_object(classes, cells, self.options.object)
        sides = np.array(
            [np.multiply(c.pixels.shape[:2], c.shrunk) for c in cells[classes == wanted] if isinstance(c, Picture)]
        )
        if not 1 / MOST_TALLNESS <= np.median(sides[:, 0] / sides[:, 1]) <= MOST_TALLNESS:
            message = Text(
                "The patches of “{name}” are over {most} times as long as wide. Cut them squarer.",
                name=wanted,
                most=MOST_TALLNESS,
            )
            raise UserError(message)
        notes = [Text("The object to find is “{name}”.", name=wanted)]
        others = (classes != wanted) & (classes != "")
        if len(set(classes[others])) > 1:
            usual = frame[target][others].mode().iloc[0]
            frame = frame.assign(**{target: frame[target].mask(others, usual)})
            notes.append(Text("All other classes count as “{name}”.", name=usual))
        setup = replace(setup, domain=setup.domain | {"object": wanted})
        return Tidied(frame, setup, {"patch": float(np.quantile(sides.max(axis=1), 0.95))}, notes=tuple(notes))

    def conclude(self, study: Study) -> Conclusion:
        """A scene has tens of thousands of windows, so the accuracy on patches would flatter a detector."""
        find = study.analysis(Find.id)
        if not find.applies(study):
            return Conclusion(
                warning=Text("Only “{model}” can search scenes. This model sorts patches.", model=Detector.title)
            )
        try:
            tally = cascade(study, find)
        except UserError as error:
            return Conclusion(warning=error.message)
        sentence = Text(
            "In scenes composed of unseen patches it found {found} of {count} “{name}”. False alarms: {alarms}.",
            found=tally.found,
            count=tally.objects,
            name=object_class(study.setup),
            alarms=tally.false_alarms,
        )
        figures = (
            Figure(
                Text("Detection rate"),
                sdk.percent(tally.found / tally.objects, 0),
                Text("The share of the unseen objects that got a box."),
            ),
            Figure(
                Text("False alarms a scene"),
                f"{tally.false_alarms / len(tally.scenes):.1f}",
                Text("Boxes on no object, in a picture of 320 × 240 pixels."),
            ),
            Figure(
                Text("Patches right"),
                sdk.percent(study.result.scores[study.result.targets[0]]["accuracy"]),
                Text("The accuracy on the unseen pictures, each taken as one window."),
            ),
        )
        headline = Text("Finds {share}, {alarms} false", share=figures[0].value, alarms=tally.false_alarms)
        return Conclusion(sentence=sentence, figures=sdk.Figures(figures), headline=headline)

    def example(self) -> Example:
        from pandas import DataFrame

        def table(pictures: dict[str, sdk.Array]) -> DataFrame:
            return DataFrame({"Picture": sdk.media_column(Picture(*each) for each in pictures.items())})

        rng = np.random.default_rng(0)
        pictures = {f"face/{number + 1:03}.png": drawn.patch(rng, True) for number in range(90)}
        pictures |= {f"background/{number + 1:03}.png": drawn.patch(rng, False) for number in range(100)}
        pictures |= {f"background/wide {number + 1}.png": drawn.drawing((120, 90), (), rng) for number in range(10)}
        known = table(pictures).assign(Class=[name.partition("/")[0] for name in pictures])
        scene = {"Drawn scene.png": drawn.drawing((320, 240), drawn.CROWD, rng)}
        new = table(scene | {"Patch 1.png": drawn.patch(rng, True), "Patch 2.png": drawn.patch(rng, False)})
        name, settings = Text("Drawn faces (simulated)"), {"validation.refit": False}
        return Example(name, known, ("Class",), new, settings, {SCENES.id: table(scene)}).translated(WORDS)
