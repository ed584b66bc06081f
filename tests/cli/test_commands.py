import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import nnstudio
import nnstudio.cli
from nnstudio.cli import run


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch, numbers):
    """Runs a command in a folder that holds data.csv. Gives its exit status or error message, and its output."""
    monkeypatch.chdir(tmp_path)
    numbers.to_csv("data.csv", index=False)

    def call(line):
        with pytest.raises(SystemExit) as end:
            run(line.split())
        return end.value.code, capsys.readouterr().out

    return call


def program(*arguments, **environment):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden} | environment
    command = [sys.executable, "-m", "nnstudio", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, encoding="utf-8")


def test_train_then_predict_gives_the_numbers_of_the_api(cli):
    status, output = cli("train data.csv --target Y --model bp --set model.hidden=6,3 --seed 2 -o p.nnstudio --json")
    expected = nnstudio.train("data.csv", target="y", model="bp", options={"model.hidden": [6, 3]}, seed=2)
    assert status == 0 and json.loads(output)["scores"] == expected.scores
    assert cli("predict p.nnstudio data.csv -o out.csv")[0] == 0
    assert pd.read_csv("out.csv").y_predicted.to_numpy() == pytest.approx(
        expected.predict("data.csv").y_predicted.to_numpy()
    )


def test_a_renamed_column_is_settled_by_the_flag_that_the_message_names(cli, numbers):
    cli("train data.csv --target y --model ridge -o p.nnstudio")
    numbers.rename(columns={"a": "alpha"}).to_csv("new.csv", index=False)
    assert "--map" in cli("predict p.nnstudio new.csv -o out.csv")[0]
    assert cli("predict p.nnstudio new.csv -o out.csv --map a=alpha")[0] == 0


def test_an_ambiguous_file_is_settled_by_the_flag_that_the_message_names(cli, tmp_path):
    (tmp_path / "dates.csv").write_text("day,x\n01/02/2024,1\n05/03/2024,2\n04/07/2024,4\n")
    assert "--read date_order=day-first" in cli("inspect dates.csv")[0]
    assert cli("inspect dates.csv --read date_order=day-first -o clean.csv")[0] == 0
    assert pd.read_csv("clean.csv").day[0] == "2024-02-01"


def test_inspect_says_what_each_column_holds(cli):
    found = json.loads(cli("inspect data.csv --json")[1])
    assert found["rows"] == 400
    assert [(each["name"], each["type"], each["blanks"]) for each in found["columns"][1:3]] == [
        ("b", "number", 16),
        ("site", "text", 0),
    ]
    assert "400 rows" in cli("inspect data.csv")[1]


def test_example_writes_data_project_and_predictions(cli):
    assert "simulated" in cli("example general -o new/folder")[1]
    predicted = nnstudio.load("new/folder/general.nnstudio").predict("new/folder/general-new-rows.csv")
    assert predicted.iloc[:, -4].to_numpy() == pytest.approx(
        pd.read_csv("new/folder/general-predictions.csv").iloc[:, -4].to_numpy()
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("train empty.csv --target y -o p.nnstudio", "empty"),
        ("train absent.csv --target y -o p.nnstudio", "absent.csv"),
        ("train data.csv --target y -o data.csv", "would replace"),
        ("train empty.csv --target y -o data.csv", "would be lost"),
        ("train data.csv --target y -o nowhere/p.nnstudio", "does not exist"),
        ("train data.csv --target y --set oops -o p.nnstudio", "KEY=VALUE"),
        ("predict data.csv data.csv -o out.csv", "not an NN Studio project"),
        ("example nothing -o folder", "general"),
    ],
)
def test_a_mistake_gives_one_message_and_changes_no_file(cli, tmp_path, line, words):
    (tmp_path / "empty.csv").touch()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert words in cli(line)[0]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("environment", [{}, {"DISPLAY": "not a display"}])
