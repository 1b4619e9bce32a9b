"""A renewed certificate reaches both ports with no restart, and a bad one reaches neither."""

import socket
import ssl
from contextlib import suppress
from pathlib import Path

import pytest

from tests.service.test_tls import gets_in, issue
from tests.support.playing import eventually
from tests.support.web_socket import Socket
from turnlog.client import tls_credentials
from turnlog.common.folder import admin_token, http_url

FLAGS = "--tls-cert=server.crt", "--tls-key=server.key", "--http-listen=127.0.0.1:0"


@pytest.fixture(autouse=True)
def authority(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    issue(tmp_path, "server", ours := issue(tmp_path, "ca"))
    return ours


def trusting(*client):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations("ca.crt")
    if client:
        context.load_cert_chain(*client)
    return context


def shown(server):
    """The certificates of the two ports."""
    found, context = set(), trusting()
    context.set_alpn_protocols(["h2", "http/1.1"])
    for address in (server.address, http_url(server.data)):
        with (
            socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))) as plain,
            context.wrap_socket(plain, server_hostname="127.0.0.1") as secured,
        ):
            found.add(secured.getpeercert(binary_form=True))
    return found


def on_disk():
    return {ssl.PEM_cert_to_DER_cert(Path("server.crt").read_text())}


def logged(server, event):
    return [line for line in server.logs() if line["event"] == f"certificate_{event}"]


def test_bad_files_keep_the_old_certificate_and_good_ones_replace_it(
    new_server, tmp_path, authority
):
    server, old = new_server(*FLAGS), on_disk()
    opened_before = Socket(server, admin_token(server.data), ssl=trusting())
    issue(tmp_path, "new", authority)
    issue(tmp_path, "early", authority, hours=(1, 2))
    new, early, root = (Path(f"{name}.crt").read_text() for name in ("new", "early", "ca"))

    for chain, key, complaint in (
        (new, "server.key", "not a certificate and its"),
        (new + root[:200], "new.key", "cut short"),
        (early, "early.key", "not valid yet"),
    ):
        Path("server.key").write_text(Path(key).read_text())
        Path("server.crt").write_text(chain)
        eventually(lambda words=complaint: words in str(logged(server, "not_reloaded")))
        assert shown(server) == old
    Path("new.crt").replace("server.crt")
    Path("new.key").replace("server.key")
    eventually(lambda: logged(server, "reloaded"))

    assert shown(server) == on_disk() != old
    assert opened_before.watch(match_id="nonsense")[0].HasField("error")
    assert gets_in(server, tls_credentials("ca.crt"))
    assert (logged(server, "expiring"), server.stop()) == ([], 0)


def test_a_new_authority_for_clients_takes_the_old_ones_place(new_server, tmp_path):
    def ports_open_to(name):
        files, by_http = (f"{name}.crt", f"{name}.key"), False
        with suppress(Exception):
            by_http = bool(Socket(server, admin_token(server.data), ssl=trusting(*files)))
        return gets_in(server, tls_credentials("ca.crt", *files)), by_http

    issue(tmp_path, "ana", issue(tmp_path, "clients"))
    server = new_server(*FLAGS, "--tls-client-ca=clients.crt")
    assert ports_open_to("ana") == (True, True)

    issue(tmp_path, "bo", issue(tmp_path, "clients"))
    eventually(lambda: "certificate_reloaded" in server.log_file.read_text())

    assert (ports_open_to("ana"), ports_open_to("bo")) == ((False, False), (True, True))


@pytest.mark.parametrize(
    ("days", "warns"), [((-77, 13), True), ((-75, 15), False), ((-5, 1), True), ((-4, 2), False)]
)
def test_it_warns_near_the_end_of_a_long_or_a_short_life(
    new_server, tmp_path, authority, days, warns
):
    issue(tmp_path, "server", authority, hours=[24 * day for day in days])

    server = new_server(*FLAGS[:2], "--metrics-listen=127.0.0.1:0")

    metrics = server.metrics()
    assert metrics["turnlog_certificate_expiring"] == warns
    assert round(metrics["turnlog_certificate_left_seconds"] / 86_400) == days[1]
    assert eventually(lambda: len(logged(server, "expiring")) == warns)
