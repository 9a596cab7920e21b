from collections import Counter

import numpy as np
import pytest
import reference
from helpers import flags, lines, tables_and_rules
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from onda_sim import play


def replay(onda, players, rules, games=1, seed=1):
    words = ["--players", ",".join(players), "--games", games, "--seed", seed, "--fixed-seats", "--json"]
    return lines(onda("replay", *words, *flags(rules)).out)


@pytest.mark.slow
@settings(max_examples=60)
@given(tables_and_rules(), st.integers(0, 10**9))
def test_whole_games_follow_the_reference_and_conserve_cards(onda, drawn, seed):
    players, rules = drawn
    rounds = replay(onda, (["random", "greedy"] * 3)[:players], rules, seed=seed)
    assert len(rounds) == rules["rounds"]
    for _, now, move in reference.walk(rounds, rules):
        assert move in now.moves()


def assert_greedy(rounds, rules):
    for record, now, move in reference.walk(rounds, rules):
        assert record["jokers"][now.seat] == reference.in_order(record["deal"][now.seat])[: rules["jokers"]]
        expected = reference.greedy(now.position(), now.moves())
        if move["action"] == "turn" and move["jokers"]:  # the definition leaves these cards open
            move, expected = ({**one, "cards": len(one["cards"])} for one in (move, expected))
        assert move == expected


@pytest.mark.slow
@settings(max_examples=60)
@given(tables_and_rules(), st.integers(0, 10**9))
def test_greedy_is_as_defined_under_any_rules(onda, drawn, seed):
    assert_greedy(replay(onda, ["greedy"] * drawn[0], drawn[1], seed=seed), drawn[1])


def test_greedy_is_as_defined_under_the_default_rules(onda):
    assert_greedy(replay(onda, ["greedy"] * 4, {}, games=10), reference.DEFAULTS)


def test_greedy_matches_the_figures_of_the_c_baseline(onda):
    words = ["--players", "greedy,greedy,greedy,greedy", "--fixed-seats", "--rule", "rounds=1", "--games", 300_000]
    (found,) = lines(onda("simulate", *words, "--json").out)
    rates = [found[name] / found["rounds"] for name in ("decisions", "turns", "bombs")]
    assert np.allclose(rates, [28.658, 2.281, 1.720], rtol=0.003)
    assert np.allclose([-one["score"] for one in found["players"]], [1.661, 2.354, 2.561, 2.685], atol=0.015)


def test_deals_are_uniform_and_independent(onda):
    rounds = replay(onda, ["greedy"] * 2, {"values": 2, "hand_size": 3, "jokers": 0, "rounds": 2}, games=6000)
    deals = [tuple(map(tuple, record["deal"])) for record in rounds]
    exact = reference.all_deals({"values": 2, "hand_size": 3})
    seen = Counter(deals)
    assert set(seen) <= set(exact)
    assert (
        stats.chisquare([seen[deal] for deal in exact], [chance * len(deals) for chance in exact.values()]).pvalue
        > 0.001
    )
    in_a_row = stats.contingency.crosstab([deal[0][0] for deal in deals[::2]], [deal[0][0] for deal in deals[1::2]])
    assert stats.chi2_contingency(in_a_row.count).pvalue > 0.001


def test_every_card_of_the_full_deck_is_as_likely_at_every_seat(onda):
    rounds = replay(onda, ["greedy"] * 4, {}, games=500)
    counts = Counter((seat, card) for record in rounds for seat, cards in enumerate(record["deal"]) for card in cards)
    assert len(counts) == 120 and stats.chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.slow
def test_random_is_uniform_over_distinct_moves_and_over_dealt_cards(onda):
    rules = reference.DEFAULTS | {"values": 3, "hand_size": 5, "rounds": 1}
    rounds, rng, places = replay(onda, ["random"] * 2, rules, games=700), np.random.default_rng(0), []
    for _, now, move in reference.walk(rounds, rules):
        moves = sorted(map(reference.key, now.moves()))
        places.append((moves.index(reference.key(move)) + rng.random()) / len(moves))
    assert stats.kstest(places, "uniform").pvalue > 0.001
    many = replay(onda, ["random"] * 2, rules, games=6000)
    twins = sum(len(set(record["jokers"][0])) == 1 for record in many)
    assert stats.binomtest(twins, len(many), 1 / 11).pvalue > 0.001  # by distinct choice it would be rarer or commoner


def test_a_strategys_draws_never_shift_the_deals(onda):
    deals = [[record["deal"] for record in replay(onda, [name] * 3, {}, games=3)] for name in ("greedy", "random")]
    assert deals[0] == deals[1]


def test_tied_players_share_the_win():
    options = {"games": 500, "rules": {"hand_size": 2, "jokers": 0, "rounds": 2}, "fixed_seats": True}
    scores = play(["greedy"] * 3, rows="game", **options).filter(like="score_").to_numpy()
    best = scores == scores.max(axis=1, keepdims=True)
    assert (best.sum(axis=1) > 1).any()
    assert np.allclose(play(["greedy"] * 3, **options).win_rate, (best / best.sum(axis=1, keepdims=True)).mean(axis=0))
