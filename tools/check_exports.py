"""Runs the exporters' tests with Octave, LibreOffice and XeLaTeX as well. Further arguments go to pytest.

On Debian: apt install octave libreoffice-calc texlive-xetex texlive-lang-chinese
"""

import os
import sys
from pathlib import Path

import pytest

if __name__ == "__main__":
    os.environ["NNSTUDIO_SLOW_EXPORTS"] = "1"
    sys.exit(pytest.main([str(Path(__file__).parents[1] / "tests" / "plugins" / "exporters"), *sys.argv[1:]]))
