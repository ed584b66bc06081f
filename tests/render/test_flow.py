import numpy as np
import pytest

from nnstudio.render.board import Board
from nnstudio.render.widgets import column, scrolled
from nnstudio.sdk import Dial, Dials, Tile, Tiles

X = np.arange(5.0)
DIALS = Dials("v", tuple(Dial(f"x{k}", X, X, X > 9, 1.0, X, (), False, False) for k in range(8)), 1.0, 0.1, 0.0, 5.0)
TILES = Tiles("Pictures", (Tile(np.zeros((20, 30, 3), np.uint8)),) * 13)


@pytest.fixture
def shown(qtbot):
    """Shows a view in a scroll area of some width."""
    area = scrolled(column(board := Board([], print)))
    qtbot.addWidget(area)
    area.show()

    def show(view, width):
        board.show_views([view])
        area.resize(width, 300)
        qtbot.wait(20)
        return board

    return show


@pytest.mark.parametrize("view", [DIALS, TILES], ids=["dials", "tiles"])
def test_the_height_that_a_view_asks_for_does_not_depend_on_its_present_size(shown, view):
    """If it does, a scroll area can resize it to and fro until the program crashes."""
    widths = (400, 850, 870, 1300)
    asked = [list(map(shown(view, now).heightForWidth, widths)) for now in widths]
    assert all(each == asked[0] for each in asked)
    assert asked[0][0] > asked[0][-1]


def test_dials_share_each_line_equally(shown):
    dials = shown(DIALS, 1000).widgets[0]
    first = [card.geometry() for card in dials.cards if card.y() == 0]
    assert len(first) == 4
    assert len({card.width() for card in dials.cards}) == 1
    assert dials.width() - first[-1].right() <= 4
    assert dials.cards[-1].geometry().bottom() < dials.height()


def test_every_line_of_tiles_has_room(shown):
    tiles = shown(TILES, 400).widgets[0].body
    assert tiles.height() >= tiles.heightForWidth(tiles.width()) > 300
