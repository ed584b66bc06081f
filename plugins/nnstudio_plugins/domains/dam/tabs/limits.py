"""The alarm rule and the design limits."""

from nnstudio.sdk import Cell, Event, Grid, Note, Response, Study, Text, UserError, View
from nnstudio_plugins.domains.dam.states import LIMITS_TAB, Rule
from nnstudio_plugins.domains.dam.tabs.base import INSTRUMENT, DamTab


class Limits(DamTab):
    id = LIMITS_TAB
    title = Text("Limits")
    summary = Text("These rules turn a reading outside its 95% band into an alarm. Type or paste any design limits.")
    page = "use"
    order = 2

    class Options(Rule):
        pass

    def views(self, study: Study) -> list[View]:
        rows = []
        for name, margin in zip(study.result.targets, study.result.margins, strict=True):
            pair = self.options.limits.get(name, (None, None))
            low, high = (Cell("", "open") if limit is None else Cell(limit, "edited") for limit in pair)
            rows.append((name, low, high, margin))
        header = INSTRUMENT, Text("Lowest allowed"), Text("Highest allowed"), Text("95% band (±)")
        note = Text(
            "Design limits are as the instrument reads now. A reading beyond one is an alarm, whatever is predicted."
        )
        return [Note(note), Grid(Text("Design limits"), header, tuple(rows), id="limits", wide=True)]

    def respond(self, study: Study, event: Event) -> Response:
        limits = {name: list(pair) for name, pair in self.options.limits.items()}
        for cell in event.cells:
            limits.setdefault(study.setup.targets[cell.row], [None, None])[cell.column - 1] = cell.number()
        for name, (low, high) in limits.items():
            if low is not None and high is not None and low >= high:
                raise UserError(Text("The lowest value allowed for “{name}” must be below the highest.", name=name))
        return Response({"limits": {name: pair for name, pair in limits.items() if pair != [None, None]}})
