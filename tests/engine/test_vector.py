"""`VectorGame` against `Game`, and the PettingZoo environment against both."""

import copy
import random
import warnings

import numpy as np
import pytest
from helpers import code_blocks
from pettingzoo.test import api_test, seed_test

from onda_sim import Action, Cards, Game, InputError, StrategyError, VectorGame, play
from onda_sim.environment import env
from onda_sim.game.dealing import deal_unseen

ODD = {
    "jokers": 3,
    "hand_size": 14,
    "values": 12,
    "play_after_turn": "optional",
    "jokers_after_turn": True,
    "bombs": [{"counts": [2, 1]}, {"shape": "run", "length": 5}, {"counts": [1, 0, 1], "suits": "a"}],
    "rounds": 2,
}
SUITED = {"run_suits": "same", "all_joker_plays": False, "preset": "online", "out_bonus": 5, "rounds": 2}
LED = [[1], [2], [3], [4], [1, 1], [1, 1, 1], [1, 1, 1, 1]]


def id_of(view, move):
    """As docs/python.md gives it."""
    if move.action == Action.PASS:
        return 0
    if move.action == Action.TURN:
        return 16 * (9 + list(view.jokers).index(move.take)) + move.low
    counts = list(move.counts)
    return 16 * (8 if move.action == Action.BOMB else LED.index(counts) if counts in LED else 7) + move.low


def expected_row(view, picked, laying):
    seats, row = [view.player(view.seat), *view.others], np.zeros(VectorGame.FEATURES, int)
    shown = sum((other.shown for other in view.others), Cards(0))
    piles = {"hand": view.hand - picked, "jokers": view.jokers + picked, "unseen": view.unseen, "seen": view.seen}
    fields = {
        f"{name}_{letter}": [cards.of_suit(suit).count(value) for value in range(1, 16)]
        for name, cards in (piles | {"shown": shown}).items()
        for suit, letter in enumerate("ab")
    }
    fields |= {
        "table": [0] * (view.table.low - 1) + list(view.table.counts),
        "hand_sizes": [one.hand_size for one in seats],
        "joker_counts": [one.jokers_left for one in seats],
        "passed": [one.passed for one in seats],
        "scores": [one.score - view.score for one in seats],
        "bomb_card": [0] * view.bomb.index + [view.rules.bomb_count > 0],
        "bomb_counts": list(view.bomb.counts),
        "laying": [laying],
        "leading": [view.leading and not laying],
        "high_tide": [view.tide],
        "turned": [view.turned],
        "bombed": [view.bombed],
        "bomb_one_suit": [view.bomb.same_suit],
        "bomb_alternating": [view.bomb.alternating],
        "table_length": [view.table.length],
        "table_low": [view.table.low],
        "round": [view.round],
        "rounds_left": [view.rules.rounds - 1 - view.round],
        "trick": [view.trick],
        "players": [len(seats)],
        "jokers_to_lay": [view.rules.jokers - len(picked) if laying else 0],
    }
    assert set(fields) == set(VectorGame.COLUMNS)
    for name, values in fields.items():
        row[VectorGame.COLUMNS[name]][: len(values)] = values
    return row


def choices_by_id(game, picked):
    view = game.view()
    if game.choosing_jokers:
        return {16 * (12 + card.suit) + card.value: picked + card for card in view.hand - picked}
    by_id = {id_of(view, move): move for move in view.cheapest_moves()}
    assert set(by_id) == {id_of(view, move) for move in view.legal_moves()}
    return by_id


