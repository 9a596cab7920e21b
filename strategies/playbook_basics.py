"""What playbooks and checklists take for granted: what a group is, which moves to weigh, and who wins a tie."""

from onda_sim import Action, Cards, Kind, Move, Shape, Tide, Values, View

LONGEST_RUN = 4
MOST_LINES = 15
TIE_RANKS = 1 << 24  # above any `beginners_rank`
GOING_OUT = 1 << 56  # above any count


def groups(view: View, cards: Cards) -> int:
    """The fewest singles, sets and runs that some cards fall into. Where runs have one suit, it is the quick plan."""
    return cards.plays_needed() if view.rules.suited_runs else fewest_groups(cards)


def fewest_groups(cards: Cards) -> int:
    return len(cards.groups())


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


def plays_or_bombs(view: View, move: Move) -> bool:
    return not view.leading and move.action in (Action.PLAY, Action.BOMB)


def small_print_rank(view: View, move: Move) -> int:
    """For a checklist's last ties: the most cards, a set before a run, a play before a bomb, the lowest joker taken."""
    rank = 2 * (7 - move.length) + (move.shape == Shape.RUN)
    rank = 2 * rank + (move.action == Action.BOMB)
    return 32 * rank + (2 * move.take.value + int(move.take.suit) if move.take else 0)


def checklist_rank(view: View, move: Move, line: int, tie: int) -> int:
    """Lowest for the move to make. `line` is the first that it fits, or -1: then only a lead or a pass will do."""
    if line < 0:
        line = MOST_LINES if view.leading or move.action == Action.PASS else MOST_LINES + 1
    return (line << 48) + 1024 * tie + small_print_rank(view, move)


def in_order(first: int, second: int, third: int, fourth: int = 0) -> int:
    """One number that sorts by each of some small ones in turn."""
    return ((first * 64 + second) * 64 + third) * 64 + fourth


def follows(view: View, line: int) -> bool:
    """Whether a checklist's parameters let this line count."""
    return line != view.params.skip and (view.params.among == 0 or (view.params.among >> line) % 2 == 1)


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
