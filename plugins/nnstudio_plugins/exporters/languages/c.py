"""One C99 file that predicts one row with no allocation and no state."""

import math
from collections.abc import Iterable

from nnstudio.sdk import Array, Study
from nnstudio.sdk.formula.nodes import ELEMENTWISE, Node
from nnstudio_plugins.exporters.languages.c_runtime import HELPERS, MAIN, USAGE
from nnstudio_plugins.exporters.languages.program import ARITHMETIC, Code, Program, signed
from nnstudio_plugins.exporters.languages.wording import described, heading, quoted, wrapped

TEMPLATES = {op: op + "({})" for op in ("floor", "sqrt", "exp", "log", "sin", "cos", "tanh")} | ARITHMETIC | {
    "power": "pow({}, {})", "absolute": "fabs({})", "sign": "sign_of({})", "maximum": "larger({}, {})",
    "minimum": "smaller({}, {})", "less": "(double)({} < {})", "less_equal": "(double)({} <= {})",
    "equal": "(double)({} == {})", "isnan": "(double)!!isnan({})", "where": "({} != 0 ? {} : {})",
    "fill": "filled({}, {})",
}  # fmt: skip
# The i-th number of a statement, from its argument `a` of width `n`, and its table of `size` numbers.
ELEMENTS = {
    "constant": "{data}[i]", "matmul": "dot({a}, {data} + i * {n}, {n})", "take": "{a}[{data}[i]]",
    "distances": "distance({a}, {data} + i * {n}, {n})", "sum": "total({a}, {n})", "max": "{a}[largest_at({a}, {n})]",
    "argmax": "largest_at({a}, {n})", "search": "count_up_to({a}[0], {data}, {size})",
    "pick": "{data}[(int){a}[0] * {width} + i]",
}  # fmt: skip


def c_file(study: Study) -> str:
    formula, tables = study.formula(), list[str]()
    program, inputs = Program.of(formula), [seen.name for seen in formula.inputs]

    def table(kind: str, items: Iterable[str]) -> str:
        tables.append(f"static const {kind} w{len(tables) + 1}[] = {{\n{wrapped(items)}\n}};")
        return f"w{len(tables)}"

    def numbers(values: Array) -> str:
        return table("int" if values.dtype.kind == "i" else "double", map(_number, values.ravel().tolist()))

    def texts(labels: Iterable[object]) -> str:
        return table("char *const", [*map(_string, labels), "NULL"])

    def leaf(node: Node) -> Code:
        if node not in program.names and node.width == 1:
            return signed(_number(node.data.item()))
        return Code(f"{program.names.get(node) or numbers(node.data)}[{'i' if node.width > 1 else 0}]")

    def statement(node: Node, name: str) -> str:
        args = [program.names.get(arg, "") for arg in node.args]
        if node.op == "text":
            return f"const char *{name} = inputs[{inputs.index(node.data)}].text;"
        if node.op == "join":
            starts = [sum(arg.width for arg in node.args[:k]) for k in range(len(args))]
            copies = [f"memcpy({name} + {at}, {arg}, sizeof {arg});" for at, arg in zip(starts, args, strict=True)]
            return "\n    ".join([f"double {name}[{node.width}];", *copies])
        if node.op == "number":
            value = f"finite_only(inputs[{inputs.index(node.data)}].number)"
        elif node.op == "match":
            value = f"position({args[0]}, {texts(node.data)}, {len(node.data)})"
        elif node.op in ELEMENTWISE:
            value = program.expression(node, TEMPLATES, leaf).text
        else:
            data = node.data.T if node.op == "matmul" else node.data
            known = {} if data is None else {"data": numbers(data), "size": data.size}
            known |= {"a": args[0], "n": node.args[0].width} if args else {}
            value = ELEMENTS[node.op].format(width=node.width, **known)
        if node.width == 1 and (node.op in ELEMENTWISE or node.op in ("number", "match")):
            return f"double {name}[1] = {{{value}}};"
        return f"double {name}[{node.width}];\n    for (int i = 0; i < {node.width}; i++) {name}[i] = {value};"

    body = [statement(node, name) for node, name in program.names.items()]
    body += [f"results[{k}] = {program.names[node]}[0];" for k, node in enumerate(program.results.values())]
    labels = [
        f"if (result == {k} && value >= 0 && value < {len(known)}) return {texts(known)}[(int)value];"
        for k, name in enumerate(program.results)
        if (known := formula.labels.get(name))
    ]
    notes = [heading(study), "", *USAGE.splitlines(), "", "Inputs, with what training saw:"]
    notes += [f"  {k}. {described(seen)}" for k, seen in enumerate(formula.inputs)]
    notes += ["", "Results:", *(f"  {k}. {quoted(name)}" for k, name in enumerate(program.results))]
    lines = [
        "/*", *(f" * {_commented(note)}".rstrip() for note in notes), " */",
        "#include <math.h>", "#include <stddef.h>", "#include <string.h>", "",
        f"#define NN_INPUTS {len(inputs)}", f"#define NN_RESULTS {len(program.results)}", "",
        "typedef struct { double number; const char *text; } nn_input;", "",
        f"const char *const nn_input_names[] = {{\n{wrapped(map(_string, inputs))}\n}};",
        f'const char nn_input_kinds[] = "{"".join(seen.kind[0] for seen in formula.inputs)}"; /* number, date, text */',
        f"const char *const nn_result_names[] = {{\n{wrapped(map(_string, program.results))}\n}};",
        HELPERS, *tables, "",
        "void nn_predict(const nn_input inputs[NN_INPUTS], double results[NN_RESULTS]) {",
        *(f"    {line}" for line in body), "}", "",
        "const char *nn_label(int result, double value) {",
        *(f"    {line}" for line in labels or ["(void)result, (void)value;"]), "    return NULL;", "}", MAIN,
    ]  # fmt: skip
    return "\n".join(lines)


def _number(value: float) -> str:
    return repr(value) if math.isfinite(value) else repr(value).upper().replace("INF", "INFINITY")


def _string(text: object) -> str:
    """Octal escapes cannot run into the next letter, and ?? could begin a trigraph."""
    plain = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}" for byte in str(text).encode()
    )
    return f'"{"".join(plain)}"'


def _commented(text: str) -> str:
    return text.replace("*/", "*\\/").replace("/*", "/\\*").replace("??", "?\\?").replace("??", "?\\?")
