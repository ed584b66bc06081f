import numpy as np
import pandas as pd
import pytest

import nnstudio

MONTHS = np.arange(60)
ODD = {"zero": 0 * MONTHS, "fixed": 0 * MONTHS + 5, "late": 150 * (MONTHS > 54)}


def ledger(odd):
    """Three odd lines, and seven whose noise has a deviation of 3."""
    rng, dates = np.random.default_rng(0), pd.date_range("2020-01-01", periods=60, freq="MS")
    lines = [odd] * 3 + [100 + MONTHS + rng.normal(0, 3, 60) for _ in range(7)]
    return pd.concat(pd.DataFrame({"month": dates, "line": f"line {k}", "y": 1.0 * y}) for k, y in enumerate(lines))


def trained(table):
    return nnstudio.train(table, target="y", time="month", series="line", horizon=3, model="ridge")


@pytest.mark.parametrize(("kind", "widest"), [("zero", 10), ("fixed", 10), ("late", 40)])
def test_odd_series_do_not_blow_up_the_bands_of_the_rest(kind, widest):
    last = trained(ledger(ODD[kind])).forecast().iloc[-1]
    assert 1.96 * 3 * 0.8 < last["y_upper"] - last["y_predicted"] < widest


def test_the_band_of_a_series_of_zeros_holds_zero_and_widens_once_it_starts():
    run = trained(table := ledger(ODD["zero"]))
    first = run.forecast().iloc[0]
    assert first["y_lower"] == 0 and first["y_upper"] < 1
    later = table[table["month"] == table["month"].max()].assign(month=pd.Timestamp("2025-01-01"), y=160.0)
    first = run.forecast(history=later).iloc[0]
    assert 1 < first["y_upper"] - first["y_predicted"] < 160
