"""The window: start-up, memory, lateness while training, Stop, and a table of a million rows. Linux, with a display."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measuring import simulated

# The program's own entry point, with a spy that reports the first paint, and the memory once it is idle.
START = """
import os, sys, time
from nnstudio import __main__ as entry
need = entry._need_qt
def watch():
    need()
    from PySide6.QtCore import QTimer
    from nnstudio.gui.window import Window
    paint = Window.paintEvent
    def spy(window, event):
        if not window._painted:
            QTimer.singleShot(0, lambda: print(time.time()))
            QTimer.singleShot(2500, lambda: (print(open("/proc/self/status").read(), flush=True), os._exit(0)))
        paint(window, event)
    Window.paintEvent = spy
entry._need_qt = watch
entry.main()
"""


def start_up():
    seconds, memory = [], []
    for _ in range(5):
        began = time.time()
        output = subprocess.check_output([sys.executable, "-c", START], text=True)
        seconds.append(float(output.split()[0]) - began)
        memory.append(int(re.search(r"VmRSS:\s+(\d+)", output)[1]) / 1024)
    print(f"first paint: {np.median(seconds):.2f} s (worst {max(seconds):.2f}); idle: {max(memory):.0f} MiB")


def lateness(robot, action):
    """How late a 10 ms timer fires while `action` runs."""
    from PySide6.QtCore import Qt, QTimer

    ticks, timer = [time.perf_counter()], QTimer(interval=10, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    action()
    timer.stop()
    late = np.maximum(1e3 * np.diff([*ticks, time.perf_counter()]) - 10, 0)
    return f"{np.percentile(late, 99):.0f} ms late at the 99th percentile (worst {late.max():.0f})"


def show(robot, table, settings):
    from nnstudio.core.project import Project
    from nnstudio.core.reading import from_frame
    from nnstudio.core.recipe import Recipe
    from nnstudio.core.settings import with_settings

    robot.window.files.show(Project(from_frame(table), with_settings(Recipe(targets=("y",)), settings)), None)
    robot.settle()


def training(robot, name, table, settings):
    show(robot, table, settings)
    robot.click("Train")
    robot.wait(lambda: robot.page.shown and len(robot.page.shown.history) > 1)
    late = lateness(robot, lambda: robot.pause(5000))
    began = time.perf_counter()
    robot.click(robot.window.status.stop)
    robot.wait(lambda: robot.window.page_name == "results")
    stop = time.perf_counter() - began
    print(f"{name}: {late}; Stop {stop:.2f} s")


def large_table(robot, folder):
    from PySide6.QtWidgets import QApplication

    def timed(action):
        began = time.perf_counter()
        action()
        QApplication.processEvents()
        return 1e3 * (time.perf_counter() - began)

    simulated(1_000_000, 19).round(4).to_csv(folder / "large.csv", index=False)
    robot.window.space.document.open(None)
    late = lateness(robot, lambda: (robot.drop(folder / "large.csv"), robot.settle()))
    print(f"opening 1,000,000 x 20: {late}")
    sheet, bar = robot.page.sheet, robot.page.sheet.verticalScrollBar()
    scrolls = [timed(lambda row=row: bar.setValue(row)) for row in range(7, 1_000_000, 20_000)]
    print(f"scrolling: {np.median(scrolls):.0f} ms (worst {max(scrolls):.0f})")
    print(f"select all: {timed(sheet.selectAll):.0f} ms")


def main(folder):
    os.environ["NNSTUDIO_HOME"] = str(folder)
    start_up()
    from nnstudio.gui.application import open_window, start_application
    from nnstudio.gui.robot import Robot

    start_application()
    robot = Robot(open_window())
    robot.pause(1500)
    endless = {"model": "bp", "model.epochs": 10**6, "model.max_fail": 0}
    training(robot, "tiny network, Adam", simulated(200, 2), endless | {"model.hidden": 3, "model.trainer": "adam"})
    training(robot, "tiny network, LM", simulated(200, 4), endless | {"model.hidden": 20, "validation.folds": 100})
    training(robot, "1,100 weights, LM", simulated(20_000, 20), endless | {"model.hidden": 50})
    training(robot, "a million rows, Auto", simulated(1_000_000, 20), {})
    large_table(robot, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
