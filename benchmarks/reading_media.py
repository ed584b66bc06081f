"""Times reading pictures and recordings beside bare Pillow, SciPy and NumPy, on simulated files that it makes itself.

python benchmarks/reading_media.py
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image
from scipy.io import wavfile

import nnstudio

RNG = np.random.default_rng(0)


def photograph(path, size):
    Image.fromarray(RNG.integers(0, 256, (12, 16, 3), np.uint8)).resize(size).save(path)


def shrunk(path):
    with Image.open(path) as image:
        image.thumbnail((128, 128))
        return np.asarray(image)


def wav(path):
    wavfile.write(path, 1000, RNG.normal(size=288).astype(np.float32))


def csv(path):
    np.savetxt(path, np.c_[np.arange(288) / 1000, RNG.normal(size=288)], "%.4f", ",", header="time,g", comments="")


CASES = [
    ("pictures of 32 x 32", 1000, "jpg", lambda path: photograph(path, (32, 32)), shrunk),
    ("pictures of 32 x 32", 10_000, "jpg", lambda path: photograph(path, (32, 32)), shrunk),
    ("pictures of 1600 x 1200", 1000, "jpg", lambda path: photograph(path, (1600, 1200)), shrunk),
    ("WAV files of 288 samples", 10_000, "wav", wav, wavfile.read),
    ("CSV files of 288 samples", 10_000, "csv", csv, lambda path: np.loadtxt(path, delimiter=",", skiprows=1)),
]


def timed(work, *arguments, **keywords):
    cpu, wall = time.process_time(), time.perf_counter()
    work(*arguments, **keywords)
    return f"{time.process_time() - cpu:5.2f} s CPU, {time.perf_counter() - wall:5.2f} s"


def main():
    for title, count, suffix, write, bare in CASES:
        with TemporaryDirectory() as scratch:
            paths = [Path(scratch, str(number % 4), f"{number}.{suffix}") for number in range(count)]
            for number, path in enumerate(paths):
                path.parent.mkdir(exist_ok=True)
                write(path) if number < 20 else path.write_bytes(paths[number % 20].read_bytes())
            nnstudio.read(paths[0], holds="recordings" if suffix == "csv" else None)
            print(f"{count:6} {title:26} {timed(nnstudio.read, scratch)}; bare {timed(list, map(bare, paths))}")
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "rows.csv")
        pd.DataFrame(RNG.normal(size=(10_000, 288)).round(4)).assign(Class=list("abcd") * 2500).to_csv(
            path, index=False
        )
        ours = timed(nnstudio.read, path, holds="recordings")
        print(f"{10_000:6} {'rows of 288 samples':26} {ours}; bare {timed(pd.read_csv, path)}")


if __name__ == "__main__":
    main()
