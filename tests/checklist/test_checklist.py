"""The bundled card, and cards that are fitted."""

import functools
from pathlib import Path

import checklist_from_sheet
import pytest
from helpers import ADAPTED, OWNERS_RULES

from onda_sim import Action, Game, InputError, Lab, fit_checklist, read_checklist
from onda_sim.checklist.fit import card_for
from onda_sim.checklist.library import BUNDLED, Library
from onda_sim.coach.judge import Judge
from onda_sim.engine.stepping import rounds_of
from onda_sim.formats.rules import Rules
from onda_sim.jobs.rollouts import Rollouts
from onda_sim.players.bots import BotLoader


def gap_closed(player, size, rules=None):
    card, greedy = Lab([ADAPTED] * size, 12_000, seed=77, rules=rules).compare(player, "greedy").margins[:2]
    return 1 - card.value / greedy.value


def words(texts):
    return [len(text.split()) for text in texts]


@pytest.mark.slow
@pytest.mark.parametrize(("size", "floor"), [(4, 0.65), (2, 0.5), (3, 0.6), (5, 0.67)])
def test_it_closes_most_of_greedys_gap_to_expert(size, floor):
    assert gap_closed("checklist", size) > floor


def test_it_can_be_told_to_a_friend():
    card = read_checklist(Lab())
    said = words(sentence.text for sentence in card.sentences)
    assert len(said) <= 6 and sum(said) <= 90 and max(said) <= 22 and max(words(card.answers.values())) <= 25
    library = Library.read(BUNDLED, Rules())
    assert max(words(one.say for one in (*library.lines, *library.orders))) <= 22
    assert {line.when for line in card.bot.card.lines} < {line.when for line in library.lines}
    with pytest.raises(InputError, match="is no card"):
        read_checklist(Lab(), "playbook")


@functools.cache
def decisions():
    """Each view of some games between the card's players, with the card's choice."""
    player, found = BotLoader().load("checklist"), []
    for number in range(12):
        game = Game(2 + number % 4, seed=6, number=number)
        while not game.over:
            found.append((game.view(), game.choosing_jokers, game.ask(player)))
            game.step(found[-1][2])
    return found


def test_the_answers_never_disagree_with_its_moves():
    following = [(view, move) for view, laying, move in decisions() if not laying and view.hand_after(move)]
    turns = [view.facts(move) for view, move in following if move.action == Action.TURN]
    assert len(turns) > 30 and all(one.from_best == 0 or one.shortest_hand <= 4 for one in turns)
    assert not any(one.can_play for one in turns)
    saved = [view for view, move in following if move.action == Action.PASS and view.bombable(jokers=1)]
    assert not saved


@pytest.mark.slow
def test_a_player_written_from_the_printed_card_alone_plays_as_it_does():
    """A model wrote that file without sight of the code. After a change to the card, have it written again."""

    def public(move):
        return move.action, move.shape, move.length, move.low, move.jokers_used

    moves = [
        (public(move), public(checklist_from_sheet.choose_move(view)))
        for view, laying, move in decisions()
        if not laying
    ]
    assert sum(own == read for own, read in moves) > 0.98 * len(moves) > 1000
    gain = Lab(["checklist", *["expert"] * 3], 300, threads=1).gains({"read": Path(checklist_from_sheet.__file__)})[
        "read"
    ]
    assert abs(gain.value) < 0.1 > gain.half_width


@pytest.mark.slow
def test_a_card_fitted_for_an_owners_table_closes_much_of_the_gap_and_is_shared():
    lab = Lab([ADAPTED] * 3, 600, rules=OWNERS_RULES)
    card = fit_checklist(lab)
    assert gap_closed(card.bot, 3, OWNERS_RULES) > 0.45
    fit_checklist(Lab(["greedy"] * 3, 700, rules=OWNERS_RULES), lines=3)  # a trial, which does not take its place
    deal = rounds_of(Game(3, 1, OWNERS_RULES))[-1].end.observation
    judge = Judge(Rollouts(card.bot, card.bot, True, 1, 1, ""))
    assert judge.reasons(deal, lab.rules).card == card_for(lab.rules, 3).card == card.bot.card
    assert len(card.sentences) <= 8 and max(words(card.answers.values())) <= 25


@pytest.mark.slow
def test_a_users_line_is_taken_if_it_pays_and_nothing_speaks_of_what_is_switched_off(write):
    write(
        "mine.toml",
        "[[lines]]\nsay = 'Play [all] you can.'\nwhen = \"action == 'play'\"\n[[lines]]\nwhen = \"action == 'pass'\"",
    )
    lab = Lab("greedy,greedy", 200, rules={"jokers": 0, "bombs": [], "values": 9})
    card = fit_checklist(lab, ["mine.toml"], bundled=False)
    lab.save("out")
    written = Path("out/checklist.toml").read_text()
    said = " ".join(sentence.text for sentence in card.sentences).lower()
    assert not card.answers and not {"joker", "bomb", "turn", "15"} & set(
        said.replace("s,", "").replace(",", "").split()
    )
    assert "action == 'pass'" not in written and BotLoader().load("out/checklist.toml").digest == card.bot.digest
