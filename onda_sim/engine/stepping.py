"""`Game`: one game that Python steps, a choice at a time."""

import contextlib
import copy
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import Distrusted, InputError, StrategyError, shorten
from ..formats import parsing, records
from ..formats.choices import check_choice, read_choice
from ..formats.notation import card_names, cards_text, choice_json, counted, formation_text
from ..formats.parsing import located
from ..formats.position import position_json, read_whole_position
from ..formats.rules import BOMB_LETTERS, Rules
from ..formats.settings import MAX_GAMES, MAX_SEED, read_rules
from ..game.cards import add
from ..game.dealing import deal_unseen
from ..game.flow import NEXT_ROUND, replace_deal, start, step
from ..game.moves import LAY_JOKERS, Kind, Packed
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from ..game.rng import draw, root_key
from ..game.state import GAME_OVER, LAYING_JOKERS, GameState, Observation, has_passed
from ..jit import primitives
from ..jit.primitives import address_of
from ..players.bots import Bot, BotLoader
from ..players.failures import describe_failure
from ..players.handles import SeatedBot, tell_round_over
from ..players.plain import chance
from ..players.trained import seated_under
from ..view.asking import PlayerFailed, ask_jokers, ask_move, begin_decision
from ..view.cards import Card, Cards
from ..view.context import Matches, OwningAddress
from ..view.moves import Move, unpack
from ..view.view import View
from .history import RoundHistory, set_up
from .replaying import replay_records

DEFAULT_PLAYERS = 4
_MOST_ROUNDS = 100


class _KeptView(View):
    @property
    def params(self) -> Any:
        raise InputError("a game's view is no strategy's, so it has no parameters: ask a player with game.ask(..)")

    def _own_player(self) -> Any:
        return self.params


def _read_names(players: int | Sequence[str]) -> list[str]:
    if isinstance(players, list | tuple):
        return [parsing.text(name, 5000) for name in parsing.items(players, MIN_PLAYERS, MAX_PLAYERS)]
    return [f"seat {seat}" for seat in range(parsing.whole_number(players, MIN_PLAYERS, MAX_PLAYERS))]


def read_deal(deal: Any, players: int, rules: Rules) -> list[int]:
    """Each seat's cards, jokers included."""
    hands = parsing.items(deal, players, players)
    return records.read_deal([card_names(hand.bits) if isinstance(hand, Cards) else hand for hand in hands], rules)


def _unpacked(choice: Packed) -> Move | Cards:
    return Cards(choice[1]) if choice[0] == LAY_JOKERS else unpack(choice)


def _packed(choice: Any) -> Packed:
    if isinstance(choice, Move | Cards):
        return choice._as_choice()
    if isinstance(choice, Card):
        return LAY_JOKERS, choice.bits, 0
    if isinstance(choice, list | tuple):
        return read_choice([repr(card) if isinstance(card, Card) else card for card in choice])
    if isinstance(choice, Mapping | str):
        return read_choice({"action": "pass"} if choice == "pass" else choice)
    raise InputError(f"expected one of game.choices() or its JSON form, not {shorten(choice)}")


@dataclass
class _Follower:
    """Where a player with memory has got to in a game, and its answer there if it has given one."""

    game: "Game"
    matches: Matches
    answer: Move | Cards | None = None


