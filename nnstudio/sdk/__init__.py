"""All that a plugin may import. See docs/plugins.md."""

from nnstudio.sdk.analysis import Analysis, Entry, Event, Exporter, HeldOutAnalysis, Response, StoredAnalysis
from nnstudio.sdk.application import Application
from nnstudio.sdk.arrays import Array
from nnstudio.sdk.clock import Clock
from nnstudio.sdk.columns import Kind, fresh_name, kind_of, names_of
from nnstudio.sdk.context import Context
from nnstudio.sdk.dataset import Dataset, Shape, Task
from nnstudio.sdk.domain import Conclusion, Domain, Example, HolidayOptions, Role, Tidied
from nnstudio.sdk.errors import Cancelled, Stopped, UserError
from nnstudio.sdk.forecaster import Forecaster, Panel
from nnstudio.sdk.formats import Importer, Request, Sheet, TableWriter
from nnstudio.sdk.model import Model, Preset
from nnstudio.sdk.options import (
    Choice,
    ModelChoice,
    Options,
    SearchChoice,
    Span,
    StepChoice,
    TrainerChoice,
    kept,
    option,
)  # fmt: skip
from nnstudio.sdk.plugin import Plugin, State, hookimpl
from nnstudio.sdk.preprocessor import Invertible, Lookback, Preprocessor, Reach
from nnstudio.sdk.result import HeldOut, Result
from nnstudio.sdk.search import Proposals, Search
from nnstudio.sdk.setup import Setup
from nnstudio.sdk.study import ACTUALS, FUTURE, NEW_ROWS, Input, Slot, Study
from nnstudio.sdk.text import Label, Text, percent, show
from nnstudio.sdk.views import (
    Branch,
    Button,
    Buttons,
    Cell,
    Diagram,
    Dial,
    Dials,
    Field,
    Figure,
    Figures,
    Grid,
    HeatMap,
    Layer,
    Note,
    Plot,
    Series,
    Tree,
    View,
    seconds,
)  # fmt: skip

__all__ = [
    "ACTUALS",
    "FUTURE",
    "NEW_ROWS",
    "Analysis", "Application",
    "Array",
    "Branch",
    "Button",
    "Buttons",
    "Cancelled",
    "Cell",
    "Choice",
    "Clock",
    "Conclusion",
    "Context",
    "Dataset",
    "Diagram",
    "Dial",
    "Dials",
    "Domain",
    "Entry",
    "Event",
    "Example",
    "Exporter",
    "Field",
    "Figure",
    "Figures",
    "Forecaster",
    "Grid",
    "HeatMap",
    "HeldOut",
    "HeldOutAnalysis",
    "HolidayOptions",
    "Importer",
    "Input",
    "Invertible",
    "Kind",
    "Label",
    "Layer",
    "Lookback",
    "Model",
    "ModelChoice",
    "Note",
    "Options",
    "Panel",
    "Plot",
    "Plugin",
    "Preprocessor",
    "Preset",
    "Proposals",
    "Reach",
    "Request",
    "Response",
    "Result",
    "Role",
    "Search",
    "SearchChoice",
    "Series",
    "Setup",
    "Shape",
    "Sheet",
    "Slot",
    "Span",
    "State",
    "StepChoice",
    "Stopped",
    "StoredAnalysis",
    "Study",
    "TableWriter",
    "Task",
    "Text",
    "Tidied",
    "TrainerChoice",
    "Tree",
    "UserError",
    "View",
    "fresh_name",
    "hookimpl",
    "kept",
    "kind_of",
    "names_of",
    "option",
    "percent",
    "seconds",
    "show",
]  # fmt: skip
