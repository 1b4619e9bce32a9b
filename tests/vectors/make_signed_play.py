"""Writes signed_play.json: `python -m tests.vectors.make_signed_play`.

All but the matches is worked out here from docs/reference/formats.md, with none of turnlog's code.
Those stand as they were first written: `match` under version 2, and `match_3` under version 3.
"""

import hmac
import json
from hashlib import sha256, sha512
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.support.keyed import KeyedTable
from tests.support.playing import clock
from tests.support.records import MATCH_ID, SIGNER, record_of
from turnlog.client.signing.handover import code_for
from turnlog.v1 import log_pb2 as log

FILE = Path(__file__).with_name("signed_play.json")
P, ORDER = 2**255 - 19, 2**252 + 27742317777372353535851937790883648493
Q = 0x7A03AC9277FDC74EC6CC392CFA53202A0F67100D760B3CBA4FD84D3D706A17C7
PRIVATE_KEY, LAST_LINK, NAMED = (sha256(word).digest() for word in (b"key", b"link", b"entry"))
KEY = Ed25519PrivateKey.from_private_bytes(PRIVATE_KEY)
PUBLIC_KEY = KEY.public_key().public_bytes_raw()


def hashed(*parts):
    return sha256(b"".join(len(part).to_bytes(4, "big") + part for part in parts)).digest()


def little(number):
    return number.to_bytes(32, "little")


def chain(length):
    links = [LAST_LINK]
    for _ in range(length):
        links.append(hashed(b"turnlog link v1", MATCH_ID.encode(), PUBLIC_KEY, links[-1]))
    return [link.hex() for link in reversed(links)]


def statement(action, command=b""):
    text = f"turnlog move v1\n{MATCH_ID}\n2\n17\n{NAMED.hex()}\n{action}\n".encode() + command
    signed = {"bytes": text.hex(), "signature": KEY.sign(text).hex()}
    return {"seat": 2, "seq": 17, "hash": NAMED.hex(), "action": action} | {
        "command": command.hex(),
        **signed,
    }


def statement_3(action, command=b"", link=b""):
    lines = ("turnlog move v3", MATCH_ID, 2, 17, NAMED.hex(), link.hex(), action)
    text = "".join(f"{line}\n" for line in lines).encode() + command
    signed = {"link": link.hex(), "bytes": text.hex(), "signature": KEY.sign(text).hex()}
    return statement(action, command) | signed


def receipts():
    """A server whose second key follows from its first, and a receipt by the second."""
    first, second = (Ed25519PrivateKey.from_private_bytes(bytes([n]) * 32) for n in (1, 2))
    keys = [key.public_key().public_bytes_raw() for key in (first, second)]
    word = first.sign(f"turnlog succession v1\n{keys[0].hex()}\n{keys[1].hex()}\n".encode())
    key_id, time = sha256(keys[1]).hexdigest()[:16], 1_741_984_200_000
    text = f"turnlog receipt v1\n{MATCH_ID}\n17\n{NAMED.hex()}\n{time}\n{key_id}\n".encode()
    return {
        "keys": [key.hex() for key in keys],
        "succession": (keys[0] + keys[1] + word).hex(),
        "receipt": {"seq": 17, "hash": NAMED.hex(), "time": time, "key_id": key_id},
        "bytes": text.hex(),
        "signature": second.sign(text).hex(),
    }


def bad_keys():
    ys = {"of small order": (0, 1, P - 1, Q, P - Q), "not canonical": (P, P + 1, P + 3, 2**255 - 1)}
    keys = [(why, little(y + x)) for why in ys for y in ys[why] for x in (0, 2**255)]
    keys += [("too short", PUBLIC_KEY[:31]), ("too long", PUBLIC_KEY + b"\0"), ("empty", b"")]
    return [{"why": why, "public_key": key.hex()} for why, key in keys]


