"""`Game`: one game that Python steps, a choice at a time."""

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError, StrategyError, shorten
from ..formats import parsing
from ..formats.choices import check_choice, read_choice
from ..formats.notation import add_checked, cards_text, choice_json, formation_text, parse_cards
from ..formats.parsing import located
from ..formats.position import position_json, read_whole_position
from ..formats.records import round_record
from ..formats.rules import BOMB_LETTERS, Rules
from ..formats.settings import MAX_GAMES, MAX_SEED, read_rules
from ..game.cards import add
from ..game.dealing import deal_unseen
from ..game.flow import NEXT_ROUND, start, step
from ..game.moves import LAY_JOKERS, Kind, Packed, seat_of
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from ..game.rng import draw, root_key
from ..game.state import GAME_OVER, LAYING_JOKERS, ROUND_OVER, GameState, has_passed, observe, past_move
from ..jit import primitives
from ..jit.primitives import address_of, popcount
from ..players.bots import BotLoader
from ..players.failures import describe_failure
from ..players.handles import SeatedBot, tell_round_over
from ..players.plain import chance
from ..players.trained import warn_outside_training
from ..view.asking import PlayerFailed, ask_jokers, ask_move, begin_decision
from ..view.cards import Card, Cards
from ..view.context import Matches, OwningAddress
from ..view.moves import Move, unpack
from ..view.view import View

DEFAULT_PLAYERS = 4


class _KeptView(View):
    @property
    def params(self) -> Any:
        raise InputError("a game's view is no strategy's, so it has no parameters: ask a player with game.ask(..)")

    def _own_player(self) -> Any:
        return self.params


def _read_names(players: int | Sequence[str]) -> list[str]:
    if isinstance(players, list | tuple):
        return [parsing.text(name) for name in parsing.items(players, MIN_PLAYERS, MAX_PLAYERS)]
    return [f"seat {seat}" for seat in range(parsing.whole_number(players, MIN_PLAYERS, MAX_PLAYERS))]


