"""The playbook, written again from its printed sheet alone."""

from functools import lru_cache

from onda_sim import Action, Shape, Suit, Tide

LONGEST_GROUP = 4
OUTERMOST_VALUES = (1, 15)
END_VALUES = (1, 2, 3, 13, 14, 15)


def values_of(cards):
    return tuple(sorted(int(card.value) for card in cards))


def card_order(cards):
    return sorted((int(card.value), card.suit != Suit.A) for card in cards)


def without(values, removed):
    rest = list(values)
    for value in removed:
        rest.remove(value)
    return tuple(rest)


@lru_cache(maxsize=200_000)
def fewest_groups(values):
    if not values:
        return 0
    low = values[0]
    groups = [[low]]
    for length in range(2, LONGEST_GROUP + 1):
        if values.count(low) >= length:
            groups.append([low] * length)
        if all(value in values for value in range(low, low + length)):
            groups.append(range(low, low + length))
    return 1 + min(fewest_groups(without(values, group)) for group in groups)


def one_group_at_most(values, jokers):
    if fewest_groups(values) <= 1:
        return True
    span = values[-1] - values[0] + 1
    return len(set(values)) == len(values) and span <= LONGEST_GROUP and span - len(values) <= jokers


def tide_after(view, move):
    return view.other_tide if move.action == Action.TURN else view.tide


def strength(view, move):
    return int(move.low) if tide_after(view, move) == Tide.HIGH else -int(move.low)


def points(view, move):
    if move.action == Action.PASS:
        return 0
    before, after = values_of(view.hand), values_of(view.hand_after(move))
    groups_fewer = fewest_groups(before) - fewest_groups(after)
    turning = move.action == Action.TURN
    lowest = int(move.low)
    highest = lowest + int(move.length) - 1 if move.shape == Shape.RUN else lowest
    if tide_after(view, move) == Tide.HIGH:
        plays_best_value = highest == 15
        marks_reached = sum(highest >= mark for mark in (8, 13, 15))
    else:
        plays_best_value = lowest == 1
        marks_reached = sum(lowest <= mark for mark in (8, 3, 1))

    def fewer(wanted):
        return sum(value in wanted for value in before) - sum(value in wanted for value in after)

    total = 0
    if turning and plays_best_value:
        total += 8
    if move.action == Action.BOMB and groups_fewer >= 0:
        total += 7
    total += 8 * groups_fewer
    total += 7 * (len(before) - len(after))
    total += (5 if view.turned else -3) * fewer(OUTERMOST_VALUES)
    if not one_group_at_most(after, len(view.jokers_after(move))):
        total -= 8 * (int(move.jokers_used) + turning)
    total += (1 if view.leading else 4) * marks_reached
    total -= 3 * fewer(END_VALUES)
    total += (3 if view.shortest_opposing_hand <= 4 else -3) * int(move.length)
    return total


def kind_order(move):
    if move.action == Action.PASS:
        return 4
    if move.action == Action.TURN:
        return 2
    if move.action == Action.BOMB:
        return 1 if move.jokers_used == 0 else 6
    if move.jokers_used == 0:
        return 0
    return 3 if move.jokers_used == 1 and move.length > 1 else 5


def tie_order(view, move):
    if move.action == Action.PASS:
        return (kind_order(move),)
    return (
        kind_order(move),
        int(move.jokers_used),
        -int(move.length),
        strength(view, move),
        move.shape == Shape.RUN,
        card_order([move.take]) if move.action == Action.TURN else [],
    )


def spending_order(move):
    return int(move.jokers_used), card_order(move.jokers), card_order(move.cards)


def candidate_moves(view):
    moves, cheapest, strongest = [], {}, {}
    for move in view.legal_moves():
        if move.action == Action.PASS:
            moves.append(move)
            continue
        taken = tuple(card_order([move.take])) if move.action == Action.TURN else ()
        formation = (move.action, move.shape, move.length, move.low, taken)
        if formation not in cheapest or spending_order(move) < spending_order(cheapest[formation]):
            cheapest[formation] = move
    for move in cheapest.values():
        if move.jokers_used == 0:
            moves.append(move)
            continue
        same_cards = (move.action, move.shape, move.length, tuple(card_order(move.cards)))
        if same_cards not in strongest or strength(view, move) > strength(view, strongest[same_cards]):
            strongest[same_cards] = move
    return moves + list(strongest.values())


def choose_move(view):
    moves = candidate_moves(view)
    going_out = [move for move in moves if move.action != Action.PASS and len(view.hand_after(move)) == 0]
    return min(going_out or moves, key=lambda move: (-points(view, move), tie_order(view, move)))


def choose_jokers(view):
    dealt = values_of(view.hand)

    def preference(cards):
        values = values_of(cards)
        return (
            sum(not 4 <= value <= 12 for value in values),
            fewest_groups(without(dealt, values)),
            sum(abs(value - 8) for value in values),
            card_order(cards),
        )

    return min(view.joker_choices(), key=preference)
