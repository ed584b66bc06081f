from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.sdk.explaining import explain, typical_value


def test_contributions_are_shapley_values_against_the_typical_row(numbers):
    run = nnstudio.train(numbers, target="y", model="bp", options={"model.epochs": 3})
    study = run._study()
    rows = study.table()[:30]
    found = explain(study, rows, lambda Y: Y[:, 0] + (Y[:, 0] - 50) ** 2 / 100)
    typical = {seen.name: typical_value(seen) for seen in found.inputs}
    assert typical["a"] == pytest.approx(numbers.a.median(), abs=0.02) and typical["site"] == numbers.site.mode()[0]

    def value(own):
        y = run.predict(rows.assign(**{name: v for name, v in typical.items() if name not in own})).y_predicted
        return (y + (y - 50) ** 2 / 100).to_numpy()

    orders = list(permutations(typical))
    exact = [np.mean([value(o[: o.index(n) + 1]) - value(o[: o.index(n)]) for o in orders], axis=0) for n in typical]
    assert np.allclose(found.start + found.contributions.sum(axis=1), value(typical))
    assert np.abs(found.contributions - np.transpose(exact)).max() < 0.03 * np.abs(exact).max()


def test_the_tab_adds_up_to_the_chance_of_the_chosen_class(numbers):
    table = numbers.assign(y=pd.qcut(numbers.y, 3, ["low", "middle", "high"]).astype(str))
    table["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(table)) * 37 % 100, "D")
    run = nnstudio.train(table, target="y", model="logistic")
    figures, _, grid = run.analyse("why", options={"row": 26, "output": "high"})
    own, typical = (float(figure.value[:-1]) for figure in figures.items)
    assert own == pytest.approx(100 * run.predict(table).probability_high[25], abs=0.051)
    assert typical + sum(row[-1] for row in grid.rows) == pytest.approx(own, abs=0.11)
    assert {row[0]: row[1] for row in grid.rows}["b"] == "(blank)"
    with pytest.raises(nnstudio.UserError, match="Row 999 is not in the table"):
        run.analyse("why", options={"row": 999})
