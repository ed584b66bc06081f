"""The detector on drawn and on real faces: what it finds in scenes of unseen patches, and how fast.

python benchmarks/detector.py lfw_subset.npy [cifar10_1000.zip]

lfw_subset.npy is in scikit-image's wheel, under skimage/data. The zip adds its pictures to the negatives.
"""

import os
import sys
import time

import numpy as np
import pandas as pd

import nnstudio
from nnstudio.sdk import Picture, media_column
from nnstudio_plugins.domains.detection.domain import FaceDetection


def real_patches(path, backgrounds=None):
    """The last 30% of each kind are the test rows."""
    patches = (255 * np.load(path)).round().astype(np.uint8)[..., None]
    cells = [Picture(f"{number + 1}", pixels) for number, pixels in enumerate(patches)]
    kinds = [("face", cells[:100]), ("other", cells[100:])]
    if backgrounds:
        more = sorted(nnstudio.read(backgrounds)["Picture"], key=lambda cell: cell.name)
        kinds.append(("other", [more[k] for k in np.random.default_rng(0).permutation(len(more))]))
    return pd.concat(
        [
            pd.DataFrame({"Picture": media_column(each), "Class": name}).assign(
                Use=np.where(np.arange(len(each)) < round(0.7 * len(each)), "train", "test")
            )
            for name, each in kinds
        ],
        ignore_index=True,
    )


def measure(title, table, scene, options=None):
    began = time.perf_counter()
    run = nnstudio.train(table, target="Class", domain="face-detection", options=options)
    print(f"\n{title}: trained in {time.perf_counter() - began:.1f} s; patches {run.scores['Class']['accuracy']:.1%}")
    grid, tiles, _ = run.analyse("detector-stages")
    print(grid.title)
    rows = [[getattr(cell, "value", cell) for cell in row] for row in grid.rows]
    print(pd.DataFrame(rows, columns=grid.header).to_string(index=False))
    for name, picture in (("the drawn scene", scene), ("a composed scene", Picture("scene", tiles.items[0].pixels))):
        seconds = []
        for _ in range(7):
            began = np.array([time.perf_counter(), time.process_time()])
            run.predict(pd.DataFrame({"Picture": media_column([picture])}))
            seconds.append([time.perf_counter(), time.process_time()] - began)
        wall, processor = np.median(seconds, axis=0)
        print(f"predict on {name}, 320 x 240: median {wall:.3f} s (target 0.5), CPU {processor:.3f} s")


if __name__ == "__main__":
    print(f"{os.cpu_count()} cores")
    example = FaceDetection().example()
    scene = example.tables["scenes"]["Picture"][0]
    measure("Drawn faces (simulated)", example.table, scene)
    if sys.argv[1:]:
        split = {"validation.method": "column", "validation.column": "Use"}
        measure("lfw_subset", real_patches(*sys.argv[1:]), scene, split)
