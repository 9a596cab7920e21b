"""The measures, conditions and ways to choose jokers that `playbook` and stored fitted players are made of.

A line on moves gives points for a measure, and may give other points when a condition holds. A way to choose jokers
rates each choice. In a docstring, {top} is the deck's highest value, {second} to {fifth} are those below it, and
{middle} is the middle one. Stored players import these functions, so none ever changes its meaning.
"""

from playbook_basics import groups, tide_after

from onda_sim import Action, Cards, Move, Shape, Tide, View


def reach(view: View, move: Move) -> int:
    """How far the move's best card is from the best value under the tide: 0 for a 15 at high tide."""
    return view.facts(move).from_best if move.length else 99


def ends(view: View, cards: Cards, width: int) -> int:
    """How many of the cards have one of the `width` lowest or highest values."""
    values = cards.values()
    return len(cards.with_values(values.below(width + 1) | values.above(view.rules.values - width)))


def off_middle(view: View, cards: Cards) -> int:
    distance = 0
    for card in cards:
        distance += abs(card.value - (view.rules.values + 1) // 2)
    return distance


def outside_runs(cards: Cards) -> int:
    """The cards without a neighbour of their own: of 5 5 6, one 5."""
    count = 0
    for value in cards.values():
        count += max(cards.count(value) - max(cards.count(value - 1), cards.count(value + 1)), 0)
    return count


# Ways to choose jokers


def lowest_cards(view: View, cards: Cards) -> int:
    """Lay down your lowest cards as jokers."""
    return 0


def middle_cards(view: View, cards: Cards) -> int:
    """Lay down as jokers the cards nearest to {middle}."""
    return -off_middle(view, cards)


def fewest_groups_then_lowest(view: View, cards: Cards) -> int:
    """Lay down as jokers the cards that leave you the fewest groups."""
    return -groups(view, view.hand - cards)


def fewest_groups_then_middle(view: View, cards: Cards) -> int:
    """Lay down as jokers the cards that leave you the fewest groups; between equals, those nearest to {middle}."""
    return -100 * groups(view, view.hand - cards) - off_middle(view, cards)


def fewest_groups_from(view: View, cards: Cards, width: int) -> int:
    return -10_000 * ends(view, cards, width) - 100 * groups(view, view.hand - cards) - off_middle(view, cards)


def fewest_groups_from_3(view: View, cards: Cards) -> int:
    """Lay down as jokers cards from 3 to {third} if you can: those that leave you the fewest groups, and between
    equals those nearest to {middle}."""
    return fewest_groups_from(view, cards, 2)


def fewest_groups_from_4(view: View, cards: Cards) -> int:
    """Lay down as jokers cards from 4 to {fourth} if you can: those that leave you the fewest groups, and between
    equals those nearest to {middle}."""
    return fewest_groups_from(view, cards, 3)


def fewest_groups_from_5(view: View, cards: Cards) -> int:
    """Lay down as jokers cards from 5 to {fifth} if you can: those that leave you the fewest groups, and between
    equals those nearest to {middle}."""
    return fewest_groups_from(view, cards, 4)


def most_in_runs(view: View, cards: Cards) -> int:
    """Lay down as jokers the cards that leave the fewest cards outside runs; between equals, those nearest to
    {middle}."""
    return -100 * outside_runs(view.hand - cards) - off_middle(view, cards)


# Measures of a move


def turning(view: View, move: Move) -> int:
    """for turning the tide"""
    return move.action == Action.TURN


def bombing(view: View, move: Move) -> int:
    """for a bomb"""
    return move.action == Action.BOMB


def fewer_groups(view: View, move: Move) -> int:
    """for each group fewer in your hand"""
    return groups(view, view.hand) - groups(view, view.hand_after(move))


def fewer_cards(view: View, move: Move) -> int:
    """for each card fewer in your hand"""
    return view.facts(move).cards_shed


def staying_in(view: View, move: Move) -> int:
    """for putting cards on the table instead of passing"""
    return move.length > 0


def spending_jokers(view: View, move: Move) -> int:
    """for each joker that you play or turn with"""
    return view.facts(move).jokers_spent


def wild_jokers(view: View, move: Move) -> int:
    """for each joker that you play as a wild card"""
    return view.facts(move).jokers_used


def last_joker(view: View, move: Move) -> int:
    """for giving up your last joker"""
    return view.jokers_left > 0 and not view.jokers_after(move)


def playing_strong(view: View, move: Move) -> int:
    """for each of the values {middle}, {third} and {top} that your best card played reaches or passes (at low tide
    {middle}, 3 and 1, going down)"""
    distance, middle = reach(view, move), (view.rules.values + 1) // 2
    halfway = view.rules.values - middle if tide_after(view, move) == Tide.HIGH else middle - 1
    return int(distance <= halfway) + int(distance <= 2) + int(distance == 0)


def hard_to_beat(view: View, move: Move) -> int:
    """for playing a set, three cards or more, or the tide's best value"""
    return reach(view, move) == 0 or move.length >= 3 or (move.length > 1 and move.shape == Shape.SET)


def long_plays(view: View, move: Move) -> int:
    """for each card that you put on the table, jokers included"""
    return move.length


def outsizing(view: View, move: Move) -> int:
    """for putting down more cards than the shortest other hand holds"""
    return move.length > view.shortest_opposing_hand


def end_cards(view: View, move: Move) -> int:
    """for each 1, 2, 3, {third}, {second} or {top} fewer in your hand"""
    return view.facts(move).end_cards


def outermost_cards(view: View, move: Move) -> int:
    """for each 1 or {top} fewer in your hand"""
    return view.facts(move).outermost_cards


def middling_cards(view: View, move: Move) -> int:
    """for each card from 5 to {fifth} fewer in your hand"""
    return fewer_cards(view, move) - ends(view, view.hand, 4) + ends(view, view.hand_after(move), 4)


def lone_cards(view: View, move: Move) -> int:
    """for each lone card fewer in your hand (one that fits no set or run)"""
    return view.facts(move).lone_cards


def the_next_bomb(view: View, move: Move) -> int:
    """for giving up the next bomb card's pattern when your hand holds it without jokers"""
    return view.facts(move).breaks_next_bomb


def leading_high(view: View, move: Move) -> int:
    """for leading with a {third}, {second} or {top} at high tide, or a 1, 2 or 3 at low tide"""
    return view.leading and reach(view, move) <= 2


def a_second_play(view: View, move: Move) -> int:
    """for keeping a play that would beat this one"""
    return view.facts(move).keeps_better


# Conditions


def leading(view: View, move: Move) -> bool:
    """you lead"""
    return view.facts(move).leading


def stuck(view: View, move: Move) -> bool:
    """you cannot beat the table without a joker, turn or bomb"""
    return not view.leading and not view.playable()


def someone_has_2(view: View, move: Move) -> bool:
    """an opponent holds 2 cards or fewer"""
    return view.facts(move).shortest_hand <= 2


def someone_has_3(view: View, move: Move) -> bool:
    """an opponent holds 3 cards or fewer"""
    return view.facts(move).shortest_hand <= 3


def someone_has_4(view: View, move: Move) -> bool:
    """an opponent holds 4 cards or fewer"""
    return view.facts(move).shortest_hand <= 4


def anyone_has_5(view: View, move: Move) -> bool:
    """anyone holds 5 cards or fewer"""
    return min(view.hand_size, view.shortest_opposing_hand) <= 5


def you_have_4(view: View, move: Move) -> bool:
    """you hold 4 cards or fewer"""
    return view.facts(move).hand_cards <= 4


def behind(view: View, move: Move) -> bool:
    """an opponent holds fewer cards than you"""
    return view.facts(move).behind


def one_rival(view: View, move: Move) -> bool:
    """only one opponent is still in the trick"""
    return view.facts(move).rivals == 1


def already_turned(view: View, move: Move) -> bool:
    """the tide was turned earlier in this trick"""
    return view.facts(move).turned


def sheds_a_group(view: View, move: Move) -> bool:
    """it leaves you fewer groups"""
    return fewer_groups(view, move) > 0


def adds_no_group(view: View, move: Move) -> bool:
    """it leaves you no more groups than before"""
    return fewer_groups(view, move) >= 0


def leaves_two_groups(view: View, move: Move) -> bool:
    """the move leaves you at most 2 groups"""
    return groups(view, view.hand_after(move)) <= 2


def leaves_one_play(view: View, move: Move) -> bool:
    """the move leaves you one group at most (here your remaining jokers may fill gaps in a run)"""
    return view.facts(move).one_play_left


def no_wild_joker(view: View, move: Move) -> bool:
    """it takes no wild joker"""
    return view.facts(move).jokers_used == 0


def plays_the_best(view: View, move: Move) -> bool:
    """you then play the best value (1 at low tide, {top} at high tide)"""
    return reach(view, move) == 0


def plays_near_the_best(view: View, move: Move) -> bool:
    """you then play one of the 3 best values (1 to 3 at low tide, {third} to {top} at high tide)"""
    return reach(view, move) <= 2
