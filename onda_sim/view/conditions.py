"""Conditions on the facts, such as `action == 'turn' and hand_cards > 5`.

The text is data. Python's parser reads it, and only what is listed here becomes a step for a small stack machine.
That machine is compiled once, so a new condition compiles nothing.
"""

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..errors import InputError, shorten, suggest
from ..formats.rules import BOMB_LETTERS, Rules
from ..game.cards import MAX_VALUE
from ..game.state import Observation
from ..jit.declare import jitable, jitable_cold
from ..jit.primitives import Address, words
from .facts import FACTS, fact_at
from .moves import PASS, Move
from .vocabulary import Fact

MOST_CHARACTERS = 1000
MOST_STEPS = 1000
LARGEST_NUMBER = 10**9

# A step is two words, one of these and its argument. A skip leaves its value on the stack, or else takes it off.
_END, _NUMBER, _FACT, _ADD, _SUBTRACT, _COMPARE, _SKIP_IF_FALSE, _SKIP_IF_TRUE = range(8)
_LESS, _EQUAL, _GREATER = 1, 2, 4  # the argument of `_COMPARE` has those outcomes that make it true
_OUTCOMES = {
    ast.Lt: _LESS,
    ast.LtE: _LESS | _EQUAL,
    ast.Eq: _EQUAL,
    ast.NotEq: _LESS | _GREATER,
    ast.GtE: _EQUAL | _GREATER,
    ast.Gt: _GREATER,
}
_ALLOWED = (
    "A condition has facts, whole numbers, quoted words, comparisons, `in` a list, +, -, and, or, not and brackets."
)

Steps = list[tuple[int, int]]


@jitable_cold
def value_of(program: Address, seen: Observation, move: Move, room: Address) -> int:
    """Run a program's steps, with the stack in `room`. True is 1, and false is 0."""
    steps, stack, top, place = words(program), words(room), -1, 0
    while steps[place] != _END:
        step, argument = steps[place], steps[place + 1]
        place += 2
        if step == _NUMBER or step == _FACT:
            top += 1
            stack[top] = argument if step == _NUMBER else fact_at(seen, move, argument)
        elif step == _SKIP_IF_FALSE or step == _SKIP_IF_TRUE:
            if (stack[top] != 0) == (step == _SKIP_IF_TRUE):
                place += 2 * argument
            else:
                top -= 1
        else:
            top -= 1
            left, right = stack[top], stack[top + 1]
            if step == _COMPARE:
                stack[top] = int((argument & (_LESS if left < right else _EQUAL if left == right else _GREATER)) != 0)
            else:
                stack[top] = left + right if step == _ADD else left - right
    return stack[0]


@jitable
def fits(program: Address, seen: Observation, move: Move, room: Address) -> bool:
    return value_of(program, seen, move, room) != 0


def _joined(parts: list[Steps], skip: int) -> Steps:
    steps = parts[-1]
    for part in reversed(parts[:-1]):
        steps = [*part, (skip, len(steps)), *steps]
    return steps


def _negated(steps: Steps) -> Steps:
    return [*steps, (_NUMBER, 0), (_COMPARE, _EQUAL)]


def _quoted(node: ast.AST) -> str:
    return f"`{shorten(ast.unparse(node))[1:-1]}`"


def _fact_named(node: ast.Name) -> Fact:
    if node.id in FACTS:
        return FACTS[node.id]
    if any(node.id in fact.words for fact in FACTS.values()):
        raise InputError(f"there is no fact {shorten(node.id)}. For the word, put it in quotes: '{node.id}'.")
    raise InputError(f"there is no fact {shorten(node.id)}. {suggest(node.id, FACTS)}")


def _worded_fact(node: ast.expr) -> Fact | None:
    return _fact_named(node) if isinstance(node, ast.Name) and _fact_named(node).words else None


