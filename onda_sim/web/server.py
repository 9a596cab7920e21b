"""Serves the practice table, to this computer alone."""

import logging
import os
import socket
from pathlib import Path

import waitress

from ..errors import InputError
from ..formats.rules import Rules
from .app import create_app
from .bench import Bench
from .library import Library

HOST = "127.0.0.1"
USUAL_PORT = 8642  # the same from start to start, so that an open tab and its settings survive a restart


def _listen(port: int | None) -> socket.socket:
    """With no port given, any free one will do if the usual one is taken."""
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        reason = os.strerror(error.errno) if error.errno else error
        raise InputError(f"--port: cannot listen on {port}: {reason}. Try another, or 0 for any") from None


class TableServer:
    def __init__(self, bench: Bench, folder: Path, rules: Rules, port: int | None) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"--folder: cannot keep games in {folder}: {error.strerror}") from None
        listening = _listen(port)
        port = listening.getsockname()[1]
        self.address = f"http://{HOST}:{port}/"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page's files arrive faster than four threads
        app = create_app(bench, Library(folder), rules, port)
        self._server = waitress.create_server(app, sockets=[listening], max_request_body_size=1 << 20)

    def run(self) -> None:
        """Until Ctrl-C."""
        self._server.run()
