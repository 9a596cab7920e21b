"""The checklist, written again from its printed sheet alone."""

from functools import lru_cache

from onda_sim import Action, Shape, Suit, Tide

LOWEST = 1
HIGHEST = 15
LONGEST_GROUP = 4


# Cards and groups


def face(card):
    """A card as (value, suit), so that low cards sort first, and suit a before suit b."""
    return (card.value, 0 if card.suit == Suit.A else 1)


def faces(cards):
    return tuple(sorted(face(card) for card in cards))


def values_of(cards):
    return tuple(sorted(card.value for card in cards))


def without(items, removed):
    rest = list(items)
    for item in removed:
        rest.remove(item)
    return tuple(rest)


@lru_cache(maxsize=200_000)
def fewest_groups(values):
    """The fewest singles, sets and runs that these sorted values can be split into."""
    if not values:
        return 0
    # The lowest card is a single, is part of a set, or starts a run.
    low = values[0]
    groups = [[low] * size for size in range(1, min(values.count(low), LONGEST_GROUP) + 1)]
    for size in range(2, LONGEST_GROUP + 1):
        if low + size - 1 not in values:
            break
        groups.append(range(low, low + size))
    return 1 + min(fewest_groups(without(values, group)) for group in groups)


def groups_left(view, move):
    return fewest_groups(values_of(view.hand_after(move)))


# What a move shows


def values_shown(move):
    """The values that a move puts on the table, with wild jokers as they are called."""
    if move.shape == Shape.RUN:
        return list(range(move.low, move.low + move.length))
    return [move.low] * move.length


def distance_from_best(view, move):
    """How far the move's best card is from the best value. A turn is judged under the new tide."""
    tide = view.other_tide if move.action == Action.TURN else view.tide
    shown = values_shown(move)
    return HIGHEST - max(shown) if tide == Tide.HIGH else min(shown) - LOWEST


def wild_jokers(move):
    return len(move.jokers)


# The small print on wild jokers


def fills_only_gaps(view, move):
    """Whether every wild joker stands for a card that the rest of the hand lacks."""
    if wild_jokers(move) == 0:
        return True
    called = without(values_shown(move), values_of(move.cards))
    kept = list(view.hand_after(move))
    if move.action == Action.BOMB and view.bomb.same_suit:
        # Only a card of the bomb's suit would do. A bomb of jokers alone may be of either suit.
        suits = [card.suit for card in move.cards] or [Suit.A, Suit.B]
        return any(not any(card.suit == suit and card.value in called for card in kept) for suit in suits)
    return not any(card.value in called for card in kept)


def same_cards(move):
    """What two moves share when they differ only in what their wild jokers are called."""
    return (move.action == Action.BOMB, faces(move.cards), faces(move.jokers))


def moves_to_consider(view, legal):
    """All moves but the pass, where wild jokers fill gaps and are called as strongly as they can be."""
    moves = [move for move in legal if move.action != Action.PASS and fills_only_gaps(view, move)]
    natural = [move for move in moves if wild_jokers(move) == 0]
    wild = [(move, same_cards(move), distance_from_best(view, move)) for move in moves if wild_jokers(move) > 0]
    nearest = {}
    for _, cards, distance in wild:
        nearest[cards] = min(distance, nearest.get(cards, distance))
    return natural + [move for move, cards, distance in wild if distance == nearest[cards]]


# Choosing between moves that fit the same line


def preference(view, move):
    """The smallest is the move to make."""
    turns = move.action == Action.TURN
    return (
        wild_jokers(move) + (1 if turns else 0),  # costs the fewest jokers
        groups_left(view, move),  # leaves the fewest groups
        -move.length,  # has the most cards
        distance_from_best(view, move),  # is strongest
        move.shape == Shape.RUN,  # a set before a run
        move.action == Action.BOMB,  # a play before a bomb
        face(move.take) if turns else (0, 0),  # the lowest joker to turn with
        faces(move.jokers),  # spends the lowest joker
        sum(1 for card in move.cards if card.suit == Suit.B),  # spends suit a
        faces(move.cards),
    )


# The lines of the sheet


def leading_lines(view):
    """For each line on leading, the moves that fit it."""

    def line_3(move):
        shown = values_shown(move)
        return view.trick < 3 and LOWEST not in shown and HIGHEST not in shown

    def line_4(move):
        return view.hand_size <= 5 and wild_jokers(move) == view.jokers_left

    def any_lead(move):
        return True

    return [line_3, line_4, any_lead]


def following_lines(view):
    """For each line on following, the moves that fit it."""
    groups_now = fewest_groups(values_of(view.hand))
    opponent_is_short = any(other.hand_size <= 4 for other in view.others)

    def plays_or_bombs(move):
        return move.action == Action.PLAY or move.action == Action.BOMB

    def has_best_value(move):
        return distance_from_best(view, move) == 0

    def line_5(move):
        return move.action == Action.BOMB and view.trick == 0 and view.table.length <= 2

    def line_6(move):
        return move.action == Action.BOMB and view.trick >= 3

    def line_7(move):
        return plays_or_bombs(move) and has_best_value(move) and groups_left(view, move) <= 1

    def line_8(move):
        return plays_or_bombs(move) and wild_jokers(move) <= 1

    def line_9(move):
        return move.action == Action.TURN and has_best_value(move) and groups_left(view, move) <= groups_now

    def line_10(move):
        return move.action == Action.TURN and opponent_is_short

    def line_11(move):
        return plays_or_bombs(move) and opponent_is_short

    return [line_5, line_6, line_7, line_8, line_9, line_10, line_11]


def choose_jokers(view):
    """Line 1: cards from 3 to 13 that leave the fewest groups, then those nearest to 8, then the lowest."""
    dealt = values_of(view.hand)

    def order(choice):
        values = values_of(choice)
        return (
            sum(1 for value in values if not 3 <= value <= 13),
            fewest_groups(without(dealt, values)),
            sum(abs(value - 8) for value in values),
            values,
            faces(choice),
        )

    return min(view.joker_choices(), key=order)


def choose_move(view):
    """Lines 2 to 11: the preferred move of the first line that any move fits, or else a pass."""
    legal = list(view.legal_moves())
    moves = moves_to_consider(view, legal)

    def line_2(move):
        return len(view.hand_after(move)) == 0

    for fits in [line_2] + (leading_lines(view) if view.leading else following_lines(view)):
        fitting = [move for move in moves if fits(move)]
        if fitting:
            return min(fitting, key=lambda move: preference(view, move))
    return next(move for move in legal if move.action == Action.PASS)
