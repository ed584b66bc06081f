"""A formula as statements. What every language shares: which values get a name, and where brackets go."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from nnstudio.sdk.formula import Recorded
from nnstudio.sdk.formula.nodes import ELEMENTWISE, Node, in_order

MOST_IN_ONE = 10  # operations in a statement: it stays readable, and far inside Excel's length and nesting
SIGNED, SUM, PRODUCT, ATOM = range(4)
_STRENGTH = {"add": SUM, "subtract": SUM, "multiply": PRODUCT, "divide": PRODUCT}
ARITHMETIC = {"add": "{} + {}", "subtract": "{} - {}", "multiply": "{} * {}", "divide": "{} / {}", "negative": "-{}"}


class Code(NamedTuple):
    text: str
    strength: int = ATOM

    def within(self, strength: int) -> str:
        return self.text if self.strength >= strength else f"({self.text})"


def signed(text: str) -> Code:
    return Code(text, SIGNED if text.startswith("-") else ATOM)


def applied(op: str, args: Sequence[Code], templates: Mapping[str, str]) -> Code:
    """Other than arithmetic, a template must be a call or bring its own brackets."""
    if op in _STRENGTH:
        strength = _STRENGTH[op]
        return Code(templates[op].format(args[0].within(strength), args[1].within(strength + 1)), strength)
    if op == "negative":
        return Code(templates[op].format(args[0].within(ATOM)), SIGNED)
    return Code(templates[op].format(*(arg.text for arg in args)))


def unguarded(results: Mapping[str, Node], plain: bool = False) -> dict[str, Node]:
    """With the safe form in the place of each guard, or else with guards that hold only the plain form."""
    made: dict[Node, Node] = {}
    for node in in_order(results.values()):
        args = tuple(made[arg] for arg in node.args[: 1 if plain and node.op == "guard" else None])
        made[node] = args[1] if node.op == "guard" and not plain else replace(node, args=args)
    return {name: made[node] for name, node in results.items()}


@dataclass(frozen=True)
class Program:
    results: dict[str, Node]
    names: dict[Node, str]  # of the statements, in order. Other nodes are written inside them.

    @classmethod
    def of(cls, recorded: Recorded) -> Self:
        results = unguarded(recorded.results)
        nodes, named = in_order(results.values()), set(results.values())
        uses, sizes = Counter(arg for node in nodes for arg in node.args), Counter[Node]()
        for node in nodes:
            if node.op not in ELEMENTWISE or all(arg.op == "constant" for arg in node.args):
                named.update(node.args)
            sizes[node] = 1 + sum(sizes[arg] for arg in node.args if arg not in named and arg.op != "constant")
            if node.op != "constant" and (node.op not in ELEMENTWISE or uses[node] > 1 or sizes[node] >= MOST_IN_ONE):
                named.add(node)
        return cls(results, {node: f"v{k}" for k, node in enumerate((each for each in nodes if each in named), 1)})

    def expression(self, node: Node, templates: Mapping[str, str], leaf: Callable[[Node], Code]) -> Code:
        """Of an elementwise node. `leaf` writes the statements and constants that it uses."""
        args = [
            leaf(arg) if arg in self.names or arg.op == "constant" else self.expression(arg, templates, leaf)
            for arg in node.args
        ]
        return applied(node.op, args, templates)
