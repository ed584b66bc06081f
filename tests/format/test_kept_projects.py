"""Projects that each version of the format saved must open whole, and predict what they did."""

from pathlib import Path

import pandas as pd
import pytest

import nnstudio
from nnstudio.core.project_file import FORMAT, open_project
from nnstudio.core.registry import new_context
from nnstudio.core.settings import complete
from nnstudio.core.writing import write_table
from nnstudio.testing.comparing import saved

KEPT = sorted(Path(__file__).parent.glob("*/*.nnstudio"))


def test_the_present_format_has_a_project_of_every_task():
    tasks = {nnstudio.load(path).task for path in KEPT if path.parent.name == str(FORMAT)}
    assert tasks == {"regression", "classification", "clustering", "forecasting"}


@pytest.mark.parametrize("path", KEPT, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_it_opens_whole_and_predicts_the_same(path, tmp_path):
    run, (rows,) = nnstudio.load(path), path.parent.glob(f"{path.stem}-rows.*")
    predicted = run.forecast(future=rows, fill=True) if run.task == "forecasting" else run.predict(rows)
    write_table(predicted[:40], tmp_path / "now.csv", new_context())
    now, then = (pd.read_csv(each) for each in (tmp_path / "now.csv", path.with_name(f"{path.stem}-expected.csv")))
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-4, atol=1e-5)

    project = open_project(path)
    assert len(project.table.frame) and complete(project.recipe) and run.analyse(run.analyses[0])
    run.save(tmp_path / "again.nnstudio")
    assert saved(open_project(tmp_path / "again.nnstudio")) == saved(project)
