"""A real Trino behind TLS, with all four ways to sign in and file-based access rules."""

import base64
import hashlib
import json
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

PASSWORD = "p@ss/wörd#1"

RULES = {
    "catalogs": [{"user": "uncatalogued", "allow": "none"}, {"allow": "all"}],
    "queries": [
        {"user": "idle", "allow": []},
        {"user": "blinkered", "allow": ["execute"]},
        {"allow": ["execute", "view"]},
    ],
    "impersonation": [],
}
USERS = ("meter", "analyst", "idle", "blinkered", "uncatalogued")


@dataclass(frozen=True)
class SecuredTrino:
    folder: Path  # holds ca.pem, and meter.pem with meter.key
    port: int

    def url(self, user=None):
        return f"https://{f'{user}@' if user else ''}localhost:{self.port}/system"

    def token(self, user, seconds=600):
        return sign(self.folder, {"sub": user, "exp": int(time.time()) + seconds})


@contextmanager
def secured_trino(java, trino_home, folder):
    make_certificates(folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), identity_provider(folder)) as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        trino = SecuredTrino(folder, free_port())
        configure(trino, trino_home, f"http://127.0.0.1:{provider.server_port}")
        try:
            with small_trino(java, trino_home, folder):
                yield trino
        finally:
            provider.shutdown()


@contextmanager
def small_trino(java, trino_home, folder):
    """Run the Trino that `folder`/etc configures."""
    log = folder / "trino.log"
    server = subprocess.Popen(
        [
            *(java, "-Xmx1g", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"),
            *("--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"),
            *("-cp", f"{trino_home}/lib/*", "-Dconfig=etc/config.properties"),
            "io.trino.server.TrinoServer",
        ],
        cwd=folder,
        stdout=log.open("w"),
        stderr=subprocess.STDOUT,
    )
    try:
        while "SERVER STARTED" not in log.read_text():
            assert server.poll() is None, log.read_text()[-3000:]
            time.sleep(0.5)
        yield
    finally:
        server.kill()
        server.wait()


def configure(trino, trino_home, provider_url):
    etc, plugins, http_port = trino.folder / "etc", trino.folder / "plugin", free_port()
    plugins.mkdir()
    (plugins / "passwords").symlink_to(trino_home / "plugin/password-authenticators")
    etc.mkdir()
    digest = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), b"salt", 1000).hex()
    (etc / "passwords").write_text("".join(f"{u}:1000:{b'salt'.hex()}:{digest}\n" for u in USERS))
    (etc / "password-authenticator.properties").write_text(
        "password-authenticator.name=file\nfile.password-file=etc/passwords"
    )
    (etc / "rules.json").write_text(json.dumps(RULES))
    (etc / "access-control.properties").write_text(
        "access-control.name=file\nsecurity.config-file=etc/rules.json"
    )
    (etc / "config.properties").write_text(f"""
        node.environment=test
        node.bind-ip=127.0.0.1
        node.internal-address=127.0.0.1
        plugin.dir=plugin
        catalog.management=dynamic
        catalog.store=memory
        discovery.uri=http://127.0.0.1:{http_port}
        web-ui.enabled=false
        internal-communication.shared-secret=only-for-this-test
        http-server.http.port={http_port}
        http-server.https.enabled=true
        http-server.https.port={trino.port}
        http-server.https.keystore.path=localhost.both.pem
        http-server.https.truststore.path=ca.pem
        http-server.authentication.type=certificate,password,jwt,oauth2
        http-server.authentication.certificate.user-mapping.pattern=CN=(.*)
        http-server.authentication.jwt.key-file=signer.pub
        http-server.authentication.oauth2.oidc.discovery=false
        http-server.authentication.oauth2.issuer={provider_url}
        http-server.authentication.oauth2.auth-url={provider_url}/authorize
        http-server.authentication.oauth2.token-url={provider_url}/token
        http-server.authentication.oauth2.jwks-url={provider_url}/keys
        http-server.authentication.oauth2.client-id=trino
        http-server.authentication.oauth2.client-secret=only-for-this-test
    """)


def identity_provider(folder):
    """A stand-in that signs everybody in as `meter`."""

    class Provider(BaseHTTPRequestHandler):
        def do_GET(self):
            asked = dict(parse_qsl(urlsplit(self.path).query))
            if self.path == "/keys":
                modulus = openssl(folder, "rsa -in signer.key -noout -modulus").split(b"=")[1]
                n = base64url(bytes.fromhex(modulus.decode()))
                self.reply({"keys": [{"kty": "RSA", "kid": "1", "e": "AQAB", "n": n}]})
            else:
                back = urlencode({"state": asked["state"], "code": asked["nonce"]})
                self.send_response(302)
                self.send_header("Location", f"{asked['redirect_uri']}?{back}")
                self.end_headers()

        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            now, issuer = int(time.time()), f"http://127.0.0.1:{self.server.server_port}"
            claims = {"sub": "meter", "aud": "trino", "iss": issuer, "iat": now, "exp": now + 600}
            token = sign(folder, claims | {"nonce": form["code"]})
            self.reply({"access_token": token, "id_token": token, "token_type": "Bearer"})

        def reply(self, document):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(document).encode())

        def log_message(self, *_):
            pass

    return Provider


def make_certificates(folder):
    new = "req -x509 -newkey rsa:2048 -nodes -days 1"
    openssl(folder, f"{new} -subj /CN=ca -addext keyUsage=keyCertSign -keyout ca.key -out ca.pem")
    for name in ("localhost", "meter"):
        openssl(
            folder,
            f"{new} -subj /CN={name} -CA ca.pem -CAkey ca.key -keyout {name}.key -out {name}.pem "
            f"-addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:{name}",
        )
        both = (folder / f"{name}.key").read_text() + (folder / f"{name}.pem").read_text()
        (folder / f"{name}.both.pem").write_text(both)
    openssl(folder, "genrsa -out signer.key 2048")
    openssl(folder, "rsa -in signer.key -pubout -out signer.pub")


def sign(folder, claims):
    parts = ({"alg": "RS256", "kid": "1"}, claims)
    text = ".".join(base64url(json.dumps(part).encode()) for part in parts)
    return f"{text}.{base64url(openssl(folder, 'dgst -sha256 -sign signer.key', text.encode()))}"


def openssl(folder, arguments, given=b""):
    command = ["openssl", *arguments.split()]
    return subprocess.run(command, cwd=folder, input=given, capture_output=True, check=True).stdout


def base64url(content):
    return base64.urlsafe_b64encode(content).decode().rstrip("=")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
