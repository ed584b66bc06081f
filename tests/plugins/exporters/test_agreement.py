"""Every export is run, and gives what `run.predict` gives."""

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core import engine
from nnstudio.core.editing import AddColumn, apply_edit
from nnstudio.core.project import Project
from nnstudio.core.reading import from_frame
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import new_context

INPUTS = ["a", "b", "site", "day"]
QUICK = {"validation.method": "holdout", "validation.refit": False}
FEW = {"model.epochs": 5, "model.hidden": [4]}


def trained(plant, target, model, **options):
    table = plant[[*INPUTS, *np.atleast_1d(target)]]
    task = "classification" if target == "three" else None
    return nnstudio.train(table, target=target, model=model, task=task, options=QUICK | options)


@pytest.mark.parametrize(
    ("model", "target", "options"),
    [
        ("auto", "y", {"model.effort": "quick"}),
        ("auto", "three", {"model.effort": "quick"}),
        ("bp", ["y", "z"], {"model.epochs": 5, "model.hidden": [4, 3], "model.activation": "silu"}),
        ("bp", "three", FEW | {"model.activation": "relu"}),
        ("ga-bp", "two", FEW | {"model.activation": "logsig"}),
        ("pso-bp", "y", FEW),
        ("rbf", "y", {"model.units": 12, "model.spread": 3}),
        ("rbf", "three", {"model.centres": "newrbe"}),
        ("generalised-rbf", "y", {"model.units": 3}),
        ("elm", "y", {"model.units": 9}),
        ("multi-elm", "two", {"model.units": 5}),
        ("ridge", "y", {}),
        ("logistic", "two", {}),
    ],
)
def test_models_agree_in_every_format(plant, new_rows, agrees, model, target, options):
    agrees(
        trained(plant, target, model, **options), plant, new_rows, large=model == "auto" or "newrbe" in options.values()
    )


@pytest.mark.parametrize(
    ("model", "target"),
    [
        ("stepwise", "y"), ("lda", "three"), ("perceptron", "two"), ("widrow-hoff", "y"), ("svm", "two"),
        ("ls-svm", "y"), ("grnn", "y"), ("pnn", "three"),
    ],
)  # fmt: skip
def test_further_models_agree(plant, new_rows, agrees, model, target):
    agrees(trained(plant, target, model), plant, new_rows, "python", "onnx", "matlab", "excel")


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("fusion", {"model.first": "logistic", "model.second": "lda", "model.third": None}),
        ("cascade", {"model.first": "logistic", "model.second": "lda"}),
    ],
)
def test_combinations_agree_if_their_members_do(plant, new_rows, agrees, model, options):
    agrees(trained(plant, "two", model, **options), plant, new_rows, "python", "onnx", "equation", "matlab", "excel")


@pytest.mark.parametrize(
    ("steps", "target_steps"),
    [
        (["calendar", "log", "ordered", "grubbs", "fill", "quantile"], ["log"]),
        (["calendar", {"id": "encode", "options": {"most": 1}}, "pca", "scale"], []),
        (
            ["calendar", "encode", "scale", "fill", "rough-set", {"id": "boltzmann", "options": {"epochs": 2}}],
            ["grubbs", "quantile"],
        ),
    ],
)
def test_every_step_is_included(plant, new_rows, agrees, steps, target_steps):
    agrees(trained(plant, "y", "ridge", steps=steps, target_steps=target_steps), plant, new_rows)


def test_targets_measured_in_different_rows_keep_a_model_each(plant, new_rows, agrees):
    table = plant.assign(y=plant.y.mask(plant.index % 3 == 0), z=plant.z.mask(plant.index % 3 == 1))
    run = trained(table, ["y", "z"], "ridge")
    assert run._record.model.id == "each-target"
    agrees(run, table, new_rows)


