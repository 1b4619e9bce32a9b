"""litewitness, which is not ours, on a loopback port with an ssh-agent of its own."""

import re
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.polyglot.toolchains import environment, require
from tests.support.playing import eventually


class LiteWitness:
    def __init__(self, name):
        require("litewitness", "witnessctl", "ssh-agent", "ssh-add", "ssh-keygen")
        self.name, self.process = name, None
        self._scratch = tempfile.TemporaryDirectory()  # A socket's path must be short.
        self._folder = Path(self._scratch.name)
        self._env = environment(SSH_AUTH_SOCK=str(self._folder / "agent"))
        self._agent = self._spawn("ssh-agent", "-D", "-a", self._env["SSH_AUTH_SOCK"])
        eventually((self._folder / "agent").exists)
        self._run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key")
        self._run("ssh-add", "key")
        self._fingerprint = self._run("ssh-keygen", "-l", "-f", "key").split()[1]
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.start()
        self.key = re.search(r'vkey="?([^"\s]+)', (self._folder / "output").read_text())[1]
        self.url = f"http://127.0.0.1:{self._port}"
        self.flag = f"--witness={self.key}@{self.url}"

    def start(self):
        self.process = self._spawn(
            "litewitness",
            f"-name={self.name}",
            f"-key={self._fingerprint}",
            f"-ssh-agent={self._env['SSH_AUTH_SOCK']}",
            f"-listen=127.0.0.1:{self._port}",
        )
        eventually(self._listens)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        """It still takes connections, and never answers."""
        self.process.send_signal(signal.SIGSTOP)

    def add_log(self, log_key):
        self._run("witnessctl", "add-log", "-origin", log_key.split("+")[0])
        self.add_key(log_key)

    def add_key(self, log_key):
        self._run("witnessctl", "add-key", "-origin", log_key.split("+")[0], "-key", log_key)

    def close(self):
        self.stop()
        self._agent.kill()
        self._agent.wait()
        self._scratch.cleanup()

    def _listens(self):
        assert self.process.poll() is None, (self._folder / "output").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    def _spawn(self, *command):
        with (self._folder / "output").open("ab") as output:
            return subprocess.Popen(
                command, cwd=self._folder, env=self._env, stdout=output, stderr=output
            )

    def _run(self, *command):
        options = {"cwd": self._folder, "env": self._env, "capture_output": True, "text": True}
        return subprocess.run(command, check=True, **options).stdout
