"""Seats with keys, through the Python client and a real server."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.lying_front import LyingFront
from tests.support.playing import (
    clock,
    eventually,
    headers,
    join_and_start,
    joined_lobby,
    play,
    someone,
    until_over,
    verdict_on,
)
from tests.support.plugin import GAMES, PAPER, ROCK, first_to, throw
from turnlog.audit.records.reading import read_record, receipt_from_json
from turnlog.audit.verify import verify
from turnlog.client import AsyncClient, Client, InvalidRequest, RuleRefused, response_of
from turnlog.client.signing.keystore import Keystore
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import verdict_pb2 as pb
from turnlog.v1.envelope_pb2 import Command
from turnlog.v1.match_service_pb2 import SubmitRequest

ROLL, RESIGN = Command(machi_koro={"roll": {}}), Command(resign={})
PASS = Command(machi_koro={"buy_nothing": {}})


@pytest.fixture
def keys(tmp_path):
    return tmp_path / "seats"


@pytest.fixture
def signer(server, keys):
    return server.client(seat_keys=keys)


def refused(rule):
    return pytest.raises(RuleRefused, match=rule)


def interventions(seat):
    return {pb.InterventionKind.Name(each.kind)[18:].lower() for each in seat.interventions}


@pytest.mark.sqlite_only
@pytest.mark.parametrize("game", [game.id for game in GAMES])
def test_every_game_is_played_signed_and_chained(server, signer, game):
    match_id = join_and_start(signer, game)

    moves = len(play(signer, match_id, 30))
    if not signer.get_match(match_id=match_id).match.HasField("result"):
        signer.abort_match(match_id=match_id)

    verdict = verdict_on(server, match_id)
    assert (verdict.valid, verdict.scope) == (True, pb.SCOPE_FULL), verdict.fault
    assert verdict.fairness == pb.FAIRNESS_CHAINED
    assert sum(seat.signed_entries for seat in verdict.seats) == moves + 2
    for seat in verdict.seats:
        assert seat.dice_without_link == 0
        assert seat.dice_by_own_link > 0 or game == "hands"
        assert (seat.dice_by_other_link > 0) == (game == "monopoly_go")


def test_guests_on_their_own_devices_with_a_host_and_dropped_seats(server, client, tmp_path):
    match_id = client.create_match(game="machi_koro", seats=4, host_seat=4).match.match_id
    devices = []
    for seat in (2, 4):
        invitation = client.create_invitation(match_id=match_id, seat=seat).token
        folder = tmp_path / str(seat)
        joined = server.client(invitation, seat_keys=folder).join_match(match_id=match_id)
        devices.append(server.client(joined.seat_token, seat_keys=folder))
    guest, host = devices

    host.start_match(match_id=match_id, drop_open_seats=True)
    waiting = client.get_match(match_id=match_id).match
    assert [seat.seat for seat in waiting.seats if seat.owes_link] == [2]
    for seat in waiting.seats[1::2]:
        listed = client.list_matches(player_id=seat.player_id, waiting_for_player=True).matches
        assert len(listed) == seat.owes_link
    with refused("GEN-34"):
        client.join_match(match_id=match_id, player_id=someone())
    next(m for m in guest.watch(match_id=match_id) if m.update.header.HasField("started"))
    guest.submit(match_id=match_id, command=ROLL)
    host.submit(match_id=match_id, command=RESIGN)

    record = read_record(guest.export_record(match_id=match_id))
    kept = [
        receipt_from_json(json.loads(f.read_text())) for f in tmp_path.glob("?/*/*/*receipt.json")
    ]
    verdict = verify(record, GAMES, server.keys(), kept)
    assert len(verdict.agreed_receipts) == 4
    assert [(s.signed_entries, s.dice_by_own_link) for s in verdict.seats] == [(2, 1), (3, 0)]


@pytest.mark.sqlite_only
def test_the_async_client_enrols_a_seated_player_beside_one_without_a_key(server, client, keys):
    match_id = client.create_match(game="machi_koro", player_ids=["ana", "bo"]).match.match_id
    token = client.create_token(role="ROLE_SEAT", match_id=match_id, seat=1).token

    async def take_a_turn():
        async with AsyncClient(server.address, token=token, seat_keys=keys) as ana:
            await ana.enrol_key(match_id=match_id)
            client.start_match(match_id=match_id)
            async for message in ana.watch(match_id=match_id, after_seq=0):
                if message.update.header.HasField("started"):
                    break
            for command in (ROLL, PASS):
                await ana.submit(match_id=match_id, command=command)

    asyncio.run(take_a_turn())
    client.submit(match_id=match_id, seat=2, command=ROLL)
    client.abort_match(match_id=match_id)

    ana, bo = verdict_on(server, match_id).seats
    assert (ana.signed_entries, ana.dice_by_own_link, ana.dice_without_link) == (3, 1, 0)
    assert (bo.public_key, bo.signed_entries, bo.dice_without_link) == (b"", 0, 1)


def test_a_retry_after_both_ends_restart_is_the_same_move(new_server, keys):
    server = new_server()
    first = server.client(seat_keys=keys)
    match_id = join_and_start(first, "aeroplane_chess")
    play(first, match_id, 70 - first.get_match(match_id=match_id).match.seq)  # Past a snapshot.
    seat = first.get_match(match_id=match_id).match.awaited[0].seat
    view = first.get_view(match_id=match_id, seat=seat).view
    move = {"match_id": match_id, "seat": seat, "command": view.default_command, "request_id": "r"}
    receipt = first.submit(**move).receipt

    server.stop()
    second = server.start().client(seat_keys=keys)

    assert second.submit(**move).receipt.hash == receipt.hash
    play(second, match_id, 4)
    assert verdict_on(server, match_id, referee=True).valid


@pytest.mark.postgres_only
def test_each_step_may_go_to_another_node(new_node, keys, database_kind):
    servers = [new_node(), new_node()]
    nodes = [server.client(seat_keys=keys) for server in servers]
    match_id = joined_lobby(nodes[0])
    nodes[1].start_match(match_id=match_id)

    for turn in range(6):
        move = {"match_id": match_id, "seat": turn % 2 + 1}
        rolled = nodes[0].submit(**move, command=ROLL, request_id=f"{turn}").receipt
        again = nodes[1].submit(**move, command=ROLL, request_id=f"{turn}").receipt
        assert again.hash == rolled.hash
        nodes[1].submit(**move, command=PASS)
    nodes[0].abort_match(match_id=match_id)

    assert [seat.dice_by_own_link for seat in verdict_on(servers[0], match_id).seats] == [3, 3]


@pytest.mark.sqlite_only
def test_simultaneous_moves_both_count_and_no_header_holds_a_signature(server, signer):
    match_id = join_and_start(signer, "hands", options=first_to(5))

    with ThreadPoolExecutor(2) as pool:
        for _ in range(3):
            throws = ((1, throw(PAPER)), (2, throw(ROCK)))
            sent = [
                pool.submit(signer.submit, match_id=match_id, seat=s, command=c) for s, c in throws
            ]
            assert len({each.result().receipt.seq for each in sent}) == 2

    sealed = signer.export_record(match_id=match_id, seat=2)
    bodies = read_record(signer.export_record(match_id=match_id, referee=True)).lines
    signatures = [line.entry.body.signed.signature for line in bodies[-6:]]
    shown = b"".join(line.entry.header_bytes + line.sight for line in read_record(sealed).lines)
    assert [signature in shown for signature in signatures] == [False] * 6
    verdict = verdict_on(server, match_id, seat=2)
    assert (verdict.valid, verdict.seats[0].signed_entries) == (True, 0)


@pytest.mark.sqlite_only
def test_a_take_back_and_a_tie_are_signed(server, signer):
    match_id = join_and_start(signer, allowed_proposals=[1, 3])
    for command in (ROLL, PASS):
        signer.submit(match_id=match_id, seat=1, command=command)

    for kind in (log.PROPOSAL_KIND_TAKE_BACK, log.PROPOSAL_KIND_TIE):
        number = signer.propose(match_id=match_id, seat=1, kind=kind).proposal.proposal_id
        signer.answer_proposal(match_id=match_id, seat=2, proposal_id=number, accept=True)
        if kind == log.PROPOSAL_KIND_TAKE_BACK:
            signer.submit(match_id=match_id, seat=1, command=PASS)
            signer.submit(match_id=match_id, seat=2, command=ROLL)

    verdict = verdict_on(server, match_id)
    assert verdict.result.reason == log.END_REASON_AGREED_TIE
    assert [seat.signed_entries for seat in verdict.seats] == [6, 4]


@pytest.mark.sqlite_only
def test_a_player_comes_back_from_the_substitute_and_leaves(server, signer):
    terms = {"clock": clock(2, max_timeouts=1), "substitute": log.BOT_STANDARD}
    match_id = join_and_start(signer, **terms)
    eventually(lambda: signer.get_match(match_id=match_id).match.awaited[0].seat == 2)
    signer.pause_match(match_id=match_id)

    signer.reclaim_seat(match_id=match_id, seat=1)
    signer.leave_match(match_id=match_id, seat=1, during_play=True)
    server.client().reclaim_seat(match_id=match_id, seat=1)
    signer.abort_match(match_id=match_id)

    seat = verdict_on(server, match_id).seats[0]
    assert interventions(seat) == {"forfeit", "bot_move", "return"}
    assert (seat.signed_entries, seat.dice_without_link) == (3, 1)


@pytest.mark.sqlite_only
def test_after_a_lost_device_only_the_new_key_counts(server, client, signer, tmp_path):
    match_id = join_and_start(signer)
    new_device = server.client(seat_keys=tmp_path / "new")

    client.replace_key(match_id=match_id, seat=1, public_key=new_device.new_key(match_id=match_id))

    with refused("GEN-32"):
        signer.submit(match_id=match_id, seat=1, command=ROLL)
    new_device.submit(match_id=match_id, seat=1, command=ROLL)
    client.abort_match(match_id=match_id)
    seat = verdict_on(server, match_id).seats[0]
    assert (seat.signed_entries, seat.entries_by_later_keys, seat.dice_without_link) == (1, 1, 1)
    assert interventions(seat) == {"new_key"}


@pytest.mark.sqlite_only
def test_a_fork_and_a_rematch_enrol_afresh(server, signer):
    old = join_and_start(signer)
    players = [seat.player_id for seat in signer.abort_match(match_id=old).match.seats]
    fork = signer.fork_match(match_id=old, seq=7).match
    rematch = signer.rematch(match_id=old, reserve_only=True).match
    used = {seat.public_key for seat in verdict_on(server, old).seats}

    for match in (fork, rematch):
        assert not any(seat.public_key for seat in match.seats)
        for player in players:
            signer.join_match(match_id=match.match_id, player_id=player)
        signer.start_match(match_id=match.match_id)
        signer.submit(match_id=match.match_id, seat=1, command=ROLL)
        signer.abort_match(match_id=match.match_id)
        used |= {seat.public_key for seat in verdict_on(server, match.match_id).seats}

    assert len(used) == 6


@pytest.mark.sqlite_only
def test_a_second_start_that_waits_in_vain_expires_and_names_who_withheld(server, client, tmp_path):
    match_id = client.create_match(game="monza", start_timeout={"seconds": 2}).match.match_id
    devices = signer, _ = [server.client(seat_keys=tmp_path / name) for name in ("own", "silent")]
    for device in devices:
        device.join_match(match_id=match_id, player_id=someone())
    signer.start_match(match_id=match_id)
    eventually(lambda: client.get_match(match_id=match_id).match.seats[1].missed_start)
    for seat, device in enumerate(devices, start=1):
        device.enrol_key(match_id=match_id, seat=seat)
    signer.start_match(match_id=match_id)

    assert until_over(client, match_id).reason == log.END_REASON_LOBBY_EXPIRED
    assert headers(client, match_id)[-1].aborted.withheld_seats == [2]
    assert [interventions(s) for s in verdict_on(server, match_id).seats] == [set(), {"withheld"}]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("by", ["host", "service"])
def test_signed_play_goes_on_without_an_absent_player_once_the_others_agree(
    server, client, tmp_path, by
):
    terms = {"seats": 3, "host_seat": 1, "signed_play": True}
    wait = {"seconds": 2 if by == "host" else 600}
    match_id = client.create_match(game="machi_koro", start_timeout=wait, **terms).match.match_id
    devices = []
    for seat in (1, 2, 3):
        invitation = client.create_invitation(match_id=match_id, seat=seat).token
        folder = tmp_path / str(seat)
        joined = server.client(invitation, seat_keys=folder).join_match(match_id=match_id)
        devices.append(server.client(joined.seat_token, seat_keys=folder))
    host, _, guest = devices
    host.start_match(match_id=match_id)
    guest.get_match(match_id=match_id)
    if by == "service":
        client.update_seat(match_id=match_id, seat=2, remove=True)
    eventually(lambda: client.get_match(match_id=match_id).match.seats[0].needs_key)

    host.enrol_key(match_id=match_id)
    if by == "service":
        with refused("seat 3 has enrolled a key.*GEN-44"):
            host.start_match(match_id=match_id, drop_open_seats=True)
    guest.enrol_key(match_id=match_id)
    host.start_match(match_id=match_id, drop_open_seats=True)
    guest.get_match(match_id=match_id)

    host.submit(match_id=match_id, command=ROLL)
    guest.submit(match_id=match_id, command=RESIGN)
    verdict = verdict_on(server, match_id)
    assert (verdict.valid, [seat.dice_by_own_link for seat in verdict.seats]) == (True, [1, 0])
    rematch = client.rematch(match_id=match_id).match
    assert (rematch.terms.signed_play, rematch.status) == (True, log.MATCH_STATUS_LOBBY)


@pytest.mark.sqlite_only
def test_a_move_from_a_view_takes_one_call(client, keys):
    with (
        closing(LyingFront(client)) as front,
        Client(front.address, token="-", seat_keys=keys) as own,
    ):
        match_id = join_and_start(own)
        view = own.get_view(match_id=match_id, seat=1).view
        client.pause_match(match_id=match_id)
        client.resume_match(match_id=match_id)
        front.requests.clear()

        for _ in range(2):
            command = view.default_command
            view = own.submit(match_id=match_id, seat=1, command=command, return_view=True).view

    assert [(type(r), bool(r.link)) for r in front.requests] == [
        (SubmitRequest, True),
        (SubmitRequest, False),
    ]


@pytest.mark.sqlite_only
def test_a_seat_goes_to_another_device_and_back_with_no_operator(server, signer, tmp_path):
    match_id, phone = join_and_start(signer), server.client(seat_keys=tmp_path / "phone")
    signer.submit(match_id=match_id, seat=1, command=ROLL)

    code = signer.hand_over(match_id=match_id, seat=1)
    with pytest.raises(InvalidRequest, match="not a whole code"):
        phone.take_over(code[:-9])
    assert phone.take_over(f"https://example.org/table#{code[:50]}\r\n{code[50:]} ") == match_id

    with refused("handed to another device"):
        signer.submit(match_id=match_id, seat=1, command=PASS)
    for device, seat, command in ((phone, 1, PASS), (signer, 2, ROLL), (signer, 2, PASS)):
        device.submit(match_id=match_id, seat=seat, command=command)
    phone.submit(match_id=match_id, seat=1, command=ROLL)
    with pytest.raises(InvalidRequest, match="older than"):
        phone.take_over(code)
    signer.take_over(phone.hand_over(match_id=match_id))
    signer.submit(match_id=match_id, seat=1, command=PASS)
    seat = verdict_on(server, match_id, referee=True).seats[0]
    assert (seat.signed_entries, seat.dice_by_own_link, interventions(seat)) == (5, 2, set())


@pytest.mark.sqlite_only
def test_a_receipt_is_kept_for_each_signed_act_and_for_the_end(server, client, keys):
    signer = server.client(seat_keys=keys, server_key=server.data / "public.key")
    match_id = client.create_match(game="monza", allowed_proposals=[1]).match.match_id
    signer.join_match(match_id=match_id, player_id=someone())
    client.join_match(match_id=match_id, player_id=someone())
    signer.start_match(match_id=match_id)

    def kept():
        [path] = keys.rglob("receipt.json")
        return receipt_from_json(json.loads(path.read_text()))

    assert signer.propose(match_id=match_id, seat=1, kind=1).receipt == kept()
    ending = client.abort_match(match_id=match_id).receipt
    until_over(signer, match_id)
    assert kept().hash == ending.hash
    record = read_record(client.export_record(match_id=match_id))
    assert verify(record, GAMES, server.keys(), [kept()]).agreed_receipts == [ending.seq]
    assert not (keys / "servers").exists()


@pytest.mark.sqlite_only
def test_a_command_may_be_signed_as_json_and_bad_bytes_are_named(server, client, signer, keys):
    match_id = join_and_start(signer)
    signer.submit(match_id=match_id, seat=1, command=ROLL)
    [seat] = [s for f in Keystore(keys).of(match_id) if (s := f.read()).number == 1]

    def send(text, **request):
        signed = seat.sign("play json", text.encode())
        signed.command_json = text
        return client.submit(match_id=match_id, seat=1, signed=signed, **request)

    deep = '{"machiKoro":' * 1000
    for text in ("{", "[]", "1", "null", "{}", '{"resign":{}}', '{"monza":{},"monza":{}}', deep):
        with pytest.raises(InvalidRequest, match=r"command|signed"):
            send(text)
    with pytest.raises(InvalidRequest, match="must be unset"):
        send('{"machiKoro":{"buyNothing":{}}}', command=PASS)
    with pytest.raises(InvalidRequest, match="not a valid Command"):
        client.submit(match_id=match_id, seat=1, signed={"command": b"\xff"})
    send('{ "machi_koro": {"buyNothing": {}} }')

    assert verdict_on(server, match_id, referee=True).seats[0].signed_entries == 3


@pytest.mark.sqlite_only
def test_a_refused_join_leaves_no_key_and_a_retried_one_keeps_its_key(signer, keys):
    match_id = signer.create_match(game="monza", player_ids=["ana"]).match.match_id

    with refused("GEN-8"):
        signer.join_match(match_id=match_id, player_id="bo", seat=1)
    first, again = (
        signer.join_match(match_id=match_id, player_id="bo", request_id="j") for _ in range(2)
    )

    [folder] = Keystore(keys).of(match_id)
    assert first.receipt.hash == again.receipt.hash
    assert folder.read().public_key == first.match.seats[1].public_key
    assert (folder.path / "seat.json").stat().st_mode & 0o077 == 0


def sent_by(way, server, keys, requests):
    async def asynchronously():
        async with AsyncClient(server.address, data=server.data, seat_keys=keys) as client:
            if way == "async batch":
                return await client.submit_batch(requests)
            async with client.play() as stream:
                for request in requests:
                    stream.send(request)
                return [await stream.receive() for _ in requests]

    if way.startswith("async"):
        return asyncio.run(asynchronously())
    if way == "batch":
        return server.client(seat_keys=keys).submit_batch(requests)
    with server.client(seat_keys=keys).play() as stream:
        for request in requests:
            stream.send(request)
        return [stream.receive() for _ in requests]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("way", ["batch", "play", "async batch", "async play"])
def test_a_batch_and_a_stream_are_signed_and_never_sent_unsigned(server, client, signer, keys, way):
    signed, lost = join_and_start(signer), joined_lobby(client)
    signer.enrol_key(match_id=lost, seat=1)
    client.update_seat(match_id=lost, seat=1, remove=True)
    client.join_match(match_id=lost, player_id="impostor")
    client.start_match(match_id=lost)
    moves = [(signed, 1, ROLL), (lost, 1, ROLL), (signed, 1, PASS), (signed, 2, ROLL)]
    requests = [SubmitRequest(match_id=id_, seat=n, command=command) for id_, n, command in moves]

    results = sent_by(way, server, keys, requests)

    assert [result.response.receipt.seq for result in results] == [8, 0, 9, 10]
    with refused("GEN-32"):
        response_of(results[1])
    seats = verdict_on(server, signed, referee=True).seats
    assert [(seat.signed_entries, seat.dice_by_own_link) for seat in seats] == [(3, 1), (2, 1)]
    assert not any(request.request_id or request.HasField("signed") for request in requests)
