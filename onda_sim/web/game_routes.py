"""The requests about one game: a practice game, or a tracked one."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import flask

from ..coach.choices import has_choice
from ..coach.judge import Judge
from ..coach.review.drawing import drawn_price, drawn_round
from ..coach.review.rounds import summarize_seat
from ..errors import StrategyError
from ..formats.notation import parse_cards
from .bench import Bench, hint_of
from .drills import Puzzle
from .guard import body_reader, post
from .library import Library, new_name
from .offers import allowed_choice, offers_for
from .practice import PracticeGame
from .progress import Progress
from .saved import Count, Json, Refused, SavedGame, kept_from_the_page, replayed
from .tracker import Points, TrackedGame

G = TypeVar("G", bound=SavedGame)
_STILL_THINKING = 202


class _Games:
    def __init__(self, app: flask.Flask, library: Library, bench: Bench) -> None:
        self.app, self._library, self._bench = app, library, bench
        self.hints = Counter[str]()  # by game. They are saved with its next change, as asking must not write its file

    def route(self, action: str, kind: Any = SavedGame, versioned: bool = True) -> Callable[[Callable[..., Any]], None]:
        """Declares the function for `POST games/NAME/ACTION`, which gets the opened game and the keys of the body.

        If it gives no answer of its own, it has changed the game, and the page gets the game as it then stands.
        A `versioned` request names the version that its page shows, so a stale or doubled one changes nothing.
        """

        def declare(work: Callable[..., Json | None]) -> None:
            read = body_reader(work, "game", "self", **{"version": (Count, ...)} if versioned else {})

            @self.app.post(f"/api/games/<name>/{action}", endpoint=action)
            def answer(name: str) -> Json:
                asked = read()
                with self.opened(name, kind, asked.pop("version", None)) as game:
                    return work(game, **asked) or self.changed(game)

        return declare

    @contextlib.contextmanager
    def opened(self, name: str, kind: type[G], version: int | None) -> Iterator[G]:
        with self._library.opened(name) as game:
            if not isinstance(game, kind):
                raise Refused("That does not go with this kind of game.")
            if version not in (None, game.notes.version):
                raise Refused("The game has moved on, perhaps in another tab, so that click was ignored.")
            yield game

    def judge(self, game: SavedGame) -> Judge:
        return self._bench.judge(*game.table, knows_scores=game.rounds[0].number == 0)

    def shown(self, game: SavedGame) -> Json:
        levels = [None, *map(self._bench.level_of, game.opponents)] if game.opponents else None
        return game.shown() | {"levels": levels, "file": self._library.path(game.name).name}

    def changed(self, game: SavedGame) -> Json:
        game.notes.helped += self.hints.pop(game.name, 0)
        game.notes.count_change(game.rounds)
        return self.shown(game)


def add_game_routes(app: flask.Flask, bench: Bench, library: Library, progress: Progress) -> None:
    games = _Games(app, library, bench)
    _add_practice_routes(games, bench, library, progress)
    games.route("seen", TrackedGame)(TrackedGame.other_moves)

    @app.get("/api/games/<name>")
    def show(name: str) -> Json:
        with library.opened(name) as game:
            return games.shown(game) | bench.sit_down(game.opponents, *game.table)

    @games.route("offers")
    def offers(game: SavedGame, cards: list[str], jokers: Sequence[str] = ()) -> Json:
        if isinstance(game, TrackedGame) and game.awaits == "other":
            return game.offers_of_other(cards)
        return offers_for(game.own_position(), parse_cards(cards), parse_cards(jokers))

    @games.route("move")
    def choose(game: PracticeGame | TrackedGame, move: Any, points: Points = ()) -> None:
        """Makes the person's choice. The coach warns of a blunder, at the price that the review will give it."""
        observation = game.own_position()
        choice = allowed_choice(observation, move)
        if isinstance(game, TrackedGame):
            return game.choose(choice, points)
        is_watched = game.notes.coach and has_choice(observation)
        price = games.judge(game).price(observation, game.rules, choice) if is_watched else None
        game.choose(choice, drawn_price(price) if price and price.grade == "blunder" else None)

    @games.route("hint")
    def hint(game: SavedGame) -> Json:
        found = hint_of(games.judge(game), game.own_position(), game.rules)
        games.hints[game.name] += 1
        return found

    @games.route("review", versioned=False)
    def review(game: SavedGame, round: Count) -> Json:
        found = progress.review(game, round)
        return drawn_round(found) | {"summary": summarize_seat([found], game.person)}

    @games.route("remove", versioned=False)
    def remove(game: SavedGame) -> Json:
        return {"mark": progress.remove(game)}

    @games.route("deal", TrackedGame)
    def enter_deal(game: TrackedGame, leader: Count, deal: list[str], correction: bool = False) -> None:
        """Enters or corrects a deal. Between two rounds, only a `correction` is of the one that is over."""
        if game.awaits == "next round" and not correction:
            return game.deal(leader, deal)
        with progress.correcting(game):
            game.correct_deal(leader, deal)

    @games.route("undo", TrackedGame)
    def undo(game: TrackedGame) -> None:
        with progress.correcting(game):
            game.undo()


