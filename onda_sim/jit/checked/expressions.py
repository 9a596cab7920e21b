"""Rewrites variables, operators and comparisons."""

import ast
import enum
import types
from typing import Any

from ..declare import VALUE_CLASSES
from ..source import BINARY, UNARY
from . import arithmetic
from .constants import is_among
from .places import Fault
from .scope import HINTS, OURS, UNKNOWN, BaseRewriter, Mapped, Refused, checked_binary, known_as
from .syntax import expression


class ExpressionRewriter(BaseRewriter):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.inner:
            raise Refused(node, "An inner function compiles only where it is called, or as `key=`.")
        if node.id in self.dicts and not hasattr(node, "as_values"):
            raise Refused(node, HINTS["Dict"])
        return self.variable(node)

    def variable(self, node: ast.Name) -> ast.expr:
        if node.id in self.bound or node.id.startswith(OURS):
            return node
        self.flagged.add(node.id)
        check = self.require(node, ast.Name(f"{OURS}has_{node.id}", ast.Load()), Fault.UNBOUND)
        return expression(f"(CHECK, {node.id})[1]", node, CHECK=check)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        if not hasattr(node, "leads_a_test"):
            raise Refused(node, "Compiled, `:=` stands only at the start of a test. Assign on a line of its own.")
        node.value = self.visit(node.value)
        self.bound.add(node.target.id)
        return node

    def visit_Attribute(self, node: ast.Attribute | ast.Starred) -> ast.expr:
        node.value = self.visit(node.value)
        return node

    visit_Starred = visit_Attribute

    def visit_Tuple(self, node: ast.Tuple | ast.List) -> ast.expr:
        node.elts = [self.visit(one) for one in node.elts]
        return node

    visit_List = visit_Tuple

    def visit_Slice(self, node: ast.Slice) -> ast.expr:
        parts = [self.visit(part) if part else ast.Constant(None) for part in (node.lower, node.upper, node.step)]
        return ast.Call(self.named(slice), parts if node.step else parts[:2], [])

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        unsure = self.module.beside_numpy and not self.is_pythons(node)
        operate = checked_binary(BINARY[type(node.op)], False, unsure)
        return self.checked(operate, node, self.visit(node.left), self.visit(node.right))

    def is_pythons(self, node: ast.expr) -> bool:
        """Whether a number or truth value is surely none of numpy's."""
        if (value := self.static(node)) is not UNKNOWN:
            return isinstance(value, int) or type(value) is float
        if isinstance(node, ast.Compare):
            is_membership = isinstance(node.ops[0], ast.In | ast.NotIn) and len(node.ops) == 1
            return is_membership or all(map(self.is_pythons, [node.left, *node.comparators]))
        if isinstance(node, ast.BinOp):
            return self.is_pythons(node.left) and self.is_pythons(node.right)
        if isinstance(node, ast.Attribute):
            return any(isinstance(getattr(cls, node.attr, None), property) for cls in VALUE_CLASSES)
        if isinstance(node, ast.Call):
            return is_among(self.static(node.func), (bool, any, all, len, int, float))
        return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        node.operand = self.visit(node.operand)
        if isinstance(node.op, ast.Not):
            return ast.UnaryOp(node.op, ast.Call(self.named(bool), [node.operand], []))
        return self.checked(arithmetic.UNARY[UNARY[type(node.op)]], node, node.operand)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        first = self.visit(node.values[0])
        with self.perhaps():
            node.values = [first, *map(self.visit, node.values[1:])]
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        node.test = self.visit(node.test)
        with self.perhaps():
            node.body = self.visit(node.body)
        with self.perhaps():
            node.orelse = self.visit(node.orelse)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        sides = [node.left, *node.comparators]
        for index, test in enumerate(node.ops):
            if isinstance(test, ast.Is | ast.IsNot) and not is_among(None, map(self.static, sides[index : index + 2])):
                if not self.are_members_of_one_enum(*sides[index : index + 2]):
                    raise Refused(node, "Compiled, `is` tests only for None. Write == in its place.")
                node.ops[index] = ast.Eq() if isinstance(test, ast.Is) else ast.NotEq()
        if isinstance(node.ops[-1], ast.In | ast.NotIn):
            sides[-1] = self.members(sides[-1])
        node.left, second = self.visit(sides[0]), self.visit(sides[1])
        with self.perhaps():
            node.comparators = [second, *map(self.visit, sides[2:])]
        return node

    def are_members_of_one_enum(self, *sides: ast.expr) -> bool:
        def enum_of(side: ast.expr) -> type | None:
            value = self.static(side)
            if value is UNKNOWN and isinstance(side, ast.Attribute):
                return self.module.glossary.enum_attributes.get(side.attr)
            return type(value) if isinstance(value, enum.Enum) else None

        return enum_of(sides[0]) is enum_of(sides[1]) is not None

    def members(self, node: ast.expr) -> ast.expr:
        """Rewrite what stands after `in`."""
        value = self.static(node)
        if table := self.mapping(node):
            return known_as(table[0], node)
        if type(value) in (set, frozenset):
            return known_as(tuple(value), node)
        return ast.copy_location(ast.Tuple(node.elts, ast.Load()), node) if isinstance(node, ast.Set) else node

    def of_one_type(self, node: ast.expr) -> ast.expr:
        value = self.static(node)
        is_mixed = type(value) in (tuple, list) and (len(set(map(type, value))) != 1 or type(value[0]) is tuple)
        if is_mixed or hasattr(node, "as_values") or isinstance(node, ast.Tuple) and value is UNKNOWN:
            return self.checked(arithmetic.uniform, node, self.visit(node))
        return self.visit(node)

    def mapping(self, node: ast.expr) -> Mapped | None:
        values: Any
        if isinstance(node, ast.Name) and node.id in self.dicts:
            keys, values = self.dicts[node.id], ast.Name(node.id, ast.Load())
        elif isinstance(node, ast.Dict) and all(node.keys):
            keys, values = tuple(map(self.static, node.keys)), ast.Tuple(node.values, ast.Load())
        elif type(value := self.static(node)) in (dict, types.MappingProxyType):
            keys, values = tuple(value), known_as(tuple(value.values()), node)
        else:
            return None
        values.as_values = True
        is_constant = keys and not is_among(UNKNOWN, keys) and len(set(keys)) == len(keys)
        return (keys, ast.copy_location(values, node)) if is_constant else None
