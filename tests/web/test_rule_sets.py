"""Rule sets in the games folder, and the form's checks."""

import base64
import json
import shlex
import sys

import pytest

from onda_sim import Game
from onda_sim.errors import InputError
from onda_sim.formats.rules import Rules
from onda_sim.formats.settings import read_rules

PRINTED = {
    "hand_size": {"2": 9, "3": 8},
    "values": 8,
    "max_jokers_per_play": 1,
    "bombs": [{"counts": [2, 2], "suits": "any", "name": 'Zwei "Paare"'}, {"shape": "run", "length": 3, "suits": "a"}],
    "first_leader": "loser",
    "card_penalty": [1, 1, 1, 1, 2, 2, 2, 3],
}


def keep(visitor, rules, draft=None):
    """As the form does after each edit, with a value for each field."""
    return visitor.ask("rule-sets/keep", {"rules": Rules().to_table() | rules, "players": 3, "draft": draft})


def save(visitor, name, rules, status=200, **more):
    return visitor.ask("rule-sets/save", {"name": name, "rules": rules, **more}, status)


def add(visitor, name, content, status=200):
    return visitor.ask("rule-sets/add", {"name": name, "content": base64.b64encode(content).decode()}, status)


def in_force(visitor):
    return Rules().updated(visitor.ask("lobby")["form"]["in_force"]).differences(Rules())


def stored(visitor):
    return [dict(read_rules(path)) for path in sorted(visitor.folder.glob("*.toml"), key=lambda path: path.stem)]


def test_typed_rules_outlast_the_usual_rules_a_second_tab_and_every_restart(visitor):
    draft = keep(visitor, {"jokers": 1})["draft"]
    assert keep(visitor, {"jokers": 1, "rounds": 2}, draft)["draft"] == draft
    keep(visitor, {"jokers": 3})  # in a second tab
    visitor.restart()
    assert in_force(visitor) == {"jokers": 3}
    visitor.restart({"out_bonus": 4})
    assert in_force(visitor) == {"out_bonus": 4}
    assert keep(visitor, {"out_bonus": 4})["command"] == "onda run guide --rule out_bonus=4 --table-size 3"
    assert keep(visitor, {})["command"] == "onda run guide --table-size 3"
    visitor.restart()
    assert in_force(visitor) == {} and stored(visitor) == [{"jokers": 1, "rounds": 2}, {"jokers": 3}]
    assert visitor.ask(f"rule-sets/{draft}/open", {})["rounds"] == 2 and in_force(visitor)["jokers"] == 1


def test_a_draft_is_not_kept_twice_and_only_a_draft_is_ever_rewritten(visitor):
    draft = keep(visitor, {"jokers": 1})["draft"]
    assert keep(visitor, {"jokers": 1})["names"] == [draft] and keep(visitor, {}, draft)["names"] == []
    save(visitor, "mine", {"jokers": 0})
    draft = keep(visitor, {"jokers": 1}, "mine")["draft"]
    (visitor.folder / f"{draft}.toml").write_text("jokers = 1  # as on the box")
    keep(visitor, {"jokers": 3}, draft)
    assert sorted(rules["jokers"] for rules in stored(visitor)) == [0, 1, 3]


def test_a_saved_set_is_the_file_of_the_guides_command_and_of_any_other(visitor, onda):
    keep(visitor, PRINTED)
    save(visitor, " Ana's  box ", PRINTED)
    sets, path = keep(visitor, PRINTED), visitor.folder / "Ana's box.toml"
    assert (sets["names"], sets["in_force"]) == (["Ana's box"], "Ana's box") and path.read_text().startswith(
        "format = 1\n"
    )
    if sys.platform != "win32":
        assert shlex.split(sets["command"]) == ["onda", "run", "guide", "--rules", str(path), "--table-size", "3"]
    replayed = onda("replay", "--players", "greedy,greedy,greedy", "--rules", path, "--games", 1, "--json").out
    assert json.loads(replayed.splitlines()[0])["rules"] == PRINTED
    with visitor.client.get("/api/rule-sets/Ana's box/file") as download:
        assert download.data == path.read_bytes() and "attachment" in download.headers["Content-Disposition"]
    assert visitor.ask("drills", {"topic": "jokers"})["puzzle"]["rules"]["options"]["values"] == 8


def test_saving_replaces_a_set_only_when_asked_to_and_a_removal_can_be_undone(visitor):
    save(visitor, "Printed", {"jokers": 1})
    save(visitor, "Printed", {"jokers": 1})
    for name in ("Printed", "printed", "PRINTED.toml"):
        assert "“Printed” already" in save(visitor, name, {"jokers": 3}, 409)["error"]
    assert stored(visitor) == [{"jokers": 1}]
    save(visitor, "printed", {"jokers": 3}, replace=True)
    (replaced,) = visitor.folder.glob("*.removed")
    assert stored(visitor) == [{"jokers": 3}] and read_rules(replaced) == {"jokers": 1}
    mark = visitor.ask("rule-sets/printed/remove", {})["mark"]
    assert stored(visitor) == [] and in_force(visitor) == {}
    visitor.ask("restore", {"mark": mark})
    assert stored(visitor) == [{"jokers": 3}]


