"""A game at a real table, which a person enters move by move. It is stored as one seat's record."""

import itertools
from collections.abc import Sequence
from typing import Any

from ..engine.replaying import PointsNeeded, RecordedRound
from ..errors import InputError
from ..formats.notation import Face, choice_json, face_name, parse_faces
from ..formats.parsing import located
from ..formats.patterns import pattern_json
from ..formats.records import ONE_SEAT_FORMAT, read_round
from ..formats.rules import Rules
from ..game import scoring
from ..game.cards import count_of
from ..game.dealing import unseen_cards
from ..game.moves import LAY_JOKERS, Packed
from ..game.patterns import MAX_COUNT, MAX_PATTERN_CARDS, MAX_PATTERN_VALUES, counts_of
from .offers import LONGEST_LEAD, why_no_formation
from .saved import Json, Notes, Refused, SavedGame, read_stored, replayed

TRACKER_FORMAT = 1


class TrackerNotes(Notes):
    format: int = TRACKER_FORMAT

    @classmethod
    def read(cls, value: Any) -> "TrackerNotes":
        with located("tracker"):
            return read_stored(value, cls, TRACKER_FORMAT)


def _move_of(faces: Sequence[str], values: int) -> Json:
    """All of a move but its action. `7j` among the faces is a joker that stands for a 7."""
    cards = parse_faces([face for face in faces if not face.endswith("j")], values)
    jokers = parse_faces([face.removesuffix("j") for face in faces if face.endswith("j")], values)
    played = [face.value for face in (*cards, *jokers)]
    counts = tuple(played.count(value) for value in range(min(played, default=1), max(played, default=0) + 1))
    if not played or len(played) > MAX_PATTERN_CARDS or len(counts) > MAX_PATTERN_VALUES or max(counts) > MAX_COUNT:
        raise InputError("These cards make no single, set, run or bomb.")
    shown = {"cards": list(map(face_name, sorted(cards, key=lambda face: face.value))), "jokers": [None] * len(jokers)}
    return {**pattern_json(counts), "low": min(played), **shown}


