"""Finds the rules that a strategy names with `view.note`, whether or not they ever fire."""

import ast
from collections.abc import Iterator, Mapping
from typing import Any

from ...players.bots import Bot
from ...players.cards import notes_of
from ...view.context import NOTE_CHARACTERS


def _texts(node: ast.expr, constants: Mapping[str, Any]) -> Iterator[str]:
    """The texts that an expression can stand for. One that is put together while playing is not found."""
    match node:
        case ast.Constant(value=str(text)):
            yield text
        case ast.IfExp(body=body, orelse=other):
            yield from _texts(body, constants)
            yield from _texts(other, constants)
        case ast.Name(id=name) if isinstance(constants.get(name), str):
            yield constants[name]
        case ast.Subscript(value=ast.Name(id=name)) if isinstance(constants.get(name), tuple | list):
            yield from (text for text in constants[name] if isinstance(text, str))


def written_notes(bot: Bot) -> list[str]:
    """A card's sentences, or else the notes in a strategy's own file and that file's helpers."""
    if bot.card:
        return [note[:NOTE_CHARACTERS] for note in notes_of(bot.card)[:-1]]
    script, found = bot.strategy.script, list[str]()
    for path in script.sources:
        if path.suffix == ".py":
            constants = vars(script.module) if path.resolve() == script.path.resolve() else {}
            for node in ast.walk(ast.parse(path.read_bytes())):
                match node:
                    case ast.Call(func=ast.Attribute(attr="note"), args=[argument]):
                        found += [text[:NOTE_CHARACTERS] for text in _texts(argument, constants) if text]
    return list(dict.fromkeys(found))
