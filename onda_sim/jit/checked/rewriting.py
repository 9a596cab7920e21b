"""Rewrites a user's function into the plain loops and checked arithmetic that numba translates faithfully.

Only syntax with a `visit_` method is compiled: statements here, and the rest in the classes that this one builds on.
"""

import ast
import copy
import sys
from typing import Any

from ..source import BINARY, as_definition
from .calls import CallRewriter
from .constants import hint_for_name
from .places import MAX_DEPTH, Fault
from .scope import DEPTH, HINTS, OURS, UNKNOWN, Refused, checked_binary
from .syntax import assignments, expression, free_names, statement

Statements = ast.stmt | list[ast.stmt]


def _head(node: ast.stmt) -> ast.stmt | ast.expr:
    """A statement without the blocks inside it."""
    if isinstance(node, ast.For):
        return ast.copy_location(ast.For(node.target, node.iter, [], []), node.iter)
    return next((getattr(node, part) for part in ("test", "subject") if hasattr(node, part)), node)


def _mark_start_of(test: Any) -> None:
    """Marks where `:=` may stand. Anywhere else, numba may read its variable too early or too late."""
    test.leads_a_test = True
    for part in test.values if isinstance(test, ast.BoolOp) else ():
        _mark_start_of(part)
    if isinstance(test, ast.Compare | ast.UnaryOp):
        _mark_start_of(test.left if isinstance(test, ast.Compare) else test.operand)


