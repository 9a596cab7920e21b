"""The view: all that the player to move may know, and nothing else."""

from typing import Any

from ..formats.position import position_json
from ..game import legality, movegen
from ..game.cards import Bitboard, Lane, add, gather, remove
from ..game.dealing import take_from, unseen_cards
from ..game.formations import Tide
from ..game.moves import Action, Kind, MoveCode, is_among, move_code
from ..game.odds import chance_beaten
from ..game.options import MAX_JOKERS
from ..game.random_move import draw_move
from ..game.rng import as_fraction
from ..game.state import LAYING_JOKERS, Observation
from ..jit.declare import value_class
from ..jit.primitives import Address, as_enum, at, high_product, parameters_at, popcount, select, text_word, words
from . import context as memory
from .asking import consult
from .cards import Card, Cards, Values, cards_under, checked_pattern, checked_value, is_other_pattern
from .context import ASK_JOKERS, HELD, BotHandle, DecisionContext, free_buffer, next_word
from .facts import Facts
from .inference import LikelyWorld, first_likely_world
from .moves import NO_MOVE, Formation, History, JokerChoices, Move, Moves, unpack
from .public import Bomb, GameRules, Others, Seat
from .sieve import CHEAPEST_WAY, LIST_ALL, LIST_CHEAPEST, LIST_WAYS, LOWS, sift
from .world import World, forget_world


@value_class
class Player:
    """Another strategy, named by a text entry of `PARAMS`."""

    _bot: int

    def choose_move(self, view: "View", kinds: int = Kind.ANY.value) -> Move:
        """What this player would do in the view's place, among some kinds of move; `NO_MOVE` if none is legal."""
        kinds = (kinds | HELD) & view._kinds
        return unpack(consult(view._at_context, self._bot, kinds)) if kinds & Kind.ANY else NO_MOVE

    def choose_jokers(self, view: "View") -> Cards:
        view._check_choosing_jokers()
        return Cards(consult(view._at_context, self._bot, ASK_JOKERS)[1])


