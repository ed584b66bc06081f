"""What the files are like, what is refused, and what a third party has to write."""

import ast
import re
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import nnstudio
from nnstudio import sdk
from nnstudio.core.analysing import exporters_for
from nnstudio.sdk.formula import computed
from nnstudio_plugins.exporters.languages.excel.working import ACROSS, TEMPLATES

FORMATS = ("excel", "python", "matlab", "c", "onnx", "equation", "latex")
HOLDOUT = {"validation.method": "holdout"}


@pytest.fixture(scope="module")
def line(plant):
    return nnstudio.train(plant[["a", "b", "site", "day", "y"]], target="y", model="ridge", options=HOLDOUT)


def refusals(run):
    found = {cls.id: reason for cls, reason in exporters_for(run._study()).items()}
    return {id: found[id] for id in FORMATS}


def test_a_line_reads_as_one_in_the_user_s_units(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"load": rng.uniform(100, 900, 50), "age": rng.uniform(0, 9, 50)})
    table["sag"] = 3 + 0.25 * table.load - 2 * table.age
    nnstudio.train(table, target="sag", model="ridge", options={"model.penalty": 0}).export("equation", tmp_path / "e")
    text = (tmp_path / "e").read_text("utf-8")
    assert "\ny = 3 + 0.25*x1 - 2*x2\n" in text and 'x1: "load"' in text


def test_the_workbook_shows_its_prediction_without_recalculating(line, tmp_path):
    line.export("excel", tmp_path / "m.xlsx", options={"rows": 3})
    rows = openpyxl.load_workbook(tmp_path / "m.xlsx", data_only=True)["Predict"].iter_rows(min_col=2, values_only=True)
    shown = {name: values for name, *values in rows}
    expected = line.predict(pd.DataFrame({name: shown[name][:1] for name in line.inputs}))
    assert shown["y"] == pytest.approx(expected[["y_predicted", "y_lower", "y_upper"]].iloc[0].tolist())


def test_no_text_of_the_user_gets_into_a_cell_s_formula(tmp_path):
    names = ["=EVIL(1)", "<r><t>EVIL</t></r>", 'EVIL")&("', "EVIL\x01_x0041_"]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 4)), columns=names)
    table["+EVIL"], table["@EVIL"] = np.resize(names, 80), np.take(names, (table > 0).sum(axis=1) % 4)
    run = nnstudio.train(table, target="@EVIL", model="logistic", options=HOLDOUT)
    run.export("excel", path := tmp_path / "m.xlsx", options={"rows": 2})
    cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row]
    formulas = [cell.value for cell in cells if cell.data_type == "f"]
    assert len(formulas) > 100 and not any("EVIL" in formula for formula in formulas)
    assert set(names[:3]) <= {cell.value for cell in cells if cell.data_type == "s"}


def test_a_wide_table_keeps_within_excel_s_limits(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 300))).add_prefix("x")
    run = nnstudio.train(table, target="x0", model="ridge", options=HOLDOUT)
    run.export("excel", path := tmp_path / "m.xlsx", options={"rows": 0})
    formulas = re.findall("<f>(.*?)</f>", zipfile.ZipFile(path).read("xl/worksheets/sheet2.xml").decode())
    assert len(formulas) > 300 and max(map(len, formulas)) < 8192 and max(each.count("(") for each in formulas) < 64
    with pytest.raises(nnstudio.UserError, match="too large for a workbook"):
        run.export("excel", path, options={"rows": 100_000})


def test_the_workbook_needs_no_function_newer_than_excel_2007_and_no_long_string(line, tmp_path):
    line.export("excel", path := tmp_path / "m.xlsx", options={"rows": 2})
    cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row]
    formulas = " ".join(
        [*(cell.value for cell in cells if cell.data_type == "f"), *TEMPLATES.values(), *ACROSS.values()]
    )
    assert set(re.findall(r"([A-Z][A-Z0-9.]*)\(", formulas)) <= openpyxl.utils.FORMULAE
    assert max(map(len, re.findall('"([^"]*)"', formulas))) <= 255


