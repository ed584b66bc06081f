from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio import sdk
from nnstudio.sdk import Conclusion, Example, Preset, Role, Text, Tidied


class Kiln(sdk.Domain):
    id, title, score = "kiln", "Kiln", "r2"
    roles = (
        Role("target", "Output", "", headers=("y",)),
        Role("heat", "Heat", "", headers=("a", "温度"), required=True),
        Role("place", "Place", "", headers=("site",), kind="text", input=False),
    )
    presets = (Preset("line", "The old line", {"model": "ridge", "model.penalty": 1000}),)
    yardsticks, comparison = presets, ("line",)

    def settings(self):
        return {"model": "elm"}

    def example(self):
        return Example("", pd.DataFrame(), (), pd.DataFrame())

    def tidy(self, frame, setup, learned):
        heat = setup.column("heat")
        learned = learned or {"top": float(frame[heat].max())}
        return Tidied(frame.assign(**{heat: frame[heat].clip(upper=learned["top"])}), learned=learned)

    def conclude(self, study):
        return Conclusion({"limit": float(study.table()["y"].median())}, Text("It fires well."))

    def finish(self, added, given, study):
        return added.assign(hot=added["y_predicted"] > study.concluded["limit"], place=given["site"])


@pytest.fixture(autouse=True)
def kiln(install):
    install(Kiln)


def test_roles_are_found_by_header_and_said(numbers):
    run = nnstudio.train(numbers.rename(columns={"a": "炉内温度（℃）"}), domain="kiln")
    assert run.recipe["roles"] == {"heat": ["炉内温度（℃）"], "place": ["site"]}
    assert run.inputs == ["炉内温度（℃）", "b"]
    assert "“炉内温度（℃）” is taken as “Heat”." in run.notes


@pytest.mark.parametrize(
    ("roles", "words"),
    [
        ({"heat": []}, "Say which column holds “Heat”"),
        ({"warmth": "a"}, "no role “warmth” here. The roles are: heat, place"),
        ({"heat": "site"}, "“Heat” needs numbers"),
        ({"heat": ["a", "b"]}, "takes one column"),
        ({"heat": "y"}, "cannot be “Heat” too"),
    ],
)
def test_a_wrong_role_says_what_is_needed(numbers, roles, words):
    with pytest.raises(nnstudio.UserError, match=words):
        nnstudio.train(numbers, target="y", domain="kiln", roles=roles)


def test_a_domain_tidies_new_rows_as_it_did_the_first_and_adds_its_columns(numbers, tmp_path):
    nnstudio.train(numbers, domain="kiln").save(tmp_path / "kiln.nnstudio", data=False)
    run = nnstudio.load(tmp_path / "kiln.nnstudio")
    rows = pd.DataFrame({"a": [numbers["a"].max(), 99, -1], "b": 50.0, "site": "north"}, index=[7, 5, 3])
    predicted = run.predict(rows)
    assert predicted["y_predicted"][7] == predicted["y_predicted"][5]
    assert predicted["hot"].tolist() == (predicted["y_predicted"] > numbers["y"].median()).tolist()
    assert (run.verdict, predicted["place"][3]) == ("It fires well.", "north")


def test_a_yardstick_is_scored_as_its_preset_would_be(numbers):
    run, classic = nnstudio.train(numbers, domain="kiln"), nnstudio.train(numbers, domain="kiln", preset="line")
    assert next(iter(run.baselines)) == "The old line" and "The old line" not in classic.baselines
    assert run.baselines["The old line"]["y"]["rmse"] == pytest.approx(classic.scores["y"]["rmse"])
    board = nnstudio.train(numbers, domain="kiln", preset="all").leaderboard
    assert board["Model"].tolist()[1] == "The old line" and len(board) == 2


def test_targets_that_are_blank_in_different_rows_each_use_all_their_rows(numbers):
    table = numbers.assign(z=3 * numbers["a"])
    table.loc[::2, "y"] = table.loc[1::2, "z"] = np.nan
    run = nnstudio.train(table, target=["y", "z"], model="ridge")
    alone = nnstudio.train(table.drop(columns="y"), target="z", model="ridge")
    assert run.predict(numbers)["z_predicted"].to_numpy() == pytest.approx(
        alone.predict(numbers)["z_predicted"], abs=0.01
    )
    assert [len(run._record.result.tested(name)) for name in "yz"] == [200, 200]
    assert run.analyse("residuals")[0].series[0].x.shape == (200,)


def test_an_excluded_row_trains_nothing(numbers):
    from nnstudio.core.plan import make_plan
    from nnstudio.core.reading import from_frame
    from nnstudio.core.settings import start_recipe

    plan = make_plan(replace(from_frame(numbers), excluded=(0, 5)), start_recipe("kiln"))
    assert plan.rows.tolist() == [row for row in range(400) if row not in (0, 5)]
    assert not any("do not train" in note for note in plan.notes)
