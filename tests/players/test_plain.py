"""Plain Python as a player: functions, classes with memory, objects and models."""

import functools
import json
import random
import re
import threading

import numpy as np
import pytest
from helpers import flags, lines

from onda_sim import PASS, Feature, Fork, Game, InputError, JokerFork, Kind, StrategyError, advise, play
from onda_sim.engine.forks import FIRST_GROUP_CELL
from onda_sim.formats.rules import Rules
from onda_sim.jobs import plain_batches
from onda_sim.jobs.executors import Cores
from onda_sim.jobs.jobs import Job, as_seated, every_order
from onda_sim.jobs.runner import Runner
from onda_sim.players.bots import BotLoader
from onda_sim.players.fallback import compiled_only

EVERYDAY = """
import collections, dataclasses, functools, random

PARAMS = {"cost": 1.5}

@dataclasses.dataclass
class Weights:
    card: float

STYLE = {"mine": Weights(1.0)}

@functools.lru_cache(maxsize=None)
def worth(cards):
    return STYLE["mine"].card * cards

def choose_move(view):
    held = collections.Counter(card.value for card in view.hand)
    moves = view.cheapest_moves()
    random.shuffle(moves)
    return max(moves, key=lambda move: worth(move.cards_used) - view.params.cost * move.jokers_used - held[move.low])

def choose_jokers(view):
    return sorted(view.hand, key=lambda card: -card.value)[: view.rules.jokers]
"""


def hand_cards(view, move):
    return view.hand_size


def highest(view):
    return view.hand.highest(view.rules.jokers)


TURN = Fork("turn", Kind.TURN, ~Kind.TURN, [Feature(hand_cards, "Hand", range(13))])
JOKERS = JokerFork("jokers", {"highest": highest})


def cells(players, question=None, deals=6, **rules):
    bots = tuple(map(BotLoader().load, players))
    job = Job(bots, every_order(range(len(bots))), Rules().updated(rules), 3, question and question.observer())
    return Runner(Cores(1), progress=False).play(job, deals).cells


def test_everyday_python_runs_with_one_note_and_compiled_refuses_it(onda, write):
    words = ["simulate", "--players", f"{write('mine.py', EVERYDAY)},greedy,mine.py:cost=2", "--games", 30, "--json"]
    state, found = random.getstate(), onda(*words, "--threads", 1)
    assert found.err.count("Note:") == 1 and re.search(r"times slower.*mine.py, line \d+", found.err, re.DOTALL)
    assert json.loads(found.out)["players"] == json.loads(onda(*words).out)["players"]
    assert random.getstate() == state
    assert "cannot be compiled" in onda(*words, "--compiled", status=2).err


@pytest.mark.slow
def test_it_is_tuned_and_advises_and_plays_inside_a_search(onda, write):
    write("mine.py", EVERYDAY)
    onda("tune", "mine.py", "--opponents", "greedy", "--games", 2, "--generations", 1, "--rule", "rounds=1")
    position = {"hand": ["4b", "9a", "9b"], "jokers": ["3a"], "table": None, "others": [{"hand": 3, "jokers": 1}]}
    assert len(advise(position, player="mine.py", opponents=Diarist, games=8, threads=1)) > 3
    search = "search:rollouts=8:me=mine.py:others=mine.py"
    assert lines(onda("replay", "--players", f"{search},greedy", "--games", 1, *flags({"rounds": 1}), "--json").out)


@pytest.mark.slow
def test_uncompiled_greedy_plays_and_is_forked_as_compiled_greedy_is():
    greedy = functools.partial(BotLoader().load("greedy").strategy.functions["choose_move"])
    assert (cells([greedy, "greedy", greedy], TURN) == cells(["greedy"] * 3, TURN)).all()


def test_a_question_that_does_not_compile_finds_the_same(capsys):
    def counted(view, move):
        print(end="")
        return len({(card, copy) for copy, card in enumerate(view.hand)})

    def bad(view, move):
        return {}[view.hand_size]

    plain = Fork("turn", Kind.TURN, ~Kind.TURN, [Feature(counted, "Hand", range(13))])
    with compiled_only(False):
        assert (cells(["greedy"] * 3, plain) == cells(["greedy"] * 3, TURN)).all()
    assert "the study's question runs uncompiled" in capsys.readouterr().err
    with pytest.raises(StrategyError, match=r"(?s)study's question failed.*in bad.*KeyError"):
        cells(["greedy"] * 3, Fork("turn", Kind.TURN, ~Kind.TURN, [Feature(bad, "Bad", range(2))]))


def own_moves(view):
    return [move for move in view.history if move.seat == view.seat]


def pick(view, number):
    moves = view.cheapest_moves(jokers=0) or view.legal_moves()
    return moves[(number + view.round - view.score) % len(moves)]


class Diarist:
    """It remembers only what its view could tell it again, so any leak shows as another move."""

    def __init__(self):
        self.moves = self.rounds = self.score = 0

    def choose_move(self, view):
        self.moves += 1
        moves = view.cheapest_moves(jokers=0) or view.legal_moves()
        return moves[(self.moves - 1 + self.rounds - self.score) % len(moves)]

    def round_over(self, view, points):
        if len(view.hand) != view.player(view.seat).hand_size or len(own_moves(view)) != self.moves:
            raise ValueError("it is shown another seat, or another round")
        self.moves, self.rounds, self.score = 0, self.rounds + 1, self.score + points[view.seat]


FORGETFUL = functools.partial(lambda view: pick(view, len(own_moves(view))))


