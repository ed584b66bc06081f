"""F1: what the present page is for, what to do next, and what its words mean."""

from collections.abc import Iterator, Mapping
from html import escape

from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from nnstudio.core.registry import registry
from nnstudio.gui.help_pages import HELP, NEXT_WITH_FORECAST
from nnstudio.gui.navigation import PAGES
from nnstudio.gui.pages.page import Page
from nnstudio.render.widgets import STRETCH, button, column, row
from nnstudio.sdk import Text
from nnstudio.sdk.text import tr, translate


class Help(QDialog):
    """It stays open beside the work, and turns to each page as the window does."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.text = QTextBrowser()
        self.text.document().setDocumentMargin(16)
        self.setLayout(column(self.text, row(STRETCH, button(tr("Close"), self.close)), margin=8))
        self.resize(640, min(640, window.height()))

    def explain(self, name: str, page: Page) -> None:
        self.setWindowTitle(tr("Help: {page}", page=PAGES[name]))
        self.text.setHtml("".join(_sections(name, page)))


def _sections(name: str, page: Page) -> Iterator[str]:
    yield _section(PAGES[name], HELP[name].purpose)
    forecast = name == "use" and (run := page.document.run) and run.result.task == "forecasting"
    yield _section(Text("What to do next"), NEXT_WITH_FORECAST if forecast else HELP[name].next)
    if analysis := page.analysis_shown():
        yield _section(Text("This tab: {title}", title=analysis.title), analysis.summary)
    yield _section(Text("Words on this page")) + _glossary(HELP[name].words)
    choice = page.document.project and page.document.recipe.domain
    if choice and name != "start" and registry().has(choice):
        domain = registry().find(choice.kind, choice.id)
        yield _section(Text("This job: {title}", title=domain.title), *(domain.guide or [domain.summary]))
        yield _glossary({role.title: role.help for role in domain.roles if role.help and name == "data"})


def _section(title: str, *paragraphs: str) -> str:
    return f"<h3>{_html(title)}</h3>" + "".join(f"<p>{_html(each)}</p>" for each in paragraphs)


def _glossary(words: Mapping[str, str]) -> str:
    rows = (f"<tr><td width=150><b>{_html(word)}</b></td><td>{_html(words[word])}</td></tr>" for word in words)
    return f"<table cellpadding=4>{''.join(rows)}</table>"


def _html(text: str) -> str:
    return escape(translate(text))
