"""The form and the strategy, where the user has left them automatic."""

from dataclasses import replace

import numpy as np

from nnstudio.sdk import Array, Context, ModelChoice, Panel, Plugin, StepChoice, UserError
from nnstudio.sdk.forecaster import Lagging
from nnstudio.sdk.forms import mean_of
from nnstudio_plugins.models.narx.blend import blended
from nnstudio_plugins.models.narx.lags import designs
from nnstudio_plugins.models.narx.member import fit_design, scaled_errors

TRIAL_ROWS, TRIAL_ORIGINS, TRIAL_SERIES = 4000, 240, 100
FEWEST_TO_TRY = 24
LINEAR, SCALE = ModelChoice(id="ridge"), StepChoice(id="scale")
# For the recursive and the direct forecast. Two that err in different ways are safest, and differences survive a shift.
FORMS = (
    ("growth", "difference"),
    *((f, f) for f in ("growth", "difference", "log", "level")),
)


def settled(owner: Plugin, panel: Panel, options: Lagging, ctx: Context) -> list[Lagging]:
    """The settings of each member. Forms are tried with a linear model on the last quarter of the history."""
    negative = (panel.Y[..., : len(panel.targets)] < 0).any()
    forms = [pair for pair in FORMS if not (negative and {"growth", "log"} & set(pair))]
    forms = forms if options.form == "auto" else [(options.form, options.form)]
    # Only a recursive forecast can follow what the user expects of a companion.
    both = panel.horizon > 1 and panel.periods >= FEWEST_TO_TRY and not panel.companions
    strategies = [options.strategy] if options.strategy != "auto" else ["recursive", "direct"][: 1 + both]
    teams = [[options.changed(form=f, strategy=s) for f, s in zip(pair, strategies, strict=False)] for pair in forms]
    if panel.periods < FEWEST_TO_TRY or len(teams) == 1:
        return teams[0]
    first, some = panel.periods - panel.periods // 4, slice(None, None, len(panel.Y) // TRIAL_SERIES + 1)
    try:
        errors = _errors(
            owner, replace(panel, Y=panel.Y[some], X=panel.X[some], keys=panel.keys[some]), first, teams, ctx
        )
    except UserError:  # too little is left to learn from
        return teams[0]
    # One stretch of history proves little, and nothing about shifts that it does not hold.
    doubt = min(0.003 + 0.3 * panel.horizon / (panel.periods - first), 0.15)
    leads = [
        doubt * (index > 0) + (doubt + 0.04) * (team[0].form in ("log", "level")) for index, team in enumerate(teams)
    ]
    return teams[int(np.argmin(errors * (1 + np.array(leads))))]


def _errors(owner: Plugin, panel: Panel, first: int, teams: list[list[Lagging]], ctx: Context) -> Array:
    """(teams,) from period `first` on. The nearer steps count for more."""
    past, origins = panel.before(first), panel.origins(first, max(TRIAL_ORIGINS // len(panel.Y), 12))
    ways = list({(way.form, way.strategy): way for team in teams for way in team}.values())
    members = [
        fit_design(design, past, LINEAR, way, (SCALE, None), TRIAL_ROWS, ctx)
        for way, design in zip(ways, designs(past, ways, ctx), strict=True)
    ]
    errors, found = [scaled_errors(owner, member, panel, origins, ctx) for member in members], []
    for team in teams:
        places = [ways.index(way) for way in team]
        sizes = np.abs(blended([members[k] for k in places], [errors[k] for k in places]))
        found.append((sizes / np.arange(1, panel.horizon + 1)[:, None]).ravel())
    return np.nan_to_num(mean_of(np.array(found)))
