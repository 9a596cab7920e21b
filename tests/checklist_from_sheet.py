"""The checklist, written again from its printed sheet alone."""

from functools import lru_cache

from onda_sim import Action, Shape, Suit, Tide

LOWEST = 1
MIDDLE = 8
HIGHEST = 15
LONGEST_GROUP = 4

# The order in which otherwise equal moves are taken.
SHAPES = (Shape.SINGLE, Shape.SET, Shape.RUN)
ACTIONS = (Action.PLAY, Action.TURN, Action.BOMB)


def choose_jokers(view):
    # Line 1.
    choices = list(view.joker_choices())
    fitting = [choice for choice in choices if all(3 <= card.value <= 13 for card in choice)]

    def order(choice):
        distance = sum(abs(card.value - MIDDLE) for card in choice)
        return count_groups(view.hand - choice), distance, faces(choice)

    return min(fitting or choices, key=order)


def choose_move(view):
    legal = list(view.legal_moves())
    passes = [move for move in legal if move.action == Action.PASS]
    moves = moves_to_weigh(view, [move for move in legal if move.action != Action.PASS])

    # Only the leader may not pass.
    lines = following_lines(view) if passes else leading_lines(view)
    for fits in lines:
        fitting = [move for move in moves if fits(move)]
        if fitting:
            return min(fitting, key=lambda move: preference(view, move))
    return passes[0]


def leading_lines(view):
    return [
        # Line 2.
        lambda move: empties_hand(view, move),
        # Line 3. Tricks count from 0.
        lambda move: view.trick < 3 and all(card.value not in (LOWEST, HIGHEST) for card in move.cards),
        # Line 4.
        lambda move: view.hand_size <= 5 and len(view.jokers_after(move)) == 0,
        # If no line fits, every lead does.
        lambda move: True,
    ]


def following_lines(view):
    groups_before = count_groups(view.hand)
    opponent_is_short = any(other.hand_size <= 4 for other in view.others)
    return [
        # Line 2.
        lambda move: empties_hand(view, move),
        # Line 5. Tricks count from 0.
        lambda move: move.action == Action.BOMB and view.trick == 0 and view.table.length <= 2,
        # Line 6.
        lambda move: move.action == Action.BOMB and view.trick >= 3,
        # Line 7.
        lambda move: is_play_or_bomb(move) and has_best_value(view, move) and groups_after(view, move) <= 1,
        # Line 8.
        lambda move: is_play_or_bomb(move) and len(move.jokers) <= 1,
        # Line 9.
        lambda move: is_turn(move) and has_best_value(view, move) and groups_after(view, move) <= groups_before,
        # Line 10.
        lambda move: is_turn(move) and opponent_is_short,
        # Line 11.
        lambda move: is_play_or_bomb(move) and opponent_is_short,
    ]


def moves_to_weigh(view, moves):
    """Wild jokers only fill in for missing cards, and are then called the strongest value that is left to them."""

    def kind(move):
        return ACTIONS.index(move.action), SHAPES.index(move.shape), move.length, faces(jokers_paid(move))

    def same_formation(move):
        taken = face(move.take) if is_turn(move) else None
        return ACTIONS.index(move.action), SHAPES.index(move.shape), move.length, move.low, taken

    def same_cards(move):
        return kind(move), faces(move.cards)

    filled_in = keep_least(moves, same_formation, lambda move: len(move.jokers))
    return keep_least(filled_in, same_cards, lambda move: distance_from_best(view, move))


def keep_least(moves, family, measure):
    """Of each family of moves, those that measure least."""
    measured = [(move, family(move), measure(move)) for move in moves]
    least = {}
    for _, key, amount in measured:
        least[key] = min(amount, least.get(key, amount))
    return [move for move, key, amount in measured if amount == least[key]]


def preference(view, move):
    """Of several moves that fit a line, the one for which this is least is made."""
    paid = jokers_paid(move)
    return (
        len(paid),
        groups_after(view, move),
        -move.length,  # A wild joker counts as a card, so the move with the most cards is also the longest.
        distance_from_best(view, move),
        SHAPES.index(move.shape),
        ACTIONS.index(move.action),
        faces(paid),
        sum(card.suit == Suit.B for card in move.cards),
        faces(move.cards),
    )


def is_turn(move):
    return move.action == Action.TURN


def is_play_or_bomb(move):
    return move.action in (Action.PLAY, Action.BOMB)


def empties_hand(view, move):
    return len(view.hand_after(move)) == 0


def jokers_paid(move):
    """The joker that a turn takes, or the wild jokers of any other move."""
    return [move.take] if is_turn(move) else list(move.jokers)


def distance_from_best(view, move):
    """How far the move's best card is from the best value. A turn is judged under the new tide."""
    tide = view.other_tide if is_turn(move) else view.tide
    if tide == Tide.LOW:
        return move.low - LOWEST
    top = move.low + move.length - 1 if move.shape == Shape.RUN else move.low
    return HIGHEST - top


def has_best_value(view, move):
    return distance_from_best(view, move) == 0


def face(card):
    """Cards are ordered by value, with suit a below suit b."""
    return card.value, card.suit == Suit.B


def faces(cards):
    return tuple(sorted(face(card) for card in cards))


def groups_after(view, move):
    return count_groups(view.hand_after(move))


def count_groups(cards):
    return fewest_groups(tuple(sorted(card.value for card in cards)))


@lru_cache(maxsize=200_000)
def fewest_groups(values):
    """The fewest singles, sets and runs that these sorted values make: try each group for the lowest card."""
    if not values:
        return 0
    low = values[0]

    # As a single, or in a set.
    rests = [values[size:] for size in range(1, min(values.count(low), LONGEST_GROUP) + 1)]

    # At the bottom of a run.
    rest = list(values[1:])
    for value in range(low + 1, low + LONGEST_GROUP):
        if value not in rest:
            break
        rest.remove(value)
        rests.append(tuple(rest))

    return 1 + min(fewest_groups(left) for left in rests)
