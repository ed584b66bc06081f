"""The limit beyond which a recording is called Unknown, and what that limit catches."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import Array, Cell, Grid, Label, Note, Plot, Series, Study, Text, View, media_column, option, percent
from nnstudio_plugins.domains.signals import clouds, familiar
from nnstudio_plugins.domains.signals.diagnosis import UNKNOWN_TAB, diagnose
from nnstudio_plugins.domains.signals.tabs import base

LOWEST, HIGHEST = 0.5, 3.0
MOST_SPOILT, MOST_LEFT_OUT = 100, 12
SPOILERS: dict[Text, Callable[[Array, np.random.Generator], Array]] = {
    Text("Noise of the same size"): lambda x, rng: rng.normal(x.mean(), x.std(), len(x)),
    Text("Silence"): lambda x, rng: 0 * x,
    Text("Sensor stuck half-way"): lambda x, rng: x[np.minimum(np.arange(len(x)), len(x) // 2)],
    Text("Gain 10 times too high"): lambda x, rng: 10 * x,
    Text("Gain 10 times too low"): lambda x, rng: x / 10,
    Text("Gain twice too high"): lambda x, rng: 2 * x,
}


class Unknown(base.RecordingTab):
    id = UNKNOWN_TAB
    title = Text("Unknown")
    summary = Text("A new recording that is stranger than the limit is called Unknown, not forced into a class.")
    order = 7

    class Options(sdk.Options):
        limit: float = option(
            1,
            Text("Limit"),
            Text("Raise it for fewer false alarms, or lower it to catch more. There is no need to train again."),
            ge=LOWEST,
            le=HIGHEST,
            slider=0.05,
        )
        flag: bool = option(True, Text("Call them Unknown"), Text("Turn this off to give every recording a class."))

    @property
    def limit(self) -> float:
        return self.options.limit if self.options.flag else np.inf

    def views(self, study: Study) -> list[View]:
        state, limits = study.concluded["familiar"]["classes"], np.linspace(LOWEST, HIGHEST, 51)
        if not self.options.flag:
            return [Note(Text("Every recording is given its nearest class, however strange it is."), "warning")]
        if state is None:
            return [Note(Text("With under three recordings of each class, only the sensor is checked."), "info")]
        alarms = 1 - np.interp([self.limit, *limits], state["left_out"], clouds.SHARES)
        lead = Text(
            "About {share} of recordings of the known classes will be called Unknown.", share=percent(alarms[0])
        )
        curves = [Series("line", Text("False alarms"), limits, 100 * alarms[1:])]
        grids: list[View] = []
        if study.result.held_out is not None:
            spoilt, left_out = study.remembered(self.id, lambda: (_spoilt(study), _left_out(study)))
            grids.append(self._caught(Text("Your recordings, spoilt on purpose"), Text("Trouble"), spoilt))
            if left_out:
                caught = np.mean([(each[:, None] > limits).mean(axis=0) for each in left_out.values()], axis=0)
                curves.append(Series("line", Text("A new class caught"), limits, 100 * caught))
                grids.append(self._caught(Text("If a class had never been learned"), Text("Class"), left_out))
        curves.append(Series("guide", Text("Limit"), np.full(2, self.limit), np.array([0, 100])))
        plot = Plot(Text("What each limit would do"), Text("Limit"), Text("Called Unknown (%)"), tuple(curves))
        return [Note(lead, "lead"), plot, *grids]

    def _caught(self, title: Label, what: Label, trials: dict[str, Array]) -> Grid:
        shares = {name: float(np.mean(each > self.limit)) for name, each in trials.items()}
        rows = tuple((name, Cell(percent(share, 0), "" if share >= 0.8 else "watch")) for name, share in shares.items())
        return Grid(title, (what, Text("Called Unknown")), rows)


def _spoilt(study: Study) -> dict[str, Array]:
    """The strangeness of training recordings whose first channel has each trouble."""
    name, rng, found = familiar.channels(study)[0], study.ctx.rng(), dict[str, Array]()
    rows = familiar.labelled(study)[0].dropna(subset=name)
    rows = rows.iloc[rng.permutation(len(rows))[:MOST_SPOILT]]
    for trouble, spoil in SPOILERS.items():
        study.ctx.check()
        cells = media_column(replace(cell, samples=spoil(cell.samples, rng)) for cell in rows[name])
        spoilt = rows.assign(**{name: cells})
        found[trouble] = diagnose(study, spoilt, study.outputs(spoilt)).strangeness
    return found


def _left_out(study: Study) -> dict[str, Array]:
    """The strangeness of each class's recordings, by clouds and a limit that were fitted without it."""
    rows, features, labels = base.measured_rows(study)
    X, folds, found = familiar.measures(study, features), familiar.folds_of(study, rows, labels), dict[str, Array]()
    for label in np.unique(labels)[:MOST_LEFT_OUT]:
        own = labels == label
        if state := clouds.fit_clouds(X[~own], labels[~own], folds[~own], study.ctx.check):
            found[study.result.outputs[label]] = clouds.beyond(state, X[own]).min(axis=1)
    return found
