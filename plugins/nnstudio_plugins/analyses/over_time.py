"""How predictions for later periods turned out: over time, by step ahead, and what is left in the errors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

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
    Task,
    Text,
    View,
    hookimpl,
    option,
    percent,
    seconds,
)  # fmt: skip
from nnstudio.sdk.picking import ERRORS, series_choices, series_option, shown_targets, target_choices, target_option

if TYPE_CHECKING:
    from pandas import DataFrame

FEWEST_ERRORS = 8


class InTime(HeldOutAnalysis):
    tasks: ClassVar[tuple[Task, ...]] = ("regression", "forecasting")

    class Options(sdk.Options):
        target: str | None = target_option()
        series: str | None = series_option()

    def applies(self, study: Study) -> bool:
        return super().applies(study) and study.setup.time is not None

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        series = series_choices(study)
        return {"target": target_choices(study), "series": [(None, Text("All"))] * bool(series) + series}

    def tested(self, study: Study, held: HeldOut) -> tuple[str, DataFrame]:
        """The target, and its held-out rows in the chosen series or in all."""
        (target,), names = shown_targets(study, self.options.target), [" / ".join(key) for key in held.series_keys]
        rows = study.result.tested(target)
        if self.options.series in names:
            rows = rows[rows["series"] == names.index(self.options.series)]
        if rows.empty:
            raise sdk.UserError(Text("This series has no values in the periods that were tested."))
        return target, rows


class OverTime(InTime):
    id = "over-time"
    title = Text("Over time")
    summary = Text("Each prediction was made by a model that had learned only from earlier rows.")
    order = 8

    class Options(InTime.Options):
        step: int = option(1, Text("Periods ahead"), Text("How long before each period it was forecast."), ge=1)

    def choices(self, study: Study) -> dict[str, Sequence[tuple[Any, str]]]:
        held = study.result.held_out
        steps = np.unique(held.steps).tolist() if held and held.steps is not None else []
        return super().choices(study) | {"step": [(step, str(step)) for step in steps] * (len(steps) > 1)}

    def held_out_views(self, study: Study, held: HeldOut) -> list[View]:
        target, rows = self.tested(study, held)
        if "step" in rows:
            step = self.options.step if (rows["step"] == self.options.step).any() else rows["step"].min()
            rows = rows[rows["step"] == step]
        title, several = self.options.series or target, bool(rows["time"].duplicated().any())
        if several:
            how = "sum" if study.clock else "mean"
            title = Text("All the series added up") if study.clock else Text("The average of the rows at each time")
            rows = rows.groupby("time", as_index=False).agg(how)
        x, links = seconds(rows["time"]), None if several else rows["row"].to_numpy()
        band = Series("band", Text("95% band"), x, rows["lower"].to_numpy(), upper=rows["upper"].to_numpy(), colour=1)
        series = (
            *[band] * (not several),
            Series("line", Text("Actual"), x, rows["actual"].to_numpy(), links),
            Series("line", Text("Predicted"), x, rows["predicted"].to_numpy(), links),
        )
        return [Plot(title, str(study.setup.time), target, series, dates=rows["time"].dtype.kind == "M")]


class ByHorizon(InTime):
    id = "backtest"
    title = Text("By horizon")
    summary = Text("Forecasts were made from many past periods, each with what was known then, beside simple guesses.")
    tasks = ("forecasting",)
    order = 9

    def held_out_views(self, study: Study, held: HeldOut) -> list[View]:
        assert study.clock
        target, rows = self.tested(study, held)
        titles = [Text("This model"), *(baseline.title for baseline in study.result.baselines)]
        errors = rows[["predicted", *range(len(titles) - 1)]].sub(rows["actual"], axis=0).abs()
        means, steps = errors.groupby(rows["step"]).mean(), rows["step"]
        x = means.index.to_numpy()
        series = tuple(
            Series("line", title, x, means[name].to_numpy()) for title, name in zip(titles, means, strict=True)
        )
        sizes = rows["actual"].abs().groupby(steps).mean()
        inside = rows["actual"].between(rows["lower"], rows["upper"]).groupby(steps).mean()
        table = tuple(
            (
                step,
                means["predicted"][step],
                percent(means["predicted"][step] / (sizes[step] or np.nan)),
                percent(inside[step], 0),
            )
            for step in x.tolist()
        )
        ahead = Text("Lead time ({periods})", periods=study.clock.plural)
        header = (Text("Ahead"), Text("Average error"), Text("As a share"), Text("In the band"))
        floor = Series("guide", "", x[[0, -1]], np.zeros(2))
        return [Plot(target, ahead, Text("Average error"), (*series, floor)), Grid(Text("This model"), header, table)]


class Autocorrelation(InTime):
    id = "autocorrelation"
    group = ERRORS
    title = Text("Autocorrelation")
    summary = Text("Bars beyond the dashed lines mean that errors repeat a pattern, which more lags might catch.")
    order = 13

    def held_out_views(self, study: Study, held: HeldOut) -> list[View]:
        from scipy.special import chdtrc

        target, rows = self.tested(study, held)
        rows = rows[rows["step"] == 1] if "step" in rows else rows
        errors = _by_period(study, rows)
        if np.count_nonzero(~np.isnan(errors)) < FEWEST_ERRORS or errors.shape[1] < 3:
            return [
                Note(Text("Only {count} periods were tested: too few to look for a pattern.", count=errors.shape[1]))
            ]
        season = max([s for s in study.clock.seasons if s <= 200] or [0]) if study.clock else 0
        lags = np.arange(1, min(max(2 * season, 20), max(errors.shape[1] // 3, 2)) + 1)
        found, pairs = autocorrelation(errors, lags)
        lags, found, pairs = lags[pairs > 1], found[pairs > 1], pairs[pairs > 1]
        if not len(lags):
            return [Note(Text("The periods that were tested lie too far apart to look for a pattern."))]
        limit = 1.96 / np.sqrt(pairs)
        series = (
            Series("bars", Text("Errors one period ahead") if study.clock else Text("Errors"), lags, found),
            Series("guide", Text("Chance alone"), np.r_[lags, np.nan, lags], np.r_[limit, np.nan, -limit]),
        )
        chance, worst = chdtrc(len(lags), (pairs * found**2).sum()), int(np.argmax(np.abs(found) / limit))
        verdict = Text("The errors show no pattern beyond chance (p = {p}).", p=round(chance, 2))
        if chance < 0.05:
            verdict = Text(
                "The errors hang together, most at lag {lag} (correlation {r}).",
                lag=lags[worst],
                r=round(found[worst], 2),
            )
        return [Note(verdict), Plot(target, Text("Lag"), Text("Correlation of the errors"), series)]


def autocorrelation(errors: Array, lags: Array) -> tuple[Array, Array]:
    """Pooled over the series of `errors` (series, periods), which may have gaps; and the pairs behind each figure."""
    errors = errors - np.nanmean(errors)
    products = [errors[:, lag:] * errors[:, :-lag] for lag in lags]
    pairs = np.array([np.count_nonzero(~np.isnan(each)) for each in products])
    sums = np.array([np.nansum(each) for each in products])
    return np.clip(sums / np.maximum(pairs, 1) / (np.nanmean(errors**2) or 1), -1, 1), pairs


def _by_period(study: Study, rows: DataFrame) -> Array:
    """(series, periods) of errors, each relative to its band. Rows with no regular periods count one by one."""
    errors = ((rows["actual"] - rows["predicted"]) / (rows["upper"] - rows["predicted"]).clip(lower=1e-100)).to_numpy()
    if study.clock is None or rows.empty:
        return errors[None]
    periods, series = study.clock.periods(rows["time"].to_numpy()), np.unique(rows["series"], return_inverse=True)[1]
    table = np.full((series.max() + 1, np.ptp(periods) + 1), np.nan)
    table[series, periods - periods.min()] = errors
    return table


@hookimpl
def nnstudio_plugins() -> list[type[sdk.Plugin]]:
    return [OverTime, ByHorizon, Autocorrelation]
