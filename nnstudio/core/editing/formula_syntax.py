"""Parses a formula as Excel users write it, into a tree. Nothing here is ever run as code."""

import math
import re
import unicodedata
from dataclasses import dataclass

from nnstudio.sdk import Text, UserError

LONGEST = 2000
DEEPEST = 100
_TOKEN = re.compile(
    r"""\s*(?:
        \[(?P<column>(?:[^\]]|\]\])*)\] | ["“](?P<text>(?:[^"”]|"")*)["”]
      | (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?!\w) | (?P<name>\w+)
      | (?P<sign>[<＜][>＞]|[<>!=＜＞！＝][=＝]|\*\*|\S)
    )""",
    re.VERBOSE,
)
_SPELLINGS = {"==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "≥": ">=", "**": "^", "×": "*", "÷": "/", "−": "-", ";": ","}
_STRENGTH = {"=": 1, "<>": 1, "<": 1, "<=": 1, ">": 1, ">=": 1, "+": 2, "-": 2, "*": 3, "/": 3, "^": 5}
_NEGATION = 4


@dataclass(frozen=True)
class Column:
    name: str


@dataclass(frozen=True)
class Call:
    """An operator or a function."""

    name: str
    arguments: tuple["Node", ...]


Node = Column | Call | float | str


def parse(formula: str) -> Node:
    if len(formula) > LONGEST:
        raise UserError(Text("A formula may have at most {count} characters.", count=LONGEST))
    parser = _Parser(formula)
    parser.take("=")
    tree = parser.expression(0, 0)
    if parser.tokens:
        raise parser.unexpected()
    return tree


def columns_in(node: Node) -> list[str]:
    if isinstance(node, Call):
        return [name for argument in node.arguments for name in columns_in(argument)]
    return [node.name] if isinstance(node, Column) else []


def quoted(name: str) -> str:
    """A column's name as a formula writes it."""
    return f"[{name.replace(']', ']]')}]"


def _operation(sign: str, left: Node, right: Node) -> Call:
    """A comparison with a blank is blank, but x = "" is how Excel asks whether x is."""
    if sign in ("=", "<>") and "" in (left, right):
        blank = Call("ISBLANK", (right if left == "" else left,))
        return blank if sign == "=" else Call("NOT", (blank,))
    return Call(sign, (left, right))


class _Parser:
    def __init__(self, formula: str) -> None:
        self.tokens: list[tuple[str, str]] = []
        for match in _TOKEN.finditer(formula.strip()):
            kind = str(match.lastgroup)
            sign = unicodedata.normalize("NFKC", match[kind])  # a Chinese keyboard types （，）
            self.tokens.insert(0, (kind, _SPELLINGS.get(sign, sign) if kind == "sign" else match[kind]))

    def take(self, sign: str) -> bool:
        return self.tokens[-1:] == [("sign", sign)] and bool(self.tokens.pop())

    def expression(self, above: int, depth: int) -> Node:
        left, compared = self.operand(depth), False
        while self.tokens and self.tokens[-1][0] == "sign" and _STRENGTH.get(self.tokens[-1][1], 0) > above:
            sign = self.tokens.pop()[1]
            depth += 1
            if compared:  # 1 < x < 3 would compare 3 with the 1 or 0 of 1 < x
                raise UserError(Text("Comparisons cannot be chained. Write AND(1 < x, x < 3) for 1 < x < 3."))
            left, compared = _operation(sign, left, self.expression(_STRENGTH[sign], depth)), _STRENGTH[sign] == 1
        return left

    def operand(self, depth: int) -> Node:
        if depth > DEEPEST:
            raise UserError(Text("The formula is nested too deeply. Build it up from several columns."))
        if self.take("-"):
            return Call("-", (0.0, self.expression(_NEGATION, depth + 1)))
        if self.take("+"):
            return self.operand(depth + 1)
        if self.take("("):
            return self.closed(self.expression(0, depth + 1))
        if not self.tokens or self.tokens[-1][0] == "sign":
            raise self.unexpected()
        kind, text = self.tokens.pop()
        if kind == "number":
            if math.isinf(float(text)):
                raise UserError(Text("The number {text} is too large.", text=text))
            return float(text) / 100 if self.take("%") else float(text)
        if kind == "text":
            return text.replace('""', '"')
        if kind == "column" or not self.take("("):
            return Column(text.replace("]]", "]"))
        if self.take(")"):
            return Call(text.upper(), ())
        arguments = [self.expression(0, depth + 1)]
        while self.take(","):
            arguments.append(self.expression(0, depth + 1))
        return self.closed(Call(text.upper(), tuple(arguments)))

    def closed(self, node: Node) -> Node:
        if not self.take(")"):
            raise self.unexpected()
        return node

    def unexpected(self) -> UserError:
        if not self.tokens:
            return UserError(Text("The formula ends too soon: a value or a closing bracket is missing."))
        message = Text(
            "The formula has “{text}” where it makes no sense. Put a name with spaces in square brackets.",
            text=self.tokens[-1][1],
        )
        return UserError(message)