@pytest.mark.parametrize("day", ["1850-06-01", "1900-02-01", "2024-03-05"])
def test_a_date_in_the_workbook_is_the_day_that_its_formulas_take_it_for(tmp_path, day):
    table = pd.DataFrame({"day": pd.date_range(end=day, periods=400), "y": np.arange(400) % 7 + np.arange(400) / 9})
    nnstudio.train(table, target="y", model="ridge", options=HOLDOUT).export("excel", path := tmp_path / "m.xlsx")
    typed = re.search(r'r="C8"[^>]*><v>(.*?)</v>', zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml").decode())
    assert float(typed[1]) == (pd.Timestamp(day) - pd.Timestamp("1899-12-30")).days


def test_the_python_file_needs_only_numpy_and_says_what_is_wrong(line, exported, tmp_path):
    file, row = exported(line), {"a": [1], "b": ["20.5"], "site": ["东"], "day": ["2022/3/5"]}
    tree = ast.parse((tmp_path / "model.py").read_text("utf-8"))
    libraries = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    libraries |= {node.names[0].name for node in ast.walk(tree) if isinstance(node, ast.Import)}
    assert libraries - sys.stdlib_module_names == {"numpy"}
    assert file.predict(row) == {"y": pytest.approx(line.predict(pd.DataFrame(row)).y_predicted.to_numpy())}
    assert len(file.predict({name: [] for name in row})["y"]) == 0
    for change, words in (
        ({"b": ["1,5"]}, "Row 1 of “b”"),
        ({"day": [44625]}, "“day”"),
        ({"a": [1, 2]}, "same number"),
    ):
        with pytest.raises(file.UserError, match=words):
            file.predict(row | change)
    with pytest.raises(file.UserError, match=r"not given: \['site', 'day'\]"):
        file.predict({"a": [1], "b": [2]})


def test_a_copy_without_data_still_exports(line, plant, new_rows, agrees, tmp_path):
    line.save(tmp_path / "p.nnstudio", data=False)
    bare = nnstudio.load(tmp_path / "p.nnstudio")
    agrees(bare, plant, new_rows, "python", "excel")
    bare.export("excel", tmp_path / "m.xlsx", options={"rows": 0})


@pytest.mark.parametrize(("target", "model", "words"), [("y", "cart", "cannot be written"), ((), "kmeans", "groups")])
def test_other_models_are_refused_with_the_reason(plant, tmp_path, target, model, words):
    run = nnstudio.train(plant[["a", "y"]], target=target, model=model)
    assert all(words in reason for reason in refusals(run).values())
    with pytest.raises(nnstudio.UserError, match=words):
        run.export("python", tmp_path / "m.py")
    assert not (tmp_path / "m.py").exists()


class Wave(sdk.Model):
    id, title, tasks = "wave", "Wave", ("regression",)

    def fit(self, data, ctx):
        return {"weights": np.linalg.lstsq(np.sin(data.X), data.Y)[0]}

    def predict(self, state, X):
        return np.sin(X) @ state["weights"]

    def formula(self, state, X):
        return self.predict(state, X)


class Stale(Wave):
    id = "stale"

    def formula(self, state, X):
        return np.sin(X) @ state["weights"] * 1.001


def test_two_lines_export_a_third_party_s_model_and_a_wrong_formula_is_caught(install, plant, new_rows, agrees):
    install(Wave, Stale)
    table = plant[["a", "site", "y"]]
    agrees(nnstudio.train(table, target="y", model="wave"), plant, new_rows)
    stale = nnstudio.train(table, target="y", model="stale")
    assert all("did not give the same “y”" in reason for reason in refusals(stale).values())


def by_scipy(values):
    from scipy.special import erf

    return erf(values)


class Special(sdk.Preprocessor):
    id, title = "special", "Special"

    def fit(self, columns, targets, ctx):
        return {}

    def transform(self, state, columns):
        return columns.assign(a=by_scipy(columns.a))

    def formula(self, state, columns):
        return columns | {"a": computed(by_scipy, columns["a"])}


def test_code_that_needs_more_than_numpy_is_refused(install, plant):
    install(Special)
    found = refusals(nnstudio.train(plant[["a", "y"]], target="y", model="ridge", options={"steps": ["special"]}))
    assert "needs “scipy.special”" in found.pop("python")
    assert all("only the Python export" in reason for reason in found.values())
