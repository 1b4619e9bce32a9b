"""A program written against release 1. It runs on that release's own client and messages."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from turnlog import client as api
from turnlog.machi_koro.v1 import machi_koro_pb2 as machi_koro
from turnlog.v1.envelope_pb2 import Command
from turnlog.v1.match_service_pb2 import SubmitRequest

ROLL = Command(machi_koro=machi_koro.Command(roll=machi_koro.Roll()))
TWO_DICE = Command(machi_koro=machi_koro.Command(roll=machi_koro.Roll(two_dice=True)))
RESIGN = Command(resign={})
NEW_MATCH = {"game": "machi_koro", "player_ids": ["ana", "bo"], "start": True}


def failure(call, *arguments, **fields):
    try:
        call(*arguments, **fields)
    except api.TurnlogError as error:
        return f"{type(error).__name__} {error.reason} {error.rule}".strip()
    return "no error"


def whole_match(client):
    match = client.create_match(**NEW_MATCH).match
    match_id, awaited, rng = match.match_id, match.awaited, Random(1)
    with ThreadPoolExecutor() as pool:
        watch = client.watch(match_id=match_id, after_seq=0, with_views=True, with_sentences=True)
        watched = pool.submit(list, watch)
        while awaited:
            seat = awaited[0].seat
            command = rng.choice(client.get_view(match_id=match_id, seat=seat).view.legal_commands)
            reply = client.submit(match_id=match_id, seat=seat, command=command)
            awaited = reply.awaited
    updates = [message for message in watched.result() if message.HasField("update")]
    print("winners", len(reply.result.winners), watched.result()[-1].over == reply.result)
    print("watched", [m.receipt.seq for m in updates] == list(range(1, reply.receipt.seq + 1)))
    print(
        "told", bool(updates[-1].update.sentences), updates[-1].receipt.hash == reply.receipt.hash
    )
    fed = [item.header for page in client.read_log() for item in page.items]
    print("fed", fed == [message.update.header for message in updates])
    print("listed", [m.match_id for m in client.list_matches(player_id="bo").matches] == [match_id])
    print("verified", client.verify_match(match_id=match_id).verdict.valid)
    Path("match.jsonl").write_bytes(client.export_record(match_id=match_id))


def three_moves(match_id):
    return [
        SubmitRequest(match_id=match_id, seat=1, command=command)
        for command in (TWO_DICE, ROLL, RESIGN)
    ]


def report(name, results):
    refused, *accepted = results
    seqs = [api.response_of(result).receipt.seq for result in accepted]
    print(name, failure(api.response_of, refused), *seqs)


def batch_and_play(client):
    report(
        "batch", client.submit_batch(three_moves(client.create_match(**NEW_MATCH).match.match_id))
    )
    with client.play() as stream:
        for request in three_moves(client.create_match(**NEW_MATCH).match.match_id):
            stream.send(request)
        report("play", [stream.receive() for _ in range(3)])


def errors(client):
    match_id = client.create_match(**NEW_MATCH).match.match_id
    move = {"match_id": match_id, "seat": 1, "request_id": "once"}
    print(failure(client.submit, **move, command=ROLL, expected_seq=1))
    first, again = (client.submit(**move, command=ROLL) for _ in range(2))
    print("repeated", first.receipt.hash == again.receipt.hash)
    print(failure(client.submit, **move, command=RESIGN))
    print(failure(client.get_view, match_id=match_id, seat=9))
    print(failure(client.create_match, game="chess"))
    print(failure(list, client.read_log(cursor="nonsense")))
    print(failure(list, client.watch(match_id=match_id, after_seq=1, after_hash=bytes(32))))
    token = client.create_token(role="ROLE_SPECTATOR", match_id=match_id).token
    print(failure(api.Client(token=token).abort_match, match_id=match_id))
    print(failure(api.Client(token="forged").list_games))


async def awaited_calls():
    async with api.AsyncClient() as client, client.play() as stream:
        match_id = (await client.create_match(**NEW_MATCH)).match.match_id
        for request in three_moves(match_id):
            stream.send(request)
        report("async", [await stream.receive() for _ in range(3)])
        print("over", [m async for m in client.watch(match_id=match_id)][-1].over.winners)


if __name__ == "__main__":
    assert Path(api.__file__).is_relative_to(sys.prefix), "This is not the released client."
    with api.Client() as connected:
        whole_match(connected)
        batch_and_play(connected)
        errors(connected)
    asyncio.run(awaited_calls())
