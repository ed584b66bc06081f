"""What each input says by itself, and the challenger's points table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Analysis, Cell, Grid, Label, Note, Plot, Series, Study, Text, View, option, percent
from nnstudio_plugins.domains.credit.bands import Bands
from nnstudio_plugins.domains.credit.outcome import DOMAINS
from nnstudio_plugins.domains.credit.policy import scale_of
from nnstudio_plugins.domains.credit.scorecard import bands_in
from nnstudio_plugins.domains.credit.tested import Tested

MOST_BARS = 10


class Points(Analysis):
    id = "credit-scorecard"
    title = Text("Scorecard")
    summary = Text("What each input says by itself, and the logistic scorecard that challenges the model.")
    order = 5
    domains = DOMAINS

    class Options(sdk.Options):
        input: str | None = option(None, Text("Input"), Text("Whose weights of evidence to draw."))

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, Label]]]:
        return {"input": [(bands.name, bands.name) for bands in _ranked(study)]}

    def views(self, study: Study) -> list[View]:
        ranked = _ranked(study)
        chosen = next((bands for bands in ranked if bands.name == self.options.input), ranked[0])
        note = Text(
            "An information value under 0.02 is of no use, and one over 0.3 is strong. The scorecard is fitted on all "
            "the rows. To score applicants by it, train the preset “Logistic scorecard”."
        )
        return [_information(ranked[:MOST_BARS]), _evidence(chosen), _points(study, ranked), Note(note)]


def _ranked(study: Study) -> list[Bands]:
    return sorted(bands_in(study.concluded["card"]), key=lambda bands: -bands.information)


def _information(ranked: list[Bands]) -> Plot:
    bars = Series("bars", "", np.arange(len(ranked)), np.array([bands.information for bands in ranked]))
    names = tuple(bands.name for bands in ranked)
    return Plot(Text("Strongest inputs"), "", Text("Information value"), (bars,), categories=names, sideways=True)


def _evidence(bands: Bands) -> Plot:
    used = np.flatnonzero(bands.counts.sum(axis=1))
    bars = Series("bars", "", np.arange(len(used)), bands.evidence[used])
    titles, label = tuple(bands.titles[k] for k in used), Text("Weight of evidence (higher is safer)")
    return Plot(bands.name, "", label, (bars,), categories=titles, sideways=True)


def _points(study: Study, ranked: list[Bands]) -> Grid:
    card, scale = study.concluded["card"], scale_of(study)
    weights = {each["name"]: weight for each, weight in zip(card["bands"], card["weights"], strict=True)}
    base = scale.offset - scale.factor * (card["intercept"] + study.concluded["prior"])
    rows: list[tuple[Any, ...]] = [
        tuple(Cell(value, "total") for value in (Text("Base points"), *[""] * 5, round(base)))
    ]
    for bands in ranked:
        rates = Tested(bands.evidence, bands.counts, study.concluded["tested"]["weights"]).observed
        for title, size, rate, evidence in zip(
            bands.titles, bands.counts.sum(axis=1), rates, bands.evidence, strict=True
        ):
            if size:
                points = round(-scale.factor * weights[bands.name] * evidence)
                rows.append((bands.name, bands.information, title, int(size), percent(rate), float(evidence), points))
    header = (
        Text("Input"), Text("Information value"), Text("Band"), Text("Accounts"), Text("Bad rate"),
        Text("Weight of evidence"), Text("Points"),
    )  # fmt: skip
    return Grid(Text("Points table: add one line for each input; other values get 0"), header, tuple(rows), digits=3)
