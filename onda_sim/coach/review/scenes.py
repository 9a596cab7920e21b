"""A moment of a round as data for a page to draw. Only `open_scene` holds anything hidden."""

from collections.abc import Iterable, Sequence
from typing import Any

from ...formats.notation import card_name, card_names, choice_json, face_name, formation_text
from ...formats.records import SeenMove
from ...formats.rules import BOMB_LETTERS, Rules
from ...game.cards import count_of
from ...game.moves import LAY_JOKERS, Action, Packed, action_of, length_of, low_of, seat_of, take_of, without_seat
from ...game.patterns import counts_of
from ...game.state import LAYING_JOKERS, PLAYING, GameState, Observation, has_passed

Written = Sequence[tuple[int | None, Packed | SeenMove]]  # a record's moves
_COPIES = 2  # of each card


def with_suit_names(text: str) -> str:
    """A text on bombs, with the suits as a page draws them."""
    return text.replace(" in suit a", " in waves").replace(" in suit b", " in suns")


def _faces(code: int, cards: int) -> list[str]:
    """The cards in their order, with `7j` for a joker that stands for a 7."""
    faces = card_names(cards)
    for place, count in enumerate(counts_of(code)):
        value = low_of(code) + place
        faces += [f"{value}j"] * (count - count_of(cards, value))
    return sorted(faces, key=lambda face: (int(face[:-1]), face[-1]))


def drawn_choice(choice: Packed) -> dict[str, Any]:
    code, cards, spent = choice
    if code == LAY_JOKERS:
        return {"action": "jokers", "faces": card_names(cards), "formation": "", "take": None, "spent": []}
    plays = length_of(code) > 0
    return {
        "action": Action(action_of(code)).name.lower(),
        "faces": _faces(code, cards) if plays else [],
        "formation": formation_text(code) if plays else "",
        "take": card_name(take_of(code)) if take_of(code) else None,
        "spent": card_names(spent),
    }


def drawn_offer(choice: Packed) -> dict[str, Any]:
    """A drawn choice that the page can send back."""
    return {"move": choice_json(choice), **drawn_choice(choice)}


def drawn_bombs(rules: Rules) -> list[dict[str, Any]]:
    """The bomb cards, each with an example that the deck can make."""
    drawn = []
    for letter, bomb in zip(BOMB_LETTERS, rules.bombs, strict=False):
        low = bomb.lows[0] if bomb.lows else max(min(4, rules.values + 1 - len(bomb.counts)), 1)
        values = [low + place for place, count in enumerate(bomb.counts) for _ in range(count)]
        suits = {"same": "a", "a": "a", "b": "b"}.get(bomb.suits, "ab")
        faces = [f"{value}{suits[index % len(suits)]}" for index, value in enumerate(values)]
        faces = [face if faces[:index].count(face) < _COPIES else f"{face[:-1]}j" for index, face in enumerate(faces)]
        drawn.append({"letter": letter, "text": with_suit_names(str(bomb)), "faces": faces})
    return drawn


def public_moves(observation: Observation, written: Written = ()) -> list[dict[str, Any]]:
    """The round's moves as everyone saw them: without the faces of spent jokers, or a suit that nobody noted."""
    count = observation.now.move_count
    past = zip(observation.past_codes[:count], observation.past_cards[:count], strict=True)
    moves = [{"seat": seat_of(code), **drawn_choice((without_seat(code), cards, 0))} for code, cards in past]
    for move, (_, seen) in zip(moves, written, strict=False):
        if isinstance(seen, SeenMove) and seen.unknown_suits:
            jokers = [face for face in move["faces"] if face.endswith("j")]
            move["faces"] = sorted([*map(face_name, seen.cards), *jokers], key=lambda face: int(face[:-1]))
            move["take"] = face_name(seen.take[0]) if seen.take else None
    return moves


def scene_with(observation: Observation, cards: dict[int, tuple[int, int]], written: Written = ()) -> dict[str, Any]:
    """What everyone sees, with the hand and the jokers of some seats."""
    now, moves = observation.now, public_moves(observation, written)
    taken = {(move["seat"], move["take"]) for move in moves}
    last = {move["seat"]: move for move in moves}
    held = {seat: {"cards": card_names(hand), "joker_cards": card_names(laid)} for seat, (hand, laid) in cards.items()}
    return {
        "phase": {LAYING_JOKERS: "jokers", PLAYING: "playing"}.get(now.phase, "over"),
        "round": observation.round_number,
        "seat": now.seat,
        "leader": now.first_leader,
        "tide": "high" if now.tide else "low",
        "bomb": now.bomb,
        "turned": bool(now.turned),
        "bombed": bool(now.bombed),
        "leading": not now.formation,
        "lying": next((move for move in reversed(moves) if move["faces"]), None),  # the last trick's, if leading
        "seats": [
            {
                "hand": now.hand_sizes[seat],
                "jokers": now.joker_counts[seat],
                "passed": has_passed(now, seat),
                "shown": [
                    f"{one[:-1]}?" if (seat, f"{one[:-1]}?") in taken else one for one in card_names(now.shown[seat])
                ],
                "score": observation.scores[seat],
                "last": last.get(seat),
                **held.get(seat, {}),
            }
            for seat in range(observation.rules.players)
        ],
    }


def open_scene(state: GameState, seats: Iterable[int] | None = None, written: Written = ()) -> dict[str, Any]:
    """A scene with the cards of all seats, or of these."""
    hidden, shown = state.hidden, range(state.observation.rules.players) if seats is None else seats
    return scene_with(state.observation, {seat: (hidden.hands[seat], hidden.jokers[seat]) for seat in shown}, written)
