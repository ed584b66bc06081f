"""Time every signal step on simulated recordings, and wavelet packets beside PyWavelets one by one.

Usage: python benchmarks/signals.py [RECORDINGS [SAMPLES]]
"""

import sys
import time

import numpy as np
import pandas as pd
import pywt

from nnstudio.core.registry import new_context
from nnstudio.sdk import Recording, media_column
from nnstudio.sdk.signals.browsing import WAYS, recording_views
from nnstudio_plugins.preprocessing.signals import nnstudio_plugins


def report(name, work, repeats=3):
    """The median of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    print("{:<36} {:8.3f} s {:8.3f} s of CPU".format(name, *np.median(times, axis=0)))


def through(step, columns):
    return step.transform_training(step.fit(columns, pd.DataFrame(index=columns.index), new_context()), columns)


def one_by_one(X):
    trees = (pywt.WaveletPacket(x - x.mean(), "db4", maxlevel=3) for x in X)
    energies = np.array([[node.data @ node.data for node in tree.get_level(3, "freq")] for tree in trees])
    return energies / energies.sum(axis=1, keepdims=True)


def main(count=10_000, samples=288):
    X = 2000 + 40 * np.sin(np.arange(samples) / 8) + np.random.default_rng(0).normal(size=(count, samples))
    cells = media_column(Recording(f"Day {n}", x, 1 / 300) for n, x in enumerate(X))
    columns, steps = pd.DataFrame({"Pressure": cells}), {plugin.id: plugin() for plugin in nnstudio_plugins()}
    assert np.allclose(through(steps["packet-energies"], columns[:50]).drop(columns="Pressure"), one_by_one(X[:50]))
    print(f"{count:,} recordings of {samples:,} samples")
    report("pywt.WaveletPacket, one by one", lambda: one_by_one(X))
    for id, step in steps.items():
        report(id, lambda step=step: through(step, columns))
    classes = [f"Class {n % 10}" for n in range(count)]
    for way in WAYS:
        report(f"browsing 10 classes: {way}", lambda way=way: recording_views(cells, classes, way, None, 1))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
