"""The CNN: an epoch beside PyTorch, and whole runs at the default settings beside BP.

python benchmarks/cnn.py [FOLDER with mnist_5k.csv.gz and cifar10_1000.zip]
"""

import sys
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from measuring import thread_counts, threads

import nnstudio
from nnstudio.sdk import Picture, media_column

SIZES, FILTERS = [(28, 28, 1), (32, 32, 3), (64, 64, 3)], (16, 32, 64)
ROWS, CLASSES, EPOCHS, BATCH = 1024, 10, 5, 32


def ours(pictures, labels):
    """With its shifts, which PyTorch is spared."""
    cells = media_column(Picture(str(number), pixels) for number, pixels in enumerate(pictures))
    options = {"model.epochs": EPOCHS, "model.filters": FILTERS, "model.trainer.batch_size": BATCH}
    options |= {"steps.resize.side": pictures.shape[1], "validation.method": "holdout"}
    table = pd.DataFrame({"Picture": cells, "Class": labels})
    run = nnstudio.train(table, target="Class", domain="image-classes", options=options)
    return np.median(np.diff(run.history.seconds))  # of the final fit, on all rows


def pytorch(pictures, labels, layout):
    X, y = torch.tensor(pictures / 64 - 2, dtype=torch.float32).permute(0, 3, 1, 2), torch.tensor(labels)
    X, side, layers = X.contiguous(memory_format=layout), pictures.shape[1], []
    for before, count in zip((X.shape[1], *FILTERS), FILTERS, strict=False):
        layers += [torch.nn.Conv2d(before, count, 3, padding=1), torch.nn.MaxPool2d(2, ceil_mode=True), torch.nn.ReLU()]
        side = -(-side // 2)
    model = torch.nn.Sequential(*layers, torch.nn.Flatten(), torch.nn.Linear(FILTERS[-1] * side**2, CLASSES))
    optimiser, seconds = torch.optim.AdamW(model.to(memory_format=layout).parameters(), 0.003, fused=True), []
    for _ in range(EPOCHS):
        began = time.perf_counter()
        for rows in torch.randperm(len(X)).split(BATCH):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(model(X[rows]), y[rows]).backward()
            optimiser.step()
        seconds.append(time.perf_counter() - began)
    return np.median(seconds[1:])


def epochs():
    rng = np.random.default_rng(0)
    for count in thread_counts():
        print(f"\n{count} thread(s); ms per epoch of {ROWS} pictures of noise")
        print("    pixels     ours  PyTorch  channels last  ours / the quicker")
        for size in SIZES:
            problem = rng.integers(0, 256, (ROWS, *size), np.uint8), np.arange(ROWS) % CLASSES
            with threads(count):
                own = 1e3 * ours(*problem)
                theirs = [1e3 * pytorch(*problem, each) for each in (torch.contiguous_format, torch.channels_last)]
            name, ratio = "x".join(map(str, size)), own / min(theirs)
            print(f"{name:>10} {own:8.0f} {theirs[0]:8.0f} {theirs[1]:14.0f} {ratio:19.2f}")


def whole_runs(folder):
    """From the file to the delivered model: reading, the baselines, the test on a fifth, and the fit on all rows."""
    # CIFAR's 200 test pictures are so few that the seed moves its score by ten points.
    for name, seeds in [("mnist_5k.csv.gz", [0]), ("cifar10_1000.zip", [0, 1, 2])]:
        for seed, preset in product(seeds, (None, "bp")):
            began, used = time.perf_counter(), time.process_time()
            run = nnstudio.train(folder / name, domain="image-classes", preset=preset, seed=seed)
            [scores] = run.scores.values()
            print(
                f"{name:17} seed {seed} {preset or 'cnn':3} {scores['accuracy']:6.1%} right, "
                f"{time.perf_counter() - began:.1f} s ({time.process_time() - used:.1f} s of CPU)"
            )


if __name__ == "__main__":
    epochs()
    if sys.argv[1:]:
        whole_runs(Path(sys.argv[1]))
