"""Future drivers that the user has not given."""

import numpy as np
from pandas import DataFrame

from nnstudio.core.domain_roles import declared_roles
from nnstudio.core.forecasting.lattice import Lattice
from nnstudio.core.forecasting.panels import LAGGED
from nnstudio.core.names import listed
from nnstudio.core.run import RunRecord
from nnstudio.sdk import Array, Context, ModelChoice, NotYet, Panel, Text, UserError, kind_of
from nnstudio.sdk.text import key_text

SIMPLE = ModelChoice(id=LAGGED, options={"model": "ridge", "together": False})


def missing_cells(run: RunRecord, rows: DataFrame, fill: bool) -> dict[str, Array]:
    """Those to forecast first, by driver. Unless `fill` asks for that, they are an error.

    The odd blank in an optional driver that had blanks in training too is treated as those were, and flagged.
    """
    assert run.timeline
    required = {
        name for role in declared_roles(run.recipe) if role.required for name in run.setup.roles.get(role.id, ())
    }
    missing = {}
    for seen in run.given:
        if seen.name in rows and seen.name not in (*run.timeline.companions, *run.setup.keys):
            blank = rows[seen.name].isna().to_numpy()
            # A column such as “Promotion”, which is mostly blank, says something by its blanks.
            usual = seen.name not in required and (seen.blanks > 0.5 or (seen.blanks > 0 and blank.mean() < 0.5))
            if blank.any() and not usual:
                missing[seen.name] = blank
    if fill or not missing:
        return missing
    name, blank = next(iter(missing.items()))
    first = rows.iloc[int(blank.argmax())]
    message = Text(
        "The forecast needs future values of {names}. Cells missing: {count}, such as “{name}” for {place}. "
        "Supply them as future drivers, or turn on the Forecast option “Forecast missing drivers first”.",
        names=listed(list(missing), most=3),
        count=sum(map(np.count_nonzero, missing.values())),
        name=name,
        place=" / ".join(key_text(first[key]) for key in run.setup.keys),
    )
    raise NotYet(message)


def filled(lattice: Lattice, rows: DataFrame, missing: dict[str, Array], ctx: Context) -> DataFrame:
    """Each number is forecast from its own past and the season. Text takes its commonest value."""
    rows, known = rows.copy(deep=False), lattice.periods - lattice.horizon
    for name in missing:
        column = lattice.frame[name]
        if not column.count():
            raise UserError(Text("“{name}” cannot be forecast first, since the history has no value of it.", name=name))
        if kind_of(column) != "number":
            rows[name] = column.iloc[:0].reindex(rows.index).fillna(rows[name]).fillna(column.mode().iloc[0])
            continue
        Y = lattice.values((name,))
        panel = Panel(Y[:, :known], Y[..., :0], lattice.times, lattice.horizon, lattice.clock, lattice.keys, (name,))
        model = ctx.create(SIMPLE)
        with np.errstate(all="ignore"):
            values = model.forecast(model.fit(panel.before(known), ctx.silent()), panel).ravel()
        values = np.maximum(np.nan_to_num(values, nan=column.mean()), 0 if column.min() >= 0 else -np.inf)
        rows[name] = rows[name].where(~missing[name], values)
    return rows
