import io
from types import SimpleNamespace

import pandas as pd
import pytest
import reference
from helpers import flags, lines

from onda_sim import InputError, play

RULES = {"values": 6, "hand_size": 7, "bombs": [{"counts": [2, 1], "suits": "any"}], "play_after_turn": "optional"}


def test_decision_rows_say_what_the_reference_sees(onda):
    words = ["--players", "random,greedy,random", "--games", 3, *flags(RULES)]
    frame = play("random,greedy,random", 3, rules=RULES, rows="decision")
    walk = reference.walk(lines(onda("replay", *words, "--json").out), reference.DEFAULTS | RULES)
    for row, (record, now, move) in zip(frame.itertuples(), walk, strict=True):
        position, table, after = now.position(), now.table or {}, (now.seat + 1) % 3
        assert (row.hand.split(), row.jokers.split(), row.tide) == (position["hand"], position["jokers"], now.tide)
        assert (row.table_shape, row.table_low) == (table.get("shape", ""), table.get("low", 0))
        assert (row.action, row.shape, row.cards.split()) == (
            move["action"],
            move.get("shape", ""),
            move.get("cards", []),
        )
        assert (row.take, row.strategy) == (move.get("take", ""), record["players"][now.seat])
        others = len(now.hands[after]), len(now.jokers[after]), after in now.passed
        assert (row.other_1_cards, row.other_1_jokers, row.other_1_passed) == others
        assert row.legal_moves == len(now.moves()) and (row.shape != "pattern" or row.counts == "2 1")
    printed = pd.read_csv(io.StringIO(onda("simulate", *words, "--rows", "decision").out), keep_default_na=False)
    assert "pattern" in set(frame["shape"]) and printed.hand.tolist() == frame.hand.tolist()


@pytest.mark.parametrize("rows", ["game", "round", "decision"])
def test_chunks_add_up_to_the_whole(rows):
    parts = list(play("greedy,random", 50, rows=rows, chunk_games=20))
    whole = play("greedy,random", 50, rows=rows)
    assert len(parts) == 3 and pd.concat(parts, ignore_index=True).astype(object).equals(whole.astype(object))


def test_numbers_are_pandas_usual_integers_and_too_many_rows_are_refused_at_once(monkeypatch):
    frame = play("greedy,greedy,greedy,greedy", 1000, rows="decision")
    assert (frame.hand_cards * 10_000).max() == 100_000
    for rows in (frame, play("greedy,greedy", 2, rows="round"), play("greedy,greedy", 2, rows="decision", facts=True)):
        assert {str(kind) for kind in rows.dtypes if kind.kind in "iu"} == {"int64"}
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=4 * 10**9))
    with pytest.raises(InputError, match=r"about 11\d,\d{3},\d{3} rows.*chunk_games"):
        play("greedy,greedy,greedy,greedy", 10**6, rows="decision")


def test_a_chosen_deal_opens_every_game(onda):
    deal, rules = [["1a", "2a", "9b"], ["3a", "3b", "15b"]], {"hand_size": 3, "jokers": 1, "rounds": 2}
    words = ["--players", "greedy,random", "--games", 4, "--deal", "1a 2a 9b / 3a 3b 15b", *flags(rules)]
    rounds = lines(onda("replay", *words, "--json").out)
    assert [one["deal"] == deal for one in rounds] == [True, False] * 4
    scores = play("greedy,random", 4, rules=rules, deal=deal, rows="round").score_0
    assert scores.tolist() == [one["scores"][one["players"].index("greedy")] for one in rounds]
