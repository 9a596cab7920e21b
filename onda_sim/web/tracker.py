"""A game at a real table, which a person enters move by move. It is stored as one seat's record."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..engine.replaying import PointsNeeded, RecordedRound
from ..errors import InputError
from ..formats.notation import Face, choice_json, face_name, parse_faces
from ..formats.patterns import counts_in, pattern_json
from ..formats.records import ONE_SEAT_FORMAT, read_round
from ..formats.rules import Rules
from ..game import scoring
from ..game.cards import count_of
from ..game.dealing import unseen_cards
from ..game.moves import LAY_JOKERS, Packed
from ..game.patterns import MAX_COUNT, MAX_PATTERN_CARDS, MAX_PATTERN_VALUES, counts_of
from .offers import LONGEST_LEAD, why_no_formation
from .saved import Json, Notes, Refused, SavedGame, replayed
from .wording import errors_in_words

Points = Sequence[int | None]  # by seat, where a round cannot be scored without them


class TrackerNotes(Notes):
    key = "tracker"


def _move_of(faces: Sequence[str], values: int) -> Json:
    """All of a move but its action. `7j` among the faces is a joker that stands for a 7."""
    cards = parse_faces([face for face in faces if not face.endswith("j")], values)
    jokers = parse_faces([face.removesuffix("j") for face in faces if face.endswith("j")], values)
    played = [face.value for face in (*cards, *jokers)]
    counts = counts_in(played)
    if not played or len(played) > MAX_PATTERN_CARDS or len(counts) > MAX_PATTERN_VALUES or max(counts) > MAX_COUNT:
        raise InputError("These cards make no single, set, run or bomb.")
    shown = {"cards": list(map(face_name, sorted(cards, key=lambda face: face.value))), "jokers": [None] * len(jokers)}
    return {**pattern_json(counts), "low": min(played), **shown}


def _renamed(cards: Any, names: dict[str, str]) -> Any:
    """A card, a list of cards or a move, with some faces in the place of others."""
    if isinstance(cards, dict):
        return {key: _renamed(part, names) for key, part in cards.items()}
    return [_renamed(face, names) for face in cards] if isinstance(cards, list) else names.get(cards, cards)


def _checked(record: Json, before: RecordedRound | None) -> RecordedRound:
    with errors_in_words(record["players"]):
        return RecordedRound(read_round(record, {}), before)


class TrackedGame(SavedGame):
    notes: TrackerNotes

    def __init__(self, name: str, notes: TrackerNotes, rounds: Sequence[RecordedRound]) -> None:
        self.name, self.notes, self._rounds = name, notes, list(rounds)
        if any(one.known != rounds[0].known or len(one.known) > 1 for one in rounds):
            raise InputError("it is neither a game of the practice table nor one seat's record")
        if not all(before.leads_to(later.written) for before, later in itertools.pairwise(rounds)):
            raise InputError("it must hold the rounds of one game, in their order")
        self.rules, self.person = rounds[0].written.rules, rounds[0].known[0]

    @classmethod
    def begin(cls, name: str, players: Sequence[str], rules: Rules, leader: int, deal: list[str]) -> "TrackedGame":
        """A game of which only the first deal is known. The person sits at seat 0."""
        record = {"format": ONE_SEAT_FORMAT, "players": list(players), "rules": rules.differences(Rules())}
        record |= {"leader": leader, "deal": [deal, *[None] * (len(players) - 1)]}
        return cls(name, TrackerNotes(), [_checked(record, None)])

    @classmethod
    def from_records(cls, name: str, records: Sequence[Any]) -> "TrackedGame":
        return cls(name, TrackerNotes.read(records[0]), replayed(records))

    @property
    def rounds(self) -> Sequence[RecordedRound]:
        return self._rounds

    @property
    def awaits(self) -> str:
        current = self._rounds[-1]
        if current.finished:
            return "next round" if current.number + 1 < current.end.observation.rules.rounds else "nobody"
        return "you" if current.end.observation.now.seat == self.person else "other"

    @property
    def _record(self) -> Json:
        """The record of the round in play."""
        return self._rounds[-1].seen_by(self.person)

    def records(self) -> list[Json]:
        records = [recorded.seen_by(self.person) for recorded in self._rounds]
        records[0]["tracker"] = self.notes.model_dump()
        return records

    def _changed(self, points: Points = (), **changes: Any) -> RecordedRound:
        """The round in play, with some keys of its record changed. It is played again, and so checked.

        `points` go by seat. They are needed where the round ends and its scoring depends on unseen cards.
        """
        record = self._record | {"scores": None} | changes
        try:
            return _checked(record, self._rounds[-2] if len(self._rounds) > 1 else None)
        except PointsNeeded as needed:
            if len(points) != len(needed.points):
                raise
            scores = [given if known is None else known for known, given in zip(needed.points, points, strict=True)]
            return self._changed(**changes, scores=scores)

    def _own(self, cards: list[str] | None) -> list[list[str] | None]:
        return [cards if seat == self.person else None for seat in self._rounds[-1].seats]

    def _after(self, move: Json, points: Points = ()) -> RecordedRound:
        return self._changed(points, moves=[*self._record["moves"], move])

    def choose(self, choice: Packed, points: Points) -> None:
        if choice[0] == LAY_JOKERS:
            self._rounds[-1] = self._changed(jokers=self._own(choice_json(choice)["jokers"]))
        else:
            self._rounds[-1] = self._after(choice_json(choice), points)

    def other_moves(self, move: Json, points: Points = ()) -> None:
        self.expect("other")
        self._rounds[-1] = self._after(move, points)

    def _why_not(self, move: Json) -> str | None:
        try:
            self._after(move)
        except InputError as error:
            return None if isinstance(error, PointsNeeded) else str(error)
        return None

    def offers_of_other(self, faces: Sequence[str]) -> Json:
        """What another player can have done with these cards. The page adds the joker that a turn takes."""
        self.expect("other")
        observation = self._rounds[-1].end.observation
        move, values = _move_of(faces, self.rules.values), range(1, self.rules.values + 1)
        spare = max(values, key=lambda value: count_of(unseen_cards(observation), value))
        takes = [*move["cards"], face_name(Face(spare, None))]
        reasons = {"play": self._why_not({"action": "play", **move})}
        if observation.now.formation:
            turns = [self._why_not({"action": "turn", **move, "take": take}) for take in takes]
            reasons["turn"] = None if None in turns else turns[-1]
            reasons["bomb"] = self._why_not({"action": "bomb", **move})
        if move["shape"] == "pattern" or move["length"] > LONGEST_LEAD:
            played = parse_faces([face.removesuffix("j") for face in faces])
            lying = observation.now.formation
            if not lying or list(counts_of(lying)) != move.get("counts", [1] * move["length"]):
                reasons["play"] = f"{why_no_formation(played, 0)}."
        offers = [{"action": action, **move} for action, reason in reasons.items() if reason is None]
        return {"offers": offers, "reason": "" if offers else reasons["play"]}

    def deal(self, leader: int, cards: list[str]) -> None:
        """Enters the next round's deal."""
        self.expect("next round")
        current = self._rounds[-1]
        opening = {"round": current.number + 1, "leader": leader, "deal": self._own(cards)}
        record = self._record | opening | {"jokers": None, "moves": [], "scores": None}
        self._rounds.append(_checked(record, current))

    def correct_deal(self, leader: int, cards: list[str]) -> None:
        """Corrects this round's deal and keeps its moves. Where a wrong card was used, the right one stands in."""
        current, record = self._rounds[-1], self._record
        old, new = Counter(record["deal"][self.person]), Counter(cards)
        pairs = zip((old - new).elements(), (new - old).elements(), strict=False)
        names = {wrong: right for wrong, right in pairs if wrong not in new}
        moves = [_renamed(move, names) if move["seat"] == self.person else move for move in record["moves"]]
        used = {"jokers": _renamed(record["jokers"], names), "moves": moves}
        self._rounds[-1] = self._changed(current.points, leader=leader, deal=self._own(cards), **used)

    @property
    def _untouched(self) -> bool:
        """Whether nothing but the deal has been entered in this round."""
        written = self._rounds[-1].written
        return not written.moves and not written.laid[self.person]

    def undo(self) -> None:
        """Takes back the last entry: a move, the jokers laid down, or a later round's deal."""
        moves = self._record["moves"]
        if moves:
            self._rounds[-1] = self._changed(moves=moves[:-1])
        elif not self._untouched:
            self._rounds[-1] = self._changed(jokers=None)
        elif len(self._rounds) > 1:
            self._rounds.pop()
        else:
            raise Refused("Nothing has been entered since the deal.")

    def shown(self) -> Json:
        current, now = self._rounds[-1], self._rounds[-1].end.observation.now
        return super().shown() | {
            "kind": "tracker",
            "names": current.names,
            "deal": self._record["deal"][self.person],
            "may_undo": len(self._rounds) > 1 or not self._untouched,
            "next_leader": scoring.next_leader_after(current.end.observation, now.points, now.seat),
            "unknown_suits": current.unknown_suits,
        }
