"""A point count of 10 lines that a person can follow: make the move with the most points.

`lines=3` follows the first three lines, `skip=4` all but line 4, and `only=2:base=tidy` gives line 2 to `tidy`.
"""

import playbook_library as library
from playbook_basics import followed_lines, is_best_call, joker_rating, other_kinds, rating

from onda_sim import NO_CARDS, NO_MOVE, Cards, Move, View

PARAMS = {"lines": 10, "skip": 0, "only": 0, "base": "greedy"}


def line_1(view: View, cards: Cards) -> int:
    """Lay down as jokers cards from 4 to 12 if you can: those that leave you the fewest groups, and between equals
    those nearest to 8."""
    return library.fewest_groups_from_4(view, cards)


def line_2(view: View, move: Move) -> int:
    """Turn the tide when you then play the best value (1 at low tide, 15 at high tide): such a turn counts +8."""
    each = 8 if library.plays_the_best(view, move) else 0
    return each * library.turning(view, move)


def line_3(view: View, move: Move) -> int:
    """Bomb when it leaves you no more groups than before: such a bomb counts +7."""
    each = 7 if library.adds_no_group(view, move) else 0
    return each * library.bombing(view, move)


def line_4(view: View, move: Move) -> int:
    """Count +8 for each group fewer in your hand."""
    return 8 * library.fewer_groups(view, move)


def line_5(view: View, move: Move) -> int:
    """Count +7 for each card fewer in your hand."""
    return 7 * library.fewer_cards(view, move)


def line_6(view: View, move: Move) -> int:
    """Count -3 for each 1 or 15 fewer in your hand, or +5 each if the tide was turned earlier in this trick."""
    each = 5 if library.already_turned(view, move) else -3
    return each * library.outermost_cards(view, move)


def line_7(view: View, move: Move) -> int:
    """Count -8 for each joker that you play or turn with, but nothing if the move leaves you one group at most (here
    your remaining jokers may fill gaps in a run)."""
    each = 0 if library.leaves_one_play(view, move) else -8
    return each * library.spending_jokers(view, move)


def line_8(view: View, move: Move) -> int:
    """Count +4 for each of the values 8, 13 and 15 that your best card played reaches or passes (at low tide 8, 3 and
    1, going down), or +1 each if you lead."""
    each = 1 if library.leading(view, move) else 4
    return each * library.playing_strong(view, move)


def line_9(view: View, move: Move) -> int:
    """Count -3 for each 1, 2, 3, 13, 14 or 15 fewer in your hand."""
    return -3 * library.end_cards(view, move)


def line_10(view: View, move: Move) -> int:
    """Count -3 for each card that you put on the table, jokers included, or +3 each if an opponent holds 4 cards or
    fewer."""
    each = 3 if library.someone_has_4(view, move) else -3
    return each * library.long_plays(view, move)


def points(view: View, move: Move) -> int:
    lines, total = followed_lines(view), 0
    if 2 in lines:
        total += line_2(view, move)
    if 3 in lines:
        total += line_3(view, move)
    if 4 in lines:
        total += line_4(view, move)
    if 5 in lines:
        total += line_5(view, move)
    if 6 in lines:
        total += line_6(view, move)
    if 7 in lines:
        total += line_7(view, move)
    if 8 in lines:
        total += line_8(view, move)
    if 9 in lines:
        total += line_9(view, move)
    if 10 in lines:
        total += line_10(view, move)
    return total


def choose_jokers(view: View) -> Cards:
    if view.params.only and view.params.only != 1:
        return view.params.base.choose_jokers(view)
    best, highest = NO_CARDS, -(2**62)
    for cards in view.joker_choices():
        rated = joker_rating(cards, line_1(view, cards) if 1 in followed_lines(view) else 0)
        if rated > highest:
            best, highest = cards, rated
    return best


def choose_move(view: View) -> Move:
    best, highest = NO_MOVE, -(2**62)
    for move in view.cheapest_moves():
        rated = rating(view, move, points(view, move))
        if rated > highest and is_best_call(view, move):
            best, highest = move, rated
    return as_advice(view, best) if view.params.only and best else best


def as_advice(view: View, best: Move) -> Move:
    """`base` hears one line: it makes a move that gets plus points, and shuns a move that gets minus points."""
    own = view.params.base.choose_move(view)
    if not view.hand_after(own):
        return own
    own_points = points(view, own)
    if points(view, best) > max(own_points, 0):
        return best
    if own_points < 0 and (other := view.params.base.choose_move(view, other_kinds(own))):
        return other
    return own
