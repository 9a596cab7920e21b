"""Which moves the rules allow. `legal` judges one move in constant time."""

from ..jit.declare import jitable, jitable_rare
from ..jit.primitives import popcount, select
from . import moves as codes
from .cards import ALL_CARDS, SUIT_A, SUIT_B, Bitboard, Lane, add, remove, strays, value_bit, without_lowest
from .formations import better_lows, footprint, lows_within_reach, possible_lows, repeats_in_run
from .moves import LAY_JOKERS, Action, MoveCode, Packed, action_of, jokers_in, length_of, low_of
from .options import BombCard, RuleSet
from .patterns import Shape, pattern_cards, pattern_lows
from .state import LAYING_JOKERS, Observation


@jitable
def is_unusual(rules: RuleSet, code: MoveCode) -> bool:
    """Whether a move needs the general functions of `patterns`: it is no ordinary formation, or runs are suited."""
    return (code & rules.unusual_bits) != 0


@jitable
def top_bomb(observation: Observation) -> BombCard:
    return observation.rules.bombs[observation.now.bomb]


@jitable
def may_turn(observation: Observation) -> bool:
    return (observation.now.formation != 0) & (observation.now.turned == 0) & (observation.rules.turns != 0)


@jitable
def may_bomb(observation: Observation) -> bool:
    return (observation.now.formation != 0) & (observation.now.bombed == 0)


@jitable
def joker_limit(rules: RuleSet, action: int) -> int:
    return select(action == Action.BOMB, rules.max_jokers_per_bomb, rules.max_jokers_per_play)


@jitable
def joker_allowance(observation: Observation, action: int) -> int:
    """The most jokers that a move may spend."""
    if action == Action.TURN and not observation.rules.jokers_after_turn:
        return 0
    return min(max(popcount(observation.jokers) - (action == Action.TURN), 0), joker_limit(observation.rules, action))


@jitable
def joker_room(rules: RuleSet, pattern: MoveCode) -> int:
    """How many of a formation's cards may be jokers."""
    return length_of(pattern) - 1 + rules.all_joker_plays


@jitable
def _play_masks(rules: RuleSet, pattern: MoveCode) -> tuple[int, int]:
    suited = rules.suited_runs != 0 and codes.shape_of(pattern) == Shape.RUN
    return (SUIT_A, SUIT_B) if suited else (ALL_CARDS, ALL_CARDS)


@jitable
def suit_masks(observation: Observation, code: MoveCode) -> tuple[int, int]:
    """Two bitboards, within one of which a move's hand cards must lie."""
    if action_of(code) == Action.BOMB:
        return top_bomb(observation).masks[0], top_bomb(observation).masks[1]
    return _play_masks(observation.rules, code)


@jitable
def suits_fit(masks: tuple[int, int], cards: Bitboard) -> bool:
    return ((cards & ~masks[0]) == 0) | ((cards & ~masks[1]) == 0)


@jitable_rare
def _unusual_lows(one_mask: int, other_mask: int, cards: int, pattern: int, jokers: int, values: int) -> int:
    lows = pattern_lows(cards & one_mask, pattern, jokers, values)
    return lows | pattern_lows(cards & other_mask, pattern, jokers, values)


@jitable
def playing_lows(rules: RuleSet, cards: Bitboard, pattern: MoveCode, jokers: int) -> Lane:
    """The lows at which some cards and at most `jokers` jokers make a pattern, as a play or in a turn."""
    if jokers:
        jokers = min(jokers, joker_room(rules, pattern))
    if is_unusual(rules, pattern):
        one_mask, other_mask = _play_masks(rules, pattern)
        return _unusual_lows(one_mask, other_mask, cards, pattern, jokers, rules.values)
    return lows_within_reach(cards, pattern, jokers, rules.values)


@jitable
def beating_lows(observation: Observation, cards: Bitboard, jokers: int, tide: int) -> Lane:
    """The lows at which some cards and at most `jokers` jokers beat the table under a tide."""
    lying = observation.now.formation
    return playing_lows(observation.rules, cards, lying, jokers) & better_lows(low_of(lying), tide)


@jitable
def turning_lows(observation: Observation, take: Bitboard, jokers: int) -> Lane:
    return beating_lows(observation, add(observation.hand, take), jokers, observation.now.tide ^ 1)


