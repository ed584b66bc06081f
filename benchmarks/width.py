"""Every kind of job from file to report, through the window, the command line and Python, at three sizes.

width.py [JOB ...] [--scales 0.1 1 10]. It needs a display. A line is marked if ten times the input took over twelve
times as long, or if the window stood still for 100 ms. The rows are simulated.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from hospital import simulated_ledger
from measuring import simulated
from PIL import Image
from PySide6.QtCore import Qt, QTimer

import nnstudio
from nnstudio.core.analysing import exporters_for
from nnstudio.core.domain_roles import with_found_roles
from nnstudio.core.reading import from_frame
from nnstudio.core.registry import new_context
from nnstudio.core.settings import with_settings
from nnstudio.core.study import RunStudy
from nnstudio.gui.application import open_window, start_application
from nnstudio.gui.exporting import save_export, save_report
from nnstudio.gui.robot import Robot
from nnstudio.gui.worker import Worker
from nnstudio_plugins.domains.credit.example import applicants
from nnstudio_plugins.domains.dam import simulation
from nnstudio_plugins.domains.vehicles import BODIES, side_view

RNG = partial(np.random.default_rng, 11)


def mixed(scale):
    table, rng = simulated(int(2000 * scale), 12, seed=11).round(4), RNG()
    table["x1"] = table["x1"].mask(rng.random(len(table)) < 0.05)
    return table.assign(site=rng.choice(list("ABCDE"), len(table)))


def classes(scale):
    table = mixed(scale)
    return table.assign(y=pd.cut(table["y"], [-9, -0.5, 0.5, 9], labels=["low", "middle", "high"]))


def loads(days, cities=1):
    dates, rng = pd.date_range(end="2025-12-31", periods=int(days)).repeat(cities), RNG()
    cold = 14 * np.cos(2 * np.pi * (dates.day_of_year.to_numpy() - 15) / 365) + rng.normal(0, 3, len(dates))
    load = (200 + 15 * np.maximum(cold + 2, 0) - 20 * (dates.day_of_week > 4)) * rng.lognormal(0, 0.03, len(dates))
    table = pd.DataFrame({"Date": dates, "Temperature": 13 - cold, "Load": load}).round({"Temperature": 1, "Load": 1})
    return table.assign(City=[f"City {k}" for k in range(cities)] * int(days)) if cities > 1 else table


def loans(scale):
    table, risk = applicants(int(3000 * scale), RNG())
    return table.assign(Default=np.where(np.random.default_rng(12).random(len(risk)) < risk, "yes", "no"))


def recordings(scale):
    rng, times = RNG(), np.arange(288)
    kinds = rng.integers(0, 3, int(600 * scale))
    waves = np.sin(times * (0.2 + 0.05 * kinds[:, None]) + rng.uniform(0, 7, (len(kinds), 1)))
    table = pd.DataFrame(waves + rng.normal(0, 1, waves.shape)).round(3).add_prefix("p")
    return table.assign(Class=np.array(["a", "b", "c"])[kinds])


def pictures(scale, folder):
    rng = RNG()
    for name, body in BODIES.items():
        (folder / name).mkdir(parents=True)
        for number in range(int(100 * scale)):
            Image.fromarray(side_view(*body, rng)).save(folder / name / f"{number}.jpg")


def dam(scale):
    instruments = simulation.assorted(max(int(5 * scale), 1), seed=11)
    return simulation.dam(instruments, years=12, every=7, seed=11)


# Each job's table, its domain, and its settings.
JOBS = {
    "numbers": (mixed, None, {"targets": ["y"]}),
    "classes": (classes, None, {"targets": ["y"]}),
    "groups": (mixed, None, {"task": "clustering"}),
    "forecast": (lambda scale: loads(400, int(10 * scale)), None, {"targets": ["Load"], "horizon": 7}),
    "hospital": (lambda scale: simulated_ledger(int(20 * scale)), "hospital-budget", {}),
    "dam": (dam, "dam-deformation", {}),
    "credit": (loans, "credit-default", {}),
    "gas": (lambda scale: loads(1100 * scale), "gas-load", {}),
    "recordings": (recordings, "recording-classes", {}),
    "pictures": (None, "image-classes", {}),
}


class Stopwatch:
    """By step and then by scale: the seconds, and the longest time for which a 5 ms timer did not fire."""

    def __init__(self):
        self.found, self.scale, self._ticks = defaultdict(dict), None, []
        self._timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(lambda: self._ticks.append(time.perf_counter()))
        self._timer.start()

    def time(self, step, action, robot=None):
        self._ticks = [time.perf_counter()]
        result = action()
        if robot:
            robot.pause(1)
            robot.wait(lambda: not any(worker.job for worker in robot.window.findChildren(Worker)), 900)
            robot.pause(1)
            message = robot.window.banner.message
            assert not message or message.level != "error", (step, robot.window.banner.text())
        ticks = [*self._ticks, time.perf_counter()]
        self.found[step][self.scale] = ticks[-1] - ticks[0], np.diff(ticks).max() if robot else 0
        return result

    def print(self, job):
        for step, found in self.found.items():
            seconds, stalls = np.array(list(found.values())).T
            steep = len(seconds) > 1 and bool(seconds[-1] > max(12 * seconds[-2], 0.5))
            stood = f"   still for {' '.join(f'{1e3 * each:.0f}' for each in stalls)} ms" if stalls.max() > 0.1 else ""
            print(
                f"{job:<11}{step:<34}{''.join(f'{each:8.2f}' for each in seconds)}{'   steep' * steep}{stood}",
                flush=True,
            )
        self.found.clear()


def through_window(watch, robot, file, domain, settings, folder):
    window, timed = robot.window, lambda step, action: watch.time(f"window: {step}", action, robot)
    document = window.space.document

    def saving(step, action, name, dialogs=()):
        robot.expect_dialog(*dialogs, robot.file_named(folder / name))
        timed(step, action)

    document.open(None)
    timed("open", lambda: window.files.open(file, domain))
    recipe = with_found_roles(with_settings(document.recipe, settings), document.table.frame)
    if domain == "dam-deformation":
        recipe = recipe.changed(targets=list(document.table.frame.columns[4:]))
        later = from_frame(document.table.frame[-365:].assign(Date=lambda rows: rows["Date"] + pd.Timedelta(days=365)))
        document.change("", document.project.with_attached("dam-readings", later))
    document.change("", document.project.with_options("ahead", {"fill": True}))
    timed("choose", lambda: document.set_recipe("", recipe))
    for index in filter(robot.page.tabs.isTabVisible, range(robot.page.tabs.count())[::-1]):
        timed(f"data, tab {index + 1}", partial(robot.page.tabs.setCurrentIndex, index))
    timed("model page", partial(window.show_page, "model"))
    timed("train", window.training.start)
    for page in ("results", "use"):
        timed(f"{page} page", partial(window.show_page, page))
        for tab in list(map(robot.page.tabs.widget, range(robot.page.tabs.count()))):
            name = tab.analysis.id if hasattr(tab, "analysis") else type(tab).__name__
            timed(name, partial(robot.page.tabs.setCurrentWidget, tab))
    if not document.run.timeline:
        robot.page.tabs.setCurrentWidget(robot.page.batch)
        timed("predict", partial(robot.page.batch.read, file))
        saving("save predictions", robot.page.batch.save.click, "predictions.xlsx")
    refusals = exporters_for(RunStudy(document.project, document.run, new_context()))
    formats = [cls for cls, refusal in refusals.items() if not refusal]
    for cls in formats:
        options = [lambda dialog: dialog.accept()] * bool(cls.Options.model_fields)
        saving(f"export {cls.id}", partial(save_export, window.space, cls.id), f"{cls.id}{cls.suffix}", options)
    saving("report", partial(save_report, window.space), "report.pdf")
    saving("save", window.files.save_as, "project.nnstudio")
    timed("reopen", partial(window.files.open_project, folder / "project.nnstudio"))
    return document.run.recipe, formats[:1]


def through_python(watch, file, recipe, formats, folder):
    def timed(step, action):
        return watch.time(f"python: {step}", action)

    given = {"target": recipe.targets, "task": recipe.task, "horizon": recipe.horizon, "domain": recipe.domain_id}
    if watch.scale <= 0.1:  # the rest of training is the same engine as the window's
        timed("train", lambda: nnstudio.train(file, **given))
    run = timed("load", lambda: nnstudio.load(folder / "project.nnstudio"))
    timed("predict", partial(run.forecast, fill=True) if recipe.forecasts else partial(run.predict, file))
    for cls in formats:
        timed(f"export {cls.id}", partial(run.export, cls.id, folder / f"again{cls.suffix}"))


def through_commands(watch, file, recipe, formats, folder):
    def timed(step, *arguments):
        command = [sys.executable, "-m", "nnstudio", step, *map(str, arguments)]
        watch.time(f"command: {step}", partial(subprocess.run, command, check=True, capture_output=True))

    project, out = folder / "project.nnstudio", ["-o", folder / "out.csv"]
    timed("inspect", file)
    if watch.scale <= 0.1:
        given = [("--task", recipe.task), ("--horizon", recipe.horizon), ("--domain", recipe.domain_id)]
        flags = [
            part for pair in (*given, *(("--target", name) for name in recipe.targets)) if pair[1] for part in pair
        ]
        timed("train", file, *flags, "-o", folder / "again.nnstudio")
    timed("forecast", project, "--fill", *out) if recipe.forecasts else timed("predict", project, file, *out)
    for cls in formats:
        timed("export", project, "--format", cls.id, "-o", folder / f"again{cls.suffix}")
    timed("report", project, "-o", folder / "again.html")


def main(root):
    parser = argparse.ArgumentParser()
    parser.add_argument("jobs", nargs="*", default=list(JOBS))
    parser.add_argument("--scales", nargs="+", type=float, default=[0.1, 1, 10])
    parser.add_argument("--window", action="store_true", help="leave out the command line and Python")
    arguments, os.environ["NNSTUDIO_HOME"] = parser.parse_args(), str(root)
    start_application()
    robot, watch = Robot(open_window()), Stopwatch()
    sys.excepthook = sys.__excepthook__
    robot.pause(1500)
    for job in arguments.jobs:
        make, domain, settings = JOBS[job]
        for watch.scale in arguments.scales:
            (folder := root / f"{job}-{watch.scale}").mkdir()
            file = folder / ("data.csv" if make else "pictures")
            make(watch.scale).to_csv(file, index=False) if make else pictures(watch.scale, file)
            trained = through_window(watch, robot, file, domain, settings, folder)
            for front in () if arguments.window else (through_python, through_commands):
                front(watch, file, *trained, folder)
        watch.print(job)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