@value_class
class View:
    _context: int
    _bot: int
    _kinds: int  # a study may narrow the legal moves to some kinds, and a condition may hide more: see `HELD`

    @property
    def _at_context(self) -> DecisionContext:
        return at(DecisionContext, self._context)

    @property
    def _observed_at(self) -> Address:
        return self._context + memory.OBSERVATION_OFFSET

    @property
    def _observation(self) -> Observation:
        return memory.observation_of(self._at_context)

    def _cards(self, bits: Bitboard) -> Cards:
        return cards_under(self._observation.rules, bits)

    # Own cards

    @property
    def hand(self) -> Cards:
        """The own hand cards. While the jokers are chosen, the whole deal."""
        return self._cards(self._observation.hand)

    @property
    def hand_size(self) -> int:
        return popcount(self._observation.hand)

    @property
    def jokers(self) -> Cards:
        return self._cards(self._observation.jokers)

    @property
    def jokers_left(self) -> int:
        return popcount(self._observation.jokers)

    def hand_after(self, move: Move) -> Cards:
        return self._cards(remove(add(self._observation.hand, move.take.bits), move._cards))

    def jokers_after(self, move: Move) -> Cards:
        return self._cards(remove(remove(self._observation.jokers, move.take.bits), move._jokers))

    # The trick. `& 1` changes nothing, but tells LLVM the range.

    @property
    def table(self) -> Formation:
        return Formation(self._observation.now.formation)

    @property
    def leading(self) -> bool:
        return self._observation.now.formation == 0

    @property
    def tide(self) -> Tide:
        return as_enum(Tide, self._observation.now.tide & 1)

    @property
    def other_tide(self) -> Tide:
        return as_enum(Tide, self._observation.now.tide ^ 1)

    @property
    def turned(self) -> bool:
        return self._observation.now.turned & 1 != 0

    @property
    def bombed(self) -> bool:
        return self._observation.now.bombed & 1 != 0

    @property
    def bomb(self) -> Bomb:
        return Bomb(self._observed_at, self._observation.now.bomb)

    def coming_bomb(self, steps: int) -> Bomb:
        """The bomb card `steps` below the top one."""
        index, count = self._observation.now.bomb + steps, self._observation.rules.bomb_count
        index = select(index < count, index, index - count)  # spares most calls a division
        return Bomb(self._observed_at, index if 0 <= index < count else index % max(count, 1))

    # The round and the game

    @property
    def seat(self) -> int:
        return self._observation.now.seat

    @property
    def first_leader(self) -> int:
        return self._observation.now.first_leader

    @property
    def trick(self) -> int:
        return self._observation.now.trick

    @property
    def round(self) -> int:
        return self._observation.round_number

    @property
    def score(self) -> int:
        return self._observation.scores[self._observation.now.seat]

    @property
    def others(self) -> Others:
        return Others(self._observed_at, 1)

    def player(self, seat: int) -> Seat:
        if seat < 0 or seat >= self._observation.rules.players:
            raise IndexError("there is no such seat")
        return Seat(self._observed_at, seat)

    @property
    def shortest_opposing_hand(self) -> int:
        shortest = self._observation.rules.hand_size
        for other in self.others:
            shortest = min(shortest, other.hand_size)
        return shortest

    @property
    def opponents_in_trick(self) -> int:
        return popcount(self._observation.now.in_trick) - 1

    @property
    def seen(self) -> Cards:
        """Every card played face up this round."""
        return self._cards(self._observation.now.seen)

    @property
    def unseen(self) -> Cards:
        """Every card whose place the player does not know."""
        return self._cards(unseen_cards(self._observation))

    @property
    def history(self) -> History:
        return History(0, self._observation.now.move_count, self._observed_at)

    @property
    def rules(self) -> GameRules:
        return GameRules(self._observed_at)

    @property
    def params(self) -> Any:
        return parameters_at(at(BotHandle, self._bot).parameters)

    def random(self) -> float:
        """A seeded draw, uniform in [0, 1)."""
        return as_fraction(next_word(self._at_context))

    def random_below(self, count: int) -> int:
        """A seeded draw, uniform in 0 to `count` - 1."""
        if count < 1:
            raise ValueError("random_below needs a count of at least 1")
        return high_product(next_word(self._at_context), count)

    def random_cards(self, cards: Cards, count: int) -> Cards:
        """So many of some cards, each copy equally likely; all of them if there are fewer."""
        return Cards(gather(take_from(cards.bits, min(max(count, 0), len(cards)), next_word(self._at_context))))

    # Looking at a move

    def facts(self, move: Move) -> Facts:
        return Facts(self._observed_at, move._code, move._cards, move._jokers)

    def chance_beaten(self, move: Move) -> float:
        """The chance that someone still in the trick can beat it with a plain play, if unseen cards lie at random."""
        return chance_beaten(self._observation, move._code, free_buffer(self._at_context))

    def note(self, text: str) -> None:
        """Name the rule behind this decision, for replays and reviews."""
        word = text_word(text)
        if word < 0:
            raise ValueError("a compiled note is a constant text")
        self._swap_note(word)

    def _swap_note(self, word: int) -> int:
        notebook = self._at_context.notebook
        if not notebook:
            return 0
        notes, place = words(notebook), memory.note_place(self._observation)
        before, notes[place] = notes[place], word
        return before

    # All the choices

    def _sift(self, request: int, code: MoveCode, jokers: int) -> int:
        return sift(self._at_context, request, self._kinds, code, jokers)

    def _is_listed(self, request: int) -> bool:
        """Whether this list was the last one made, so that asking for it twice in a row lists it once."""
        return self._at_context.buffer_used > 0 and self._at_context.listed_request == request

    def _keep_list(self, request: int, count: int) -> None:
        context = self._at_context
        context.listed_request, context.listed_count = request, count
        context.listed_at = free_buffer(context) - self._context
        context.buffer_used += count

    def _check_choosing_jokers(self) -> None:
        if self._observation.now.phase != LAYING_JOKERS:
            raise ValueError("the jokers are already laid down")

    def legal_moves(self) -> Moves:
        context, request = self._at_context, 16 * self._kinds + 1
        if not self._is_listed(request):
            if self._kinds & HELD:
                self._keep_list(request, self._sift(LIST_ALL, 0, 0))
            else:
                self._keep_list(request, movegen.list_moves(self._observation, self._kinds, free_buffer(context)))
        return Moves(self._context + context.listed_at, context.listed_count)

    def cheapest_moves(self, jokers: int = MAX_JOKERS) -> Moves:
        """The legal moves with at most `jokers` jokers, but only one way to make each: with the fewest jokers."""
        return self._cheapest_moves(jokers, False)

    def _cheapest_moves(self, jokers: int, thrifty: bool) -> Moves:
        context, most = self._at_context, min(max(jokers, 0), MAX_JOKERS)
        request = 16 * self._kinds + 2 + most + 8 * thrifty
        if not self._is_listed(request):
            if self._kinds & HELD:
                count = self._sift(LIST_CHEAPEST, 0, most)
            else:
                count = movegen.list_cheapest(self._observation, self._kinds, most, thrifty, free_buffer(context))
            self._keep_list(request, count)
        return Moves(self._context + context.listed_at, context.listed_count)

    def ways(self, move: Move) -> Moves:
        """A legal move, and those that differ from it only in their suits and in the jokers that they spend."""
        if not legality.legal(self._observation, move._packed()):
            raise ValueError("view.ways needs a legal move")
        context = self._at_context
        if self._kinds & HELD:
            self._keep_list(0, self._sift(LIST_WAYS, move._code, 0))
        else:
            self._keep_list(0, movegen.list_ways(self._observation, move._code, free_buffer(context)))
        return Moves(self._context + context.listed_at, context.listed_count)

    def random_move(self) -> Move:
        """One of `legal_moves()`, all equally likely, without the time that listing them takes."""
        context = self._at_context
        if self._kinds & HELD:
            count = self._sift(LIST_ALL, 0, 0)
            return unpack(movegen.get(free_buffer(context), high_product(next_word(context), count)))
        return unpack(draw_move(self._observation, self._kinds, next_word(context), free_buffer(context)))

    def joker_choices(self) -> JokerChoices:
        """Every distinct choice of cards to lay down."""
        self._check_choosing_jokers()
        context, jokers = self._at_context, self._observation.rules.jokers
        if not self._is_listed(-1):
            self._keep_list(-1, movegen.list_choices(self._observation.hand, jokers, free_buffer(context)))
        return JokerChoices(self._context + context.listed_at, context.listed_count)

    def joker_choices_among(self, cards: Cards) -> JokerChoices:
        """Those of `joker_choices()` that lie within some of the dealt cards."""
        self._check_choosing_jokers()
        context, jokers = self._at_context, self._observation.rules.jokers
        self._keep_list(0, movegen.list_choices(cards.bits & self._observation.hand, jokers, free_buffer(context)))
        return JokerChoices(self._context + context.listed_at, context.listed_count)

    # Where a move exists: its lows, with at most `jokers` jokers

    def _wild(self, action: int, jokers: int) -> int:
        if jokers <= 0 or not is_among(self._kinds, action, 1):
            return 0
        return min(jokers, legality.joker_allowance(self._observation, action))

    def _lows(self, lows: Lane, action: int, like: MoveCode, take: Bitboard, wild: int) -> Values:
        if self._kinds & HELD:
            lows &= self._sift(LOWS, move_code(action, like, 0, take), wild)
        return Values(lows)

    def leadable(self, shape: int, length: int, jokers: int = 0) -> Values:
        if is_other_pattern(shape, length):
            return Values(0)
        observation, pattern, wild = self._observation, checked_pattern(shape, length), self._wild(Action.PLAY, jokers)
        if not self.leading or not is_among(self._kinds, Action.PLAY, wild):
            return Values(0)
        lows = legality.playing_lows(observation.rules, observation.hand, pattern, wild)
        return self._lows(lows, Action.PLAY, pattern, 0, wild)

    def playable(self, jokers: int = 0) -> Values:
        observation, wild = self._observation, self._wild(Action.PLAY, jokers)
        if self.leading or not is_among(self._kinds, Action.PLAY, wild):
            return Values(0)
        lows = legality.beating_lows(observation, observation.hand, wild, observation.now.tide)
        return self._lows(lows, Action.PLAY, observation.now.formation, 0, wild)

    def bombable(self, jokers: int = 0) -> Values:
        observation, wild = self._observation, self._wild(Action.BOMB, jokers)
        if not legality.may_bomb(observation) or not is_among(self._kinds, Action.BOMB, wild):
            return Values(0)
        bomb = legality.top_bomb(observation)
        lows = legality.bombing_lows(bomb, observation.hand, wild, observation.rules.values)
        return self._lows(lows, Action.BOMB, bomb.pattern, 0, wild)

    def turnable(self, take: Card, jokers: int = 0) -> Values:
        observation, wild = self._observation, self._wild(Action.TURN, jokers)
        allowed = legality.may_turn(observation) and is_among(self._kinds, Action.TURN, wild)
        if not allowed or not take.bits & observation.jokers:
            return Values(0)
        lows = legality.turning_lows(observation, take.bits, wild)
        return self._lows(lows, Action.TURN, observation.now.formation, take.bits, wild)

    # One move: from hand cards where possible, suit a first, and then from the lowest jokers

    def _build(self, action: int, like: MoveCode, low: int, take: Bitboard) -> Move:
        code = move_code(action, like, checked_value(low), take)
        if self._kinds & HELD and self._sift(CHEAPEST_WAY, code, 0):
            return unpack(movegen.get(free_buffer(self._at_context), 0))
        return unpack(movegen.cheapest_way(self._observation, code))

    def lead(self, shape: int, length: int, low: int) -> Move:
        return self._build(Action.PLAY, checked_pattern(shape, length), low, 0)

    def play_at(self, low: int) -> Move:
        return self._build(Action.PLAY, self._observation.now.formation, low, 0)

    def bomb_at(self, low: int) -> Move:
        return self._build(Action.BOMB, legality.top_bomb(self._observation).pattern, low, 0)

    def turn_at(self, take: Card, low: int) -> Move:
        return self._build(Action.TURN, self._observation.now.formation, low, take.bits)

    def turn_without_play(self, take: Card) -> Move:
        """The turn that takes this joker and plays nothing. It is legal only where `rules.play_after_turn_optional`."""
        return Move(move_code(Action.TURN, 0, 0, take.bits), 0, 0)

    # Search and studies

    def imagine(self, me: Player, others: Player, chosen_jokers: bool = False) -> World:
        """A fresh guess at the hidden cards, in which `me` plays on for this seat and `others` for the rest.

        All guesses are equally likely, unless `chosen_jokers` lets `others` say which of their cards are the jokers.
        """
        forget_world(self._at_context)
        return World(self._context, next_word(self._at_context) | 1, me._bot, others._bot, chosen_jokers)

    def infer(self, me: Player, others: Player) -> LikelyWorld:
        """Like `imagine`, but favours the cards with which `others` would have played as the other seats did.

        `world.next()` gives the next guess, at a small part of the cost of the first.
        """
        return first_likely_world(self.imagine(me, others, True))

    @property
    def _deciding_bot(self) -> Address:
        return at(BotHandle, self._bot).studied or self._bot

    def _own_player(self) -> Player:
        return Player(self._deciding_bot)

    def preferred(self, kinds: int) -> Move:
        """In a study: the studied player's own choice among some kinds of move; `NO_MOVE` if none is legal."""
        return self._own_player().choose_move(self, kinds)

    def preferred_jokers(self) -> Cards:
        """In a study: the studied player's own jokers."""
        return self._own_player().choose_jokers(self)

    def __repr__(self) -> str:
        return f"View({position_json(self._observation)})"
