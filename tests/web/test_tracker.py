"""A game at a real table, entered move by move."""

import json
import re

import pytest
from helpers import lines

from onda_sim import Game, review

GREEDY = {"player": "greedy", "opponents": "greedy", "threads": 1}


def start(visitor, deal, players=2, leader=0, **rules):
    names = ["You", "Ana", "Bo", "Cy"][:players]
    visitor.open(visitor.ask("tracked", {"players": names, "leader": leader, "deal": deal, "rules": rules})["id"])


def faces_of(move, suits):
    values = [move["low"] + step for step, count in enumerate(counts_of(move)) for _ in range(count)]
    for card in move["cards"]:
        values.remove(int(card[:-1]))
    return [card if suits else f"{card[:-1]}?" for card in move["cards"]] + [f"{value}j" for value in values]


def counts_of(move):
    return move.get("counts") or ([1] * move["length"] if move["shape"] == "run" else [move["length"]])


def enter(visitor, move, points, suits):
    """As the page does: the cards are tapped, and one of the offers is taken."""
    action, move = "seen" if move["seat"] else "move", dict(move)
    if move.pop("seat") and "cards" in move:
        offers = visitor.do("offers", cards=faces_of(move, suits))["offers"]
        (offer,) = [one for one in offers if one["action"] == move["action"]]
        move = offer | ({"take": move["take"] if suits else f"{move['take'][:-1]}?"} if "take" in move else {})
    visitor.do(action, move=move, points=points)


def track(visitor, game, rules, suits=True):
    for record in game.record():
        if record["round"]:
            assert visitor.game["next_leader"] == record["leader"]
            visitor.do("deal", leader=record["leader"], deal=record["deal"][0])
        else:
            start(visitor, record["deal"][0], game.players, record["leader"], **rules)
        if record["jokers"][0]:
            visitor.do("move", move=record["jokers"][0])
        for move in record["moves"]:
            enter(visitor, move, record["scores"], suits)


def played(players, rules):
    game = Game(players, 6, rules)
    while not game.over:
        game.step(game.ask("random"))
    return game


def test_a_tracked_game_is_that_seats_record_and_is_priced_like_the_whole(visitor):
    rules = {"rounds": 2, "hand_size": 8}
    game = played(3, rules)
    track(visitor, game, rules)
    written = lines(visitor.file.read_text())
    assert written[0].pop("tracker")["format"] == 1
    assert written == [one | {"players": ["You", "Ana", "Bo"]} for one in game.record(0)]
    whole = review(game, seat=0, **GREEDY)
    assert list(review(visitor.file, **GREEDY)["loss"]) == list(whole["loss"])
    (past,) = visitor.progress()["games"]
    assert past["tracked"] and past["over"] and past["loss"] == pytest.approx(whole.attrs["seats"][0]["loss"].value)
    assert visitor.review(1)["summary"]["decisions"] > 0


@pytest.mark.parametrize(
    "rules",
    [
        {"card_penalty": "value", "run_suits": "same", "play_after_turn": "optional", "first_leader": "winner"},
        {"jokers": 0, "bombs": [{"counts": [1, 0, 1]}], "new_round": "keep"},
        {"card_penalty": "value", "first_leader": "loser"},
    ],
)
def test_a_game_without_suits_is_undone_back_to_its_deal(visitor, rules):
    rules |= {"rounds": 2, "hand_size": 7}
    game = played(3, rules)
    track(visitor, game, rules, suits=False)
    visitor.restart()
    visitor.open(visitor.game["id"])
    assert visitor.game["totals"] == game.scores and visitor.game["awaits"] == "nobody"
    others = [move for one in lines(visitor.file.read_text()) for move in one["moves"] if move["seat"]]
    shown = [face for move in visitor.game["moves"] if move["seat"] for face in move["faces"]]
    assert {card[-1] for move in others for card in move.get("cards", [])} == {"?"} and shown
    assert {face[-1] for face in shown} <= {"?", "j"}
    steps = visitor.review(1)["steps"]
    drawn = [step["choice"] for step in steps[:-1] if step["scene"]["seat"]]
    for scene in [step["scene"] for step in steps]:
        drawn += [scene["lying"] if (scene["lying"] or {}).get("seat") else None]
        drawn += [[seat["last"], seat["shown"]] for seat in scene["seats"][1:]]
    assert '?"' in json.dumps(drawn) and not re.search(r'\d[ab]"', json.dumps(drawn))
    while visitor.game["may_undo"]:
        visitor.do("undo")
    assert visitor.game["deal"] == game.record()[0]["deal"][0]
    visitor.do("undo", 409)
    assert visitor.do("deal", leader=2, deal=game.record()[1]["deal"][0])["scene"]["leader"] == 2


