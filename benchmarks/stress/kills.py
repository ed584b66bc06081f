"""Kills the window while it saves, autosaves and trains: `python benchmarks/stress/kills.py [KILLS] [SEED]`.

Each life starts from what the last one left, through the Start page. Work is due, and must be found again, once Save
has ended, once a run has landed, or once an edit is older than the autosave's delay, and the writing has come to rest.
To save time, each life is forked after the libraries are loaded, and that delay is shortened. Not for Windows.
"""

import json
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import replace
from pathlib import Path

from scratch import confined_application, table

import nnstudio
from nnstudio.core.project_file import open_project
from nnstudio.gui import autosave, warm_up
from nnstudio.gui.application import open_window
from nnstudio.gui.robot import Robot
from nnstudio.sdk.text import tr

PHASES = ("save", "autosave", "training")
autosave.DELAY_MILLISECONDS = 10


def version(project):
    """Each edit raises the seed, and each run has a higher number than the last."""
    return [project.recipe.seed, project.runs[-1].number]


def live(folder, path, phase, tell):
    confined_application(folder)
    robot = Robot(window := open_window())
    space, document = window.space, window.space.document
    offer = robot.page.recovery.text()
    outdated = tr("Its own file has been saved since, and may hold later work.") in offer
    if offer:
        robot.click("Discard it" if outdated else "Recover it")
    if outdated or not offer:
        window.files.open(path)
    robot.wait(lambda: document.project)
    tell("found", [version(document.project), "outdated copy" if outdated else "recovered" if offer else "opened"])
    window.show_page("training")
    robot.settle()
    while True:
        project = document.project
        edited = replace(project, recipe=project.recipe.changed(seed=project.recipe.seed + 1), runs=project.runs[-2:])
        document.change("", edited)
        tell("began", time.monotonic())
        if phase == "autosave":
            robot.pause(2 * autosave.DELAY_MILLISECONDS)
        else:
            window.menus.actions["save" if phase == "save" else "train"].trigger()
        robot.wait(lambda: not (space.saving.job or space.training.job or window.autosave.worker.job))
        assert document.unsaved == (phase != "save") and not window.banner.text(), window.banner.text()
        assert document.run.number == project.runs[-1].number + (phase == "training")
        tell("due", version(document.project))


def life(folder, path, phase, share):
    """What a window said before it was killed, at `share` of the time that its first go at `phase` had taken."""
    read, write = os.pipe()
    if not (child := os.fork()):
        try:
            signal.alarm(120)  # a hang
            live(folder, path, phase, lambda *words: os.write(write, f"{json.dumps(words)}\n".encode()))
        except BaseException:
            traceback.print_exc()
        os._exit(1)
    os.close(write)
    said, killed = {}, False
    with os.fdopen(read) as lines:
        for what, value in map(json.loads, lines):
            if what == "began" and what in said and not killed:
                time.sleep(share * (value - said["began"]))
                os.kill(child, signal.SIGKILL)
                killed = True
            said[what] = value
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL, "it ended by itself"
    return said


def main(kills=200, seed=0):
    rng, tally, due, left = random.Random(seed), Counter(), [0, 1], set()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        os.environ["NNSTUDIO_HOME"], path = str(folder / "NNSTUDIO_HOME"), folder / "work.nnstudio"
        nnstudio.train(table(8000).drop(columns=["day", "grade"]), target="y", model="ridge").save(path)
        warm_up.finish()
        for page in ("results", "training"):
            __import__(f"nnstudio.gui.pages.{page}")
        for number in range(kills + 1):  # the last life is only there to look at what the one before it left
            phase, saved = PHASES[number % 3], version(open_project(path))
            said = life(folder, path, phase, rng.random())
            found, how = said["found"]
            assert found >= max(due, saved), f"life {number} found {found}; {due} was due and {saved} was saved"
            due, before, left = said["due"], left, set(folder.rglob(".nnstudio-*"))
            tally[how] += number > 0
            if number < kills:
                tally.update({phase: 1, f"{phase}, inside a write": bool(left - before)})
            assert len(list(folder.glob(".nnstudio-*"))) <= 1, "half-written files pile up beside the project"
    print(f"{kills} kills, seed {seed}, nothing lost: {dict(sorted(tally.items()))}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
