"""The client under other people's proxy settings and encodings. The proxy is a mock on loopback."""

import io
import os
import socketserver
import threading
from contextlib import redirect_stdout

import httpx
import pytest

from sharedtask.client.proxies import _names_site

NO_RELEASES = b'HTTP/1.1 200 OK\r\nContent-Length: 15\r\nConnection: close\r\n\r\n{"results": []}'


class Socks5(socketserver.BaseRequestHandler):
    """Agrees to connect, and then answers in the site's place."""

    def handle(self):
        for reply in self.server.replies:
            self.server.received += self.request.recv(1 << 16)
            self.request.sendall(reply)


@pytest.fixture
def proxy(command, monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SHAREDTASK_TOKEN", "invented")
    with socketserver.TCPServer(("127.0.0.1", 0), Socks5) as server:
        server.received = b""
        server.replies = [b"\x05\x00", b"\x05\x00\x00\x01\x7f\x00\x00\x01\x00\x00", NO_RELEASES]
        server.host = f"127.0.0.1:{server.server_address[1]}"
        monkeypatch.setenv("ALL_PROXY", f"socks5://{server.host}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def download(command, proxy):
    return command("download", "--server", f"http://{proxy.host}", "--retries", 0, "demo")


def test_a_socks_proxy_is_used_whatever_else_no_proxy_lists(command, proxy, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "::1,[::1],fd00::/8,[fe80::1]:80,.example.org")
    download(command, proxy)
    assert proxy.received.startswith(b"\x05")
    assert b"GET /api/v1/challenges/demo/releases/" in proxy.received


def test_a_proxy_that_is_none_gives_a_plain_error(command, proxy, monkeypatch):
    proxy.replies = [b"HTTP/1.1 400 Bad Request\r\n\r\n"]
    status, printed = download(command, proxy)
    assert (status, "does not answer like a SOCKS5 proxy" in printed) == (1, True)
    monkeypatch.setenv("ALL_PROXY", f"socks4://ada:secret@{proxy.host}")
    status, printed = download(command, proxy)
    assert (status, "ALL_PROXY must look like" in printed, "secret" in printed) == (2, True, False)


def test_no_proxy_goes_past_even_an_unusable_proxy(command, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks4://{proxy.host}")
    monkeypatch.setenv("NO_PROXY", "fd00::/8, 127.0.0.0/8")
    proxy.replies = [NO_RELEASES]
    download(command, proxy)
    assert proxy.received.startswith(b"GET /api/v1/")


@pytest.mark.parametrize(
    ("site", "covering", "others"),
    [
        ("https://a.example.org", "* example.org .example.org *.example.org A.example.org:443", "ample.org ::/0 ::1"),
        ("https://example.org", "https://example.org", ".example.org http://example.org example.org:80 [ :"),
        ("http://[::1]:8000", "::1 [::1] [::1]:8000 ::/64", "[::1]:80 fd00::/8 127.0.0.1"),
    ],
)
def test_entries_of_no_proxy(site, covering, others):
    entries = covering.split() + others.split()
    assert [entry for entry in entries if _names_site(entry, httpx.URL(site))] == covering.split()


def test_a_receipt_is_printed_in_an_encoding_that_lacks_its_letters(i2b2, team, command, live_server):
    with open("run.zip", "wb") as file:
        file.write(i2b2.run_bytes("concepts"))
    output = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    name = "\N{GREEK SMALL LETTER ALPHA} run"
    with redirect_stdout(output):
        status, _ = command("submit", "--server", live_server.url, i2b2.slug, "concepts", "run.zip", "--name", name)
    assert status == 0
    assert rb"\u03b1 run" in output.buffer.getvalue()
