"""A player held to a condition."""

import ctypes
import json

import pytest
from helpers import lines

import onda_sim
from onda_sim import Fork, Kind, Lab, whatif
from onda_sim.engine.transcript import _character_at
from onda_sim.formats.rules import Rules
from onda_sim.players.bots import BotLoader
from onda_sim.players.held import held
from onda_sim.view.conditions import read_condition

pytestmark = pytest.mark.slow
LATE = "action == 'turn' and hand_cards > 5"


def decisions(player, condition, always=False, games=30):
    bot = held(BotLoader().load(player), read_condition(condition, Rules()), always)
    rows = onda_sim.play([bot, "greedy", "greedy"], games, rows="decision", facts=True)
    return rows[rows.player == 0]


@pytest.mark.parametrize("player", ["greedy", "random", "tidy", "expert"])
def test_the_held_player_obeys(player):
    own = decisions(player, f"({LATE}) or (breaks_next_bomb and not leading)")
    assert not len(own.query(LATE)) and not len(own.query("breaks_next_bomb and not leading"))
    assert (own.action == "turn").any() or player == "random"  # it has spent its jokers by then
    own = decisions(player, "leading and length == 1 and jokers_used == 0", always=True, games=90)
    assert len(own.query("leading")) == len(own.query("leading and length == 1 and jokers_used == 0")) > 100


def test_a_condition_that_hides_nothing_or_everything_changes_nothing():
    lab = Lab("random,greedy", 200)
    for found in (lab.whatif(never="hand_cards > 40"), lab.whatif(never="low >= 0"), lab.whatif(always="low < 0")):
        assert found.gain.value == found.gain.half_width == found.changed.value == 0


@pytest.mark.parametrize("player", ["greedy", "tidy"])
def test_never_bombing_is_playing_without_bombs(player):
    lab = Lab([player, "greedy", "greedy"], 600)
    found = lab.whatif(never="action == 'bomb'")
    assert found.gain == lab.compare(f"{player}:without=bombs", player).gain and found.gain.value != 0
    free = onda_sim.play([player, "greedy", "greedy"], 300, rows="decision").query("player == 0")
    assert found.changed.value == pytest.approx((free.action == "bomb").mean())
    assert found.changed_a_round.value == pytest.approx((free.action == "bomb").sum() / 1200)


def test_plain_python_sees_only_the_moves_that_are_left():
    class Player:
        def choose_move(self, view):
            lists = [view.legal_moves(), view.cheapest_moves(), [view.random_move()]]
            lists.append([view.play_at(low) for low in view.playable(jokers=1)])
            lists.append([view.bomb_at(low) for low in view.bombable(jokers=1)])
            for move in sum(lists, []):
                if not view.leading and view.facts(move).groups_after > view.facts(move).groups:
                    raise ValueError(f"{move} is shown")  # an assert would make all of pytest part of this player
            return lists[0][-1]

    own = decisions(Player, "not leading and groups_after > groups", games=6)
    assert len(own.query("not leading and action != 'pass'")) > 20


def test_the_command_prints_a_gain_and_how_often(onda):
    words = ["whatif", "greedy", "--always", "action == 'bomb'", "--games", 400]
    (found,) = lines(onda(*words, "--json").out)
    assert found["gain_ci"][0] < found["gain"] < found["gain_ci"][1] and 0 < found["changed"] < 0.5
    assert f"changes {found['changed']:.1%} of its moves" in onda(*words).out
    assert "Did you mean 'hand_cards'" in onda("whatif", "--never", "handcards > 3", status=2).err


@pytest.mark.parametrize("offset", range(8))
def test_a_notes_character_is_read_wherever_it_lies(offset):
    memory = ctypes.create_string_buffer(b"\xff" * offset + "🌊".encode("utf-32-le"), 32)
    assert _character_at(ctypes.addressof(memory) + offset, 4) == ord("🌊")


