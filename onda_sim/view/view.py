"""The view: all that the player to move may know, and nothing else."""

from typing import Any

from ..formats.position import position_json
from ..game import legality, movegen
from ..game.cards import add, gather, remove
from ..game.dealing import take_from, unseen_cards
from ..game.formations import Tide, lows_within_reach
from ..game.moves import Action, Kind, is_among, move_code
from ..game.random_move import draw_move
from ..game.rng import as_fraction
from ..game.state import JOKER_PHASE, MAX_JOKERS, Table
from ..jit.declare import value_class
from ..jit.primitives import address_of, as_enum, at, high_product, parameters_at, popcount
from .asking import consult
from .cards import Card, Cards, Values, checked_pattern, checked_value
from .context import ASK_JOKERS, Agent, Desk, free_shelf, next_word
from .moves import NO_MOVE, Formation, History, JokerChoices, Move, Moves, unpack
from .public import Bomb, GameRules, Others, Seat
from .world import World, forget_world


@value_class
class Player:
    """Another strategy, named by a text entry of `PARAMS`."""

    _agent: int

    def choose_move(self, view: "View", kinds: int = Kind.ANY.value) -> Move:
        """What this player would do in the view's place, among some kinds of move; `NO_MOVE` if none is legal."""
        kinds &= view._kinds
        return unpack(consult(view._at_desk, self._agent, kinds)) if kinds else NO_MOVE

    def choose_jokers(self, view: "View") -> Cards:
        view._check_choosing_jokers()
        return Cards(consult(view._at_desk, self._agent, ASK_JOKERS)[1])