def _with_faces_as_seen(drawn: Json, written: Json) -> Json:
    """The engine has given every card a suit. The page shows one only where it was noted."""
    jokers = [face for face in drawn["faces"] if face.endswith("j")]
    faces = sorted([*written.get("cards", []), *jokers], key=lambda face: int(face[:-1]))
    return drawn | {"faces": faces, "take": written.get("take")}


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
        """The person sits at seat 0."""
        record = {"format": ONE_SEAT_FORMAT, "players": list(players), "rules": rules.differences(Rules())}
        record |= {"leader": leader, "deal": [deal, *[None] * (len(players) - 1)]}
        return cls(name, TrackerNotes(), [RecordedRound(read_round(record, {}))])

    @classmethod
    def from_records(cls, name: str, records: Sequence[Any]) -> "TrackedGame":
        rounds = replayed(records)
        return cls(name, TrackerNotes.read(records[0].get("tracker", {"started": 0})), rounds)

    @property
    def rounds(self) -> Sequence[RecordedRound]:
        return self._rounds

    @property
    def awaits(self) -> str:
        current = self._rounds[-1]
        if current.finished:
            return "next round" if current.number + 1 < current.end.observation.rules.rounds else "nobody"
        return "you" if current.end.observation.now.seat == self.person else "other"

    def _record(self, recorded: RecordedRound) -> Json:
        return recorded.seen_by(self.person)

    def records(self) -> list[Json]:
        records = list(map(self._record, self._rounds))
        records[0]["tracker"] = self.notes.model_dump()
        return records

    def _changed(self, **changes: Any) -> RecordedRound:
        """The round in play, with some keys of its record changed. It is played again, and so checked."""
        record = self._record(self._rounds[-1]) | {"scores": None} | changes
        return RecordedRound(read_round(record, {}), self._rounds[-2] if len(self._rounds) > 1 else None)

    def _own(self, cards: list[str] | None) -> list[list[str] | None]:
        return [cards if seat == self.person else None for seat in self._rounds[-1].seats]

    def _after(self, move: Json, points: Sequence[int | None] = ()) -> RecordedRound:
        """`points` go by seat. They are needed where the move ends a round whose scoring depends on unseen cards."""
        moves = [*self._record(self._rounds[-1])["moves"], move]
        try:
            return self._changed(moves=moves)
        except PointsNeeded as needed:
            if len(points) != len(needed.points):
                raise
            scores = [given if known is None else known for known, given in zip(needed.points, points, strict=True)]
            return self._changed(moves=moves, scores=scores)

    def choose(self, choice: Packed, points: Sequence[int | None]) -> None:
        self.check(choice)
        if choice[0] == LAY_JOKERS:
            self._rounds[-1] = self._changed(jokers=self._own(choice_json(choice)["jokers"]))
        else:
            self._rounds[-1] = self._after(choice_json(choice), points)

    def other_moves(self, move: Json, points: Sequence[int | None]) -> None:
        self.expect("other")
        try:
            self._rounds[-1] = self._after(move, points)
        except PointsNeeded:
            raise
        except InputError as error:
            raise InputError(self._in_words(error)) from None

    def _in_words(self, error: InputError) -> str:
        """A record's error names the move and the seat by their numbers, which the person does not see."""
        current = self._rounds[-1]
        seat = current.end.observation.now.seat
        cause = str(error).rpartition(": ")[2].replace(f"seat {seat}", current.names[seat])
        return f"{cause[0].upper()}{cause[1:]}."

    def _why_not(self, move: Json) -> str | None:
        try:
            self._after(move)
        except PointsNeeded:
            return None
        except InputError as error:
            return self._in_words(error)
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

    @property
    def _untouched(self) -> bool:
        """Whether nothing but the deal has been entered in this round."""
        written = self._rounds[-1].written
        return not written.moves and not written.laid[self.person]

    def deal(self, leader: int, cards: list[str]) -> None:
        """The next round's deal, or a correction of this round's."""
        current = self._rounds[-1]
        if self._untouched:
            self._rounds[-1] = self._changed(leader=leader, deal=self._own(cards))
            return
        self.expect("next round")
        opening = {"round": current.number + 1, "leader": leader, "deal": self._own(cards)}
        record = self._record(current) | opening | {"jokers": None, "moves": [], "scores": None}
        self._rounds.append(RecordedRound(read_round(record, {}), current))

    def undo(self) -> None:
        """The last entry: a move, the jokers laid down, or a later round's deal."""
        moves = self._record(self._rounds[-1])["moves"]
        if moves:
            self._rounds[-1] = self._changed(moves=moves[:-1])
        elif not self._untouched:
            self._rounds[-1] = self._changed(jokers=None)
        elif len(self._rounds) > 1:
            self._rounds.pop()
        else:
            raise Refused("Nothing has been entered since the deal.")

    def shown(self) -> Json:
        shown, current = super().shown(), self._rounds[-1]
        now, record, scene = current.end.observation.now, self._record(current), shown["scene"]
        moves = [_with_faces_as_seen(*pair) for pair in zip(shown["moves"], record["moves"], strict=True)]
        scene["lying"] = next((move for move in reversed(moves) if move["faces"]), None)
        for index, seat in enumerate(scene["seats"]):
            own = [move for move in moves if move["seat"] == index]
            taken = [move["take"] for move in own]
            seat["last"] = own[-1] if own else None
            seat["shown"] = [face if face in taken else f"{face[:-1]}?" for face in seat["shown"]]
        next_leader = scoring.next_leader_after(current.end.observation, now.points, now.seat)
        return shown | {
            "kind": "tracker",
            "moves": moves,
            "names": current.names,
            "deal": record["deal"][self.person] if self._untouched else None,
            "may_undo": len(self._rounds) > 1 or not self._untouched,
            "next_leader": next_leader,
            "unknown_suits": current.unknown_suits,
        }