class Rewriter(CallRewriter):
    """Rewrites one function. A refused statement is left out, so that one pass finds every obstacle."""

    def rewritten(self) -> ast.FunctionDef:
        node = self.node
        if node.args.vararg or node.args.kwarg:
            self.module.refuse(self.file, node.lineno, "A compiled function takes no *args or **kwargs.")
        node.decorator_list, node.returns = [], None
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        for part in ast.walk(node):
            for test in getattr(part, "ifs", [part.test] if hasattr(part, "test") else []):
                _mark_start_of(test)
        body = self.block(node.body)
        flags = [statement(f"{OURS}has_{name} = False", node) for name in sorted(self.flagged)]
        if self.is_outermost and DEPTH in self.assigned:
            flags.append(ast.Expr(self.require(node, expression(f"{DEPTH} < {MAX_DEPTH}", node), Fault.DEPTH)))
        node.body = flags + _SetFlags(self.flagged).visit(ast.Module(body, [])).body
        return ast.fix_missing_locations(node)

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        done: list[ast.stmt] = []
        for node in statements:
            if isinstance(node, ast.Pass) or isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                continue
            try:
                if not self.is_sound(node):
                    self.visit(copy.deepcopy(_head(node)))  # only for the obstacles that its own text shows
                    raise Refused(node, "")
                result = self.visit(node)
            except Refused as refused:
                self.module.refuse(self.file, refused.line, str(refused))
                result = self.left_out(node)
            done += result if isinstance(result, list) else [result]
        return done or [ast.Pass()]

    def is_sound(self, node: ast.stmt) -> bool:
        """Whether a statement's own lines are free of what was refused before."""
        head = _head(node)
        lines = range(node.lineno, (head.end_lineno or head.lineno) + 1)
        if any((self.file, line) in self.module.left_out for line in lines) and self.is_outermost:
            return False
        names = [one for one in ast.walk(head) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Load)]
        return not {one.id for one in names} & self.spoilt

    def left_out(self, node: ast.stmt) -> list[ast.stmt]:
        """Stands in for a refused statement. The statements inside it are still looked at."""
        self.incomplete = True
        blocks = [getattr(node, part, []) for part in ("body", "orelse", "finalbody")]
        inside = [] if isinstance(node, ast.FunctionDef | ast.ClassDef) else [one for block in blocks for one in block]
        self.spoilt |= set(assignments(ast.Module([node], []))) - set(assignments(ast.Module(inside, [])))
        if not inside:
            return []
        loop = statement(f"while {OURS}len((1,)): pass", node)
        loop.test.func = self.named(len)
        with self.perhaps():
            loop.body = [*self.block(inside), ast.Break()]
        return [loop]

    def target(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Name):
            self.bound.add(node.id)
        elif isinstance(node, ast.Tuple | ast.List):
            node.elts = [self.target(one) for one in node.elts]
        elif isinstance(node, ast.Subscript):
            if self.static(node.value) is not UNKNOWN:
                raise Refused(node, "Compiled code cannot change a global.")
            node.value, node.slice = self.visit(node.value), self.visit(node.slice)
        else:
            raise Refused(node, "Compiled code assigns only to variables and to items of its own lists and arrays.")
        return node

    def visit_Assign(self, node: ast.Assign) -> Statements:
        first = node.targets[0]
        if len(node.targets) == 1 and isinstance(first, ast.Name) and self.assigned[first.id] == 1:
            if isinstance(node.value, ast.Lambda):
                return self.visit_FunctionDef(as_definition(node.value, first.id))
            if table := self.mapping(node.value):
                self.dicts[first.id], node.value = table
        node.value = self.visit(node.value)
        node.targets = [self.target(one) for one in node.targets]
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Statements:
        return self.visit(ast.copy_location(ast.Assign([node.target], node.value), node)) if node.value else []

    def visit_AugAssign(self, node: ast.AugAssign) -> Statements:
        target, first = node.target, []
        if isinstance(target, ast.Subscript):
            if self.static(target.value) is not UNKNOWN:
                raise Refused(node, "Compiled code cannot change a global.")
            owner, index = self.fresh(), self.fresh()
            key = self.visit(target.slice)
            first = [statement(f"{owner}, {index} = A, B", node, A=self.visit(target.value), B=key)]
            old, target = (statement(text, node) for text in (f"{owner}[{index}]", f"{owner}[{index}] = 0"))
            old, target = old.value, target.targets[0]
        elif isinstance(target, ast.Name):
            old = self.visit(ast.copy_location(ast.Name(target.id, ast.Load()), node))
        else:
            self.target(target)
        operate = checked_binary(BINARY[type(node.op)], True, self.module.beside_numpy)
        new = self.checked(operate, node, old, self.visit(node.value))
        return [*first, ast.copy_location(ast.Assign([target], new), node)]

    def visit_Expr(self, node: ast.Expr) -> Statements:
        call = node.value
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == "sort":
            if isinstance(call.func.value, ast.Name) and not call.args:
                items, call.args = call.func.value, [call.func.value]
                in_order = ast.copy_location(self.consume("sorted", call), node)
                store = self.target(statement(f"{items.id}[:] = 0", node).targets[0])
                return ast.Assign([store], in_order)
        return ast.Expr(self.visit(call))

    def visit_Return(self, node: ast.Return) -> Statements:
        node.value = node.value and self.visit(node.value)
        return self.jump(node)

    def jump(self, node: ast.stmt) -> ast.stmt:
        self.bound = set(self.assigned)  # nothing follows, so this path puts no variable in doubt
        return node

    visit_Break = visit_Continue = jump

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> Statements:
        """Refuse an import. The hint is to move it only if what it names compiles."""
        module = getattr(node, "module", None) or node.names[0].name
        if module == "math" or module.partition(".")[0] not in sys.stdlib_module_names:
            raise Refused(node, HINTS["Import"])
        instead = hint_for_name(f"{module}.{node.names[0].name}", self.module.glossary)
        raise Refused(node, f"Nothing from `{module}` is compiled, wherever it is imported. {instead}".strip())

    visit_ImportFrom = visit_Import

    def visit_Raise(self, node: ast.Raise) -> Statements:
        """Stop the compiled code. Python tells the story, when it is asked the same again."""
        stop = self.require(node, ast.Constant(False), Fault.RAISED)
        return [ast.Expr(stop), self.jump(statement("raise ERROR", node, ERROR=self.named(RuntimeError)))]

    def visit_Assert(self, node: ast.Assert) -> Statements:
        return self.visit(statement("if not TEST: raise", node, TEST=node.test)) if __debug__ else []

    def visit_If(self, node: ast.If) -> Statements:
        node.test = self.visit(node.test)
        with self.perhaps():
            node.body, after_body = self.block(node.body), self.bound
        node.orelse = self.block(node.orelse)
        self.bound &= after_body
        return node

    def visit_While(self, node: ast.While) -> Statements:
        node.test = self.visit(node.test)
        return self.loop(node)

    def visit_For(self, node: ast.For) -> Statements:
        node.iter = self.items(node.iter)
        return self.loop(node)

    def loop(self, node: ast.For | ast.While) -> ast.stmt:
        with self.perhaps():
            if isinstance(node, ast.For):
                node.target = self.target(node.target)
            node.body = self.block(node.body)
        with self.perhaps():
            node.orelse = self.block(node.orelse) if node.orelse else []
        return node

    def visit_Match(self, node: ast.Match) -> Statements:
        subject, chain = self.fresh(), list[ast.stmt]()
        self.assigned[subject] = 1
        for case in reversed(node.cases):
            options = case.pattern.patterns if isinstance(case.pattern, ast.MatchOr) else [case.pattern]
            tests = [self.matches(subject, option) for option in options]
            test = tests[0] if len(tests) == 1 else ast.BoolOp(ast.Or(), tests)
            test = ast.BoolOp(ast.And(), [test, case.guard]) if case.guard else test
            chain = [ast.copy_location(ast.If(test, case.body, chain), case.pattern)]
        start = statement(f"{subject} = VALUE", node.subject, VALUE=node.subject)
        return self.block([start, *map(ast.fix_missing_locations, chain)])

    def matches(self, subject: str, pattern: ast.pattern) -> ast.expr:
        if isinstance(pattern, ast.MatchValue):
            return expression(f"{subject} == VALUE", pattern, VALUE=pattern.value)
        if isinstance(pattern, ast.MatchAs) and not pattern.name:
            return expression("True", pattern)
        raise Refused(pattern, "Compiled, `case` takes only values and `_`.")

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Statements:
        plain = not (node.decorator_list or node.args.defaults or node.args.kwonlyargs)
        if not plain or self.assigned[node.name] > 1 or node.name in free_names(node):
            raise Refused(node, "Move this function to the top of the file.")
        self.inner[node.name] = self.lifted(node)
        return []


class _SetFlags(ast.NodeTransformer):
    """Notes each assignment to a variable that is read where it may have no value."""

    def __init__(self, flagged: set[str]) -> None:
        self.flagged = flagged

    def _notes(self, target: ast.expr, node: ast.AST) -> list[ast.stmt]:
        names = self.flagged & set(assignments(ast.Expr(target)))
        return [statement(f"{OURS}has_{name} = True", node) for name in sorted(names)]

    def visit_Assign(self, node: ast.Assign) -> Statements:
        self.generic_visit(node)
        return [node, *(note for target in node.targets for note in self._notes(target, node))]

    def visit_For(self, node: ast.For) -> Statements:
        self.generic_visit(node)
        node.body[:0] = self._notes(node.target, node)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        self.generic_visit(node)
        if node.target.id not in self.flagged:
            return node
        return expression(f"(VALUE, ({OURS}has_{node.target.id} := True))[0]", node, VALUE=node)
