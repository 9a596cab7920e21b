"""Lists the strategies in a folder, without running any."""

import ast
import contextlib
import functools
from pathlib import Path

from ..errors import InputError
from ..files import STRATEGIES
from ..formats.parsing import read_text
from .forms import MOVERS

CARD_SUMMARY = "Follows a card of a few plain sentences, and counts nothing."


def summary_of(tree: ast.Module) -> str:
    return (ast.get_docstring(tree) or "").partition("\n")[0]


def strategies_in(folder: Path) -> dict[str, str]:
    """The name and one-line summary of each strategy file in a folder."""
    found = {}
    for path in sorted(folder.glob("[!_]*.py")):
        with contextlib.suppress(InputError, SyntaxError, ValueError, RecursionError):
            tree = ast.parse(read_text(path))
            defined = {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
            if defined & {*MOVERS, "Player"}:
                found[path.stem] = summary_of(tree)
    return found


@functools.cache
def bundled_strategies() -> dict[str, str]:
    cards = {path.stem: CARD_SUMMARY for path in STRATEGIES.glob("*.toml")}
    return dict(sorted((strategies_in(STRATEGIES) | cards).items()))


def bundled_file(name: str) -> Path:
    card = STRATEGIES / f"{name}.toml"
    return card if card.exists() else card.with_suffix(".py")