def test_mistakes_that_are_undone_leave_the_drills_and_return_if_they_are_entered_again(visitor):
    rules = {"rounds": 1, "hand_size": 8}
    game = played(3, rules)
    track(visitor, game, rules, suits=False)
    count, (record,) = visitor.progress()["drills"]["all"], game.record()
    puzzles = [visitor.ask("drills", {"topic": "mistakes"})["puzzle"]]
    assert count > 1 and not re.search(r'\d[ab]"', json.dumps([one for one in puzzles[0]["moves"] if one["seat"]]))
    while visitor.game["may_undo"]:
        visitor.do("undo")
    assert visitor.progress()["drills"]["all"] == 0
    visitor.do("move", move=record["jokers"][0])
    for move in record["moves"]:
        enter(visitor, move, record["scores"], suits=False)
    assert visitor.progress()["drills"]["all"] == count


def test_a_wrong_card_in_the_deal_is_corrected_without_undoing_a_move(visitor):
    def correct(*cards, status=200):
        return visitor.do("deal", status, leader=0, deal=cards, correction=True)

    start(visitor, ["1a", "5a", "7a", "9b"], hand_size=4, jokers=1, card_penalty="value")
    visitor.do("move", move=["1a"])
    visitor.do("move", move={"action": "play", "shape": "single", "low": 5, "cards": ["5a"]})
    enter(visitor, {"seat": 1, "action": "play", "shape": "single", "length": 1, "low": 8, "cards": ["8a"]}, [], True)
    own = correct("2a", "5b", "7a", "10b")["scene"]["seats"][0]
    assert (own["cards"], own["joker_cards"]) == (["7a", "10b"], ["2a"])
    assert [move["faces"] for move in visitor.game["moves"]] == [["5b"], ["8a"]]
    before = visitor.file.read_text()
    assert correct("2a", "5b", "8a", "8a", status=400)["error"].startswith("The deck has only two copies of 8a")
    assert correct("2a", "6b", "7a", "10b", status=400)["error"].startswith("You cannot play single 5: 6b.")
    assert correct("2a", status=400)["error"] == "These rules deal 4 cards, jokers included, not 1."
    assert visitor.file.read_text() == before

    visitor.do("move", move={"action": "pass"})
    pair = {"seat": 1, "action": "play", "shape": "set", "length": 2, "low": 3, "cards": ["3a", "3b"]}
    enter(visitor, pair, [], True)
    assert visitor.game["points"] == [[-18, 0]] and correct("2a", "5b", "7a", "11b")["points"] == [[-19, 0]]


def test_what_cannot_have_happened_is_refused_in_the_players_words(visitor):
    start(visitor, ["1a", "7a", "7a", "9b"], hand_size=4, jokers=1, card_penalty="value")
    visitor.do("move", move=["1a"])
    assert visitor.do("hint")["choices"]
    visitor.do("move", move={"action": "play", "shape": "single", "low": 9, "cards": ["9b"]})
    reasons = {
        ("7a",): "The deck has only two copies of 7a, and this makes three.",
        ("3j", "4j"): "Ana has too few jokers left for it.",
        ("4?", "5?", "6?", "7?", "8?"): "A run has four cards at most, so these are too many.",
        ("2?", "9?"): "These cards make no single, set or run.",
    }
    for faces, reason in reasons.items():
        assert visitor.do("offers", cards=faces) == {"offers": [], "reason": reason}
    assert [one["action"] for one in visitor.do("offers", cards=["3?"])["offers"]] == ["turn"]
    visitor.do("hint", 409)
    visitor.do("seen", move={"action": "pass"})
    going_out = {"action": "play", "shape": "set", "length": 2, "low": 7, "cards": ["7a", "7a"]}
    assert visitor.do("move", 400, move=going_out)["points"] == [0, None]
    refusal = visitor.do("move", 400, move=going_out, points=[None, -99])["error"]
    assert refusal == "Ana can lose 4 to 46 points, not 99."
    assert visitor.do("move", move=going_out, points=[None, -20])["points"] == [[0, -20]]


def test_any_seats_record_that_is_put_into_the_folder_is_a_game(visitor):
    game = played(3, {"rounds": 1, "hand_size": 6})
    (visitor.folder / "club night.jsonl").write_text(json.dumps(game.record(2)[0]))
    visitor.open("club night")
    assert visitor.game["me"] == 2 and visitor.progress()["games"][0]["totals"] == game.scores