def test_formula_columns_are_worked_out(plant, new_rows, agrees):
    formulas = [
        "SIN(1.5*a) + TAN(a/9) - ABS(a)^1.5 + PI()", "1/INT(a) + LN(b) + SQRT(b) + LOG(b, 2) + EXP(a)",
        "ROUND(b, 1) + MOD(b, 7) + MIN(a, b, 1) + MAX(a, b)", "SUM(a, b) + AVERAGE(a, b, 2)",
        'IF(AND(a > 0, NOT(b <= 20)), 1, IF(OR(site = " SOUTH", ISBLANK(site), ISBLANK(b)), 2, 3))',
        'YEAR(day) + 3*MONTH(day) + DAY(day)/7 + HOUR(day)/5 + WEEKDAY(day) + (day - "2021-01-01")/99',
        'IF(a < -1, "cold", IF(a <> 0, "warm", ""))', 'IF(f6 = "Cold", 5, a)', "day + 30", "7",
        'IF(b = "", 3, b) + OR(ISBLANK(b), b > 20) + AND(b > 20, 0) + (3*0.1 = 0.3) + INT(4.35*100)',
    ]  # fmt: skip
    table = from_frame(plant[[*INPUTS, "y"]])
    for k, formula in enumerate(formulas):
        table = apply_edit(table, AddColumn(name=f"f{k}", formula=formula), new_context())[0]
    recipe = Recipe(targets=("y",), ignore=("b",), include=("f9",), model="ridge")
    run = nnstudio.Run(Project(table, recipe), engine.train(table, recipe, new_context()))
    agrees(run, plant, new_rows)


AWKWARD = [
    "it's \"q\"", "line\nbreak", "back\\slash\\", "*/ int x; /*", "=1+1", "温度（℃）", "'''\"\"\"{0}",
    "%{ $x_1^2$ #&~ ??/", "<r>a</r>", "\\input{x}", "_v0",
]  # fmt: skip


@pytest.mark.parametrize("classes", [False, True])
def test_awkward_names_and_labels_stay_text(agrees, classes):
    rng, count = np.random.default_rng(0), 200
    table = pd.DataFrame(rng.normal(size=(count, len(AWKWARD))), columns=AWKWARD)
    labels, target = rng.integers(len(AWKWARD), size=count), "*/ y'\"\\ =产量\n%"
    table["=A1*?"] = np.take(AWKWARD, labels)
    table[target] = table[AWKWARD].sum(axis=1) + labels
    if classes:
        table[target] = np.take(AWKWARD, np.digitize(table[target], [0, 2, 4, 6, 8, 10]))
    run = nnstudio.train(table, target=target, model="logistic" if classes else "ridge", options=QUICK)
    names = dict(zip(table.columns, [*run.inputs, *run._record.result.targets], strict=True))
    agrees(run, table.rename(columns=names), table.rename(columns=names)[:30])


def test_labels_match_whatever_their_spaces_and_capitals(plant, new_rows, agrees):
    rows = new_rows.assign(site=[" NORTH", "South ", "东", "so uth"] * 5)
    agrees(trained(plant, "y", "ridge"), plant, rows, "python", "c", "matlab", "excel")


def test_a_code_that_has_lost_its_zeros_is_still_known(plant, new_rows, agrees, exported):
    table = plant.assign(site=plant.site.map({"north": "001", "south": "020", "东": "300"}))
    run = nnstudio.train(table, target="y", ignore=["z", "two", "three", "day"], model="ridge")
    rows = new_rows[10:14].assign(site=["1", "20", "300", "1"])
    agrees(run, table, rows)
    numbers, written = (rows.assign(site=each) for each in ([1, 20, 300, 1], ["001", "020", "300", "001"]))
    assert np.allclose(exported(run).predict(numbers)["y"], run.predict(written)["y_predicted"])


@pytest.mark.parametrize("labels", [(True, False), ("TRUE", "FALSE")])
def test_true_and_false_are_known_as_1_and_0(plant, new_rows, agrees, exported, labels):
    table = plant.assign(site=np.where(plant.site == "south", *labels))
    run = nnstudio.train(table, target="y", ignore=["z", "two", "three", "day"], model="ridge")
    rows = new_rows[10:12]
    agrees(run, table, rows.assign(site=["1", "0"]))
    expected = run.predict(rows.assign(site=labels))["y_predicted"]
    for given in ([1, 0], [1.0, 0.0], [True, False]):
        assert np.allclose(exported(run).predict(rows.assign(site=given))["y"], expected)
