"""The model as equations: plain text, and LaTeX."""

import re
import textwrap

from nnstudio.sdk import Study
from nnstudio.sdk.text import tr
from nnstudio_plugins.exporters.languages.equation.lines import Lines, Notation
from nnstudio_plugins.exporters.languages.program import ARITHMETIC
from nnstudio_plugins.exporters.languages.wording import heading

FUNCTIONS = {op: op for op in ("sign", "floor", "sqrt", "exp", "sin", "cos", "tanh", "max", "argmax")}
FUNCTIONS |= {"log": "ln", "absolute": "abs", "isnan": "blank"}
OF_TWO = {"maximum": "max", "minimum": "min", "fill": "ifblank", "search": "count", "remainder": "mod"}


def _calls(name: str) -> dict[str, str]:
    """`name` is how a function's name is set, with % in its place."""
    calls = {op: name.replace("%", word) + "({})" for op, word in FUNCTIONS.items()}
    calls |= {op: name.replace("%", word) + "({}, {})" for op, word in OF_TWO.items()}
    calls |= {op: name.replace("%", word) + "({}, {}, {})" for op, word in (("where", "if"), ("interp", "interp"))}
    return ARITHMETIC | calls | {"pick": "{}[{}]", "less": "({} < {})", "equal": "({} = {})"}


TEXT = Notation("{}{}", "*", _calls("%") | {"power": "{}^{}", "less_equal": "({} <= {})"}, str)
# Plain brackets and slashes, so that TeX can break a long equation into lines.
LATEX = Notation(
    "{}_{{{}}}",
    r"\,",
    _calls(r"\operatorname{{%}}")
    | {"power": "{}^{{{}}}", "less_equal": r"({} \le {})", "multiply": r"{} \cdot {}", "absolute": r"\lvert {} \rvert"},
    lambda number: re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", number).replace("blank", r"\operatorname{blank}"),
)
ESCAPES = {letter: "\\" + letter for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", '"': r"\textquotedbl{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "→": r"$\to$", "±": r"$\pm$",
}  # fmt: skip
PREAMBLE = r"""\documentclass{article}
\usepackage[margin=25mm]{geometry}
\usepackage{amsmath}
%s
\newcommand{\entry}[1]{\par\smallskip\noindent\hangindent=2em #1\par}
\begin{document}
\raggedright"""


def text_file(study: Study) -> str:
    lines = Lines(study.formula(), TEXT, study.ctx)
    equations = [f"{symbol} = {right}" for symbol, right in (*lines.equations(), *lines.tables())]
    parts = [
        [heading(study)],
        [_folded(each) for each in equations],
        [tr("Symbols"), *(f"  {symbol}: {words}" for symbol, words in lines.meanings())],
        list(lines.notes()),
    ]
    return "\n\n".join("\n".join(part) for part in parts if part) + "\n"


def latex_file(study: Study) -> str:
    lines = Lines(study.formula(), LATEX, study.ctx)
    equations = [f"${symbol} = {right}$" for symbol, right in lines.equations()]
    equations += [f"${symbol} = {right}$".replace(", ", r",\allowbreak ") for symbol, right in lines.tables()]
    body = [
        rf"\subsection*{{{_escaped(heading(study))}}}",
        *(_folded(rf"\entry{{{each}}}") for each in equations),
        rf"\subsubsection*{{{_escaped(tr('Symbols'))}}}",
        *(rf"\entry{{${symbol}$: {_escaped(words)}}}" for symbol, words in lines.meanings()),
        *(rf"\entry{{{_escaped(note)}}}" for note in lines.notes()),
    ]
    fonts = (
        r"\usepackage[T1]{fontenc}" if all(line.isascii() for line in body) else r"\usepackage{xeCJK} % Use XeLaTeX."
    )
    return "\n".join([PREAMBLE % fonts, *body, r"\end{document}", ""])


def _folded(equation: str) -> str:
    """On several lines, each of which begins with its sign."""
    tied = equation.replace(" + ", " +\0").replace(" - ", " -\0")
    lines = textwrap.fill(tied, 110, subsequent_indent=" " * 6, break_on_hyphens=False, break_long_words=False)
    return lines.replace("\0", " ")


def _escaped(words: str) -> str:
    return "".join(ESCAPES.get(letter, letter) for letter in words)
