"""Oversized and deeply nested input, in a process whose memory and processor time are capped."""

import gzip
import io
import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pandas as pd
import pytest

CAPPED = """
import json, resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
import nnstudio
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        (nnstudio.load if path.suffix == ".nnstudio" else nnstudio.read)(path)
    except nnstudio.UserError as error:
        print(json.dumps([path.name, type(error).__name__, str(error)]), flush=True)
"""


def zipped(members, claimed=None):
    """`claimed` is the size that the last member says it has."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        archive.filelist[-1].file_size = claimed or archive.filelist[-1].file_size
    return file.getvalue()


def workbook(change=lambda sheet: sheet, claimed=None):
    pd.DataFrame({"a": [1, 2], "b": [3, 4]}).to_excel(file := io.BytesIO(), index=False)
    members = {name: zipfile.ZipFile(file).read(name) for name in zipfile.ZipFile(file).namelist()}
    sheet = members.pop("xl/worksheets/sheet1.xml")
    return zipped(members | {"xl/worksheets/sheet1.xml": change(sheet)}, claimed)


def vast_array():
    np.lib.format.write_array_header_1_0(
        file := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    )
    return file.getvalue()


def mat(element):
    return b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM" + element


def matrix(kind, rows, columns, inside=b""):
    body = struct.pack("<8I", 6, 8, kind, 0, 5, 8, rows, columns) + struct.pack("<2H4s", 1, 1, b"x") + inside
    return struct.pack("<2I", 14, len(body)) + body


def nested_cells(depth):
    element = matrix(6, 1, 1, struct.pack("<2Id", 9, 8, 1.0))
    head = matrix(1, 1, 1)[8:]
    return b"".join(struct.pack("<2I", 14, 40 + 48 * k + len(element)) + head for k in range(depth)[::-1]) + element


def compressed(element):
    return struct.pack("<2I", 15, len(packed := zlib.compress(element))) + packed


def png(width, height):
    chunks = (b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(bytes(99)), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def files():
    far = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    return {
        "deep.nnstudio": (zipped({"project.json": "[" * 10**6}), "damaged"),
        "array.nnstudio": (zipped({"project.json": '{"$array": 0}', "arrays/0.npy": vast_array()}), "damaged"),
        "bomb.nnstudio": (zipped({"project.json": "{}"}, 2**30), "unpacks"),
        "bomb.csv.gz": (gzip.compress(bytes(2**24)) * 130, "unpacks"),
        "wide.csv": (b"1," * 10**6 + b"\n" + b"1\n" * 10**5, "too large"),
        "ragged.csv": (b"1,1\n" * 10**5 + b"1," * 19_000 + b"\n", "too large"),
        "far.xlsx": (workbook(lambda sheet: sheet.replace(b"</sheetData>", far)), "too large"),
        "bomb.xlsx": (workbook(claimed=3 * 10**9), "unpacks"),
        "vast.mat": (mat(matrix(1, 50_000, 50_000)), "damaged"),
        "deep.mat": (mat(nested_cells(100_000)), "damaged"),
        "packed.mat": (mat(compressed(nested_cells(100_000))), "damaged"),
        "vast.png": (png(60_000, 60_000), "limit"),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_each_is_refused_within_the_caps(tmp_path):
    made, folder = files(), tmp_path / "files"
    folder.mkdir()
    for name, (content, _) in made.items():
        (folder / name).write_bytes(content)
    with (folder / "vast.csv").open("wb") as file:
        file.truncate(5 * 10**9)
    wanted = {name: words for name, (_, words) in made.items()} | {"vast.csv": "limit"}
    command, quiet = [sys.executable, "-c", CAPPED, folder], os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=quiet)
    assert done.returncode == 0, done.stdout + done.stderr
    said = {name: (kind, message) for name, kind, message in map(json.loads, done.stdout.splitlines())}
    assert {
        name: said.get(name) for name, words in wanted.items() if name not in said or words not in said[name][1]
    } == {}
    assert {kind for kind, _ in said.values()} == {"UserError"}
