"""A round as `onda replay --json` and `Game.record` write it, and as `onda review` reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from ..errors import InputError, shorten
from ..game.moves import Packed, jokers_in, seat_of
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from ..game.state import ROUND_OVER, GameState, past_move, seat_bit
from ..jit.primitives import popcount
from . import parsing
from .choices import read_choice
from .notation import Face, add_checked, card_names, move_json, parse_cards, parse_faces
from .parsing import located
from .rules import Rules

RECORD_FORMAT = 2  # format 1 had neither `format` nor `rules`
ONE_SEAT_FORMAT = 3  # with null for what that seat has not seen
PRACTICE_NAMES = ("You", "Crab", "Octopus", "Turtle", "Dolphin")  # by seat, at the practice table
_ANY_CARDS = ["1a", "2a", "3a", "4a"]


def state_record(state: GameState, game: int, players: Sequence[str], rules: Rules) -> dict[str, Any]:
    """The round so far. Until it ends it has no scores, and no jokers for a seat that has yet to lay them down."""
    observation, now, seats = state.observation, state.observation.now, range(len(players))
    moves = [(seat_of(observation.past_codes[at]), past_move(state, at)) for at in range(now.move_count)]
    laid = [None if now.to_lay & seat_bit(seat) else state.laid[seat] for seat in seats]
    dealt, scores = state.dealt[: len(seats)], now.points[: len(seats)] if now.phase == ROUND_OVER else None
    number, leader = observation.round_number, now.first_leader
    return WrittenRound(game, number, leader, list(players), dealt, laid, moves, scores, rules).to_json()


def one_seats_record(record: dict[str, Any], seat: int) -> dict[str, Any]:
    """A whole record, without what this seat could not see."""

    def own(by_seat: list[Any]) -> list[Any]:
        return [cards if other == seat else None for other, cards in enumerate(by_seat)]

    def seen(move: dict[str, Any]) -> dict[str, Any]:
        hides_jokers = move["seat"] != seat and "jokers" in move
        return move | {"jokers": [None] * len(move["jokers"])} if hides_jokers else move

    hidden = {"deal": own(record["deal"]), "jokers": own(record["jokers"]), "moves": list(map(seen, record["moves"]))}
    return record | hidden | {"format": ONE_SEAT_FORMAT}


@dataclass(frozen=True)
class SeenMove:
    """A move in one seat's record, where a suit or the face of a spent joker may be unknown."""

    code: int  # with any card in the place of the joker taken
    cards: tuple[Face, ...]
    take: tuple[Face, ...]
    spent: int  # the jokers whose faces are given

    @property
    def unknown_suits(self) -> int:
        return sum(face.suit is None for face in (*self.take, *self.cards))

    @property
    def unknown(self) -> bool:
        return self.unknown_suits > 0 or popcount(self.spent) < jokers_in(max(self.code, 0))


@dataclass(frozen=True)
class WrittenRound:
    """A record whose form is checked. Whether it keeps the rules shows only when it is played again."""

    game: int
    number: int
    leader: int
    players: list[str]
    dealt: Sequence[int | None]  # None for the other seats of one seat's record
    laid: Sequence[int | None]  # None for those, and for a seat that has yet to lay down its jokers
    moves: Sequence[tuple[int | None, Packed | SeenMove]]  # each with its seat, where that is written
    scores: list[int] | None  # None for a round that is still being played
    rules: Rules
    joker_notes: Sequence[str | None] = ()  # the strategies' own notes by seat, if there are any
    move_notes: Sequence[str | None] = ()  # and by move
    practice: bool = False  # whether it opens a game of the practice table
    replay: bool = False  # whether it opens a practice game that was played again with the same cards

    def to_json(self) -> dict[str, Any]:
        """The record of a round in which nothing is unknown. `rules` holds what differs from the defaults."""
        notes = {"jokers": self.joker_notes, "moves": self.move_notes}
        return {
            "game": self.game,
            "round": self.number,
            "leader": self.leader,
            "players": self.players,
            "deal": [card_names(cards or 0) for cards in self.dealt],
            "jokers": [None if cards is None else card_names(cards) for cards in self.laid],
            "moves": [{"seat": seat, **move_json(cast(Packed, move))} for seat, move in self.moves],
            "scores": self.scores,
            "format": RECORD_FORMAT,
            "rules": self.rules.differences(Rules()),
            **({"notes": notes} if any(map(any, notes.values())) else {}),
        }


