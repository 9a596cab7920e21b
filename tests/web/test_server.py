"""The table's port. Every socket here is the test's own."""

import socket
import sys

import pytest

from onda_sim.errors import InputError
from onda_sim.web import server


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a second address of this computer")
@pytest.mark.parametrize("shared_first", [False, True])
def test_a_plain_table_and_a_shared_one_never_have_one_port(monkeypatch, shared_first):
    """Linux lets two addresses of this computer share a port, as macOS and Windows let one and all."""
    monkeypatch.setattr(server, "EVERY_NETWORK", "127.0.0.2")
    first, second = sorted([server.THIS_COMPUTER, server.EVERY_NETWORK], reverse=shared_first)
    with server._listen(first, 0) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with pytest.raises(InputError, match=f"cannot listen on {port}: another program is using it"):
            server._listen(second, port)
        with server._listen(second, None) as other:
            assert other.getsockname()[1] != port
    with server._listen(second, None) as freed:
        assert freed.getsockname()[1] == port


@pytest.mark.parametrize(
    ("number", "said", "reason"),
    [
        (10048, "Only one usage of each socket address is normally permitted", "another program is using it"),
        (10013, "An attempt was made to access a socket in a forbidden way", "in a forbidden way"),
    ],
)
def test_windows_errors_are_told_in_words(monkeypatch, number, said, reason):
    def refuse(*_):
        raise OSError(number, said)

    monkeypatch.setattr(socket.socket, "bind", refuse)
    with pytest.raises(InputError, match=f"{reason}. Try another"):
        server._listen(server.THIS_COMPUTER, 5)
