"""A scratch folder with good and bad files, and the real window confined to it."""

import gc
import logging
import os
import sys
import tempfile
import threading
import traceback
import wave
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices

from nnstudio.gui.application import start_application


def confined_application(folder):
    """The program's own start, with every folder that it may write to inside `folder`."""
    for name in ("HOME", "NNSTUDIO_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "TMPDIR"):
        (folder / name).mkdir(parents=True, exist_ok=True)
        os.environ[name] = str(folder / name)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.dont_write_bytecode, tempfile.tempdir = True, None
    QDesktopServices.openUrl = lambda url: True

    def guard(event, arguments):
        writes = event == "open" and isinstance(arguments[0], str) and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes and arguments[0] != os.devnull and not Path(arguments[0]).resolve().is_relative_to(folder):
            raise RuntimeError(f"a write outside the scratch folder: {arguments[0]}")

    sys.addaudithook(guard)
    application = start_application()
    application.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    application.setQuitOnLastWindowClosed(False)
    return application


class Faults(logging.Handler):
    """Whatever the window logs: each "Something went wrong", plugin failure and warning from Qt."""

    HARMLESS = ("This plugin does not support",)  # said by the platform that has no screen

    def __init__(self, context=lambda: ""):
        super().__init__(logging.WARNING)
        self.counts, self._context = {}, context
        logging.getLogger("nnstudio").addHandler(self)
        threading.excepthook = sys.unraisablehook = lambda hook: self.raised(hook.exc_value)
        gc.callbacks.append(self.collecting)

    def collecting(self, phase, details):
        if threading.current_thread() is not threading.main_thread():
            self.add("garbage was collected off the GUI thread", "".join(traceback.format_stack(limit=5)))

    def emit(self, record):
        if record.exc_info:
            self.raised(record.exc_info[1])
        elif not any(words in record.getMessage() for words in self.HARMLESS):
            self.add(record.getMessage(), "".join(traceback.format_stack(limit=12)[:-8]))

    def raised(self, error):
        cause = error.__cause__ or error
        place = traceback.extract_tb(cause.__traceback__)[-1:]
        where = "".join(f"{Path(each.filename).name}:{each.lineno}" for each in place)
        self.add(f"{type(cause).__name__} at {where}", "".join(traceback.format_exception(cause, limit=-9)))

    def add(self, what, details=""):
        self.counts[what] = self.counts.get(what, 0) + 1
        if self.counts[what] == 1:
            print(f"FAULT {what}\n{details}{self._context()}\n", flush=True)


def table(rows, seed=0):
    """Simulated: dates, numbers with blanks, text, a number to predict and a class."""
    rng = np.random.default_rng(seed)
    a, b, site = rng.uniform(-2, 2, rows), rng.uniform(0, 100, rows), rng.choice(["north", "south", "东"], rows)
    y = 50 + 10 * np.sin(1.5 * a) + 0.1 * b + 5 * (site == "south") + rng.normal(0, 0.5, rows)
    b[::25] = np.nan
    day, grade = pd.date_range("2020-01-01", periods=rows), np.where(y > 60, "high", "low")
    return pd.DataFrame({"day": day, "a": a, "b": b, "site": site, "grade": grade, "y": y}).round({"a": 3, "b": 3})


def good_files(folder):
    rows, rng = table(120), np.random.default_rng(0)
    rows.to_csv(folder / "all.csv", index=False)
    rows.drop(columns=["day", "grade"]).to_csv(folder / "numbers.csv", index=False)
    rows.drop(columns=["day", "y"]).to_csv(folder / "类别.csv", index=False, encoding="gb18030")
    rows[["day", "y"]].to_csv(folder / "series.txt", index=False, sep="\t")
    rows.head(4).to_csv(folder / "few.csv", index=False)
    rows.rename(columns={"a": "<b>&a", "b": "[b]"}).to_excel(folder / "book.xlsx", engine="xlsxwriter", index=False)
    for kind in range(2):
        for name in ("pictures", "sounds"):
            (folder / name / f"class {kind}").mkdir(parents=True)
        for number in range(10):
            pixels = rng.integers(0, 100 + 150 * kind, (16, 20, 3), np.uint8)
            Image.fromarray(pixels).save(folder / "pictures" / f"class {kind}" / f"{number}.png")
            with wave.open(str(folder / "sounds" / f"class {kind}" / f"{number}.wav"), "wb") as sound:
                sound.setparams((1, 2, 8000, 0, "NONE", ""))
                sound.writeframes((9000 * np.sin(np.arange(512) * (0.2 + kind + number / 99))).astype("<i2").tobytes())
    return [*sorted(folder.iterdir()), folder / "pictures/class 0/0.png", folder / "sounds/class 1/0.wav"]


def bad_files(folder):
    noise = np.random.default_rng(0).bytes(600)
    contents = {"empty.csv": b"", "header.csv": b"a,b\n", "ragged.csv": b'a,a,\n1\n2,"x,3,4\n', "one.csv": b"a\n1\n"}
    contents |= {f"noise.{suffix}": noise for suffix in ("csv", "xlsx", "nnstudio", "png", "wav", "zip", "mat")}
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return [*(folder / name for name in contents), folder / "missing.csv"]
