"""The Go and Java clients sign, against a real server and against one that lies. TypeScript joins
in where its own tests do not reach.

The program under test makes a new client for each call, so all that it knows is in its folder.
"""

import fcntl
import json
import shutil
import stat
import subprocess
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from tests.polyglot.projects import LANGUAGES, PROGRAMS
from tests.polyglot.toolchains import BUILD_SECONDS, ROOT, environment, require, shell
from tests.support.dishonest import PASS, ROLL
from tests.support.lying_front import LyingFront, refusal
from tests.support.playing import clock, eventually, join_and_start, joined_lobby, play, verdict_on
from tests.support.relay import Relay
from turnlog.audit.transparency.signing import Signer
from turnlog.client.errors import from_status
from turnlog.client.methods import METHODS
from turnlog.client.signing.seat import Seat
from turnlog.v1 import match_service_pb2 as pb

pytestmark = pytest.mark.timeout(BUILD_SECONDS)

BY_NAME = {m.request.DESCRIPTOR.name.removesuffix("Request"): m for m in METHODS.values()}
IN_EVERY_LANGUAGE = pytest.mark.parametrize("program", LANGUAGES, indirect=True)


class Failed(Exception):
    pass


class Remote:
    """Looks like the Python client, and has the program make each call."""

    def __init__(self, program, address, token, folder):
        self._program, self._settings = program, [address, token.strip(), str(folder)]
        self.folder, self.exposed = folder, []

    def ask(self, name, data):
        print(*self._settings, name, data.hex(), file=self._program.stdin, flush=True)
        while (line := self._program.stdout.readline()).startswith("exposed"):
            self.exposed.append(line)
        if not line.startswith("ok"):
            raise Failed(line)
        return bytes.fromhex(line[3:])

    def __getattr__(self, snake_case):
        method = BY_NAME[name := snake_case.title().replace("_", "")]
        return lambda **fields: method.response.FromString(
            self.ask(name, method.request(**fields).SerializeToString())
        )


@pytest.fixture(scope="module", params=["go", "java"])
def program(request, driver):
    project, pipe = driver(request.param), subprocess.PIPE
    command, env = ["bash", "-c", f"exec {project.run}"], environment(SEAT_KEYS="1")
    with subprocess.Popen(
        command, cwd=project.folder, env=env, stdin=pipe, stdout=pipe, text=True
    ) as process:
        yield process
        process.kill()


@pytest.fixture
def device(program, server, tmp_path):
    def new(name="seats", token=None, address=server.address):
        token = token or (server.data / "admin.token").read_text()
        return Remote(program, address, token, tmp_path / name)

    return new


@pytest.fixture
def front(client):
    with closing(LyingFront(client)) as lying:
        yield lying


@pytest.fixture
def victim(device, front):
    return device(address=front.address)


def test_the_go_client_and_verifier_hold_to_the_vectors():
    require("go")

    for module in ("clients/go", "verifier"):
        assert "ok  " in shell("go test ./...", ROOT / module)


def test_the_java_client_holds_to_the_vectors(example, tmp_path):
    vectors = json.loads((ROOT / "tests/vectors/signed_play.json").read_text())
    short, long, match = vectors["chain"], vectors["long_chain"], vectors["match"]
    headers = " ".join(b64decode(line["header"]).hex() for line in match["record"][1:-1])

    def case(chain, *question):
        private = chain.get("private_key", vectors["private_key"])
        public = Signer.from_private_bytes(bytes.fromhex(private)).public_key.hex()
        secrets = (vectors["match_id"], private, public, chain["last_link"], chain["links"])
        return ",".join(map(str, [*secrets, *question]))

    cases = {case(short, "link", n): link for n, link in enumerate(short["from_commitment"])}
    cases |= {case(long, "link", 0): long["commitment"], case(long, "link", 1): long["first_link"]}
    cases |= {case(d, "follow", headers): f"{d['seat']} {d['used']}" for d in match["devices"]}
    for each in vectors["statements"]:
        parts = (each[name] for name in ("seat", "seq", "hash", "action", "command"))
        cases[case(short, "sign", *parts)] = each["signature"]
    (tmp_path / "cases").write_text("\n".join(cases))

    answers = shell(
        'javac -cp "$JARS" -d . "$SOURCE" && java -cp ".:$JARS" io.turnlog.client.Vectors <cases',
        tmp_path,
        JARS=f"{example('java').folder}/target/dependency/*",
        SOURCE=str(PROGRAMS / "Vectors.java"),
    )

    assert answers.splitlines() == list(cases.values())


