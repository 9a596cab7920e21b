"""Completes one seat's record with made-up cards that fit all that was seen, so that it plays like a whole one.

The known seat sees none of those cards, so it has the same observations as in the real game. Only a suit that the
record calls unknown is a guess that it does see.
"""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..errors import InputError
from ..formats.notation import Face, card_name, faces_of
from ..formats.records import SeenMove, WrittenRound
from ..game.cards import ALL_CARDS, Bitboard, add, all_cards_of, card, gather, lowest_cards, remove, values_up_to
from ..game.dealing import take_from
from ..game.flow import make_move
from ..game.legality import suit_masks, suits_fit
from ..game.moves import Action, Packed, action_of, jokers_in, low_of, move_code, with_jokers
from ..game.state import GameState
from ..jit.primitives import popcount

_COPIES = 2  # of each card
_MOST_TRIES = 20_000  # of suits. A record that can be true needs a few hundred
_ANY_SUITS = ALL_CARDS, ALL_CARDS


@dataclass(frozen=True)
class _Sighting:
    """The cards that an unknown seat showed in one move."""

    index: int  # of the move, from 0
    seat: int
    move: SeenMove
    masks: tuple[int, int]  # the played cards lie within one of these


def _cards(faces: Iterable[Face]) -> Bitboard:
    cards = 0
    for value, suit in faces:
        if suit is not None:
            cards = add(cards, card(value, suit))
    return cards


def _sightings(written: WrittenRound, start: GameState) -> Iterator[_Sighting]:
    """Follows whose move it is and which bomb card shows. It stops where the replay will end, or refuse a move."""
    state = GameState.from_buffer_copy(start)
    observation, now = state.observation, state.observation.now
    now.seat, hand_sizes = written.leader, list(now.hand_sizes)
    for index, (seat, move) in enumerate(written.moves):
        assert isinstance(move, SeenMove)
        if seat not in (None, now.seat) or move.code < 0 or (action_of(move.code) != Action.PLAY and not now.formation):
            return
        if written.dealt[now.seat] is None:
            yield _Sighting(index, now.seat, move, suit_masks(observation, move.code))
        hand_sizes[now.seat] += len(move.take) - len(move.cards)
        if hand_sizes[now.seat] <= 0:
            return
        observation.hand = ALL_CARDS  # so that the round goes on
        make_move(state, (move.code, 0, 0))


def _from_hands(sightings: Iterable[_Sighting]) -> Iterator[tuple[_Sighting, Face]]:
    """Each played card that was dealt as a hand card. One that could be a joker taken earlier counts as that joker."""
    taken: dict[int, list[Face]] = {}
    for seen in sightings:
        held = taken.setdefault(seen.seat, [])
        held += seen.move.take
        for face in sorted(seen.move.cards, key=lambda face: face.suit is None):
            alike = [one for one in held if one.could_be(face)]
            if alike:
                held.remove(face if face in alike else alike[0])
            else:
                yield seen, face


def _shown(sightings: Sequence[_Sighting]) -> list[tuple[_Sighting, Face]]:
    """Each physical card once, in the order of the moves."""
    taken = [(seen, face) for seen in sightings for face in seen.move.take]
    return sorted([*taken, *_from_hands(sightings)], key=lambda entry: entry[0].index)


def _check_deck(sightings: Sequence[_Sighting], known: Counter[Face]) -> None:
    faces, values = Counter(known), Counter(face.value for face in known.elements())
    for seen, face in _shown(sightings):
        faces[face] += 1
        values[face.value] += 1
        if face.suit is not None and faces[face] > _COPIES:
            cause = f"the deck has only two copies of {card_name(_cards([face]))}, and this makes three"
            raise InputError(f"move {seen.index + 1}: {cause}")
        if values[face.value] > 2 * _COPIES:
            cause = f"the deck has only four cards of the value {face.value}, and this makes five"
            raise InputError(f"move {seen.index + 1}: {cause}")


def _suitings(seen: _Sighting) -> Iterator[_Sighting]:
    """The ways to give a move's cards the suits that are unknown, which its pattern allows."""
    faces, takes = [*seen.move.take, *seen.move.cards], len(seen.move.take)
    options = [[face] if face.suit is not None else [Face(face.value, 0), Face(face.value, 1)] for face in faces]
    for suited in itertools.product(*options):
        cards = suited[takes:]
        if popcount(_cards(cards)) == len(cards) and suits_fit(seen.masks, _cards(cards)):
            yield dataclasses.replace(seen, move=dataclasses.replace(seen.move, take=suited[:takes], cards=cards))


