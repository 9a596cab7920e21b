"""11 lines to follow: make a move that fits the first line that any move fits.

`onda run playbook` wrote this file. Its sheet prints the sentences below, and explains their words.
`skip=4` follows all but line 4, and `among`, unless it is 0, has a bit for each line that counts.
"""

from playbook_basics import checklist_rank, follows, in_order, is_best_call, joker_rating, plays_or_bombs
from playbook_library import fewest_groups_from_3

from onda_sim import NO_CARDS, NO_MOVE, Action, Cards, Move, View

PARAMS = {"skip": 0, "among": 0}
DECK = 15  # the highest value, as the sentences have it


def line_1(view: View, cards: Cards) -> int:
    """Lay down as jokers cards from 3 to 13 if you can: those that leave you the fewest groups, and between equals
    those nearest to 8."""
    return fewest_groups_from_3(view, cards)


def line_2(view: View, move: Move) -> bool:
    """Empty your hand if you can."""
    return not view.hand_after(move)


def line_3(view: View, move: Move) -> bool:
    """Make a lead that uses up no 1 or 15, if it is one of the first three tricks."""
    facts = view.facts(move)
    return view.leading and facts.trick <= 2 and facts.outermost_cards <= 0


def line_4(view: View, move: Move) -> bool:
    """Make a lead that leaves you no joker, if you hold at most 5 cards."""
    facts = view.facts(move)
    return view.leading and facts.hand_cards <= 5 and facts.jokers_after <= 0


def line_5(view: View, move: Move) -> bool:
    """Bomb if it is the first trick and the table shows at most 2 cards."""
    facts = view.facts(move)
    return move.action == Action.BOMB and facts.trick <= 0 and facts.table_cards <= 2


def line_6(view: View, move: Move) -> bool:
    """Bomb if it is the fourth trick or later."""
    facts = view.facts(move)
    return move.action == Action.BOMB and facts.trick >= 3


def line_7(view: View, move: Move) -> bool:
    """Make a play or a bomb that leaves you at most 1 group and has the best value (15 at high tide, 1 at low)."""
    facts = view.facts(move)
    return plays_or_bombs(view, move) and facts.groups_after <= 1 and facts.from_best <= 0


def line_8(view: View, move: Move) -> bool:
    """Make a play or a bomb that takes at most 1 wild joker."""
    facts = view.facts(move)
    return plays_or_bombs(view, move) and facts.jokers_used <= 1


def line_9(view: View, move: Move) -> bool:
    """Turn the tide with a play that has the best value (15 at high tide, 1 at low) and adds no group."""
    facts = view.facts(move)
    return move.action == Action.TURN and facts.from_best <= 0 and facts.groups_shed >= 0


def line_10(view: View, move: Move) -> bool:
    """Turn the tide if an opponent holds at most 4 cards."""
    facts = view.facts(move)
    return move.action == Action.TURN and facts.shortest_hand <= 4


def line_11(view: View, move: Move) -> bool:
    """Play or bomb if an opponent holds at most 4 cards."""
    facts = view.facts(move)
    return plays_or_bombs(view, move) and facts.shortest_hand <= 4


def ties(view: View, move: Move) -> int:
    """Of several moves that fit, make the one that costs the fewest jokers, then leaves you the fewest groups, then has
    the most cards, then is strongest."""
    facts = view.facts(move)
    return in_order(facts.jokers_spent, facts.groups_after, -facts.length, facts.from_best)


LINES = [
    ("Laying down jokers", line_1),
    ("Going out", line_2),
    ("Leading", line_3),
    ("Leading", line_4),
    ("Following", line_5),
    ("Following", line_6),
    ("Following", line_7),
    ("Following", line_8),
    ("Following", line_9),
    ("Following", line_10),
    ("Following", line_11),
]
# Each answer as a sentence that can be used alone, and the lines that it sums up.
ANSWERS = {
    "jokers": (
        "Lay down as jokers cards from 3 to 13 if you can: those that leave you the fewest groups, and "
        "between equals those nearest to 8.",
        [1],
    ),
    "tide": (
        "Rather than turn, make a play or bomb that takes at most 1 wild joker; failing that, turn if your "
        "play then has the best value (15 at high tide, 1 at low) and adds no group, or if an opponent holds "
        "at most 4 cards.",
        [8, 9, 10],
    ),
    "bombs": (
        "Never save a bomb for later, but weigh it like any other play: when you have a play or bomb that "
        "takes at most 1 wild joker, make the one that costs the fewest jokers, then leaves you the fewest "
        "groups, then has the most cards, then is strongest.",
        [8],
    ),
}
NOTES = tuple(f"line {number}" for number in range(1, len(LINES) + 1))


def first_fit(view: View, move: Move) -> int:
    if follows(view, 2) and line_2(view, move):
        return 2
    if follows(view, 3) and line_3(view, move):
        return 3
    if follows(view, 4) and line_4(view, move):
        return 4
    if follows(view, 5) and line_5(view, move):
        return 5
    if follows(view, 6) and line_6(view, move):
        return 6
    if follows(view, 7) and line_7(view, move):
        return 7
    if follows(view, 8) and line_8(view, move):
        return 8
    if follows(view, 9) and line_9(view, move):
        return 9
    if follows(view, 10) and line_10(view, move):
        return 10
    if follows(view, 11) and line_11(view, move):
        return 11
    return -1


def choose_move(view: View) -> Move:
    best, least = NO_MOVE, 2**62
    for move in view.cheapest_moves():
        rank = checklist_rank(view, move, first_fit(view, move), ties(view, move))
        if rank < least and is_best_call(view, move):
            best, least = move, rank
    line = first_fit(view, best) if best else -1
    view.note(NOTES[line - 1] if line > 0 else "no line fits")
    return best


def choose_jokers(view: View) -> Cards:
    best, highest = NO_CARDS, -(2**62)
    for cards in view.joker_choices():
        rated = joker_rating(cards, line_1(view, cards) if follows(view, 1) else 0)
        if rated > highest:
            best, highest = cards, rated
    view.note(NOTES[0])
    return best
