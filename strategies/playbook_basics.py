"""What every playbook takes for granted: what a group is, which moves are worth counting, and who wins a tie."""

from onda_sim import Action, Cards, Kind, Move, Shape, Tide, Values, View

LONGEST_RUN = 4
MOST_LINES = 15
TIE_RANKS = 1 << 24  # above any `beginners_rank`
GOING_OUT = 1 << 56  # above any count


def groups(view: View, cards: Cards) -> int:
    """The fewest singles, sets and runs that some cards fall into. Where runs have one suit, it is the quick plan."""
    if view.rules.suited_runs:
        return cards.plays_needed()
    values, total, start = cards.values(), 0, 0
    for value in values:
        if value - 1 not in values:
            start = value
        if value + 1 not in values:
            stretch = cards.with_values(values.above(start - 1).below(value + 1))
            quick = stretch.plays_needed()  # it can miss a way only where sets and runs overlap
            total += fewest_groups(stretch) if quick > 2 and stretch.values(at_least=2) else quick
    return total


def fewest_groups(stretch: Cards) -> int:
    """For cards of consecutive values. Tries each value that is held twice both as a set and as the start of runs."""
    fewest = len(stretch)
    for choices in range(2 ** len(stretch.values(at_least=2))):
        count, ones, twos, threes = 0, 0, 0, 0  # the runs that can go on, by their length so far
        for value in stretch.values():
            held = stretch.count(value)
            new_twos = min(ones, held)
            new_threes = min(twos, held - new_twos)
            spare = max(held - ones - twos - threes, 0)
            ones, twos, threes = spare, new_twos, new_threes
            if held > 1:
                if choices % 2 and spare:
                    spare, ones = 1, 0  # the spare cards go as one set
                choices //= 2
            count += spare
        fewest = min(fewest, count)
    return fewest


def tide_after(view: View, move: Move) -> Tide:
    return view.other_tide if move.action == Action.TURN else view.tide


def strength(view: View, move: Move) -> int:
    """Of the move's lowest card: 1 for the worst value under the tide that the move leaves."""
    return move.low if tide_after(view, move) == Tide.HIGH else view.rules.values + 1 - move.low


def is_best_call(view: View, move: Move) -> bool:
    """False if the same cards make a stronger move of this kind, with the jokers called other values."""
    if move.jokers_used:
        for other in view.cheapest_moves():
            alike = other.action == move.action and other.shape == move.shape and other.length == move.length
            if alike and other.cards == move.cards and other.take == move.take:
                if strength(view, other) > strength(view, move):
                    return False
    return True


def beginners_rank(view: View, move: Move) -> int:
    """Lower for the move that a beginner thinks of first."""
    if move.action == Action.PASS:
        kind = 4
    elif move.length and not move.jokers_used:
        kind = 0 if move.action == Action.PLAY else 1 if move.action == Action.BOMB else 2
    elif move.action == Action.PLAY and move.jokers_used == 1 and move.cards_used:
        kind = 3
    else:
        kind = 5 if move.action == Action.PLAY else 6 if move.action == Action.BOMB else 7
    rank = (kind * 4 + move.jokers_used) * 8 + 7 - move.length
    rank = (rank * 32 + strength(view, move)) * 2 + (move.shape == Shape.RUN)
    return rank * 32 + (2 * move.take.value + int(move.take.suit) if move.take else 0)


def rating(view: View, move: Move, points: int) -> int:
    """Going out comes first, then the points, then the beginner's order."""
    return (points * TIE_RANKS if view.hand_after(move) else GOING_OUT) - beginners_rank(view, move)


def joker_rating(cards: Cards, points: int) -> int:
    """Between choices with equal points, the lowest cards go down."""
    rank = 0
    for card in cards:
        rank = 32 * rank + 2 * card.value + int(card.suit)
    return points * TIE_RANKS - rank


def other_kinds(move: Move) -> int:
    """The kinds of move that are left to a player who is told not to make this one."""
    if move.action == Action.TURN:
        return ~Kind.TURN.value
    return ~Kind.BOMB.value if move.action == Action.BOMB else Kind.PASS.value


def followed_lines(view: View) -> Values:
    """The numbers of the lines that a playbook's parameters let count."""
    numbers, only, skip = Values(2**MOST_LINES - 1), view.params.only, view.params.skip
    if only:
        return numbers.above(only - 1).below(only + 1)
    return numbers.below(view.params.lines + 1) - numbers.above(skip - 1).below(skip + 1)
