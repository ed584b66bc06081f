import subprocess
import sys

# The program's own start, then a quit while a job is deep in a matrix product.
SCRIPT = """
import numpy as np
import nnstudio.__main__ as program

def busy(ctx):
    square = np.ones((1500, 1500))
    begun.append(True)
    while True:
        square @ square

def load_qt():
    import atexit
    from nnstudio.gui import application

    def open_window(usual=application.open_window):
        window = usual()
        window.space.chores.start("", busy, print)
        application.QTimer(window, interval=200, timeout=lambda: begun and application.QApplication.exit()).start()
        return window

    application.open_window = open_window
    atexit.register(print, "tidied", flush=True)

begun, program._need_qt = [], load_qt
program.main()
"""


def test_quitting_while_a_job_computes_neither_crashes_nor_hangs():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=30)
    assert (done.returncode, done.stdout) == (0, "tidied\n")