@pytest.mark.slow
@pytest.mark.parametrize("question", [None, TURN, JOKERS], ids=["games", "forks", "joker forks"])
def test_memory_is_by_seat_and_game_and_forks_play_on_copies(question):
    found = cells([Diarist, Diarist(), "greedy"], question)
    assert (found == cells([FORGETFUL, FORGETFUL, "greedy"], question)).all()
    assert question is None or found[FIRST_GROUP_CELL][0] > 0


def test_a_game_asks_a_player_with_memory_as_simulate_does():
    game = Game(2, seed=4)
    while not game.over:
        if not game.choosing_jokers and len(game.view().history) % 7 == 0:
            assert game.ask(Diarist) == game.ask(Diarist) == game.ask(FORGETFUL)
        game.step(game.ask(Diarist))
    assert game.scores == play([Diarist, Diarist], 1, seed=4, fixed_seats=True).score.tolist()


SPY = """
class Player:
    def __init__(self):
        self.seat, self.hand, self.asked = None, None, 0

    def choose_move(self, view):
        assert self.seat in (None, view.seat), "another seat's instance"
        assert self.hand is None or view.hand in self.hand, "it has seen other cards, or the future"
        self.seat, self.hand = view.seat, view.hand + view.jokers
        return view.cheapest_moves(jokers=0)[-1]
"""


def dreamer(view):
    print(end="")
    move = view.params.spy.choose_move(view)
    for _ in range(2):
        view.imagine(view.params.spy, view.params.spy).play_out(move)
    return move


def test_imagined_deals_neither_see_nor_change_real_memory(write):
    dreamer.PARAMS = {"spy": write("spy.py", SPY)}
    job = Job((BotLoader().load(dreamer),), as_seated([0] * 3), Rules().updated({"rounds": 1, "hand_size": 6}), 1)
    assert Runner(Cores(1), progress=False).play(job, 3).deals == 3


def test_asking_itself_leaves_no_trace():
    class Wondering(Diarist):
        def choose_move(self, view):
            if view.cheapest_moves()[0] == PASS:
                view.preferred(~Kind.PASS)
            return super().choose_move(view) if not view.leading else pick(view, self.count())

        def count(self):
            self.moves += 1
            return self.moves - 1

    assert (cells([Wondering, "greedy"], deals=2) == cells([FORGETFUL, "greedy"], deals=2)).all()


def test_any_callable_is_a_player():
    class Last:
        def __call__(self, view):
            return view.legal_moves()[-1]

        def rate(self, view, move):
            return view.legal_moves().index(move)

    forms = [Last(), Last().rate, functools.partial(lambda at, view: view.legal_moves()[at], -1)]
    first, *others = (cells([form, "greedy"], deals=1, rounds=1, jokers=0) for form in forms)
    assert all((first == other).all() for other in others)


class Locked(Diarist):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


class NeedsArguments(Diarist):
    def __init__(self, depth):
        pass


class Clumsy(Diarist):
    def round_over(self, view, points):
        raise KeyError("my words")


@pytest.mark.parametrize(
    ("player", "question", "error", "story"),
    [
        (7, None, InputError, "expected a player's name"),
        (dict, None, InputError, "a strategy needs"),
        (NeedsArguments, None, InputError, "without arguments"),
        (Locked, TURN, StrategyError, "memory cannot be copied"),
        (Clumsy, None, StrategyError, r"(?s)in round_over.*my words"),
        (functools.partial(lambda view: None), None, StrategyError, "must return a move"),
        (lambda batch: batch.action_mask, None, StrategyError, r"a whole number for each of the \d+ rows"),
        (lambda batch: [0] * len(batch), None, StrategyError, r"(?s)returned 0, where the mask allows.*Position"),
    ],
)
def test_mistakes_are_named(player, question, error, story):
    with pytest.raises(error, match=story):
        cells([player, "greedy"], question)


WEIGHTS = np.random.default_rng(1).integers(-9, 9, (240, 224))


class Model:
    """Whole numbers, so that no sum depends on the shape of the batch."""

    def __init__(self):
        self.sizes = []

    def choose_actions(self, batch):
        self.sizes.append(len(batch))
        ratings = batch.observation @ WEIGHTS + (batch.random[:, None] * np.arange(224) % 1 * 50).astype(int)
        return np.where(batch.action_mask, ratings, -(10**6)).argmax(axis=1)


@pytest.mark.parametrize("question", [None, TURN], ids=["games", "forks"])
def test_a_model_is_asked_about_many_games_at_once_and_plays_as_if_one_by_one(question, monkeypatch):
    model = Model()
    together = cells([model, "greedy"], question, 40, rounds=1)
    assert max(model.sizes) == 40 and np.mean(model.sizes) > 10
    monkeypatch.setattr(plain_batches, "MOST_LANES", 1)
    assert (together == cells([model, "greedy"], question, 40, rounds=1)).all() and model.sizes[-1] == 1


def test_a_model_plays_rollouts_in_batches_too():
    model, position = Model(), {"hand": ["4b", "9a"], "jokers": [], "table": None, "others": [{"hand": 3, "jokers": 1}]}
    assert len(advise(position, player=model, opponents=model, games=64, threads=1)) == 2 and max(model.sizes) >= 16


def test_memory_needs_no_round_over():
    class Counting:
        round, moves = 0, 0

        def choose_move(self, view):
            self.round, self.moves = view.round, (self.moves if view.round == self.round else 0) + 1
            return pick(view, self.moves - 1)

    for question in (None, TURN):
        assert (cells([Counting, "greedy"], question) == cells([FORGETFUL, "greedy"], question)).all()
