"""One preprocessing step: the columns before it and after it."""

from pandas import DataFrame
from PySide6.QtWidgets import QLayout, QTabWidget

from nnstudio.core import table_plots
from nnstudio.core.option_words import step_title
from nnstudio.core.outlook import preview_step
from nnstudio.gui.forms import show_widget
from nnstudio.gui.workspace import Workspace
from nnstudio.render.board import Board
from nnstudio.render.table import FrameView
from nnstudio.render.widgets import Picker, box, card, clear, column, row, scrolled
from nnstudio.sdk import View, media_names
from nnstudio.sdk.text import tr, translate


def preview(space: Workspace, field: str, index: int) -> None:
    table, recipe = space.document.table, space.document.recipe
    assert table
    title = translate(step_title(getattr(recipe, field)[index], getattr(recipe, field)))

    def show(outcome: tuple[DataFrame, DataFrame, list[View]]) -> None:
        before, after, views = outcome
        changed = {name for name in after.columns if name not in before or not after[name].equals(before[name])}
        tabs, sides = QTabWidget(), ((tr("Before"), before), (tr("After"), after))
        tabs.addTab(box(row(*(card(name, _table(name, frame, changed)) for name, frame in sides))), tr("Rows"))
        tabs.addTab(
            box(row(*(card(name, *_histogram(space, frame, changed)) for name, frame in sides))), tr("Histograms")
        )
        if views:
            tabs.addTab(scrolled(column(Board(views, space.save_table))), tr("What it found"))
        show_widget(space.window, title, tabs)

    space.chores.start(tr("Preparing the rows"), lambda ctx: preview_step(table, recipe, field, index, ctx), show)


def _table(name: str, frame: DataFrame, changed: set[str]) -> FrameView:
    view = FrameView(name)
    view.source.marked = changed
    view.show_frame(frame)
    return view


def _histogram(space: Workspace, frame: DataFrame, changed: set[str]) -> tuple[Picker, QLayout]:
    holder, frame = column(), frame.drop(columns=media_names(frame))

    def draw(name: str) -> None:
        clear(holder)
        holder.addWidget(Board([table_plots.histogram(frame, name)], space.save_table))

    picker = Picker(tr("Column"), draw)
    picker.offer(((name, name) for name in frame.columns), next((n for n in frame.columns if n in changed), None))
    if frame.shape[1]:
        draw(picker.value())
    return picker, holder
