"""What the critic of `onda train` notices about one seat. Only training uses it, so it may look at every hand."""

from ...game.patterns import Shape
from ...view.cards import Cards, Values
from ...view.view import View
from ..features import (
    PATTERNS,
    FeatureTable,
    bomb_in_hand,
    bomb_reach,
    copies_of_values,
    gaps_to_fill,
    last_play,
    pattern_of,
    rank_of,
)
from ..network import feature_row

PLUG_IN = True
CRITIC = FeatureTable()
WORST_VALUES = CRITIC.add("worst_values", copies=243)
MIDDLE_VALUES = CRITIC.add("middle_values", copies=243)
BEST_VALUES = CRITIC.add("best_values", copies=243)
PLAN = CRITIC.add("plan", plays=8, cards=13, jokers=4)
RACE = CRITIC.add("race", plays=6, best_opposing_plays=6, shortest=5, players=4)
JOKERS = CRITIC.add("jokers", turned_rank=8, gaps=3, penalty=4, a_play=3)
FIRST_BOMB = CRITIC.add("first_bomb", pattern=PATTERNS, reach=4, this_trick=2, second=5)
PLACE = CRITIC.add("place", wait=5, role=4, in_trick=5, others_can=3)
FOLLOW = CRITIC.add("follow", pattern=PATTERNS, reach=3, by_turn=2, sheds_all=2, open=2, passed=2)
TOP = CRITIC.add("top", pattern=PATTERNS, beats_others=3, role=4)
FINISH = CRITIC.add("finish", pattern=PATTERNS, spare_jokers=3, role=4)
STANDING = CRITIC.add("standing", stage=4, lead=13, leader_plays=4)
LEADER, HOLDER, FOLLOWER, PASSED = range(4)


def quick_plays(hand: Cards, jokers: int) -> int:
    return hand.plays_needed() - min(gaps_to_fill(hand), jokers)


def can_follow(view: View) -> int:
    """0 if the seat has no answer to the table, 1 if only with a joker, and 2 without."""
    if view.playable() or view.bombable():
        return 2
    return int(bool(view.playable(1) | view.bombable(1)))


def critic_rows(
    view: View,
    mover: int,
    holder: int,
    best_plays: int,
    others_can: int,
    opposing: Values,
    stage: int,
    leader_plays: int,
) -> tuple[int, ...]:
    """`view` is the seat's own. `holder` made the last play, and `opposing` are the values in the others' hands."""
    hand, rules, tide, lying = view.hand, view.rules, view.tide, view.table
    wild, passed = min(view.jokers_left, rules.max_jokers_per_play), view.player(view.seat).passed
    worst, middle, best = copies_of_values(hand, tide, rules.values)
    role = PASSED if passed else FOLLOWER
    if view.seat == (mover if view.leading else holder):
        role = LEADER if view.leading else HOLDER
    pattern, (finish, spare) = pattern_of(lying.shape, lying.length), last_play(hand, wild)
    this_trick = not (view.bombed or passed)
    step = int(not this_trick and not rules.bombs_rotate_when_played)
    bomb, by_turn, lead = view.coming_bomb(step), False, 99
    for joker in view.jokers:
        by_turn |= bool(view.turnable(joker))
    for other in view.others:
        lead = min(lead, view.score - other.score)
    own_rank, their_rank = rank_of(hand.values(), tide, rules.values), rank_of(opposing, tide, rules.values)
    sheds_all = 0 <= lying.length - len(hand) <= wild and (
        len(hand) == 1 or finish > 0 and (finish > 4) == (lying.shape == Shape.RUN)
    )
    return (
        feature_row(WORST_VALUES, worst),
        feature_row(MIDDLE_VALUES, middle),
        feature_row(BEST_VALUES, best),
        feature_row(PLAN, hand.plays_needed() - 1, len(hand) - 1, view.jokers_left),
        feature_row(
            RACE, quick_plays(hand, wild) - 1, best_plays - 1, (view.shortest_opposing_hand - 1) >> 1, rules.players - 2
        ),
        feature_row(
            JOKERS,
            rank_of(view.jokers.values(), 1 - tide, rules.values) >> 1,
            min(gaps_to_fill(hand), wild),
            rules.joker_penalty,
            rules.max_jokers_per_play,
        ),
        feature_row(
            FIRST_BOMB,
            pattern_of(bomb.shape, bomb.length),
            bomb_reach(bomb, hand, wild, bomb.lows(hand)),
            this_trick,
            bomb_in_hand(view.coming_bomb(step + 1), hand),
        ),
        feature_row(PLACE, (view.seat - mover) % rules.players, role, view.opponents_in_trick, others_can),
        feature_row(
            FOLLOW,
            pattern,
            2 if view.playable() else bool(view.playable(wild)),
            by_turn,
            sheds_all,
            not view.turned,
            passed,
        ),
        feature_row(TOP, pattern, 1 + their_rank - own_rank, role),
        feature_row(FINISH, finish, spare, role),
        feature_row(STANDING, stage, (lead + 15) >> 1 if stage else 0, leader_plays - 1 if stage else 0),
    )
