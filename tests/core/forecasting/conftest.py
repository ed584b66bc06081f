import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def daily():
    """Simulated sales that follow the weekday and the temperature."""
    rng, count = np.random.default_rng(0), 240
    days = pd.date_range("2023-01-01", periods=count)
    warmth = (10 + 8 * np.sin(np.arange(count) / 9) + rng.normal(0, 3, count)).round(1)
    sales = 200 - 4 * warmth + 15 * (days.day_of_week >= 5) + rng.normal(0, 2, count)
    return pd.DataFrame({"day": days, "warmth": warmth, "sales": sales})


@pytest.fixture
def wards():
    """Simulated monthly costs of three wards of very different sizes, in one long table."""
    rng, months = np.random.default_rng(0), pd.date_range("2019-01-01", periods=48, freq="MS")
    shape = 1.01 ** np.arange(48) * (1 + 0.1 * np.sin(np.pi * months.month / 6))
    sizes = {"外科": 1e6, "Eyes": 500.0, "Skin": 3.0}
    parts = [
        pd.DataFrame({"month": months, "ward": ward, "cost": size * shape * rng.normal(1, 0.01, 48)})
        for ward, size in sizes.items()
    ]
    return pd.concat(parts, ignore_index=True)
