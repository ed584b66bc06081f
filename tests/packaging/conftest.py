from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def script(monkeypatch):
    """Imports one of the scripts in packaging/, which import each other by their bare names."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "packaging")
    return import_module