def _add_practice_routes(games: _Games, bench: Bench, library: Library, progress: Progress) -> None:
    games.route("play-on", PracticeGame)(PracticeGame.play_on)
    games.route("next", PracticeGame)(PracticeGame.next_round)
    games.route("retry", PracticeGame)(lambda game: bench.visitors.stop(game.name))

    @post(games.app, "games/<name>/opponent")
    def opponent_moves(name: str, version: Count) -> Json | tuple[Json, int]:
        """Lets an opponent move. The game is not held while it thinks, so a take-back or a substitute can end that."""
        with games.opened(name, PracticeGame, version) as game:
            seat, copy = game.opponents_turn()
            saved, who = game.opponents[seat - 1], game.names[seat]
        if not (spec := bench.known_as(saved)):
            raise StrategyError(f"{who} plays as {saved}. Start `onda play --opponents {saved}` to go on against it.")
        with kept_from_the_page(StrategyError, f"{who}'s strategy, {spec}, has failed"):
            if spec in bench.own:
                bench.adapted(spec, *game.table)  # here, where the page can follow its progress
                choice = bench.visitors.ask(name, version, spec, copy)
            else:
                choice = copy.ask(bench.bundled_opponent(spec, *game.table)).to_json()
        if "thinking" in choice:
            return choice, _STILL_THINKING
        with games.opened(name, PracticeGame, version) as game:
            game.opponent_moves(choice)
            return games.changed(game)

    @games.route("substitute", PracticeGame)
    def substitute(game: PracticeGame, opponent: str) -> None:
        game.replace_opponent(bench.check(opponent))
        bench.visitors.stop(game.name)

    @games.route("take-back", PracticeGame, versioned=False)
    def take_back(game: PracticeGame, round: Count, step: Count) -> None:
        """Takes back the move that the request names. It names no version, as the others may be moving meanwhile."""
        if round != game.rounds[-1].number:
            raise Refused("That round is closed, so nothing was changed.")
        game.take_back(step)
        bench.visitors.stop(game.name)
        if game.notes.taken_back and not game.notes.replay_of:  # no review will ever see this blunder
            loss = game.notes.taken_back["loss"]
            progress.drills.add(Puzzle.at(replayed(game.records()), game.person, step, "mistakes", loss))

    @games.route("coach", PracticeGame, versioned=False)
    def switch_coach(game: PracticeGame, on: bool) -> Json:
        """Switches the coach. That fits every moment of a game, so it neither needs a version nor makes a new one."""
        game.notes.coach = on
        return {"coach": on}

    @games.route("replay", PracticeGame, versioned=False)
    def replay(game: PracticeGame, round: Count, step: Count) -> Json:
        again = game.replay(new_name(), round, step)
        library.add(again)
        return games.shown(again)
