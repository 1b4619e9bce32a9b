from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.server import failed_start
from turnlog.client import Unauthenticated, Unavailable, tls_credentials
from turnlog.engine import Invalid
from turnlog.server.settings import Settings

pytestmark = pytest.mark.sqlite_only


def issue(folder, name, issuer=None, hours=(-1, 1)):
    """Write NAME.crt and NAME.key. With no issuer, it is an authority."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    issuer_name, issuer_key = issuer or (subject, key)
    certificate = (
        x509.CertificateBuilder(issuer_name, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now + timedelta(hours=hours[0]))
        .not_valid_after(now + timedelta(hours=hours[1]))
        .add_extension(x509.BasicConstraints(issuer is None, None), critical=True)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(issuer_key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    (folder / f"{name}.crt").write_bytes(certificate.public_bytes(pem))
    (folder / f"{name}.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return subject, key


@pytest.fixture(autouse=True)
def certificates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours, theirs = issue(tmp_path, "ca"), issue(tmp_path, "other-ca")
    for name, issuer in (("server", ours), ("client", ours), ("stranger", theirs)):
        issue(tmp_path, name, issuer)


def gets_in(server, credentials):
    try:
        return bool(server.client(credentials=credentials, retry_for=0).list_games().games)
    except Unavailable:
        return False


def test_with_tls_only_a_client_that_trusts_the_server_talks_to_it(new_server, turnlog):
    server = new_server("--tls-cert=server.crt", "--tls-key=server.key")

    assert gets_in(server, tls_credentials("ca.crt"))
    assert not gets_in(server, tls_credentials("other-ca.crt"))
    assert not gets_in(server, tls_credentials())
    assert not gets_in(server, None)
    assert turnlog("matches", f"--data={server.data}", "--server-ca=ca.crt").code == 0


@pytest.mark.sqlite_only
def test_certificates_and_keys_may_be_saved_as_utf_16(new_server, tmp_path):
    for name in ("server.crt", "server.key", "ca.crt"):
        (tmp_path / name).write_text((tmp_path / name).read_text(), "utf-16", newline="\r\n")

    server = new_server("--tls-cert=server.crt", "--tls-key=server.key")

    assert gets_in(server, tls_credentials("ca.crt"))
    with_http = new_server(*server.flags, "--http-listen=127.0.0.1:0", started=False)
    assert "Save them as UTF-8" in failed_start(with_http)


def test_mutual_tls_needs_a_certificate_from_the_authority_and_still_a_token(
    new_server, turnlog, monkeypatch
):
    server = new_server(
        TURNLOG_TLS_CERT="server.crt", TURNLOG_TLS_KEY="server.key", TURNLOG_TLS_CLIENT_CA="ca.crt"
    )
    known = tls_credentials("ca.crt", "client.crt", "client.key")

    assert gets_in(server, known)
    assert not gets_in(server, tls_credentials("ca.crt"))
    assert not gets_in(server, tls_credentials("ca.crt", "stranger.crt", "stranger.key"))
    with pytest.raises(Unauthenticated):
        server.client("nonsense", credentials=known).list_games()
    flags = ("--server-ca=ca.crt", "--client-cert=client.crt", "--client-key=client.key")
    assert turnlog("matches", f"--data={server.data}", *flags).code == 0
    for flag in flags:
        name, file = flag.removeprefix("--").split("=")
        monkeypatch.setenv(f"TURNLOG_{name.upper().replace('-', '_')}", file)
    assert gets_in(server, None)


@pytest.mark.parametrize("listen", ["0.0.0.0:7460", "[::]:7460", "192.0.2.1:1", "example.com:1"])
def test_listening_beyond_loopback_needs_tls_or_the_flag(tmp_path, listen):
    with pytest.raises(Invalid, match="--allow-plaintext"):
        Settings(listen=listen)

    Settings(listen=listen, allow_plaintext=True)
    Settings(listen=listen, tls_cert=tmp_path / "server.crt", tls_key=tmp_path / "server.key")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--client-cert=client.crt", "must be given together"),
        ("--client-cert=client.crt --client-key=server.key", "its unencrypted key"),
        ("--server-ca=ca.key", "ca.key holds no certificate"),
        ("--server-ca=missing", "missing cannot be read"),
    ],
)
def test_a_bad_file_is_named_to_client_and_server_alike(turnlog, arguments, cause):
    files = dict(argument.split("=") for argument in arguments.split())

    assert cause in turnlog("matches", *arguments.split()).err
    with pytest.raises(Invalid, match=cause):
        Settings(
            tls_cert=files.get("--client-cert", "server.crt"),
            tls_key=files.get("--client-key", "server.key" if "--server-ca" in files else None),
            tls_client_ca=files.get("--server-ca"),
        )
