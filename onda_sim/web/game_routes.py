"""The requests about one game: a practice game, or a tracked one."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import flask

from ..coach.judge import Judge
from ..errors import StrategyError
from ..formats.choices import read_choice
from ..formats.notation import parse_cards
from ..formats.parsing import located
from ..game.moves import Packed
from . import coach
from .bench import Bench
from .drills import Puzzle
from .guard import Body, body
from .library import Library, new_name
from .offers import check_allowed, offers_for
from .practice import PracticeGame
from .progress import Progress
from .saved import Count, Json, Refused, SavedGame, kept_from_the_page, replayed
from .tracker import TrackedGame
from .visitors import Thinking

G = TypeVar("G", bound=SavedGame)
B = TypeVar("B", bound=Body)
_STILL_THINKING = 202


class AsSeen(Body):
    """A request that names the version that its page shows, so a stale or doubled one changes nothing."""

    version: Count


class Picked(AsSeen):
    cards: list[str]
    jokers: list[str] = []

    def packed(self) -> tuple[int, int]:
        return parse_cards(self.cards), parse_cards(self.jokers)


class Chosen(AsSeen):
    move: Any
    points: list[int | None] = []  # by seat, where a tracked round cannot be scored without them

    def packed(self) -> Packed:
        with located("move"):
            return read_choice(self.move)


class _Seen(Chosen):
    move: Json


class _Dealt(AsSeen):
    leader: Count
    deal: list[str]
    correction: bool = False  # of the deal of a round that is over


class _Substitute(AsSeen):
    opponent: str


class _Switch(Body):
    on: bool


class _Place(Body):
    round: Count
    step: Count = 0


class _Games:
    def __init__(self, app: flask.Flask, library: Library, bench: Bench) -> None:
        self._app, self._library, self._bench = app, library, bench
        self.hints = Counter[str]()  # by game. They are saved with its next change, as asking must not write its file

    def route(self, action: str, kind: Any, schema: type[B]) -> Callable[[Callable[[Any, B], Json | None]], None]:
        """Declares the function for `POST games/NAME/ACTION`, which gets the opened game and the request's body.

        If it gives no answer of its own, it has changed the game, and the page gets the game as it then stands.
        """

        def declare(work: Callable[[Any, B], Json | None]) -> None:
            @self._app.post(f"/api/games/<name>/{action}", endpoint=action)
            def answer(name: str) -> Json:
                asked = body(schema)
                with self.opened(name, kind, asked) as game:
                    return work(game, asked) or self.changed(game)

        return declare

    @contextlib.contextmanager
    def opened(self, name: str, kind: type[G], asked: Body | None = None) -> Iterator[G]:
        with self._library.opened(name) as game:
            if not isinstance(game, kind):
                raise Refused("That does not go with this kind of game.")
            if isinstance(asked, AsSeen) and asked.version != game.notes.version:
                raise Refused("The game has moved on, perhaps in another tab, so that click was ignored.")
            yield game

    def judge(self, game: SavedGame) -> Judge:
        return self._bench.judge(*game.table).knowing(game.knows_scores)

    def shown(self, game: SavedGame) -> Json:
        levels = [None, *map(self._bench.level_of, game.notes.opponents)] if isinstance(game, PracticeGame) else None
        return game.shown() | {"levels": levels, "file": self._library.path(game.name).name}

    def changed(self, game: SavedGame) -> Json:
        game.notes.helped += self.hints.pop(game.name, 0)
        game.notes.count_change(game.rounds)
        return self.shown(game)


def _add_common_routes(app: flask.Flask, games: _Games, bench: Bench, library: Library, progress: Progress) -> None:
    @app.get("/api/games/<name>")
    def show(name: str) -> Json:
        with library.opened(name) as game:
            opponents = game.notes.opponents if isinstance(game, PracticeGame) else []
            return games.shown(game) | bench.sit_down(opponents, *game.table)

    @games.route("offers", SavedGame, Picked)
    def offers(game: SavedGame, picked: Picked) -> Json:
        if isinstance(game, TrackedGame) and game.awaits == "other":
            return game.offers_of_other(picked.cards)
        return offers_for(game.own_position(), *picked.packed())

    @games.route("move", SavedGame, Chosen)
    def move(game: PracticeGame | TrackedGame, chosen: Chosen) -> None:
        choice = chosen.packed()
        check_allowed(game.own_position(), choice)
        if isinstance(game, TrackedGame):
            game.choose(choice, chosen.points)
        else:
            game.choose(choice, coach.warning(games.judge(game), game, choice) if game.notes.coach else None)

    @games.route("hint", SavedGame, AsSeen)
    def hint(game: SavedGame, _: AsSeen) -> Json:
        found = coach.hint(games.judge(game), game.own_position(), game.rules)
        games.hints[game.name] += 1
        return found

    @games.route("review", SavedGame, _Place)
    def review(game: SavedGame, place: _Place) -> Json:
        return coach.drawn_review(progress.review(game, place.round), game.person)

    @games.route("remove", SavedGame, Body)
    def remove(game: SavedGame, _: Body) -> Json:
        return {"mark": progress.remove(game)}


def _add_opponent_routes(app: flask.Flask, games: _Games, bench: Bench) -> None:
    visitors = bench.visitors

    @app.post("/api/games/<name>/opponent")
    def opponent(name: str) -> Json | tuple[Json, int]:
        """Lets an opponent move. The game is not held while it thinks, so a take-back or a substitute can end that."""
        seen = body(AsSeen)
        with games.opened(name, PracticeGame, seen) as game:
            seat, copy = game.opponents_turn()
            saved, who = game.notes.opponents[seat - 1], game.names[seat]
        if not (spec := bench.known_as(saved)):
            raise StrategyError(f"{who} plays as {saved}. Start `onda play --opponents {saved}` to go on against it.")
        with kept_from_the_page(StrategyError, f"{who}'s strategy, {spec}, has failed"):
            if spec in bench.own:
                bench.adapted(spec, *game.table)  # here, where the page can follow its progress
                choice = visitors.ask(name, seen.version, spec, copy)
            else:
                choice = copy.ask(bench.bundled_opponent(spec, *game.table)).to_json()
        if isinstance(choice, Thinking):
            return {"thinking": vars(choice)}, _STILL_THINKING
        with games.opened(name, PracticeGame, seen) as game:
            game.opponent_moves(choice)
            return games.changed(game)

    @games.route("retry", PracticeGame, AsSeen)
    def retry(game: PracticeGame, _: AsSeen) -> None:
        visitors.stop(game.name)

    @games.route("substitute", PracticeGame, _Substitute)
    def substitute(game: PracticeGame, asked: _Substitute) -> None:
        game.replace_opponent(bench.check(asked.opponent))
        visitors.stop(game.name)


def _add_practice_routes(games: _Games, bench: Bench, library: Library, progress: Progress) -> None:
    @games.route("play-on", PracticeGame, AsSeen)
    def play_on(game: PracticeGame, _: AsSeen) -> None:
        game.play_on()

    @games.route("take-back", PracticeGame, _Place)
    def take_back(game: PracticeGame, place: _Place) -> None:
        """Takes back the move that the request names. It names no version, as the others may be moving meanwhile."""
        if place.round != game.rounds[-1].number:
            raise Refused("That round is closed, so nothing was changed.")
        game.take_back(place.step)
        bench.visitors.stop(game.name)
        if game.notes.taken_back and not game.notes.replay_of:  # no review will ever see this blunder
            loss = game.notes.taken_back["loss"]
            progress.drills.add(Puzzle.at(replayed(game.records()), game.person, place.step, "mistakes", loss))

    @games.route("coach", PracticeGame, _Switch)
    def switch_coach(game: PracticeGame, switch: _Switch) -> Json:
        """Switches the coach. That fits every moment of a game, so it neither needs a version nor makes a new one."""
        game.notes.coach = switch.on
        return {"coach": switch.on}

    @games.route("next", PracticeGame, AsSeen)
    def next_round(game: PracticeGame, _: AsSeen) -> None:
        game.next_round()

    @games.route("replay", PracticeGame, _Place)
    def replay(game: PracticeGame, place: _Place) -> Json:
        again = game.replay(new_name(), place.round, place.step)
        library.add(again)
        return games.shown(again)


def _add_tracker_routes(games: _Games, progress: Progress) -> None:
    @games.route("seen", TrackedGame, _Seen)
    def other_moves(game: TrackedGame, seen: _Seen) -> None:
        game.other_moves(seen.move, seen.points)

    @games.route("deal", TrackedGame, _Dealt)
    def deal(game: TrackedGame, dealt: _Dealt) -> None:
        if game.awaits == "next round" and not dealt.correction:
            game.deal(dealt.leader, dealt.deal)
        else:
            with progress.correcting(game):
                game.correct_deal(dealt.leader, dealt.deal)

    @games.route("undo", TrackedGame, AsSeen)
    def undo(game: TrackedGame, _: AsSeen) -> None:
        with progress.correcting(game):
            game.undo()


def add_game_routes(app: flask.Flask, bench: Bench, library: Library, progress: Progress) -> None:
    games = _Games(app, library, bench)
    _add_common_routes(app, games, bench, library, progress)
    _add_opponent_routes(app, games, bench)
    _add_practice_routes(games, bench, library, progress)
    _add_tracker_routes(games, progress)
