"""Each main domain's example, exported and run."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core import engine
from nnstudio.core.examples import example_project
from nnstudio.core.reading import from_frame
from nnstudio.core.registry import new_context, registry
from nnstudio.core.settings import with_preset
from nnstudio.testing.runs import trained_example


def example_of(domain):
    project = trained_example(domain)
    return nnstudio.Run(project, project.run), registry().find("domain", domain)().example()


def spreads_of(run):
    table = run._study().table()
    return {name: 1 if run.task == "classification" else table[name].std() for name in run._record.result.targets}


def test_a_dam_goes_on_from_its_kept_loads(exported, same):
    run, example = example_of("dam-deformation")
    rows, time = example.new_rows.copy(), run._record.setup.time
    rows.loc[rows.index[5:30], run._record.setup.column("water_level")] = np.nan  # long enough to be unknown
    rows = pd.concat([rows[::-1], rows[:2].assign(**{time: rows[time][:2] + pd.Timedelta(hours=9)})], ignore_index=True)
    rows.loc[0, time] = pd.NaT
    expected = run.predict(rows)
    assert expected.filter(like="_predicted").isna().any(axis=None)
    same(exported(run).predict(rows, bands=True), expected, spreads_of(run))


def test_a_dam_goes_on_from_the_loads_that_were_loaded_since(exported, same):
    run, example = example_of("dam-deformation")
    level, project = run._record.setup.column("water_level"), run._study().project
    revised = example.table[-30:].assign(**{level: example.table[level][-30:] - 5})
    loads = from_frame(pd.concat([revised, example.new_rows[:60]], ignore_index=True))
    run = nnstudio.Run(replace(project, attached={"dam-loads": loads}), run._record)
    rows = pd.concat([example.table[-3:].assign(**{level: np.nan}), example.new_rows[60:70]], ignore_index=True)
    same(exported(run).predict(rows, bands=True), run.predict(rows), spreads_of(run))


def test_a_dam_with_a_long_list_and_a_marked_jump(exported, same):
    example = registry().find("domain", "dam-deformation")().example()
    names = list(example.targets[:2])
    others = [name for name in example.table if name not in example.targets]
    long = example.table.melt(others, names, "Instrument", "Reading").dropna(subset="Reading")
    recipe = trained_example("dam-deformation").run.recipe
    time = recipe.time
    jump = {"instrument": names[0], "date": str(long[time].iloc[-20].date()), "size": 3.0}
    roles = recipe.roles | {"instrument": "Instrument"}
    options = {"domain.jumps": [jump], "model": "ridge"}
    run = nnstudio.train(long, target="Reading", time=time, domain="dam-deformation", roles=roles, options=options)
    rows = long.sort_values(time)[-80:].drop(columns="Reading")
    found = exported(run).predict(rows, bands=True)
    same({k: v for k, v in found.items() if k.startswith("Reading")}, run.predict(rows), {"Reading": 1.0})


@pytest.mark.parametrize("domain", ["gas-load", "hospital-budget"])
def test_a_domain_s_forecast_agrees(exported, same, domain):
    run, example = example_of(domain)
    file, keys = exported(run), run._record.setup.keys
    for given in ({}, {"future": example.new_rows}):
        found = file.forecast(**given)
        same({k: v for k, v in found.items() if k not in keys}, run.forecast(**given), spreads_of(run))
    same(file.predict(example.new_rows, bands=True), run.predict(example.new_rows), spreads_of(run))
    with pytest.raises(file.UserError, match="as_is=True"):
        file.forecast(history=example.table[-50:])


def test_credit_brings_its_score_grade_and_decision(agrees):
    run, example = example_of("credit-default")
    assert {"score", "grade", "decision"} <= set(run._study().formula().results)
    agrees(run, example.table, example.new_rows[:20], "python", "onnx", "excel", "matlab")


def test_an_applicant_with_no_inputs_gets_no_decision_in_any_format(agrees):
    example = registry().find("domain", "credit-default")().example()
    table = example.table[["Own income", "Past arrears", "Education", "Outcome"]][:1500]
    run = nnstudio.train(table, target="Outcome", domain="credit-default", preset="scorecard")
    rows = table[:3].drop(columns="Outcome")
    rows.loc[1, ["Own income", "Past arrears"]] = rows.loc[2] = np.nan
    rows["Education"] = ["college", "college", None]
    assert [bool(each) for each in run.predict(rows)["decision"]] == [True, True, False]
    agrees(run, table, rows, "python", "onnx", "c", "equation", "latex", "matlab")


def test_holidays_are_carried_as_a_table(agrees):
    days = pd.date_range("2023-01-01", "2024-12-31")
    table = pd.DataFrame({"day": days, "y": np.random.default_rng(0).normal(size=len(days)) + 9 * (days.month == 2)})
    table["x"] = np.cos(table.y)
    steps = [{"id": "holidays", "options": {"country": "CN"}}, "calendar", "fill", "scale"]
    run = nnstudio.train(table, target="y", include="day", model="ridge", options={"steps": steps})
    rows = pd.DataFrame({"day": [*pd.date_range("2025-01-24 08:00", periods=18), pd.NaT, pd.Timestamp("2071-10-01")]})
    agrees(run, table, rows.assign(x=0.5), "python", "onnx", "c", "excel", "matlab")


@pytest.mark.slow_export
@pytest.mark.parametrize(
    ("domain", "preset"),
    [
        (domain, preset.id)
        for domain in ("dam-deformation", "gas-load", "hospital-budget", "credit-default")
        for preset in registry().find("domain", domain).presets
    ],
)
def test_every_preset_agrees(exported, same, domain, preset):
    project = example_project(domain)[0]
    record = engine.train(project.table, with_preset(project.recipe, preset), new_context())
    run, rows = nnstudio.Run(project, record), registry().find("domain", domain)().example().new_rows
    same(exported(run).predict(rows, bands=True), run.predict(rows), spreads_of(run))