@value_class
class View:
    _desk: int
    _agent: int
    _kinds: int  # a study may narrow the legal moves to some kinds

    @property
    def _at_desk(self) -> Desk:
        return at(Desk, self._desk)

    @property
    def _table(self) -> Table:
        return at(Desk, self._desk).table

    # Own cards

    @property
    def hand(self) -> Cards:
        """While the jokers are chosen, the whole deal."""
        return Cards(self._table.hand)

    @property
    def hand_size(self) -> int:
        return popcount(self._table.hand)

    @property
    def jokers(self) -> Cards:
        return Cards(self._table.jokers)

    @property
    def jokers_left(self) -> int:
        return popcount(self._table.jokers)

    def hand_after(self, move: Move) -> Cards:
        return Cards(remove(add(self._table.hand, move.take.bits), move._cards))

    def jokers_after(self, move: Move) -> Cards:
        return Cards(remove(remove(self._table.jokers, move.take.bits), move._jokers))

    # The trick

    @property
    def table(self) -> Formation:
        return Formation(self._table.now.formation)

    @property
    def leading(self) -> bool:
        return self._table.now.formation == 0

    @property
    def tide(self) -> Tide:
        return as_enum(Tide, self._table.now.tide)

    @property
    def other_tide(self) -> Tide:
        return as_enum(Tide, self._table.now.tide ^ 1)

    @property
    def turned(self) -> bool:
        return self._table.now.turned != 0

    @property
    def bombed(self) -> bool:
        return self._table.now.bombed != 0

    @property
    def bomb(self) -> Bomb:
        return Bomb(address_of(self._table), self._table.now.bomb)

    def coming_bomb(self, steps: int) -> Bomb:
        """The bomb card `steps` below the top one."""
        index, count = self._table.now.bomb + steps, self._table.rules.bomb_count
        return Bomb(address_of(self._table), index if 0 <= index < count else index % max(count, 1))

    # The round and the game

    @property
    def seat(self) -> int:
        return self._table.now.seat

    @property
    def first_leader(self) -> int:
        return self._table.now.first_leader

    @property
    def trick(self) -> int:
        return self._table.now.trick

    @property
    def round(self) -> int:
        return self._table.round_number

    @property
    def score(self) -> int:
        return self._table.scores[self._table.now.seat]

    @property
    def others(self) -> Others:
        return Others(address_of(self._table), 1)

    def player(self, seat: int) -> Seat:
        if seat < 0 or seat >= self._table.rules.players:
            raise IndexError("there is no such seat")
        return Seat(address_of(self._table), seat)

    @property
    def shortest_opposing_hand(self) -> int:
        shortest = self._table.rules.hand_size
        for other in self.others:
            shortest = min(shortest, other.hand_size)
        return shortest

    @property
    def opponents_in_trick(self) -> int:
        return popcount(self._table.now.in_trick) - 1

    @property
    def seen(self) -> Cards:
        """Every card played face up this round."""
        return Cards(self._table.now.seen)

    @property
    def unseen(self) -> Cards:
        """Every card whose place the player does not know."""
        return Cards(unseen_cards(self._table))

    @property
    def history(self) -> History:
        return History(0, max(self._table.now.move_count, 0), address_of(self._table))

    @property
    def rules(self) -> GameRules:
        return GameRules(address_of(self._table))

    @property
    def params(self) -> Any:
        return parameters_at(at(Agent, self._agent).parameters)

    def random(self) -> float:
        """Uniform in [0, 1)."""
        return as_fraction(next_word(self._at_desk))

    def random_below(self, count: int) -> int:
        """Uniform in 0 to `count` - 1."""
        if count < 1:
            raise ValueError("random_below needs a count of at least 1")
        return high_product(next_word(self._at_desk), count)

    def random_cards(self, cards: Cards, count: int) -> Cards:
        """So many of some cards, each copy equally likely; all of them if there are fewer."""
        return Cards(gather(take_from(cards.bits, min(max(count, 0), len(cards)), next_word(self._at_desk))))

    # All the choices

    def _is_shelved(self, request: int) -> bool:
        """Asking for the same list twice in a row lists it once."""
        return self._at_desk.shelf_used > 0 and self._at_desk.listed_request == request

    def _shelve(self, request: int, count: int) -> None:
        desk = self._at_desk
        desk.listed_request, desk.listed_at, desk.listed_count = request, free_shelf(desk), count
        desk.shelf_used += count

    def _check_choosing_jokers(self) -> None:
        if self._table.now.move_count != JOKER_PHASE:
            raise ValueError("the jokers are already laid down")

    def legal_moves(self) -> Moves:
        desk, request = self._at_desk, 8 * self._kinds + 1
        if not self._is_shelved(request):
            self._shelve(request, movegen.list_moves(desk.table, self._kinds, free_shelf(desk)))
        return Moves(desk.listed_at, desk.listed_count)

    def cheapest_moves(self, jokers: int = MAX_JOKERS) -> Moves:
        """The legal moves with at most `jokers` jokers, but only one way to make each: with the fewest jokers."""
        desk, most = self._at_desk, min(max(jokers, 0), MAX_JOKERS)
        request = 8 * self._kinds + 2 + most
        if not self._is_shelved(request):
            self._shelve(request, movegen.list_cheapest(desk.table, self._kinds, most, free_shelf(desk)))
        return Moves(desk.listed_at, desk.listed_count)

    def random_move(self) -> Move:
        """One of `legal_moves()`, all equally likely, without the time that listing them takes."""
        desk = self._at_desk
        return unpack(draw_move(desk.table, self._kinds, next_word(desk), free_shelf(desk)))

    def joker_choices(self) -> JokerChoices:
        """Every distinct choice of cards to lay down."""
        self._check_choosing_jokers()
        desk = self._at_desk
        if not self._is_shelved(-1):
            self._shelve(-1, movegen.list_choices(desk.table.hand, desk.table.rules.jokers, free_shelf(desk)))
        return JokerChoices(desk.listed_at, desk.listed_count)

    # Where a move exists: its lows, with at most `jokers` jokers

    def _wild(self, action: int, jokers: int) -> int:
        if jokers <= 0 or not is_among(self._kinds, action, 1):
            return 0
        return min(jokers, legality.joker_allowance(self._table, action))

    def leadable(self, shape: int, length: int, jokers: int = 0) -> Values:
        table, pattern, wild = self._table, checked_pattern(shape, length), self._wild(Action.PLAY, jokers)
        if not self.leading or not is_among(self._kinds, Action.PLAY, wild):
            return Values(0)
        return Values(lows_within_reach(table.hand, pattern, wild, table.rules.values))

    def playable(self, jokers: int = 0) -> Values:
        table, wild = self._table, self._wild(Action.PLAY, jokers)
        if self.leading or not is_among(self._kinds, Action.PLAY, wild):
            return Values(0)
        return Values(legality.beating_lows(table, table.hand, wild, table.now.tide))

    def bombable(self, jokers: int = 0) -> Values:
        table, wild = self._table, self._wild(Action.BOMB, jokers)
        if not legality.may_bomb(table) or not is_among(self._kinds, Action.BOMB, wild):
            return Values(0)
        return Values(legality.bombing_lows(legality.top_bomb(table), table.hand, wild, table.rules.values))

    def turnable(self, take: Card, jokers: int = 0) -> Values:
        table, wild = self._table, self._wild(Action.TURN, jokers)
        if not legality.may_turn(table) or not is_among(self._kinds, Action.TURN, wild) or not take.bits & table.jokers:
            return Values(0)
        return Values(legality.turning_lows(table, take.bits, wild))

    # One move: from hand cards where possible, suit a first, and then from the lowest jokers

    def _build(self, action: int, like: int, low: int, take: int) -> Move:
        return unpack(movegen.cheapest_way(self._table, move_code(action, like, checked_value(low), take)))

    def lead(self, shape: int, length: int, low: int) -> Move:
        return self._build(Action.PLAY, checked_pattern(shape, length), low, 0)

    def play_at(self, low: int) -> Move:
        return self._build(Action.PLAY, self._table.now.formation, low, 0)

    def bomb_at(self, low: int) -> Move:
        return self._build(Action.BOMB, legality.top_bomb(self._table).pattern, low, 0)

    def turn_at(self, take: Card, low: int) -> Move:
        return self._build(Action.TURN, self._table.now.formation, low, take.bits)

    # Search and studies

    def imagine(self, me: Player, others: Player, chosen_jokers: bool = False) -> World:
        """A fresh guess at the hidden cards, in which `me` plays on for this seat and `others` for the rest.

        All guesses are equally likely, unless `chosen_jokers` lets `others` say which of their cards are the jokers.
        """
        forget_world(self._at_desk)
        return World(self._desk, next_word(self._at_desk) | 1, me._agent, others._agent, chosen_jokers)

    def preferred(self, kinds: int) -> Move:
        """In a study: the studied player's own choice among some kinds of move; `NO_MOVE` if none is legal."""
        return Player(self._agent).choose_move(self, kinds)

    def preferred_jokers(self) -> Cards:
        """In a study: the studied player's own jokers."""
        return Player(self._agent).choose_jokers(self)

    def __repr__(self) -> str:
        return f"View({position_json(self._table)})"
