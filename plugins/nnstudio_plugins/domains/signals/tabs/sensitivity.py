"""Which parts of a circuit are worth watching. It begins with the example's filter, and the user can type another."""

import re

import numpy as np

from nnstudio import sdk
from nnstudio.sdk import (
    Array,
    Button,
    Buttons,
    Cell,
    Event,
    Grid,
    Note,
    Plot,
    Response,
    Series,
    Study,
    Text,
    UserError,
    View,
    option,
    percent,
)
from nnstudio.sdk.text import joined
from nnstudio_plugins.domains.signals.cards import CIRCUIT
from nnstudio_plugins.domains.signals.simulators.circuit import (
    AMPLIFIER,
    FILTER,
    GROUND,
    INPUT,
    OUTPUT,
    POWERS,
    Part,
    parts_to_watch,
    passive,
    sensitivities,
)

MOST_PARTS, SPARE_ROWS, FREQUENCIES = 60, 3, 120
PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "m": 1e-3, "": 1, "k": 1e3, "K": 1e3, "M": 1e6}
VALUE = rf"(\d+\.?\d*(?:[eE][-+]?\d{{1,2}})?|\.\d+) *([{''.join(PREFIXES)}]?) *(?:[FHΩΩ]|[oO]hms?)?"


class Sensitivity(sdk.Analysis):
    id = "sensitivity"
    title = Text("Sensitivity")
    summary = Text("Which parts move a circuit's output most, and which of them can be told apart there.")
    domains = (CIRCUIT,)
    order = 8

    class Options(sdk.Options):
        lowest: float = option(1000, Text("From (Hz)"), Text("The lowest frequency of the test."), gt=0, le=1e12)
        highest: float = option(100_000, Text("To (Hz)"), Text("The highest frequency of the test."), gt=0, le=1e12)
        parts: list[list[str]] | None = sdk.kept(None)  # as typed: the name, the nodes and the value of each

    def views(self, study: Study) -> list[View]:
        typed = self._typed()
        blank = [["", "", ""]] * min(max(SPARE_ROWS, len(FILTER) + SPARE_ROWS - len(typed)), MOST_PARTS - len(typed))
        sheet = Grid(
            Text("Your circuit") if self.options.parts is not None else Text("The example's filter"),
            (Text("Part"), Text("Nodes"), Text("Value")),
            tuple(tuple(Cell(text, "open") for text in row) for row in [*typed, *blank]),
            id="parts",
            hint=Text("Type or paste your own over it"),
        )
        legend = Text(
            "Parts begin with R, C or L, or U for an op-amp, whose nodes are +, − and its output. "
            "The signal enters at node “in” and is measured at “out”; ground is 0."
        )
        buttons = (
            Button("clear", Text("Empty the circuit"), Text("Remove every part, to type your own.")),
            Button("reset", Text("Use the example's filter"), Text("Go back to the simulated band-pass filter.")),
        )
        try:
            found = self._found([_part(*row) for row in typed if any(row)])
        except UserError as error:  # the circuit must stay in view, to be mended
            found = [Note(error.message, "warning")]
        return [*found, sheet, Note(legend), Buttons(buttons)]

    def respond(self, study: Study, event: Event) -> Response:
        if event.id != "parts":
            return Response({"parts": [] if event.id == "clear" else None})
        rows = dict(enumerate(map(list, self._typed())))
        for entry in event.cells:
            rows.setdefault(entry.row, ["", "", ""])[entry.column] = entry.text
        parts = [rows[number] for number in sorted(rows) if any(rows[number])]
        if len(parts) > MOST_PARTS:
            raise UserError(Text("A circuit may have at most {most} parts. Take one stage at a time.", most=MOST_PARTS))
        return Response({"parts": parts})

    def _typed(self) -> list[list[str]]:
        if self.options.parts is not None:
            return list(self.options.parts)
        return [[part.name, " ".join(part.nodes), _written(part.value)] for part in FILTER]

    def _found(self, circuit: list[Part]) -> list[View]:
        frequencies = np.geomspace(self.options.lowest, self.options.highest, FREQUENCIES)
        effects, names = _effects(circuit, frequencies), [part.name for part in passive(circuit)]
        watched, sizes = parts_to_watch(effects), np.abs(effects)
        curves = tuple(Series("line", names[k], frequencies / 1000, sizes[k]) for k in watched)
        rows = tuple(
            (names[k], percent(sizes[k].max() / 10), _advice(k, watched, effects, names))
            for k in [*watched, *np.setdiff1d(range(len(names)), watched)]
        )
        listed = joined(names[k] for k in watched)
        lead = (
            Text("In the example's filter, watch {parts}. For your own circuit, type its parts below.", parts=listed)
            if self.options.parts is None
            else Text("Watch {parts}: the output tells their faults apart.", parts=listed)
        )
        return [
            Note(lead, "lead"),
            Plot(Text("Output change for a 1% drift"), Text("Frequency (kHz)"), Text("Share of the peak (%)"), curves),
            Grid(Text("The parts"), (Text("Part"), Text("Effect of a 10% drift"), Text("Advice")), rows),
        ]


def _effects(circuit: list[Part], frequencies: Array) -> Array:
    if not {GROUND, INPUT, OUTPUT} <= {node for part in circuit for node in part.nodes} or not passive(circuit):
        raise UserError(Text("The circuit needs parts that reach the nodes “in”, “out” and 0."))
    try:
        with np.errstate(all="raise", under="ignore"):
            effects = sensitivities(circuit, frequencies)
    except (np.linalg.LinAlgError, FloatingPointError):
        effects = np.zeros(1)
    if not np.abs(effects).max() > 1e-6:
        raise UserError(Text("No part of this circuit moves its output. Look for a node that is mistyped or loose."))
    return effects


def _advice(k: int, watched: list[int], effects: Array, names: list[str]) -> Cell:
    if k in watched:
        return Cell(Text("Watch"), "good")
    sizes = np.linalg.norm(effects, axis=1)
    if sizes[k] < 0.01 * sizes.max():
        return Cell(Text("Hardly shows"), "muted")
    likeness = np.abs((effects[watched] @ effects[k].conj()).real) / sizes[watched]
    return Cell(Text("Looks most like {part}", part=names[watched[likeness.argmax()]]), "muted")


def _part(name: str, nodes: str, value: str) -> Part:
    kind, ends = name[:1].upper(), re.findall(r"[^\s,，;、]+", nodes.casefold())
    ends = [GROUND if node == "gnd" else node for node in ends]
    if kind not in (*POWERS, AMPLIFIER):
        raise UserError(Text("The part “{name}” needs a name that begins with R, C, L or U.", name=name or nodes))
    if len(ends) != (count := 3 if kind == AMPLIFIER else 2):
        raise UserError(Text("“{name}” needs {count} nodes, with spaces between them.", name=name, count=count))
    if kind == AMPLIFIER:
        return Part(name, tuple(ends))
    if not (match := re.fullmatch(VALUE, value)) or not float(match[1]):
        raise UserError(Text("“{name}” needs a value above zero, such as 470, 4.7k or 10n.", name=name))
    return Part(name, tuple(ends), float(match[1]) * PREFIXES[match[2]])


def _written(value: float) -> str:
    prefix = next((each for each in ("k", "", "n") if PREFIXES[each] <= value), None)
    return "" if prefix is None else f"{value / PREFIXES[prefix]:g}{prefix}"
