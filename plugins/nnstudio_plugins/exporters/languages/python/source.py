"""The source of one function or class, without its annotations and ready to live in another module."""

import ast
import copy
import inspect
import sys
from abc import ABC
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any, Self

from nnstudio.sdk import Plugin


@dataclass(frozen=True)
class Definition:
    tree: ast.FunctionDef | ast.ClassDef  # a class without its members
    members: tuple[tuple[str, ast.stmt], ...]  # each is copied only if the attribute named with it is used
    scope: Mapping[str, Any]
    rank: int  # 0 for a function; for a class, how many ancestors it has

    @classmethod
    def of(cls, value: Any) -> Self:
        module = sys.modules[value.__module__]
        tree = ast.parse(_source(module, value.__name__)).body[0]
        assert isinstance(tree, ast.FunctionDef | ast.ClassDef)
        if isinstance(tree, ast.FunctionDef):
            return cls(tree, (), vars(module), 0)
        members: list[tuple[str, ast.stmt]] = [
            (each.name, each) for each in tree.body if isinstance(each, ast.FunctionDef)
        ]
        tree.body = [each for each in tree.body if not isinstance(each, ast.FunctionDef)]
        if issubclass(value, Plugin):  # only what its own methods use, and not its options' form
            members += [(ast.unparse(each.targets[0]), each) for each in tree.body if isinstance(each, ast.Assign)]
            members, tree.body = [(f"self.{name}", each) for name, each in members], []
            bases = zip(tree.bases, value.__bases__, strict=True)
            tree.bases = [node for node, base in bases if base not in (Plugin, ABC)]
        return cls(tree, tuple(members), vars(module), len(value.__mro__))

    def parts(self, attributes: set[str]) -> list[ast.stmt]:
        return [self.tree, *(each for name, each in self.members if name in attributes or name.startswith("__"))]

    def source(self, name: str, parts: list[Any]) -> str:
        whole = copy.copy(parts[0])
        whole.name, whole.body = name, [*whole.body, *parts[1:]] or [ast.Pass()]
        return ast.unparse(whole)


def attributes_in(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            yield node.attr
            if isinstance(node.value, ast.Name | ast.Call) and ast.unparse(node.value) in ("self", "super()"):
                yield f"self.{node.attr}"


def imported_by(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or "."


def renamed(tree: ast.stmt, scope: Mapping[str, Any], name_for: Callable[[str, Any], str]) -> ast.stmt:
    """Changed, so that each global that it uses has the name that `name_for(name, value)` gives it."""
    bound = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    bound |= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    bound |= {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node is not tree}

    class Renamer(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return ast.Name(name_for(node.id, scope[node.id])) if node.id in scope and node.id not in bound else node

        def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
            """`kernels.gaussian` is copied like `gaussian`."""
            owner = (
                scope.get(node.value.id) if isinstance(node.value, ast.Name) and node.value.id not in bound else None
            )
            if isinstance(owner, ModuleType) and owner.__name__.partition(".")[0].startswith("nnstudio"):
                return ast.Name(name_for(node.attr, getattr(owner, node.attr)))
            return self.generic_visit(node)

    return Renamer().visit(tree)


@cache
def _source(module: ModuleType, name: str) -> str:
    named = (each for each in _body(module) if isinstance(each, ast.FunctionDef | ast.ClassDef) and each.name == name)
    return ast.unparse(_Bare().visit([*named][-1]))


@cache
def _body(module: ModuleType) -> list[ast.stmt]:
    return ast.parse(inspect.getsource(module)).body


class _Bare(ast.NodeTransformer):
    """Annotations name types that the exported file will not have."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if node.value and ast.unparse(node.annotation).startswith("ClassVar"):
            return ast.Assign([node.target], node.value, lineno=0)
        node.annotation = ast.Name("object", ast.Load())
        return node
