import json
import re

import pytest
import reference
from helpers import ROOT, lines

from onda_sim import Game, InputError, legal_moves, play
from onda_sim.formats.parsing import toml_value
from onda_sim.formats.rules import Rules
from onda_sim.game import options
from onda_sim.game.options import OPTIONS

FILE = 'hand_size = {2 = 5}\nout_bonus = 20\nbombs = [{name = "Two pairs", counts = [2, 2]}]\n'


@pytest.mark.parametrize(
    ("bomb", "nearest"),
    [
        ({"shape": "any two pairs"}, "counts = [2, 2]"),
        ({"name": "two pairs"}, "counts = [2, 2]"),
        ({"counts": [2, "any", 2]}, "counts = [2, 2]"),
        ("full house", "counts = [3, 2]"),
        ({"shape": "run", "length": 2, "sum": 15}, "lows = [7]"),
        ({"shape": "run", "length": 7}, "length = 6"),
        ({"shape": "set", "length": 5}, "length = 4"),
        ({"counts": [4, 4]}, "counts = [4, 2]"),
        ({"counts": [0, 1, 1, 0]}, "counts = [1, 1]"),
        ({"counts": [1, 0, 0, 0, 0, 0, 0, 0, 1]}, "counts = [1]"),
    ],
)
def test_a_pattern_that_cannot_be_expressed_is_shown_the_nearest_that_can(bomb, nearest):
    with pytest.raises(InputError, match=f"bomb A: .*cannot be expressed.*nearest that can: .*{re.escape(nearest)}"):
        Rules().updated({"bombs": [bomb]})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bombs": [{"counts": [2, 2], "suits": "alternating"}]}, "for sets and runs only"),
        ({"bombs": [{"counts": [2, 2], "shape": "run"}]}, "is a pattern, so leave `shape` out"),
        ({"bombs": [{"counts": [1, 0, 1], "lows": [14]}]}, "lows: .* 1 to 13"),
        ({"hand_size": {"6": 9}}, "table size 6: .* 2 to 5"),
        ({"hand_size": {"4": 16}}, "hand_size of at most 15"),
        ({"card_penalty": [1, 2, 3]}, "each of the 15 values"),
        ({"card_penalty": "values"}, "Did you mean 'value'"),
        ({"out_bonus": 21}, "out_bonus: .* 0 to 20"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        Game(4, rules=options)


def test_counts_of_an_ordinary_formation_are_that_formation():
    by_counts = Rules().updated({"bombs": [{"counts": [3]}, {"counts": [1] * 5}]})
    assert by_counts == Rules().updated({"bombs": [{"shape": "set", "length": 3}, {"shape": "run", "length": 5}]})


def test_a_pattern_is_followed_with_the_same_counts_in_any_suits():
    table = {"shape": "pattern", "counts": [1, 0, 1], "low": 4}
    moves = legal_moves({"hand": "3a 5a 7b 8a", "jokers": [], "table": table}, rules={"bombs": []})
    assert moves.iloc[1:].to_dict("records") == [
        {"action": "play", **table, "length": 2, "low": 5, "cards": ["5a", "7b"], "jokers": []}
    ]


@pytest.mark.parametrize("heading", ["", "[Rules]\r\n"])
def test_one_file_serves_the_flag_a_config_and_python(onda, write, heading):
    write("my game/printed.toml", (heading + FILE).encode("utf-16"))
    words = ["--players", "greedy,random", "--games", 4, "--json"]
    rounds = lines(onda("replay", *words, "--rules", "my game/printed.toml", "--rule", "out_bonus=7").out)
    assert {len(one["deal"][0]) for one in rounds} == {5} and {max(one["scores"]) for one in rounds} == {7}
    assert rounds[0]["rules"]["bombs"] == [{"counts": [2, 2], "suits": "any", "name": "Two pairs"}]
    write("my game/study.py", "def study(lab):\n    lab.report.answer(lab.rules.out_bonus)\n")
    config = write("my game/run.toml", 'study = "study.py"\nplayers = "greedy,greedy"\nrules = "printed.toml"')
    assert json.loads(onda("run", config, "--json").out)["answers"] == ["20"]
    assert play("greedy,random", 400, rules="my game/printed.toml").score_low[0] > 0  # no interval stops at zero
    wrong = onda("simulate", *words, "--rules", write("bad.toml", "out_bonuss = 1"), status=2).err
    assert "bad.toml: unknown rule 'out_bonuss'. Did you mean 'out_bonus'" in wrong


def allowed_text(option):
    match option.kind:
        case options.Switch():
            return "`true` or `false`"
        case options.Either(first, second, more):
            return " or ".join(f'`"{word}"`' for word in (first, second, *more))
        case options.Patterns():
            return f"0 to {options.MAX_BOMBS} patterns"
        case options.WholeOrNoLimit(least, most):
            return f'{least} to {most}, or `"none"`'
        case options.WholeOrAsOther(least, most, other):
            return f'{least} to {most}, or `"{option.default}"` to follow `{other}`'
        case options.WholeByTableSize(least, most, example):
            return f"{least} to {most}, or by table size, as `{example}`, with {option.default} for the rest"
        case options.WholeByValue(least, most):
            return f'{least} to {most}, `"value"`, or a list with an entry for each value'
        case options.Whole(least, most):
            return f"{least} to {most}"


def test_the_manuals_table_of_options_is_the_declared_one():
    manual = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    for option in OPTIONS:
        default = "as above" if option.key == "bombs" else f"`{toml_value(option.default)}`"
        assert f"| `{option.key}` | {default} ({option.source}) | {allowed_text(option)} | {option.help} |" in manual
    assert {**Rules().to_table(), "max_jokers_per_play": 3} == reference.DEFAULTS


def test_every_changed_or_assumed_option_is_among_the_assumptions():
    said = " ".join(Rules().updated({"turns": False, "hand_size": {2: 15}, "card_penalty": "value"}).assumptions())
    assert all(words in said for words in ("cannot be turned", "15 with 2 players", "its value", "goes out scores 0"))
    assert "rounds" not in said


@pytest.mark.parametrize(
    ("rules", "in_plays", "in_bombs"),
    [
        ({"preset": "online"}, 1, 1),
        ({"preset": "online", "max_jokers_per_bomb": 2}, 1, 2),
        ({"max_jokers_per_bomb": 0}, 2, 0),
    ],
)
def test_bombs_have_a_joker_limit_of_their_own(rules, in_plays, in_bombs):
    position = {"hand": "4a 5a", "jokers": "1a 2b", "table": {"shape": "run", "length": 2, "low": 1}, "bomb": "A"}
    moves = legal_moves(position, rules=rules).query("action != 'pass'")
    most = moves.jokers.map(len).groupby(moves.action).max()
    assert (most["play"], most["bomb"]) == (in_plays, in_bombs)


@pytest.mark.parametrize(("players", "rounds"), [(3, 3), (4, 4), (2, 1)])
def test_rounds_go_by_table_size(onda, write, players, rounds):
    words = [
        "--players",
        ",".join(["greedy"] * players),
        "--rule",
        "rounds={2 = 1, 3 = 3}",
        "--games",
        players,
        "--json",
    ]
    records = lines(onda("replay", *words).out)
    assert [one["round"] for one in records] == list(range(rounds)) * players
    assert json.loads(onda("simulate", *words).out)["rounds"] == rounds * players
    assert len(play(["greedy"] * players, players, rules={"rounds": {2: 1, 3: 3}}, rows="game")) == players
    assert Game.from_record(records[:rounds]).over


def test_rules_files_and_flags_merge_key_by_key(onda, write):
    write("one.toml", "jokers = 1\nrounds = 1\nhand_size = {2 = 9, 3 = 8}")
    write("two.toml", "jokers = 3\nout_bonus = 2\nhand_size = {3 = 7}")
    words = ["--rules", "one.toml", "--rules", "two.toml", "--rule", "hand_size={4 = 6}", "--rule", "hand_size={5 = 5}"]
    (record, _) = lines(onda("replay", "--players", "greedy,greedy", "--json", "--rule", "out_bonus=4", *words).out)
    sizes = {"2": 9, "3": 7, "4": 6, "5": 5}
    assert record["rules"] == {"jokers": 3, "rounds": 1, "out_bonus": 4, "hand_size": sizes}


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("values = 8\nbombs = [{shape = 'single', lows = [14]}]", "starts at 8 at most, not 14"),
        ("values = 4\nbombs = [{shape = 'set', length = 2}, {shape = 'run', length = 5}]", "bomb B: it spans 5"),
        ("jokers = 0\nbombs = [{shape = 'set', length = 3, suits = 'same'}]", "each card only twice"),
    ],
)
def test_a_bomb_that_the_deck_cannot_make_is_refused(onda, write, rules, message):
    said = onda("simulate", "--players", "greedy,greedy", "--rules", write("printed.toml", rules), status=2).err
    assert "printed.toml" in said and message in said
