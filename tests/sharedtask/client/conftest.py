import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from django.utils import timezone

from challenge.services.tokens import create_token
from sharedtask.client import connection
from sharedtask.client.cli import main
from tests.world import lead_of


class Relay:
    """A TCP relay on loopback. Each new connection takes the next of `faults`, as keywords of `_carry`."""

    def __init__(self, target):
        self.target, self.faults, self.requests = ("127.0.0.1", urlsplit(target).port), [], []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        _hang_up(self.listener)
        self.listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                fault = self.faults.pop(0) if self.faults else {}
                threading.Thread(target=self._carry, args=(client,), kwargs=fault, daemon=True).start()

    def _carry(self, client, up=None, down=None, reply=None):
        """Hang up after `up` bytes of the request or `down` bytes of the answer, or answer with `reply`."""
        self.requests.append(sent := bytearray())
        with client, socket.create_connection(self.target) as server:
            if reply:
                sent += client.recv(1 << 16)
                client.sendall(reply)
                client.shutdown(socket.SHUT_WR)
                while client.recv(1 << 16):
                    pass
                return
            sending = threading.Thread(target=_pump, args=(client, server, up, sent), daemon=True)
            sending.start()
            _pump(server, client, down, bytearray())
            sending.join()


def _pump(source, sink, limit, seen):
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            if limit is not None and len(seen) + len(chunk) > limit:
                sink.sendall(chunk[: limit - len(seen)])
                break
            seen += chunk
            sink.sendall(chunk)
    _hang_up(source, sink)


def _hang_up(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def relay(live_server):
    relay = Relay(live_server.url)
    yield relay
    relay.close()


@pytest.fixture
def team(live_server, team, monkeypatch):
    """The usual team, with its lead's token in the environment."""
    monkeypatch.setenv("SHAREDTASK_TOKEN", create_token(lead_of(team), "test", timezone.now()))
    return team


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty folder, and returns its exit status and all that it printed."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setattr(connection, "FIRST_PAUSE", 0.001)

    def run(*arguments):
        status = main([str(each) for each in arguments])
        return status, "".join(capsys.readouterr())

    return run
