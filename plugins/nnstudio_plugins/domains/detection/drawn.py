"""Drawn faces and clutter, for the example."""

from typing import Any

import numpy as np

from nnstudio.sdk import Array

FINE = 2  # drawn this much larger, then shrunk, for smooth edges
PATCH = (36, 42)
CROWD = ((22, 28, 54), (118, 18, 30), (186, 50, 76), (56, 140, 40), (136, 158, 48), (268, 176, 26))  # left, top, width


def patch(rng: np.random.Generator, face: bool) -> Array:
    return drawing(PATCH, [(0, 0, PATCH[0])] * face, rng)


def drawing(size: tuple[int, int], faces: Any, rng: np.random.Generator) -> Array:
    """(height, width, 3) uint8: clutter, with a face at each (left, top, width), under uneven light and noise."""
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (FINE * size[0], FINE * size[1]), _colour(rng))
    pen = ImageDraw.Draw(image)
    for _ in range(5 + size[0] * size[1] // 350):
        middle, half = FINE * rng.uniform(0, size), FINE * np.exp(rng.uniform(0.5, 3.2, 2))
        shape = (pen.ellipse, pen.rectangle, pen.line)[rng.integers(3)]
        shape([*(middle - half), *(middle + half)], fill=_colour(rng), width=3)
    for left, top, width in faces:
        _face(pen, FINE * complex(left, top), FINE * width, rng)
    light = 1 + rng.uniform(-0.25, 0.25) * np.linspace(-1, 1, size[0])[:, None]
    pixels = np.asarray(image.reduce(FINE)) * light * rng.uniform(0.7, 1.05) + rng.normal(0, 4, (*size[::-1], 1))
    return pixels.clip(0, 255).astype(np.uint8)


def _colour(rng: np.random.Generator) -> tuple[int, ...]:
    return tuple(int(each) for each in rng.uniform(40, 215) + rng.uniform(-35, 35, 3))


def _face(pen: Any, corner: complex, width: float, rng: np.random.Generator) -> None:
    skin = np.array([250, 205, 170]) * rng.uniform(0.55, 1)
    tilt, turned = np.exp(1j * rng.normal(0, 0.06)), rng.normal(0, 0.02)
    ring = np.linspace(0, 2 * np.pi, 20)

    def oval(x: float, y: float, across: float, down: float, colour: Array) -> None:
        """Measured from the middle of the face, in its widths."""
        points = corner + width * (0.5 + 0.583j + tilt * (x + across * np.cos(ring) + 1j * (y + down * np.sin(ring))))
        pen.polygon(list(zip(points.real, points.imag, strict=True)), tuple(int(each) for each in colour))

    hair, apart, level = skin * rng.uniform(0.1, 0.7), rng.uniform(0.16, 0.22), rng.uniform(-0.13, -0.06)
    oval(0, -0.16, 0.49, 0.42, hair)
    oval(0, 0.08, rng.uniform(0.39, 0.46), rng.uniform(0.46, 0.51), skin)
    glasses = rng.random() < 0.2
    for x in (turned - apart, turned + apart):
        if glasses:
            oval(x, level, 0.15, 0.11, 0.6 * skin)
        oval(x, level - 0.12, 0.11, 0.02, hair)
        oval(x, level, 0.09, 0.05, np.full(3, 235))
        oval(x, level, 0.05, 0.055, 0.15 * skin)
    oval(turned, 0.13, 0.06, 0.035, 0.75 * skin)
    oval(turned, rng.uniform(0.29, 0.36), rng.uniform(0.11, 0.2), rng.uniform(0.025, 0.07), skin * [0.65, 0.35, 0.35])
