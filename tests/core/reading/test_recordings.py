import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat, wavfile

import nnstudio
from nnstudio.core.editing import Append, apply_edit
from nnstudio.core.reading import from_frame, read_table
from nnstudio.core.reading.media.headings import classes_of_headings
from nnstudio.core.reading.media.saving import write_data
from nnstudio.core.registry import new_context
from nnstudio.core.source import Ambiguous, ReadChoices
from nnstudio.sdk import Recording, UserError, media_column


def tones(count, length):
    rng = np.random.default_rng(0)
    return (np.sin(np.arange(length) / 5 + rng.uniform(0, 6, (count, 1))) + rng.normal(0, 0.1, (count, length))).round(
        4
    )


def samples(frame, name="Recording"):
    return np.array([cell.samples for cell in frame[name]])


@pytest.fixture
def gather(tmp_path):
    """Saves a DataFrame or some text, and reads it as recordings: as new rows if `like` a table."""

    def gather(content, header=True, like=None, **values):
        path = tmp_path / "in.csv"
        path.write_text(content if isinstance(content, str) else content.to_csv(index=False, header=header))
        choices = like.source.taken.for_new_rows().changed(as_written=True) if like else ReadChoices(holds="recordings")
        return read_table(path, choices.changed(**values), new_context())

    return gather


@pytest.mark.parametrize("heading", ["x{}", "{}", "t={}ms", "{0:02}:00"])
def test_one_in_each_row_keeps_the_other_columns(gather, heading):
    values = tones(30, 24)
    others = {"Day": pd.date_range("2024-01-01", periods=30), "Load": np.arange(30) * 1.5, "State": ["a", "b"] * 15}
    frame = gather(pd.DataFrame(values, columns=[heading.format(n) for n in range(24)]).assign(**others)).frame
    np.testing.assert_array_equal(samples(frame), values)
    assert frame.drop(columns="Recording").to_dict("list") == pd.DataFrame(others).to_dict("list")


@pytest.mark.parametrize("place", [0, 40])
def test_a_numbered_class_with_no_header_is_not_a_sample(gather, place):
    values = tones(30, 40)
    trained = gather(pd.DataFrame(np.insert(values, place, np.arange(30) % 3, axis=1)), header=False)
    assert list(trained.frame[f"Column {place + 1}"]) == [0, 1, 2] * 10
    np.testing.assert_array_equal(samples(trained.frame), values)
    np.testing.assert_array_equal(samples(gather(pd.DataFrame(values[:1]), False, trained).frame), values[:1])


def test_a_named_column_is_never_a_sample(gather):
    values = tones(30, 41)
    frame = gather(pd.DataFrame(values), header=False, keep=["Column 41"]).frame
    np.testing.assert_array_equal(frame["Column 41"], values[:, 40])
    np.testing.assert_array_equal(samples(frame), values[:, :40])


def test_ragged_ends_in_rows_and_columns(gather):
    rows = [row[:length] for row, length in zip(tones(6, 90), [50, 90, 20, 50, 50, 30], strict=True)]
    across = gather("\n".join(",".join(["ab"[n % 2], *map(str, row)]) for n, row in enumerate(rows)))
    down = gather(pd.DataFrame(dict(zip("abcdef", map(pd.Series, rows), strict=True))))
    for table in (across, down):
        assert [cell.samples.tolist() for cell in table.frame["Recording"]] == [row.tolist() for row in rows]


