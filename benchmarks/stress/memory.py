"""Memory over many runs in the window: `python benchmarks/stress/memory.py [RUNS]`. For Linux.

Each round opens a table, trains ten runs, looks at tabs, removes runs, saves, closes, reopens and closes again.
"""

import gc
import os
import sys
import tempfile
import tracemalloc
from collections import Counter
from itertools import count
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from scratch import Faults, confined_application, table
from shiboken6 import isValid

from nnstudio.core.settings import with_defaults
from nnstudio.gui.application import open_window
from nnstudio.gui.robot import Robot

ROUND = 10
turns = count()


def train(robot, model):
    document = robot.window.space.document
    document.set_recipe("", with_defaults(document.recipe, model))
    robot.settle()
    before = len(document.project.runs)
    robot.click("Train")
    robot.settle()
    assert len(document.project.runs) == before + 1, robot.window.banner.text()
    turn = next(turns)
    robot.go(("results", "use")[turn % 2])
    robot.page.tabs.setCurrentIndex(turn // 2 % robot.page.tabs.count())
    robot.settle()


def open_table(robot, file):
    robot.go("start")
    robot.drop(file)
    robot.settle()
    robot.click_column("y")


def one_round(robot, file):
    window, saved = robot.window, file.with_suffix(".nnstudio")
    open_table(robot, file)
    for number in range(ROUND):
        train(robot, ("ridge", "elm")[number % 2])
        if number % 3 == 2:
            window.runs.list.actions()[-1].trigger()  # Remove this run
    saved.unlink(missing_ok=True)
    robot.expect_dialog(robot.file_named(saved))
    for act in (window.files.save, window.files.close, lambda: robot.drop(saved), window.files.close):
        act()
        robot.settle()


def alive(application):
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    tops = [widget for widget in application.topLevelWidgets() if widget.parent() is None]
    tops += [
        each
        for each in gc.get_objects()
        if issubclass(type(each), QObject) and isValid(each) and not QObject.parent(each)
    ]
    return Counter(type(each).__name__ for each in {each for top in tops for each in (top, *top.findChildren(QObject))})


def cost(application, times, act):
    """In kB of what Python and NumPy hold, each time."""
    act()
    tracemalloc.start()
    for _ in range(times):
        act()
    alive(application)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return round(held / times / 1000)


def main(runs=200):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        application, faults = confined_application(folder := Path(name).resolve()), Faults()
        robot, file, counts = Robot(open_window()), folder / "rows.csv", []
        python = Counter()
        table(1000).drop(columns=["day", "grade"]).to_csv(file, index=False)
        for done in range(ROUND, runs + 1, ROUND):
            one_round(robot, file)
            counts.append(alive(application))
            resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
            before, python = python, Counter(type(each).__name__ for each in gc.get_objects())
            print(
                f"{done} runs: {resident:.1f} MiB, {counts[-1].total()} QObjects, {python.total()} Python objects, "
                f"{python['RunRecord']} runs still held; grown most: {dict((python - before).most_common(6))}",
                flush=True,
            )
        print("More QObjects than at half time:", dict(counts[-1] - counts[len(counts) // 2]))
        open_table(robot, file)
        changes, edits = robot.page.changes, count()
        robot.window.space.document.set_recipe("", with_defaults(robot.window.space.document.recipe, "elm"))
        edit = cost(application, 10, lambda: (changes.set_cells([0], ["a"], [[str(next(edits))]]), robot.settle()))
        print(f"On 1,000 rows of 4 columns, an edited cell keeps {edit} kB for undo", flush=True)
        robot.go("training")
        print(f"and a kept run {cost(application, 10, lambda: (robot.click('Train'), robot.settle()))} kB")
    return bool(faults.counts)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
