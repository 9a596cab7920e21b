"""Fits a card by play. From the bundled card on, it makes the one change that gains most, until none does.

A change adds, drops, swaps or moves one sentence. All changes meet the same deals, and the weaker ones are dropped
early (successive halving). Each step has fresh deals, and no figure in a report comes from any of them.
"""

import dataclasses
import functools
import json
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..formats import parsing
from ..formats.card import Answers, CardFile, Jokers, Line, Ties
from ..formats.parsing import located
from ..formats.rules import Rules
from ..game.moves import Action
from ..jit import cache
from ..jobs.jobs import RESULTS_VERSION
from ..jobs.supervising import progress
from ..lab.lab import Lab
from ..players.bots import Bot, BotLoader, card_bot
from ..players.cards import worded, worded_jokers
from ..players.joker_ways import WAYS
from ..stats.estimates import THIN_DEALS
from ..version import VERSION
from .answers import answer_on
from .library import BUNDLED, Candidate, Library, actions_of
from .sheet import Checklist

MOST_SENTENCES = 8
FILE_NAME = "checklist.toml"
_MUST_EARN = 0.03  # points a round for a sentence, under the default scoring
_FOR_A_WORD = _MUST_EARN / 100  # so that of two sentences that play alike, the shorter is kept
_STAGES = ((250, 60), (2000, 10), (12_000, 1))  # at full effort: the games, and how many changes are left after them
_FULL_GAMES, _FULL_PRECISION = 4000, 0.03  # a run with fewer games, or a coarser precision, gets less effort
_MOST_STEPS = 12


@dataclass(frozen=True)
class _Draft:
    way: str
    lines: tuple[Candidate, ...]
    ties: Ties

    def cost(self, top: int) -> float:
        """What it takes to remember, in points a round."""
        said = [worded_jokers(Jokers(way=self.way), top).say, self.ties.say, *(line.say for line in self.lines)]
        return _MUST_EARN * len(self.lines) + _FOR_A_WORD * len(" ".join(said).split())

    def card(self, rules: Rules) -> CardFile:
        lines = tuple(Line(say=line.say, when=line.when) for line in self.lines)
        return CardFile(jokers=worded_jokers(Jokers(way=self.way), rules.values), lines=lines, ties=self.ties)

    def finished(self, rules: Rules) -> CardFile:
        """The card with its answers, and without a word on what the rules switch off."""
        card, off = self.card(rules), rules.switched_off
        answers = {} if "joker" in off else {"jokers": card.jokers.say}
        for question, action in (("tide", Action.TURN), ("bombs", Action.BOMB)):
            if action.name.lower() not in off:
                answers[question] = answer_on(action, self.lines)
        return card.model_copy(
            update={"answers": Answers(**answers), **({"jokers": Jokers()} if "joker" in off else {})}
        )

    def with_lines(self, lines: Sequence[Candidate]) -> "_Draft":
        """Lines on leading stand first, as a line for any play would hide them."""
        return dataclasses.replace(self, lines=tuple(sorted(lines, key=lambda line: bool(actions_of(line)))))

    def changes(self, library: Library, ways: Sequence[str]) -> Iterator["_Draft"]:
        yield from (dataclasses.replace(self, way=way) for way in ways)
        yield from (dataclasses.replace(self, ties=ties) for ties in library.orders)
        shorter = [self.lines[:place] + self.lines[place + 1 :] for place in range(len(self.lines))]
        yield from map(self.with_lines, shorter)
        unused = [line for line in library.lines if line.when not in {own.when for own in self.lines}]
        for place, (rest, own) in enumerate(zip(shorter, self.lines, strict=True)):
            yield from (self.with_lines([*rest[:other], own, *rest[other:]]) for other in range(len(self.lines)))
            yield from (self.with_lines([*rest[:place], line, *rest[place:]]) for line in unused)
        for place in range(len(self.lines) + 1):
            yield from (self.with_lines([*self.lines[:place], line, *self.lines[place:]]) for line in unused)


def _bundled_draft(rules: Rules, most_lines: int) -> _Draft:
    """The bundled card, in the library's words for these rules."""
    card, library = BotLoader().load("checklist").card, Library.read(BUNDLED, rules)
    assert card
    by_condition = {line.when: line for line in library.lines}
    lines = [by_condition[line.when] for line in card.lines if line.when in by_condition]
    ties = next(ties for ties in library.orders if ties.order == card.ties.order)
    return _Draft(card.jokers.way, tuple(lines[-most_lines:]), ties)


