"""The errors that users are meant to read."""

import difflib
from collections.abc import Iterable

# What it means when a user's result lacks the private method that the engine calls on it.
WRONG_RESULTS = {
    "_packed": "choose_move must return a move on every path, such as PASS or one of view.legal_moves().",
    "_laid_down": "choose_jokers must return cards on every path, such as view.hand.lowest(view.rules.jokers).",
    "_as_choice": "An alternative must be a move, or Cards for jokers.",
}


class OndaError(Exception):
    """A failure whose message says all that a user needs."""

    exit_status = 1


class InputError(OndaError):
    """A mistake in a file, flag or argument."""

    exit_status = 2


class NotCompilable(InputError):
    """Valid Python that cannot be compiled, or that might mean something else compiled. It can still run uncompiled."""

    def __init__(self, file: str, line: int, source: str, hint: str) -> None:
        super().__init__(file, line, source, hint)
        self.file, self.line, self.source, self.hint = file, line, source, hint

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: this cannot be compiled.\n    {self.source}\n{self.hint}"


class StrategyError(OndaError):
    """A strategy or a study's question raised an exception or broke the rules during play."""


class Distrusted(StrategyError):
    """Compiled code stopped where its Python goes on. From now on that code runs uncompiled."""

    def __str__(self) -> str:
        return f"{self.args[0]}\nFrom now on it runs as plain Python, so the same command will go through."


def shorten(value: object, most: int = 60) -> str:
    """Quote a user's value without flooding the terminal."""
    text = "a huge number" if isinstance(value, int) and abs(value) > 10**99 else repr(value)
    return text if len(text) <= most else text[: most - 3] + "..."


def suggest(word: str, known: Iterable[str]) -> str:
    """The closest known word as a question, or else all the known words."""
    choices = list(known)
    close = difflib.get_close_matches(word[:100].lower(), choices, n=1)
    if close:
        return f"Did you mean '{close[0]}'?"
    return f"Allowed: {', '.join(choices)}." if choices else "There are none."


def unknown(what: str, word: object, known: Iterable[str]) -> InputError:
    return InputError(f"unknown {what} {shorten(word)}. {suggest(str(word), known)}")
