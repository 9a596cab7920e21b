import json
import math
from collections import Counter

import pytest
from helpers import flags

from onda_sim import Game
from onda_sim.engine.rollouts import WON_TRICK
from onda_sim.formats.choices import read_choice
from onda_sim.formats.position import read_whole_position
from onda_sim.formats.rules import Rules
from onda_sim.jobs.rollouts import Rollouts
from onda_sim.players.bots import BotLoader

# At each of its first decisions it prints the cards that it gives the next seat in some worlds of each kind.
GUESSER = """
import json

PARAMS = {"base": "greedy", "worlds": 3}

def names(cards):
    return [repr(card) for card in cards]

def choose_move(view):
    base, seat = view.params.base, view.others[0].seat
    likely, guesses = view.infer(base, base), []
    for _ in range(view.params.worlds):
        known = view.hand + view.jokers + view.seen
        for other in view.others:
            hand, jokers = likely.hand_of(other.seat), likely.jokers_of(other.seat)
            assert (len(hand), len(jokers)) == (other.hand_size, other.jokers_left) and other.shown in hand
            assert len(known + hand + jokers) == len(known) + len(hand) + len(jokers)
            known += hand + jokers
        assert likely.hand_of(view.seat) == view.hand and likely.jokers_of(view.seat) == view.jokers
        likely.play_out(view.cheapest_moves()[0])
        guesses.append(names(likely.hand_of(seat)))
        likely = likely.next()
    blind = [names(view.imagine(base, base).hand_of(seat)) for _ in guesses]
    print(json.dumps({"moves": len(view.history), "likely": guesses, "blind": blind}))
    return base.choose_move(view)
"""
RULES = [
    (5, {"new_round": "keep", "bomb_rotation": "when_played", "first_leader": "winner", "rounds": 2}),
    (2, {"jokers": 3, "values": 5, "hand_size": 8, "play_after_turn": "optional", "jokers_after_turn": True}),
    (3, {"jokers": 0, "hand_size": 6, "bombs": [{"counts": [1, 0, 1]}], "rounds": 1}),
]


def replay(onda, write, others, games, rules):
    players = ",".join([write("guesser.py", GUESSER), *others])
    found = onda(
        "replay", "--players", players, "--games", games, "--fixed-seats", "--json", "--threads", 1, *flags(rules)
    )
    printed = [json.loads(line) for line in (found.out + found.err).splitlines() if line.startswith("{")]
    return [one for one in printed if "likely" in one], [one for one in printed if "deal" in one]


@pytest.mark.slow
@pytest.mark.parametrize(("size", "rules"), RULES)
def test_inferred_worlds_agree_with_all_that_was_seen(onda, write, size, rules):
    guesses, _ = replay(onda, write, ["random"] * (size - 1), 1, rules)
    assert any(len({tuple(hand) for hand in one["likely"]}) > 1 for one in guesses)


def test_inferred_hands_are_nearer_the_truth_than_blind_ones(onda, write):
    guesses, rounds = replay(onda, write, ["greedy"], 6, {"rounds": 1})
    hits, guesses = Counter(), iter(guesses)
    for played in rounds:
        hand = Counter(played["deal"][1]) - Counter(played["jokers"][1])
        for move in played["moves"]:
            if move["seat"] == 0:
                guess = next(guesses)
                for kind in ("likely", "blind"):
                    hits[kind] += sum((Counter(cards) & hand).total() for cards in guess[kind])
            else:
                hand = hand + Counter([move["take"]] if "take" in move else []) - Counter(move.get("cards", []))
    assert hits["likely"] > 1.1 * hits["blind"]


def test_compiled_advice_draws_the_deals_that_explain_a_pass():
    """`greedy` passed on a 9, so it holds nothing that beats a 10. The bare position does not show that."""
    rules = {"hand_size": 4, "jokers": 0, "bombs": [], "turns": False, "rounds": 1}
    game = Game(rules=rules, deal=["3a 6a 9a 10a", "1a 2a 5b 7a"])
    game.step({"action": "play", "shape": "single", "low": 9, "cards": ["9a"]})
    game.step("pass")
    greedy, ten = (
        BotLoader().load("greedy"),
        read_choice({"action": "play", "shape": "single", "low": 10, "cards": "10a"}),
    )
    assert greedy.strategy.refusal is None

    def unbeaten(seen):
        return Rollouts(greedy, greedy, True, 1, 1, "").play(seen, [ten], range(4000))[:, 0, WON_TRICK].mean()

    # Of the 56 unseen cards, 20 beat a 10 and 23 a 9. A deal with one of the 23 counts half.
    none_above_10, none_above_9 = (math.comb(56 - above, 4) / math.comb(56, 4) for above in (20, 23))
    tempered = (none_above_9 + (none_above_10 - none_above_9) / 2) / (none_above_9 + (1 - none_above_9) / 2)
    assert unbeaten(read_whole_position(game.position(), Rules().updated(rules))) == pytest.approx(
        none_above_10, abs=0.02
    )
    assert unbeaten(game._state.observation) == pytest.approx(tempered, abs=0.02) and tempered > none_above_10 + 0.07


def test_a_world_that_is_gone_says_so(onda, write):
    source = GUESSER.replace("    blind =", "    view.imagine(base, base)\n    likely.next()\n    blind =")
    assert (
        "world is gone"
        in onda("simulate", "--players", f"{write('late.py', source)},greedy", "--games", 2, status=1).err
    )
