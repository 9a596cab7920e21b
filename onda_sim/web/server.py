"""Serves the practice table: to this computer alone, or by a secret address to its network."""

import errno
import ipaddress
import logging
import os
import secrets
import socket
from pathlib import Path

import psutil
import waitress

from ..errors import InputError
from .app import create_app
from .bench import Bench
from .library import Library
from .rules_form import RulesForm

THIS_COMPUTER, EVERY_NETWORK = "127.0.0.1", "0.0.0.0"
USUAL_PORT = 8642  # the same from start to start, so that an open tab and its settings survive a restart
_IN_USE = (errno.EADDRINUSE, 10048)  # the second is Windows' own
_SECRET_BYTES = 16
_THREADS = 8


def _require_free(host: str, port: int) -> None:
    """Binds an address for a moment, without listening on it."""
    with socket.socket() as probe:
        if os.name == "posix":  # or the closed connections of an earlier start would count
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((host, port))


def _listen(host: str, port: int | None) -> socket.socket:
    """Opens a port that neither a plain nor a shared table has. Without one given, any will do if the usual is taken.

    macOS and Windows let one program listen on this computer's address and another on all, so both are tried.
    """
    wanted = USUAL_PORT if port is None else port
    try:
        for either in (THIS_COMPUTER, EVERY_NETWORK) if wanted else ():
            _require_free(either, wanted)
        return socket.create_server((host, wanted))
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        reason = "another program is using it" if error.errno in _IN_USE else str(error.strerror).rstrip(".")
        raise InputError(f"--port: cannot listen on {port}: {reason}. Try another, or 0 for any") from None


def network_hosts() -> list[str]:
    """This computer's addresses in its networks. Home routers give out 192.168.x.x, so those come first."""
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    hosts = [
        ipaddress.IPv4Address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET
    ]
    reachable = [str(host) for host in hosts if not host.is_loopback and not host.is_link_local]
    return sorted(reachable, key=lambda host: (not host.startswith("192.168."), not host.startswith("10.")))


class TableServer:
    """A table on its port. `address` is the one to give out, and `other_addresses` are those in further networks."""

    def __init__(self, bench: Bench, folder: Path, form: RulesForm, port: int | None, share: bool = False) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"--folder: cannot keep games in {folder}: {error.strerror}") from None
        listening = _listen(EVERY_NETWORK if share else THIS_COMPUTER, port)
        port, secret = listening.getsockname()[1], secrets.token_urlsafe(_SECRET_BYTES)
        place = f":{port}/{secret}/" if share else f":{port}/"
        hosts = network_hosts() if share else []
        self.local_address = f"http://{THIS_COMPUTER}{place}"
        self.address, *self.other_addresses = [f"http://{host}{place}" for host in hosts or [THIS_COMPUTER]]
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page's files arrive faster than the threads
        app = create_app(bench, Library(folder), form, port, self.address if share else "")
        self._server = waitress.create_server(app, sockets=[listening], max_request_body_size=1 << 20, threads=_THREADS)

    def run(self) -> None:
        """Serves until Ctrl-C."""
        self._server.run()