@pytest.mark.parametrize(
    ("players", "rules"), [(4, {"rounds": 2}), (3, ODD), (5, SUITED), (2, {"jokers": 0, "bombs": []})]
)
def test_rows_are_the_games_that_game_plays(players, rules):
    size, rng, used = 2, random.Random(1), set()
    games, numbers = VectorGame(size, players, 7, rules), list(range(size))
    singles, picked = [Game(players, 7, rules, number=row) for row in numbers], [Cards(0)] * size
    totals = np.zeros((size, players), int)
    while min(numbers) < size:
        actions = []
        for row, game in enumerate(singles):
            by_id = choices_by_id(game, picked[row])
            assert games.seat[row] == game.seat and np.flatnonzero(games.action_mask[row]).tolist() == sorted(by_id)
            assert (games.observation[row] == expected_row(game.view(), picked[row], game.choosing_jokers)).all()
            actions.append(rng.choice(sorted(by_id)))
            choice, used = by_id[actions[-1]], used | {*by_id}
            picked[row] = choice if game.choosing_jokers and len(choice) < game.view().rules.jokers else Cards(0)
            if not picked[row]:
                game.step(choice)
        points, done = games.step(actions)
        totals += points
        for row, game in enumerate(singles):
            assert totals[row].tolist() == game.scores and done[row] == game.over
            if game.over:
                numbers[row], totals[row] = numbers[row] + size, 0
                singles[row] = Game(players, 7, rules, number=numbers[row])
    assert rules is not ODD or ({7, 8, 11} <= {action // 16 for action in used} and 16 * 9 in used)


def random_actions(games, rng):
    return (games.action_mask * rng.integers(1, 999, games.action_mask.shape)).argmax(axis=1)


def test_an_observation_does_not_change_when_the_hidden_cards_do():
    """Before each step, one twin has all cards dealt anew that the next player has not seen."""
    games, rng, changed = VectorGame(64, rules={"rounds": 1}), np.random.default_rng(1), 0
    twin = VectorGame(64, rules={"rounds": 1}, reuse=True)
    twin.action_mask.flags.writeable = True
    for number in range(30):
        before = bytes(games._rows)
        actions, movers = random_actions(games, rng), games.seat.copy()
        done = games.step(actions)[1]
        memoryview(twin._rows).cast("B")[:] = before
        twin.action_mask[:] = True
        for row, after, mover in zip(twin._rows, games._rows, movers, strict=True):
            hidden, swapped = row.match.state.hidden, copy.copy(after.match.state.hidden)
            deal_unseen(after.match.state.observation, swapped, number)
            for seat in set(range(4)) - {mover, after.match.state.observation.now.seat}:
                changed += hidden.hands[seat] != swapped.hands[seat]
                hidden.hands[seat], hidden.jokers[seat] = swapped.hands[seat], swapped.jokers[seat]
            hidden.spent[mover] = hidden.spent[mover] if mover == after.match.state.observation.now.seat else 0
        twin.step(actions)
        assert (twin.observation == games.observation)[~done].all() and (twin.action_mask == games.action_mask)[
            ~done
        ].all()
    assert changed > 2000


def test_the_environment_shows_no_hidden_card_to_any_seat():
    one, rng = env(), random.Random(2)
    one.reset(seed=3)
    for number in range(40):
        state, seen = one.unwrapped._state, one.observe(one.agent_selection)
        real = copy.copy(state.hidden)
        if not one.unwrapped._picked:
            deal_unseen(state.observation, state.hidden, number)
            assert bytes(state.hidden) != bytes(real)
            assert all((one.observe(one.agent_selection)[name] == seen[name]).all() for name in seen)
            state.hidden = real
        one.step(rng.choice(np.flatnonzero(seen["action_mask"])))


def first_ids(batch):
    return batch.action_mask.argmax(axis=1)


class Counting:
    rounds = 0

    def choose_move(self, view):
        return view.cheapest_moves()[-1 if self.rounds == view.round else 999]

    def round_over(self, view, points):
        self.rounds += 1


@pytest.mark.slow
@pytest.mark.parametrize("opponent", ["random", first_ids, Counting])
def test_against_opponents_it_plays_the_games_of_simulate(opponent):
    games, totals, going = VectorGame(6, 3, seed=2, opponents=opponent), np.zeros((6, 3), int), np.ones(6, bool)
    while going.any():
        assert (games.seat == np.arange(6) % 3)[going].all()
        points, done = games.step(first_ids(games))
        totals[going] += points[going]
        going &= ~done
    for seat in range(3):
        players = [first_ids if place == seat else opponent for place in range(3)]
        scores = (
            play(players, 6, seed=2, fixed_seats=True, rows="game", threads=1).filter(regex=r"^score_\d").to_numpy()
        )
        assert (scores[seat::3] == totals[seat::3]).all()


def test_threads_change_nothing_and_reused_arrays_are_overwritten():
    one, three, rng = (
        VectorGame(800, opponents="random"),
        VectorGame(800, threads=3, opponents="random", reuse=True),
        np.random.default_rng(1),
    )
    observation = three.observation
    for _ in range(60):
        actions = random_actions(one, rng)
        assert all((a == b).all() for a, b in zip(one.step(actions), three.step(actions), strict=True))
    assert len(three._shares) == 3 and (one.observation == observation).all()


@pytest.mark.parametrize("actions", [[0, 0], [999, -1], [1.0, 2.0], [200], None, [[200, 200]]])
def test_bad_actions_change_nothing(actions):
    games = VectorGame(2)
    before = bytes(games._rows)
    with pytest.raises(InputError):
        games.step(actions)
    assert bytes(games._rows) == before


def test_other_mistakes_are_named():
    for size, options in [(0, {}), (10**9, {}), (2, {"players": 6}), (2, {"opponents": "greedy,greedy"})]:
        with pytest.raises(InputError):
            VectorGame(size, **options)
    with pytest.raises(StrategyError, match=r"(?s)in row 1.*mask allows"):
        VectorGame(2, 2, opponents=lambda batch: [0] * len(batch))
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(VectorGame(1))


@pytest.mark.parametrize(("players", "rules"), [(4, None), (3, ODD)])
def test_the_environment_passes_pettingzoos_own_tests(players, rules):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # it remarks on any observation that is a dict
        api_test(env(players, rules), num_cycles=300)
        seed_test(lambda: env(players=players, rules=rules), num_cycles=100)


def test_the_environment_is_the_same_game_as_a_row():
    one, games, rng, totals = env(3, ODD), VectorGame(1, 3, 9, ODD), np.random.default_rng(2), 0
    one.reset(seed=9)
    while not one.terminations[one.agent_selection]:
        seen = one.last()[0]
        assert (seen["observation"] == games.observation[0]).all() and (
            seen["action_mask"] == games.action_mask[0]
        ).all()
        actions = random_actions(games, rng)
        one.step(actions[0])
        points, done = games.step(actions)
        assert list(one.rewards.values()) == points[0].tolist()
        totals += points.sum()
    assert done[0] and totals < 0


@pytest.mark.slow
def test_the_manuals_model_learns_and_plays(write):
    """A short training must already beat none. The manual's own takes minutes."""
    opening, loop, train, model = code_blocks("docs/python.md")[-4:]
    assert "= 1500, " in train
    margins = []
    for updates in (0, 60):
        exec(train.replace("= 1500, ", f"= {updates}, "), {})
        margins.append(play([write("model.py", model), "greedy", "greedy", "greedy"], 400, threads=1).iloc[0])
    assert margins[1].margin_low > margins[0].margin_high
    exec(opening, {})
    exec(loop, {})


def test_a_kept_array_stays_as_it_was():
    games, rng, kept = VectorGame(300), np.random.default_rng(1), []
    for _ in range(20):
        arrays = games.observation, games.action_mask, games.seat, *games.step(random_actions(games, rng))
        kept += [(array, array.copy()) for array in arrays]
    fresh = VectorGame(300)
    assert all((array == then).all() for array, then in kept) and (kept[0][0] == fresh.observation).all()
