"""Where the frozen program starts."""

import os
import sys

from nnstudio.__main__ import main

# The launcher points these at the bundle. They have done their work, and would break a browser or office
# program that opens a report.
for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH", "LD_LIBRARY_PATH"):
    os.environ.pop(name, None)
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so a second copy of this program sets them afresh

# The Windows program without a console has no streams, and a plugin may write to them.
for stream in ("stdout", "stderr"):
    if getattr(sys, stream) is None:
        setattr(sys, stream, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115

main()