def _with_suits(sightings: list[_Sighting], known: Counter[Face]) -> list[_Sighting]:
    """Fill in unknown suits by backtracking. It prefers those that need the fewest cards, and then an even mix."""
    tries = itertools.count()
    # Moves that need certain suits go first: for the others, some suit is left as long as the deck has the value.
    open_moves = [seen for seen in sightings if seen.move.unknown_suits]
    open_moves.sort(key=lambda seen: seen.masks == _ANY_SUITS)
    stuck_at = 0

    def search(decided: list[_Sighting], depth: int) -> list[_Sighting] | None:
        nonlocal stuck_at
        if depth == len(open_moves):
            return decided
        stuck_at, ranked = max(stuck_at, depth), []
        for suited in _suitings(open_moves[depth]):
            attempt = [suited if seen.index == suited.index else seen for seen in decided]
            used = known + Counter(face for _, face in _shown(attempt))
            counts = [count for face, count in used.items() if face.suit is not None]
            if max(counts) <= _COPIES and next(tries) < _MOST_TRIES:
                ranked.append(((used.total(), sum(count**2 for count in counts)), attempt))
        for _, attempt in sorted(ranked, key=lambda entry: entry[0]):
            if found := search(attempt, depth + 1):
                return found
        return None

    found = search(sightings, 0)
    if found is None:
        raise InputError(f"move {open_moves[stuck_at].index + 1}: the deck has no cards left in suits that allow it")
    return found


def _check_counts(sightings: Sequence[_Sighting], start: GameState) -> None:
    now = start.observation.now
    jokers, hand_cards = list(now.joker_counts), list(now.hand_sizes)
    for seen in sightings:
        jokers[seen.seat] -= len(seen.move.take) + jokers_in(seen.move.code)
        if jokers[seen.seat] < 0:
            raise InputError(f"move {seen.index + 1}: seat {seen.seat} has too few jokers left for it")
    for seen, _ in _from_hands(sightings):
        hand_cards[seen.seat] -= 1
        if hand_cards[seen.seat] < 0:
            cause = "does not hold so many cards, besides the jokers that it took and has not played"
            raise InputError(f"move {seen.index + 1}: seat {seen.seat} {cause}")


def _packed(move: SeenMove, spent: Bitboard) -> Packed:
    if move.code < 0:
        return move.code, spent, 0
    code = move_code(action_of(move.code), move.code, low_of(move.code), _cards(move.take))
    return with_jokers(code, jokers_in(move.code)), _cards(move.cards), spent


def with_stand_ins(written: WrittenRound, start: GameState, key: int) -> WrittenRound:
    """The round with made-up cards, which `key` picks. `start` has the public side of the round's opening."""
    rules = start.observation.rules
    known = Counter(face for cards in written.dealt for face in faces_of(cards or 0))
    sightings = list(_sightings(written, start))
    _check_deck(sightings, known)
    sightings = _with_suits(sightings, known)
    _check_counts(sightings, start)

    shown = _cards([*known.elements(), *(face for _, face in _shown(sightings))])
    pile = remove(all_cards_of(values_up_to(rules.values)), shown)
    dealt, laid, made = list(written.dealt), list(written.laid), dict[int, Packed]()
    for seat in [seat for seat, cards in enumerate(dealt) if cards is None]:
        own = [seen for seen in sightings if seen.seat == seat]
        hand = _cards(face for _, face in _from_hands(own))
        taken = _cards(face for seen in own for face in seen.move.take)
        hand_rest = take_from(pile, rules.hand_size - rules.jokers - popcount(hand), key)
        joker_rest = take_from(pile ^ hand_rest, rules.jokers - popcount(taken), key)
        pile ^= hand_rest | joker_rest
        unspent = gather(joker_rest)
        laid[seat] = jokers = add(taken, unspent)
        dealt[seat] = add(add(hand, gather(hand_rest)), jokers)
        for seen in own:
            spent = lowest_cards(unspent, jokers_in(seen.move.code))
            made[seen.index], unspent = _packed(seen.move, spent), remove(unspent, spent)

    moves: list[tuple[int | None, Packed | SeenMove]] = []
    for index, (mover, move) in enumerate(written.moves):
        assert isinstance(move, SeenMove)
        moves.append((mover, made.get(index) or (move if move.unknown else _packed(move, move.spent))))
    return dataclasses.replace(written, dealt=dealt, laid=laid, moves=moves)