@dataclass(frozen=True)
class _Reader:
    bomb_cards: int

    def word_index(self, fact: Fact, node: ast.expr) -> int:
        taken = fact.words[: self.bomb_cards] or ("",) if fact.name == "bomb" else fact.words
        known = [word for word in taken if word]
        if isinstance(node, ast.Name):
            _fact_named(node)
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            raise InputError(f"{fact.name} is a word, and {_quoted(node)} is none. {suggest('', known)}")
        if node.value not in taken:
            same_letters = [word for word in known if word.lower() == node.value.strip().lower()]
            hint = f"Did you mean '{same_letters[0]}'?" if same_letters else suggest(node.value, known)
            raise InputError(f"{fact.name} is never {shorten(node.value)}. {hint}")
        return fact.words.index(node.value)

    def comparison(self, left: ast.expr, test: ast.cmpop, right: ast.expr) -> Steps:
        if isinstance(test, ast.In | ast.NotIn):
            if not isinstance(right, ast.List | ast.Tuple | ast.Set) or not right.elts:
                raise InputError(f"`in` needs a list, as in ['turn', 'bomb'], and not {_quoted(right)}")
            steps = _joined([self.comparison(left, ast.Eq(), item) for item in right.elts], _SKIP_IF_TRUE)
            return steps if isinstance(test, ast.In) else _negated(steps)
        if type(test) not in _OUTCOMES:
            raise InputError("write == or != in place of `is`")
        fact = _worded_fact(left) or _worded_fact(right)
        if fact is None:
            return [*self.number(left), *self.number(right), (_COMPARE, _OUTCOMES[type(test)])]
        if not isinstance(test, ast.Eq | ast.NotEq):
            raise InputError(f"{fact.name} is a word, so compare it with ==, != or `in`")
        word = self.word_index(fact, right if _worded_fact(left) else left)
        return [(_FACT, list(FACTS).index(fact.name)), (_NUMBER, word), (_COMPARE, _OUTCOMES[type(test)])]

    def truth(self, node: ast.expr) -> Steps:
        """The steps of a test. One without a fact is refused: `low == 1 or 15` would hold for every move."""
        if not any(isinstance(part, ast.Name) for part in ast.walk(node)) and ast.unparse(node) not in (
            "True",
            "False",
        ):
            example = "action in ['turn', 'bomb']" if "'" in ast.unparse(node) else "low in [1, 15]"
            raise InputError(f"{_quoted(node)} tests no fact. For one of several values use `in`, as in {example}.")
        return self.number(node)

    def number(self, node: ast.expr) -> Steps:
        """The steps of any expression. True is 1, and false is 0."""
        match node:
            case ast.Name() if fact := _worded_fact(node):
                raise InputError(f"{fact.name} is a word. Compare it with one, as in {fact.name} == '{fact.words[1]}'.")
            case ast.Name(id=name):
                return [(_FACT, list(FACTS).index(name))]
            case ast.Constant(value=int(value)):
                if value > LARGEST_NUMBER:
                    raise InputError(f"a number may be {LARGEST_NUMBER:,} at most")
                return [(_NUMBER, int(value))]
            case ast.Constant(value=str(word)):
                worded = ", ".join(name for name, fact in FACTS.items() if fact.words)
                raise InputError(f"the word {shorten(word)} needs one of these facts to be compared with: {worded}")
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return _negated(self.truth(operand))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return [(_NUMBER, 0), *self.number(operand), (_ADD if isinstance(sign, ast.UAdd) else _SUBTRACT, 0)]
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as sign, right=right):
                return [*self.number(left), *self.number(right), (_ADD if isinstance(sign, ast.Add) else _SUBTRACT, 0)]
            case ast.BoolOp(op=joint, values=parts):
                skip = _SKIP_IF_FALSE if isinstance(joint, ast.And) else _SKIP_IF_TRUE
                return _joined([self.truth(part) for part in parts], skip)
            case ast.Compare():
                return _joined([self.comparison(*link) for link in _links(node)], _SKIP_IF_FALSE)
        raise InputError(f"{_quoted(node)} is not allowed. {_ALLOWED}")


def _links(node: ast.Compare) -> Iterator[tuple[ast.expr, ast.cmpop, ast.expr]]:
    """`2 < hand_cards <= 5` has two."""
    return zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)


def _clause(fact: Fact, test: str, value: bool | int | str, top: int) -> str:
    return ("it " if fact.of_move else "") + fact.clause(test, value, top)


