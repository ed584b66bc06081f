"""Using a trained model: batch prediction beside scikit-learn, the profiler, the optimiser and reports.

xvfb-run -a .venv/bin/python benchmarks/using.py
"""

import os
import subprocess
import sys
import time
import tracemalloc
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import geometric_mean, simulated

import nnstudio

ROWS = 1_000_000


def best_of(call, times=3):
    spent = []
    for _ in range(times):
        began = time.perf_counter()
        call()
        spent.append(time.perf_counter() - began)
    return min(spent)


def mixed(rows, inputs, seed=0):
    """With a text column, and blanks in one number."""
    table, rng = simulated(rows, inputs, seed), np.random.default_rng(seed)
    site = np.array(["north", "south", "east", "west"])[rng.integers(4, size=rows)]
    return table.assign(site=site, x1=table["x1"].mask(rng.random(rows) < 0.02)).astype({"site": "category"})


def batches():
    from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
    from sklearn.impute import SimpleImputer
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    ratios = []
    for inputs, hidden, make in ((8, [10], simulated), (20, [32], mixed), (20, [64, 32], simulated), (50, [20], mixed)):
        known, new = make(2000, inputs), make(ROWS, inputs, 1).drop(columns="y")
        options = {"model.hidden": hidden, "model.trainer": "adam", "model.epochs": 3, "validation.refit": False}
        run = nnstudio.train(known, target="y", model="bp", options=options)
        steps = [SimpleImputer(strategy="median", add_indicator=True), StandardScaler()]
        if "site" in known:
            steps.insert(0, ColumnTransformer([("text", OneHotEncoder(), ["site"])], remainder="passthrough"))
        network = MLPRegressor(hidden_layer_sizes=hidden, activation="tanh", max_iter=3)
        peer = make_pipeline(*steps, TransformedTargetRegressor(network, transformer=StandardScaler()))
        with warnings.catch_warnings(action="ignore"):
            peer.fit(known.drop(columns="y"), known["y"])
        ours, theirs = (best_of(lambda model=model, new=new: model.predict(new)) for model in (run, peer))
        peaks = []
        for model in (run, peer):
            tracemalloc.start()
            model.predict(new)
            peaks.append(tracemalloc.get_traced_memory()[1] / 2**20)
            tracemalloc.stop()
        ratios.append(theirs / ours)
        print(
            f"{inputs} inputs ({make.__name__}), hidden {hidden}: {ours:.2f} s and {peaks[0]:.0f} MiB; "
            f"scikit-learn {theirs:.2f} s and {peaks[1]:.0f} MiB; {theirs / ours:.1f} times as fast"
        )
    print(f"A million rows: {geometric_mean(ratios):.1f} times as fast")


def tools(folder):
    from PySide6.QtWidgets import QApplication

    from nnstudio.gui.application import start_application
    from nnstudio.gui.robot import Robot
    from nnstudio.gui.window import Window
    from nnstudio.render.dials import DialCard

    start_application()
    window = Window()
    window.resize(1366, 728)
    window.show()
    robot = Robot(window)
    for rows, inputs in ((300, 4), (5000, 12), (20_000, 40)):
        table = mixed(rows, inputs)
        run, project = nnstudio.train(table.assign(z=table["x0"] ** 2), target=["y", "z"]), folder / f"{rows}.nnstudio"
        run.save(project)
        single, front = (
            best_of(lambda o=o, run=run: run.analyse("optimise", options=o), 1) for o in ({}, {"against": "z"})
        )
        command = [sys.executable, "-m", "nnstudio", "report", project, "-o"]
        reports = [
            best_of(
                lambda end=end, command=command: subprocess.run(
                    [*command, folder / end], capture_output=True, check=True
                ),
                1,
            )
            for end in ("r.pdf", "r.docx", "r.html")
        ]
        window.space.document.open(None)
        window.files.open(project)
        robot.settle()
        robot.go("use")
        tab, drags = robot.open_tab("profiler"), []
        for position in range(0, 200, 5):
            before, began = tab.views, time.perf_counter()
            tab.findChild(DialCard).slider.setValue(position + 1)
            while tab.views is before:
                robot.pause(1)  # with none, this loop would vie with the job for the GIL, as no idle window does
            QApplication.processEvents()
            drags.append(1000 * (time.perf_counter() - began))
        print(
            f"Auto on {rows} rows of {inputs + 1} inputs: a drag is redrawn in {np.median(drags):.0f} ms "
            f"(95% within {np.quantile(drags, 0.95):.0f}); best settings {single:.2f} s, with the front {front:.2f} s; "
            f"the report command {', '.join(f'{each:.1f}' for each in reports)} s as PDF, Word, HTML"
        )


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        os.environ["NNSTUDIO_HOME"] = temporary
        if "tools" not in sys.argv:
            batches()
        if "batches" not in sys.argv:
            tools(Path(temporary))
