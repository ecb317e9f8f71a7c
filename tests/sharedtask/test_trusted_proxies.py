import pytest

from sharedtask.environment import networks
from sharedtask.server.proxies import behind_proxies

pytestmark = pytest.mark.one_database


@pytest.mark.parametrize(
    ("setting", "peer", "is_believed"),
    [
        ("10.0.0.0/24", "10.0.0.7", True),
        ("10.0.0.0/24", "::ffff:10.0.0.7", True),
        ("10.0.0.0/24", "10.0.1.7", False),
        ("127.0.0.1, fd00::/8", "fd00::1", True),
        ("127.0.0.1", "127.0.0.2", False),
        ("*", "::1", True),
        ("", "127.0.0.1", False),
    ],
)
def test_only_a_trusted_proxys_headers_are_believed(settings, setting, peer, is_believed):
    settings.TRUSTED_NETWORKS = networks("TRUSTED_PROXY", setting)
    forwarded = {"HTTP_X_FORWARDED_FOR": "192.0.2.1", "HTTP_X_FORWARDED_PROTO": "https"}
    request = {"REMOTE_ADDR": peer, "wsgi.url_scheme": "http", **forwarded}
    seen = behind_proxies(lambda environ, start_response: environ)(request, None)
    expected = ("192.0.2.1", "https", True) if is_believed else (peer, "http", False)
    assert (seen["REMOTE_ADDR"], seen["wsgi.url_scheme"], "HTTP_X_FORWARDED_FOR" in seen) == expected


def test_a_name_is_refused():
    with pytest.raises(SystemExit, match="TRUSTED_PROXY must be IP addresses or ranges"):
        networks("TRUSTED_PROXY", "proxy.example.org")