class Game:
    """A game of ONDA. With the same seed it has the deals of `onda simulate`; `number` picks a later one of them.

    `players` is a number or a list of names. `deal` sets the first round's cards. With `position`, as `onda advise`
    reads it, the game starts there: that player is seat 0, and the seed picks the cards that it has not seen.
    """

    def __init__(
        self,
        players: int | Sequence[str] | None = None,
        seed: int = 1,
        rules: Any = None,
        *,
        deal: Sequence[Any] | None = None,
        position: Mapping[str, Any] | None = None,
        number: int = 0,
    ) -> None:
        with located("rules"):
            self._rules = Rules().updated(read_rules(rules))
        with located("seed"):
            self._seed = parsing.whole_number(seed, 0, MAX_SEED)
        with located("number"):
            self._number = parsing.whole_number(number, 0, MAX_GAMES)
        if deal is not None and position is not None:
            raise InputError("give a deal or a position, not both")
        with located("position"):
            seen = None if position is None else read_whole_position(position, self._rules)
        implied = seen.rules.players if seen else len(deal) if isinstance(deal, list | tuple) else DEFAULT_PLAYERS
        with located("players"):
            self._names = _read_names(implied if players is None else players)
            if seen and self.players != implied:
                raise InputError(f"the position has {implied} players, not {self.players}")
        self._rules.check(self.players)
        self._choices_key = draw(root_key(self._seed, "choices"), self._number)
        self._seated = dict[Any, tuple[SeatedBot, Any]]()
        self._followers: dict[tuple[Any, int], _Follower] = {}
        self._recorded: dict[int, RoundHistory] = {}  # by number: the rounds whose cards come from a record
        self._origin: dict[str, Any] = {}  # with the choices made, it is all that a pickle holds
        state, known = GameState(), None
        self._rules.fill(state.observation.rules, self.players)
        start(state, draw(root_key(self._seed, "deals"), self._number))
        if deal is not None:
            with located("deal"):
                replace_deal(state, read_deal(deal, self.players, self._rules))
            self._origin = {"deal": [cards_text(cards) for cards in state.dealt[: self.players]]}
        if seen:
            self._set_position(state, seen)
            self._origin = {"position": copy.deepcopy(position)}
            known = None if seen.now.phase == LAYING_JOKERS else [0]
        self._rounds = [RoundHistory(state, known)]  # only the last one ever changes, so clones share the others
        self._state = self._rounds[-1].end  # once the game is over, a state of its own

    def _set_position(self, state: GameState, seen: Observation) -> None:
        hidden = state.hidden
        primitives.copy(state.observation, seen)
        deal_unseen(state.observation, hidden, draw(root_key(self._seed, "position"), self._number))
        if seen.now.phase == LAYING_JOKERS:
            replace_deal(state, [add(hidden.hands[seat], hidden.jokers[seat]) for seat in range(self.players)])

    @classmethod
    def from_record(cls, record: Any, seed: int = 1) -> "Game":
        """The game where its recorded rounds end. The seed deals later rounds, and the cards that a record hides.

        `record` is a list of rounds, as `record()` and `onda replay --json` give them, or one round.
        """
        with located("seed"):
            key = root_key(parsing.whole_number(seed, 0, MAX_SEED), "position")
        with located("record"):
            written = parsing.items([record] if isinstance(record, Mapping) else record, 1, _MOST_ROUNDS)
        rounds = list(replay_records([(f"record {at}", one) for at, one in enumerate(written, 1)], {}, key))
        for at, (before, later) in enumerate(itertools.pairwise(rounds), 2):
            if not before.leads_to(later.written):
                raise InputError(f"record {at}: it is not the next round of the same game")
        first = rounds[0].written
        game = cls(first.players, seed, first.rules, number=first.game)
        for one in rounds:
            one.start.deal_key = one.end.deal_key = game._state.deal_key
        game._origin, game._recorded = {"record": copy.deepcopy(written)}, {one.number: one for one in rounds}
        game._rounds = [one.copy() for one in rounds]
        game._go_on()
        return game

    @property
    def players(self) -> int:
        return len(self._names)

    @property
    def over(self) -> bool:
        return self._state.observation.now.phase == GAME_OVER

    @property
    def seat(self) -> int:
        """Who chooses next. When the game is over, who went out last."""
        return self._state.observation.now.seat

    @property
    def round(self) -> int:
        """The number of the round, from 0."""
        return self._state.observation.round_number

    @property
    def choosing_jokers(self) -> bool:
        return self._state.observation.now.phase == LAYING_JOKERS

    @property
    def scores(self) -> list[int]:
        """The totals of the finished rounds, by seat."""
        return self._state.observation.scores[: self.players]

    @property
    def history(self) -> list[Move | Cards]:
        """The choices made so far, in their order, the jokers laid down included."""
        return [_unpacked(choice) for choice in self._made()]

    def _made(self) -> list[Packed]:
        return [choice for one in self._rounds for choice in one.choices]

    def _show_in(self, matches: Matches) -> Matches:
        """Copy what the seat to move knows, with the random stream that `simulate` would give it."""
        primitives.copy(matches.top.state.observation, self._state.observation)
        matches.top.context.stream = draw(self._choices_key, self.round)
        return matches

    def view(self) -> View:
        """What the seat to move knows. It is a copy, so it stays as it is when the game goes on."""
        matches = self._show_in(Matches(1))
        return _KeptView(OwningAddress(address_of(matches.top.context), matches), 0, Kind.ANY.value)

    def position(self) -> dict[str, Any]:
        """What the seat to move knows, in the form that `onda moves` and `onda advise` read."""
        return position_json(self._state.observation)

    def choices(self) -> list[Any]:
        """The legal `Move`s, or while jokers are laid down, the choices of `Cards`. Empty when the game is over."""
        if self.over:
            return []
        view = self.view()
        return list(view.joker_choices() if self.choosing_jokers else view.legal_moves())

    def ask(self, player: Any) -> Move | Cards:
        """What a player, as in `"expert"` or `"mine.py:x=2"`, would choose for the seat to move. Nothing is played.

        A player with memory has first been asked at each earlier decision of this seat, as if it had sat there. A
        file is loaded once for each game, and again when it or a helper has been edited.
        """
        if self.over:
            raise InputError("the game is over, so there is nothing to choose")
        while True:
            with contextlib.suppress(Distrusted):  # its compiled code has stopped, and its Python is seated next
                return self._ask_as_it_is_now(player)

    def _ask_as_it_is_now(self, player: Any) -> Move | Cards:
        key = (Path.cwd(), player) if isinstance(player, str | os.PathLike) else id(player)
        if key not in self._seated or not isinstance(player, Bot) and self._seated[key][0].bot.is_outdated():
            self._followers = {asked: one for asked, one in self._followers.items() if asked[0] != key}
            bot = seated_under(BotLoader().load(player), self._rules, self.players)
            self._seated[key] = SeatedBot(bot), player  # holding the player keeps its id from being reused
            self._seated[key][0].tell_if_uncompiled()
        seated = self._seated[key][0]
        try:
            with chance.restoring(seated.is_plain):
                if any(member.strategy.remembers for member in seated.family()):
                    return self._ask_remembering(seated, key)
                return self._ask(seated, Matches())
        except BaseException:
            del self._seated[key]
            self._followers.clear()
            raise

    def _ask(self, seated: SeatedBot, matches: Matches) -> Move | Cards:
        context = self._show_in(matches).top.context
        begin_decision(matches.top)
        try:
            if self.choosing_jokers:
                return Cards(ask_jokers(context, seated.address))
            return unpack(ask_move(context, seated.address, Kind.ANY.value))
        except PlayerFailed:
            raise StrategyError(describe_failure(matches, [seated])) from None

    def _ask_remembering(self, seated: SeatedBot, key: Any) -> Move | Cards:
        """Ask a player with memory. A second game follows this one up to now, with that player at this seat."""
        seat = self.seat
        if (key, seat) not in self._followers:
            self._followers[key, seat] = _Follower(self._restarted(), Matches())
        follower = self._followers[key, seat]
        game, matches = follower.game, follower.matches

        def tell(state: GameState) -> None:
            primitives.copy(matches.top.state, state)
            matches.top.bots[seat] = seated.address
            if tell_round_over(matches.top, [seated]) < 0:
                raise StrategyError(describe_failure(matches, [seated]))

        due = self._made()[len(game._made()) :]
        while True:
            if game.seat == seat and follower.answer is None:
                follower.answer = game._ask(seated, matches)
            if not due:
                assert follower.answer is not None
                return follower.answer
            game._advance(due.pop(0), tell)
            follower.answer = None

    def _restarted(self) -> "Game":
        game, first = self.clone(), self._rounds[0]
        game._rounds = [RoundHistory(first.start, first.known)]
        game._go_on()
        return game

    def step(self, choice: Any) -> None:
        """Make a choice for the seat to move. An illegal one raises `InputError`, and changes nothing."""
        packed = _packed(choice)
        check_choice(self._state.observation, packed)
        self._advance(packed)

    def _advance(self, packed: Packed, when_round_ends: Callable[[GameState], None] | None = None) -> None:
        current = self._rounds[-1]
        current.make(packed)
        if current.finished:
            recorded = self._recorded.get(current.number)
            if recorded and recorded.choices == current.choices:  # only the record knows what hidden cards cost
                current.end.observation.now.points[: self.players] = recorded.points
            if when_round_ends:
                when_round_ends(current.end)
            self._go_on()

    def _go_on(self) -> None:
        """Take up the last round where it stands. After a finished one, deal the next or end the game."""
        self._state = self._rounds[-1].end
        if not self._rounds[-1].finished:
            return
        self._state = GameState.from_buffer_copy(self._state)
        step(self._state, NEXT_ROUND)
        if self.over:
            return
        recorded = self._recorded.get(self.round)
        if recorded:
            now = (recorded.start if self._rules.first_leader == "rotate" else self._state).observation.now
            set_up(self._state, now.first_leader, recorded.start.dealt)
        self._rounds.append(RoundHistory(self._state, recorded.known if recorded else None))
        self._state = self._rounds[-1].end

    def undo(self) -> Move | Cards:
        """Take back the last choice, whoever made it and even if it ended a round, and return it."""
        if not any(one.choices for one in self._rounds):
            raise InputError("no choice has been made, so there is none to undo")
        if not self._rounds[-1].choices:
            self._rounds.pop()
        self._rounds[-1] = self._rounds[-1].copy()
        choice = self._rounds[-1].undo()
        self._followers = {}
        self._go_on()
        return _unpacked(choice)

    def record(self, seat: int | None = None, *, unfinished: bool = False) -> list[dict[str, Any]]:
        """The finished rounds, as `onda replay --json` gives them. Those with made-up cards are left out.

        With `seat` it is that seat's record, which hides the others' cards. `unfinished` adds the round in play.
        """
        rounds = [one for one in self._rounds if one.whole and (one.finished or unfinished)]
        whole = [records.state_record(one.end, self._number, self._names, self._rules) for one in rounds]
        if seat is None:
            return whole
        with located("seat"):
            own = parsing.whole_number(seat, 0, self.players - 1)
        return [records.one_seats_record(one, own) for one in whole]

    def clone(self) -> "Game":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._rounds = [*self._rounds[:-1], self._rounds[-1].copy()]
        twin._seated, twin._followers = dict(self._seated), {}
        twin._go_on()
        return twin

    __copy__ = clone

    def __deepcopy__(self, memo: Any) -> "Game":
        return self.clone()

    def __getstate__(self) -> dict[str, Any]:
        """How it began and what was chosen, which any later release can play again."""
        rules = self._rules.differences(Rules())
        began = {"players": self._names, "seed": self._seed, "rules": rules, "number": self._number, **self._origin}
        version = 2 if "record" in began else 1
        return {"format": version, "began": began, "choices": [choice_json(choice) for choice in self._made()]}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        began = stored["began"]
        if "record" in began:
            vars(self).update(vars(Game.from_record(began["record"], began["seed"])._restarted()))
        else:
            Game.__init__(self, **began)
        for choice in stored["choices"]:
            self.step(choice)

    def __repr__(self) -> str:
        """The game for the person who runs it, so with every hand shown."""
        now, rules, hidden = self._state.observation.now, self._rules, self._state.hidden
        rounds = self._state.observation.rules.rounds
        lines = [f"Round {self.round + 1} of {rounds}, {'high' if now.tide else 'low'} tide"]
        if self.over:
            lines = [f"Game over after {counted(rounds, 'round')}"]
        elif self.choosing_jokers:
            lines[0] += ", jokers are laid down"
        else:
            lines[0] += f", bomb {BOMB_LETTERS[now.bomb]} ({rules.bombs[now.bomb]})" if rules.bombs else ""
            lines.append(f"Table: {formation_text(now.formation) if now.formation else 'empty'}")
        for seat, name in enumerate(self._names):
            jokers = f" | jokers {cards_text(hidden.jokers[seat])}" if hidden.jokers[seat] else ""
            passed = " | passed" if has_passed(now, seat) and not self.over else ""
            mark = ">" if seat == now.seat and not self.over else " "
            lines.append(f"{mark} {name} ({self.scores[seat]}): {cards_text(hidden.hands[seat])}{jokers}{passed}")
        return "\n".join(lines)


def rounds_of(game: Game) -> Sequence[RoundHistory]:
    """A game's rounds so far, with every hidden card. They are only to be read."""
    return game._rounds
