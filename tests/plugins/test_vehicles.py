import numpy as np
import pandas as pd
import pytest

import nnstudio
from nnstudio.core.registry import new_context
from nnstudio.sdk import Picture, Tiles, media_column
from nnstudio_plugins.domains.vehicles import VehicleType
from nnstudio_plugins.preprocessing.silhouette import Silhouette


def measured(*pictures):
    columns = pd.DataFrame({"p": media_column(Picture("", each) for each in pictures)})
    step = Silhouette()
    return step.transform(step.fit(columns, columns[[]], new_context()), columns).drop(columns="p")


def lorry():
    """40 long and 20 high, with a cab of 10 that has a window in it, a bed half as high, and a speck beside it."""
    pixels = np.full((40, 60, 1), 230, np.uint8)
    pixels[20:30, 10:50] = pixels[10:30, 10:20] = pixels[2, 2] = 30
    pixels[13:16, 13:16] = 230
    return pixels


def test_a_known_outline_has_its_known_measures():
    found = measured(lorry()).iloc[0]
    names = ["roof to length", "roof to height", "front to back", "height to length", "fill", "compactness"]
    assert found[[f"p ({name})" for name in names]].tolist() == pytest.approx(
        [1 / 4, 1 / 2, 5 / 35, 1 / 2, 500 / 800, 16 * 500 / 120**2]
    )


def test_direction_size_and_colours_make_no_difference():
    other = (255 - lorry()[:, ::-1]).repeat(2, axis=0).repeat(2, axis=1).repeat(3, axis=2)
    first, second = measured(lorry(), other).to_numpy()
    assert first == pytest.approx(second)


def test_an_empty_picture_gives_blanks():
    assert measured(np.zeros((8, 8, 3), np.uint8)).isna().all(axis=None)


def test_the_gallery_holds_just_the_mistakes():
    run = nnstudio.train(VehicleType().example().table, domain="vehicle-type", preset="classic-cg")
    (gallery,) = run.analyse("mistakes")
    assert isinstance(gallery, Tiles)
    assert len(gallery.items) == round(200 * (1 - run.scores["Vehicle type"]["accuracy"])) > 0
    assert all(tile.caption.split()[0] != tile.detail.split()[-1] for tile in gallery.items)


def test_a_table_of_measures_needs_no_settings(real_data):
    run = nnstudio.train(real_data / "tables/vehicle_silhouettes.csv", domain="vehicle-type", preset="classic-cg")
    assert len(run.inputs) == 18 and run.scores["Class"]["accuracy"] > 0.7


def test_a_picture_that_could_not_be_read_gets_a_flag_and_no_class():
    example = VehicleType().example()
    run = nnstudio.train(example.table[:40], domain="vehicle-type", model="lda")
    first, second = run.predict(pd.DataFrame({"Picture": [None, example.new_rows["Picture"][0]]})).to_dict("records")
    assert pd.isna(first["Vehicle type_predicted"]) and pd.isna(first["probability_Car"]) and "blank" in first["flags"]
    assert second["Vehicle type_predicted"] in ("Car", "Van", "Bus", "Lorry")