@jitable
def bombing_lows(bomb: BombCard, cards: Bitboard, jokers: int, values: int) -> Lane:
    if jokers:
        jokers = min(jokers, bomb.most_jokers)
    if codes.is_variant(bomb.pattern):
        return _unusual_lows(bomb.masks[0], bomb.masks[1], cards, bomb.pattern, jokers, values) & bomb.lows
    lows = lows_within_reach(cards & bomb.masks[0], bomb.pattern, jokers, values)
    if bomb.masks[1] != bomb.masks[0]:
        lows |= lows_within_reach(cards & bomb.masks[1], bomb.pattern, jokers, values)
    return lows & bomb.lows


@jitable
def _jokers_fill_in(rules: RuleSet, move: Packed, jokers: Bitboard) -> bool:
    """Whether the jokers spent are the player's, and are as many as the hand cards leave places."""
    code, cards, spent = move
    missing = length_of(code) - popcount(cards)
    own_jokers = strays(spent, jokers) == 0 and popcount(spent) == missing == jokers_in(code)
    return own_jokers and missing <= min(joker_limit(rules, action_of(code)), joker_room(rules, code))


@jitable_rare
def _unusual_cards_fit(observation: Observation, code: MoveCode, cards: Bitboard, hand: Bitboard) -> bool:
    if low_of(code) == 0 or (codes.is_variant(code) and observation.now.formation == 0):  # such a pattern cannot be led
        return False
    in_deck = pattern_lows(ALL_CARDS, code, 0, observation.rules.values) & value_bit(low_of(code))
    own_cards = strays(cards, hand) == 0 and pattern_cards(cards, code) == cards
    return in_deck != 0 and own_cards and suits_fit(suit_masks(observation, code), cards)


@jitable
def _is_made_of(move: Packed, hand: Bitboard, jokers: Bitboard, observation: Observation) -> bool:
    """Whether the move's cards are the player's, and with its jokers make its formation."""
    (code, cards, spent), rules = move, observation.rules
    if is_unusual(rules, code):
        return _unusual_cards_fit(observation, code, cards, hand) and _jokers_fill_in(rules, move, jokers)
    if strays(cards, hand & footprint(code)) | repeats_in_run(cards, code):
        return False
    if ((length_of(code) - popcount(cards)) | spent | jokers_in(code)) == 0:
        return cards != 0
    in_deck = footprint(code) != 0 and (possible_lows(code, rules.values) & value_bit(low_of(code))) != 0
    return in_deck and _jokers_fill_in(rules, move, jokers)


@jitable
def _beats(code: MoveCode, lying: MoveCode, tide: int) -> bool:
    return codes.same_pattern(code, lying) and (better_lows(low_of(lying), tide) & value_bit(low_of(code))) != 0


@jitable
def legal(observation: Observation, move: Packed) -> bool:
    code, cards, spent = move
    action, take, now = action_of(code), codes.take_of(code), observation.now
    if code == 0:
        return now.formation != 0 and (cards | spent) == 0
    if action == Action.PLAY:
        made = take == 0 and _is_made_of(move, observation.hand, observation.jokers, observation)
        return made and (now.formation == 0 or _beats(code, now.formation, now.tide))
    if action == Action.TURN:
        one_own_joker = take != 0 and (without_lowest(take) | strays(take, observation.jokers)) == 0
        allowed = may_turn(observation) and one_own_joker and (spent == 0 or observation.rules.jokers_after_turn != 0)
        if code == codes.move_code(Action.TURN, 0, 0, take):
            return allowed and observation.rules.play_after_turn_optional != 0 and (cards | spent) == 0
        made = allowed and _is_made_of(move, add(observation.hand, take), remove(observation.jokers, take), observation)
        return made and _beats(code, now.formation, now.tide ^ 1)
    bomb = top_bomb(observation)
    allowed = action == Action.BOMB and take == 0 and may_bomb(observation) and codes.same_pattern(code, bomb.pattern)
    made = allowed and _is_made_of(move, observation.hand, observation.jokers, observation)
    return made and (bomb.lows & value_bit(low_of(code))) != 0 and suits_fit(suit_masks(observation, code), cards)


@jitable
def legal_jokers(observation: Observation, cards: Bitboard) -> bool:
    return strays(cards, observation.hand) == 0 and popcount(cards) == observation.rules.jokers


@jitable
def legal_choice(observation: Observation, choice: Packed) -> bool:
    """Whether a joker choice or a move, whichever is due, is legal."""
    if observation.now.phase == LAYING_JOKERS:
        return choice[0] == LAY_JOKERS and legal_jokers(observation, choice[1])
    return choice[0] >= 0 and legal(observation, choice)
