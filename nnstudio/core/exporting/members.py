"""The regression models inside a forecaster, as formulas."""

from functools import partial
from typing import Any

import numpy as np
from pandas import DataFrame

from nnstudio.core.exporting.trial import ROWS, compare
from nnstudio.core.run import RunRecord
from nnstudio.sdk import Plugin
from nnstudio.sdk.formula import Recorded
from nnstudio.sdk.members import member_model


def with_member_formulas(run: RunRecord, owner: Plugin, state: Any) -> Any:
    """The state, with a "formula" in each part that `fit_member` made."""
    if isinstance(state, list):
        return [with_member_formulas(run, owner, each) for each in state]
    if not isinstance(state, dict):
        return state
    if set(state) != {"model", "state", "inputs"}:
        return {key: with_member_formulas(run, owner, each) for key, each in state.items()}
    model, X = member_model(owner, state), np.random.default_rng(0).uniform(-1, 1, (ROWS, state["inputs"]))
    recorded, name = Recorded.of_matrix(partial(model.formula, state["state"]), state["inputs"]), str(run.title)
    compare(run, {name: recorded({"X": X})["Y"].ravel()}, DataFrame({name: model.predict(state["state"], X).ravel()}))
    return state | {"formula": recorded}
