"""The dashboard's queries and the alerts of deploy/, in a real Prometheus that scrapes a server."""

import json
import re
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

from tests.polyglot.test_witnesses import STRANGER
from tests.polyglot.toolchains import ROOT, require, started
from tests.service.test_tls import issue
from tests.support.playing import eventually, play_round, start_hands
from tests.support.postgres import free_port
from turnlog.client import tls_credentials

DEPLOY = ROOT / "deploy"
DASHBOARD = json.loads((DEPLOY / "dashboard.json").read_text())
QUERIES = [
    target["expr"].replace("$instance", ".*").replace("$__rate_interval", "1m")
    for panel in DASHBOARD["panels"]
    for target in panel["targets"]
]

pytestmark = pytest.mark.slow


class Prometheus:
    def __init__(self, port):
        self.port = port

    def get(self, path, **query):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request("GET", f"/api/v1/{path}?{urlencode(query)}")
            answer = json.load(connection.getresponse())
        assert answer["status"] == "success", (query, answer)
        return answer["data"]

    def has(self, query):
        """Whether it gives a number. False too while Prometheus is starting."""
        with suppress(ConnectionError, json.JSONDecodeError):
            return any(
                each["value"][1] != "NaN" for each in self.get("query", query=query)["result"]
            )
        return False

    def alerts(self):
        """Those whose condition holds, though it may not have held for long enough yet."""
        return {each["labels"]["alertname"]: each for each in self.get("alerts")["alerts"]}


@pytest.fixture
def server(new_server, own_cluster, tmp_path):
    """It has all that adds metrics: PostgreSQL, a certificate near its end, and a witness."""
    issue(tmp_path, "server", issue(tmp_path, "ca"), hours=(-100, 2))
    return new_server(
        f"--metrics-listen=127.0.0.1:{free_port()}",
        f"--tls-cert={tmp_path}/server.crt",
        f"--tls-key={tmp_path}/server.key",
        f"--witness={STRANGER}@http://127.0.0.1:{free_port()}",
        database=own_cluster.new_database(),
    )


@pytest.fixture
def prometheus(server, tmp_path):
    """With deploy/prometheus.yaml, but for its targets and its pace."""
    require("prometheus")
    target, port = server.flags[0].partition("=")[2], free_port()
    config = (DEPLOY / "prometheus.yaml").read_text()
    config = config.replace("node1:9460, node2:9460", target)
    config = config.replace("15s", "1s\n  evaluation_interval: 1s")
    (tmp_path / "prometheus.yml").write_text(config.replace("alerts.yaml", f"{DEPLOY}/alerts.yaml"))
    with started(f"exec prometheus --web.listen-address=127.0.0.1:{port}", tmp_path):
        running = Prometheus(port)
        eventually(lambda: running.has("turnlog_healthy"))
        yield running


def test_every_panel_shows_numbers_and_the_alerts_follow_what_happens(
    server, prometheus, own_cluster, tmp_path
):
    client = server.client(credentials=tls_credentials(tmp_path / "ca.crt"))
    match_id = start_hands(client)

    def empty_panels():
        play_round(client, match_id)
        return [query for query in QUERIES if not prometheus.has(query)]

    with suppress(AssertionError):
        eventually(lambda: not empty_panels(), 30)
    assert empty_panels() == []

    rules = [rule for group in prometheus.get("rules")["groups"] for rule in group["rules"]]
    series = {
        name for rule in rules for name in re.findall(r"turnlog_\w+(?:{.*?})?", rule["query"])
    }
    assert {rule["health"] for rule in rules} == {"ok"}
    assert [name for name in series if not prometheus.has(name)] == []
    [(name, alert)] = prometheus.alerts().items()
    assert name == "TurnlogCertificateExpiring"
    assert "ends in 1h 5" in alert["annotations"]["summary"]

    own_cluster.stop()
    in_an_outage = {"TurnlogDatabaseDown", "TurnlogOutage", "TurnlogUnhealthy", "TurnlogFaults"}
    eventually(lambda: in_an_outage <= prometheus.alerts().keys())
    server.kill()
    eventually(lambda: "TurnlogNodeDown" in prometheus.alerts())
