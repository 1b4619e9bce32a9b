"""The example site, as its users and the receiver of its webhooks see it."""

import json
import socket
import subprocess
import sys
from base64 import b64encode
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from standardwebhooks import Webhook

from tests.support.playing import eventually, play, start
from tests.support.server import environment
from turnlog.client import RuleRefused

EXAMPLE = Path(__file__).parents[2] / "examples" / "correspondence"
SECRET = "whsec_" + b64encode(bytes(range(32))).decode()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        notice = Webhook(SECRET).verify(body, dict(self.headers))
        self.server.attempts.append(notice)
        if self.server.is_up:
            self.server.taken.setdefault(self.headers["webhook-id"], notice)
        self.send_response(204 if self.server.is_up else 503)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as hooks:
        hooks.attempts, hooks.taken, hooks.is_up = [], {}, True
        Thread(target=hooks.serve_forever, daemon=True).start()
        yield hooks
        hooks.shutdown()


class Site:
    def __init__(self, **env):
        self._env, self._listener = environment(**env), socket.create_server(("127.0.0.1", 0))
        self.start()

    def start(self):
        fd = self._listener.fileno()
        command = [sys.executable, "-m", "uvicorn", "app:app", "--fd", str(fd)]
        self._process = subprocess.Popen(command, cwd=EXAMPLE, env=self._env, pass_fds=[fd])

    def kill(self):
        self._process.kill()
        self._process.wait()

    def close(self):
        self.kill()
        self._listener.close()

    def ask(self, path, user="", data=None):
        login = b64encode(f"{user}:password of {user}".encode()).decode()
        headers = {"authorization": f"Basic {login}", "content-type": "application/json"}
        with closing(HTTPConnection(*self._listener.getsockname(), timeout=60)) as connection:
            connection.request("POST" if data else "GET", path, data and json.dumps(data), headers)
            response = connection.getresponse()
            return response.status, response.headers["location"] or response.read().decode()


@pytest.mark.sqlite_only
def test_two_devices_play_and_notices_stay_exact_through_restarts(new_server, receiver, tmp_path):
    server = new_server()
    token = server.client().create_token(role="ROLE_SERVICE", subject="site").token
    start(server.client())  # Before the site's time, so nobody is told of it.
    site = Site(
        TURNLOG_SERVER=server.address,
        TURNLOG_TOKEN=token,
        SITE_DATABASE=str(tmp_path / "site.db"),
        WEBHOOK_URL=f"http://127.0.0.1:{receiver.server_port}/",
        WEBHOOK_SECRET=SECRET,
    )
    with closing(site):
        for name in ("ana", "bo", "cy"):
            site.ask("/users", data={"name": name, "password": f"password of {name}"})
        match_id = json.loads(
            site.ask("/games", "ana", {"game": "machi_koro", "opponent": "bo"})[1]
        )
        assert "your turn, until" in site.ask("/", "ana")[1]
        assert "waiting for ana" in site.ask("/", "bo")[1]
        assert [site.ask(f"/games/{match_id}", user)[0] for user in ("cy", "eve")] == [400, 401]

        links = [site.ask(f"/games/{match_id}", "ana")[1] for _ in range(2)]
        laptop, phone = (server.client(link.partition("#token=")[2]) for link in links)
        roll = phone.get_view(match_id=match_id).view.legal_commands[0]
        laptop.submit(match_id=match_id, command=roll)
        with pytest.raises(RuleRefused, match="GEN-3"):
            phone.submit(match_id=match_id, command=roll)

        eventually(lambda: receiver.taken)
        receiver.is_up = False
        play(server.client(), match_id, moves=1)
        eventually(lambda: len(receiver.attempts) > len(receiver.taken))
        site.kill()
        play(server.client(), match_id, moves=2)
        receiver.is_up = True
        site.start()
        server.crash_and_restart()
        server.client().abort_match(match_id=match_id)
        eventually(lambda: len(receiver.taken) >= 5)

    assert [(each["kind"][12:], each["playerId"]) for each in receiver.taken.values()] == [
        ("YOUR_TURN", "ana"),
        ("YOUR_TURN", "bo"),
        ("YOUR_TURN", "ana"),
        ("MATCH_OVER", "ana"),
        ("MATCH_OVER", "bo"),
    ]
