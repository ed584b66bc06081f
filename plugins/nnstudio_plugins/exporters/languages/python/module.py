"""Gathers what a value needs to stand alone in one file: its data as literals, and its code as source."""

import ast
import dataclasses
import functools
import inspect
import math
import re
import sys
import textwrap
from types import ModuleType
from typing import Any

import numpy as np

from nnstudio.sdk import Array, Plugin, Text
from nnstudio.sdk.formula import NoFormula, Recorded
from nnstudio.sdk.portable import Portable
from nnstudio_plugins.exporters.languages.python.formulas import function_source
from nnstudio_plugins.exporters.languages.python.source import Definition, attributes_in, imported_by, renamed
from nnstudio_plugins.exporters.languages.python.stand_ins import STAND_INS, with_options
from nnstudio_plugins.exporters.languages.wording import wrapped

OURS = ("np", "predict", "forecast", "MODEL", "columns", "bands")
LONGEST_INLINE = 80


class Module:
    """With `brief`, arrays are left out: enough to find whether the code can be copied."""

    def __init__(self, brief: bool = False) -> None:
        self.imports, self.tables = {"import numpy as np"}, list[str]()
        self._brief, self._taken, self._names = brief, set(OURS), dict[Any, str]()
        self._constants: list[str] = []
        self._formulas: list[str] = []
        self._copied: list[tuple[str, Definition]] = []
        self._attributes = {"predict", "forecast", "self.forecast"}

    def literal(self, value: Any) -> str:
        if isinstance(value, np.datetime64 | np.timedelta64):
            return repr(value)
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str):
            return str.__repr__(value)
        if isinstance(value, float) and not math.isfinite(value):
            return {"nan": "np.nan", "inf": "np.inf", "-inf": "-np.inf"}[repr(value)]
        if value is None or isinstance(value, int | float | slice):
            return repr(value)
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, Recorded):
            name = self._fresh("formula")
            self._formulas.append(function_source(name, value, self.literal))
            return name
        if isinstance(value, Portable):
            return self._call(functools.partial, [self.literal(value.function)], value.arguments)
        if isinstance(value, Plugin):
            options = self.literal(value.options.model_dump(mode="json"))
            return self._call(with_options, [f"{self.literal(type(value))}()", options], {})
        if isinstance(value, re.Pattern):
            return self._call(re.compile, [self.literal(value.pattern), str(value.flags)], {})
        if isinstance(value, ModuleType) or (hasattr(value, "__qualname__") and hasattr(value, "__module__")):
            return self._code(STAND_INS.get(value, value))
        if dataclasses.is_dataclass(value):
            return self._call(type(value), [], {f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
        if hasattr(value, "_asdict"):
            return self._call(type(value), [], value._asdict())
        if isinstance(value, dict):
            value = {"state": value["formula"]} if isinstance(value.get("formula"), Recorded) else value  # a member
            return _listed("{", [f"{self.literal(key)}: {self.literal(each)}" for key, each in value.items()], "}")
        if isinstance(value, list | tuple):
            ends = "[]" if isinstance(value, list) else ("(", ",)" if len(value) == 1 else ")")
            return _listed(ends[0], [self.literal(each) for each in value], ends[1])
        if isinstance(value, set | frozenset):
            return f"frozenset({self.literal(sorted(value))})"
        raise _needs(type(value).__module__)

    def definitions(self) -> list[str]:
        """The copied code. A method is kept only if its name is used, so what only training needs stays behind."""
        written: dict[ast.AST, ast.stmt] = {}
        while waiting := [
            (each, part) for _, each in self._copied for part in each.parts(self._attributes) if part not in written
        ]:
            for definition, part in waiting:
                for library in imported_by(part):
                    _require_standard(library)
                self._attributes.update(attributes_in(part))
                written[part] = renamed(part, definition.scope, self._global)
        if "self.create" in self._attributes:
            raise _needs("Plugin.create")
        # Classes may use constants and functions as they are defined; a base class was met before its subclass.
        ranked = sorted(self._copied, key=lambda pair: pair[1].rank)
        code = [each.source(name, [written[part] for part in each.parts(self._attributes)]) for name, each in ranked]
        return ["\n".join(self._constants), *code, *self._formulas]

    def _global(self, name: str, value: Any) -> str:
        if isinstance(value, ModuleType) or callable(value):
            return self.literal(value)
        if (key := (name, id(value))) not in self._names:
            self._names[key], before = self._fresh(name), len(self.tables)
            literal = self.literal(value)
            self._constants += [*self.tables[before:], f"{self._names[key]} = {literal}"]
            del self.tables[before:]
        return self._names[key]

    def _code(self, value: Any) -> str:
        if value is np:
            return "np"
        if value not in self._names:
            home = value.__name__ if isinstance(value, ModuleType) else value.__module__
            name = self._names[value] = self._fresh(value.__name__.rpartition(".")[2])
            if isinstance(value, ModuleType) or _is_standard(home):
                _require_standard(home)
                line = f"import {home}" if isinstance(value, ModuleType) else f"from {home} import {value.__name__}"
                self.imports.add(line if line.endswith(f"import {name}") else f"{line} as {name}")
            elif value.__qualname__.isidentifier() and (
                inspect.isclass(value) or inspect.isfunction(inspect.unwrap(value))
            ):
                self._copied.append((name, Definition.of(value)))
            else:
                raise _needs(f"{home}.{value.__qualname__}")
        return self._names[value]

    def _call(self, function: Any, args: list[str], keywords: dict[str, Any]) -> str:
        named = [f"{name}={self.literal(value)}" for name, value in keywords.items()]
        return _listed(f"{self.literal(function)}(", [*args, *named], ")")

    def _array(self, values: Array) -> str:
        if self._brief:
            return "None"
        cells = values.astype(str) if values.dtype.kind == "M" else values
        items = [self.literal(cell) for cell in cells.ravel().tolist()]
        end = "]" + f", '{values.dtype}'" * (values.dtype != float) + ")"
        end += f".reshape{values.shape}" if values.ndim > 1 else ".reshape(())" * (values.ndim == 0)
        if sum(map(len, items)) <= LONGEST_INLINE:
            return f"np.array([{', '.join(items)}{end}"
        self._taken.add(name := f"TABLE_{len(self._taken)}")
        self.tables.append(f"{name} = np.array([\n{wrapped(items)}\n{end}")
        return name

    def _fresh(self, name: str) -> str:
        fresh = next(each for each in (name, *(f"{name}_{k}" for k in range(2, 1000))) if each not in self._taken)
        self._taken.add(fresh)
        return fresh


def _listed(start: str, items: list[str], end: str) -> str:
    if len(line := ", ".join(items)) <= LONGEST_INLINE:
        return start + line + end
    body = textwrap.indent(",\n".join(items), "    ") if "\n" in line else wrapped(items)
    return f"{start}\n{body}\n{end}"


def _is_standard(library: str) -> bool:
    return library.partition(".")[0] in (*sys.stdlib_module_names, "numpy")


def _require_standard(library: str) -> None:
    if not _is_standard(library):
        raise _needs(library)


def _needs(library: str) -> NoFormula:
    return NoFormula(Text("Part of this run needs “{name}”, which an exported file cannot carry.", name=library))
