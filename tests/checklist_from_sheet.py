"""The checklist, for the default rules. A model wrote it from the printed card alone.

Each comment that starts with "Choice" marks a place where the card left one open.
"""

from functools import cache

from onda_sim import PASS, Action, Tide

ENDS = (1, 15)


def values_of(cards):
    return tuple(sorted(card.value for card in cards))


@cache
def sort_hand(values):
    """Split sorted values into the fewest singles, sets and runs."""
    if not values:
        return ()
    low = values[0]
    sets = [(low,) * n for n in range(values.count(low), 0, -1)]
    runs = [tuple(range(low, low + n)) for n in (4, 3, 2) if all(low + i in values for i in range(n))]
    sorts = []
    for group in sets + runs:
        rest = list(values)
        for value in group:
            rest.remove(value)
        sorts.append((group, *sort_hand(tuple(rest))))
    # Choice: of equally short sorts, the one with most singles, as jokers come from those; then the first found.
    return min(sorts, key=lambda groups: (len(groups), -sum(len(group) == 1 for group in groups)))


def choose_jokers(view):
    hand, jokers = list(view.hand), []
    # Choice: one joker at a time, sorting again in between, so what is left of a broken pair counts as a single.
    for _ in range(view.rules.jokers):
        # Choice: a "single" is a group of one in the sort, and not any card that is without a twin.
        # Choice: "never a 1 or 15" holds for a broken group too, so a pair of 15s is skipped.
        # Choice: of the smallest groups, the card nearest to 8 goes, even from the middle of a run.
        # Choice: of two equally near, the lower; of two suits, the first.
        groups = sort_hand(values_of(hand))
        *_, value = min((len(group), abs(v - 8), v) for group in groups for v in group if v not in ENDS)
        jokers.append(next(card for card in hand if card.value == value))
        hand.remove(jokers[-1])
    return jokers


def strength(view, move):
    """How good the move's best card is: 15 for the best value, 1 for the worst."""
    # Choice: a turn is judged under the new tide, and a run by its best card, so 13 14 15 "plays the best value".
    tide = view.other_tide if move.action == Action.TURN else view.tide
    return move.low + len(move.counts) - 1 if tide == Tide.HIGH else 16 - move.low


def tie_order(view, move):
    # Choice: a whole group is any move after which the hand, sorted afresh, has fewer groups, with jokers or without.
    # After a turn that hand includes the joker taken, unless it was played.
    whole = len(sort_hand(values_of(view.hand_after(move)))) < len(sort_hand(values_of(view.hand)))
    # Choice: the joker taken in a turn does not count as a joker spent. "Most cards" counts jokers too.
    return -move.jokers_used, whole, move.length, move.action == Action.BOMB, strength(view, move)


def choose_move(view):
    moves = [move for move in view.legal_moves() if move.action != Action.PASS]
    lines = (
        # Choice: going out is emptying the hand, by any move and whatever jokers are left.
        lambda move: not len(view.hand_after(move)),
        # Choice: only hand cards are "spent": a joker may stand for a 1 or 15, and may be led alone.
        lambda move: view.leading and not any(card.value in ENDS for card in move.cards),
        # Choice: a lead is a "play", so a leader who cannot follow line 1 comes here. A turn is not a "play".
        # Choice: 1s and 15s may be spent here, and so may jokers beside a hand card.
        lambda move: move.action != Action.TURN and len(move.cards) > 0,
        lambda move: move.action == Action.TURN and strength(view, move) == 15,
        # Choice: four hand cards or fewer, jokers not counted, for any opponent, even one who has passed.
        # Choice: "anything" includes jokers alone, in spite of the "never" in line 2.
        lambda move: view.shortest_opposing_hand <= 4,
    )
    for line in lines:
        if allowed := [move for move in moves if line(move)]:
            # Choice: of moves still tied (suits, set or run, which joker to spend or take), the first listed.
            return max(allowed, key=lambda move: tie_order(view, move))
    return PASS
