import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.registry import new_context
from nnstudio.core.writing import write_table


@pytest.fixture
def run(numbers):
    return nnstudio.train(numbers, target="y", model="bp", options={"validation.method": "holdout"})


def test_given_rows_columns_and_index_are_kept(run, numbers):
    new = numbers.sample(30, random_state=0).assign(remark="kept")
    before, result = new.copy(), run.predict(new)
    assert list(result) == [*new, "y_predicted", "y_lower", "y_upper", "flags"]
    assert result[list(new)].equals(before) and new.equals(before)
    assert result.y_predicted.to_numpy() == pytest.approx(run.predict(numbers).y_predicted[new.index].to_numpy())
    assert ((result.y_lower < result.y_predicted) & (result.y_predicted < result.y_upper)).all()


def test_columns_and_labels_match_despite_order_spaces_and_case(run, numbers):
    untidy = pd.DataFrame({" SITE": numbers.site.str.upper() + " ", "B ": numbers.b, "A": numbers.a})
    assert run.predict(untidy).y_predicted.equals(run.predict(numbers).y_predicted)


def test_a_renamed_column_stops_prediction_until_it_is_mapped(run, numbers):
    renamed = numbers.rename(columns={"a": "alpha"})
    with pytest.raises(nnstudio.UserError, match=r"does not have: “a”.*“alpha”"):
        run.predict(renamed)
    assert run.predict(renamed, columns={"a": "alpha"}).y_predicted.equals(run.predict(numbers).y_predicted)


def test_two_columns_that_could_both_be_meant_are_not_guessed_between(run, numbers):
    with pytest.raises(nnstudio.UserError, match="does not have: “site”"):
        run.predict(numbers.rename(columns={"site": "SITE"}).assign(Site="north"))


def test_doubtful_rows_are_predicted_and_flagged(run):
    new = pd.DataFrame(
        {"a": [0, np.nan, 0, 1e308], "b": [50, 50, 50, np.inf], "site": ["north", "north", "moon", None]}
    )
    result = run.predict(new)
    assert np.isfinite(result.y_predicted).all()
    assert result["flags"].tolist() == [
        "",
        "a is blank",
        "site has a new value",
        "a is outside the training range; b is blank; site is blank",
    ]


def test_words_where_numbers_belong_are_refused(run, numbers):
    with pytest.raises(nnstudio.UserError, match=r"“a”.*row 1 has “tall”"):
        run.predict(numbers.assign(a="tall"))


def test_an_earlier_prediction_in_the_table_is_kept(run, numbers):
    twice = run.predict(run.predict(numbers).assign(y_predicted=1.0))
    assert (twice["y_predicted (2)"] == 1).all() and (twice.y_predicted > 30).all()


def test_no_rows_give_no_rows(run, numbers):
    assert run.predict(numbers.head(0)).shape == (0, 8)


@pytest.mark.parametrize("values", [(0, 1), ("no", "yes"), (False, True)])
def test_classes_come_back_as_the_user_wrote_them(classes, values):
    table = classes.assign(grade=np.where(classes.grade == "high", *values))
    result = nnstudio.train(table, target="grade", model="bp").predict(table)
    assert (result.grade_predicted == table.grade).mean() > 0.9
    assert (result[f"probability_{values[0]}"] + result[f"probability_{values[1]}"]).to_numpy() == pytest.approx(1)


def test_codes_stay_text_in_a_file_where_all_look_like_numbers(numbers, tmp_path):
    table = numbers.assign(site=numbers.site.map({"north": "A7", "south": "1.10", "东": "1.1"}))
    run, digits = nnstudio.train(table, target="y", model="ridge"), table[table.site != "A7"]
    digits.to_csv(tmp_path / "new.csv", index=False)
    assert run.predict(tmp_path / "new.csv").y_predicted.to_numpy() == pytest.approx(
        run.predict(digits).y_predicted.to_numpy()
    )


