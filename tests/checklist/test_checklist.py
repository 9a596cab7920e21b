"""The bundled checklist: its strength, its answers, and its sheet."""

import functools

import checklist_from_sheet
import numpy as np
import pytest

from onda_sim import Game, InputError, Lab, play, read_checklist
from onda_sim.playbook.candidates import load_candidates
from onda_sim.playbook.checklist.lines import BEAT, FEWEST_GROUPS, LEAD, STRONGEST, TURN, Line, clauses_of
from onda_sim.playbook.checklist.search import Forks, Search
from onda_sim.players.bots import BotLoader
from onda_sim.view.facts import FACTS


@functools.cache
def margin(player, size):
    return play([player] + ["expert"] * (size - 1), 6000 if size == 4 else 1500, seed=77).margin[0]


@pytest.mark.slow
@pytest.mark.parametrize(("size", "share"), [(4, 0.7), (2, 0.55), (3, 0.55), (5, 0.55)])
def test_it_closes_most_of_greedys_gap_to_expert(size, share):
    assert margin("checklist", size) > (1 - share) * margin("greedy", size)


@pytest.mark.slow
@pytest.mark.parametrize("question", ["jokers", "tide", "bombs"])
def test_each_answer_helps_a_beginner_who_knows_nothing_else(question):
    lab = Lab(games=8000, seed=77)
    checklist = read_checklist(lab)
    assert lab.compare(checklist.told("greedy", question), "greedy").gain.sign() > 0
    assert lab.but(share=0.05).compare(checklist.untold("greedy", question), "greedy").gain.half_width == 0


@pytest.mark.slow
def test_a_player_written_from_the_printed_sheet_alone_makes_the_same_choices():
    """A model wrote that file without sight of the code. After a change to the sheet, have it written again."""
    player, decisions = BotLoader().load("checklist"), 0
    for number in range(12):
        game = Game(2 + number % 4, seed=6, number=number)
        while not game.over:
            view, choice = game.view(), game.ask(player)
            if game.choosing_jokers:
                assert checklist_from_sheet.choose_jokers(view) == choice, view
            else:
                assert checklist_from_sheet.choose_move(view) == choice, view
            game.step(choice)
            decisions += 1
    assert decisions > 1000


def test_its_sentences_follow_the_deck_and_its_command_the_rules():
    usual, small = (read_checklist(Lab(rules=rules)) for rules in ({}, {"values": 12}))
    assert len(usual.lines) <= 12 and set(usual.answers) == {"jokers", "tide", "bombs"}
    assert "15 at high tide" in usual.answers["tide"] and "12 at high tide" in small.answers["tide"]
    assert "15" not in " ".join(line.text for line in small.lines)
    assert (usual.refit, small.refit) == ("onda run playbook", "onda run playbook --rule values=12")
    with pytest.raises(InputError, match="is no checklist"):
        read_checklist(Lab(), "playbook")


def test_the_search_finds_a_planted_list():
    """Each decision has a pass, two plays and a turn. Turns pay only with the best value, and then most of all."""
    rng, decisions = np.random.default_rng(1), 4000
    facts = {name: np.zeros(4 * decisions, int) for name in FACTS}
    facts["action"] = np.tile([0, 1, 1, 2], decisions)
    facts["length"] = np.minimum(facts["action"], 1)
    for name in ("from_best", "jokers_used", "hand_cards"):
        facts[name] = rng.integers(0, 3, 4 * decisions)
    plays, turns = np.where(facts["jokers_used"] == 0, 1, -1), np.where(facts["from_best"] == 0, 2, -1)
    gains = np.choose(facts["action"], [0, plays, turns]) + rng.normal(0, 0.05, 4 * decisions)
    forks = Forks(np.array(list(facts.values()), np.int8), gains / decisions, np.full(decisions, 4))
    clauses = clauses_of(load_candidates([], True, 15), True)
    named = {clause.source: clause for clause in clauses}
    found = Search(forks, clauses, [FEWEST_GROUPS, STRONGEST]).improved([], 6)
    assert found == [Line(TURN, (named["facts.from_best <= 0"],)), Line(BEAT, (named["facts.jokers_used <= 0"],))]
    assert found[1].sentence == "Make a play or a bomb that takes no wild joker."
    assert (
        Line(LEAD, (named["facts.shortest_hand <= 2"],)).sentence
        == "Make any lead if an opponent holds at most 2 cards."
    )
