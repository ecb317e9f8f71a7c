"""A small OpenID Connect provider on loopback, which signs in whoever a test says is there."""

import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

CLIENT_ID = "invented-client"
CLIENT_SECRET = "invented-secret"


class IdentityProvider(ThreadingHTTPServer):
    """`claims` describes the person who is signed in there. `asked` is the query of the latest authorization."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.claims = {}
        self.asked = {}
        self.codes = set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def configuration(self):
        endpoints = {f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "userinfo")}
        return endpoints | {"issuer": self.url, "jwks_uri": f"{self.url}/keys"}

    def keys(self):
        return {"keys": [jwt.algorithms.ECAlgorithm.to_jwk(self.key.public_key(), as_dict=True) | {"kid": "1"}]}

    def id_token(self):
        now = int(time.time())
        claims = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 300} | self.claims
        return jwt.encode(claims, self.key, "ES256", headers={"kid": "1"})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider = self.server
        url = urlsplit(self.path)
        if url.path == "/authorization":
            provider.asked = dict(parse_qsl(url.query))
            code = secrets.token_hex(8)
            provider.codes.add(code)
            query = urlencode({"code": code, "state": provider.asked["state"]})
            self._answer(302, {}, location=f"{provider.asked['redirect_uri']}?{query}")
            return
        documents = {
            "/.well-known/openid-configuration": provider.configuration(),
            "/keys": provider.keys(),
            "/userinfo": provider.claims,
        }
        self._answer(200 if url.path in documents else 404, documents.get(url.path, {}))

    def do_POST(self):
        """Exchange a code, once, for tokens."""
        provider = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if form.get("client_secret") != CLIENT_SECRET or form["code"] not in provider.codes:
            self._answer(400, {"error": "invalid_grant"})
            return
        provider.codes.remove(form["code"])
        self._answer(200, {"access_token": "invented", "token_type": "Bearer", "id_token": provider.id_token()})

    def _answer(self, status, document, location=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *arguments):
        pass
