import pytest

import nnstudio
from nnstudio_plugins.domains.dam import simulation
from nnstudio_plugins.domains.dam.simulation import Instrument

INSTRUMENTS = {
    "PL1": Instrument(water=30, warmth=-8, thickness=25, noise=0.2, trend=0.5),
    "J1": Instrument(water=4, warmth=-1.2, thickness=30, noise=0.04, closes=True),
}


@pytest.fixture(scope="session")
def record():
    """A simulated dam, read every ten days from 2013 to 2020."""
    return simulation.dam(INSTRUMENTS, years=8, every=10, seed=1)


@pytest.fixture(scope="session")
def past(record):
    return record[record["Date"] < "2020"]


@pytest.fixture(scope="session")
def later(record):
    return record[record["Date"] >= "2020"].reset_index(drop=True)


@pytest.fixture(scope="session")
def calibrate():
    def train(table, target=tuple(INSTRUMENTS), **settings):
        return nnstudio.train(table, target=target, domain="dam-deformation", **settings)

    return train


@pytest.fixture(scope="session")
def run(calibrate, past):
    return calibrate(past)
