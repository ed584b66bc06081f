"""Wall time of `nnstudio example` for every domain and, for the main ones, of `nnstudio report` in each format."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from nnstudio.core.registry import registry

MAIN = ("hospital-budget", "dam-deformation", "credit-default", "gas-load")


def seconds(*arguments):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "nnstudio", *arguments], capture_output=True, check=True)
    return f"{time.perf_counter() - began:.1f}"


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        for id in sys.argv[1:] or [cls.id for cls in registry().of_kind("domain")]:
            folder = Path(temporary, id)
            print(f"{id}: {seconds('example', id, '-o', folder)} s")
            for end in ("pdf", "docx", "html") if id in MAIN else ():
                print(f"  {end}: {seconds('report', folder / f'{id}.nnstudio', '-o', folder / f'report.{end}')} s")
