"""One function for MATLAB R2016b or later and for Octave. Rows are cases."""

import numpy as np

from nnstudio.sdk import Array, Study
from nnstudio.sdk.formula.nodes import ELEMENTWISE, Node
from nnstudio_plugins.exporters.languages.program import ARITHMETIC, Code, Program, signed
from nnstudio_plugins.exporters.languages.wording import described, heading, quoted, wrapped

# MATLAB's own max and min pass over NaN, and its sqrt, log and power give complex numbers.
TEMPLATES = {op: op + "({})" for op in ("sign", "floor", "exp", "sin", "cos", "tanh")} | ARITHMETIC | {
    "multiply": "{} .* {}", "divide": "{} ./ {}", "power": "real_only(power({}, {}))", "absolute": "abs({})",
    "sqrt": "real_only(sqrt({}))", "log": "real_only(log({}))", "maximum": "larger({}, {})",
    "minimum": "smaller({}, {})", "less": "double({} < {})", "less_equal": "double({} <= {})",
    "equal": "double({} == {})", "isnan": "double(isnan({}))", "where": "choose({}, {}, {})", "fill": "filled({}, {})",
}  # fmt: skip
STATEMENTS = {
    "match": "positions({args}, {data})", "constant": "repmat({data}, count, 1)", "matmul": "{args} * {data}",
    "distances": "distances({args}, {data})", "take": "{args}(:, {data} + 1)", "join": "[{args}]",
    "sum": "sum({args}, 2)", "max": "max({args}, [], 2) + 0 * sum({args}, 2)", "argmax": "largest_at({args})",
    "search": "sum(~({args} < {data}), 2)", "pick": "pick({data}, {args})",
}  # fmt: skip
USAGE = """\
[prediction, results] = NAME(inputs), where NAME is the name of this file.

inputs      a table or containers.Map with the columns below; or, in their order, a cell array of
            columns or a matrix with a row for each case. A blank is NaN or ''.
            A date is a datetime, a datenum, or text such as '2024-12-31'.
prediction  a row for each case and a column for each target.
results     a containers.Map from each name under Results to its column."""
HELPERS = """
function columns = columns_of(inputs, names)
if isa(inputs, 'table')
    columns = cellfun(@(name) inputs.(name), names, 'UniformOutput', false);
elseif isa(inputs, 'containers.Map')
    columns = values(inputs, names);
elseif isnumeric(inputs)
    columns = num2cell(inputs, 1);
else
    columns = inputs;
end
if numel(columns) ~= numel(names)
    error('The model needs %d columns, and a row for each case.', numel(names));
end
end

function x = numbers(column)
if ~isnumeric(column) && ~islogical(column)
    error('A column of numbers was given as something else.');
end
x = double(column(:));
x(isinf(x)) = NaN;
end

function x = days_since_1970(column)
if ischar(column) || iscell(column) || isa(column, 'string')
    parts = regexp(texts(column), '\\d+(\\.\\d+$)?', 'match');
    column = NaN(numel(parts), 1);
    for k = find(~cellfun(@isempty, parts))'
        moment = [0 1 1 0 0 0];
        moment(1:numel(parts{k})) = str2double(parts{k});
        if moment(1) < 1000 || moment(1) > 9999
            error('Write a date like 2024-12-31.');
        end
        column(k) = datenum(moment);
    end
elseif ~isnumeric(column)
    column = datenum(column);
end
x = round((column(:) - 719529) * 86400000) / 86400000;
end

function x = texts(column)
if isnumeric(column)
    x = arrayfun(@(value) strrep(sprintf('%.15g', value), 'NaN', ''), column(:), 'UniformOutput', false);
elseif islogical(column)
    x = pick({'False'; 'True'}, column(:));
else
    x = strrep(reshape(cellstr(column), [], 1), '<undefined>', '');
end
end

function x = positions(column, labels)
key = @(text) lower(regexprep(text, '\\s', ''));
[~, x] = ismember(column, labels);
[~, loose] = ismember(key(column), key(labels));
x(x == 0) = loose(x == 0);
x(x == 0) = numel(labels) + 1;
x(cellfun(@isempty, key(column))) = numel(labels) + 2;
x = x(:) - 1;
end

function x = pick(rows, position)
x = rows(position + 1, :);
end

function x = choose(test, yes, no)
same = zeros(size(test + yes + no));
[test, yes, x] = deal(test + same ~= 0, yes + same, no + same);
x(test) = yes(test);
end

function x = filled(x, instead)
x = choose(isnan(x), instead, x);
end

function x = larger(a, b)
x = choose(isnan(a) | a > b, a, b);
end

function x = smaller(a, b)
x = choose(isnan(a) | a < b, a, b);
end

function x = real_only(x)
x(imag(x) ~= 0) = NaN;
x = real(x);
end

function x = largest_at(values)
[~, x] = max(values, [], 2);
x = x - 1;
end

function x = distances(rows, centres)
x = larger(sum(rows .^ 2, 2) - 2 * rows * centres' + sum(centres .^ 2, 2)', 0);
end
"""


