from collections import Counter

import pytest
import reference
from helpers import lines

from onda_sim.engine.frequencies import FREQUENCIES
from onda_sim.engine.games import TURNS
from onda_sim.formats.rules import Rules
from onda_sim.jobs.jobs import Job, every_order
from onda_sim.jobs.runner import Runner
from onda_sim.lab.standings import Frequencies
from onda_sim.players.bots import BotLoader


def test_the_census_counts_what_the_reference_counts_in_a_replay(onda):
    bots, observer = (
        tuple(map(BotLoader().load, ["greedy", "random", "tidy"])),
        FREQUENCIES,
    )
    job = Job(bots, every_order(range(3)), Rules(), 1, observer)
    census = Frequencies(job, Runner().play(job, 3))
    rounds = lines(onda("replay", "--players", "greedy,random,tidy", "--games", 9, "--json").out)
    tricks, turnable, wilds = [], Counter(), 0
    for record, now, move in reference.walk(rounds, reference.DEFAULTS):
        if now.table is None:
            tricks.append({"bomb": now.bomb, "playable": False, "bomber": None})
        actions = {one["action"] for one in now.moves()} if now.table else set()
        tricks[-1]["playable"] |= "bomb" in actions
        tricks[-1] |= {"bomber": now.seat} if move["action"] == "bomb" else {}
        turnable[len(now.hands[now.seat])] += "turn" in actions
        wilds += len(move.get("jokers", [])) * (record["players"][now.seat] == "random")
    for index, use in enumerate(census.bomb_use.values()):
        under = [trick for trick in tricks if trick["bomb"] == index]
        played = [trick for trick in under if trick["bomber"] is not None]
        assert use.playable.value == pytest.approx(sum(trick["playable"] for trick in under) / len(under))
        assert (use.played.n, use.played.value) == (len(under), pytest.approx(len(played) / len(under)))
    assert {size: one.n for size, one in census.turn_taken_by_hand.items()} == +turnable
    assert census.styles[1].wilds.value == pytest.approx(wilds / 36)
    for style in census.styles:
        assert sum(one.value for one in style.joker_fates.values()) == pytest.approx(1)
        assert sum(one.value for one in style.joker_values.values()) == pytest.approx(1)
    leads = [(3 * one["scores"][one["leader"]] - sum(one["scores"])) / 2 for one in rounds]
    assert census.margin_by_position[0].value == pytest.approx(sum(leads) / 36)
    changes = 0
    for record in rounds:
        if record["round"] == 0:
            totals, leaders = [0, 0, 0], {0, 1, 2}
        totals = [total + points for total, points in zip(totals, record["scores"], strict=True)]
        before, leaders = leaders, {seat for seat in range(3) if totals[seat] == max(totals)}
        changes += not before & leaders
    assert census.lead_changes.value == pytest.approx(changes / 9)


def test_a_turn_without_a_play_counts_as_a_chance_that_was_taken():
    rules = Rules().updated({"play_after_turn": "optional"})
    job = Job((BotLoader().load("random"),), every_order([0, 0]), rules, 1, FREQUENCIES)
    totals = Runner().play(job, 20)
    taken = sum(one.value * one.n for one in Frequencies(job, totals).turn_taken_by_hand.values())
    assert taken == pytest.approx(totals[TURNS].total)