def read_deal(deal: Any, players: int, rules: Rules) -> list[int]:
    """Each seat's cards, jokers included."""
    hands, together, size = [], 0, rules.hand_size_for(players)
    for seat, written in enumerate(parsing.items(deal, players, players)):
        with located(f"seat {seat}"):
            cards = written.bits if isinstance(written, Cards) else parse_cards(written, rules.values)
            if popcount(cards) != size:
                raise InputError(f"these rules deal {size} cards, jokers included, not {popcount(cards)}")
            together = add_checked(together, cards)
        hands.append(cards)
    return hands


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
            self._rules = rules if isinstance(rules, Rules) else Rules().updated(read_rules(rules))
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
        self._state, self._made = GameState(), list[Packed]()
        self._finished, self._seated = list[dict[str, Any]](), dict[Any, tuple[SeatedBot, Any]]()
        self._followers: dict[tuple[Any, int], _Follower] = {}
        self._rules.fill(self._state.observation.rules, self.players)
        start(self._state, draw(root_key(self._seed, "deals"), self._number))
        self._origin: dict[str, Any] = {}  # with the choices made, it is all that a pickle holds
        self._whole_round = seen is None or seen.now.phase == LAYING_JOKERS
        if deal is not None:
            with located("deal"):
                self._set_deal(read_deal(deal, self.players, self._rules))
            self._origin = {"deal": [cards_text(cards) for cards in self._state.dealt[: self.players]]}
        if seen:
            self._set_position(seen)
            self._origin = {"position": copy.deepcopy(position)}

    def _set_deal(self, hands: Sequence[int]) -> None:
        for seat, cards in enumerate(hands):
            self._state.hidden.hands[seat] = self._state.dealt[seat] = cards
            self._state.hidden.jokers[seat] = 0
        observe(self._state)

    def _set_position(self, seen: Any) -> None:
        state, hidden = self._state, self._state.hidden
        primitives.copy(state.observation, seen)
        deal_unseen(state.observation, hidden, draw(root_key(self._seed, "position"), self._number))
        if self._whole_round:
            self._set_deal([add(hidden.hands[seat], hidden.jokers[seat]) for seat in range(self.players)])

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
        """From 0."""
        return self._state.observation.round_number

    @property
    def choosing_jokers(self) -> bool:
        return self._state.observation.now.phase == LAYING_JOKERS

    @property
    def scores(self) -> list[int]:
        """The totals of the finished rounds, by seat."""
        return self._state.observation.scores[: self.players]

    def _show_in(self, matches: Matches) -> Matches:
        """Copy what the seat to move knows, with the random stream that `simulate` would give it."""
        primitives.copy(matches.top.state.observation, self._state.observation)
        matches.top.context.stream = draw(draw(root_key(self._seed, "choices"), self._number), self.round)
        return matches

    def view(self) -> View:
        """What the seat to move knows. It is a copy, so it stays as it is when the game goes on."""
        matches = self._show_in(Matches(1))
        return _KeptView(OwningAddress(address_of(matches.top.context), matches), 0, Kind.ANY.value)

    def position(self) -> dict[str, Any]:
        """The same in the form that `onda moves` and `onda advise` read."""
        return position_json(self._state.observation)

    def choices(self) -> list[Any]:
        """The legal `Move`s, or while jokers are laid down, the choices of `Cards`. Empty when the game is over."""
        if self.over:
            return []
        view = self.view()
        return list(view.joker_choices() if self.choosing_jokers else view.legal_moves())

    def ask(self, player: Any) -> Move | Cards:
        """What a player, as in `"expert"` or `"mine.py:x=2"`, would choose for the seat to move. Nothing is played.

        A player with memory has first been asked at each earlier decision of this seat, as if it had sat there.
        """
        if self.over:
            raise InputError("the game is over, so there is nothing to choose")
        key = player if isinstance(player, str | os.PathLike) else id(player)
        if key not in self._seated:
            bot = BotLoader().load(player)
            warn_outside_training([bot], self._rules, self.players)
            self._seated[key] = SeatedBot(bot), player  # holding the player keeps its id from being reused
        seated = self._seated[key][0]
        try:
            with chance.restoring([one for member in seated.family() for one in member.generators]):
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
        """A second game follows this one up to the present decision, with the player at this seat."""
        seat = self.seat
        if (key, seat) not in self._followers:
            self._followers[key, seat] = _Follower(Game(**self.__getstate__()["began"]), Matches())
        follower = self._followers[key, seat]
        game, matches = follower.game, follower.matches

        def tell(state: GameState) -> None:
            primitives.copy(matches.top.state, state)
            matches.top.bots[seat] = seated.address
            if tell_round_over(matches.top, [seated]) < 0:
                raise StrategyError(describe_failure(matches, [seated]))

        while True:
            if game.seat == seat and follower.answer is None:
                follower.answer = game._ask(seated, matches)
            if len(game._made) == len(self._made):
                assert follower.answer is not None
                return follower.answer
            game._advance(self._made[len(game._made)], tell)
            follower.answer = None

    def step(self, choice: Any) -> None:
        """Make a choice for the seat to move. An illegal one raises `InputError`, and changes nothing."""
        packed = _packed(choice)
        check_choice(self._state.observation, packed)
        self._advance(packed)

    def _advance(self, packed: Packed, when_round_ends: Callable[[GameState], None] | None = None) -> None:
        state = self._state
        step(state, packed)
        self._made.append(packed)
        if state.observation.now.phase == ROUND_OVER:
            if when_round_ends:
                when_round_ends(state)
            if self._whole_round:
                self._finished.append(self._round_record())
            self._whole_round = True
            step(state, NEXT_ROUND)

    def _round_record(self) -> dict[str, Any]:
        state, now, seats = self._state, self._state.observation.now, slice(self.players)
        moves = [(seat_of(state.observation.past_codes[at]), past_move(state, at)) for at in range(now.move_count)]
        cards = state.dealt[seats], state.laid[seats]
        return round_record(
            self._number, self.round, now.first_leader, self._names, *cards, moves, now.points[seats], self._rules
        )

    def record(self) -> list[dict[str, Any]]:
        """The finished rounds, as `onda replay --json` gives them. One that began at a position is left out."""
        return copy.deepcopy(self._finished)

    def clone(self) -> "Game":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._state = GameState.from_buffer_copy(self._state)
        twin._made, twin._finished, twin._seated = list(self._made), list(self._finished), dict(self._seated)
        twin._followers = {}
        return twin

    def __copy__(self) -> "Game":
        return self.clone()

    def __deepcopy__(self, memo: Any) -> "Game":
        return self.clone()

    def __getstate__(self) -> dict[str, Any]:
        """How it began and what was chosen, which any later release can play again."""
        rules = self._rules.differences(Rules())
        began = {"players": self._names, "seed": self._seed, "rules": rules, "number": self._number, **self._origin}
        return {"format": 1, "began": began, "choices": [choice_json(choice) for choice in self._made]}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        Game.__init__(self, **stored["began"])
        for choice in stored["choices"]:
            self.step(choice)

    def __repr__(self) -> str:
        """For the person who runs the game, so it shows every hand."""
        now, rules, hidden = self._state.observation.now, self._rules, self._state.hidden
        lines = [f"Round {self.round + 1} of {rules.rounds}, {'high' if now.tide else 'low'} tide"]
        if self.over:
            lines = [f"Game over after {rules.rounds} round(s)"]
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