def test_with_no_display_the_program_says_so_in_one_line(environment):
    result = program(**environment)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1 and "window" in result.stderr


def test_a_plugin_that_raises_on_import_is_listed_and_stops_nothing(tmp_path):
    (tmp_path / "faulty.py").write_text("raise RuntimeError('no licence')")
    (tmp_path / "faulty-1.dist-info").mkdir()
    (tmp_path / "faulty-1.dist-info" / "METADATA").write_text("Name: faulty\nVersion: 1\n")
    (tmp_path / "faulty-1.dist-info" / "entry_points.txt").write_text("[nnstudio]\nfaulty = faulty\n")
    result = program("plugins", "list", "--json", PYTHONPATH=str(tmp_path))
    errors = {each["name"]: each["error"] for each in json.loads(result.stdout)}
    assert "RuntimeError: no licence [faulty.py:1]" in errors["faulty"] and (errors["bp"], result.stderr) == (None, "")


def test_selftest_passes_with_no_display(tmp_path):
    result = program("selftest", "--screenshots", tmp_path / "pictures")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "Self-test passed.")
    assert len(list((tmp_path / "pictures").glob("*.png"))) > 12


def test_a_forecast_is_trained_moved_on_and_analysed(tmp_path, capsys):
    months = pd.date_range("2020-01-01", periods=40, freq="MS")
    rows = [
        (day, shop, 5 + at % 3, size * (30 + at - 2 * (at % 3)))
        for shop, size in (("东", 1), ("W", 9))
        for at, day in enumerate(months)
    ]
    table = pd.DataFrame(rows, columns=["month", "shop", "price", "sales"])
    parts = {"past": table[table["month"] < "2023-01"], "since": table[table["month"] == "2023-01-01"]}
    for name, part in (parts | {"prices": table.drop(columns=["sales", "shop"])}).items():
        part.to_csv(tmp_path / f"{name}.csv", index=False)

    def command(text):
        with pytest.raises(SystemExit) as ended:
            nnstudio.cli.run([word.replace("@", f"{tmp_path}/") for word in text.split()])
        return ended.value.code

    assert not command(
        "train @past.csv --target sales --time month --series shop --horizon 3 --model ridge -o @p.nnstudio"
    )
    assert "needs future values of “price”" in command("forecast @p.nnstudio -o @out.csv")
    assert not command("forecast @p.nnstudio --history @since.csv --future @prices.csv -o @out.csv")
    expected = table["sales"][table["month"] > "2023-01-01"]
    assert nnstudio.read(tmp_path / "out.csv")["sales_predicted"].to_numpy() == pytest.approx(expected, rel=0.05)
    capsys.readouterr()
    assert not command("analyse @p.nnstudio backtest --json -o @steps.csv --view 2")
    assert [row["Ahead"] for row in json.loads(capsys.readouterr().out)["tables"][1]["rows"]] == [1, 2, 3]
    assert len(nnstudio.read(tmp_path / "steps.csv")) == 3


@pytest.mark.parametrize(
    "line", ["predict p.nnstudio data.csv", "analyse p.nnstudio scores", "export p.nnstudio --format excel"]
)
def test_no_output_replaces_the_workbook_that_was_trained_on(cli, tmp_path, numbers, line):
    numbers.to_excel("data.xlsx", index=False)
    before = (tmp_path / "data.xlsx").read_bytes()
    cli("train data.xlsx --target y --model ridge -o p.nnstudio")
    assert "would replace" in cli(f"{line} -o data.xlsx")[0]
    assert (tmp_path / "data.xlsx").read_bytes() == before


def test_columns_may_be_known_by_their_numbers(numbers):
    table = numbers[["a", "b", "y"]].set_axis([0, 1, 2], axis=1)
    run = nnstudio.train(table, target=table.columns[-1], model="ridge")
    moved = run.predict(table.rename(columns={0: 7}), columns={0: 7})
    assert moved["2_predicted"].equals(run.predict(table)["2_predicted"])
