"""The practice table's pages and requests. The browser draws and asks; every rule is applied here."""

import mimetypes
from collections.abc import Sequence
from typing import Annotated, Any
from urllib.parse import urlsplit

import flask
import pydantic
import segno
from werkzeug.exceptions import HTTPException

from ..checklist.fit import card_for
from ..coach.review.drawing import drawn_price
from ..coach.review.page import TEMPLATES
from ..engine.replaying import PointsNeeded
from ..errors import InputError, OndaError, unknown
from ..formats.notation import parse_cards
from ..formats.position import read_position
from ..game.options import MAX_PLAYERS, MIN_PLAYERS
from .bench import Bench, NotYet, drawn_card, hint_of
from .drills import Drills
from .fresh_puzzles import find_puzzle, puzzle_table, topics_under
from .game_routes import add_game_routes
from .guard import guard, post
from .library import Library, NotFound, new_name, remove
from .offers import allowed_choice, offers_for
from .practice import Opponents, PracticeGame, PracticeNotes
from .progress import Progress
from .rule_sets import RuleSets
from .rules_form import RulesForm, described
from .saved import Count, Json, Refused
from .tracker import TrackedGame
from .wording import errors_in_words, in_words

_MOST_REQUEST_BYTES = 64 << 10
_USUAL_PLAYERS, _PIECES_OF_ADVICE = 4, 6
_NO_CHANGES: Json = {}
_Players = Annotated[list[str], pydantic.Field(min_length=MIN_PLAYERS, max_length=MAX_PLAYERS)]
_STATUS = {NotYet: 503, NotFound: 404, Refused: 409, InputError: 400, OndaError: 500}
# Python asks Windows' registry for these, which other programs spoil, and a browser runs no script of another type.
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}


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


def _add_rule_routes(app: flask.Flask, form: RulesForm, sets: RuleSets) -> None:
    post(app, "rule-sets/add")(sets.add_file)
    post(app, "rule-sets/<name>/open")(sets.open)
    post(app, "rule-sets/<name>/remove")(lambda name: {"mark": remove([sets.path(name)])})

    @post(app, "rules")
    def check_rules(rules: Json, players: int | None = None) -> Json:
        return form.checked(rules, players)

    @post(app, "rule-sets/keep")
    def keep_rules(rules: Json, players: int, draft: str | None = None) -> Json:
        draft = sets.keep(form.as_typed(rules), draft)
        return sets.shown(players) | {"draft": draft}

    @post(app, "rule-sets/save")
    def save_rules(name: str, rules: Json, replace: bool = False) -> None:
        sets.save(name, form.read(rules), replace)

    @app.get("/api/rule-sets/<name>/file")
    def download_set(name: str) -> flask.Response:
        return flask.send_file(sets.path(name).absolute(), "application/toml", as_attachment=True)


def _add_drill_routes(app: flask.Flask, bench: Bench, drills: Drills, sets: RuleSets) -> None:
    post(app, "drills/<name>/remove")(lambda name: {"mark": remove(drills.files([name]))})

    @post(app, "drills")
    def next_puzzle(topic: str) -> Json:
        rules = sets.in_force
        if topic not in (topics := ["mistakes", *topics_under(rules)]):
            raise unknown("topic", topic, topics)
        if topic == "mistakes":
            puzzle = drills.next_due()
        elif puzzle := find_puzzle(bench.judge(rules, puzzle_table(rules)), rules, topic):
            drills.offer(puzzle)
        else:
            raise NotYet("Looking for a position with one clear answer…")
        return {"puzzle": puzzle and puzzle.shown(), "counts": drills.counts()}

    @post(app, "drills/<name>/offers")
    def puzzle_offers(name: str, version: Count, cards: list[str], jokers: Sequence[str] = ()) -> Json:
        return offers_for(drills.find(name).round().end.observation, parse_cards(cards), parse_cards(jokers))

    @post(app, "drills/<name>/move")
    def answer_puzzle(name: str, version: Count, move: Any) -> Json:
        puzzle = drills.find(name)
        current = puzzle.round()
        observation, rules = current.end.observation, current.written.rules
        choice, judge = allowed_choice(observation, move), bench.judge(rules, len(current.seats), current.scores_known)
        price = judge.price(observation, rules, choice)
        return {
            "verdict": drawn_price(price) | {"right": puzzle.is_solved_by(price)},
            "hint": hint_of(judge, observation, rules),
            "again_in": drills.answer(name, version, puzzle.is_solved_by(price)),
            "counts": drills.counts(),
        }


def create_app(bench: Bench, library: Library, form: RulesForm, port: int, shared_at: str = "") -> flask.Flask:
    """The table's app. If it is shared, `shared_at` is its address, whose path is the secret."""
    for suffix, kind in _FILE_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app, progress = flask.Flask(__name__), Progress(library, bench)
    sets = RuleSets(library.folder, form.given, form.flags)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]
    guard(app, port, urlsplit(shared_at).path.strip("/"))
    _explain_errors(app)
    add_game_routes(app, bench, library, progress)
    _add_rule_routes(app, form, sets)
    _add_drill_routes(app, bench, progress.drills, sets)
    app.get("/api/games")(progress.shown)
    post(app, "reviews")(progress.catch_up)
    post(app, "restore")(library.restore)

    @app.get("/")
    def page() -> flask.Response:
        return app.send_static_file("index.html")

    @app.get("/shared/<any('cards.js', 'cards.css', 'viewer.js', 'viewer.css'):name>")
    def shared_with_reviews(name: str) -> flask.Response:
        return flask.send_file(TEMPLATES / name)

    @app.get("/api/lobby")
    def lobby() -> Json:
        rules, code = sets.in_force, shared_at and segno.make(shared_at).svg_data_uri(scale=5, light="#fff")
        opponents = [{"id": spec, "name": name, "about": about} for spec, (name, about) in bench.opponents.items()]
        return {
            "opponents": opponents,
            "preferred": bench.preferred,
            "form": form.shown(rules),
            "rules": described(rules),
            "topics": topics_under(rules),
            "shared": {"address": shared_at, "code": code} if shared_at else None,
        }

    @app.get("/api/checklist")
    def checklist() -> Json:
        return drawn_card(card_for(sets.in_force, flask.request.args.get("players", _USUAL_PLAYERS, int)))

    @post(app, "games")
    def new_game(opponents: Opponents, coach: bool = False, rules: Json = _NO_CHANGES) -> Json:
        notes = PracticeNotes(opponents=list(map(bench.check, opponents)), coach=coach)
        return {"id": library.add(PracticeGame(new_name(), form.read(rules), notes))}

    @post(app, "tracked")
    def track_game(players: _Players, leader: Count, deal: list[str], rules: Json = _NO_CHANGES) -> Json:
        return {"id": library.add(TrackedGame.begin(new_name(), players, form.read(rules), leader, deal))}

    @post(app, "advice")
    def advise(position: Any, rules: Json = _NO_CHANGES) -> Json:
        in_force = form.read(rules)
        with errors_in_words():
            read = read_position(position, in_force)
        players, assumed = read.observation.rules.players, list(map(in_words, read.assumed))
        hint = hint_of(bench.judge(in_force, players, read.scores_known), read.observation, in_force, _PIECES_OF_ADVICE)
        return hint | {"assumed": assumed} | bench.sit_down([], in_force, players)

    return app