def test_invited_players_sign_all_that_they_do(
    device, server, client, turnlog, go_verifier, tmp_path
):
    terms = {"host_seat": 2, "allowed_proposals": ["PROPOSAL_KIND_TAKE_BACK", "PROPOSAL_KIND_TIE"]}
    match = {"match_id": client.create_match(game="machi_koro", seats=4, **terms).match.match_id}
    players = []
    for name, seat in (("host", 2), ("guest", 4)):
        invitation = client.create_invitation(**match, seat=seat).token
        joined = device(name, invitation).join_match(**match, player_id=name)
        players.append(device(name, joined.seat_token))
    host, guest = players

    host.start_match(**match, drop_open_seats=True)
    guest.watch(**match, after_seq=0)
    for command in (ROLL, PASS):
        host.submit(**match, command=command)
    for kind, accept in (("PROPOSAL_KIND_TIE", False), ("PROPOSAL_KIND_TAKE_BACK", True)):
        number = host.propose(**match, kind=kind).receipt.seq
        guest.answer_proposal(**match, proposal_id=number, accept=accept)
    host.submit(**match, command=PASS)
    guest.submit(**match, command=ROLL)
    with pytest.raises(Failed, match="RULE_REFUSED GEN-10"):
        guest.leave_match(**match)
    guest.submit(**match, command={"resign": {}})

    seats = verdict_on(server, **match).seats
    assert [(s.signed_entries, s.dice_by_own_link, s.dice_without_link) for s in seats] == [
        (7, 1, 0),
        (5, 1, 0),
    ]
    assert host.exposed == guest.exposed == []
    files = [path for path in host.folder.rglob("*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    (tmp_path / "match.jsonl").write_bytes(client.export_record(**match))
    kept = [f"--receipt={path}" for path in files if path.name.endswith("receipt.json")]
    for said in (
        turnlog("verify", "match.jsonl", *kept).out,
        go_verifier("record", "match.jsonl", *kept).stdout,
    ):
        assert said.count("agrees with the kept receipt") == 2


def test_simultaneous_moves_survive_lost_answers(device, server):
    def loses(call, index):
        is_first = relay.calls.count(call) == 1 and len(relay.requests(call.method)) < 8
        return is_first and call.method in ("JoinMatch", "RevealLink", "Submit")

    with closing(relay := Relay(server.address, loses)):
        players = device(address=f"127.0.0.1:{relay.port}")
        match_id = join_and_start(players, "monopoly_go")
        play(players, match_id, 12)

    verdict = verdict_on(server, match_id, referee=True)
    assert (verdict.seq, sum(seat.signed_entries for seat in verdict.seats)) == (7 + 12, 2 + 12)
    assert players.exposed == []


def test_a_repeated_request_keeps_its_key_its_signature_and_its_link(device, client):
    players = device()
    match = {
        "match_id": client.create_match(game="machi_koro", player_ids=["", "bo"]).match.match_id
    }

    joins = {players.join_match(**match, player_id="ana", request_id="j").receipt.seq for _ in "12"}
    with pytest.raises(Failed, match="GEN-8"):
        players.join_match(**match, player_id="cy")
    players.enrol_key(**match, seat=2)
    players.start_match(**match)
    rolls = {
        players.submit(**match, seat=1, command=ROLL, request_id="r").receipt.seq for _ in "12"
    }

    assert (joins, rolls, len(list(players.folder.glob("*/*")))) == ({3}, {9}, 2)
    with pytest.raises(Failed, match="INVALID_ARGUMENT"):
        players.submit(**match, command=PASS)


def test_a_player_comes_back_and_a_lost_device_is_replaced(device, server, client):
    old, new = device("old"), device("new")
    terms = {"substitute": "BOT_STANDARD", "clock": clock(1, max_timeouts=1)}
    match = {"match_id": join_and_start(old, "machi_koro", 4, **terms)}
    eventually(lambda: client.get_match(**match).match.seats[0].bot)
    client.pause_match(**match)

    old.reclaim_seat(**match, seat=1)
    client.replace_key(**match, seat=1, public_key=new.ask("NewKey", match["match_id"].encode()))
    with pytest.raises(Failed, match="GEN-32"):
        old.leave_match(**match, seat=1, during_play=True)
    new.leave_match(**match, seat=1, during_play=True)

    seat = verdict_on(server, **match, referee=True).seats[0]
    assert (seat.signed_entries, seat.entries_by_later_keys) == (2, 1)


@IN_EVERY_LANGUAGE
@pytest.mark.parametrize("call", ["submit_batch", "play"])
def test_a_batch_and_a_stream_are_signed(device, server, call):
    players = device()
    match = {"match_id": join_and_start(players)}
    moves = [(1, ROLL), (2, ROLL), (1, PASS), (2, ROLL)]

    requests = [match | {"seat": seat, "command": command} for seat, command in moves]
    results = getattr(players, call)(requests=requests).results

    assert [result.response.receipt.seq for result in results] == [8, 0, 9, 10]
    assert from_status(results[1].error).reason == "RULE_REFUSED"
    assert len({result.request_id for result in results}) == 4
    seats = verdict_on(server, **match, referee=True).seats
    assert [(seat.signed_entries, seat.dice_by_own_link) for seat in seats] == [(3, 1), (2, 1)]


@IN_EVERY_LANGUAGE
@pytest.mark.parametrize("seats", [[1], [1, 2]])
def test_a_player_who_was_put_out_does_not_play_on_unsigned(device, client, seats):
    player = device()
    match = {"match_id": joined_lobby(client)}
    for seat in seats:
        player.enrol_key(**match, seat=seat)
    client.update_seat(**match, seat=1, remove=True)
    client.join_match(**match, player_id="impostor")
    player.start_match(**match)

    with pytest.raises(Failed, match="GEN-32"):
        player.submit(**match, seat=1, command=ROLL)
    for call in (player.submit_batch, player.play):
        [result] = call(requests=[match | {"seat": 1, "command": ROLL}]).results
        assert from_status(result.error).rule == "GEN-32"
    client.submit(**match, seat=1, command=ROLL)


def test_a_damaged_folder_is_named(device):
    players = device()
    match_id = joined_lobby(players)
    for path in players.folder.rglob("state.*"):
        path.write_bytes(path.read_bytes()[:-9])

    with pytest.raises(Failed, match=r"state\.\w+ is damaged"):
        players.start_match(match_id=match_id)


@pytest.mark.parametrize("part", ["public_key", "commitment"])
def test_a_swapped_enrolment_is_seen_and_no_link_goes_out(front, victim, part):
    def swap(request):
        if isinstance(request, pb.JoinMatchRequest):
            setattr(request.enrolment, part, getattr(Seat(request.match_id, 5).enrolment, part))

    front.lie = swap
    match_id = joined_lobby(victim)

    with pytest.raises(Failed, match=r"broken .*enrol"):
        victim.start_match(match_id=match_id)
    assert front.links == set()


def test_a_server_that_asks_for_links_gets_none_early_and_only_one_later(front, victim):
    def ask_for_links(request):
        if isinstance(request, pb.SubmitRequest) and not request.link:
            raise refusal("GEN-35")

    match, front.lie = {"match_id": joined_lobby(victim)}, ask_for_links
    with pytest.raises(Failed, match="GEN-35"):
        victim.submit(**match, seat=1, command=ROLL)
    assert front.links == set()
    asked = victim.start_match(**match).receipt.seq + 3
    victim.submit(**match, seat=1, command=ROLL, decision_id=asked)
    assert (len(front.links), victim.exposed) == (3, [])

    with pytest.raises(Failed, match="RULE_REFUSED MK-"):
        victim.submit(**match, seat=1, command=ROLL)
    front.requests[:] = [each for each in front.requests if getattr(each, "link", b"")]
    for closed in ({"decision_id": asked}, {"expected_seq": asked}):
        with pytest.raises(Failed, match=r"GEN-3$|STALE_SEQ"):
            victim.submit(**match, seat=1, command=PASS, **closed)
    assert not any(isinstance(r, pb.SubmitRequest) and not r.link for r in front.requests)
    victim.submit(**match, seat=1, command=PASS)

    assert len(front.links) == 4
    assert ["sent link 3" in line for line in victim.exposed] == [True, True]


def test_nothing_is_signed_once_a_false_branch_is_withdrawn(new_server, front, victim):
    real, false = new_server(), new_server(started=False)
    front.behind = real.client()
    match = {"match_id": join_and_start(victim)}
    real.stop()
    shutil.copytree(real.data, false.data)
    front.behind = false.start().client()
    victim.submit(**match, seat=1, command=ROLL)
    front.behind = operator = real.start().client()
    front.requests.clear()

    with pytest.raises(Failed, match=r"broken .*no longer has entry 8"):
        victim.submit(**match, seat=1, command=ROLL)
    operator.pause_match(**match)
    with pytest.raises(Failed, match=r"broken .*two versions of entry 8"):
        victim.submit(**match, seat=1, command=ROLL)

    assert not any(isinstance(request, pb.SubmitRequest) for request in front.requests)


@pytest.mark.parametrize(
    ("program", "lock"), [("go", fcntl.flock), ("java", fcntl.lockf)], indirect=["program"]
)
def test_a_client_waits_while_another_process_changes_its_seat(client, device, lock):
    match_id, player = client.create_match(game="machi_koro").match.match_id, device()
    player.join_match(match_id=match_id, player_id="ana")
    [folder] = (player.folder / match_id).iterdir()

    with ThreadPoolExecutor() as pool:
        with (folder / "lock").open("a") as held:
            lock(held, fcntl.LOCK_EX)
            leaving = pool.submit(player.leave_match, match_id=match_id, seat=1)
            assert not wait([leaving], timeout=1).done
        assert leaving.result().receipt.seq == 3
