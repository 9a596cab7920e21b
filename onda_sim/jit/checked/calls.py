"""Rewrites calls, and turns comprehensions, inner functions and `idioms` into functions of their own.

Such a function gets the variables that it reads as arguments (lambda lifting).
"""

import ast
import builtins
import functools
import math
from collections.abc import Iterable

from ..dependencies import is_plug_in, unwrap
from . import arithmetic, idioms, syntax
from .constants import as_dtype, is_among
from .expressions import ExpressionRewriter
from .scope import DEPTH, OURS, UNKNOWN, Lifted, Mapped, Refused, known_as
from .syntax import assignments, expression, free_names, statement


def _done(node: ast.expr) -> ast.expr:
    vars(node)["done"] = True
    return node


class CallRewriter(ExpressionRewriter):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        function, count = self.static(node.func), len(node.args)
        if any(word.arg is None for word in node.keywords):
            raise Refused(node, "A compiled call takes no **arguments.")
        if isinstance(node.func, ast.Attribute) and (table := self.mapping(node.func.value)):
            if node.func.attr != "get" or count not in (1, 2):
                raise Refused(node, "A compiled dict is a constant: look up in it, or loop over it.")
            return self.look_up(table, node.args[0], node.args[1] if count == 2 else known_as(None, node), node)
        if function is not UNKNOWN and not any(isinstance(one, ast.Starred) for one in node.args):
            if built_in := self.call_built_in(function, node):
                return built_in
        if is_among(function, arithmetic.UNARY):
            raise Refused(node, f"Compiled, '{function.__name__}' takes just one number.")
        if function is not UNKNOWN and not is_plug_in(unwrap(function)):
            self.constant(function, node.func)  # if it cannot be used, no change to its arguments would help
        args = [self.argument(one) for one in node.args]
        keywords = [ast.keyword(word.arg, self.argument(word.value)) for word in node.keywords]
        if isinstance(node.func, ast.Name) and node.func.id in self.inner:
            call = self.call_lifted(self.inner[node.func.id], node, args)
            call.keywords = keywords
            return call
        if twin := self.module.recursive_twin(unwrap(function)):
            depth = expression(f"{DEPTH} + 1" if DEPTH in self.assigned else "0", node)
            return ast.Call(self.named(twin), [depth, *args], keywords)
        callee = self.visit(node.func)
        if is_among(unwrap(function), self.module.incomplete):
            raise Refused(node, "")
        return ast.Call(callee, args, keywords)

    def argument(self, node: ast.expr) -> ast.expr:
        value = self.static(node)
        return self.visit(node) if value is UNKNOWN else self.constant(as_dtype(value), node)

    def call_built_in(self, function: object, node: ast.Call) -> ast.expr | None:
        name, args = getattr(function, "__name__", ""), node.args
        is_plain = not node.keywords
        if is_among(function, arithmetic.EXTREMES) and len(args) > 1:
            if is_plain:
                pick = functools.partial(self.checked, arithmetic.EXTREMES[function], node)
                return functools.reduce(pick, [self.visit(one) for one in args])
            node.args = [ast.copy_location(ast.Tuple(args, ast.Load()), node)]
        if function is getattr(builtins, name, None) and name in idioms.ARGUMENTS and args:
            return self.consume(name, node)
        if not is_plain:
            return None
        if function is len and len(args) == 1 and (distinct := self.distinct(args[0])):
            return ast.Call(self.named(len), [distinct], [])
        if function is len and len(args) == 1 and (table := self.mapping(args[0])):
            return ast.Constant(len(table[0]))
        if is_among(function, arithmetic.UNARY) and len(args) == 1:
            return self.checked(arithmetic.UNARY[function], node, self.visit(args[0]))
        if is_among(function, arithmetic.OF_REALS):
            given = ast.Tuple([self.visit(one) for one in args], ast.Load())
            return self.checked(arithmetic.OF_REALS[function], node, given)
        if function is arithmetic.rounding_error or function is arithmetic.corrected:
            return ast.Call(self.named(function), args, [])
        if function is pow and len(args) == 2:
            return self.visit(ast.copy_location(ast.BinOp(args[0], ast.Pow(), args[1]), node))
        if function is divmod and len(args) == 2:
            return self.from_template("divmod", node, {"LEFT": self.visit(args[0]), "RIGHT": self.visit(args[1])})
        if function is math.prod and len(args) == 1:
            return self.consume("prod", node)
        return None

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        if table := self.mapping(node.value):
            return self.look_up(table, node.slice, None, node)
        is_fixed = isinstance(node.slice, ast.Slice) or self.static(node.slice) is not UNKNOWN
        node.value = self.visit(node.value) if is_fixed else self.of_one_type(node.value)
        node.slice = self.visit(node.slice)
        return node

    def look_up(self, table: Mapped, key: ast.expr, default: ast.expr | None, node: ast.expr) -> ast.expr:
        keys, values = table
        if (known := self.static(key)) is not UNKNOWN and known in keys and default is None:
            return ast.Subscript(self.visit(values), ast.Constant(keys.index(known)), ast.Load())
        given = {
            "KEY": self.visit(key),
            "KEYS": self.of_one_type(known_as(keys, node)),
            "VALUES": self.of_one_type(values),
        }
        return self.from_template("look_up", node, given | ({"DEFAULT": self.visit(default)} if default else {}))

    def items(self, node: ast.expr) -> ast.expr:
        """Rewrite what a loop runs over."""
        if table := self.mapping(node):
            return self.of_one_type(known_as(table[0], node))
        if isinstance(node, ast.GeneratorExp):
            raise Refused(node, "Write the loop without the generator, or make it a [list comprehension].")
        if not isinstance(node, ast.Call) or node.keywords:
            return self.of_one_type(node)
        if isinstance(node.func, ast.Attribute) and (table := self.mapping(node.func.value)) and not node.args:
            keys, values = known_as(table[0], node), table[1]
            parts = {"keys": [keys], "values": [values], "items": [keys, values]}.get(node.func.attr)
            if parts:
                visited = [self.of_one_type(part) for part in parts]
                return visited[0] if len(parts) == 1 else ast.Call(self.named(zip), visited, [])
        function = self.static(node.func)
        if function is reversed and len(node.args) == 1:
            return expression("ITEMS[::-1]", node, ITEMS=self.consume("list", node))
        if function is zip or function is enumerate and len(node.args) == 1:
            return ast.copy_location(ast.Call(self.named(function), [self.items(one) for one in node.args], []), node)
        return self.visit(node)

    def distinct(self, node: ast.expr) -> ast.expr | None:
        """A set, as a list without repeats, for where its order cannot matter."""
        if isinstance(node, ast.Call) and self.static(node.func) is set and len(node.args) == 1:
            return self.from_template("distinct", node, {}, node.args[0])
        return self.from_template("distinct", node, {}, node) if isinstance(node, ast.SetComp) else None

    def visit_ListComp(self, node: ast.ListComp) -> ast.expr:
        return self.from_template("list", node, {}, node)

    def consume(self, name: str, node: ast.Call) -> ast.expr:
        by_position, by_name = idioms.ARGUMENTS.get(name, ((), ()))
        given = dict(zip(by_position, node.args[1:], strict=False)) | {str(one.arg): one.value for one in node.keywords}
        source = node.args[0]
        if len(node.args) > 1 + len(by_position) or not set(given) <= {*by_position, *by_name}:
            raise Refused(node, f"Wrong arguments for {name}.")
        if name == "next" and not isinstance(source, ast.GeneratorExp):
            raise Refused(node, "Compiled, `next` takes only a generator that is written in the call.")
        key = given.pop("key", None)
        if key is None and name in ("sorted", "min", "max", "sum") and (distinct := self.distinct(source)):
            source = _done(distinct)
        defaults = {"sum": {"start": known_as(0, node)}, "sorted": {"reverse": known_as(False, node)}}.get(name, {})
        values = {word.upper(): self.visit(value) for word, value in (defaults | given).items()}
        key = None if key is None or self.static(key) is None else key
        return self.from_template(name, node, values, source, key=key)

    def from_template(
        self,
        name: str,
        node: ast.expr,
        values: dict[str, ast.expr],
        source: ast.expr | None = None,
        key: ast.expr | None = None,
    ) -> ast.expr:
        """A call of one of `idioms`. `values` are rewritten already."""
        definition = statement(idioms.template(name, "DEFAULT" in values), node)
        own = {*assignments(definition), *values, "ITEMS", "len", "rounding_error", "corrected"}
        syntax.rename([definition], {word: f"{OURS}{word}" for word in own})
        if source is not None:
            loop = next(one for one in definition.body if isinstance(one, ast.For))
            item = expression(f"{OURS}item", node)
            if isinstance(key, ast.Lambda) and len(assignments(key.args)) == 1 == len(key.args.args):
                self.refuse_walrus(key)
                syntax.rename([key], {key.args.args[0].arg: (parameter := self.fresh(key.args.args[0].arg))})
                loop.body.insert(0, statement(f"{parameter} = {OURS}item", node))
                key = key.body
            elif key:
                key = expression("KEY(ITEM)", node, KEY=key, ITEM=item)
            syntax.substituted(loop, {"KEY": key or item})
            if isinstance(source, ast.GeneratorExp) or source is node:  # its clauses go into the loop
                assert isinstance(source, ast.ListComp | ast.SetComp | ast.GeneratorExp)
                definition.body[definition.body.index(loop)], source = self.clauses(source, loop)
            values = {"ITEMS": source if hasattr(source, "done") else self.items(source), **values}
        definition.args.args = [ast.copy_location(ast.arg(f"{OURS}{word}"), node) for word in values]
        return self.call_lifted(self.lifted(definition), node, values.values())

    def clauses(
        self, source: ast.ListComp | ast.SetComp | ast.GeneratorExp, loop: ast.For
    ) -> tuple[ast.stmt, ast.expr]:
        """A template's loop with a comprehension's clauses, and what the outermost of them runs over."""
        self.refuse_walrus(source)
        outermost, source.generators[0].iter = source.generators[0].iter, loop.iter
        syntax.rename([source], {name: self.fresh(name) for name in assignments(source)})
        body = [statement(f"{OURS}item = VALUE", source.elt, VALUE=source.elt), *loop.body]
        for clause in reversed(source.generators):
            for test in reversed(clause.ifs):
                body = [ast.copy_location(ast.If(test, body, []), test)]
            body = [ast.copy_location(ast.For(clause.target, clause.iter, body, []), clause.target)]
        return body[0], outermost

    def refuse_walrus(self, node: ast.expr) -> None:
        if any(isinstance(one, ast.NamedExpr) for one in ast.walk(node)):
            raise Refused(node, "`:=` is not compiled inside a comprehension or a lambda.")

    def lifted(self, node: ast.FunctionDef) -> Lifted:
        reads = free_names(node) | {DEPTH}
        reads |= {name for called in reads & set(self.inner) for name in self.inner[called][1]}
        own, passed = set(assignments(node)), sorted(reads & (set(self.assigned) - set(self.inner)))
        if own & {*passed, *self.inner}:
            raise Refused(node, "Move this function to the top of the file.")
        node.args.posonlyargs[:0] = [ast.copy_location(ast.arg(name), node) for name in passed]
        rewriter = type(self)(self.module, self.function, node, self)
        rewriter.dicts = {name: keys for name, keys in self.dicts.items() if name not in own}
        definition = rewriter.rewritten()
        if rewriter.incomplete:
            raise Refused(node, "")  # its own line is on the list already
        return self.module.define(definition, self.file, DEPTH in self.assigned), passed

    def call_lifted(self, lifted: Lifted, node: ast.expr, args: Iterable[ast.expr] = ()) -> ast.Call:
        passed = [self.variable(ast.copy_location(ast.Name(name, ast.Load()), node)) for name in lifted[1]]
        return ast.copy_location(ast.Call(self.named(lifted[0]), [*passed, *args], []), node)
