import numpy as np
import pandas as pd
import pytest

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
