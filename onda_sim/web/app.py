"""The practice table's pages and requests. The browser draws and asks; every rule is applied here."""

import contextlib
from collections.abc import Callable, Collection, Iterator
from typing import Any

import flask
from werkzeug.exceptions import Forbidden, HTTPException, UnsupportedMediaType

from ..analysis.review.report import TEMPLATES
from ..analysis.review.scenes import drawn_bombs
from ..errors import InputError, OndaError, StrategyError
from ..formats import parsing
from ..formats.choices import read_choice
from ..formats.notation import parse_cards
from ..formats.parsing import located
from ..formats.position import read_position
from ..formats.rules import Rules
from ..game.options import MAX_PLAYERS
from ..game.state import MAX_MOVES
from . import coach
from .bench import Bench, Compiling
from .library import Library, NoSuchGame, new_name
from .offers import offers_for
from .practice import Notes, PracticeGame, Refused, kept_from_the_page
from .rules_form import form_of, read_form, sentences_of

_MOST_REQUEST_BYTES = 64 << 10
_STATUS = {Compiling: 503, NoSuchGame: 404, Refused: 409, InputError: 400, OndaError: 500}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
Json = dict[str, Any]


def _guard(app: flask.Flask, port: int) -> None:
    """Any page that the person has open can send requests to 127.0.0.1, so only our own page is answered."""
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    @app.before_request
    def refuse_strangers() -> None:
        headers = flask.request.headers
        host = headers.get("Host", "").lower()
        if host not in hosts:
            raise Forbidden(f"This table answers only at http://127.0.0.1:{port}/.")
        foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and flask.request.path != "/"
        if foreign or headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise Forbidden("This table answers only its own page.")

    @app.after_request
    def add_headers(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def explain_http(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(OndaError)
    def explain(error: OndaError) -> tuple[Json, int]:
        return {"error": str(error)}, next(status for kind, status in _STATUS.items() if isinstance(error, kind))

    @app.errorhandler(OSError)
    def explain_disk(error: OSError) -> tuple[Json, int]:
        return {"error": f"The game could not be saved, so nothing was changed: {error.strerror}."}, 500


def _body(keys: Collection[str]) -> Json:
    if flask.request.mimetype != "application/json":
        raise UnsupportedMediaType("Send JSON, as application/json.")
    with located("the request"):
        documents = parsing.parse_json_documents(parsing.decode(flask.request.get_data()))
        if len(documents) != 1:
            raise InputError("expected one JSON object")
        return parsing.table(documents[0][1], keys)


def _field(body: Json, key: str, reader: Callable[..., Any], *limits: int) -> Any:
    with located(key):
        return reader(body.get(key), *limits)


def _add_game_routes(app: flask.Flask, bench: Bench, library: Library) -> None:
    @contextlib.contextmanager
    def as_seen(name: str, *keys: str) -> Iterator[tuple[PracticeGame, Json]]:
        """A request names the version that its page shows, so a stale or doubled one changes nothing."""
        body = _body(("version", *keys))
        with library.opened(name) as game:
            if _field(body, "version", parsing.whole_number, 0, 10**9) != game.notes.version:
                raise Refused("The game has moved on, perhaps in another tab, so that click was ignored.")
            yield game, body

    def changed(game: PracticeGame) -> Json:
        game.notes.version += 1
        return game.shown()

    @app.get("/api/games/<name>")
    def show(name: str) -> Json:
        with library.opened(name) as game:
            at_hand = [spec for spec in game.notes.opponents if spec in bench.opponents]
            untrained = bench.untrained(at_hand, game.rules, len(game.notes.opponents) + 1)
            bench.warm_up(at_hand)
            return game.shown() | untrained

    @app.post("/api/games/<name>/offers")
    def offers(name: str) -> Json:
        with as_seen(name, "cards", "jokers") as (game, body):
            return offers_for(*game.own_position(), *(_field(body, key, parse_cards) for key in ("cards", "jokers")))

    @app.post("/api/games/<name>/move")
    def move(name: str) -> Json:
        with as_seen(name, "move") as (game, body):
            choice = _field(body, "move", read_choice)
            game.check(choice)
            game.choose(choice, coach.warning(bench.judge(), game, choice) if game.notes.coach else None)
            return changed(game)

    @app.post("/api/games/<name>/opponent")
    def opponent(name: str) -> Json:
        with as_seen(name) as (game, _):
            for spec in game.notes.opponents:
                if spec not in bench.opponents:
                    raise InputError(f"This game is against {spec}. Start `onda play --opponents {spec}` to go on.")
            with kept_from_the_page(StrategyError, "An opponent's strategy has failed"):
                game.opponent_moves([bench.opponent(spec) for spec in game.notes.opponents])
            return changed(game)

    @app.post("/api/games/<name>/answer")
    def answer(name: str) -> Json:
        with as_seen(name, "take_back") as (game, body):
            game.answer_coach(_field(body, "take_back", parsing.truth))
            return changed(game)

    @app.post("/api/games/<name>/coach")
    def switch_coach(name: str) -> Json:
        with as_seen(name, "on") as (game, body):
            game.notes.coach = _field(body, "on", parsing.truth)
            return changed(game)

    @app.post("/api/games/<name>/next")
    def next_round(name: str) -> Json:
        with as_seen(name) as (game, _):
            game.next_round()
            return changed(game)

    @app.post("/api/games/<name>/hint")
    def hint(name: str) -> Json:
        with as_seen(name) as (game, _):
            judge, playbook = bench.judge(), bench.opponent("playbook")
            game.notes.helped += 1
            return {"choices": coach.hint(judge, game), "playbook": coach.playbook_view(game.own_game(), playbook)}

    @app.post("/api/games/<name>/review")
    def review(name: str) -> Json:
        number = _field(_body(["round"]), "round", parsing.whole_number, 0, 99)
        with library.opened(name) as game:
            return coach.round_review(bench.judge(), game, number)

    @app.post("/api/games/<name>/replay")
    def replay(name: str) -> Json:
        body = _body(("round", "step"))
        number, step = (_field(body, key, parsing.whole_number, 0, 2 * MAX_MOVES) for key in ("round", "step"))
        with library.opened(name) as game:
            again = game.replay(new_name(), number, step)
        library.save(again)
        return again.shown()


def create_app(bench: Bench, library: Library, rules: Rules, port: int) -> flask.Flask:
    """`rules` are what the page proposes."""
    app = flask.Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]
    _guard(app, port)
    _add_game_routes(app, bench, library)

    @app.get("/")
    def page() -> flask.Response:
        return app.send_static_file("index.html")

    @app.get("/shared/<any('cards.js', 'cards.css', 'viewer.js', 'viewer.css'):name>")
    def shared_with_reviews(name: str) -> flask.Response:
        return flask.send_file(TEMPLATES / name)

    @app.get("/api/lobby")
    def lobby() -> Json:
        opponents = [{"id": spec, "name": name, "about": about} for spec, (name, about) in bench.opponents.items()]
        return {"opponents": opponents, "preferred": bench.preferred, "form": form_of(rules)}

    @app.get("/api/games")
    def history() -> Json:
        return {"games": library.history(), "folder": str(library.folder)}

    @app.post("/api/rules")
    def describe_rules() -> Json:
        chosen = read_form(_body(["rules"]).get("rules"), rules)
        sizes = {players: chosen.hand_size_for(players) for players in range(2, MAX_PLAYERS + 1)}
        facts = {"values": chosen.values, "jokers": chosen.jokers, "rounds": chosen.rounds, "hand_sizes": sizes}
        return {**facts, "bombs": drawn_bombs(chosen), "rules": sentences_of(chosen)}

    @app.post("/api/games")
    def new_game() -> Json:
        body = _body(("opponents", "rules", "coach"))
        opponents = [bench.check(spec) for spec in _field(body, "opponents", parsing.items, 1, MAX_PLAYERS - 1)]
        notes = Notes(opponents, _field({"coach": False} | body, "coach", parsing.truth))
        game = PracticeGame(new_name(), read_form(body.get("rules"), rules), notes)
        library.save(game)
        return game.shown()

    @app.post("/api/advice")
    def advise() -> Json:
        body = _body(("position", "rules"))
        chosen = read_form(body.get("rules"), rules)
        position = read_position(body.get("position"), chosen)
        untrained = bench.untrained([], chosen, position.observation.rules.players)
        return coach.advice(bench.judge(), position, chosen) | untrained

    return app