def is_record(value: Any) -> bool:
    return isinstance(value, Mapping) and "deal" in map(parsing.plain_name, value)


def _read_seen_move(move: dict[str, Any], values: int) -> SeenMove:
    with located("cards"):
        cards = parse_faces(move.get("cards") or [], values)
    with located("take"):
        take = parse_faces(move.get("take") or [], values)
    with located("jokers"):
        jokers = move.get("jokers") or []
        unseen = jokers.count(None) if isinstance(jokers, list) else 0
        spent = parse_cards([face for face in jokers if face is not None] if unseen else jokers, values)
    # The code depends only on how many cards are taken and spent, so any cards will do to read it.
    taken, spending = _ANY_CARDS[: len(take)], _ANY_CARDS[: popcount(spent) + unseen]
    code, _, _ = read_choice(move | {"cards": [], "take": taken, "jokers": spending})
    return SeenMove(code, cards, take, spent)


def _read_move(value: Any, dealt: Sequence[int | None], rules: Rules) -> tuple[int | None, Packed | SeenMove]:
    if not isinstance(value, Mapping):
        raise InputError(f'expected a move, as in {{"seat": 0, "action": "pass"}}, not {shorten(value)}')
    move = {parsing.plain_name(key): item for key, item in value.items()}
    seat = parsing.optional_whole(move.get("seat"), 0, len(dealt) - 1, "seat")
    return seat, _read_seen_move(move, rules.values) if None in dealt else read_choice(value)


def _padded(notes: list[str | None], count: int) -> list[str | None]:
    """Pads or cuts notes to a count. They change no price, so it is no fault if they outlast moves that were cut."""
    return [*notes, *[None] * count][:count]


def read_deal(value: Any, rules: Rules, with_unknown: bool = False) -> list[Any]:
    """Each seat's cards, jokers included. `with_unknown` allows None for all seats but one."""
    hands: list[int | None] = []
    together = 0
    for seat, written in enumerate(parsing.items(value, MIN_PLAYERS, MAX_PLAYERS)):
        with located(f"seat {seat}"):
            if written is None and not with_unknown:
                raise InputError(f"its cards are null, which only one seat's record (format {ONE_SEAT_FORMAT}) allows")
            cards = None if written is None else parse_cards(written, rules.values)
            size = rules.hand_size_for(len(value))
            if cards is not None and popcount(cards) != size:
                raise InputError(f"these rules deal {size} cards, jokers included, not {popcount(cards)}")
            together = add_checked(together, cards or 0)
            hands.append(cards)
    if not together:
        raise InputError("it needs the cards of at least one seat")
    return hands


def read_round(value: Any, changes: Mapping[str, Any]) -> WrittenRound:
    """Reads a record's line. `changes` are rule options that go over its own, of which format 1 has none."""
    from .record_file import RecordFile

    if not is_record(value):
        raise InputError(f"expected a round as `onda replay --json` writes it, with its 'deal', not {shorten(value)}")
    written = next((item for key, item in value.items() if parsing.plain_name(key) == "format"), ONE_SEAT_FORMAT)
    with located("format"):
        version = parsing.known_format(written, ONE_SEAT_FORMAT)
    given = RecordFile.read(value)
    rules = (given.rules or Rules()).updated(changes)
    with located("deal"):
        dealt = read_deal(given.deal, rules, with_unknown=version == ONE_SEAT_FORMAT)
    players, moves = len(dealt), []
    rules.check(players)
    for key, by_seat in (("players", given.players), ("jokers", given.jokers), ("scores", given.scores)):
        if by_seat is not None and len(by_seat) != players:
            raise InputError(f"{key}: expected {players} entries, one for each seat, not {len(by_seat)}")
    for index, move in enumerate(given.moves or [], 1):
        with located(f"move {index}"):
            moves.append(_read_move(move, dealt, rules))
    number = parsing.optional_whole(given.round, 0, rules.rounds_for(players) - 1, "round") or 0
    leader = number % players if given.leader is None else parsing.whole_number(given.leader, 0, players - 1, "leader")
    return WrittenRound(
        given.game or 0,
        number,
        leader,
        given.players or [f"seat {seat}" for seat in range(players)],
        dealt,
        given.jokers or [None] * players,
        moves,
        given.scores,
        rules,
        _padded(given.notes.jokers, players),
        _padded(given.notes.moves, len(moves)),
        "practice" in given.model_fields_set,
        isinstance(given.practice, Mapping) and given.practice.get("replay_of") is not None,
    )
