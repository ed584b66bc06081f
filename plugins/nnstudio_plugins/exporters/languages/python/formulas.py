"""A recorded formula as a Python function."""

from collections.abc import Callable
from typing import Any

from nnstudio.sdk.formula import Recorded
from nnstudio.sdk.formula.nodes import ELEMENTWISE, Node
from nnstudio.sdk.formula.recorded import as_column, as_numbers, distances, fill, positions
from nnstudio_plugins.exporters.languages.program import ARITHMETIC, Code, Program, signed


def function_source(name: str, recorded: Recorded, literal: Callable[[Any], str]) -> str:
    """`literal` writes a value, or the name under which a function was copied."""
    program = Program.of(recorded)
    templates = {op: f"np.{op}({{}})" for op in ELEMENTWISE} | ARITHMETIC
    templates |= {op: f"np.{op}({{}}, {{}})" for op in ("power", "maximum", "minimum")}
    templates |= {op: f"np.{op}({{}}, {{}}).astype(float)" for op in ("less", "less_equal", "equal")}
    templates |= {"isnan": "np.isnan({}).astype(float)", "where": "np.where({}, {}, {})"}
    templates["fill"] = literal(fill) + "({}, {})"

    def leaf(node: Node) -> Code:
        if node in program.names:
            return Code(program.names[node])
        return signed(literal(node.data.item() if node.width == 1 else node.data))

    def statement(node: Node) -> str:
        if node.op in ELEMENTWISE:
            return program.expression(node, templates, leaf).text
        args = ", ".join(program.names[arg] for arg in node.args)
        data = literal(node.data)
        if function := {"match": positions, "distances": distances}.get(node.op):
            return f"{literal(function)}({args}, {data})"
        return {
            "number": f"{literal(as_numbers)}(columns[{data}])",
            "text": f"columns[{data}]",
            "constant": f"np.tile({data}, (len(next(iter(columns.values()))), 1))",
            "call": f"{data}({args}.ravel())[:, None]",
            "matmul": f"{args} @ {data}",
            "take": f"{args}[:, {data}]",
            "join": f"np.hstack([{args}])",
            "search": f"np.searchsorted({data}, {args}, 'right').astype(float)",
            "pick": f"{data}[{args}[:, 0].astype(int)]",
        }.get(node.op, f"{args}.{node.op}(axis=1, keepdims=True).astype(float)")

    lines = [f"def {name}(columns):", *(f"    {each} = {statement(node)}" for node, each in program.names.items())]
    lines.append("    return {")
    for key, node in program.results.items():
        labels = f", {literal(recorded.labels[key])}" if key in recorded.labels else ""
        lines.append(f"        {literal(key)}: {literal(as_column)}({program.names[node]}{labels}),")
    return "\n".join([*lines, "    }"])
