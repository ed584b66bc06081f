"""What goes in each row: the lags that the user typed, or those that prove worth having."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnstudio.sdk import Context, Panel, Text, UserError
from nnstudio.sdk.forecaster import Lagging
from nnstudio.sdk.forms import Form, mean_of
from nnstudio_plugins.models.narx.design import Design
from nnstudio_plugins.models.narx.response import Response, trending
from nnstudio_plugins.models.narx.rows import CHANGE, VALUE, Layout
from nnstudio_plugins.models.narx.suggest import checked, stepwise, typed_lags

LONGEST_SUGGESTED, MOST_SUGGESTED, JUDGED_ROWS = 400, 12, 8000
Typed = dict[str, list[int]]


def designs(panel: Panel, ways: Sequence[Lagging], ctx: Context) -> list[Design]:
    """For settings that differ only in form and strategy. Lags that the user typed make a plain NARX: no response."""
    typed, lags = typed_lags(ways[0].input_lags, (*panel.companions, *panel.inputs)), checked(ways[0].lags, 1)
    _check(panel, lags, typed)
    plain, bare, made = bool(lags or typed), dict[bool, Design](), []
    for way in ways:
        if (logs := way.form in ("log", "growth")) not in bare:
            form = Form.of(panel, logs, insist=True)
            z = form.forward(panel.Y)
            response = Response.none(panel) if plain else Response.of(panel, z, logs, ctx)
            bare[logs] = Design(form, response, mean_of(z - response(panel)), Layout([], [], [], 0, 1, not plain))
        design, steps = bare[logs], panel.horizon if way.strategy == "direct" else 1
        # One period is too noisy a footing for a forecast of many.
        footing = 1 if steps == 1 or plain else min([*panel.seasons, 7, panel.periods // 3 + 1])
        layout = replace(design.layout, steps=steps, anchor=0 if way.form in ("level", "log") else footing)
        design = replace(design, layout=replace(layout, inputs=_input_lags(panel, typed, design.response, layout)))
        layout = _as_typed(panel, design.layout, lags, typed) if lags else _suggested(panel, design, typed, ctx)
        made.append(replace(design, layout=layout))
    return made


def _check(panel: Panel, lags: list[int], typed: Typed) -> None:
    if any(typed.get(name) == [0] for name in panel.companions):
        raise UserError(Text("An input that is not known in advance cannot have lag 0. Give it lags from 1."))
    if (longest := max([0, *lags, *(lag for each in typed.values() for lag in each)])) >= max(panel.periods - 2, 1):
        message = Text(
            "A lag of {lag} needs a longer history than the {count} periods left to learn from.",
            lag=longest,
            count=panel.periods,
        )
        raise UserError(message)


def _input_lags(panel: Panel, typed: Typed, response: Response, layout: Layout) -> list[list[int]]:
    if layout.response and panel.shape.rows < 20 * len(panel.inputs):
        return []  # with so few rows, the response is all that can be learned of the inputs
    drifts, found = trending(panel), []
    for index, name in enumerate(panel.inputs):
        found += [[index, lag, CHANGE if layout.anchor and drifts[index] else VALUE] for lag in typed.get(name, [0])]
        # From the origin, what the response missed has changed by as much as the input has.
        if not drifts[index] and index in response.column:
            found.append([index, 0, CHANGE])
    return found


def _as_typed(panel: Panel, layout: Layout, lags: list[int], typed: Typed) -> Layout:
    own = [lags] * len(panel.targets) + [typed.get(name, lags) for name in panel.companions]
    return replace(layout, lags=[_lag(panel, layout, k, lag) for k, each in enumerate(own) for lag in each if lag])


def _suggested(panel: Panel, design: Design, typed: Typed, ctx: Context) -> Layout:
    """The last value, and whichever earlier values and averages help a linear fit."""
    layout, count, seasons = design.layout, len(panel.targets), panel.seasons
    names, longest = (*panel.targets, *panel.companions), min(panel.periods // 2, LONGEST_SUGGESTED)
    tried = sorted({1, 2, 3, 4, 5, 6, *(lag for m in seasons for lag in (m - 1, m, m + 1, 2 * m))})
    given = [(k, lag) for k, name in enumerate(names) for lag in typed.get(name, [1] * (k < count)) if lag]
    others = [(k, lag) for k, name in enumerate(names) if name not in typed for lag in tried if lag <= longest]
    lags = [_lag(panel, layout, k, lag) for k, lag in dict.fromkeys([*given, *others])]
    spans = {(n * m, 1) for m in (*seasons[:2], 4) for n in (1, 4)} | {(n, m) for m in seasons for n in (3, 7)}
    means = [[k, n, gap] for k in range(count) for n, gap in sorted(spans) if n * gap <= longest]
    X, Y = replace(design, layout=replace(layout, lags=lags, means=means)).examples(panel, JUDGED_ROWS, ctx)
    rest = range(len(lags) + len(means), X.shape[1]) if len(X) > 10 * X.shape[1] else ()
    chosen = np.isin(np.arange(X.shape[1]), stepwise(X, Y[:, :count], [*range(len(given)), *rest], ctx, MOST_SUGGESTED))
    return replace(
        layout,
        lags=[each for each, kept in zip(lags, chosen, strict=False) if kept],
        means=[each for each, kept in zip(means, chosen[len(lags) :], strict=False) if kept],
    )


def _lag(panel: Panel, layout: Layout, column: int, lag: int) -> list[int]:
    return [column, lag, max((m for m in panel.seasons if lag % m == 0), default=0) * (layout.steps > 1)]
