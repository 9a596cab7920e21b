"""Which moves the rules allow. `legal` judges one move in constant time."""

from ..jit.declare import jitable
from ..jit.primitives import popcount
from .cards import add, remove, strays, value_bit, without_lowest
from .formations import better_lows, footprint, lows_within_reach, possible_lows, repeats_in_run
from .moves import LAY_JOKERS, Action, Packed, action_of, jokers_in, length_of, low_of, same_pattern, take_of
from .state import LAYING_JOKERS, BombCard, Observation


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
def joker_allowance(observation: Observation, action: int) -> int:
    """The most jokers that a move may spend."""
    if action == Action.TURN and not observation.rules.jokers_after_turn:
        return 0
    return min(max(popcount(observation.jokers) - (action == Action.TURN), 0), observation.rules.max_jokers_per_play)


@jitable
def beating_lows(observation: Observation, cards: int, jokers: int, tide: int) -> int:
    """The lows at which some cards and at most `jokers` jokers beat the table under a tide."""
    lying = observation.now.formation
    return lows_within_reach(cards, lying, jokers, observation.rules.values) & better_lows(low_of(lying), tide)


@jitable
def turning_lows(observation: Observation, take: int, jokers: int) -> int:
    return beating_lows(observation, add(observation.hand, take), jokers, observation.now.tide ^ 1)


@jitable
def bombing_lows(bomb: BombCard, cards: int, jokers: int, values: int) -> int:
    lows = lows_within_reach(cards & bomb.masks[0], bomb.pattern, jokers, values)
    if bomb.masks[1] != bomb.masks[0]:
        lows |= lows_within_reach(cards & bomb.masks[1], bomb.pattern, jokers, values)
    return lows & bomb.lows


@jitable
def suits_fit(bomb: BombCard, cards: int) -> bool:
    return (cards & ~bomb.masks[0] == 0) | (cards & ~bomb.masks[1] == 0)


@jitable
def _is_made_of(move: Packed, hand: int, jokers: int, observation: Observation) -> bool:
    """The move's cards are the player's, and with its jokers they make its formation."""
    code, cards, spent = move
    missing = length_of(code) - popcount(cards)
    if strays(cards, hand & footprint(code)) | repeats_in_run(cards, code):
        return False
    if missing | spent | jokers_in(code) == 0:
        return cards != 0
    in_deck = footprint(code) != 0 and possible_lows(code, observation.rules.values) & value_bit(low_of(code)) != 0
    own_jokers = strays(spent, jokers) == 0 and popcount(spent) == missing == jokers_in(code)
    return in_deck and own_jokers and missing <= observation.rules.max_jokers_per_play


@jitable
def _beats(code: int, lying: int, tide: int) -> bool:
    return same_pattern(code, lying) and better_lows(low_of(lying), tide) & value_bit(low_of(code)) != 0


@jitable
def legal(observation: Observation, move: Packed) -> bool:
    code, cards, spent = move
    action, take, now = action_of(code), take_of(code), observation.now
    if code == 0:
        return now.formation != 0 and cards | spent == 0
    if action == Action.PLAY:
        made = take == 0 and _is_made_of(move, observation.hand, observation.jokers, observation)
        return made and (now.formation == 0 or _beats(code, now.formation, now.tide))
    if action == Action.TURN:
        one_own_joker = take != 0 and without_lowest(take) | strays(take, observation.jokers) == 0
        allowed = may_turn(observation) and one_own_joker and (spent == 0 or observation.rules.jokers_after_turn != 0)
        made = allowed and _is_made_of(move, add(observation.hand, take), remove(observation.jokers, take), observation)
        return made and _beats(code, now.formation, now.tide ^ 1)
    bomb = top_bomb(observation)
    made = (
        action == Action.BOMB
        and take == 0
        and may_bomb(observation)
        and _is_made_of(move, observation.hand, observation.jokers, observation)
    )
    return (
        made
        and same_pattern(code, bomb.pattern)
        and bomb.lows & value_bit(low_of(code)) != 0
        and suits_fit(bomb, cards)
    )


@jitable
def legal_jokers(observation: Observation, cards: int) -> bool:
    return strays(cards, observation.hand) == 0 and popcount(cards) == observation.rules.jokers


@jitable
def legal_choice(observation: Observation, choice: Packed) -> bool:
    """A joker choice or a move, whichever is due."""
    if observation.now.phase == LAYING_JOKERS:
        return choice[0] == LAY_JOKERS and legal_jokers(observation, choice[1])
    return choice[0] >= 0 and legal(observation, choice)