NOTING = """
def rate_move(view, move):
    view.note("pass" if move.length == 0 else "maré ↑")
    return float(move.cards_used - 2 * move.jokers_used)

def choose_jokers(view):
    view.note("lowest")
    return view.hand.lowest(2)
"""
READING = """
def rate_move(view, move):
    facts = view.facts(move)
    if facts.action in ("turn", "bomb") and facts.tide == "high":
        return 0.5 * len(view.hand.groups()[0])
    return facts.cards_shed - facts.groups_after - view.chance_beaten(move) + view.hand.count(view.hand[0])
"""


def test_notes_name_the_move_that_was_made_and_facts_compile(onda, write):
    words = ["replay", "--players", f"{write('noting.py', NOTING)},{write('reading.py', READING)}", "--games", 4]
    compiled = onda(*words, "--json", "--compiled").out
    assert compiled == onda(*words, "--json", "--debug").out
    for record in map(json.loads, compiled.splitlines()):
        own = record["players"].index("noting.py")
        assert record["notes"]["jokers"] == ["lowest" if seat == own else None for seat in range(2)]
        for move, note in zip(record["moves"], record["notes"]["moves"], strict=True):
            assert note == (None if move["seat"] != own else "pass" if move["action"] == "pass" else "maré ↑")
    assert "(maré ↑)" in onda(*words).out


def test_the_study_writes_a_row_for_each_policy(onda, write):
    config = 'study = "whatif"\nplayers = "greedy,greedy"\ngames = 300\n'
    policies = (
        f'[[policies]]\nname = "Late"\nnever = "{LATE}"\n[[policies]]\nname = "Bombs"\nalways = "action == \'bomb\'"'
    )
    rows = onda_sim.run_experiment(write("mine.toml", config + policies))["policies"]
    assert list(rows.columns[:4]) == ["name", "gain", "low", "high"] and list(rows.name) == ["Late", "Bombs"]
    assert rows.gain[0] == pytest.approx(Lab("greedy,greedy", 600).whatif(never=LATE).gain.value, abs=1e-6)
    said = onda("run", write("bad.toml", config + policies.replace("'bomb'", "'boom'")), status=2).err
    assert "bad.toml: policies: 'Bombs': always: action is never 'boom'. Did you mean 'bomb'?" in said


def test_a_forks_rows_add_up_to_its_sums_by_any_fact():
    effects = Lab("greedy,greedy,greedy", 300).fork(Fork("turn", Kind.TURN, ~Kind.TURN, by=["tide", "groups_shed"]))
    rows = effects.rows
    assert (
        set(rows.action) == {"turn"}
        and "turn" not in set(rows.against)
        and rows.deal.nunique() == effects.overall.deals
    )
    for tide, estimate in effects.by("tide").items():
        assert (estimate.n, estimate.value) == pytest.approx(
            tuple(rows.effect[rows.tide == tide].agg(["size", "mean"]))
        )
    assert effects.by("groups_shed")["-1"].n == (rows.groups_shed == -1).sum() > 0
    assert effects.share("tide", "high").value == pytest.approx((rows.tide == "high").mean())


@pytest.mark.parametrize("condition", ["low == 1 or 15", "leading and 3", "not 0", "action == 'turn' or 'bomb'", "7"])
def test_a_bare_value_is_refused_with_the_hint_to_use_in(onda, condition):
    assert "use `in`" in onda("whatif", "greedy", "--never", condition, status=2).err


def test_a_condition_that_hid_no_move_says_so_and_the_echo_reads_as_advice(onda):
    said = onda("whatif", "greedy", "--never", "jokers_used == 2", "--games", 200).out
    assert "Never make a move where it takes 2 wild jokers" in said
    assert "hid no move" in said and "no clear difference" not in said


def test_the_function_gives_the_commands_figure(onda):
    found = json.loads(onda("whatif", "greedy", "--never", "low in [1, 15]", "--games", 200, "--json").out)
    assert whatif("greedy", never="low in [1, 15]", games=200).gain[0] == found["gain"] != 0
