"""Seeded damage to tables, formulas and projects. FUZZ_CASES and FUZZ_FIRST make a longer run."""

import gzip
import io
import json
import os
import random
import traceback
import wave
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.io import savemat

import nnstudio
from nnstudio.core.editing.formula_columns import with_formulas
from nnstudio.core.editing.formula_values import FUNCTIONS
from nnstudio.core.reading import from_frame
from nnstudio.core.registry import PluginFailure

FIRST = int(os.environ.get("FUZZ_FIRST", 0))
SEEDS = range(FIRST, FIRST + int(os.environ.get("FUZZ_CASES", 60)))
PIECES = [
    b"",
    b"\0",
    b'"',
    b",",
    b"\n",
    b"\r",
    b"-",
    b"1e999",
    b"9" * 25,
    b"<",
    b"\xff\xfe",
    "年".encode(),
    b"/13",
    b":61",
]
VALUES = [None, True, -1, 0, 1, 2**70, 0.5, "", "x", [], [[]], [1], {}, {"$array": 0}, {"$array": 3}, {"$float": "nan"}]
TABLE = pd.DataFrame(
    {"day": pd.date_range("2024-01-30", periods=40), "x": np.sin(np.arange(40)), "站": ["a", "东"] * 20}
).assign(y=lambda table: 3 * table["x"] + table.index)


def survive(attempt):
    """Every case must give a result or a plain message, and some must give each."""
    faults, outcomes = {}, set()
    for seed in SEEDS:
        try:
            attempt(random.Random(seed))
            outcomes.add("result")
        except Exception as error:
            if isinstance(error, nnstudio.UserError) and not isinstance(error, PluginFailure):
                outcomes.add("message")
            else:
                place = traceback.extract_tb((error.__cause__ or error).__traceback__)
                faults.setdefault(f"{error!r:.70} in {[f'{each.name}:{each.lineno}' for each in place[2:8]]}", seed)
    assert not faults, "\n".join(f"seed {seed}: {fault}" for fault, seed in faults.items())
    assert outcomes == {"result", "message"}


def scrambled(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([0, 1, 1, 2, 8])):
        at = rng.randrange(min(len(content), rng.choice([60, 300, 10**6])) + 1)
        copied = content[rng.randrange(len(content) + 1) :][:30]
        piece = rng.choice([rng.randbytes(1), rng.choice(PIECES), copied])
        content[at : at + rng.choice([len(piece), len(piece), 0, 1, 10**6])] = piece
    return bytes(content)


def rezipped(content, name, change):
    """With a right checksum, so that the damage gets past the zip."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as before, zipfile.ZipFile(result, "w") as after:
        for each in before.namelist():
            after.writestr(each, change(before.read(each)) if each == name else before.read(each))
    return result.getvalue()


def sample(kind):
    file = io.BytesIO()
    if kind == "csv":
        TABLE.to_csv(file, index=False)
    elif kind == "gbk":
        TABLE.to_csv(file, sep=";", decimal=",", encoding="gbk", date_format="%d.%m.%Y %H:%M")
    elif kind == "xlsx":
        TABLE.to_excel(file, index=False)
    elif kind == "mat":
        savemat(file, {"x": TABLE[["x", "y"]].to_numpy(), "names": np.array(["a", "b"], object)})
    elif kind == "arff":
        file.write(b"@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n" + b"1.5,a\n?,b\n" * 9)
    elif kind == "wav":
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes((TABLE["x"] * 999).to_numpy("<i2").tobytes() * 4)
    elif kind == "gz":
        file.write(gzip.compress(sample("csv"), mtime=0))
    else:
        Image.fromarray(np.arange(192, dtype=np.uint8).reshape(8, 8, 3)).save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["csv", "gbk", "xlsx", "mat", "arff", "gz", "wav", "png", "jpeg"])
def test_a_damaged_file_gives_a_table_or_a_message(kind, tmp_path):
    content, path = sample(kind), tmp_path / f"file.{kind}"

    def attempt(rng):
        if kind == "xlsx":
            name = rng.choice([each for each in zipfile.ZipFile(io.BytesIO(content)).namelist() if "xl/" in each])
            path.write_bytes(rezipped(content, name, lambda part: scrambled(part, rng)))
        else:
            path.write_bytes(scrambled(content, rng) if rng.random() > 0.05 else b"")
        frame = nnstudio.read(path)
        assert frame.size and frame.columns.is_unique
        assert np.isfinite(frame.select_dtypes("number").fillna(0)).all(axis=None)

    survive(attempt)


def test_any_formula_gives_a_column_or_a_message():
    frame, atoms = (
        from_frame(TABLE.mask(TABLE.index.to_series() % 7 == 0, axis=0)).frame,
        ["x", "day", "站", '"a"', '""'],
    )
    atoms += ["0", "-1", "2", "1e308", "1e999", "0.5", "50%", '"2024-01-31"', "99999999999"]

    def formula(rng, depth):
        if not depth or rng.random() < 0.3:
            return rng.choice(atoms)
        parts = [formula(rng, depth - 1) for _ in range(rng.choice([1, 2, 2, 3]))]
        if rng.random() < 0.5:
            return f"{rng.choice(sorted(FUNCTIONS))}({','.join(parts)})"
        return f"({rng.choice(['+', '-', '*', '/', '^', '=', '<', '<>']).join(parts)})"

    def attempt(rng):
        text = formula(rng, 3)
        text = scrambled(text.encode(), rng).decode(errors="ignore") if rng.random() < 0.2 else text
        made = with_formulas(frame, {"new": text})["new"]
        assert len(made) == len(frame) and (made.dtype.kind != "f" or not np.isinf(made).any())

    survive(attempt)


def altered(index, rng):
    """One value somewhere in the tree is dropped or replaced."""
    tree = parent = json.loads(index)
    while True:
        key = rng.choice(
            list(parent) + ["runs"] * 8 * (parent is tree) if isinstance(parent, dict) else range(len(parent))
        )
        if not (isinstance(parent[key], dict | list) and parent[key] and rng.random() < 0.9):
            break
        parent = parent[key]
    if rng.random() < 0.2:
        del parent[key]
    else:
        parent[key] = rng.choice(VALUES)
    return json.dumps(tree)


@pytest.mark.parametrize("horizon", [None, 2])
def test_an_altered_project_opens_or_gives_a_message(horizon, tmp_path):
    path = tmp_path / "p.nnstudio"
    options = {"validation.method": "holdout"}
    nnstudio.train(TABLE, target="y", time="day", horizon=horizon, model="ridge", options=options).save(path)
    content = path.read_bytes()
    arrays = zipfile.ZipFile(path).namelist()[1:]

    def attempt(rng):
        if rng.random() < 0.2:
            path.write_bytes(rezipped(content, rng.choice(arrays), lambda part: scrambled(part, rng)))
        else:
            path.write_bytes(rezipped(content, "project.json", lambda index: altered(index, rng)))
        run = nnstudio.load(path)
        assert run.verdict and run.notes is not None and len(run.leaderboard)
        run.save(path)

    survive(attempt)
