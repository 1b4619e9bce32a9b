"""Rewrites Python's seats of version 2 as version 1.1 of each other client kept them."""

import json
import shutil
from base64 import b64encode
from hashlib import sha256

from turnlog.client.signing.keystore import SeatFolder
from turnlog.v1.log_pb2 import Signed


def store_as_version_1_1(language, match_folder):
    folders = sorted(match_folder.iterdir())
    seats = [SeatFolder(folder).read() for folder in folders]
    if language == "typescript":
        match_folder.with_suffix(".json").write_text(json.dumps([*map(typescript, seats, folders)]))
        return shutil.rmtree(match_folder)
    name, encode = {"go": ("state.json", go), "java": ("state.bin", java)}[language]
    for folder, seat in zip(folders, seats, strict=True):
        (folder / name).write_bytes(encode(seat))
        (folder / "seat.json").unlink()
    return None


def requests_of(seat):
    for request_id, sent in seat.sent.items():
        yield request_id, sent.what[0], Signed.FromString(bytes.fromhex(sent.signed)), sent.link


def typescript(seat, folder):
    receipts = [folder / "first-receipt.json", folder / "receipt.json"]
    sent = [
        {"what": json.dumps([name, action, signed.command.hex()]), "seq": signed.seq, "link": link}
        | {"hash": signed.hash.hex(), "signature": signed.signature.hex()}
        for name, action, signed, link in requests_of(seat)
    ]
    return (
        {name: getattr(seat, name) for name in ("links", "number", "seq", "used", "released")}
        | {"matchId": seat.match_id, "requestId": seat.request_id, "lastLink": seat.last_link}
        | {"privateKey": seat.private_key, "publicKey": seat.public_key.hex(), "lostAt": 0}
        | {"enrolledAt": seat.enrolled_at, "hostSeat": seat.host_seat, "inLobby": False}
        | {"hashes": seat.hashes, "promised": {}, "decisionId": seat.decision_id, "sent": sent}
        | {"roster": {"seq": seat.roster[0], "hash": seat.roster[1]}}
        | {"receipts": [json.loads(file.read_text()) for file in receipts]}
    )


def go(seat):
    raw = bytes.fromhex
    sent = [
        {"RequestID": name, "Action": action, "Command": signed.command, "Link": link}
        | {"Seq": signed.seq, "Hash": signed.hash, "Signature": signed.signature}
        for name, action, signed, link in requests_of(seat)
    ]
    state = (
        {name: getattr(seat, name.lower()) for name in ("Links", "Number", "Seq", "Used")}
        | {"MatchID": seat.match_id, "RequestID": seat.request_id, "Released": seat.released}
        | {"PrivateKey": raw(seat.private_key), "LastLink": raw(seat.last_link), "Sent": sent}
        | {"EnrolledAt": seat.enrolled_at, "DecisionID": seat.decision_id, "Promised": None}
        | {"Hashes": [*map(raw, seat.hashes)], "ReceiptSeq": seat.receipt_seq, "InLobby": False}
        | {"RosterSeq": seat.roster[0], "RosterHash": raw(seat.roster[1])}
    )
    return json.dumps(state, default=lambda data: b64encode(data).decode()).encode()


def java(seat):
    raw = bytes.fromhex
    values = ["turnlog seat v1", seat.match_id, raw(seat.private_key), seat.public_key]
    values += [raw(seat.last_link), seat.links, seat.request_id, seat.number, seat.enrolled_at]
    values += [seat.roster[0], raw(seat.roster[1]), seat.seq, seat.receipt_seq, seat.decision_id]
    values += [seat.host_seat, False, 0, False, seat.used, seat.released, len(seat.hashes)]
    for seq, digest in enumerate(seat.hashes, seat.seq + 1 - len(seat.hashes)):
        values += [seq, raw(digest)]
    for name, action, signed, link in requests_of(seat):
        values += [name, action, signed.SerializeToString(), link]
    content = b"".join(map(untagged, values))
    return content + sha256(content).digest()


def untagged(value):
    if isinstance(value, int):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + untagged(value >> 7)
    data = value.encode() if isinstance(value, str) else value
    return untagged(len(data)) + data
