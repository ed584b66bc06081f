import importlib
import random

import numpy as np
import pytest

from nnstudio.core.plugin_probe import heavy_imports
from nnstudio.core.registry import registry
from nnstudio.sdk import Model
from nnstudio.testing import check_plugin

CLASSES = [cls for entry in registry().entries if entry.package.origin == "built-in" for cls in entry.classes]
# Boosting never stops early on such clean data, and is checked by itself.
QUICKER = {"fusion": {"second": "cart", "folds": 2}, "cascade": {"second": "cart"}}
QUICKER |= {id: {"trees": 40} for id in ("random-forest", "balanced-forest")}
QUICKER |= {"cnn": {"filters": [8, 16], "epochs": 15}}


def test_every_plugin_loads():
    assert len(registry().entries) > 20
    assert {entry.name: entry.error for entry in registry().entries if entry.error} == {}


@pytest.mark.parametrize("plugin", CLASSES, ids=lambda cls: f"{cls.kind}-{cls.id}")
def test_plugin_keeps_its_contract(plugin):
    check_plugin(plugin, **QUICKER.get(plugin.id, {}))


class Line(Model):
    id, title, tasks = "line", "Line", ("regression",)

    def fit(self, data, ctx):
        ctx.check()
        return {"slopes": np.linalg.lstsq(data.X, data.Y)[0]}

    def predict(self, state, X):
        return X @ state["slopes"]


class Unseeded(Line):
    def fit(self, data, ctx):
        return super().fit(data, ctx) | {"noise": random.random()}


class Meddling(Line):
    def fit(self, data, ctx):
        data.X[0] = 0
        return super().fit(data, ctx)


class Unsaveable(Line):
    def fit(self, data, ctx):
        return super().fit(data, ctx) | {"thing": object()}


class Deaf(Line):
    def fit(self, data, ctx):
        return {"slopes": np.linalg.lstsq(data.X, data.Y)[0]}


class Useless(Line):
    def predict(self, state, X):
        return 0 * super().predict(state, X)


class Crashing(Line):
    def predict(self, state, X):
        return X @ state["slope"]


class Needy(Line):
    def fit(self, data, ctx):
        importlib.import_module("no_such_library")


class Hoarding(Line):
    def fit(self, data, ctx):
        self.state = super().fit(data, ctx)
        return {}

    def predict(self, state, X):
        return super().predict(self.state, X)


class Nameless(Line):
    id = None


def test_options_take_the_place_of_the_defaults():
    check_plugin(registry().find("model", "ridge"), penalty=0.1)
    with pytest.raises(AssertionError, match="did not learn"):
        check_plugin(registry().find("model", "ridge"), penalty=1e9)


def test_a_sound_model_passes():
    check_plugin(Line)


@pytest.mark.parametrize(
    ("plugin", "advice"),
    [
        (Unseeded, "ctx.rng"),
        (Meddling, "changed its data"),
        (Unsaveable, "cannot go in a project file"),
        (Deaf, "ctx.check"),
        (Useless, "did not learn"),
        (Crashing, r"KeyError: 'slope' \[test_conformance.py:\d+\]. Mend that line"),
        (Needy, "needs the library “no_such_library”"),
        (Hoarding, "none on self"),
        (Nameless, "needs a proper id"),
    ],
)
def test_each_kind_of_fault_is_named(plugin, advice):
    with pytest.raises(AssertionError, match=advice):
        check_plugin(plugin)


def test_one_process_names_each_heavy_import(tmp_path, monkeypatch):
    sources = {
        "plain": "import scipy.linalg",
        "again": "import plain",
        "guarded": "try:\n    import pandas\nexcept Exception:\n    pass",
        "light": "import importlib.util\nimportlib.util.find_spec('pandas')\ndef fit():\n    import scipy",
    }
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    faults = heavy_imports({name: str(tmp_path / f"{name}.py") for name in sources})
    assert {name: fault.split()[1] for name, fault in faults.items()} == {
        "plain": "scipy", "again": "scipy", "guarded": "pandas",
    }  # fmt: skip


def test_a_heavy_import_is_named(tmp_path, monkeypatch):
    source = "import scipy\nfrom nnstudio.sdk import Search\nclass Slow(Search):\n    id = title = proposals = 'slow'\n"
    (tmp_path / "slow_plugin.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(AssertionError, match="Import scipy inside"):
        check_plugin(importlib.import_module("slow_plugin").Slow)
