"""The Go, Java and TypeScript clients sign, against a real server and against one that lies.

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

from tests.polyglot.older_seats import store_as_version_1_1
from tests.polyglot.projects import LANGUAGES, PROGRAMS
from tests.polyglot.toolchains import BUILD_SECONDS, ROOT, environment, require, shell
from tests.support.dishonest import PASS, ROLL
from tests.support.lying_front import LyingFront, refusal
from tests.support.playing import clock, eventually, join_and_start, joined_lobby, play, verdict_on
from tests.support.relay import Relay
from tests.support.stored import FIXTURES, running_server
from turnlog.client import RuleRefused
from turnlog.client.errors import from_status
from turnlog.client.methods import METHODS
from turnlog.client.signing.seat import Seat
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import match_service_pb2 as pb

pytestmark = pytest.mark.timeout(BUILD_SECONDS)

BY_NAME = {m.request.DESCRIPTOR.name.removesuffix("Request"): m for m in METHODS.values()}


class Failed(Exception):
    pass


class Remote:
    """Looks like the Python client, and has the program make each call."""

    def __init__(self, program, address, token, folder):
        self._program, self._settings = program, [address, token.strip(), str(folder)]
        self.folder, self.exposed, self.server_key = folder, [], ""

    def ask(self, name, data):
        words = [*self._settings, name, data.hex(), self.server_key]
        print(*words, file=self._program.stdin, flush=True)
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


@pytest.fixture(scope="module", params=LANGUAGES)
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
    short, long, newer = vectors["chain"], vectors["long_chain"], vectors["version_3"]

    def case(chain, *question, protocol=3):
        private = chain.get("private_key", vectors["private_key"])
        secrets = (vectors["match_id"], private, chain["last_link"], chain["links"], protocol)
        return ",".join(map(str, [*secrets, *question]))

    cases = {case(short, "link", n): link for n, link in enumerate(short["from_commitment"])}
    cases |= {case(long, "link", 0): long["commitment"], case(long, "link", 1): long["first_link"]}
    for protocol, source, match in ((2, vectors, vectors["match"]), (3, newer, vectors["match_3"])):
        headers = " ".join(b64decode(line["header"]).hex() for line in match["record"][1:-1])
        for d in match["devices"]:
            cases[case(d, "follow", headers, protocol=protocol)] = f"{d['seat']} {d['used']}"
        for each in source["statements"]:
            parts = (each.get(n, "") for n in ("seat", "seq", "hash", "action", "command", "link"))
            cases[case(short, "sign", *parts, protocol=protocol)] = each["signature"]
    cases[case(short, "take over", headers, match["handover"])] = f"1 {match['devices'][2]['used']}"
    signed, fields = newer["receipts"], newer["receipts"]["receipt"]
    receipt = log.Receipt(
        match_id=vectors["match_id"],
        seq=fields["seq"],
        hash=bytes.fromhex(fields["hash"]),
        signature={"key_id": fields["key_id"], "value": bytes.fromhex(signed["signature"])},
    )
    receipt.signature.time.FromMilliseconds(fields["time"])
    question = ("receipt", signed["keys"][0], receipt.SerializeToString().hex())
    cases[case(short, *question, signed["succession"])] = "kept"
    cases[case(short, *question, signed["succession"][:128].ljust(256, "0"))] = "broken"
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


def test_a_vacation_is_signed_for_the_seat_of_the_player_that_it_names(device, server, client):
    both = device("both", client.create_token(role="ROLE_SERVICE", subject="site").token)
    clock = {"per_turn": {"seconds": 600}, "vacation": {"seconds": 600}}
    match = {"match_id": client.create_match(game="machi_koro", clock=clock).match.match_id}
    for name in ("ana", "bo"):
        both.join_match(**match, player_id=name)
    both.start_match(**match)

    for away in (True, False):
        both.set_vacation(**match, player_id="bo", away=away)
    with pytest.raises(Failed, match="INVALID_ARGUMENT"):
        both.set_vacation(**match, player_id="nobody", away=True)

    client.abort_match(**match)
    assert [seat.signed_entries for seat in verdict_on(server, **match).seats] == [1, 3]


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

    assert (joins, rolls, len(list(players.folder.glob("*-*/*")))) == ({3}, {9}, 2)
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
    for path in players.folder.rglob("seat.json"):
        path.write_bytes(path.read_bytes()[:-9])

    with pytest.raises(Failed, match=r"seat\.json is damaged"):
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


def test_a_server_that_asks_for_links_gets_only_one_that_is_due(front, victim):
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

    front.requests.clear()
    for closed in ({"decision_id": asked}, {"expected_seq": asked}):
        with pytest.raises(Failed, match=r"GEN-3$|STALE_SEQ"):
            victim.submit(**match, seat=1, command=PASS, **closed)
    assert moves_sent(front) == []
    with pytest.raises(Failed, match="GEN-35"):
        victim.submit(**match, seat=1, command=PASS)

    assert (len(moves_sent(front)), front.links, victim.exposed) == (1, set(), [])


def moves_sent(front):
    return [request for request in front.requests if isinstance(request, pb.SubmitRequest)]


def offered(device, match, seat=1):
    return {
        **match,
        "seat": seat,
        "command": device.get_view(**match, seat=seat).view.legal_commands[0],
    }


def test_a_move_from_a_view_takes_one_call(front, victim, server):
    match = {"match_id": join_and_start(victim)}

    for seat in (1, 1, 2):
        move = offered(victim, match, seat)
        front.requests.clear()
        victim.submit(**move)
        assert front.requests == moves_sent(front) == front.requests[:1]

    assert [s.dice_by_own_link for s in verdict_on(server, **match, referee=True).seats] == [1, 1]


def test_a_move_is_signed_the_other_way_only_once(front, victim):
    def refuse_both_ways(request):
        if isinstance(request, pb.SubmitRequest):
            raise refusal("GEN-36" if request.link else "GEN-35")

    match = {"match_id": join_and_start(victim)}
    front.lie = refuse_both_ways

    with pytest.raises(Failed, match="GEN-35"):
        victim.submit(**offered(victim, match))

    assert [bool(move.link) for move in moves_sent(front)] == [True, False]
    assert len({move.signed.hash for move in moves_sent(front)}) == len(victim.exposed) == 1


def test_a_discarded_roll_is_kept_and_told_once_and_goes_with_the_seat(
    front, victim, client, server, tmp_path
):
    def discard(request):
        if isinstance(request, pb.SubmitRequest):
            raise refusal("GEN-3")

    match = {
        "match_id": client.create_match(game="machi_koro", player_ids=["", "bo"]).match.match_id
    }
    victim.join_match(**match, player_id="ana")
    victim.start_match(**match)
    front.lie = discard
    with pytest.raises(Failed, match="GEN-3"):
        victim.submit(**offered(victim, match))
    front.lie = lambda request: None
    victim.submit(**offered(victim, match))
    other = server.client(seat_keys=tmp_path / "other")
    other.take_over(victim.ask("HandOver", match["match_id"].encode()).decode())
    other.get_match(**match)

    assert ["not in the record" in line for line in victim.exposed] == [True]
    for folder in (victim.folder, tmp_path / "other"):
        [file] = folder.rglob("seat.json")
        [kept] = json.loads(file.read_text())["unrecorded"]
        assert log.Signed.FromString(bytes.fromhex(kept["signed"])) == moves_sent(front)[0].signed


@pytest.mark.parametrize("reply", [pb.JoinMatchResponse, pb.SubmitResponse, pb.ProposeResponse])
def test_a_receipt_that_would_prove_nothing_is_not_kept(front, victim, reply):
    def spoil(response):
        if isinstance(response, reply):
            response.receipt.signature.value = bytes(64)

    front.tamper = spoil
    with pytest.raises(Failed, match=r"broken .*no valid signature"):  # noqa: PT012
        match = {"match_id": join_and_start(victim, allowed_proposals=["PROPOSAL_KIND_TIE"])}
        victim.submit(**match, seat=1, command=ROLL)
        victim.propose(**match, seat=1, kind="PROPOSAL_KIND_TIE")

    for file in victim.folder.rglob("*receipt.json"):
        assert any(b64decode(json.loads(file.read_text())["signature"]))


def test_the_servers_key_is_given_or_pinned_and_the_end_has_a_receipt(
    front, victim, device, client, server, new_server
):
    match = {"match_id": join_and_start(victim)}
    ended = client.abort_match(**match).receipt.seq
    victim.get_match(**match)
    kept = [json.loads(file.read_text())["seq"] for file in victim.folder.rglob("receipt.json")]
    assert kept == [ended, ended]

    other = new_server()
    front.behind = other.client()
    with pytest.raises(Failed, match=r"broken .*does not follow from .*pinned in .*servers/"):
        joined_lobby(victim)
    wary = device("wary")
    wary.server_key = other.data / "public.key"
    with pytest.raises(Failed, match=r"broken .*does not follow from"):
        joined_lobby(wary)
    wary.server_key = server.data / "public.key"
    joined_lobby(wary)


def test_a_seat_goes_from_python_and_back(device, server, tmp_path):
    python, other = server.client(seat_keys=tmp_path / "python"), device()
    match = {
        "match_id": python.create_match(game="machi_koro", player_ids=["", "bo"]).match.match_id
    }
    python.join_match(**match, player_id="ana")
    python.start_match(**match)
    python.get_match(**match)

    def take_a_turn(player):
        for seat, mover in ((1, player), (2, server.client())):
            for command in (ROLL, PASS):
                mover.submit(**match, seat=seat, command=command)

    code = python.hand_over(**match)
    with pytest.raises(Failed, match="INVALID_ARGUMENT"):
        other.ask("TakeOver", code[:-20].encode())
    assert (
        other.ask("TakeOver", f" {code[:50]}\n{code[50:]}".encode()).decode() == match["match_id"]
    )
    with pytest.raises(RuleRefused, match="another device"):
        python.submit(**match, seat=1, command=ROLL)
    take_a_turn(other)
    with pytest.raises(Failed, match="INVALID_ARGUMENT"):
        other.ask("TakeOver", code.encode())
    python.take_over(other.ask("HandOver", match["match_id"].encode()).decode())
    with pytest.raises(Failed, match="GEN-32"):
        other.submit(**match, seat=1, command=ROLL)
    take_a_turn(python)

    seat = verdict_on(server, **match, referee=True).seats[0]
    assert (seat.signed_entries, seat.dice_by_own_link, list(seat.interventions)) == (5, 2, [])


def test_python_takes_turns_with_it_in_one_folder(device, server):
    other = device()
    python = server.client(seat_keys=other.folder)
    match = {"match_id": join_and_start(other)}

    for player, seat in ((python, 1), (other, 1), (other, 2), (python, 2), (other, 1)):
        player.submit(**offered(player, match, seat))

    assert [s.signed_entries for s in verdict_on(server, **match, referee=True).seats] == [4, 3]
    assert (len(list(other.folder.glob("servers/*.json"))), other.exposed) == (1, [])


def test_after_a_lobby_reopens_it_agrees_with_a_new_key(device, client, server):
    ana, bo = device("ana"), device("bo")
    terms = {"signed_play": True, "start_timeout": {"seconds": 3}, "seats": 2}
    match = {"match_id": client.create_match(game="machi_koro", **terms).match.match_id}
    for player, name in ((ana, "ana"), (bo, "bo")):
        player.join_match(**match, player_id=name)
    ana.start_match(**match)
    eventually(lambda: client.get_match(**match).match.seats[0].needs_key)

    for seat, player in enumerate((ana, bo), 1):
        player.enrol_key(**match, seat=seat)
    ana.start_match(**match)
    bo.get_match(**match)
    ana.submit(**offered(ana, match))

    assert verdict_on(server, **match, referee=True).seats[0].dice_by_own_link == 1


@pytest.mark.parametrize("stored_by", ["python", "itself"])
def test_it_finishes_a_match_of_version_2_and_enrols_in_none(
    program, new_server, request, stored_by
):
    server, stored = running_server(new_server(started=False), FIXTURES / "format2", None)
    folder, match = server.data.parent / "seat-keys", {"match_id": stored["signed"]}
    if stored_by == "itself":
        store_as_version_1_1(request.node.callspec.params["program"], folder / stored["signed"])
    players = Remote(program, server.start().address, stored["namespace_token"], folder)
    site = server.client(stored["namespace_token"])

    play(players, stored["signed"], 8)
    players.submit(**match, seat=1, command={"resign": {}})

    verdict = verdict_on(server, stored["signed"], site)
    assert verdict.valid
    assert all(seat.signed_entries > 3 and not seat.dice_without_link for seat in verdict.seats)
    assert [
        path
        for path in folder.rglob("*")
        if path.stem in ("state", stored["signed"]) and path.is_file()
    ] == []
    with pytest.raises(Failed, match="refused"):
        Remote(program, server.address, stored["service_token"], folder).join_match(
            match_id=stored["lobby"], player_id="bo"
        )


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
