"""A seeded random walk through the real window: `python benchmarks/stress/walk.py [ACTIONS] [SEED]`.

The seed fixes the choices. It cannot fix when jobs end, since most actions do not wait for them.
"""

import faulthandler
import json
import random
import sys
import tempfile
import time
from collections import Counter, deque
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from moves import COPIED, cell, items_of, moves_in, pick, point, press, slide, turn, write
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMenu, QMessageBox
from scratch import Faults, bad_files, confined_application, good_files

from nnstudio.core.project_file import open_project, save_project
from nnstudio.core.registry import registry
from nnstudio.gui.application import open_window
from nnstudio.gui.robot import Robot
from nnstudio.gui.worker import Worker
from nnstudio.render.dialogs import Place

WEIGHTS = {press: 8, pick: 4, write: 4, turn: 5, slide: 2, cell: 4, point: 3}
RARE = {"quit": 0.03, "close": 0.3, "compare": 0.2, "system": 0.05, "light": 0.05, "dark": 0.05, "undo": 3, "redo": 2}
PATIENCE = 1  # seconds of CPU time, after which training is stopped; a busy machine thus gets as far
HANG = 180
AUDIT_EVERY = 100


class Walk:
    def __init__(self, folder, actions, seed):
        self.rng, self.left, self.trail, self.tally = random.Random(seed), actions, deque(maxlen=8), Counter()
        self.faults = Faults(lambda: f"with {self.left} actions left, after: " + "; ".join(self.trail))
        self.folder, self.out = folder, folder / "out"
        for name in ("good", "bad", "out"):
            (folder / name).mkdir()
        self.good, self.bad = good_files(folder / "good"), bad_files(folder / "bad")
        self.domains = [domain.id for domain in registry().of_kind("domain")]
        self.rng.shuffle(self.domains)
        self.seen, self.wait_until, self.audited, self.ended = set(), 0, actions, False
        self.open_window()

    def open_window(self):
        self.window = open_window()
        self.robot, self.document, Place.folder = Robot(self.window), self.window.space.document, self.out
        self.first, self.unsaved, self.discarded = None, False, False
        self.document.replaced.connect(self.replaced)
        self.document.changed.connect(self.changed)
        self.window.space.training.switched.connect(lambda: setattr(self, "switched", time.process_time()))
        self.window.language.changed.connect(lambda: self.tally.update(languages=1))
        self.window.space.trained.connect(lambda count: self.tally.update(runs=count))

    def replaced(self):
        if self.unsaved and not self.discarded:
            self.faults.add("unsaved work was closed without a question")
        self.first, self.discarded = self.document.project, False

    def changed(self):
        self.unsaved = self.document.unsaved

    def step(self):
        """The next step is booked first, since an action that opens a dialog returns only when that closes."""
        if self.ended:
            return
        QTimer.singleShot(self.rng.choice([1, 1, 2, 5]), self.step)  # never 0, which would overtake posted events
        spinning = sys._getframe(1).f_code  # whatever runs the event loop; some loops let no input through
        if spinning.co_name == "finish" or "report" in spinning.co_filename:
            return
        top = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if not top and time.process_time() < self.wait_until and any(worker.job for worker in self.awaited):
            time.sleep(0.02)
            return
        self.wait_until, free = 0, top is None and spinning.co_name == "main"
        if top is None and not free:
            return
        faulthandler.dump_traceback_later(HANG, exit=True)
        if free and not self.window.isVisible():
            self.window.deleteLater()
            self.open_window()
        elif free and (self.left <= 0 or self.audited - self.left >= AUDIT_EVERY):
            self.audit()
            if self.left <= 0:
                self.ended = True
                QApplication.exit()
        else:
            self.act(*(self.in_dialog(top) if top else self.in_window()))

    def act(self, name, action):
        self.left -= 1
        self.trail.append(name)
        self.seen.add(name)
        self.tally.update({"actions": 1, "during training": bool(self.window.space.training.job)})
        action()
        if not self.wait_until and self.rng.random() < (0.6 if name.startswith("turn") else 0.1):
            self.wait_until = time.process_time() + 0.08
            self.awaited = [self.window.space.chores, *self.window.page.findChildren(Worker)]

    def in_window(self):
        rng, window, project, chance = self.rng, self.window, self.document.project, self.rng.random()
        job, actions = window.space.training.job, window.menus.actions
        if job and (time.process_time() - self.switched > PATIENCE or chance < 0.04):
            name = "cancel" if job.control.stop or rng.random() < 0.2 else "stop"
            return name, partial(self.patiently, actions[name].trigger)
        if chance > (0.994 if project else 0.85):
            self.domains.append(domain := self.domains.pop(0))
            self.tally.update(examples=1)
            return f"example {domain}", partial(self.patiently, partial(window.training.try_example, domain))
        if chance > (0.975 if project else 0.7):
            path = self.some_file()
            return f"drop {path.name}", partial(self.robot.drop, path)
        if chance < 0.1 and not self.document.run and actions["train"].isEnabled():
            return "train", partial(self.patiently, actions["train"].trigger)
        if chance < 0.08 or (window.page_name in ("start", "training") and chance < 0.35):
            page = rng.choice(["data", "model", *["results", "use"] * (2 if self.document.run else 0)])
            return f"go {page}", actions[page].trigger
        if 0.16 < chance < 0.17:
            size = rng.choice([window.width(), rng.randint(900, 1600)]), rng.randint(520, 1000)
            return "resize", partial(window.resize, *size)
        if chance < 0.17:
            QApplication.clipboard().setText(rng.choice(COPIED))
            items, names = list(items_of(window.menuBar())), {action: name for name, action in actions.items()}
            (item,) = rng.choices(items, [RARE.get(names.get(item), 1 if item in names else 0.2) for item in items])
            return f"menu {names.get(item, 'item')}", item.trigger
        others = [each for each in QApplication.topLevelWidgets() if each.isVisible() and isinstance(each, QDialog)]
        if others and chance < 0.4:  # such as the help
            return self.in_dialog(others[0])
        moves = moves_in(window, rng)
        if press in moves and rng.random() < 0.85:  # the buttons that lead away would leave no page looked at for long
            steps = {f"press {each.accessibleName() or each.text()}" for each in window.navigation.steps.values()}
            moves[press] = [move for move in moves[press] if move[0] not in steps] or moves[press]
        return self.any_of(moves) if moves else ("go data", actions["data"].trigger)

    def in_dialog(self, top):
        rng = self.rng
        if isinstance(top, QMenu) and (items := list(items_of(top))):
            item = rng.choice(items)
            return f"choose {item.text()}", lambda: (top.close(), item.trigger())
        if isinstance(top, QMessageBox):
            if type(top.parent()).__name__ == "PluginManager":  # nothing is ever installed or removed
                return "refuse", top.defaultButton().click
            answer = rng.choice(top.buttons())
            self.discarded = top.standardButton(answer) == QMessageBox.StandardButton.Discard
            return f"answer {answer.text()}", answer.click
        if isinstance(top, QFileDialog) and rng.random() < 0.8:
            path = self.some_file()
            if top.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
                top.selectNameFilter(kind := rng.choice(top.nameFilters()))
                top.filterSelected.emit(kind)
                path = self.out / rng.choice(["a", "b", "c", "结果", "odd.name", "a.csv", "nowhere/a"])
            return f"file {path.name}", partial(self.robot.type, top.findChild(QLineEdit, "fileNameEdit"), str(path))
        if isinstance(top, QFileDialog) or rng.random() < 0.12 or not (moves := moves_in(top, rng)):
            return f"close {type(top).__name__}", top.close
        return self.any_of(moves)

    def any_of(self, moves):
        (kind,) = self.rng.choices(list(moves), [WEIGHTS[kind] for kind in moves])
        return self.rng.choice(moves[kind])

    def some_file(self):
        return self.rng.choice(
            self.rng.choice([self.good, self.good, self.bad, sorted(self.out.iterdir()) or self.good])
        )

    def patiently(self, action):
        if self.rng.random() < 0.75:
            self.wait_until = time.process_time() + PATIENCE
            self.awaited = [self.window.space.chores, self.window.space.training]
        action()

    def audit(self):
        """Undo leads back to the project as it was opened, and a saved project opens as it was."""
        self.audited, document, now = self.left, self.document, self.document.project
        if self.left % 1000 < AUDIT_EVERY:
            print(f"{self.left} left: {dict(self.tally)}", file=sys.stderr, flush=True)
        if now is None:
            return
        self.tally.update(audits=1)
        if (steps := len(document.undos)) < document.undos.maxlen:
            for _ in range(steps):
                document.undo()
            if document.project is not self.first and steps + len(document.redos) < document.undos.maxlen:
                self.faults.add("undo did not lead back to the first project")
            for _ in range(steps):
                document.redo()
            if document.project is not now:
                self.faults.add("redo did not lead back to the latest project")
        first, second = self.folder / "first.nnstudio", self.folder / "second.nnstudio"
        save_project(now, first)
        save_project(again := open_project(first), second)
        same = again.recipe == now.recipe and len(again.runs) == len(now.runs) and again.analyses == now.analyses
        if not same or contents(first) != contents(second):
            self.faults.add("a saved project opened changed", difference(contents(first), contents(second)))


def contents(path):
    """A project file as plain values, with each array's bytes in place of its number."""
    with ZipFile(path) as archive:
        return json.loads(
            archive.read("project.json"),
            object_hook=lambda node: archive.read(f"arrays/{node['$array']}.npy") if "$array" in node else node,
        )


def difference(one, other, place=""):
    if type(one) is type(other) and isinstance(one, dict | list) and len(one) == len(other):
        keys = range(len(one)) if isinstance(one, list) else one
        return "".join(difference(one[key], other[key], f"{place}/{key}") for key in keys)[:1000]
    return "" if one == other else f"{place}: {one!r:.200} became {other!r:.200}\n"


def main(actions=10_000, seed=0):
    faulthandler.enable()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        application = confined_application(folder := Path(name).resolve())
        walk = Walk(folder, actions, seed)
        QTimer.singleShot(0, walk.step)
        application.exec()
    print(f"seed {seed}: {dict(walk.tally)}, {len(walk.seen)} different actions, faults: {walk.faults.counts}")
    return bool(walk.faults.counts)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