def bad_signatures():
    message, identity = bytes.fromhex(statement("resign")["bytes"]), little(1)
    good, base_point = KEY.sign(message), little(4 * pow(5, -1, P) % P)
    scalar = int.from_bytes(sha512(PRIVATE_KEY).digest()[:32], "little") & 2**254 - 8 | 2**254

    def with_r(r):
        challenge = int.from_bytes(sha512(r + PUBLIC_KEY + message).digest(), "little")
        return r + little(challenge * scalar % ORDER)

    overflowing = good[:32] + little(int.from_bytes(good[32:], "little") + ORDER)
    cases = [
        ("R is of small order, though the equation holds", PUBLIC_KEY, with_r(identity)),
        ("R is not canonical", PUBLIC_KEY, with_r(little(P + 1))),
        ("S is not below the group's order", PUBLIC_KEY, overflowing),
        ("the key is of small order, so this fits any message", identity, base_point + little(1)),
        ("the key is not canonical", little(P + 1), base_point + little(1)),
        ("it is for another message", PUBLIC_KEY, KEY.sign(message + b"\n")),
        ("it is too short", PUBLIC_KEY, good[:63]),
        ("it is too long", PUBLIC_KEY, good + b"\0"),
    ]
    return [
        {"why": why, "public_key": key.hex(), "bytes": message.hex(), "signature": signature.hex()}
        for why, key, signature in cases
    ]


def dice(label, first):
    match_key, links = sha256(b"dice").digest(), [bytes.fromhex(chain(3)[2]), b"", LAST_LINK]
    key = hashed(label.encode(), match_key, *links)
    blocks = (hmac.digest(key, n.to_bytes(8, "big") + bytes(4), "sha256") for n in range(first, 99))
    return {
        "label": label,
        "match_key": match_key.hex(),
        "links": [link.hex() for link in links],
        "key": key.hex(),
        "first_draw": first,
        "faces": [int.from_bytes(block[:8], "big") % 6 + 1 for block in blocks][:12],
    }


def match():
    """The lobby reopens, its seat 1 is dropped, and 3 has no key. A timeout spends a link that is
    never shown, and the chain of 4 runs out."""
    table = KeyedTable(seats=4, joining=(2, 3, 4), keyless=(3,), clock=clock(30))
    table.close_seats()
    table.reveal(2)
    table.time_out()
    table.enrol(2), table.enrol(4, links=3)
    table.start().send(table.move(as_json=True))
    table.play(5).time_out()
    table.play(20)
    secrets = [
        {"private_key": d.private_key, "last_link": d.last_link, "links": d.links}
        | {"seat": d.number, "used": d.used}
        | {"lost_at": d.lost_at}
        for d in table.devices
    ]
    handed_over = code_for(table.device(1))
    for seat in (1, 3):
        table.append(table.signed(seat, "resign", log.Resigned(seat=seat)))
    lines = [json.loads(line) for line in record_of(table.entries).splitlines()]
    return {
        "server_key": SIGNER.public_key.hex(),
        "devices": secrets,
        "handover": handed_over,
        "record": lines,
    }


def vectors():
    plain = ["resign", "leave", "reclaim", "start", "reveal", "propose 1 0", "propose 3 12"]
    return {
        "about": "Examples for docs/reference/formats.md, 'Seats with keys'. Bytes are in hex.",
        "match_id": MATCH_ID,
        "private_key": PRIVATE_KEY.hex(),
        "public_key": PUBLIC_KEY.hex(),
        "chain": {"links": 3, "last_link": LAST_LINK.hex(), "from_commitment": chain(3)},
        "long_chain": {"links": 10_000, "last_link": LAST_LINK.hex()}
        | dict(zip(("commitment", "first_link"), chain(10_000), strict=False)),
        "statements": [
            statement("play protobuf", bytes.fromhex("1a020a00")),
            statement("play json", b'{"machiKoro":{"roll":{}}}'),
            *map(statement, [*plain, "answer 15 1", "answer 15 0"]),
        ],
        "bad_keys": bad_keys(),
        "bad_signatures": bad_signatures(),
        "dice": [dice("turnlog linked dice v1", 0), dice("turnlog unlinked dice v1", 40)],
        "version_3": {
            "statements": [
                statement_3("play protobuf", bytes.fromhex("1a020a00"), LAST_LINK),
                statement_3("play json", b'{"machiKoro":{"buyNothing":{}}}'),
                statement_3("reveal", link=LAST_LINK),
                statement_3("resign"),
            ],
            "receipts": receipts(),
        },
    }


if __name__ == "__main__":
    kept = json.loads(FILE.read_text())
    matches = {"match": kept["match"], "match_3": kept.get("match_3") or match()}
    FILE.write_text(json.dumps(vectors() | matches, indent=1) + "\n")
