import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import nnstudio


def _accounts(count=1500, seed=0, base=-1.8):
    """Simulated. The risk rises with debt over income and with arrears, and is U-shaped in age."""
    rng = np.random.default_rng(seed)
    income, debt = np.exp(rng.normal(10, 0.5, (2, count))).round()
    age, arrears = rng.uniform(20, 70, count).round(), rng.poisson(0.5, count)
    job = rng.choice(["clerk", "cook", "教师"], count)
    risk = expit(base + np.log(debt / income) + 0.7 * arrears + ((age - 45) / 20) ** 2 - 0.8 * (job == "教师") - 0.5)
    table = pd.DataFrame({"income": income, "debt": debt, "age": age, "arrears": arrears, "job": job})
    table.loc[::40, "age"] = np.nan
    return table.assign(sex=rng.choice(["F", "M"], count), y=np.where(rng.random(count) < risk, "bad", "good"))


def _train(table, **recipe):
    return nnstudio.train(table, **{"target": "y", "domain": "credit-default"} | recipe)


@pytest.fixture(scope="session")
def accounts():
    return _accounts


@pytest.fixture(scope="session")
def train():
    return _train


@pytest.fixture(scope="session")
def run():
    return _train(_accounts(), roles={"raises_risk": ["age", "arrears"], "lowers_risk": "income"})
