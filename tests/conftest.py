import os
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from nnstudio.core.registry import registry
from nnstudio.sdk import hookimpl
from nnstudio.sdk.text import set_language

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["NNSTUDIO_LANGUAGE"] = "en"
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Settings, logs and autosaves stay out of the user's own folders."""
    monkeypatch.setenv("NNSTUDIO_HOME", str(tmp_path / "home"))


@pytest.fixture(autouse=True)
def english():
    yield
    set_language("en")


@pytest.fixture(scope="session")
def real_data():
    """Public data sets that may not be redistributed, kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data sets are not beside this checkout")
    return folder


@pytest.fixture
def mixes():
    """A simulated table with a number target `y`, a class target `grade`, a text column and blanks."""
    rng = np.random.default_rng(1)
    count = 400
    a, b, site = rng.uniform(-2, 2, count), rng.uniform(0, 100, count), rng.choice(["north", "south", "东"], count)
    y = 50 + 10 * np.sin(1.5 * a) + 0.1 * b + 5 * (site == "south") + rng.normal(0, 0.5, count)
    b[::25] = np.nan
    return pd.DataFrame({"a": a, "b": b, "site": site, "y": y, "grade": np.where(y > 60, "high", "low")})


@pytest.fixture
def numbers(mixes):
    return mixes.drop(columns="grade")


@pytest.fixture
def classes(mixes):
    return mixes.drop(columns="y")


@pytest.fixture
def install(monkeypatch):
    """Adds plugin classes for one test."""
    found = registry()
    monkeypatch.setattr(found, "entries", list(found.entries))
    monkeypatch.setattr(found, "_classes", dict(found._classes))

    def add(*plugins):
        module = ModuleType("extra")
        module.nnstudio_plugins = hookimpl(lambda: plugins)
        found.add("extra", lambda: module)
        assert found.entries[-1].error is None

    return add
