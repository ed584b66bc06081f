from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.verdict import key_figures, verdict
from nnstudio.sdk import Conclusion


def run_with(scores, rival):
    baselines = [SimpleNamespace(title="Last year", scores=rival)]
    result = SimpleNamespace(task="forecasting", score="", targets=tuple(scores), scores=scores, baselines=baselines)
    return SimpleNamespace(result=result, conclusion=Conclusion())


@pytest.mark.parametrize(
    ("mae", "sentence", "warning"), [(9, "10% better", "fewer large errors"), (11, "10% worse", "does better here")]
)
def test_the_warning_does_not_contradict_the_sentence(mae, sentence, warning):
    said = verdict(run_with({"y": {"mae": mae, "rmse": 20}}, {"y": {"mae": 10, "rmse": 15}}))
    assert sentence in said.sentence and warning in said.warning


def test_many_targets_are_summed_up_by_all_their_errors_over_all_their_values():
    scores = {f"line {k}": {"mae": 1, "wape": 0.5 if k else 0.1} for k in range(6)}
    assert [figure.value for figure in key_figures(run_with(scores, scores)).items] == ["30.0%", "6"]


def test_a_straight_law_is_said_to_be_exact_rather_than_millions_of_percent_better():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), columns=["a", "b"])
    run = nnstudio.train(table.assign(y=table["a"] + table["b"]), target="y", model="elm")
    assert run.verdict.endswith("where “Linear regression” is exact.")
