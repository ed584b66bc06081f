import numpy as np
import pytest

from nnstudio import Run, UserError
from nnstudio.core import engine
from nnstudio.core.editing import AddColumn, Append, RemoveColumn
from nnstudio.core.plan import make_plan
from nnstudio.core.project import Project
from nnstudio.core.reading import from_frame
from nnstudio.core.recipe import Recipe
from nnstudio.core.registry import new_context
from nnstudio.core.roles import column_roles


def test_a_formula_column_follows_edits_and_new_rows(edited, typing, values, table, file):
    table = edited(table, AddColumn(name="double", formula="=2*load"))[0]
    table = edited(table, typing(table, 0, "load", "7"), Append(path=file("LOAD,City ,day\n40,baoji,2024-01-04\n")))[0]
    assert values(table, "double") == [14, 40, 60, 80]
    assert values(table, "city")[-1] == "Baoji"


def test_a_model_works_out_its_formula_columns_for_new_rows(edited, numbers):
    table = edited(from_frame(numbers), AddColumn(name="wave", formula="SIN(a+0.5*a)"))[0]
    record = engine.train(table, Recipe(targets=("y",), ignore=("a",), model="ridge"), new_context())
    run = Run(Project(table, record.recipe), record)
    assert run.inputs == ["a", "b", "site"]
    assert np.std(run.predict(numbers).y_predicted - numbers.y) < 1


def test_a_formula_that_uses_the_target_is_no_input(edited, typing, numbers):
    table = edited(
        from_frame(numbers), AddColumn(name="half", formula="Y/2+a"), AddColumn(name="more", formula="half*b")
    )[0]
    assert list(make_plan(table, Recipe(targets=("y",))).inputs) == ["a", "b", "site"]
    with pytest.raises(UserError, match="formula of “more” needs “half”"):
        edited(table, RemoveColumn(name="half"))
    assert list(edited(table, RemoveColumn(name="more"), typing(table, 0, "a", "1"))[0].frame)[-1] == "half"


@pytest.mark.parametrize(("include", "inputs"), [((), {"区域"}), (("面积",), {"区域", "面积", "大户型"})])
def test_what_a_target_is_worked_out_from_is_no_input_unless_asked(edited, flats, sheet, include, inputs):
    made = {"单价": "总价 / 面积", "贵": "单价 > 0.05", "税": "总价 * 3%", "大户型": "面积 > 70"}
    table = sheet(flats.assign(手机=13_800_000_000 + np.arange(6) ** 3))
    table = edited(table, *(AddColumn(name=name, formula=formula) for name, formula in made.items()))[0]
    roles = column_roles(table, Recipe(targets=("贵",), include=include))
    assert {name for name, role in roles.items() if role.name == "input"} == inputs
