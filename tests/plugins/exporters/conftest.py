"""Runs each exported file as its user would, and compares what it gives with `run.predict`.

Octave, LibreOffice and XeLaTeX join in only under tools/check_exports.py.
"""

import importlib.util
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

SLOW = bool(os.environ.get("NNSTUDIO_SLOW_EXPORTS"))
QUOTED = r'"(?:[^"\\]|\\.)*"'


def pytest_configure(config):
    config.addinivalue_line("markers", "slow_export: run only by tools/check_exports.py")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow_export") and not SLOW:
        pytest.skip("run by tools/check_exports.py")


def command(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, timeout=600, **options)
    assert done.returncode == 0, (done.stdout[-2000:] + done.stderr[-2000:]).decode(errors="replace")
    return done.stdout.decode()


def days(column):
    return ((column - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()


def is_text(column):
    return column.dtype.kind not in "fiM"


def as_texts(column):
    return ["" if pd.isna(cell) else str(cell) for cell in column]


def load_python(run, folder):
    run.export("python", path := folder / "model.py")
    spec = importlib.util.spec_from_file_location("model", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def run_python(run, rows, folder):
    return load_python(run, folder).predict({name: column.tolist() for name, column in rows.items()}, bands=True)


def run_c(run, rows, folder):
    run.export("c", folder / "model.c")
    strict = ("-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror")
    command("gcc", *strict, "-DNN_MAIN", folder / "model.c", "-lm", "-o", folder / "model")
    names, found = list(run._study().formula().results), []
    pattern = "".join(f"{re.escape(name)} = (.*?)\n" for name in names)
    for row in zip(*(as_texts(column) for _, column in rows.items()), strict=True):
        found.append(re.fullmatch(pattern, command(folder / "model", *row), re.DOTALL).groups())
    return dict(zip(names, zip(*found, strict=True), strict=True))


def run_onnx(run, rows, folder):
    import onnx
    import onnxruntime

    run.export("onnx", path := folder / "model.onnx")
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    given = {
        name: np.array(as_texts(c), object) if is_text(c) else days(c) if c.dtype.kind == "M" else c.to_numpy(float)
        for name, c in rows.items()
    }
    return dict(zip((each.name for each in session.get_outputs()), session.run(None, given), strict=True))


def variable(words, rows):
    """What a line under “Symbols” says, for these rows."""
    column = rows[json.loads(re.search(QUOTED, words)[0])]
    rest = re.split(QUOTED, words, maxsplit=1)[1]
    if words.startswith("1 if"):
        return column.isna().to_numpy(float)
    if not is_text(column):
        values = days(column) if "in days since 1970-01-01" in rest else column.to_numpy(float)
        filled = re.search("a blank counts as (.*)", rest)
        return np.where(np.isnan(values), float(filled[1]), values) if filled else values
    cases = {key: float(value.replace("blank", "nan")) for key, value in re.findall(rf"({QUOTED}|\w+) → ([^,]+)", rest)}
    labels = {json.loads(key): value for key, value in cases.items() if key[0] == '"'}
    known = dict.fromkeys(rows.attrs["known"][column.name] if "known" in cases else (), cases.get("known")) | labels
    return np.array([known.get(cell, cases["new"]) if cell else cases["blank"] for cell in as_texts(column)])


def worked_out(equations, symbols, rows):
    """`equations` are the text of the file, which only this test ever runs."""
    known = {name: getattr(np, name) for name in ("sign", "floor", "sqrt", "exp", "sin", "cos", "tanh", "abs")}
    known |= {
        "ln": np.log, "if_": np.where, "nan": np.nan, "mod": np.mod, "interp": np.interp,
        "blank": lambda a: ~np.isfinite(a) * 1.0,
        "ifblank": lambda a, b: np.where(np.isfinite(a), a, b), "count": lambda t, a: np.searchsorted(t, a, "right"),
        "max": lambda *a: np.max(np.broadcast_arrays(*a), axis=0),
        "min": lambda *a: np.min(np.broadcast_arrays(*a), axis=0),
        "argmax": lambda *a: np.argmax(np.broadcast_arrays(*a), axis=0),
        "at": lambda t, k: np.array(t, float)[np.asarray(k, int)], "truth": lambda a: a * 1.0,
    }  # fmt: skip
    known |= {symbol: variable(words, rows) for symbol, words in symbols.items() if symbol[0] == "x"}
    for line in sorted(equations, key=lambda line: not line.startswith("T")):
        symbol, right = line.split(" = ", 1)
        right = right.replace("^", "**").replace(" = ", " == ").replace("if(", "if_(")
        right = re.sub(r"(T\d+)\[", r"at(\1, ", re.sub(r"\bblank\b(?!\()", "nan", right)).replace("]", ")")
        with np.errstate(all="ignore"):
            known[symbol] = eval(re.sub(r"(?<!\w)\(", "truth(", right), {}, known)  # noqa: S307
    results = {}
    for symbol, words in symbols.items():
        if symbol[0] != "x":
            name, *labels = map(json.loads, re.findall(QUOTED, words))
            values = np.broadcast_to(known[symbol], len(rows))
            results[name] = np.array([*labels, None])[np.nan_to_num(values, nan=-1).astype(int)] if labels else values
    return results


def read_equation(run, rows, folder):
    run.export("equation", path := folder / "model.txt")
    _, equations, symbols, *notes = path.read_text("utf-8").split("\n\n")
    lists = re.findall(rf"The known values of ({QUOTED}) are (.*)", "".join(notes))
    rows.attrs["known"] = {json.loads(name): list(map(json.loads, re.findall(QUOTED, rest))) for name, rest in lists}
    symbols = dict(line.strip().split(": ", 1) for line in symbols.strip().split("\n")[1:])
    return re.sub(r"\n +", " ", equations).split("\n"), symbols


def run_equation(run, rows, folder):
    return worked_out(*read_equation(run, rows, folder), rows)


def run_latex(run, rows, folder):
    """Its equations, with the symbols of the text form."""
    run.export("latex", path := folder / "model.tex")
    source = path.read_text("utf-8")
    if SLOW and len(source) < 300_000:
        command("xelatex", "-halt-on-error", "-no-shell-escape", path.name, cwd=folder)
    source = " ".join(source.split(r"\subsubsection")[0].split())
    for latex, plain in (
        (r"\\operatorname\{(\w+)\}|_\{(\d+)\}", r"\1\2"), (r" \\times 10\^\{(-?\d+)\}", r"e\1"), (r"\\,|\\cdot", "*"),
        (r"\\lvert", "abs("), (r"\\rvert", ")"), (r"\\le\b", "<="), (r"\\allowbreak", ""),
    ):  # fmt: skip
        source = re.sub(latex, plain, source)
    equations = [each.replace("{", "(").replace("}", ")") for each in re.findall(r"\\entry\{\$(.*?)\$\}", source)]
    return worked_out(equations, read_equation(run, rows, folder)[1], rows)


def run_matlab(run, rows, folder):
    run.export("matlab", folder / "model.m")
    columns = [as_texts(column) for _, column in rows.items()]
    (folder / "in.json").write_text(json.dumps(columns, ensure_ascii=False), "utf-8")
    numbers = [k for k, (_, column) in enumerate(rows.items(), 1) if column.dtype.kind in "fi"]
    script = (
        f"c = jsondecode(fileread('in.json')); for k = {numbers} c{{k}} = str2double(c{{k}}); end; "
        "[~, r] = model(c); puts(jsonencode(r));"
    )
    return json.loads(command("octave", "--no-gui", "--quiet", "--eval", script, cwd=folder))


def run_excel(run, rows, folder):
    """Types the rows into the second sheet, and the last of them into the first, and has LibreOffice recalculate."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    run.export("excel", folder / "model.xlsx", options={"rows": len(rows)})
    book = openpyxl.load_workbook(folder / "model.xlsx")
    top = [cell.value for cell in book["Predict"]["B"]].index("Input") + 2
    for k, (_, column) in enumerate(rows.items()):
        cells = [
            *(book["Many rows"].cell(5 + row, k + 1) for row in range(len(rows))),
            book["Predict"].cell(top + k, 3),
        ]
        for cell, value in zip(cells, [*column, column.iloc[-1]], strict=True):
            cell.value = None if pd.isna(value) else value
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(folder / "typed.xlsx")
    profile = f"-env:UserInstallation={(folder.parent / 'office').as_uri()}"
    command("soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out", folder / "typed.xlsx")
    book = openpyxl.load_workbook(folder / "out" / "typed.xlsx", data_only=True)
    columns = list(book["Many rows"].iter_cols(rows.shape[1] + 1, None, 4, 4 + len(rows), values_only=True))
    found = {unescape(name): [unescape(v) if isinstance(v, str) else v for v in values] for name, *values in columns}
    assert book["Predict"].cell(5 if top > 5 else top + rows.shape[1] + 2, 3).value == pytest.approx(columns[0][-1])
    flags = run.predict(rows[-1:])["flags"].iloc[0]
    for k, name in enumerate(rows):
        note = book["Predict"].cell(top + k, 5).value or ""
        assert not note.startswith("#") and (note or f"{name} " not in flags), name
    return found


RUNNERS = {"python": run_python, "onnx": run_onnx, "equation": run_equation, "latex": run_latex}
RUNNERS |= {"c": run_c} if shutil.which("gcc") else {}
RUNNERS |= {"matlab": run_matlab, "excel": run_excel} if SLOW else {}


def assert_same(found, expected, spreads, where=""):
    """`spreads` are of the targets. Every target and probability must be there, and all that is there must agree."""
    wanted = [*spreads, *(name for name in expected if name.startswith("probability_"))]
    assert set(wanted) <= set(found), where
    for name, values in found.items():
        column = expected[f"{name}_predicted" if name in spreads else name]
        if column.dtype.kind == "f":
            spread = spreads.get(name) or spreads.get(name.removesuffix("_lower").removesuffix("_upper"), 1)
            np.testing.assert_allclose(np.array(values, float), column, 0, 1e-5 * spread, err_msg=f"{where} {name}")
        else:
            texts = ["" if value in (None, "nan") else str(value).removesuffix(".0") for value in values]
            assert texts == [str(value) for value in column], f"{where} {name}"


@pytest.fixture
def agrees(tmp_path):
    """`agrees(run, table, rows)`: in every format, or in those named. Large equations are left to the slow check."""

    def check(run, table, rows, *formats, large=False):
        expected = run.predict(rows)
        targets = run._record.result.targets
        spreads = {name: 1 if run.task == "classification" else table[name].std() for name in targets}
        formats = formats or (RUNNERS if SLOW or not large else ("python", "onnx", "c"))
        given = rows[run.inputs] if formats != ("python",) else rows
        for id in formats:
            if id in RUNNERS:
                assert_same(RUNNERS[id](run, given, tmp_path), expected, spreads, id)

    return check


@pytest.fixture
def exported(tmp_path):
    """A run's Python file, imported."""
    return lambda run: load_python(run, tmp_path)


@pytest.fixture
def same():
    return assert_same


@pytest.fixture(scope="session")
def plant():
    """Simulated: numbers, text and dates, with blanks; targets `y`, `z`, and classes `two` and `three`."""
    rng, count = np.random.default_rng(5), 160
    a, b, site = rng.uniform(-2, 2, count), rng.lognormal(3, 1, count), rng.choice(["north", "south", "东"], count)
    day = pd.Timestamp("2021-03-01") + pd.to_timedelta(rng.integers(0, 700 * 24, count), unit="h")
    y = (
        50
        + 10 * np.sin(1.5 * a)
        + np.log(b)
        + 5 * (site == "south")
        + 3 * (day.day_of_week > 4)
        + rng.normal(size=count)
    )
    table = pd.DataFrame({"a": a, "b": b, "site": site, "day": day, "y": y, "z": 1000 * a * a + b})
    table = table.assign(two=np.where(y > 56, "high", "low"), three=np.digitize(y, [50, 60]) * 10)
    return table.assign(b=table.b.mask(table.index % 15 == 0))


@pytest.fixture(scope="session")
def new_rows(plant):
    """With blanks in every column, a new label, and values far outside the training range."""
    rows = plant[:20].copy()
    rows.loc[1, "a"], rows.loc[2, "site"], rows.loc[3, "day"], rows.loc[4, "site"] = np.nan, None, pd.NaT, "west"
    rows.loc[5, ["a", "b"]], rows.loc[6, "day"], rows.loc[7, "b"] = (9, -40), pd.Timestamp("2031-02-28 23:00"), 3000
    rows.loc[19, ["a", "b", "site"]] = np.nan, 5000, "east"
    rows.loc[8, ["a", "b"]] = np.nan
    return rows
