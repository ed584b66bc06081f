"""Plots redrawn, resized, recoloured and clicked at random: `python benchmarks/stress/plots.py [STEPS] [SEED]`.

Run it with MALLOC_PERTURB_=165 and GLIBC_TUNABLES=glibc.malloc.tcache_count=0, so that any use of freed memory crashes.
"""

import gc
import random
import sys

import numpy as np
from moves import point
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QGraphicsView

from nnstudio.render.export import image_of
from nnstudio.render.plot import PlotView
from nnstudio.render.theme import theme
from nnstudio.sdk import Plot, Series


def any_plot(rng):
    x, size, series = np.arange(rng.choice([1.0, 5.0, 50.0])), 10.0 ** rng.randint(-3, 6), []
    for style in rng.choices(["line", "points", "bars", "band", "guide", "marks"], k=rng.randint(0, 4)):
        y, name = size * np.array([rng.random() for _ in x]), "a" * rng.choice([0, 1, 30])
        series.append(Series(name=name, x=x, y=y, style=style, upper=y + size if style == "band" else None))
    return Plot("Title", "x", "y", tuple(series), log_y=rng.random() < 0.15)


def main(steps=10_000, seed=0):
    application, rng, errors = QApplication([]), random.Random(seed), []
    sys.excepthook = lambda kind, error, trace: errors.append(error)
    gc.disable()
    gc.freeze()
    actions = {
        lambda view: view.show_plot(any_plot(rng)): 5,
        lambda view: view.resize(rng.randint(240, 900), rng.randint(150, 500)): 2,
        lambda view: point(view.findChild(QGraphicsView), rng): 8,
        lambda view: theme.herald.changed.emit(): 1,
        lambda view: gc.collect(): 2,
        image_of: 0.5,
    }
    for _ in range(steps // 25):
        view = PlotView(any_plot(rng))
        view.show()
        for action in rng.choices(list(actions), list(actions.values()), k=25):
            action(view)
            application.processEvents()
        view.deleteLater()
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    print(f"{steps} steps, errors: {errors}")
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
