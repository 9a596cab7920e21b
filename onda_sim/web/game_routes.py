"""The requests about one game: a practice game, or a tracked one."""

import contextlib
import time
from collections.abc import Iterator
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
from .offers import offers_for
from .practice import PracticeGame
from .progress import Progress
from .saved import Count, Json, Refused, SavedGame, kept_from_the_page, replayed
from .tracker import TrackedGame
from .visitors import Thinking

G = TypeVar("G", bound=SavedGame)
_STILL_THINKING = 202


class AsSeen(Body):
    """It names the version that its page shows, so a stale or doubled request changes nothing."""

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


class _Seen(AsSeen):
    move: Json
    points: list[int | None] = []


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
    def __init__(self, library: Library, bench: Bench) -> None:
        self._library, self._bench = library, bench

    @contextlib.contextmanager
    def opened(self, name: str, kind: type[G], seen: AsSeen | None = None) -> Iterator[G]:
        with self._library.opened(name) as game:
            if not isinstance(game, kind):
                raise Refused("That does not go with this kind of game.")
            if seen and seen.version != game.notes.version:
                raise Refused("The game has moved on, perhaps in another tab, so that click was ignored.")
            yield game

    def judge(self, game: SavedGame) -> Judge:
        return self._bench.judge(*game.table).knowing(game.knows_scores)

    def shown(self, game: SavedGame) -> Json:
        levels = [None, *map(self._bench.level_of, game.notes.opponents)] if isinstance(game, PracticeGame) else None
        return game.shown() | {"levels": levels, "file": self._library.path(game.name).name}

    def changed(self, game: SavedGame) -> Json:
        game.notes.version += 1
        if game.rounds[-1].finished:
            game.notes.ended.setdefault(str(len(game.rounds) - 1), time.time())
        return self.shown(game)


def _add_common_routes(app: flask.Flask, games: _Games, bench: Bench, progress: Progress) -> None:
    any_game: Any = SavedGame

    @app.get("/api/games/<name>")
    def show(name: str) -> Json:
        with games.opened(name, any_game) as game:
            opponents = game.notes.opponents if isinstance(game, PracticeGame) else []
            bench.warm_up(opponents)
            return games.shown(game) | bench.sit_down(opponents, *game.table)

    @app.post("/api/games/<name>/offers")
    def offers(name: str) -> Json:
        picked = body(Picked)
        with games.opened(name, any_game, picked) as game:
            if isinstance(game, TrackedGame) and game.awaits == "other":
                return game.offers_of_other(picked.cards)
            return offers_for(game.own_position(), *picked.packed())

    @app.post("/api/games/<name>/move")
    def move(name: str) -> Json:
        chosen = body(Chosen)
        with games.opened(name, any_game, chosen) as game:
            choice = chosen.packed()
            game.check(choice)
            if isinstance(game, TrackedGame):
                game.choose(choice, chosen.points)
            else:
                game.choose(choice, coach.warning(games.judge(game), game, choice) if game.notes.coach else None)
            return games.changed(game)

    @app.post("/api/games/<name>/hint")
    def hint(name: str) -> Json:
        with games.opened(name, any_game, body(AsSeen)) as game:
            found = coach.hint(games.judge(game), game.own_position(), game.rules)
            game.notes.helped += 1
            return found

    @app.post("/api/games/<name>/review")
    def review(name: str) -> Json:
        place = body(_Place)
        with games.opened(name, any_game) as game:
            return coach.drawn_review(progress.review(game, place.round), game.person)

    @app.post("/api/games/<name>/remove")
    def remove(name: str) -> Json:
        body(Body)
        with games.opened(name, any_game) as game:
            return {"mark": progress.remove(game)}


def _add_opponent_routes(app: flask.Flask, games: _Games, bench: Bench) -> None:
    visitors = bench.visitors

    @app.post("/api/games/<name>/opponent")
    def opponent(name: str) -> Json | tuple[Json, int]:
        """The game is not held while its opponent thinks, so a take-back or a substitute can end that."""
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

    @app.post("/api/games/<name>/retry")
    def retry(name: str) -> Json:
        with games.opened(name, PracticeGame, body(AsSeen)) as game:
            visitors.stop(name)
            return games.changed(game)

    @app.post("/api/games/<name>/substitute")
    def substitute(name: str) -> Json:
        asked = body(_Substitute)
        with games.opened(name, PracticeGame, asked) as game:
            game.replace_opponent(bench.check(asked.opponent))
            visitors.stop(name)
            return games.changed(game)


def _add_practice_routes(app: flask.Flask, games: _Games, bench: Bench, library: Library, progress: Progress) -> None:
    @app.post("/api/games/<name>/play-on")
    def play_on(name: str) -> Json:
        with games.opened(name, PracticeGame, body(AsSeen)) as game:
            game.play_on()
            return games.changed(game)

    @app.post("/api/games/<name>/take-back")
    def take_back(name: str) -> Json:
        """It names the move and not a version, as the others may be moving meanwhile."""
        place = body(_Place)
        with games.opened(name, PracticeGame) as game:
            if place.round != game.rounds[-1].number:
                raise Refused("That round is closed, so nothing was changed.")
            game.take_back(place.step)
            bench.visitors.stop(name)
            if game.notes.taken_back and not game.notes.replay_of:  # no review will ever see this blunder
                loss = game.notes.taken_back["loss"]
                progress.drills.add(Puzzle.at(replayed(game.records()), game.person, place.step, "mistakes", loss))
            return games.changed(game)

    @app.post("/api/games/<name>/coach")
    def switch_coach(name: str) -> Json:
        """It fits every moment of a game, so it neither needs a version nor makes a new one."""
        switch = body(_Switch)
        with games.opened(name, PracticeGame) as game:
            game.notes.coach = switch.on
            return {"coach": switch.on}

    @app.post("/api/games/<name>/next")
    def next_round(name: str) -> Json:
        with games.opened(name, PracticeGame, body(AsSeen)) as game:
            game.next_round()
            return games.changed(game)

    @app.post("/api/games/<name>/replay")
    def replay(name: str) -> Json:
        place = body(_Place)
        with games.opened(name, PracticeGame) as game:
            again = game.replay(new_name(), place.round, place.step)
        library.add(again)
        return games.shown(again)


def _add_tracker_routes(app: flask.Flask, games: _Games, progress: Progress) -> None:
    @app.post("/api/games/<name>/seen")
    def other_moves(name: str) -> Json:
        seen = body(_Seen)
        with games.opened(name, TrackedGame, seen) as game:
            game.other_moves(seen.move, seen.points)
            return games.changed(game)

    @app.post("/api/games/<name>/deal")
    def deal(name: str) -> Json:
        dealt = body(_Dealt)
        with games.opened(name, TrackedGame, dealt) as game, progress.correcting(game):
            is_next = game.awaits == "next round" and not dealt.correction
            (game.deal if is_next else game.correct_deal)(dealt.leader, dealt.deal)
            return games.changed(game)

    @app.post("/api/games/<name>/undo")
    def undo(name: str) -> Json:
        with games.opened(name, TrackedGame, body(AsSeen)) as game, progress.correcting(game):
            game.undo()
            return games.changed(game)


def add_game_routes(app: flask.Flask, bench: Bench, library: Library, progress: Progress) -> None:
    games = _Games(library, bench)
    _add_common_routes(app, games, bench, progress)
    _add_opponent_routes(app, games, bench)
    _add_practice_routes(app, games, bench, library, progress)
    _add_tracker_routes(app, games, progress)
