"""The requests of the rules form, and those about rule sets."""

import flask
import pydantic

from .guard import Body, body
from .library import remove
from .rule_sets import RuleSets
from .rules_form import RulesForm
from .saved import Json


class Ruled(Body):
    rules: Json = {}


class _Table(Ruled):
    players: int | None = None


class _Typed(Ruled):
    players: int
    draft: str | None = None


class _Named(Ruled):
    name: str
    replace: bool = False


class _File(Body):
    name: str
    content: pydantic.Base64Bytes


def add_rule_routes(app: flask.Flask, form: RulesForm, sets: RuleSets) -> None:
    @app.post("/api/rules")
    def check_rules() -> Json:
        table = body(_Table)
        return form.checked(table.rules, table.players)

    @app.post("/api/rule-sets/keep")
    def keep_rules() -> Json:
        typed = body(_Typed)
        draft = sets.keep(form.as_typed(typed.rules), typed.draft)
        return sets.shown(typed.players) | {"draft": draft}

    @app.post("/api/rule-sets/save")
    def save_rules() -> Json:
        named = body(_Named)
        sets.save(named.name, form.read(named.rules), named.replace)
        return {}

    @app.post("/api/rule-sets/add")
    def add_file() -> Json:
        file = body(_File)
        return sets.add_file(file.name, file.content).to_table()

    @app.post("/api/rule-sets/<name>/open")
    def open_set(name: str) -> Json:
        body(Body)
        rules = sets.read(name)
        sets.choose(name)
        return rules.to_table()

    @app.post("/api/rule-sets/<name>/remove")
    def remove_set(name: str) -> Json:
        body(Body)
        return {"mark": remove([sets.path(name)])}

    @app.get("/api/rule-sets/<name>/file")
    def download_set(name: str) -> flask.Response:
        return flask.send_file(sets.path(name).absolute(), "application/toml", as_attachment=True)
