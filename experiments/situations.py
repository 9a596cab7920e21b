"""What a player can see at a decision, as features for the studies to group by.

These functions give facts the names that they have in tables/effects.csv. A new study can name a fact itself.
"""

from onda_sim import Feature, Fork, Kind, Lab, Move, Shape, Tide, View


def hand_cards(view: View, move: Move) -> int:
    return view.facts(move).hand_cards


def trick_number(view: View, move: Move) -> int:
    return view.facts(move).trick


def rest_of_hand(view: View, move: Move) -> int:
    """How the cards left after the move lie under the tide as it is now: weak, middling or strong."""
    rest, lean = view.hand_after(move), 0
    for card in rest:
        lean += 2 * card.value - view.rules.values - 1
    lean = lean if view.tide == Tide.HIGH else -lean
    edge = len(rest) * view.rules.values / 5  # a mean of 1.5 values from the middle, in the usual deck
    return 0 if lean < -edge else 2 if lean > edge else 1


def jokers_left(view: View, move: Move) -> int:
    return view.facts(move).jokers_left


def shortest_opposing_hand(view: View, move: Move) -> int:
    return view.facts(move).shortest_hand


def players_to_act(view: View, move: Move) -> int:
    """The opponents still in the trick, who all get to answer this move."""
    return view.facts(move).rivals


def plain_play_exists(view: View, move: Move) -> int:
    return int(view.facts(move).can_play)


def cards_shed(view: View, move: Move) -> int:
    return view.facts(move).cards_shed


def jokers_spent(view: View, move: Move) -> int:
    return view.facts(move).jokers_used


def on_the_table(view: View, move: Move) -> int:
    return view.table.length + 3 * (view.table.shape == Shape.RUN)


def anything_on_the_table(view: View, move: Move) -> int:
    return 10 if view.table.shape == Shape.PATTERN else on_the_table(view, move)


def bomb_card(view: View, move: Move) -> int:
    return view.bomb.index


def breaks_plan(view: View, move: Move) -> int:
    """0 if the move brings the hand a play nearer to empty; 1 if it takes cards from other sets or runs."""
    return 0 if view.hand_after(move).plays_needed() < view.hand.plays_needed() else 1


def right_move(view: View, move: Move) -> int:
    return int(view.preferred(Kind.ANY).action == move.action)


RIGHT = Feature(right_move, "The player's own kind of move", ["no", "yes"])
FROM_BEST = Feature.of("from_best")
HAND = Feature(hand_cards, "Cards in hand", range(31), "you hold {} card(s)")
TRICK = Feature(trick_number, "Trick number", [*range(1, 8), "8+"], "it is trick {}")
REST = Feature(
    rest_of_hand,
    "Rest of the hand",
    ["weak", "middling", "strong"],
    "the rest of your hand is {} under the present tide",
)
JOKERS = Feature(jokers_left, "Jokers left", range(4), "you have {} joker(s)")
SHORTEST = Feature(
    shortest_opposing_hand, "Shortest opposing hand", [*range(9), "9+"], "the shortest opposing hand has {} card(s)"
)
TO_ACT = Feature(players_to_act, "Players still to act", range(5), "{} opponent(s) can still answer")
PLAIN = Feature(plain_play_exists, "Plain play", ["no plain play", "a plain play"], "you have {}")
SHED = Feature(cards_shed, "Hand cards shed", range(5), "the move sheds {} hand card(s)")
SPENT = Feature(jokers_spent, "Jokers spent on it", range(4), "it takes {} joker(s)")
TABLE = Feature(
    on_the_table,
    "What is on the table",
    ["nothing", "a single", "a set of 2", "a set of 3", "a set of 4", "a run of 2", "a run of 3", "a run of 4"],
    "the table shows {}",
)
BOMB_CARD = Feature(bomb_card, "Bomb card", "ABCDEFGH", "the bomb card is {}")
PLAN = Feature(
    breaks_plan, "Plays left to go out", ["fewer", "no fewer"], "the move leaves you {} sets, runs and singles"
)
MEANINGS = {
    FROM_BEST: "At 0 steps the move has the best value under the tide that it leaves.",
    REST: "The rest of the hand is the cards left after the move, judged under the tide as it is before.",
    TO_ACT: "The players still to act are the opponents who have not passed in this trick.",
    PLAIN: "A plain play beats the table from the hand alone: no joker, turn or bomb.",
    PLAN: "Fewer: the move leaves the hand in fewer singles, sets and runs. No fewer: it breaks some of them up.",
}
# For bombs of more than four cards, or of other patterns than sets and runs.
WIDER = {
    SHED: Feature(cards_shed, SHED.title, range(7), SHED.says),
    TABLE: Feature(
        anything_on_the_table, TABLE.title, [*TABLE.labels, "a run of 5", "a run of 6", "another pattern"], TABLE.says
    ),
}


def suited_to(lab: Lab, fork: Fork) -> Fork:
    """The same fork, with room in its features for these rules' bombs."""
    if all(bomb.length <= 4 and bomb.shape != "pattern" for bomb in lab.rules.bombs):
        return fork
    by = [WIDER.get(feature, feature) for feature in fork.by]
    return Fork(fork.name, fork.move, fork.against, by, fork.words, fork.one_in)
