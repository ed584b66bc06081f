"""What a grey model shows: its curve, the class-ratio test and the posterior-error check."""

import numpy as np

from nnstudio.sdk import Array, Grid, Label, Note, Panel, Text, View, percent, show
from nnstudio.sdk.stretches import ACTUAL, MOST_LISTED, MOST_PICTURED, latest_plot, named_series
from nnstudio_plugins.models.grey.curve import Stretch, coefficients, posterior_check, ratio_bound

GRADES = (Text("1, good"), Text("2, qualified"), Text("3, barely qualified"), Text("4, unqualified"))
POSTERIOR = (Text("Mean relative error"), Text("Variance ratio C"), Text("Small-error share P"), Text("Grade"))
RATIO_TEST = (Text("Values"), Text("Class ratios"), Text("Allowed"), Text("Ratio test"), Text("Constant added"))
LAW = (Text("Development a"), Text("Grey input b"), Text("Growth a period"))
FAILED = Text(
    "A series that fails the class-ratio test changes too abruptly for a grey curve. "
    "Set “Add a constant” to “If the ratio test fails”, use fewer latest values, or try the Kalman filter."
)
POOR = Text("At grade 3 or 4 the curve does not follow the series, as with a season or a turn. Try the Kalman filter.")
SHIFTED = Text(
    "A grey curve needs smooth values above zero, so a constant was added and then taken off again. "
    "The curve is then nearly a straight line. If a zero only means “not recorded”, leave its cell blank instead."
)
TOO_FEW = Text("A series with fewer than four of the latest values has no curve. Its last value is carried on.")


def report(panel: Panel, stretch: Stretch, paths: Array, with_law: bool = True) -> list[View]:
    """`stretch` is (series, 1, columns, window), and `paths` (series, columns, window + any periods ahead)."""
    actuals, ratios, (a, b), window = stretch.actual, stretch.ratios(), coefficients(stretch), stretch.values.shape[-1]
    plots, tests, checks, notes = list[View](), [], [], []
    for series, target, name in named_series(panel)[:MOST_LISTED]:
        at, path = (series, 0, target), paths[series, target].copy()
        inside, shift, count = stretch.inside[at], stretch.shift[at].item(), stretch.count[at]
        if np.isnan(path[:window]).all():
            notes.append(TOO_FEW)
            continue
        path[: inside.argmax()] = np.nan
        if len(plots) < MOST_PICTURED:
            lines: dict[Label, Array] = {ACTUAL: actuals[at], Text("Grey curve"): path}
            plots.append(latest_plot(Text("Grey curve of {name}", name=name), name, panel, window, lines))
        low, high, bound = np.fmin.reduce(ratios[at]), np.fmax.reduce(ratios[at]), ratio_bound(count).item()
        passed = not (low <= 1 / bound or high >= bound)
        verdict = Text("Passed") if passed else Text("Failed")
        tests.append((name, count.item(), _span(low, high), _span(1 / bound, bound), verdict, shift))
        actual, fitted = actuals[at][inside], path[:window][inside]
        C, P, grade = posterior_check(actual, fitted)
        error = np.mean(np.abs(fitted / actual - 1)[1:]) if actual.all() else np.nan
        law = (a[at].item(), b[at].item(), percent(np.nan if shift else np.expm1(-a[at].item()))) * with_law
        checks.append((name, *law, percent(error), C, P, GRADES[grade - 1]))
        notes += [FAILED] * (not passed) + [POOR] * (grade > 2) + [SHIFTED] * (shift > 0)
    grids = [
        Grid(Text("Class-ratio test"), (Text("Series"), *RATIO_TEST), tuple(tests)),
        Grid(Text("Posterior-error check"), (Text("Series"), *LAW * with_law, *POSTERIOR), tuple(checks)),
    ]
    return [*(Note(note, "warning") for note in dict.fromkeys(notes)), *plots, *grids * bool(tests)]


def _span(low: float, high: float) -> str:
    return Text("{low} to {high}", low=show(round(low, 3)), high=show(round(high, 3)))