def test_new_rows_are_read_as_the_training_rows_were(numbers, tmp_path):
    days = pd.date_range("2023-01-01", periods=400)
    table = numbers.assign(day=days.strftime("%d/%m/%Y"), b=numbers.b.fillna(-999), y=numbers.y + np.arange(400))
    table.to_csv(tmp_path / "all.csv", index=False)
    table.iloc[[0, 31, 95]].to_csv(tmp_path / "new.csv", index=False)  # none of these days is after the 12th
    run = nnstudio.train(tmp_path / "all.csv", target="y", model="ridge", blanks=["-999"])
    expected = run.predict(tmp_path / "all.csv").y_predicted.iloc[[0, 31, 95]].to_numpy()
    for new in (tmp_path / "new.csv", table.iloc[[0, 31, 95]]):
        assert run.predict(new).y_predicted.to_numpy() == pytest.approx(expected)


def test_the_band_widens_when_inputs_are_lost(run, numbers):
    result = run.predict(
        pd.DataFrame({"a": [0, np.nan, np.nan], "b": [50, 50, np.nan], "site": ["north", "north", None]})
    )
    assert (np.diff(result.y_upper - result.y_lower) > 0).all()
    assert numbers.y.between(result.y_lower[2], result.y_upper[2]).mean() > 0.8


def test_a_files_own_cells_come_back_as_written(run, tmp_path):
    rows = [
        f"{k / 9},{k},north,{cell},{state}"
        for k, (cell, state) in enumerate([("1.5", "Open")] * 9 + [("pending", "open")])
    ]
    (tmp_path / "new.csv").write_text("\n".join(["a,b,site,paid,state", *rows]))
    assert run.predict(tmp_path / "new.csv").iloc[-1][["paid", "state"]].tolist() == ["pending", "open"]


@pytest.mark.parametrize("model", ["auto", "bp"])
def test_many_blocks_give_what_one_does(model, numbers, monkeypatch):
    run, many = nnstudio.train(numbers, target="y", model=model), pd.concat([numbers] * 40, ignore_index=True)
    whole = run.predict(many).y_predicted.to_numpy()
    monkeypatch.setattr("nnstudio.core.prediction.BLOCK_ROWS", 5000)
    assert run.predict(many).y_predicted.to_numpy() == pytest.approx(whole, rel=1e-6)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_marks_for_nothing_are_blanks_to_the_model_but_are_saved_as_they_came(run, tmp_path, suffix):
    own = {
        "site": ["north", "/", "south", "north"],
        "remark": ["/", "--", "late", "N/A"],
        "unused": ["/"] * 4,
        "paid": [1.5, "缺测", 3, -999],
        "due": ["2024-01-05", "--", "2024-01-06", "无"],
    }
    pd.DataFrame({"a": 0, "b": 50} | own).to_csv(tmp_path / "new.csv", index=False)
    result = run.predict(tmp_path / "new.csv", blanks=["-999"])
    assert result["flags"][1] == "site is blank"
    write_table(result, path := tmp_path / f"out{suffix}", new_context())
    if suffix == ".csv":
        saved, own["paid"] = pd.read_csv(path, dtype=str, keep_default_na=False), list(map(str, own["paid"]))
    else:
        saved = pd.read_excel(path, engine="openpyxl", dtype=object, keep_default_na=False)
    assert saved[list(own)].to_dict("list") == own


@pytest.mark.parametrize(("unit", "other"), [("°F", "℃"), ("℃", "°F"), ("", "°F")])
def test_new_temperatures_must_be_in_the_unit_of_training(numbers, unit, other):
    def written(sign):
        return numbers.assign(a=[f"{value:.2f}{sign}" for value in numbers.a])

    run = nnstudio.train(written(unit), target="y", model="ridge")
    expected = run.predict(numbers.round({"a": 2})).y_predicted.to_numpy()
    assert run.predict(written(unit)).y_predicted.to_numpy() == pytest.approx(expected)
    renamed = written(unit).rename(columns={"a": "T"})
    assert run.predict(renamed, columns={"a": "T"}).y_predicted.to_numpy() == pytest.approx(expected)
    with pytest.raises(nnstudio.UserError, match=f"row 1 has “.*{other}”"):
        run.predict(written(other))