def matlab_file(study: Study) -> str:
    formula, tables = study.formula(), list[str]()
    program, inputs = Program.of(formula), formula.inputs

    def table(values: Array) -> str:
        items = [_number(value) for value in values.ravel(order="F").tolist()]
        if values.ndim == 1 and len(items) <= 4:
            return items[0] if len(items) == 1 else f"[{', '.join(items)}]"
        rows, columns = np.atleast_2d(values).shape
        body = wrapped(items, end=" ...\n")
        tables.append(f"w{len(tables) + 1} = reshape([ ...\n{body}], {rows}, {columns});")
        return f"w{len(tables)}"

    def leaf(node: Node) -> Code:
        return Code(program.names[node]) if node in program.names else signed(table(node.data))

    def statement(node: Node) -> str:
        if node.op in ELEMENTWISE:
            return program.expression(node, TEMPLATES, leaf).text
        if node.op in ("number", "text"):
            return f"x{[seen.name for seen in inputs].index(node.data) + 1}"
        data = _cells(node.data) if node.op == "match" else "" if node.data is None else table(node.data)
        return STATEMENTS[node.op].format(args=", ".join(program.names[arg] for arg in node.args), data=data)

    readers = {"number": "numbers", "date": "days_since_1970", "text": "texts"}
    lines = [f"columns = columns_of(inputs, {_cells([seen.name for seen in inputs])});"]
    lines += [f"x{k} = {readers[seen.kind]}(columns{{{k}}});" for k, seen in enumerate(inputs, 1)]
    lines += ["count = numel(x1);", "if any(cellfun(@numel, {" + ", ".join(f"x{k + 1}" for k in range(len(inputs)))]
    lines[-1] += "}) ~= count)\n    error('The columns must all have the same number of rows.');\nend"
    body = [f"{name} = {statement(node)};" for node, name in program.names.items()]
    body.append("results = containers.Map();")
    for name, node in program.results.items():
        value, labels = program.names[node], formula.labels.get(name)
        if labels is not None:
            known = _cells([*labels, ""]) if isinstance(labels[0], str) else table(np.array([*labels, np.nan], float))
            value = f"pick(reshape({known}, [], 1), filled({value}, {len(labels)}))"
        body.append(f"results({_string(name)}) = {value};")
    body.append(f"prediction = [{', '.join(f'results({_string(name)})' for name in study.result.targets)}];")
    notes = [heading(study), "", *USAGE.splitlines(), "", "Inputs, with what training saw:"]
    notes += [f"  {k}. {described(seen)}" for k, seen in enumerate(inputs, 1)]
    notes += ["", "Results:", *(f"  {quoted(name)}" for name in program.results)]
    head = ["function [prediction, results] = nnstudio_model(inputs)", *(f"% {note}".rstrip() for note in notes)]
    return "\n".join([*head, "", *lines, "", *tables, "", *body, "end", HELPERS])


def _number(value: float) -> str:
    return repr(value).replace("nan", "NaN").replace("inf", "Inf")


def _string(text: str) -> str:
    """Other than plain ASCII goes as bytes, which mean the same in every version and locale."""
    if text.isascii() and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return f"native2unicode(uint8({list(text.encode())}), 'UTF-8')"


def _cells(texts: list[str]) -> str:
    return "{" + wrapped(map(_string, texts), end=" ...\n").lstrip() + "}"