def test_with_no_labels_the_samples_show_the_layout_or_it_is_asked(gather):
    values = tones(40, 50)
    for frame in (pd.DataFrame(values), pd.DataFrame(values.T)):
        np.testing.assert_array_equal(samples(gather(frame, header=False).frame), values)
    with pytest.raises(Ambiguous, match="each row or in each column"):
        gather(pd.DataFrame(np.random.default_rng(0).normal(size=(40, 50))), header=False)


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        ("Normal_1 Normal_2 Worn_1 Worn_2", "Normal Normal Worn Worn"),
        ("正常1 正常2 故障1 故障2", "正常 正常 故障 故障"),
        ("Normal_0 B007_0 B014_0", "Normal_0 B007_0 B014_0"),
        ("B007 B014 IR007 IR014", "B007 B014 IR007 IR014"),
        ("Normal Fault1 Fault2", "Normal Fault1 Fault2"),
    ],
)
def test_headings_are_one_class_only_if_that_is_plain(names, classes):
    assert classes_of_headings(names.split()) == classes.split()


@pytest.mark.parametrize(
    ("heading", "scale", "digits"), [("time", 1, 9), ("t", 1, 5), ("t", 1, 4), ("时间(ms)", 1000, 3)]
)
def test_long_columns_are_cut_and_a_time_column_gives_the_rate(gather, heading, scale, digits):
    values, times = tones(2, 4200), (np.arange(4200) * scale / 12_000).round(digits)
    frame = gather(pd.DataFrame({heading: times, "good": values[0], "worn": values[1]}), window=1024).frame
    np.testing.assert_array_equal(samples(frame), values[:, :4096].reshape(8, -1))
    assert list(frame["Class"]) == ["good"] * 4 + ["worn"] * 4
    last = frame["Recording"][7]
    assert (last.rate, last.source, last.start) == (12_000, "worn", 3072)


def test_a_log_with_classes_is_never_cut_across_them(gather):
    values = tones(1, 1000)[0]
    frame = gather(pd.DataFrame({"g": values, "label": [0] * 450 + [1] * 550}), window=200).frame
    np.testing.assert_array_equal(samples(frame, "g"), [values[at : at + 200] for at in (0, 200, 450, 650)])
    assert list(frame["label"]) == [0, 0, 1, 1]


def test_an_untidy_log_is_cut_into_whole_days(gather):
    times = pd.date_range("2024-03-01 15:02", "2024-03-06 03:00", freq="15min")
    log = pd.DataFrame({"Time": times, "Pressure": np.arange(len(times), dtype=float)})
    untidy = pd.concat([log.drop([50, 51, *range(150, 200)]), log[300:303]]).sample(frac=1, random_state=0)
    table = gather(untidy)
    assert [str(day.date()) for day in table.frame["Time"]] == ["2024-03-02", "2024-03-04", "2024-03-05"]
    np.testing.assert_array_equal(samples(table.frame, "Pressure"), [np.arange(at, at + 96) for at in (36, 228, 324)])
    assert table.frame["Pressure"][0].rate == pytest.approx(1 / 900)
    assert table.frame["Class"].isna().all()
    finer = pd.DataFrame({"When": pd.date_range("2024-04-01", periods=400, freq="5min"), "p": 2.5})
    new = gather(finer, like=table).frame
    np.testing.assert_allclose(new["Pressure"][0].samples, np.full(96, 2.5))
    assert list(new["Pressure"].isna()) == [False, True]


def test_stations_in_one_log_are_kept_apart(gather):
    times = pd.date_range("2024-03-01", periods=48, freq="h").repeat(2)
    frame = gather(pd.DataFrame({"Time": times, "Station": ["A", "B"] * 48, "p": [1.0, 2.0] * 48})).frame
    assert list(frame["Station"]) == ["A", "A", "B", "B"]
    assert samples(frame, "p").mean(axis=1).tolist() == [1, 1, 2, 2]


def test_a_table_of_measures_stays_as_it_is(gather):
    frame = pd.DataFrame(tones(100, 4), columns=["rms", "peak", "crest", "skew"]).assign(Class=["a"] * 50 + ["b"] * 50)
    table = gather(frame)
    assert list(table.frame.columns) == list(frame.columns)
    assert not table.source.taken.for_new_rows().gathers


