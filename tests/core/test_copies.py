import numpy as np
import pandas as pd

import nnstudio
from nnstudio.core.copies import copy_numbers


def test_copied_rows_do_not_make_noise_look_predictable():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 4)), columns=list("abcy"))
    run = nnstudio.train(pd.concat([noise] * 3, ignore_index=True), target="y", model="random-forest")
    assert run.scores["y"]["r2"] < 0.1
    assert any("Copies of a tested row" in note for note in run.notes)


def test_rows_that_agree_by_chance_are_not_copies():
    rng = np.random.default_rng(0)
    codes = pd.DataFrame(rng.integers(0, 3, (300, 3)), columns=list("abc"), dtype=float)
    assert copy_numbers(codes, codes.sum(axis=1).to_frame("y")) is None
    assert copy_numbers(codes, pd.DataFrame({"y": rng.normal(size=300)})) is None