@pytest.mark.parametrize(
    "name", ["", "../up", "a\\b", "C:x", "what?", ".hidden", "-x", "end.", "nul", "COM1.a", "a\0", "é" * 51]
)
def test_a_name_must_be_safe_as_a_files(visitor, name):
    assert save(visitor, name, {"jokers": 1}, 400)["error"].startswith("Name: ") and not list(visitor.folder.iterdir())


def test_a_picked_file_is_copied_with_its_comments_and_replaces_nothing(visitor):
    text = "# de l'été\n[rules]\njokers = 1\n"
    for _ in range(2):
        assert add(visitor, "printed.toml", text.encode("utf-16"))["jokers"] == 1
    add(visitor, "printed.toml", b"jokers = 3")
    add(visitor, "../?.toml", b"jokers = 0")
    assert keep(visitor, {})["names"] == ["opened", "printed 2", "printed"]
    assert (visitor.folder / "printed.toml").read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"jokers = ", "line 1: not valid TOML"),
        (b"jokerz = 1", "Did you mean 'jokers'"),
        (b"format = 2\nnew_rule = 1", "format: it is 2, and this onda_sim reads up to 1. Update onda_sim"),
        (b"values = 8\nbombs = [{shape = 'single', lows = [14]}]", "bomb A: lows: in a deck of 8 values"),
        (b"\x89PNG\0\0\0", "cannot be read as text"),
    ],
)
def test_a_bad_file_is_refused_alike_on_the_page_and_by_the_flag(visitor, tmp_path_factory, content, cause):
    error = add(visitor, "box.toml", content, 400)["error"]
    assert error.startswith("box.toml: ") and cause in error and not list(visitor.folder.iterdir())
    (path := tmp_path_factory.mktemp("rules") / "box.toml").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_rules(path)


def test_the_format_may_stand_in_any_file_or_table_of_rules(write):
    for text in ("format = 1\njokers = 1", "Format = 1\n[rules]\njokers = 1", "[rules]\nformat = 1\njokers = 1"):
        assert read_rules(write("rules.toml", text)) == {"jokers": 1}
    assert Game(2, rules={"format": 1, "jokers": 1}).record(unfinished=True)[0]["rules"] == {"jokers": 1}


def test_an_impossible_bomb_is_refused_but_stays_typed_and_a_stored_game_with_it_opens(visitor, save):
    rules = {"values": 8, "hand_size": 6, "bombs": [{"shape": "single"}, {"shape": "single", "lows": [14]}]}
    checked = visitor.ask("rules", {"rules": rules})
    assert "rules" not in checked and [bomb.get("error") for bomb in checked["bombs"]] == [
        None,
        "Lowest card: in a deck of 8 values it starts at 8 at most, not 14.",
    ]
    visitor.ask("games", {"opponents": ["greedy"], "rules": rules}, 400)
    visitor.ask("rule-sets/save", {"name": "box", "rules": rules}, 400)
    assert visitor.ask(f"rule-sets/{keep(visitor, rules)['draft']}/open", {})["bombs"][1]["lows"] == [14]
    save(visitor.folder / "old.jsonl", Game(2, rules=rules))
    visitor.open("old")
    assert visitor.do("hint")["choices"]


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"card_penalty": "[1, 2"}, "Expected a whole number from 0 to 15, not '[1, 2'."),
        ({"card_penalty": "1 2"}, "It needs an entry for each of the 15 values, and has 2."),
        ({"hand_size": {"3": "x"}}, "At a table of 3: expected a whole number from 1 to 30, not 'x'."),
        ({"hand_size": 2}, "“Cards dealt: 2” includes the jokers, so it must be above 2."),
        ({"bombs": [{"counts": [2, 2], "suits": "alternating"}]}, '"alternating" is for sets and runs only.'),
        ({"bombs": [{"counts": [0, 2]}]}, "and it neither starts nor ends with 0."),
    ],
)
def test_a_wrong_field_is_refused_in_the_forms_words(visitor, rules, words):
    assert visitor.ask("rules", {"rules": rules})["errors"][next(iter(rules))].endswith(words)


def test_the_form_offers_every_way_to_choose_the_leader(visitor):
    (field,) = [one for one in visitor.ask("lobby")["form"]["fields"] if one["key"] == "first_leader"]
    assert {"value": "loser", "text": "The worst total so far leads the next round."} in field["choices"]
