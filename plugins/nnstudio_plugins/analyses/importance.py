"""Which inputs matter, and whether more rows would help: two ways of going over the test again."""

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Array,
    Grid,
    HeldOut,
    HeldOutAnalysis,
    Note,
    Plot,
    Series,
    Study,
    Text,
    UserError,
    View,
    hookimpl,
    percent,
)  # fmt: skip
from nnstudio.sdk.picking import ERRORS, INPUTS

REPEATS, MANY_INPUTS, MOST_SHOWN = 3, 40, 25
ALL_ROWS = 120_000  # to predict, over all the inputs and repeats
SHARES = (0.125, 0.25, 0.5)


class Importance(HeldOutAnalysis):
    id = "importance"
    suits_media = False
    title = Text("Importance")
    summary = Text(
        "How much worse the unseen rows are predicted when one input is shuffled. "
        "Inputs that say the same thing share the credit."
    )
    tasks = ("regression", "classification", "forecasting")
    group = INPUTS
    order = 20

    def applies(self, study: Study) -> bool:
        return super().applies(study) and bool(_inputs(study))

    def held_out_views(self, study: Study, held: HeldOut) -> list[View]:
        names, (rises, doubts) = _inputs(study), study.remembered(self.id, lambda: self._measure(study))
        if np.abs(rises).max() < 1e-9:
            return [Note(Text("The tested predictions do not use the inputs, so shuffling them changes nothing."))]
        ranked = np.argsort(-rises, kind="stable")
        shown, x = ranked[:MOST_SHOWN], np.arange(min(len(ranked), MOST_SHOWN))
        low, high = 100 * (rises - doubts), 100 * (rises + doubts)
        series = (
            Series("bars", "", x, 100 * rises[shown]),
            Series("spans", Text("95% interval"), x, low[shown], upper=high[shown]),
        )
        measure = Text("Rise in log loss (%)") if study.classes else Text("Rise in RMSE (%)")
        plot = Plot(Text("Importance"), "", measure, series, categories=tuple(names[k] for k in shown), sideways=True)
        rows = tuple(
            (names[k], percent(rises[k]), percent(doubts[k]), Text("Yes") if low[k] > 0 else Text("Not clearly"))
            for k in ranked
        )
        return [
            plot,
            Grid(Text("Every input"), (Text("Input"), Text("Rise"), Text("Give or take"), Text("Matters")), rows),
        ]

    def _measure(self, study: Study) -> tuple[Array, Array]:
        """Each input's share by which the error rises, and half its 95% interval, from the spread over the rows."""
        names, (actual, predicted) = _inputs(study), study.retest(None, 0, most := _rows_each(study))
        scale = None if study.classes else np.nanmean((actual - predicted) ** 2, axis=0) + 1e-100
        before, rises, doubts = _losses(actual, predicted, scale), [], []
        repeats = range(REPEATS if len(names) <= MANY_INPUTS else 1)
        for index, name in enumerate(names):
            study.ctx.report(index / len(names))
            first = _losses(*study.retest(name, 0, most), scale)
            more = () if np.array_equal(first, before) else repeats[1:]  # an input that is not used needs no more
            after = np.mean([first, *(_losses(*study.retest(name, k, most), scale) for k in more)], axis=0)
            rise, doubt = (after - before).mean() / before.mean(), _doubt(after - before, study) / before.mean()
            root = 1 if study.classes else 0.5
            rises.append(max(1 + rise, 0) ** root - 1)
            doubts.append(doubt * root * max(1 + rise, 0.01) ** (root - 1))
        return np.array(rises), np.array(doubts)


class LearningCurve(HeldOutAnalysis):
    id = "more-data"
    title = Text("More data?")
    summary = Text("The model is trained again on an eighth, a quarter and half of its rows, and tested as before.")
    tasks = ("regression", "classification", "forecasting")
    group = ERRORS
    in_report = False
    order = 25

    def held_out_views(self, study: Study, held: HeldOut) -> list[View]:
        counts, losses = study.remembered(self.id, lambda: self._measure(study))
        if len(counts) < 2:
            return [Note(Text("There are too few rows to train on fewer. More rows would almost surely help."))]
        root = 1 if study.classes else 0.5
        errors = np.array([each.mean() ** root for each in losses])
        doubts = np.array([root * _doubt(each, study) / each.mean() for each in losses]) * errors
        gain, gaps = 1 - errors[-1] / errors[-2], losses[-2] - losses[-1]
        verdict = Text("The last doubling of the rows changed little, so look for better inputs rather than more rows.")
        if gain > 0.02:
            verdict = Text("More rows would help: the last doubling cut the error by {gain}.", gain=percent(gain, 0))
        if gain > 0.02 and gaps.mean() < _doubt(gaps, study):
            verdict = Text(
                "More rows may help: the last doubling cut the error by {gain}, which could be luck.",
                gain=percent(gain, 0),
            )
        series = (
            Series("band", Text("95% interval"), counts, errors - doubts, upper=errors + doubts),
            Series("line", Text("Unseen rows"), counts, errors),
            Series("marks", "", counts, errors, colour=0),
        )
        measure = (
            Text("Log loss") if study.classes else Text("RMSE") if held.actual.shape[1] == 1 else Text("Relative error")
        )
        return [Note(verdict, "lead"), Plot(Text("Learning curve"), Text("Rows learned from"), measure, series)]

    def _measure(self, study: Study) -> tuple[Array, list[Array]]:
        count, actual, predicted = study.relearn(1)
        scale = None if study.classes else np.nanmean((actual - predicted) ** 2, axis=0) + 1e-100
        scale = np.ones(1) if actual.shape[1] == 1 else scale
        points = [(count, _losses(actual, predicted, scale))]
        for share in reversed(SHARES):
            try:
                count, fewer, predicted = study.relearn(share)
            except UserError:
                break
            if fewer.shape == actual.shape:
                points.insert(0, (count, _losses(fewer, predicted, scale)))
        return np.array([count for count, _ in points]), [losses for _, losses in points]


def _inputs(study: Study) -> list[str]:
    if study.clock:
        return [*study.drivers, *study.companions]
    return [seen.name for seen in study.inputs if seen.name not in study.setup.keys]


def _rows_each(study: Study) -> int:
    return int(np.clip(ALL_ROWS // (REPEATS * len(_inputs(study))), 200, 3000))


def _losses(actual: Array, predicted: Array, scale: Array | None) -> Array:
    """Each row's log loss or, with a `scale` for each target, its mean squared error."""
    if scale is None:
        return -np.log(np.maximum((actual * predicted).sum(axis=1), 1e-6)) + 1e-100
    squares = (actual - predicted) ** 2 / scale
    return np.nansum(squares, axis=1) / np.maximum(np.count_nonzero(~np.isnan(squares), axis=1), 1) + 1e-100


def _doubt(values: Array, study: Study) -> float:
    """Half the 95% interval of their mean. In time order neighbours are alike, so whole stretches are compared."""
    from scipy.special import stdtrit

    if study.setup.time and len(values) > 20:
        values = np.array([part.mean() for part in np.array_split(values, 20)])
    return float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values)))


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [Importance, LearningCurve]
