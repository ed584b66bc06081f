"""An ONNX graph in double precision, with an input for each column and an output for each result, each of shape [N]."""

from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from nnstudio.sdk import Study, fresh_name
from nnstudio.sdk.formula.nodes import Node, in_order
from nnstudio_plugins.exporters.languages.program import Program
from nnstudio_plugins.exporters.languages.wording import heading

# Old enough for the runtimes of 2023 on.
IR_VERSION, OPSET, ML, ML_OPSET = 8, 17, "ai.onnx.ml", 2
SAME = {
    "add": "Add", "subtract": "Sub", "multiply": "Mul", "divide": "Div", "power": "Pow", "maximum": "Max",
    "minimum": "Min", "negative": "Neg", "absolute": "Abs", "floor": "Floor", "sqrt": "Sqrt", "exp": "Exp",
    "log": "Log", "sin": "Sin", "tanh": "Tanh",
}  # fmt: skip
TESTS = {"less": "Less", "less_equal": "LessOrEqual", "equal": "Equal", "isnan": "IsNaN"}
USAGE = 'Each input has shape [N]. Numbers are double, dates are days since 1970, and a blank is NaN or "".'


class Graph:
    def __init__(self, taken: list[str]) -> None:
        self.nodes: list[Any] = []
        self.tables: list[Any] = []
        self._prefix = "_"
        while any(name.startswith(self._prefix) for name in taken):
            self._prefix += "_"

    def add(self, op: str, *args: Any, name: str | None = None, **attributes: Any) -> str:
        """Each argument is the name of a value, or numbers."""
        inputs = [arg if isinstance(arg, str) else self.table(arg) for arg in args]
        name = name or f"{self._prefix}v{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], **attributes))
        return name

    def table(self, values: Any) -> str:
        self.tables.append(numpy_helper.from_array(np.asarray(values), f"{self._prefix}w{len(self.tables)}"))
        return self.tables[-1].name

    def double(self, value: str) -> str:
        return self.add("Cast", value, to=TensorProto.DOUBLE)

    def value(self, node: Node, args: list[str]) -> str:
        """(N, width)"""
        add, op, data = self.add, node.op, node.data
        if op in SAME:
            return add(SAME[op], *args)
        if op in TESTS:
            return self.double(add(TESTS[op], *args))
        match op:
            case "number":
                return add("Unsqueeze", add("Add", data, add("Sub", data, data)), [1])  # infinity becomes a blank
            case "text":
                return data
            case "match":
                places = {label: place for place, label in enumerate(data)} | {"": len(data) + 1}
                found = self.encoded(
                    args[0], keys_strings=places, values_int64s=places.values(), default_int64=len(data)
                )
                return add("Unsqueeze", self.double(found), [1])
            case "cos":
                return add("Sin", add("Add", args[0], np.pi / 2))  # older runtimes have no Cos for doubles
            case "sign":
                return add("Where", add("IsNaN", args[0]), args[0], add("Sign", args[0]))
            case "where":
                return add("Where", add("Equal", args[0], 0.0), args[2], args[1])
            case "fill":
                return add("Where", add("IsNaN", args[0]), args[1], args[0])
            case "matmul":
                return add("MatMul", args[0], data)
            case "distances":
                own = add("Add", add("ReduceSumSquare", args[0], axes=[1]), (data**2).sum(axis=1))
                return add("Max", add("Add", own, add("MatMul", args[0], -2 * data.T)), 0.0)
            case "take":
                return add("Gather", args[0], data.astype(np.int64), axis=1)
            case "join":
                return add("Concat", *args, axis=1)
            case "sum":
                return add("ReduceSum", args[0], [1])
            case "max":
                return add("ReduceMax", args[0], axes=[1])
            case "argmax":
                return self.double(add("ArgMax", args[0], axis=1))
            case "search":
                return add("ReduceSum", self.double(add("Not", add("Less", args[0], data))), [1])
        assert op == "pick", op
        return add("Gather", data, self.whole(args[0]))

    def whole(self, value: str) -> str:
        return self.add("Cast", self.add("Squeeze", value, [1]), to=TensorProto.INT64)

    def encoded(self, value: str, name: str | None = None, **attributes: Any) -> str:
        lists = {key: each if key.startswith("default") else list(each) for key, each in attributes.items()}
        return self.add("LabelEncoder", value, name=name, domain=ML, **lists)


def onnx_model(study: Study) -> ModelProto:
    formula = study.formula()
    program, names = Program.of(formula), [seen.name for seen in formula.inputs]
    graph, values = Graph([*names, *program.results]), dict[Node, str]()
    for node in in_order(program.results.values()):
        if node.op != "constant":
            values[node] = graph.value(node, [values[arg] for arg in node.args])
        elif node in program.names:
            values[node] = graph.add(
                "Expand", node.data, graph.add("Concat", graph.add("Shape", names[0]), [1], axis=0)
            )
        else:
            values[node] = graph.table(node.data)
    outputs = []
    for key, node in program.results.items():
        name, labels, kind = fresh_name(key, names), formula.labels.get(key), TensorProto.DOUBLE
        if labels is None:
            graph.add("Squeeze", values[node], [1], name=name)
        else:
            place = graph.whole(graph.add("Where", graph.add("IsNaN", values[node]), float(len(labels)), values[node]))
            if isinstance(labels[0], str):
                graph.encoded(place, name, keys_int64s=range(len(labels)), values_strings=labels, default_string="")
                kind = TensorProto.STRING
            else:
                graph.add("Gather", np.array([*labels, np.nan], float), place, name=name)
        outputs.append(helper.make_tensor_value_info(name, kind, ["N"]))
    inputs = [
        helper.make_tensor_value_info(
            seen.name, TensorProto.STRING if seen.kind == "text" else TensorProto.DOUBLE, ["N"]
        )
        for seen in formula.inputs
    ]
    return helper.make_model(
        helper.make_graph(graph.nodes, "model", inputs, outputs, graph.tables),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid(ML, ML_OPSET)],
        producer_name="NN Studio",
        doc_string=f"{heading(study)}\n{USAGE}",
    )
