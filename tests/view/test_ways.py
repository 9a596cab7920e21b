import pytest

from onda_sim import NO_MOVE, Game


def code_of(move):
    return move.action, move.shape, move.length, move.low, move.jokers_used, move.take.bits


@pytest.mark.parametrize("rules", [{}, {"jokers": 3, "values": 6, "hand_size": 11, "jokers_after_turn": True}])
def test_ways_and_joker_choices_are_the_matching_part_of_the_whole_list(rules):
    game, most = Game(players=2, seed=3, rules={**rules, "rounds": 2}), 0
    while not game.over:
        view = game.view()
        if len(view.hand) == view.rules.hand_size and not view.jokers and not view.history:
            some = view.hand.highest(5)
            within = [cards for cards in view.joker_choices() if cards in some]
            assert list(view.joker_choices_among(some)) == within
            game.step(within[0])
            continue
        legal, move = list(view.legal_moves()), view.random_move()
        ways = list(view.ways(move))
        assert sorted(map(repr, ways)) == sorted(repr(one) for one in legal if code_of(one) == code_of(move))
        with pytest.raises(ValueError, match="legal move"):
            view.ways(NO_MOVE)
        most = max(most, len(ways))
        game.step(move)
    assert most > 1
