"""The columns that new applicants get: the calibrated probability, a score, a grade, a decision and reasons."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from nnstudio.sdk import Array, Input, Study, Text
from nnstudio.sdk.explaining import explain, typical_value
from nnstudio.sdk.formula import Columns, Labelled, is_blank, split, stacked
from nnstudio.sdk.risk import bad_position, calibrated, log_odds
from nnstudio.sdk.text import translate
from nnstudio_plugins.domains.credit.policy import CUT_OFF_TAB, DECISIONS, Policy
from nnstudio_plugins.domains.credit.tested import default_odds

if TYPE_CHECKING:
    from pandas import DataFrame, Series

REASONS, MOST_ROWS_WITH_REASONS = 4, 150_000
LEAST_EFFECT = 0.02  # on the log odds: about half a point where 20 double them


def decided(risk: Array, blanks: Array, study: Study) -> Columns:
    """From the calibrated default probabilities, and which inputs are blank: arrays, or an exporter's stand-ins."""
    policy = Policy.of(study)
    scores = policy.scale.scores(log_odds(risk))
    # A row that has only a name would otherwise be approved as a typical applicant.
    empty = blanks.sum(axis=1) == blanks.shape[1]
    return {
        "score": scores,
        "grade": Labelled(np.where(empty, np.nan, policy.scale.grades(scores)), policy.scale.letters),
        "decision": Labelled(np.where(empty, np.nan, scores >= policy.cut_off), tuple(map(translate, DECISIONS))),
    }


def decision_formula(predicted: Columns, given: Columns, study: Study) -> Columns:
    """From the model's own probabilities."""
    names, blanks = _probabilities(study), np.hstack([is_blank(given[name]) for name in _typed(study)])
    Y = calibrated(stacked(predicted, names), study.concluded)
    classes = {study.result.targets[0]: Labelled(Y.argmax(axis=1), study.classes)}
    return predicted | classes | split(Y, names) | decided(Y[:, bad_position(study.setup)], blanks, study)


def finish(added: DataFrame, given: DataFrame, study: Study) -> DataFrame:
    from pandas import Categorical, Index

    risk = added[_probabilities(study)[bad_position(study.setup)]].to_numpy()
    found = decided(risk, given[_typed(study)].isna().to_numpy(), study)
    found["score"] = found["score"].astype(int)
    for name in ("grade", "decision"):
        labels, empty = found[name].labels, np.isnan(found[name].position)
        codes = np.where(empty, len(labels), found[name].position).astype(int)
        found[name] = Categorical.from_codes(codes, Index([*labels, *[""] * bool(empty.any())]))
    wanted = study.analysis(CUT_OFF_TAB).options.reasons
    if wanted == "always" or (wanted == "auto" and len(given) <= MOST_ROWS_WITH_REASONS):
        found |= reasons(given, study)
    elif wanted == "auto":
        note = Text(
            "Reasons are left out of batches of over {count} rows. To get them, set “Give reasons” on the Cut-off tab.",
            count=MOST_ROWS_WITH_REASONS,
        )
        study.notes.append(note)
    return added.drop(columns="flags").assign(**found, flags=added["flags"])


def reasons(rows: DataFrame, study: Study) -> dict[str, Any]:
    """The inputs that cost each applicant most, compared with a typical one, the costliest first."""
    from pandas import Categorical, Index

    found = explain(study, rows, lambda probabilities: default_odds(study, probabilities))
    texts, codes = {"": 0}, np.zeros((len(rows), len(found.inputs) + REASONS), int)
    for index, seen in enumerate(found.inputs):
        which, own = _described(rows[seen.name], seen)
        numbers = np.array([texts.setdefault(translate(text), len(texts)) for text in own])
        codes[:, index] = numbers[which] * (found.contributions[:, index] >= LEAST_EFFECT)
    effects = np.pad(found.contributions, ((0, 0), (0, REASONS)))
    costliest = np.take_along_axis(codes, np.argsort(-effects, axis=1, kind="stable")[:, :REASONS], axis=1)
    return {f"reason_{k + 1}": Categorical.from_codes(each, Index(list(texts))) for k, each in enumerate(costliest.T)}


def _probabilities(study: Study) -> list[str]:
    return [f"probability_{name}" for name in study.result.outputs]


def _typed(study: Study) -> list[str]:
    """Without the formula columns, which may make a value out of blanks."""
    return [seen.name for seen in study.inputs if not seen.formula]


def _described(column: Series[Any], seen: Input) -> tuple[Array, list[str]]:
    """Each row's position in a list of texts, which ends with that for a blank."""
    name, blank = seen.name, Text("{name} is blank", name=seen.name)
    if seen.kind == "text":
        given = column.astype("category").cat
        texts = [Text("{name} is “{value}”", name=name, value=str(label)) for label in given.categories]
        return given.codes.to_numpy(), [*texts, blank]
    sides = [Text("{name} is low", name=name), Text("{name} is high", name=name)]
    if seen.kind == "date":
        sides = [Text("{name} is early", name=name), Text("{name} is late", name=name)]
    return np.where(column.isna(), -1, column > typical_value(seen)), [*sides, blank]
