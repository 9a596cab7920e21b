"""An `import` of a helper inside a function is carried out when the file is loaded.

Later the helper could no longer be found, it would be in no digest, and it would not travel to a worker.
"""

import ast
import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

from ..jit.checked.syntax import assignments, statement


class InnerImport(NamedTuple):
    source: str
    scope: dict[str, Any]
    globals_for: dict[str, str]  # the global that holds each imported name

    def run(self) -> None:
        """If it fails, the function's own statement fails in the same way."""
        found = {"__name__": self.scope["__name__"]}
        with contextlib.suppress(Exception):
            exec(self.source, found)
            self.scope.update({hidden: found[name] for name, hidden in self.globals_for.items()})


def hoist_imports(tree: ast.Module, scope: dict[str, Any], is_helper: Callable[[str], object]) -> list[InnerImport]:
    """Makes each such import read a global instead, once that exists."""
    found: list[InnerImport] = []

    class Hoist(ast.NodeTransformer):
        def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.stmt:
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            modules = [package.rstrip("."), *(f"{package}{alias.name}" for alias in node.names)]
            if getattr(node, "level", 0) or not any(map(is_helper, filter(None, modules))):
                return node
            names = {name: f"_imported_{len(found)}_{name}" for name in assignments(node)}
            found.append(InnerImport(ast.unparse(node), scope, names))
            reads = "; ".join(f"{name} = {hidden}" for name, hidden in names.items())
            return statement(f"try: {reads}\nexcept NameError: {ast.unparse(node)}", node)

        visit_ImportFrom = visit_Import

    class InFunctions(ast.NodeTransformer):
        def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
            return Hoist().visit(node)

    InFunctions().visit(tree)
    return found
