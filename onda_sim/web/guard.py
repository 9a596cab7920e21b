"""Who may ask the table anything, and how a request's body is read."""

import inspect
import re
import secrets
from collections.abc import Callable, Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import flask
import pydantic
from werkzeug.exceptions import Forbidden, UnsupportedMediaType

from ..formats.schema import first_fault

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
}


def body_reader(work: Callable[..., Any], *left_out: str, **more: Any) -> Callable[[], dict[str, Any]]:
    """Makes the reader of a request's body, which has a key for each of a function's parameters and of `more`.

    Our own page wrote it, so it is read as strict JSON and nothing is repaired.
    """
    taken = [one for one in inspect.signature(work).parameters.values() if one.name not in left_out]
    keys = {one.name: (one.annotation, ... if one.default is one.empty else one.default) for one in taken}
    fields: dict[str, Any] = keys | more
    schema = pydantic.create_model("Body", __config__=pydantic.ConfigDict(extra="forbid", strict=True), **fields)

    def read() -> dict[str, Any]:
        if flask.request.mimetype != "application/json":
            raise UnsupportedMediaType("Send JSON, as application/json.")
        try:
            return dict(schema.model_validate_json(flask.request.get_data()))
        except pydantic.ValidationError as error:
            raise first_fault(error) from None

    return read


def post(app: flask.Flask, path: str) -> Callable[[Callable[..., Any]], None]:
    """Declares the function for `POST api/PATH`. Its parameters are the parts of that path and the body's keys."""

    def declare(work: Callable[..., Any]) -> None:
        read = body_reader(work, *re.findall(r"<(\w+)>", path))
        app.add_url_rule(f"/api/{path}", path, lambda **parts: work(**parts, **read()) or {}, methods=["POST"])

    return declare


def _below_secret(app: WSGIApplication, secret: str) -> WSGIApplication:
    """Serves `app` at /SECRET/, and refuses every other path."""

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        given, slash, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        if not secrets.compare_digest(given.encode(), secret.encode()):
            refusal = Forbidden("This table is shared by a secret address. `onda play --share` has printed it.")
            return refusal(environ, start_response)
        return app({**environ, "SCRIPT_NAME": f"/{secret}", "PATH_INFO": slash + rest}, start_response)

    return serve


def guard(app: flask.Flask, port: int, secret: str) -> None:
    """Makes an app answer only its own page, as any page that the person has open can send it requests.

    A shared table has many host names. There the secret, which no other page knows, takes the place of that check.
    """
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
    if secret:
        app.wsgi_app = _below_secret(app.wsgi_app, secret)  # type: ignore[method-assign, assignment]

    @app.before_request
    def refuse_strangers() -> None:
        headers = flask.request.headers
        host = headers.get("Host", "").lower()
        if not secret and host not in hosts:
            raise Forbidden(f"This table answers only at http://127.0.0.1:{port}/.")
        foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and flask.request.path != "/"
        if foreign or headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise Forbidden("This table answers only its own page.")

    @app.after_request
    def add_headers(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response