def _better_draft(lab: Lab, draft: _Draft, changes: list[_Draft], effort: float) -> _Draft | None:
    """The best change, if it pays for its sentences. A longer card must do so clearly."""
    rules, scale = lab.rules, lab.rules.stakes
    players = {one: card_bot(one.card(rules), "a card on trial") for one in [draft, *changes]}
    costs = {one: scale * (one.cost(rules.values) - draft.cost(rules.values)) for one in changes}
    table = lab.but([players[draft], *lab.players[1:]])
    for games, left in _STAGES:
        stage = table.but(
            deals=f"stage {games}", games=max(math.ceil(games * effort), 2 * THIN_DEALS * len(lab.players))
        )
        gains = stage.gains({one: players[one] for one in changes})
        hopes = {one: (gain.value + gain.high) / 2 - costs[one] for one, gain in gains.items()}
        changes = sorted((one for one in changes if hopes[one] > 0), key=hopes.__getitem__, reverse=True)[:left]
    sure = {
        one: (gain.value if len(one.lines) < len(draft.lines) else gain.low) - costs[one] for one, gain in gains.items()
    }
    best = max(sure, key=sure.__getitem__, default=None)
    return best if best and sure[best] > 0 else None


def _fitted(lab: Lab, library: Library, most_lines: int, effort: float) -> CardFile:
    draft, ways = _bundled_draft(lab.rules, most_lines), list(WAYS) if lab.rules.jokers else []
    for step in progress(range(_MOST_STEPS), "Fitting the card", "changes"):
        changes = [
            one for one in dict.fromkeys(draft.changes(library, ways)) if one != draft and len(one.lines) <= most_lines
        ]
        better = _better_draft(lab.but(deals=f"fitting a card/{step}"), draft, changes, effort)
        if better is None:
            break
        draft = better
    return draft.finished(lab.rules)


def _table_key(rules: Rules, players: int) -> str:
    return cache.key_of("card", VERSION, rules.within_a_round(players).changes(), players)


def _stored(key: str) -> tuple[float, str]:
    """A cached card's effort and text; 0 and nothing if there is none."""
    effort, text = json.loads(cache.read(key, "card") or '[0, ""]')
    return effort, text


@functools.lru_cache(maxsize=32)
def _bot_of(text: str) -> Bot:
    return card_bot(worded(CardFile.read(parsing.parse_toml(text))), FILE_NAME)


def card_for(rules: Rules, players: int) -> Bot:
    """The card at a table: the one that a run has fitted to it with the most effort, or else the bundled one."""
    _, text = _stored(_table_key(rules, players))
    return _bot_of(text) if text else _bundled_card(rules)


@functools.lru_cache(maxsize=32)
def _bundled_card(rules: Rules) -> Bot:
    """The bundled card, worded for the deck of these rules and without what they switch off."""
    return card_bot(worded(_bundled_draft(rules, MOST_SENTENCES).finished(rules)), "checklist")


def fit_checklist(
    lab: Lab, candidates: Sequence[str | os.PathLike[str]] = (), bundled: bool = True, lines: int = MOST_SENTENCES
) -> Checklist:
    """Fit a card of at most `lines` sentences for the lab's first seat, and write it beside the report.

    `candidates` are TOML files with more lines to try, and without `bundled` only those are tried.
    """
    with located("lines"):
        most_lines = min(parsing.whole_number(lines, 3, 100), MOST_SENTENCES) - 2  # the jokers and the ties are two
    with located("candidates"):
        files = [
            lab.shared.roster.home / parsing.text(os.fspath(one), 5000) for one in parsing.items(candidates, 0, 20)
        ]
    library = Library.joined(Library.read(path, lab.rules) for path in ([BUNDLED] if bundled else []) + files)
    games, precision = lab.config.games or 1, lab.config.precision
    effort = min((_FULL_PRECISION * lab.rules.stakes / precision) ** 2 if precision else games / _FULL_GAMES, 1.0)
    with lab.shared.call():
        opponents = [lab.bot(name) for name in lab.players[1:]]
        table = _table_key(lab.rules, len(lab.players))
        key = cache.key_of(
            table,
            RESULTS_VERSION,
            lab.rules.rounds,
            lab.seed,
            [bot.digest for bot in opponents],
            library,
            most_lines,
            effort,
        )
        is_known = all(one.strategy.bundled for bot in opponents for one in bot.family())  # by their digests
        text = (is_known and _stored(key)[1]) or _fitted(lab, library, most_lines, effort).as_toml()
        cache.write(key, "card", json.dumps([effort, text]).encode())
        is_plain_fit = bundled and not files and most_lines == MOST_SENTENCES - 2  # a user's trial is not the table's
        if is_plain_fit and effort >= _stored(table)[0]:
            cache.write(table, "card", json.dumps([effort, text]).encode())
        lab.shared.write({f"{lab.folder}{FILE_NAME}": text.encode()})
        return Checklist(lab, _bot_of(text))
