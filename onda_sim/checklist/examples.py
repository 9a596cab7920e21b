"""For each line of a playbook or a checklist, a position from real games in which that line decides what to do."""

from collections.abc import Iterator
from typing import Any

from ..engine.stepping import Game
from ..formats.notation import choice_json
from ..jobs.examples import bomb_words
from ..lab.lab import Lab, trials_of
from ..players.importing import import_script
from ..view.moves import Move
from ..view.view import View
from .candidates import LIBRARY, signed
from .checklist.sheet import Checklist
from .sheet import Playbook, SheetLine

_MOST_GAMES = 40
_CANDIDATES = 40  # for each line; the easiest to follow is drawn
_EASY_HAND = 6


def _sum_text(points: list[int]) -> str:
    terms = [f"{signed(one)} (line {number})" for number, one in enumerate(points, 1) if one]
    return f"{' '.join(terms)} = {signed(sum(points))}" if terms else "No line counts: 0"


def _fit_text(checklist: Checklist, view: View, move: Move) -> str:
    numbers = [line.number for line in checklist.lines if not line.lays_jokers and line.rate(view, move)]
    return f"It fits line {numbers[0]}." if numbers else "It fits no line."


def _explained(
    playbook: Playbook | Checklist, line: SheetLine, game: Game, choices: list[Any], groups: Any
) -> tuple[int, list[str]]:
    """How hard the example is to follow, and a reason for each choice."""
    view = game.view()
    if line.lays_jokers:
        left = [groups(view, view.hand - cards) for cards in choices]
        return left[0] - 2 * min(left[1] - left[0], 1), [
            f"That leaves {count} group{'s' if count != 1 else ''}." for count in left
        ]
    if isinstance(playbook, Checklist):
        clutter = abs(view.hand_size - _EASY_HAND) + 2 * sum(move.jokers_used for move in choices)
        return clutter, [_fit_text(playbook, view, move) for move in choices]
    advised, instead = (playbook.points(view, move) for move in choices)
    own = [advised[line.number - 1], instead[line.number - 1]]
    clutter = sum(map(bool, advised + instead)) + abs(view.hand_size - _EASY_HAND)
    clutter += 2 * sum(move.jokers_used for move in choices) + 4 * all(own) + 20 * (sum(advised) == sum(instead))
    return clutter, [_sum_text(advised), _sum_text(instead)]


def _decisions(lab: Lab, player: Any) -> Iterator[tuple[Game, Any]]:
    """Of games in which every seat follows the playbook, each with the choice that it makes."""
    seed = trials_of(lab).but(deals="example hands").seed
    for number in range(_MOST_GAMES):
        game = Game(len(lab.players), seed % 2**31, lab.rules, number=number)
        while not game.over:
            choice = game.ask(player)
            yield game, choice
            game.step(choice)


def example_hands(lab: Lab, playbook: Playbook | Checklist) -> list[dict[str, Any] | None]:
    """For a report: one for each line, or None where a line never decided in some dozens of games."""
    player, groups = trials_of(lab).context.bot(playbook.player), import_script(LIBRARY).module.groups
    without = {line: player.with_parameters({"skip": line.number}) for line in playbook.lines}
    found: dict[SheetLine, list[tuple[int, dict[str, Any]]]] = {line: [] for line in playbook.lines}
    for game, advised in _decisions(lab, player):
        wanted = [line for line in playbook.lines if len(found[line]) < _CANDIDATES]
        if not wanted:
            break
        for line in wanted:
            if line.lays_jokers == game.choosing_jokers and (instead := game.ask(without[line])) != advised:
                clutter, reasons = _explained(playbook, line, game, [advised, instead], groups)
                choices = [
                    {"move": choice_json(choice._as_choice()), "why": why}
                    for choice, why in zip((advised, instead), reasons, strict=True)
                ]
                example = {"position": game.position(), "bombs": bomb_words(lab.rules), "choices": choices}
                found[line].append((clutter, example))
    chosen: list[dict[str, Any] | None] = []
    for some in found.values():
        hands = [one["position"]["hand"] for one in chosen if one]
        chosen.append(min(some, key=lambda one: (one[1]["position"]["hand"] in hands, one[0]))[1] if some else None)
    return chosen