def _words(node: ast.expr, top: int) -> str:
    """A condition in words. What is no plain test of one fact stays as it was typed."""
    match node:
        case ast.BoolOp(op=joint, values=parts):
            said = [f"({_words(one, top)})" if isinstance(one, ast.BoolOp) else _words(one, top) for one in parts]
            return (" and " if isinstance(joint, ast.And) else " or ").join(said)
        case ast.Name(id=name):
            return _clause(FACTS[name], ">=", 1, top)
        case ast.UnaryOp(op=ast.Not(), operand=ast.Name(id=name)):
            return _clause(FACTS[name], "==", 0, top)
        case ast.Compare(left=ast.Name(id=name), ops=[test], comparators=[ast.Constant(value=int() | str() as value)]):
            fact = FACTS[name]
            if isinstance(test, ast.Eq | ast.NotEq) and (not fact.is_truth or value in (0, 1)):
                return _clause(fact, "==" if isinstance(test, ast.Eq) else "!=", value, top)
            if isinstance(value, int) and not fact.is_truth:
                if isinstance(test, ast.Lt | ast.LtE):
                    return _clause(fact, "<=", value - isinstance(test, ast.Lt), top)
                return _clause(fact, ">=", value + isinstance(test, ast.Gt), top)
        case ast.Compare(left=ast.Name() as left, ops=[ast.In()], comparators=[ast.List() | ast.Tuple() as values]):
            return f"({' or '.join(_words(ast.Compare(left, [ast.Eq()], [one]), top) for one in values.elts)})"
    return ast.unparse(node)


@dataclass(frozen=True)
class Condition:
    text: str
    tree: ast.expr = field(repr=False, compare=False)
    program: np.ndarray = field(repr=False, compare=False)

    @property
    def facts(self) -> set[str]:
        """The names of those that it reads."""
        return {node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name)}

    @property
    def parts(self) -> list["Condition"]:
        """The conditions that it joins with `and`, or else itself."""
        if not (isinstance(self.tree, ast.BoolOp) and isinstance(self.tree.op, ast.And)):
            return [self]
        return [part for node in self.tree.values for part in read_condition(ast.unparse(node)).parts]

    def words(self, top: int = MAX_VALUE) -> str:
        """For a card player, as in "it turns the tide and you hold at least 6 cards"."""
        said = _words(self.tree, top)
        return said[1:-1] if isinstance(self.tree, ast.Compare) and said.startswith("(it ") else said

    def value_at(self, value: int) -> int:
        """What it comes to where each of its facts has this value."""
        program, stack = self.program.copy(), np.empty(MOST_STEPS, np.int64)
        program[program[:, 0] == _FACT] = _NUMBER, value
        return value_of(program.ctypes.data, Observation(), PASS, stack.ctypes.data)

    def fits(self, seen: Observation, move: Move) -> bool:
        stack = np.empty(MOST_STEPS, np.int64)
        return fits(self.program.ctypes.data, seen, move, stack.ctypes.data)


def read_condition(typed: object, rules: Rules | None = None) -> Condition:
    """A condition or a number as typed. The rules, if they are known, say which bomb cards there are."""
    if not isinstance(typed, str) or not typed.strip():
        raise InputError(f"expected a condition, such as \"action == 'turn' and hand_cards > 5\", not {shorten(typed)}")
    text = " ".join(typed.split())
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"a condition may have {MOST_CHARACTERS:,} characters, and this has {len(text):,}")
    if "#" in text:
        raise InputError(f"`#` is not allowed. {_ALLOWED}")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval").body
        steps = _Reader(len(rules.bombs if rules else BOMB_LETTERS)).truth(tree)
    except SyntaxError as error:
        place = f" at character {error.offset}" if error.offset else ""
        raise InputError(f"{shorten(text, 200)} cannot be read{place}. Equality is ==. {_ALLOWED}") from None
    except (RecursionError, MemoryError, ValueError):
        raise InputError(f"{shorten(text)} cannot be read: it is nested too deeply, or is no text") from None
    if len(steps) >= MOST_STEPS:
        raise InputError(f"{shorten(text)} has too many parts")
    return Condition(text, tree, np.array([*steps, (_END, 0)], np.int64))
