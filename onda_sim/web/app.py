"""The practice table's pages and requests. The browser draws and asks; every rule is applied here."""

import mimetypes
from dataclasses import dataclass
from typing import Annotated, Any

import flask
import pydantic
import segno
from werkzeug.exceptions import HTTPException

from ..coach.review.drawing import drawn_price
from ..coach.review.report import TEMPLATES
from ..engine.replaying import PointsNeeded
from ..errors import InputError, OndaError, unknown
from ..formats.position import read_position
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from . import coach
from .bench import Bench, NotYet, card_for
from .fresh_puzzles import find_puzzle, puzzle_table, topics_under
from .game_routes import Chosen, Picked, add_game_routes
from .guard import Body, body, guard
from .library import Library, NotFound, new_name, remove
from .offers import check_allowed, offers_for
from .practice import Opponents, PracticeGame, PracticeNotes
from .progress import Progress
from .rule_routes import Ruled, add_rule_routes
from .rule_sets import RuleSets
from .rules_form import RulesForm, described
from .saved import Count, Json, Refused
from .tracker import TrackedGame
from .wording import errors_in_words

_MOST_REQUEST_BYTES = 64 << 10
_USUAL_PLAYERS = 4
_STATUS = {NotYet: 503, NotFound: 404, Refused: 409, InputError: 400, OndaError: 500}
# Python asks Windows' registry for these, which other programs spoil, and a browser runs no script of another type.
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}


@dataclass(frozen=True)
class Sharing:
    secret: str
    address: str


class _NewGame(Ruled):
    opponents: Opponents
    coach: bool = False


class _RealGame(Ruled):
    players: Annotated[list[str], pydantic.Field(min_length=MIN_PLAYERS, max_length=MAX_PLAYERS)]
    leader: Count
    deal: list[str]


class _Asked(Ruled):
    position: Any


class _Topic(Body):
    topic: str


class _Removed(Body):
    mark: str


def _explain_errors(app: flask.Flask) -> None:
    @app.errorhandler(HTTPException)
    def explain_http(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(OndaError)
    def explain(error: OndaError) -> tuple[Json, int]:
        status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
        return {"error": str(error)} | ({"points": error.points} if isinstance(error, PointsNeeded) else {}), status

    @app.errorhandler(OSError)
    def explain_disk(error: OSError) -> tuple[Json, int]:
        return {"error": f"It could not be saved, so nothing was changed: {error.strerror}."}, 500


def _add_drill_routes(app: flask.Flask, bench: Bench, progress: Progress, sets: RuleSets) -> None:
    drills = progress.drills

    @app.post("/api/drills")
    def next_puzzle() -> Json:
        rules = sets.in_force
        topic, topics = body(_Topic).topic, ["mistakes", *topics_under(rules)]
        if topic not in topics:
            raise unknown("topic", topic, topics)
        if topic == "mistakes":
            puzzle = drills.next_due()
        elif puzzle := find_puzzle(bench.judge(rules, puzzle_table(rules)), rules, topic):
            drills.offer(puzzle)
        else:
            raise NotYet("Looking for a position with one clear answer…")
        return {"puzzle": puzzle and puzzle.shown(), "counts": drills.counts()}

    @app.post("/api/drills/<name>/offers")
    def puzzle_offers(name: str) -> Json:
        return offers_for(drills.find(name).round().end.observation, *body(Picked).packed())

    @app.post("/api/drills/<name>/move")
    def answer_puzzle(name: str) -> Json:
        chosen, puzzle = body(Chosen), drills.find(name)
        current, choice = puzzle.round(), chosen.packed()
        observation, rules = current.end.observation, current.written.rules
        check_allowed(observation, choice)
        judge = bench.judge(rules, len(current.seats)).knowing(current.scores_known)
        price = judge.price(observation, rules, choice)
        return {
            "verdict": drawn_price(price) | {"right": puzzle.is_solved_by(price)},
            "hint": coach.hint(judge, observation, rules),
            "again_in": drills.answer(name, chosen.version, puzzle.is_solved_by(price)),
            "counts": drills.counts(),
        }

    @app.post("/api/drills/<name>/remove")
    def remove_puzzle(name: str) -> Json:
        body(Body)
        return {"mark": remove(drills.files([name]))}


def create_app(
    bench: Bench, library: Library, form: RulesForm, port: int, sharing: Sharing | None = None
) -> flask.Flask:
    for suffix, kind in _FILE_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app, progress = flask.Flask(__name__), Progress(library, bench)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]
    guard(app, port, sharing.secret if sharing else None)
    _explain_errors(app)
    add_game_routes(app, bench, library, progress)
    sets = RuleSets(library.folder, form.given, form.flags)
    add_rule_routes(app, form, sets)
    _add_drill_routes(app, bench, progress, sets)

    @app.get("/")
    def page() -> flask.Response:
        return app.send_static_file("index.html")

    @app.get("/shared/<any('cards.js', 'cards.css', 'viewer.js', 'viewer.css'):name>")
    def shared_with_reviews(name: str) -> flask.Response:
        return flask.send_file(TEMPLATES / name)

    @app.get("/api/lobby")
    def lobby() -> Json:
        rules = sets.in_force
        code = sharing and segno.make(sharing.address).svg_data_uri(scale=5, light="#fff")
        return {
            "opponents": [
                {"id": spec, "name": name, "about": about} for spec, (name, about) in bench.opponents.items()
            ],
            "preferred": bench.preferred,
            "form": form.shown(rules),
            "rules": described(rules),
            "topics": topics_under(rules),
            "shared": sharing and {"address": sharing.address, "code": code},
        }

    @app.get("/api/checklist")
    def checklist() -> Json:
        players = flask.request.args.get("players", _USUAL_PLAYERS, int)
        return coach.drawn_card(card_for(sets.in_force, players))

    @app.get("/api/games")
    def past_games() -> Json:
        return progress.shown()

    @app.post("/api/reviews")
    def catch_up() -> Json:
        body(Body)
        progress.catch_up()
        return progress.shown()

    @app.post("/api/restore")
    def restore() -> Json:
        library.restore(body(_Removed).mark)
        return {}

    @app.post("/api/games")
    def new_game() -> Json:
        asked = body(_NewGame)
        notes = PracticeNotes(opponents=list(map(bench.check, asked.opponents)), coach=asked.coach)
        game = PracticeGame(new_name(), form.read(asked.rules), notes)
        library.add(game)
        return {"id": game.name}

    @app.post("/api/tracked")
    def track_game() -> Json:
        real = body(_RealGame)
        game = TrackedGame.begin(new_name(), real.players, form.read(real.rules), real.leader, real.deal)
        library.add(game)
        return {"id": game.name}

    @app.post("/api/advice")
    def advise() -> Json:
        asked = body(_Asked)
        rules = form.read(asked.rules)
        with errors_in_words():
            position = read_position(asked.position, rules)
        players = position.observation.rules.players
        return coach.advice(bench.judge(rules, players), position, rules) | bench.sit_down([], rules, players)

    return app
