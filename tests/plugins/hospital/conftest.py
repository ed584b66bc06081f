import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.layout import lay_out
from nnstudio.core.reading import from_frame
from nnstudio.core.settings import start_recipe, with_settings
from nnstudio.sdk import Grid

LINES = {"门诊收入": 900, "住院收入": 1500, "基本工资": 500, "绩效工资": 400, "药品费": 700}


@pytest.fixture(scope="session")
def whole_ledger():
    """Simulated, from January 2022 to April 2026: three departments and five lines, in yuan."""
    rng, months, parts = np.random.default_rng(0), pd.date_range("2022-01-01", periods=52, freq="MS"), []
    for size, department in enumerate(["内科", "外科", "儿科"], 2):
        visits, staff = (1000 * size * rng.normal(1, 0.05, 52)).round(), 20.0 * size
        for line, price in LINES.items():
            amount = price * (50 * staff if line == "基本工资" else visits) * 1.04 ** (np.arange(52) / 12)
            amount = (amount * rng.normal(1, 0.01, 52)).round(2)
            columns = {"月份": months, "科室": department, "项目": line, "金额": amount}
            parts.append(pd.DataFrame(columns | {"门诊人次": visits, "职工人数": staff}))
    return pd.concat(parts).sort_values("月份", kind="stable").reset_index(drop=True)


@pytest.fixture(scope="session")
def ledger(whole_ledger):
    return whole_ledger[whole_ledger["月份"] < "2025-10"]


@pytest.fixture(scope="session")
def actuals(whole_ledger):
    return whole_ledger[whole_ledger["月份"] >= "2025-10"]


@pytest.fixture
def tidied():
    def tidy(table, **options):
        settings = {f"domain.{name}": value for name, value in options.items()}
        return lay_out(from_frame(table), with_settings(start_recipe("hospital-budget"), settings)).tidied

    return tidy


@pytest.fixture
def amounts():
    def by_key(frame, column="金额"):
        frame = frame.astype({"科室": str, "项目": str}).dropna(subset=column)
        return {tuple(key): value for *key, value in frame[["月份", "科室", "项目", column]].itertuples(index=False)}

    return by_key


@pytest.fixture
def train():
    def fit(table, **recipe):
        options = {"model.network": None, "validation.method": "holdout"} | recipe.pop("options", {})
        return nnstudio.train(table, domain="hospital-budget", options=options, **recipe)

    return fit


@pytest.fixture
def column_of():
    def read(run, tab, title, **given):
        """The hospital's income and expense, in yuan."""
        grid = [view for view in run.analyse(tab, **given) if isinstance(view, Grid)][-1]
        return [1e4 * row[list(grid.header).index(title)].value for row in grid.rows[:2]]

    return read


@pytest.fixture
def sums():
    def by_side(rows):
        return pytest.approx(rows.groupby(~rows["项目"].str.contains("收入"))["金额"].sum().tolist(), abs=500)

    return by_side