def test_a_folder_of_mat_files_keeps_the_channels_that_all_have(tmp_path):
    values = tones(5, 300)
    for name, variables in {
        "good": {"X097_DE_time": values[0], "X097_FE_time": values[1]},
        "worn": {"X105_BA_time": values[4], "X105_DE_time": values[2], "X105_FE_time": values[3]},
    }.items():
        (tmp_path / name).mkdir()
        savemat(tmp_path / name / "run.mat", variables | {"RPM": 1797, "Fs": 12_000})
    (tmp_path / "README.txt").write_text("Two runs")
    frame = nnstudio.read(tmp_path)
    assert list(frame.columns) == ["DE_time", "FE_time", "Class"]
    np.testing.assert_array_equal(samples(frame, "DE_time"), values[[0, 2]])
    assert frame["FE_time"][1].rate == 12_000


@pytest.mark.parametrize("text", ["{1}\n", "{0},{1}\n", "{0}\t{1}\r\n", "{0};{2}\n"])
@pytest.mark.parametrize("header", [False, True])
def test_a_folder_of_text_files(tmp_path, text, header):
    values = tones(4, 50)
    for number, row in enumerate(values):
        (tmp_path / "ab"[number // 2]).mkdir(exist_ok=True)
        lines = [text.format(n, value, str(value).replace(".", ",")) for n, value in enumerate(row)]
        (tmp_path / "ab"[number // 2] / f"{number}.txt").write_text(
            text.format("n", "g", "g") * header + "".join(lines)
        )
    frame = nnstudio.read(tmp_path)
    np.testing.assert_array_equal(samples(frame, "g" if header else "Recording"), values)
    assert list(frame["Class"]) == list("aabb")


def test_a_mat_file_with_a_matrix_and_its_labels(tmp_path):
    values = tones(20, 64)
    savemat(tmp_path / "in.mat", {"X": values, "y": np.arange(20) % 2, "fs": 500})
    frame = nnstudio.read(tmp_path / "in.mat", holds="recordings")
    np.testing.assert_array_equal(samples(frame), values)
    assert (list(frame["y"]), frame["Recording"][0].rate) == ([0, 1] * 10, 500)


def test_a_wav_at_another_rate_suits_a_model_trained_on_columns(tmp_path):
    def tone(hertz, rate, seconds):
        return np.sin(2 * np.pi * hertz * np.arange(rate * seconds) / rate)

    table = pd.DataFrame({"low": tone(50, 1000, 8), "high": tone(100, 1000, 8)}) + tones(8000, 2) / 10
    settings = {"steps": ["spectrum-bands", "fill", "scale"], "steps.spectrum-bands.log": False}
    run = nnstudio.train(
        table, holds="recordings", rate=1000, window=256, domain="general", model="logistic", options=settings
    )
    wavfile.write(tmp_path / "new.wav", 2000, tone(100, 2000, 1).astype(np.float32))
    predicted = run.predict(tmp_path / "new.wav")
    np.testing.assert_allclose(predicted["Recording"][1].samples, tone(100, 1000, 1)[256:512], atol=0.01)
    assert list(predicted["Class_predicted"]) == ["high"] * 3
    cells = pd.DataFrame({"Recording": media_column([Recording("new", tone(50, 500, 1), 500)])}, index=[7])
    assert list(run.predict(cells)["Class_predicted"]) == ["low"] * 3
    assert list(run.predict(table[:512])["Class_predicted"]) == ["low", "low", "high", "high"]
    with pytest.raises(UserError, match="ordinary table"):
        run.predict(table[:3])


def test_saved_recordings_read_as_the_same_table(tmp_path):
    values = tones(4, 40)
    cells = [Recording(f"r{n}", row[: 40 - n], 1 / 300, "long" * (n % 2), 40 * n) for n, row in enumerate(values)]
    frame = from_frame(
        pd.DataFrame({"In": media_column(cells), "Out": media_column(cells), "Class": list("abab")})
    ).frame
    write_data(frame, tmp_path / "out.csv", new_context())
    again = nnstudio.read(tmp_path / "out.csv")
    assert list(again.columns) == list(frame.columns)
    for before, after in zip(cells, again["Out"], strict=True):
        assert vars(after) | {"samples": 0} == vars(before) | {"samples": 0, "rate": pytest.approx(1 / 300)}
        np.testing.assert_array_equal(after.samples, before.samples)


def test_columns_that_were_sorted_as_text_keep_their_order(gather):
    values = tones(4, 24)
    frame = pd.DataFrame(values).add_prefix("x").assign(Class=list("abab")).sort_index(axis=1)
    np.testing.assert_array_equal(samples(gather(frame).frame), values)


def test_an_unreadable_sample_in_new_rows_is_a_gap(gather):
    frame = pd.DataFrame(np.arange(30 * 40.0).reshape(30, 40)).add_prefix("x")
    trained, dirty = gather(frame.assign(Class="a")), frame.astype(object)
    dirty.loc[0, "x5"] = "over"
    np.testing.assert_array_equal(samples(gather(dirty, like=trained).frame), frame)


@pytest.mark.parametrize(
    ("times", "rows"),
    [
        ((45_362 + np.arange(48) / 24).round(5), 2),
        (1_710_115_200 + 3600 * np.arange(48), 2),
        ([f"{hour % 24}:00" for hour in range(48)], 1),
    ],
)
def test_times_as_loggers_write_them(gather, times, rows):
    frame = gather(pd.DataFrame({"Time": times, "p": tones(1, 48)[0]})).frame
    np.testing.assert_array_equal(samples(frame, "p"), tones(1, 48).reshape(rows, -1))
    assert frame["p"][0].rate == pytest.approx(1 / 3600)


def test_a_label_holds_until_the_next_only_if_it_is_typed_once(gather):
    once, throughout = ["ok", *[None] * 199, "leak", *[None] * 399], [*[None] * 200, *["leak"] * 50, *[None] * 350]
    for labels, leaks in ((once, 8), (throughout, 1)):
        log = pd.DataFrame({"t": np.arange(600) / 100, "p": tones(1, 600)[0], "State": labels})
        assert (gather(log, window=50).frame["State"] == "leak").sum() == leaks


def test_new_rows_give_the_channel_of_training_by_its_name_or_are_refused(gather):
    values = tones(3, 600)
    trained = gather(pd.DataFrame({"p": values[0], "State": ["a"] * 300 + ["b"] * 300}))
    new = pd.DataFrame({"q": values[1, :300], "P": values[2, :300]})
    np.testing.assert_array_equal(samples(gather(new, like=trained).frame, "p"), values[2:, :300])
    with pytest.raises(UserError, match="needs the channels p"):
        gather(new.rename(columns={"P": "r"}), like=trained, layout="log")


def test_dated_columns_are_each_cut_into_days(gather):
    log = pd.DataFrame({"Time": pd.date_range("2024-03-01", periods=48, freq="h"), "good": 1.0, "worn": 2.0})
    frame = gather(log, layout="columns").frame
    assert list(map(str, frame["Recording"])) == [f"{c} 2024-03-0{day}" for c in ("good", "worn") for day in (1, 2)]
    assert samples(frame).mean(axis=1).tolist() == [1, 1, 2, 2]


def test_added_recordings_are_cut_as_the_first_were(gather, tmp_path):
    values = tones(3, 512)
    table = gather(pd.DataFrame({"good": values[0], "worn": values[1]}), rate=100, window=256)
    wavfile.write(tmp_path / "more.wav", 100, values[2])
    frame = apply_edit(table, Append(path=str(tmp_path / "more.wav")), new_context())[0].frame
    np.testing.assert_array_equal(samples(frame), values.reshape(6, 256))
    assert frame["Class"].count() == 4
